// The class mysqli, and the functions that take one.
#include "ext/mysqli/objects.h"

namespace zou::mysqli {

namespace {

Rc<Object> new_link() {
    Rc<Object> link = instantiate(builtin_class<"mysqli">());
    initialize_link(link);
    return link;
}

bool connect(Object* self, String* host, String* user, String* password, String* database, std::optional<int64_t> port,
             String* socket) {
    initialize_link(self);
    return real_connect(self, host, user, password, database, port, socket, 0);
}

void construct(Object* self, String* host, String* user, String* password, String* database,
               std::optional<int64_t> port, String* socket) {
    if (passed_argument_count() == 0) return initialize_link(self);
    connect(self, host, user, password, database, port, socket);
}

Rc<Object> open_link(String* host, String* user, String* password, String* database, std::optional<int64_t> port,
                     String* socket) {
    const Rc<Object> link = new_link();
    return connect(link, host, user, password, database, port, socket) ? link : nullptr;
}

int64_t connect_error_code() { return driver->connect_error.code; }
Owned connect_error_message() { return driver->connect_error ? String::make(driver->connect_error.message) : Owned(); }

ArrayRc links_stats() {
    ArrayRc stats;
    stats.set("total"_s, driver->open_links);
    stats.set("active_plinks"_s, 0);
    stats.set("cached_plinks"_s, 0);
    return stats;
}

Value get_client_info(Object* link) {
    if (link) function_deprecated("Passing connection object as an argument is deprecated");
    return client_info();
}
Value own_client_info(Object*) { return client_info(); }
bool is_thread_safe() { return false; }
bool own_thread_safety(Object*) { return is_thread_safe(); }
// Only a debug build of PHP writes a trace.
bool debug(std::string_view) { return true; }
bool own_debug(Object*, std::string_view options) { return debug(options); }

template <auto get> int64_t number(Object* self) { return static_cast<int64_t>(get(connection_of(self).handle())); }
template <auto get> Owned text(Object* self) {
    const char* found = get(connection_of(self).handle());
    return found ? String::make(found) : Owned();
}

Owned affected_rows(Object* self) {
    const uint64_t count = mysql_affected_rows(connection_of(self).handle());
    return count == MYSQL_COUNT_ERROR ? Owned(-1) : count_value(count);
}
Owned insert_id(Object* self) { return count_value(mysql_insert_id(connection_of(self).handle())); }

const Error& error_of(Object* self) { return connection_of(self, Stage::Initialized).error; }
int64_t error_code(Object* self) { return error_of(self).code; }
Rc<String> error_message(Object* self) { return String::make(error_of(self).message); }
ArrayRc errors(Object* self) { return error_list(connection_of(self).error); }
Rc<String> sql_state(Object* self) { return String::make(connection_of(self).error.state); }
Rc<Object> get_warnings(Object* self) { return fetch_warnings(connection_of(self)); }

bool run(Object* self, FunctionRef<int(MYSQL*)> command) {
    Connection& connection = connection_of(self);
    return reported(connection.run(command), connection.error);
}
template <auto send> bool command(Object* self) {
    return run(self, [](MYSQL* handle) { return send(handle); });
}

bool select_db(Object* self, String* name) {
    return run(self, [name](MYSQL* handle) { return mysql_select_db(handle, name->data()); });
}

bool refresh(Object* self, int64_t flags) {
    return connection_of(self).run([flags](MYSQL* handle) { return mysql_refresh(handle, flags & 0xff); });
}

bool kill_thread(Object* self, int64_t id) {
    if (id <= 0) throw_argument_error(argument(2), "must be greater than 0");
    return run(self, [id](MYSQL* handle) { return mysql_kill(handle, static_cast<unsigned long>(id)); });
}

Rc<String> server_status(Object* self) {
    const char* status = nullptr;
    connection_of(self).run([&](MYSQL* handle) { return (status = mysql_stat(handle)) == nullptr; });
    return status ? String::make(status) : nullptr;
}

bool change_user(Object* self, String* user, String* password, String* database) {
    Connection& connection = connection_of(self);
    return reported(connection.change_user(user->data(), password->data(), database ? database->data() : nullptr),
                    connection.error);
}

bool set_charset(Object* self, std::string_view name) {
    Connection& connection = connection_of(self);
    return reported(connection.set_charset(name), connection.error);
}
Rc<String> charset_name(Object* self) { return String::make(connection_of(self).charset_name()); }
Rc<String> escape(Object* self, std::string_view text) { return connection_of(self).escape(text); }

Rc<Object> get_charset(Object* self) {
    const MARIADB_CHARSET_INFO& charset = *connection_of(self).handle()->charset;
    const bool is_utf8 = std::string_view(charset.csname).starts_with("utf8");
    return object_with({{"charset"_s, charset_name(self)},
                        {"collation"_s, String::make(charset.name)},
                        {"dir"_s, String::empty()},
                        {"min_length"_s, charset.char_minlen},
                        {"max_length"_s, charset.char_maxlen},
                        {"number"_s, charset.nr},
                        {"state"_s, 1},
                        {"comment"_s, is_utf8 ? "UTF-8 Unicode"_s : String::empty()}});
}

/// Null if there are no rows. An error handler may close the link, so the connection is held meanwhile.
Rc<Object> take_result(Object* self, bool stores_rows, std::string_view sql) {
    const std::shared_ptr<Connection> connection = connection_of(self).shared_from_this();
    std::unique_ptr<mysql::Result> rows = connection->take_result(stores_rows);
    if (reported(rows != nullptr, connection->error)) report_use_of_indexes(*connection, sql);
    return result_object(std::move(rows));
}

/// What `query` gives, once the server has answered.
Owned outcome(Object* self, bool stores_rows, std::string_view sql) {
    const Connection& connection = connection_of(self);
    if (mysql_field_count(connection.handle()) == 0) return report_use_of_indexes(connection, sql), true;
    const Rc<Object> result = take_result(self, stores_rows, sql);
    return result ? Owned(result) : Owned(false);
}

Owned query(Object* self, std::string_view sql, int64_t mode) {
    require_not_empty(sql, 2);
    if ((mode & ~async_mode) != use_mode && (mode & ~async_mode) != store_mode) {
        throw_argument_error(argument(3), "must be either MYSQLI_USE_RESULT or MYSQLI_STORE_RESULT with MYSQLI_ASYNC "
                                          "as an optional bitmask flag");
    }
    Connection& connection = connection_of(self);
    if (mode & async_mode) {
        self->native<Link>().stores_answer = !(mode & use_mode);
        return reported(connection.send_query(sql), connection.error);
    }
    return reported(connection.query(sql), connection.error) ? outcome(self, mode == store_mode, sql) : Owned(false);
}

Owned reap_async_query(Object* self) {
    Connection& connection = connection_of(self);
    if (!reported(connection.receive_answer(), connection.error)) return false;
    return outcome(self, self->native<Link>().stores_answer, "");
}

template <bool allows_several> bool real_query(Object* self, std::string_view sql) {
    Connection& connection = connection_of(self);
    if (!reported(connection.query(sql, allows_several), connection.error)) return false;
    if (!allows_several && mysql_field_count(connection.handle()) == 0) report_use_of_indexes(connection, sql);
    return true;
}

Rc<Object> store_result(Object* self, int64_t) {
    if (passed_argument_count() == argument(2))
        function_deprecated("Passing the $mode parameter is deprecated since 8.4, as it has been ignored since 8.1");
    return take_result(self, true, "");
}
Rc<Object> use_result(Object* self) { return take_result(self, false, ""); }
bool more_results(Object* self) { return connection_of(self).has_more_results(); }

bool next_result(Object* self) {
    Connection& connection = connection_of(self);
    return reported(connection.next_result(), connection.error);
}

constexpr BuiltinFunction functions[] = {
    function<open_link>("mysqli_connect(?string $hostname = null, ?string $username = null, "
                        "#[SensitiveParameter] ?string $password = null, ?string $database = null, "
                        "?int $port = null, ?string $socket = null): mysqli|false"),
    function<connect_error_code>("mysqli_connect_errno(): int"),
    function<connect_error_message>("mysqli_connect_error(): ?string"),
    function<debug>("mysqli_debug(string $options): true"),
    function<get_client_info>("mysqli_get_client_info(?mysqli $mysql = null): string"),
    function<client_version>("mysqli_get_client_version(): int"),
    function<links_stats>("mysqli_get_links_stats(): array"),
    function<new_link>("mysqli_init(): mysqli|false"),
    function<poll_links>("mysqli_poll(?array &$read, ?array &$error, array &$reject, int $seconds, "
                         "int $microseconds = 0): int|false"),
    function<is_thread_safe>("mysqli_thread_safe(): bool"),
    function<affected_rows>("mysqli_affected_rows(mysqli $mysql): string|int"),
    function<autocommit>("mysqli_autocommit(mysqli $mysql, bool $enable): bool"),
    function<begin_transaction>("mysqli_begin_transaction(mysqli $mysql, int $flags = 0, ?string $name = null): bool"),
    function<change_user>(
        "mysqli_change_user(mysqli $mysql, string $username, #[SensitiveParameter] string $password, ?string "
        "$database): bool"),
    function<charset_name>("mysqli_character_set_name(mysqli $mysql): string"),
    function<close_link>("mysqli_close(mysqli $mysql): true"),
    function<commit>("mysqli_commit(mysqli $mysql, int $flags = 0, ?string $name = null): bool"),
    function<command<mysql_dump_debug_info>>("mysqli_dump_debug_info(mysqli $mysql): bool"),
    function<error_code>("mysqli_errno(mysqli $mysql): int"),
    function<error_message>("mysqli_error(mysqli $mysql): string"),
    function<errors>("mysqli_error_list(mysqli $mysql): array"),
    function<execute_query>(
        "mysqli_execute_query(mysqli $mysql, string $query, ?array $params = null): mysqli_result|bool"),
    function<number<mysql_field_count>>("mysqli_field_count(mysqli $mysql): int"),
    function<get_charset>("mysqli_get_charset(mysqli $mysql): ?object"),
    function<text<mysql_get_host_info>>("mysqli_get_host_info(mysqli $mysql): string"),
    function<number<mysql_get_proto_info>>("mysqli_get_proto_info(mysqli $mysql): int"),
    function<text<mysql_get_server_info>>("mysqli_get_server_info(mysqli $mysql): string"),
    function<number<mysql_get_server_version>>("mysqli_get_server_version(mysqli $mysql): int"),
    function<get_warnings>("mysqli_get_warnings(mysqli $mysql): mysqli_warning|false"),
    function<text<mysql_info>>("mysqli_info(mysqli $mysql): ?string"),
    function<insert_id>("mysqli_insert_id(mysqli $mysql): string|int"),
    function<kill_thread>("mysqli_kill(mysqli $mysql, int $process_id): bool")
        .deprecated("8.4", "use KILL CONNECTION/QUERY SQL statement instead"),
    function<more_results>("mysqli_more_results(mysqli $mysql): bool"),
    function<real_query<true>>("mysqli_multi_query(mysqli $mysql, string $query): bool"),
    function<next_result>("mysqli_next_result(mysqli $mysql): bool"),
    function<set_option>("mysqli_options(mysqli $mysql, int $option, $value): bool"),
    function<set_option>("mysqli_set_opt(mysqli $mysql, int $option, $value): bool"),
    function<command<mysql_ping>>("mysqli_ping(mysqli $mysql): bool")
        .deprecated("8.4",
                    "because the reconnect feature has been removed in PHP 8.2 and this function is now redundant"),
    function<prepare_statement>("mysqli_prepare(mysqli $mysql, string $query): mysqli_stmt|false"),
    function<query>("mysqli_query(mysqli $mysql, string $query, int $result_mode = MYSQLI_STORE_RESULT): "
                    "mysqli_result|bool"),
    function<real_connect>(
        "mysqli_real_connect(mysqli $mysql, ?string $hostname = null, ?string $username = null, "
        "#[SensitiveParameter] ?string $password = null, ?string $database = null, ?int $port = null, ?string "
        "$socket = null, int $flags = 0): bool"),
    function<escape>("mysqli_real_escape_string(mysqli $mysql, string $string): string"),
    function<escape>("mysqli_escape_string(mysqli $mysql, string $string): string"),
    function<real_query<false>>("mysqli_real_query(mysqli $mysql, string $query): bool"),
    function<reap_async_query>("mysqli_reap_async_query(mysqli $mysql): mysqli_result|bool"),
    function<refresh>("mysqli_refresh(mysqli $mysql, int $flags): bool")
        .deprecated("8.4", "use FLUSH SQL statement instead"),
    function<release_savepoint>("mysqli_release_savepoint(mysqli $mysql, string $name): bool"),
    function<rollback>("mysqli_rollback(mysqli $mysql, int $flags = 0, ?string $name = null): bool"),
    function<savepoint>("mysqli_savepoint(mysqli $mysql, string $name): bool"),
    function<select_db>("mysqli_select_db(mysqli $mysql, string $database): bool"),
    function<set_charset>("mysqli_set_charset(mysqli $mysql, string $charset): bool"),
    function<sql_state>("mysqli_sqlstate(mysqli $mysql): string"),
    function<set_tls>(
        "mysqli_ssl_set(mysqli $mysql, ?string $key, ?string $certificate, ?string $ca_certificate, ?string "
        "$ca_path, ?string $cipher_algos): true"),
    function<server_status>("mysqli_stat(mysqli $mysql): string|false"),
    function<new_statement>("mysqli_stmt_init(mysqli $mysql): mysqli_stmt|false"),
    function<store_result>("mysqli_store_result(mysqli $mysql, int $mode = 0): mysqli_result|false"),
    function<number<mysql_thread_id>>("mysqli_thread_id(mysqli $mysql): int"),
    function<use_result>("mysqli_use_result(mysqli $mysql): mysqli_result|false"),
    function<number<mysql_warning_count>>("mysqli_warning_count(mysqli $mysql): int"),
};
constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(?string $hostname = null, ?string $username = null, "
                      "#[SensitiveParameter] ?string $password = null, ?string $database = null, "
                      "?int $port = null, ?string $socket = null)"),
    method<connect>("connect(?string $hostname = null, ?string $username = null, "
                    "#[SensitiveParameter] ?string $password = null, ?string $database = null, "
                    "?int $port = null, ?string $socket = null): tentative bool"),
    method<own_debug>("debug(string $options): tentative true"),
    method<own_client_info>("get_client_info(): tentative string")
        .deprecated("8.1", "use mysqli_get_client_info() instead"),
    method<initialize_link>("init()").deprecated("8.1", "replace calls to parent::init() with parent::__construct()"),
    function<poll_links>("static poll(?array &$read, ?array &$error, array &$reject, int $seconds, "
                         "int $microseconds = 0): tentative int|false"),
    method<own_thread_safety>("thread_safe(): tentative bool"),
    method<autocommit>("autocommit(bool $enable): tentative bool"),
    method<begin_transaction>("begin_transaction(int $flags = 0, ?string $name = null): tentative bool"),
    method<change_user>(
        "change_user(string $username, #[SensitiveParameter] string $password, ?string $database): tentative "
        "bool"),
    method<charset_name>("character_set_name(): tentative string"),
    method<close_link>("close(): tentative true"),
    method<commit>("commit(int $flags = 0, ?string $name = null): tentative bool"),
    method<command<mysql_dump_debug_info>>("dump_debug_info(): tentative bool"),
    method<execute_query>("execute_query(string $query, ?array $params = null): mysqli_result|bool"),
    method<get_charset>("get_charset(): tentative ?object"),
    method<text<mysql_get_server_info>>("get_server_info(): tentative string"),
    method<get_warnings>("get_warnings(): tentative mysqli_warning|false"),
    method<kill_thread>("kill(int $process_id): tentative bool")
        .deprecated("8.4", "use KILL CONNECTION/QUERY SQL statement instead"),
    method<more_results>("more_results(): tentative bool"),
    method<real_query<true>>("multi_query(string $query): tentative bool"),
    method<next_result>("next_result(): tentative bool"),
    method<set_option>("options(int $option, $value): tentative bool"),
    method<set_option>("set_opt(int $option, $value): tentative bool"),
    method<command<mysql_ping>>("ping(): tentative bool")
        .deprecated("8.4",
                    "because the reconnect feature has been removed in PHP 8.2 and this method is now redundant"),
    method<prepare_statement>("prepare(string $query): tentative mysqli_stmt|false"),
    method<query>("query(string $query, int $result_mode = MYSQLI_STORE_RESULT): tentative mysqli_result|bool"),
    method<real_connect>(
        "real_connect(?string $hostname = null, ?string $username = null, #[SensitiveParameter] ?string "
        "$password = null, ?string $database = null, ?int $port = null, ?string $socket = null, int $flags = "
        "0): tentative bool"),
    method<escape>("real_escape_string(string $string): tentative string"),
    method<escape>("escape_string(string $string): tentative string"),
    method<real_query<false>>("real_query(string $query): tentative bool"),
    method<reap_async_query>("reap_async_query(): tentative mysqli_result|bool"),
    method<refresh>("refresh(int $flags): tentative bool").deprecated("8.4", "use FLUSH SQL statement instead"),
    method<release_savepoint>("release_savepoint(string $name): tentative bool"),
    method<rollback>("rollback(int $flags = 0, ?string $name = null): tentative bool"),
    method<savepoint>("savepoint(string $name): tentative bool"),
    method<select_db>("select_db(string $database): tentative bool"),
    method<set_charset>("set_charset(string $charset): tentative bool"),
    method<set_tls>("ssl_set(?string $key, ?string $certificate, ?string $ca_certificate, ?string $ca_path, ?string "
                    "$cipher_algos): tentative true"),
    method<server_status>("stat(): tentative string|false"),
    method<new_statement>("stmt_init(): tentative mysqli_stmt|false"),
    method<store_result>("store_result(int $mode = 0): tentative mysqli_result|false"),
    method<use_result>("use_result(): tentative mysqli_result|false"),
};
constexpr Accessor properties[] = {
    property<Link, "virtual string|int $affected_rows", affected_rows>(),
    property<Link, "virtual string $client_info", client_info, Stage::Closed>(),
    property<Link, "virtual int $client_version", client_version, Stage::Closed>(),
    property<Link, "virtual int $connect_errno", connect_error_code, Stage::Closed>(),
    property<Link, "virtual ?string $connect_error", connect_error_message, Stage::Closed>(),
    property<Link, "virtual int $errno", error_code, Stage::Initialized>(),
    property<Link, "virtual string $error", error_message, Stage::Initialized>(),
    property<Link, "virtual array $error_list", errors>(),
    property<Link, "virtual int $field_count", number<mysql_field_count>>(),
    property<Link, "virtual string $host_info", text<mysql_get_host_info>>(),
    property<Link, "virtual ?string $info", text<mysql_info>>(),
    property<Link, "virtual string|int $insert_id", insert_id>(),
    property<Link, "virtual string $server_info", text<mysql_get_server_info>>(),
    property<Link, "virtual int $server_version", number<mysql_get_server_version>>(),
    property<Link, "virtual string $sqlstate", sql_state>(),
    property<Link, "virtual int $protocol_version", number<mysql_get_proto_info>>(),
    property<Link, "virtual int $thread_id", number<mysql_thread_id>>(),
    property<Link, "virtual int $warning_count", number<mysql_warning_count>>(),
};
constexpr Overloads overloads(handlers_for<Link>({.debug_view = debug_view}), properties);
constexpr BuiltinClass classes[] = {
    class_with_state<Link>("class mysqli", overloads).with(property_declarations<properties>).with(methods),
};
ZOU_BUILTINS("mysqli", .functions = functions, .classes = classes);

} // namespace

} // namespace zou::mysqli
