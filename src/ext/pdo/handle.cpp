// PDO.
#include "ext/pdo/handle.h"

#include "ext/c_callbacks.h"
#include "ext/native_state.h"
#include "ext/pdo_mysql/attributes.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"
#include "value/numbers.h"

#include <map>

namespace zou::pdo {

namespace {

constexpr const Driver* drivers[] = {&mysql_driver, &pgsql_driver, &sqlite_driver};

/// By DSN, user, password and the program's own key.
struct PersistentConnections {
    std::map<std::string, std::shared_ptr<Connection>> all;
};
constexpr RequestLocal<PersistentConnections> persistent;

Handle& handle_of(Object* self) { return connection_of(self), self->native<Handle>(); }

/// For a call that `errorCode` will tell about.
Handle& start_call(Object* self) {
    Handle& handle = handle_of(self);
    clear(handle.status);
    return handle;
}

StatementClass read_statement_class(Value value, uint32_t number) {
    if (!value.is_array())
        throw_argument_as("TypeError", number, "PDO::ATTR_STATEMENT_CLASS value must be of type array, {} given",
                          value_name(value));
    const Value name = value.as_array()->get(0), arguments = value.as_array()->get(1);
    if (name.is_undef())
        throw_argument_error(
            number,
            "PDO::ATTR_STATEMENT_CLASS value must be an array with the format array(classname, constructor_args)");
    Class* klass = name.is_string() ? find_or_autoload_class(name.as_string()->view()) : nullptr;
    if (!klass) throw_argument_as("TypeError", number, "PDO::ATTR_STATEMENT_CLASS class must be a valid class");
    if (!klass->is_a(builtin_class<"PDOStatement">()))
        throw_argument_as("TypeError", number, "PDO::ATTR_STATEMENT_CLASS class must be derived from PDOStatement");
    if (klass->magic.constructor && klass->magic.constructor->is(modifier::is_public))
        throw_argument_as("TypeError", number, "User-supplied statement class cannot have a public constructor");
    if (!arguments.is_undef() && !arguments.is_array())
        throw_argument_as("TypeError", number,
                          "PDO::ATTR_STATEMENT_CLASS constructor_args must be of type ?array, {} given",
                          value_name(value));
    return {klass, arguments.is_array() ? arguments.as_array() : nullptr};
}

int64_t choice(Value value, uint32_t number, const char* complaint) {
    const int64_t chosen = int_attribute(value);
    if (chosen < 0 || chosen > 2) throw_argument_error(number, "{}", complaint);
    return chosen;
}

/// `number` is that of the argument that the value came in.
bool apply_attribute(Handle& self, int64_t attribute, Value value, uint32_t number) {
    switch (attribute) {
    case error_mode:
        self.error_mode = choice(value, number, "Error mode must be one of the PDO::ERRMODE_* constants");
        return true;
    case name_case:
        self.name_case = choice(value, number, "Case folding mode must be one of the PDO::CASE_* constants");
        return true;
    case null_handling: self.null_handling = int_attribute(value) & 3; return true;
    case stringifying: self.stringifies = bool_attribute(value); return true;
    case default_fetch_mode: {
        const int64_t mode = value.is_array() ? to_int(value.as_array()->get(0)) : int_attribute(value);
        if (value.is_array() && (mode == fetch_into || mode == fetch_class))
            throw_argument_error(number,
                                 "PDO::FETCH_INTO and PDO::FETCH_CLASS cannot be set as the default fetch mode");
        if (mode == fetch_default)
            throw_argument_error(number, "Fetch mode must be a bitmask of PDO::FETCH_* constants");
        self.fetch_mode = mode;
        return true;
    }
    case statement_class:
        if (self.is_persistent)
            return self.report_own(self.status, "HY000",
                                   "PDO::ATTR_STATEMENT_CLASS cannot be used with persistent PDO instances");
        self.statement_class = read_statement_class(value, number);
        return true;
    default: return self.connection->set_attribute(attribute, value);
    }
}

bool set_attribute(Object* self, int64_t attribute, Value value) {
    return apply_attribute(start_call(self), attribute, value, 2);
}

Owned get_attribute(Object* object, int64_t attribute) {
    Handle& self = start_call(object);
    switch (attribute) {
    case error_mode: return self.error_mode;
    case name_case: return self.name_case;
    case null_handling: return self.null_handling;
    case persistence: return self.is_persistent;
    case driver_name: return intern(self.driver->name);
    case stringifying: return self.stringifies;
    case default_fetch_mode: return self.fetch_mode;
    case statement_class: {
        ArrayRc pair = to_array_of_one(self.statement_class.klass->name);
        if (self.statement_class.arguments) pair.append(self.statement_class.arguments);
        return pair;
    }
    default: break;
    }
    const Owned value = self.connection->attribute(attribute);
    return value.is_undef() ? Owned(self.report_own(self.status, "IM001", "driver does not support that attribute"))
                            : value;
}

/// A DSN may be a name from php.ini, or the URI of a file that has it.
std::string resolve_source(std::string_view given) {
    std::string source(given);
    if (source.find(':') == source.npos) source = configured_value("pdo.dsn." + source).value_or("");
    if (source.find(':') == source.npos) throw_argument_as("PDOException", 1, "must be a valid data source name");
    if (!source.starts_with("uri:")) return source;
    deprecated("Looking up the DSN from a URI is deprecated due to possible security concerns with DSNs coming from "
               "remote URIs");
    const Rc<Resource> file = open_stream({.url = source.substr(4), .mode = "rb"});
    const Rc<String> line = file ? stream_of(file).read_line(511) : nullptr;
    if (!line || line->view().find(':') == source.npos)
        throw_argument_as("PDOException", 1, "must be a valid data source URI");
    return line->data();
}

const Driver& driver_for(std::string_view source) {
    for (const Driver* driver : drivers) {
        if (source.substr(0, source.find(':')) == driver->name) return *driver;
    }
    throw_new("PDOException", "could not find driver");
}

void open(Handle& self, const std::string& source, String* user, String* password, Array* options) {
    if (self.connection) throw_error("PDO object is already initialized");
    if (!options) options = Array::empty();
    const Driver& driver = driver_for(source);
    const Value lasting = options->get(int64_t{persistence});
    self.is_persistent = to_bool(lasting);
    const auto text = [](const String* part) { return part ? part->view() : ""; };
    const std::string key = fmt::format("{}\n{}\n{}\n{}", source, text(user), text(password),
                                        text(lasting.is_string() ? lasting.as_string() : nullptr));
    std::shared_ptr<Connection> connection = self.is_persistent ? persistent->all[key] : nullptr;
    if (!connection)
        connection = driver.connect(std::string_view(source).substr(source.find(':') + 1), user, password, options);
    if (self.is_persistent) persistent->all[key] = connection;
    self.connection = connection;
    self.driver = &driver;
    self.statement_class = {builtin_class<"PDOStatement">()};
    for (const auto [attribute, value] : *options) {
        if (attribute.is_int()) apply_attribute(self, attribute.as_int(), value.deref(), 4);
    }
}

[[noreturn]] void refuse_class(const Class* klass, const Driver& driver, const char* method) {
    throw_as("PDOException",
             "{0}::{1}() cannot be used for connecting to the \"{2}\" driver, either call {3}::{1}() or "
             "PDO::{1}() instead",
             klass->display_name(), method, driver.name, driver.class_name);
}

void construct(Object* self, std::string_view given, String* user, String* password, Array* options) {
    const std::string source = resolve_source(given.data());
    const Driver& driver = driver_for(source);
    for (const Driver* other : drivers) {
        if (other != &driver && self->klass != builtin_class<"PDO">() &&
            self->klass->is_a(builtin_class(other->class_name)))
            refuse_class(self->klass, driver, "__construct");
    }
    open(self->native<Handle>(), source, user, password, options);
}

Rc<Object> connect(Class* klass, std::string_view given, String* user, String* password, Array* options) {
    const std::string source = resolve_source(given.data());
    const Driver& driver = driver_for(source);
    if (klass == builtin_class<"PDO">()) klass = builtin_class(driver.class_name);
    if (!klass->is_a(builtin_class(driver.class_name))) refuse_class(klass, driver, "connect");
    Rc<Object> object = instantiate(klass);
    open(object->native<Handle>(), source, user, password, options);
    return object;
}

template <bool (Connection::*step)(), bool begins = false> bool change_transaction(Object* object) {
    Handle& self = handle_of(object);
    if (self.connection->is_in_transaction() == begins)
        throw_new("PDOException", begins ? "There is already an active transaction" : "There is no active transaction");
    return (*self.connection.*step)() || self.report(self.status);
}

bool is_in_transaction(Object* self) { return connection_of(self).is_in_transaction(); }
Rc<String> error_code(Object* self) { return code_of(handle_of(self).status); }
ArrayRc error_info(Object* self) { return info_of(handle_of(self).status); }

std::optional<int64_t> exec(Object* object, String* sql) {
    if (sql->size() == 0) throw_argument_error(1, "must not be empty");
    Handle& self = start_call(object);
    const std::optional<int64_t> count = self.connection->execute(sql);
    if (!count) self.report(self.status);
    return count;
}

Rc<String> last_insert_id(Object* object, String* sequence) {
    Handle& self = start_call(object);
    Rc<String> id = self.connection->last_insert_id(sequence);
    if (!id) self.report(self.status);
    return id;
}

Rc<String> quote(Object* object, std::string_view text, int64_t type) {
    Handle& self = start_call(object);
    if (Rc<String> quoted = self.connection->quote(text, type)) return quoted;
    if (self.connection->failure.message.empty()) return nullptr;
    if (self.error_mode == throws) throw_new("PDOException", self.connection->failure.message);
    if (self.error_mode == warns) function_warning("{}", self.connection->failure.message);
    return nullptr;
}

/// `start` may run the statement, before its constructor does. Null if either fails.
Rc<Object> prepare_and(Object* object, String* sql, Array* options, FunctionRef<bool(Object*)> start) {
    Handle& self = start_call(object);
    if (sql->size() == 0) throw_argument_error(1, "must not be empty");
    const Value chosen = options->get(int64_t{statement_class});
    const StatementClass kind = chosen.is_undef() ? self.statement_class : read_statement_class(chosen, 2);
    if (kind.arguments && !kind.klass->magic.constructor)
        throw_error("User-supplied statement does not accept constructor arguments");
    std::unique_ptr<Cursor> cursor = self.connection->prepare(sql, options);
    if (!cursor) return self.report(self.status), nullptr;
    Rc<Object> statement = make_statement(object, kind.klass, sql, std::move(cursor));
    if (!start(statement)) return nullptr;
    if (Function* constructor = kind.klass->magic.constructor)
        call_with_array(bind_method(constructor, constructor->name, statement.get()),
                        kind.arguments ? kind.arguments.get() : Array::empty());
    return statement;
}

Rc<Object> prepare(Object* self, String* sql, Array* options) {
    return prepare_and(self, sql, options, [](Object*) { return true; });
}

Rc<Object> query(Object* self, String* sql, std::optional<int64_t> mode, Arguments arguments) {
    return prepare_and(self, sql, Array::empty(), [&](Object* statement) {
        return run_query(statement, mode, arguments, self->native<Handle>().status);
    });
}

ArrayRc available_drivers() {
    ArrayRc names;
    for (const Driver* driver : drivers) names.append(intern(driver->name));
    return names;
}

Owned call_renamed_method(Object* self, String* name, Array* arguments) {
    const Driver* driver = self->native<Handle>().driver;
    const auto [old_name, renamed] = driver ? driver->renamed_method(name->view()) : RenamedMethod();
    if (!renamed) throw_error("Call to undefined method {}::{}()", self->klass->display_name(), name->view());
    deprecated("Method PDO::{}() is deprecated since 8.5, use {}::{}() instead", old_name, driver->class_name, renamed);
    return call_with_array({builtin_class(driver->class_name)->find_method(renamed), self, self}, arguments);
}

constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(string $dsn, ?string $username = null, #[SensitiveParameter] ?string $password = "
                      "null, ?array $options = null)"),
    method<connect>("static connect(string $dsn, ?string $username = null, #[SensitiveParameter] ?string $password = "
                    "null, ?array $options = null): static"),
    method<change_transaction<&Connection::begin, true>>("beginTransaction(): tentative bool"),
    method<change_transaction<&Connection::commit>>("commit(): tentative bool"),
    method<error_code>("errorCode(): tentative ?string"),
    method<error_info>("errorInfo(): tentative array"),
    method<exec>("exec(string $statement): tentative int|false"),
    method<get_attribute>("getAttribute(int $attribute): tentative mixed"),
    function<available_drivers>("static getAvailableDrivers(): tentative array"),
    method<is_in_transaction>("inTransaction(): tentative bool"),
    method<last_insert_id>("lastInsertId(?string $name = null): tentative string|false"),
    method<prepare>("prepare(string $query, array $options = []): tentative PDOStatement|false"),
    method<query>(
        "query(string $query, ?int $fetchMode = null, mixed ...$fetchModeArgs): tentative PDOStatement|false"),
    method<quote>("quote(string $string, int $type = PDO::PARAM_STR): tentative string|false"),
    method<change_transaction<&Connection::roll_back>>("rollBack(): tentative bool"),
    method<set_attribute>("setAttribute(int $attribute, mixed $value): tentative bool"),
};

#define MOVED_TO_SQLITE(name, value)                                                                                   \
    constant("SQLITE_" #name, value).deprecated("8.5", "use Pdo\\Sqlite::" #name " instead")
#define MOVED_TO_MYSQL(name, value)                                                                                    \
    constant("MYSQL_ATTR_" #name, value).deprecated("8.5", "use Pdo\\Mysql::ATTR_" #name " instead")
#define PGSQL_TRANSACTION(name, value) constant("PGSQL_TRANSACTION_" #name, value).deprecated("8.5")
constexpr BuiltinConstant constants[] = {
    constant("PARAM_NULL", null_type),
    constant("PARAM_BOOL", bool_type),
    constant("PARAM_INT", int_type),
    constant("PARAM_STR", string_type),
    constant("PARAM_LOB", lob_type),
    constant("PARAM_STMT", 4),
    constant("PARAM_INPUT_OUTPUT", 2147483648),
    constant("PARAM_STR_NATL", 1073741824),
    constant("PARAM_STR_CHAR", 536870912),
    constant("PARAM_EVT_ALLOC", 0),
    constant("PARAM_EVT_FREE", 1),
    constant("PARAM_EVT_EXEC_PRE", 2),
    constant("PARAM_EVT_EXEC_POST", 3),
    constant("PARAM_EVT_FETCH_PRE", 4),
    constant("PARAM_EVT_FETCH_POST", 5),
    constant("PARAM_EVT_NORMALIZE", 6),
    constant("FETCH_DEFAULT", fetch_default),
    constant("FETCH_LAZY", fetch_lazy),
    constant("FETCH_ASSOC", fetch_by_name),
    constant("FETCH_NUM", fetch_by_number),
    constant("FETCH_BOTH", fetch_both),
    constant("FETCH_OBJ", fetch_object),
    constant("FETCH_BOUND", fetch_bound),
    constant("FETCH_COLUMN", fetch_column),
    constant("FETCH_CLASS", fetch_class),
    constant("FETCH_INTO", fetch_into),
    constant("FETCH_FUNC", fetch_function),
    constant("FETCH_GROUP", fetch_grouped),
    constant("FETCH_UNIQUE", fetch_unique),
    constant("FETCH_KEY_PAIR", fetch_pair),
    constant("FETCH_CLASSTYPE", fetch_class_from_column),
    constant("FETCH_SERIALIZE", fetch_serialized),
    constant("FETCH_PROPS_LATE", fetch_properties_late),
    constant("FETCH_NAMED", fetch_named),
    constant("ATTR_AUTOCOMMIT", autocommit),
    constant("ATTR_PREFETCH", 1),
    constant("ATTR_TIMEOUT", timeout),
    constant("ATTR_ERRMODE", error_mode),
    constant("ATTR_SERVER_VERSION", server_version),
    constant("ATTR_CLIENT_VERSION", client_version),
    constant("ATTR_SERVER_INFO", server_information),
    constant("ATTR_CONNECTION_STATUS", connection_status),
    constant("ATTR_CASE", name_case),
    constant("ATTR_CURSOR_NAME", 9),
    constant("ATTR_CURSOR", cursor_kind),
    constant("ATTR_ORACLE_NULLS", null_handling),
    constant("ATTR_PERSISTENT", persistence),
    constant("ATTR_STATEMENT_CLASS", statement_class),
    constant("ATTR_FETCH_TABLE_NAMES", table_names),
    constant("ATTR_FETCH_CATALOG_NAMES", 15),
    constant("ATTR_DRIVER_NAME", driver_name),
    constant("ATTR_STRINGIFY_FETCHES", stringifying),
    constant("ATTR_MAX_COLUMN_LEN", 18),
    constant("ATTR_EMULATE_PREPARES", emulated_prepares),
    constant("ATTR_DEFAULT_FETCH_MODE", default_fetch_mode),
    constant("ATTR_DEFAULT_STR_PARAM", default_string_type),
    constant("ERRMODE_SILENT", silent),
    constant("ERRMODE_WARNING", warns),
    constant("ERRMODE_EXCEPTION", throws),
    constant("CASE_NATURAL", natural_case),
    constant("CASE_LOWER", lower_case),
    constant("CASE_UPPER", upper_case),
    constant("NULL_NATURAL", natural_nulls),
    constant("NULL_EMPTY_STRING", empty_to_null),
    constant("NULL_TO_STRING", null_to_empty),
    constant("ERR_NONE", "00000"),
    constant("FETCH_ORI_NEXT", 0),
    constant("FETCH_ORI_PRIOR", 1),
    constant("FETCH_ORI_FIRST", 2),
    constant("FETCH_ORI_LAST", 3),
    constant("FETCH_ORI_ABS", 4),
    constant("FETCH_ORI_REL", 5),
    constant("CURSOR_FWDONLY", 0),
    constant("CURSOR_SCROLL", 1),
    ZOU_MYSQL_ATTRIBUTES(MOVED_TO_MYSQL),
    constant("PGSQL_ATTR_DISABLE_PREPARES", 1000).deprecated("8.5", "use Pdo\\Pgsql::ATTR_DISABLE_PREPARES instead"),
    PGSQL_TRANSACTION(IDLE, 0),
    PGSQL_TRANSACTION(ACTIVE, 1),
    PGSQL_TRANSACTION(INTRANS, 2),
    PGSQL_TRANSACTION(INERROR, 3),
    PGSQL_TRANSACTION(UNKNOWN, 4),
    MOVED_TO_SQLITE(DETERMINISTIC, 2048),
    MOVED_TO_SQLITE(ATTR_OPEN_FLAGS, 1000),
    MOVED_TO_SQLITE(OPEN_READONLY, 1),
    MOVED_TO_SQLITE(OPEN_READWRITE, 2),
    MOVED_TO_SQLITE(OPEN_CREATE, 4),
    MOVED_TO_SQLITE(ATTR_READONLY_STATEMENT, 1001),
    MOVED_TO_SQLITE(ATTR_EXTENDED_RESULT_CODES, 1002),
};

constexpr BuiltinFunction missing_method = method<call_renamed_method>("__call(string $name, array $arguments)");
constexpr ObjectHandlers handlers =
    handlers_for<Handle>({.compare = [](Object*, Object*) { return 1; }, .missing_method = &missing_method});
constexpr BuiltinClass classes[] = {
    class_with_state<Handle>("class PDO", handlers).with(methods).with(constants).with(modifier::not_serializable)};
constexpr BuiltinFunction functions[] = {function<available_drivers>("pdo_drivers(): array")};
ZOU_BUILTINS("PDO", .functions = functions, .classes = classes);

} // namespace

Handle::~Handle() {
    // A persistent connection stays open, but not in the transaction of its last user.
    if (is_persistent && connection.use_count() == 2 && !request.has_failed)
        run_callback([this] { connection->is_in_transaction() && connection->roll_back(); });
}

void Handle::visit(ValueVisitor visitor) const {
    if (connection && !is_persistent) connection->visit(visitor);
    visit_if_set(visitor, statement_class.arguments);
}

RenamedMethod find_renamed(std::span<const RenamedMethod> methods, std::string_view old_name) {
    for (const RenamedMethod& method : methods) {
        if (equals_ignoring_case(method.old_name, old_name)) return method;
    }
    return {};
}

Connection& connection_of(Object* pdo) {
    Connection* connection = pdo->native<Handle>().connection.get();
    if (!connection) throw_error("{} object is uninitialized", pdo->klass->display_name());
    return *connection;
}

int64_t int_attribute(Value value) {
    if (value.is_int() || value.is_bool()) return value.as_int();
    const NumericPrefix text = value.is_string() ? parse_numeric_prefix(value.as_string()->view()) : NumericPrefix();
    if (value.is_string() && text.is_numeric() && text.number.is_int()) return text.number.as_int();
    throw_type_error("Attribute value must be of type int for selected attribute, {} given", value_name(value));
}

bool bool_attribute(Value value) {
    if (value.is_int() || value.is_bool()) return to_bool(value);
    throw_type_error("Attribute value must be of type bool for selected attribute, {} given", value_name(value));
}

} // namespace zou::pdo
