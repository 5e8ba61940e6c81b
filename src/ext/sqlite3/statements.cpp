// SQLite3Stmt and SQLite3Result.
#include "ext/c_callbacks.h"
#include "ext/native_state.h"
#include "ext/sqlite3/connection.h"

namespace zou::sqlite {

namespace {

enum RowMode : int64_t { by_name = 1, by_number = 2, both = 3 };

struct Prepared {
    struct Binding {
        int number, type;
        Owned value; ///< May be a reference.
    };

    Rc<Object> connection;
    std::shared_ptr<Statement> statement;
    std::vector<Binding> bindings;
    const Object* latest_result = nullptr; ///< Only for comparing.

    void visit(ValueVisitor visitor) const {
        visit_if_set(visitor, connection);
        for (const Binding& binding : bindings) visitor(binding.value);
    }

    Connection& owner() const { return connection->native<Connection>(); }
    sqlite3_stmt* handle() const {
        if (!statement || !statement->handle()) refuse_closed("SQLite3");
        return statement->handle();
    }

    void bind_all() const {
        for (const Binding& binding : std::vector(bindings)) {
            const int status = statement->bind(binding.number, Owned(binding.value.deref()), binding.type);
            if (status != SQLITE_OK)
                owner().report(fmt::format("Unable to bind parameter number {}", binding.number), status);
        }
    }
};

struct Result {
    Rc<Object> prepared;
    std::vector<Rc<String>> names;
    /// The step that `execute` took. It is not taken again, so that a statement has its effects once.
    std::optional<int> first_status;

    void visit(ValueVisitor visitor) const { visit_if_set(visitor, prepared); }

    Statement& statement() const {
        const Prepared* source = prepared ? &prepared->native<Prepared>() : nullptr;
        if (!source || !source->statement || !source->statement->handle()) refuse_closed("SQLite3Result");
        return *source->statement;
    }
    sqlite3_stmt* handle() const { return statement().handle(); }
};

bool prepare_into(Prepared& self, Object* connection, std::string_view sql) {
    Connection& owner = connection->native<Connection>();
    const auto statement = std::make_shared<Statement>(owner.open_database().shared_from_this());
    if (sql.empty()) return false;
    if (statement->prepare(sql) != SQLITE_OK) return owner.report_failure("Unable to prepare statement: ");
    self = {connection, statement};
    return true;
}

void construct(Prepared& self, Object* connection, std::string_view sql) {
    if (self.statement) self.statement->handle();
    prepare_into(self, connection, sql);
}

bool bind(Prepared& self, Value parameter, Value value, int64_t type) {
    sqlite3_stmt* handle = self.handle();
    if (passed_argument_count() < 3) {
        const Value given = value.deref();
        type = given.is_int() || given.is_bool() ? SQLITE_INTEGER : given.is_float() ? SQLITE_FLOAT : SQLITE_TEXT;
    }
    if (type < SQLITE_INTEGER || type > SQLITE_NULL)
        throw_argument_error(3, "must be one of the SQLITE3_* type constants");
    const std::string_view name = parameter.is_string() ? parameter.as_string()->view() : "";
    const std::string marked = fmt::format("{}{}", name.starts_with(':') || name.starts_with('@') ? "" : ":", name);
    const int64_t number =
        parameter.is_int() ? parameter.as_int() : sqlite3_bind_parameter_index(handle, marked.c_str());
    if (number < 1 || number > INT32_MAX) return false;
    Prepared::Binding binding{static_cast<int>(number), static_cast<int>(type), value};
    for (Prepared::Binding& other : self.bindings) {
        if (other.number == number) return std::swap(other, binding), true;
    }
    return self.bindings.push_back(std::move(binding)), true;
}

bool bind_variable(Prepared& self, Value parameter, ByReference variable, int64_t type) {
    return bind(self, parameter, variable.reference(), type);
}

bool clear(Prepared& self) {
    sqlite3_clear_bindings(self.handle());
    std::exchange(self.bindings, {});
    return true;
}

bool close(Prepared& self) { return self.handle(), self.statement->finalize(), true; }
bool reset(Prepared& self) {
    return self.handle(),
           self.statement->reset() == SQLITE_OK || self.owner().report_failure("Unable to reset statement: ");
}
int64_t count_parameters(Prepared& self) { return sqlite3_bind_parameter_count(self.handle()); }
template <auto function> bool flag(Prepared& self) { return function(self.handle()) != 0; }

Rc<String> get_sql(Prepared& self, bool expands) {
    if (!sqlite3_stmt_busy(self.handle())) self.bind_all();
    if (!expands) return String::make(sqlite3_sql(self.handle()));
    const std::unique_ptr<char, void (*)(void*)> text(sqlite3_expanded_sql(self.handle()), sqlite3_free);
    return text ? String::make(text.get()) : nullptr;
}

/// SQLITE_ROW or SQLITE_DONE, or another after a warning.
int take_step(Prepared& self) {
    const int status = std::shared_ptr(self.statement)->step();
    if (status != SQLITE_ROW && status != SQLITE_DONE) self.owner().report_failure("Unable to execute statement: ");
    return status;
}

ArrayRc current_row(Result& self, int64_t mode) {
    const Statement& statement = self.statement();
    const int count = sqlite3_data_count(statement.handle());
    while ((mode & by_name) && std::ssize(self.names) < count)
        self.names.push_back(statement.column_name(static_cast<int>(self.names.size())));
    ArrayRc row = mode & by_name ? ArrayRc::map(mode & by_number ? 2 * count : count) : ArrayRc::list(count);
    for (int index = 0; index < count; ++index) {
        const Owned value = statement.column(index);
        if (mode & by_number) row.set(index, value);
        if (mode & by_name) row.set(self.names[index], value);
    }
    return row;
}

int advance(Result& self) {
    // The statement may have been reset, or run again, since `execute`.
    const bool is_at_row = sqlite3_data_count(self.handle()) > 0;
    const std::optional<int> first = std::exchange(self.first_status, {});
    if (first && (first == SQLITE_ROW) == is_at_row) return *first;
    return take_step(Rc(self.prepared)->native<Prepared>());
}

Rc<Array> fetch_row(Result& self, int64_t mode) {
    return advance(self) == SQLITE_ROW ? Rc<Array>(current_row(self, mode)) : nullptr;
}

Rc<Array> fetch_all(Result& self, int64_t mode) {
    ArrayRc rows;
    int status = 0;
    while ((status = advance(self)) == SQLITE_ROW) rows.append(current_row(self, mode));
    return status == SQLITE_DONE ? Rc<Array>(std::move(rows)) : nullptr;
}

void refuse_result(Object*) { throw_new("Exception", "SQLite3Result cannot be directly instantiated"); }
int64_t count_columns(Result& self) { return sqlite3_column_count(self.handle()); }
Rc<String> column_name(Result& self, int64_t index) { return self.statement().column_name(static_cast<int>(index)); }

std::optional<int64_t> column_type(Result& self, int64_t index) {
    if (sqlite3_data_count(self.handle()) == 0 || self.first_status) return {};
    return sqlite3_column_type(self.handle(), static_cast<int>(index));
}

bool rewind(Result& self) {
    self.first_status.reset();
    self.names.clear();
    return self.statement().reset() == SQLITE_OK;
}

/// A statement that only the result refers to ends with it.
bool finalize(Result& self) {
    rewind(self);
    if (!self.prepared->is_shared()) self.statement().finalize();
    return true;
}

constexpr BuiltinFunction statement_methods[] = {
    method<construct>("private __construct(SQLite3 $sqlite3, string $query)"),
    method<bind_variable>("bindParam(string|int $param, mixed &$var, int $type = SQLITE3_TEXT): tentative bool"),
    method<bind>("bindValue(string|int $param, mixed $value, int $type = SQLITE3_TEXT): tentative bool"),
    method<clear>("clear(): tentative bool"),
    method<close>("close(): tentative true"),
    method<execute_statement>("execute(): tentative SQLite3Result|false"),
    method<get_sql>("getSQL(bool $expand = false): tentative string|false"),
    method<count_parameters>("paramCount(): tentative int"),
    method<flag<sqlite3_stmt_readonly>>("readOnly(): tentative bool"),
    method<reset>("reset(): tentative bool"),
    method<flag<sqlite3_stmt_busy>>("busy(): bool"),
};
constexpr BuiltinFunction result_methods[] = {
    method<refuse_result>("private __construct()"),
    method<count_columns>("numColumns(): tentative int"),
    method<column_name>("columnName(int $column): tentative string|false"),
    method<column_type>("columnType(int $column): tentative int|false"),
    method<fetch_row>("fetchArray(int $mode = SQLITE3_BOTH): tentative array|false"),
    method<fetch_all>("fetchAll(int $mode = SQLITE3_BOTH): array|false"),
    method<rewind>("reset(): tentative bool"),
    method<finalize>("finalize(): tentative true"),
};

/// A result that is dropped in the middle of its rows must not keep the database locked.
constexpr ObjectHandlers result_handlers = handlers_for<Result>({.finalize = [](Object* object) {
    Result& self = object->native<Result>();
    if (!self.prepared || !self.prepared->is_shared() || self.prepared->native<Prepared>().latest_result != object)
        return;
    run_callback([&] { self.prepared->native<Prepared>().statement->reset(); });
}});
constexpr BuiltinClass classes[] = {
    class_with_state<Prepared>("class SQLite3Stmt").with(statement_methods).with(modifier::not_serializable),
    class_with_state<Result>("class SQLite3Result", result_handlers)
        .with(result_methods)
        .with(modifier::not_serializable),
};
constexpr BuiltinConstant constants[] = {constant("SQLITE3_ASSOC", by_name), constant("SQLITE3_NUM", by_number),
                                         constant("SQLITE3_BOTH", both)};
ZOU_BUILTINS("sqlite3", .classes = classes, .constants = constants);

} // namespace

Rc<Object> prepare_statement(Object* connection, std::string_view sql) {
    Rc<Object> object = instantiate(builtin_class<"SQLite3Stmt">());
    return prepare_into(object->native<Prepared>(), connection, sql) ? object : nullptr;
}

Rc<Object> execute_statement(Object* statement) {
    Prepared& self = statement->native<Prepared>();
    self.handle();
    self.statement->reset();
    self.bind_all();
    const int status = take_step(self);
    if (status != SQLITE_ROW && status != SQLITE_DONE) return nullptr;
    Rc<Object> result = instantiate(builtin_class<"SQLite3Result">());
    result->native<Result>() = {.prepared = statement, .first_status = status};
    self.latest_result = result;
    return result;
}

Owned first_of_statement(Object* statement, bool wants_row) {
    Result result{statement};
    const int status = take_step(statement->native<Prepared>());
    if (status == SQLITE_ROW) return wants_row ? Owned(current_row(result, by_name)) : result.statement().column(0);
    return status != SQLITE_DONE ? Owned(false) : wants_row ? Owned(ArrayRc()) : Owned();
}

} // namespace zou::sqlite
