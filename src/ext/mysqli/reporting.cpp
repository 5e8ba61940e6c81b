// The report mode, and the classes mysqli_driver, mysqli_sql_exception and mysqli_warning.
#include "ext/mysqli/objects.h"
#include "runtime/conversions.h"

namespace zou::mysqli {

void raise_error(const Error& error) {
    if (!(driver->report_mode & report_strictly))
        return function_warning("({}/{}): {}", error.state, error.code, error.message);
    Class* klass = builtin_class<"mysqli_sql_exception">();
    const Rc<Object> exception = make_exception(klass, error.message, error.code);
    write_property(exception, "sqlstate"_s, String::make(error.state), klass, true);
    throw_object(exception);
}

bool reported(bool has_succeeded, const Error& error) {
    if (!has_succeeded && error && (driver->report_mode & report_errors)) raise_error(error);
    return has_succeeded;
}

void report_use_of_indexes(const Connection& connection, std::string_view sql) {
    if (!(driver->report_mode & report_indexes) || !connection.is_open()) return;
    const unsigned status = connection.handle()->server_status;
    if (!(status & (SERVER_QUERY_NO_GOOD_INDEX_USED | SERVER_QUERY_NO_INDEX_USED))) return;
    raise_error({.message = fmt::format("{} used in query/prepared statement {}",
                                        status & SERVER_QUERY_NO_GOOD_INDEX_USED ? "Bad index" : "No index", sql)});
}

namespace {

struct Warnings {
    std::unique_ptr<mysql::Result> rows; ///< Those of SHOW WARNINGS, at the current one.
    size_t current = 0;

    Stage stage() const { return rows ? Stage::Ready : Stage::Closed; }
};

Owned message_of(Object* self) { return self->native<Warnings>().rows->value_of(2); }
int64_t code_of(Object* self) { return to_int(self->native<Warnings>().rows->value_of(1)); }
Value general_state() { return "HY000"_s; }
void construct_warning(Object*) {}

bool next_warning(Warnings& self) {
    return self.rows && ++self.current < self.rows->row_count() && self.rows->advance();
}

Owned get_sql_state(Object* self) { return read_property(self, "sqlstate"_s, self->klass, false); }

bool set_report_mode(int64_t mode) { return driver->report_mode = mode, true; }

struct Stateless {
    void* unused = nullptr;

    static Stage stage() { return Stage::Ready; }
};

constexpr Accessor driver_properties[] = {
    property<Stateless, "virtual string $client_info", client_info>(),
    property<Stateless, "virtual int $client_version", client_version>(),
    {"virtual int $driver_version", [](Object*) { return Owned(101009); }, nullptr, true},
    {"virtual int $report_mode", [](Object*) { return Owned(driver->report_mode); },
     [](Object*, Value mode) { set_report_mode(mode.as_int()); }},
};
constexpr Overloads driver_overloads(handlers_for<Stateless>({.debug_view = debug_view}), driver_properties);

constexpr Accessor warning_properties[] = {
    property<Warnings, "virtual string $message", message_of>(),
    property<Warnings, "virtual string $sqlstate", general_state>(),
    property<Warnings, "virtual int $errno", code_of>(),
};
constexpr BuiltinFunction warning_methods[] = {
    method<construct_warning>("private __construct()"),
    method<next_warning>("next(): bool"),
};
constexpr Overloads warning_overloads(handlers_for<Warnings>({.debug_view = debug_view}), warning_properties);

constexpr const char* exception_properties[] = {"protected string $sqlstate = \"00000\""};
constexpr BuiltinFunction exception_methods[] = {method<get_sql_state>("getSqlState(): string")};

constexpr BuiltinFunction functions[] = {function<set_report_mode>("mysqli_report(int $flags): true")};
constexpr BuiltinClass classes[] = {
    BuiltinClass("final class mysqli_sql_exception extends RuntimeException")
        .with(exception_properties)
        .with(exception_methods),
    class_with_state<Stateless>("final class mysqli_driver", driver_overloads)
        .with(property_declarations<driver_properties>),
    class_with_state<Warnings>("final class mysqli_warning", warning_overloads)
        .with(property_declarations<warning_properties>)
        .with(warning_methods),
};
ZOU_BUILTINS("mysqli", .functions = functions, .classes = classes);

} // namespace

Rc<Object> fetch_warnings(Connection& connection) {
    if (!connection.is_open() || !mysql_warning_count(connection.handle()) || !connection.query("SHOW WARNINGS"))
        return nullptr;
    std::unique_ptr<mysql::Result> rows = connection.take_result(true);
    if (!rows || rows->columns().size() < 3 || !rows->advance()) return nullptr;
    Rc<Object> warning = instantiate(builtin_class<"mysqli_warning">());
    warning->native<Warnings>().rows = std::move(rows);
    return warning;
}

} // namespace zou::mysqli
