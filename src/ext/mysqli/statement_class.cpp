// The class mysqli_stmt, and the functions that take one.
#include "ext/mysqli/objects.h"
#include "runtime/conversions.h"
#include "value/numbers.h"

#include <mariadb/errmsg.h>

namespace zou::mysqli {

namespace {

using mysql::Parameter;
using mysql::Statement;

struct StatementState {
    std::unique_ptr<Statement> statement;
    std::string sql;
    std::string types;       ///< A letter for each of `inputs`.
    ArrayRc inputs, outputs; ///< The bound variables.
    bool updates_max_length = false;

    Stage stage() const {
        return !statement ? Stage::Closed : statement->is_prepared() ? Stage::Ready : Stage::Initialized;
    }
    void visit(ValueVisitor visitor) const {
        visitor(inputs);
        visitor(outputs);
    }
};

StatementState& state_of(Object* self, Stage needed = Stage::Ready) {
    StatementState& state = self->native<StatementState>();
    require_stage(self, state.stage(), needed);
    return state;
}
Statement& statement_of(Object* self, Stage needed = Stage::Ready) { return *state_of(self, needed).statement; }

bool prepare(Object* self, std::string_view sql) {
    StatementState& state = state_of(self, Stage::Initialized);
    if (!reported(state.statement->prepare(sql), state.statement->error)) return false;
    state.sql = sql;
    state.types.clear();
    const ArrayRc inputs = std::exchange(state.inputs, {}), outputs = std::exchange(state.outputs, {});
    return true;
}

void construct(Object* self, Object* link, String* sql) {
    StatementState& state = self->native<StatementState>();
    if (state.statement) throw_error("Cannot call constructor twice");
    state.statement = std::make_unique<Statement>(connection_of(link).shared_from_this());
    if (sql) prepare(self, sql->view());
}

bool close_statement(Object* self) {
    const StatementState closed = std::exchange(state_of(self), {});
    return true;
}

ArrayRc list_of_references(Arguments variables) {
    ArrayRc list = ArrayRc::list(variables.size());
    for (const Value variable : variables) list.append(variable);
    return list;
}

bool bind_param(Object* self, std::string_view types, Arguments variables) {
    StatementState& state = state_of(self);
    require_not_empty(types, 2);
    if (types.size() != variables.size()) {
        throw_as("ArgumentCountError",
                 "The number of elements in the type definition string must match the number of bind variables");
    }
    if (types.size() != state.statement->parameter_count()) {
        throw_as("ArgumentCountError",
                 "The number of variables must match the number of parameters in the prepared statement");
    }
    if (types.find_first_not_of("bdis") != std::string_view::npos)
        throw_argument_error(argument(2), R"(must only contain the "b", "d", "i", "s" type specifiers)");
    state.types = types;
    state.inputs = list_of_references(variables);
    return true;
}

bool bind_result(Object* self, Arguments variables) {
    StatementState& state = state_of(self);
    if (variables.size() != state.statement->fields().size())
        throw_as("ArgumentCountError", "Number of bind variables doesn't match number of fields in prepared statement");
    state.outputs = list_of_references(variables);
    return true;
}

Parameter parameter_of(char type, const Owned& value) {
    if (value.is_null()) return {};
    switch (type) {
    case 'i':
        // What is too large for an int goes as text, for the sake of unsigned columns.
        if (value.is_string() || value.is_float()) {
            const double number = to_float(value);
            if (!float_fits_int(number)) return {to_string(value)};
        }
        return {to_int(value)};
    case 'd': return {to_float(value)};
    case 'b': return {String::empty(), true};
    default: return {to_string(value)};
    }
}

void check_values(const Array* values, size_t count, uint32_t number) {
    if (!values->is_list()) throw_argument_error(number, "must be a list array");
    if (values->size() != count)
        throw_argument_error(number, "must consist of exactly {} elements, {} present", count, values->size());
}

bool execute(Object* self, Array* values) {
    if (values) {
        StatementState& state = state_of(self);
        check_values(values, state.statement->parameter_count(), argument(2));
        state.types.assign(values->size(), 's');
        state.inputs = values;
    }
    // Converting a value may run code that binds others, or closes the statement.
    const std::string types = state_of(self).types;
    const ArrayRc inputs = state_of(self).inputs;
    std::vector<Parameter> parameters;
    for (const auto [key, input] : *inputs) parameters.push_back(parameter_of(types[parameters.size()], input.deref()));

    const StatementState& state = state_of(self);
    if (!reported(state.statement->execute(parameters), state.statement->error)) return false;
    report_use_of_indexes(state.statement->connection(), state.sql);
    return true;
}

bool send_long_data(Object* self, int64_t number, std::string_view data) {
    const StatementState& state = state_of(self);
    if (number < 0) throw_argument_error(argument(2), "must be greater than or equal to 0");
    const auto index = static_cast<size_t>(number);
    Error& error = state.statement->error;
    if (state.types.empty()) return error = Error::out_of_sync(), false;
    if (index < state.types.size() && state.types[index] != 'b')
        return error = Error::of_client(CR_INVALID_BUFFER_USE, "Not long data"), false;
    return state.statement->send_part(index, data);
}

Owned fetch(Object* self) {
    Statement& statement = statement_of(self);
    if (!statement.rows) return reported(false, statement.error = Error::out_of_sync());
    const bool has_row = statement.rows->advance();
    statement.error = statement.rows->error;
    if (!has_row) return statement.error ? Owned(reported(false, statement.error)) : Owned();
    // Assigning may run a destructor, so the row is read first.
    const ArrayRc row = statement.rows->row_by_number(), outputs = state_of(self).outputs;
    for (auto [key, output] : *outputs)
        if (output.is_reference() && row->contains(key)) assign(output, row->get(key));
    return true;
}

bool store_result(Object* self) {
    Statement& statement = statement_of(self);
    return statement.fields().empty() || reported(statement.store_rows(), statement.error);
}

Rc<Object> get_result(Object* self) {
    Statement& statement = statement_of(self);
    if (statement.fields().empty() || !reported(statement.store_rows(), statement.error)) return nullptr;
    return result_object(std::move(statement.rows));
}

Rc<Object> result_metadata(Object* self) {
    const std::span<const MYSQL_FIELD> fields = statement_of(self).fields();
    return fields.empty() ? nullptr : result_object(std::make_unique<mysql::Result>(fields, true, nullptr));
}

void data_seek(Object* self, int64_t offset) {
    if (offset < 0) throw_argument_error(argument(2), "must be greater than or equal to 0");
    mysql::Result* rows = statement_of(self).rows.get();
    if (rows && rows->is_stored()) rows->seek(static_cast<size_t>(offset));
}

void free_result(Object* self) { statement_of(self).rows.reset(); }
bool more_results(Object* self) { return statement_of(self).connection().has_more_results(); }

bool next_result(Object* self) {
    Statement& statement = statement_of(self);
    return reported(statement.next_result(), statement.error);
}

bool reset(Object* self) {
    Statement& statement = statement_of(self);
    return reported(statement.reset(), statement.error);
}

bool& attribute(Object* self, int64_t which) {
    StatementState& state = state_of(self);
    if (which == STMT_ATTR_UPDATE_MAX_LENGTH) return state.updates_max_length;
    if (which == STMT_ATTR_CURSOR_TYPE) return state.statement->uses_cursor;
    throw_argument_error(argument(2),
                         "must be either MYSQLI_STMT_ATTR_UPDATE_MAX_LENGTH or MYSQLI_STMT_ATTR_CURSOR_TYPE");
}

int64_t get_attribute(Object* self, int64_t which) { return attribute(self, which); }

bool set_attribute(Object* self, int64_t which, int64_t value) {
    bool& flag = attribute(self, which);
    if (value == 0 || value == 1) return flag = value, true;
    throw_argument_error(argument(3), "must be {}",
                         which == STMT_ATTR_CURSOR_TYPE
                             ? "one of the MYSQLI_CURSOR_TYPE_* constants for attribute MYSQLI_STMT_ATTR_CURSOR_TYPE"
                             : "0 or 1 for attribute MYSQLI_STMT_ATTR_UPDATE_MAX_LENGTH");
}

Owned affected_rows(Object* self) { return statement_of(self).affected_rows; }
Owned insert_id(Object* self) { return count_value(statement_of(self).insert_id); }
Owned num_rows(Object* self) { return statement_of(self).rows ? statement_of(self).rows->row_count() : 0; }
int64_t param_count(Object* self) { return static_cast<int64_t>(statement_of(self).parameter_count()); }
int64_t field_count(Object* self) { return std::ssize(statement_of(self).fields()); }
int64_t id_of(Object* self) { return static_cast<int64_t>(statement_of(self).id()); }

const Error& error_of(Object* self) { return statement_of(self, Stage::Initialized).error; }
int64_t error_code(Object* self) { return error_of(self).code; }
Rc<String> error_message(Object* self) { return String::make(error_of(self).message); }
ArrayRc errors(Object* self) { return error_list(error_of(self)); }
Rc<String> sql_state(Object* self) { return String::make(error_of(self).state); }
Rc<Object> get_warnings(Object* self) { return fetch_warnings(statement_of(self).connection()); }

constexpr BuiltinFunction functions[] = {
    function<affected_rows>("mysqli_stmt_affected_rows(mysqli_stmt $statement): string|int"),
    function<get_attribute>("mysqli_stmt_attr_get(mysqli_stmt $statement, int $attribute): int"),
    function<set_attribute>("mysqli_stmt_attr_set(mysqli_stmt $statement, int $attribute, int $value): bool"),
    function<bind_param>("mysqli_stmt_bind_param(mysqli_stmt $statement, string $types, mixed &...$vars): bool"),
    function<bind_result>("mysqli_stmt_bind_result(mysqli_stmt $statement, mixed &...$vars): bool"),
    function<close_statement>("mysqli_stmt_close(mysqli_stmt $statement): true"),
    function<data_seek>("mysqli_stmt_data_seek(mysqli_stmt $statement, int $offset): void"),
    function<error_code>("mysqli_stmt_errno(mysqli_stmt $statement): int"),
    function<error_message>("mysqli_stmt_error(mysqli_stmt $statement): string"),
    function<errors>("mysqli_stmt_error_list(mysqli_stmt $statement): array"),
    function<execute>("mysqli_stmt_execute(mysqli_stmt $statement, ?array $params = null): bool"),
    function<execute>("mysqli_execute(mysqli_stmt $statement, ?array $params = null): bool")
        .deprecated("8.5", "use mysqli_stmt_execute() instead"),
    function<fetch>("mysqli_stmt_fetch(mysqli_stmt $statement): ?bool"),
    function<field_count>("mysqli_stmt_field_count(mysqli_stmt $statement): int"),
    function<free_result>("mysqli_stmt_free_result(mysqli_stmt $statement): void"),
    function<get_result>("mysqli_stmt_get_result(mysqli_stmt $statement): mysqli_result|false"),
    function<get_warnings>("mysqli_stmt_get_warnings(mysqli_stmt $statement): mysqli_warning|false"),
    function<insert_id>("mysqli_stmt_insert_id(mysqli_stmt $statement): string|int"),
    function<more_results>("mysqli_stmt_more_results(mysqli_stmt $statement): bool"),
    function<next_result>("mysqli_stmt_next_result(mysqli_stmt $statement): bool"),
    function<num_rows>("mysqli_stmt_num_rows(mysqli_stmt $statement): string|int"),
    function<param_count>("mysqli_stmt_param_count(mysqli_stmt $statement): int"),
    function<prepare>("mysqli_stmt_prepare(mysqli_stmt $statement, string $query): bool"),
    function<reset>("mysqli_stmt_reset(mysqli_stmt $statement): bool"),
    function<result_metadata>("mysqli_stmt_result_metadata(mysqli_stmt $statement): mysqli_result|false"),
    function<send_long_data>("mysqli_stmt_send_long_data(mysqli_stmt $statement, int $param_num, string $data): bool"),
    function<sql_state>("mysqli_stmt_sqlstate(mysqli_stmt $statement): string"),
    function<store_result>("mysqli_stmt_store_result(mysqli_stmt $statement): bool"),
};
constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(mysqli $mysql, ?string $query = null)"),
    method<get_attribute>("attr_get(int $attribute): tentative int"),
    method<set_attribute>("attr_set(int $attribute, int $value): tentative bool"),
    method<bind_param>("bind_param(string $types, mixed &...$vars): tentative bool"),
    method<bind_result>("bind_result(mixed &...$vars): tentative bool"),
    method<close_statement>("close(): tentative true"),
    method<data_seek>("data_seek(int $offset): tentative void"),
    method<execute>("execute(?array $params = null): tentative bool"),
    method<fetch>("fetch(): tentative ?bool"),
    method<free_result>("free_result(): tentative void"),
    method<get_result>("get_result(): tentative mysqli_result|false"),
    method<get_warnings>("get_warnings(): tentative mysqli_warning|false"),
    method<more_results>("more_results(): tentative bool"),
    method<next_result>("next_result(): tentative bool"),
    method<num_rows>("num_rows(): tentative string|int"),
    method<prepare>("prepare(string $query): tentative bool"),
    method<reset>("reset(): tentative bool"),
    method<result_metadata>("result_metadata(): tentative mysqli_result|false"),
    method<send_long_data>("send_long_data(int $param_num, string $data): tentative bool"),
    method<store_result>("store_result(): tentative bool"),
};
constexpr Accessor properties[] = {
    property<StatementState, "virtual string|int $affected_rows", affected_rows>(),
    property<StatementState, "virtual string|int $insert_id", insert_id>(),
    property<StatementState, "virtual string|int $num_rows", num_rows>(),
    property<StatementState, "virtual int $param_count", param_count>(),
    property<StatementState, "virtual int $field_count", field_count>(),
    property<StatementState, "virtual int $errno", error_code, Stage::Initialized>(),
    property<StatementState, "virtual string $error", error_message, Stage::Initialized>(),
    property<StatementState, "virtual array $error_list", errors, Stage::Initialized>(),
    property<StatementState, "virtual string $sqlstate", sql_state, Stage::Initialized>(),
    property<StatementState, "virtual int $id", id_of>(),
};
constexpr Overloads overloads(handlers_for<StatementState>({.debug_view = debug_view}), properties);
constexpr BuiltinClass classes[] = {
    class_with_state<StatementState>("class mysqli_stmt", overloads)
        .with(property_declarations<properties>)
        .with(methods),
};
ZOU_BUILTINS("mysqli", .functions = functions, .classes = classes);

} // namespace

Rc<Object> new_statement(Object* link) {
    Rc<Object> object = instantiate(builtin_class<"mysqli_stmt">());
    construct(object, link, nullptr);
    return object;
}

Rc<Object> prepare_statement(Object* link, std::string_view sql) {
    const Rc<Object> object = new_statement(link);
    return prepare(object, sql) ? object : nullptr;
}

Owned execute_query(Object* link, std::string_view sql, Array* values) {
    Statement statement(connection_of(link).shared_from_this());
    if (!reported(statement.prepare(sql), statement.error)) return false;
    std::vector<Parameter> parameters;
    if (values) {
        check_values(values, statement.parameter_count(), argument(3));
        for (const auto [key, value] : *values) parameters.push_back(parameter_of('s', value.deref()));
    }
    if (!reported(statement.execute(parameters) && (!statement.rows || statement.store_rows()), statement.error))
        return false;
    report_use_of_indexes(statement.connection(), sql);
    return statement.rows ? Owned(result_object(std::move(statement.rows))) : Owned(true);
}

} // namespace zou::mysqli
