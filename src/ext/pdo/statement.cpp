// PDOStatement: binding and running.
#include "ext/pdo/statement.h"

#include "ext/core/internal_iterator.h"
#include "ext/native_state.h"
#include "runtime/conversions.h"
#include "runtime/output.h"

#include <algorithm>

namespace zou::pdo {

namespace {

Rc<String> with_colon(String* name) {
    return name->view().starts_with(':') ? Rc(name) : String::concat(":", name->view());
}

Parameter make_parameter(Value key, int64_t type, Value value) {
    if (key.is_string() && key.as_string()->size() == 0) throw_argument_error(1, "must not be empty");
    if (key.is_int() && key.as_int() < 1) throw_argument_error(1, "must be greater than or equal to 1");
    return {key.is_string() ? key.as_string() : nullptr, key.is_int() ? key.as_int() - 1 : -1, type, value};
}

void store(std::vector<Parameter>& list, Parameter parameter) {
    // Positions mostly come in order, which needs no search.
    const bool is_next = !parameter.name && std::ssize(list) == parameter.position &&
                         (list.empty() || list.back().position == parameter.position - 1);
    const auto found = is_next ? list.end() : std::ranges::find_if(list, [&](const Parameter& other) {
        return parameter.name ? other.name && other.name->equals(parameter.name)
                              : !other.name && other.position == parameter.position;
    });
    found == list.end() ? list.push_back(std::move(parameter)) : std::swap(*found, parameter);
}

bool bind_value(Statement& self, Value key, Value value, int64_t type) {
    self.require();
    Parameter parameter = make_parameter(key, type, value);
    if (parameter.name) parameter.name = with_colon(parameter.name);
    if (parameter.plain_type() == string_type && !value.deref().is_null()) assign(parameter.value, to_string(value));
    if (!self.cursor->place(parameter)) return self.handle().report(self.status);
    store(self.parameters, std::move(parameter));
    return true;
}

bool bind_variable(Statement& self, Value key, ByReference variable, int64_t type, int64_t, Value) {
    return bind_value(self, key, variable.reference(), type);
}

/// Finds the position of a column that was bound by its name.
bool locate_column(const Statement& self, Parameter& column) {
    if (!column.name) return true;
    const auto found = std::ranges::find_if(self.names, [&](const String* name) { return name->equals(column.name); });
    column.position = found == self.names.end() ? -1 : found - self.names.begin();
    return column.position >= 0;
}

bool bind_column(Statement& self, Value key, ByReference variable, int64_t type, int64_t, Value) {
    self.require();
    Parameter column = make_parameter(key, type, variable.reference());
    if (!locate_column(self, column) && !self.names.empty())
        self.report_own("HY000",
                        fmt::format("Did not find column name '{}' in the defined columns; it will not be bound",
                                    column.name->view()));
    store(self.bound_columns, std::move(column));
    return true;
}

void read_column_names(Statement& self) {
    const int count = self.cursor->column_count();
    if (self.has_run && count == std::ssize(self.names)) return;
    self.names.clear();
    ArrayRc keys;
    for (int index = 0; index < count; ++index) {
        Rc<String> name = self.cursor->column_name(index);
        if (self.handle().name_case != natural_case)
            name = call_builtin(self.handle().name_case == upper_case ? "strtoupper" : "strtolower", name).as_string();
        keys.set(self.names.emplace_back(name), {});
    }
    self.shape = count > 0 && keys->size() == self.names.size() ? Array::shape_like(keys) : nullptr;
    for (Parameter& column : self.bound_columns) locate_column(self, column);
}

bool run(Statement& self, Failure& status) {
    // Converting a value may run PHP code, which may bind others.
    if (!self.cursor->execute(std::vector(self.parameters))) return self.handle().report(status);
    read_column_names(self);
    return self.has_run = true;
}

bool execute(Statement& self, Array* values) {
    self.start_call();
    if (values) {
        std::vector<Parameter> parameters;
        parameters.reserve(values->size());
        for (const auto [key, value] : *values) {
            parameters.push_back({key.is_string() ? with_colon(key.as_string()) : nullptr,
                                  key.is_int() ? key.as_int() : -1, string_type,
                                  value.deref().is_null() ? Owned() : Owned(to_string(value))});
            if (!self.cursor->place(parameters.back())) return self.handle().report(self.status);
        }
        self.parameters.swap(parameters);
    }
    return run(self, self.status);
}

bool close_cursor(Statement& self) {
    self.start_call();
    self.cursor->close();
    self.has_run = false;
    return true;
}

int64_t count_columns(Statement& self) { return self.require(), std::ssize(self.names); }
int64_t count_rows(Statement& self) { return self.require(), self.cursor->changed_rows(); }
Rc<String> error_code(Statement& self) { return self.require(), code_of(self.status); }
ArrayRc error_info(Statement& self) { return self.require(), info_of(self.status); }
bool next_rowset(Statement& self) {
    self.start_call();
    if (!self.cursor->has_rowsets()) return self.report_own("IM001", "driver does not support multiple rowsets");
    const std::optional<bool> has_moved = self.cursor->next_rowset();
    self.has_run = false;
    read_column_names(self);
    return has_moved ? self.has_run = *has_moved : self.handle().report(self.status);
}
bool set_attribute(Statement& self, int64_t, Value) { return self.start_call(), false; }
bool choose_fetch_mode(Statement& self, int64_t mode, Arguments arguments) {
    return self.require(), set_fetch_mode(self, mode, arguments, 1), true;
}
Rc<Object> get_iterator(Object* self) { return make_internal_iterator(iterate_rows(self)); }

Owned get_attribute(Statement& self, int64_t attribute) {
    self.start_call();
    const Owned value = self.cursor->attribute(attribute);
    return value.is_undef() ? Owned(self.report_own("IM001", "driver doesn't support getting that attribute")) : value;
}

Owned describe_column(Statement& self, int64_t index) {
    self.start_call();
    if (index < 0) throw_argument_error(1, "must be greater than or equal to 0");
    ArrayRc description;
    if (!self.cursor->describe_column(static_cast<int>(std::min<int64_t>(index, INT32_MAX)), description))
        return self.handle().report(self.status);
    if (index >= std::ssize(self.names)) return false;
    description.set("name"_s, self.names[index]);
    description.set("len"_s, self.cursor->extent(static_cast<int>(index)).length);
    description.set("precision"_s, self.cursor->extent(static_cast<int>(index)).precision);
    return description;
}

Value dump_parameters(Statement& self) {
    self.require();
    std::string text = fmt::format("SQL: [{}] {}\n", self.sql->size(), self.sql->view());
    if (const std::string& sent = self.cursor->sent_sql; !sent.empty())
        text += fmt::format("Sent SQL: [{}] {}\n", sent.size(), sent);
    text += fmt::format("Params:  {}\n", self.parameters.size());
    for (const Parameter& parameter : self.parameters) {
        const std::string_view name = parameter.name ? parameter.name->view() : "";
        text += parameter.name ? fmt::format("Key: Name: [{}] {}\n", name.size(), name)
                               : fmt::format("Key: Position #{}:\n", parameter.position);
        text += fmt::format("paramno={}\nname=[{}] \"{}\"\nis_param=1\nparam_type={}\n", parameter.position,
                            name.size(), name, parameter.type);
    }
    write_output(text);
    return {};
}

constexpr BuiltinFunction methods[] = {
    method<bind_column>("bindColumn(string|int $column, mixed &$var, int $type = PDO::PARAM_STR, int $maxLength = 0, "
                        "mixed $driverOptions = null): tentative bool"),
    method<bind_variable>("bindParam(string|int $param, mixed &$var, int $type = PDO::PARAM_STR, int $maxLength = 0, "
                          "mixed $driverOptions = null): tentative bool"),
    method<bind_value>("bindValue(string|int $param, mixed $value, int $type = PDO::PARAM_STR): tentative bool"),
    method<close_cursor>("closeCursor(): tentative bool"),
    method<count_columns>("columnCount(): tentative int"),
    method<dump_parameters>("debugDumpParams(): tentative ?bool"),
    method<error_code>("errorCode(): tentative ?string"),
    method<error_info>("errorInfo(): tentative array"),
    method<execute>("execute(?array $params = null): tentative bool"),
    method<fetch>("fetch(int $mode = PDO::FETCH_DEFAULT, int $cursorOrientation = PDO::FETCH_ORI_NEXT, int "
                  "$cursorOffset = 0): tentative mixed"),
    method<fetch_all>("fetchAll(int $mode = PDO::FETCH_DEFAULT, mixed ...$args): tentative array"),
    method<fetch_one_column>("fetchColumn(int $column = 0): tentative mixed"),
    method<fetch_as_object>(
        "fetchObject(?string $class = \"stdClass\", array $constructorArgs = []): tentative object|false"),
    method<get_attribute>("getAttribute(int $name): tentative mixed"),
    method<describe_column>("getColumnMeta(int $column): tentative array|false"),
    method<next_rowset>("nextRowset(): tentative bool"),
    method<count_rows>("rowCount(): tentative int"),
    method<set_attribute>("setAttribute(int $attribute, mixed $value): tentative bool"),
    method<choose_fetch_mode>("setFetchMode(int $mode, mixed ...$args): tentative true"),
    method<get_iterator>("getIterator(): Iterator"),
};
constexpr const char* properties[] = {"string $queryString"};
constexpr ObjectHandlers handlers = handlers_for<Statement>({
    .compare = [](Object*, Object*) { return 1; },
    .iterate =
        [](Object* self, bool by_reference) {
            return by_reference || self->klass->protocols.get_iterator->def ? nullptr : iterate_rows(self);
        },
});
constexpr BuiltinClass classes[] = {
    class_with_state<Statement>("class PDOStatement implements IteratorAggregate", handlers)
        .with(properties)
        .with(methods)
        .with(modifier::not_serializable),
};
ZOU_BUILTINS("PDO", .classes = classes);

} // namespace

void Statement::visit(ValueVisitor visitor) const {
    visit_if_set(visitor, pdo);
    visit_if_set(visitor, fetching.arguments);
    visit_if_set(visitor, fetching.target);
    for (const auto* list : {&parameters, &bound_columns}) {
        for (const Parameter& parameter : *list) visitor(parameter.value);
    }
}

void Statement::require() {
    if (!cursor) throw_error("{} object is uninitialized", Object::of_native(*this)->klass->display_name());
}

Rc<Object> make_statement(Object* pdo, Class* klass, String* sql, std::unique_ptr<Cursor> cursor) {
    Rc<Object> object = instantiate(klass);
    replace(object->slots()[0], sql);
    Statement& statement = object->native<Statement>();
    statement.pdo = pdo;
    statement.cursor = std::move(cursor);
    statement.sql = sql;
    statement.fetching.mode = statement.handle().fetch_mode;
    return object;
}

bool run_query(Object* object, std::optional<int64_t> mode, Arguments arguments, Failure& status) {
    Statement& statement = object->native<Statement>();
    if (mode) set_fetch_mode(statement, *mode, arguments, 2);
    clear(statement.status);
    return run(statement, status);
}

} // namespace zou::pdo
