// SQLite3.
#include "ext/sqlite3/connection.h"

#include "ext/native_state.h"
#include "runtime/base_directories.h"
#include "runtime/settings.h"
#include "vm/instruction.h"

#include <filesystem>

namespace zou::sqlite {

namespace {

sqlite3* handle_of(Connection& self) { return self.open_database().handle(); }

void open(Connection& self, Path file, int64_t flags, std::string_view) {
    if (self.database && self.database->handle()) throw_new("Exception", "Already initialised DB Object");
    const bool is_file = !file.empty() && file != ":memory:";
    std::error_code ignored;
    const std::string path = is_file ? std::filesystem::absolute(file.c_str(), ignored).string() : std::string(file);
    if (is_file && !may_use_path(path)) throw_as("Exception", "open_basedir prohibits opening {}", path);
    const auto database = std::make_shared<Database>(Flavor::Sqlite3);
    if (const int status = database->open(path.c_str(), static_cast<int>(flags)); status != SQLITE_OK)
        throw_as("Exception", "Unable to open database: {}",
                 database->handle() ? sqlite3_errmsg(database->handle()) : sqlite3_errstr(status));
    sqlite3_db_config(database->handle(), SQLITE_DBCONFIG_DEFENSIVE, int{setting_flag("sqlite3.defensive")}, nullptr);
    self.database = database;
}

bool close(Connection& self) {
    return !self.database || self.database->close() ||
           self.report("Unable to close database: unable to close due to unfinalized statements or unfinished backups",
                       SQLITE_BUSY);
}

ArrayRc version() {
    ArrayRc version;
    version.set("versionString"_s, String::make(sqlite3_libversion()));
    version.set("versionNumber"_s, sqlite3_libversion_number());
    return version;
}

template <auto function> int64_t number(Connection& self) { return function(handle_of(self)); }

/// Null for a connection that has been closed, which has no errors.
sqlite3* handle_for_errors(Connection& self) { return self.database ? self.database->handle() : handle_of(self); }
template <auto function> int64_t error_code(Connection& self) {
    return handle_for_errors(self) ? number<function>(self) : 0;
}
Rc<String> error_message(Connection& self) {
    return String::make(handle_for_errors(self) ? sqlite3_errmsg(handle_of(self)) : "");
}

bool set_busy_timeout(Connection& self, int64_t milliseconds) {
    return sqlite3_busy_timeout(handle_of(self), static_cast<int>(milliseconds)) == SQLITE_OK;
}
bool use_extended_codes(Connection& self, bool uses) {
    return sqlite3_extended_result_codes(handle_of(self), uses) == SQLITE_OK;
}

bool load_extension(Connection& self, Path name) {
    Database& database = self.open_database();
    if (name.empty()) throw_argument_error(1, "must not be empty");
    const std::string directory(setting_text("sqlite3.extension_dir"));
    if (directory.empty()) return self.report("SQLite Extensions are disabled");
    const std::filesystem::path given =
        fmt::format("{}{}{}", directory, directory.ends_with('/') ? "" : "/", name.c_str());
    std::error_code error;
    const std::string path = std::filesystem::canonical(given, error).string();
    if (error) return self.report(fmt::format("Unable to load extension at '{}'", given.string()));
    if (!path.starts_with((std::filesystem::canonical(directory, error) / "").string()))
        return self.report("Unable to open extensions outside the defined directory");
    const std::string reason = database.load_extension(path.c_str());
    return reason.empty() || self.report(reason);
}

bool backup(Connection& self, Object* destination, Path from, Path to) {
    sqlite3 *source = handle_of(self), *target = handle_of(destination->native<Connection>());
    sqlite3_backup* copying = sqlite3_backup_init(target, to.c_str(), source, from.c_str());
    if (!copying) return self.report(fmt::format("Backup failed: {}", sqlite3_errmsg(target)), sqlite3_errcode(target));
    sqlite3_backup_step(copying, -1);
    const int status = sqlite3_backup_finish(copying);
    if (status == SQLITE_BUSY || status == SQLITE_LOCKED)
        return self.report(status == SQLITE_BUSY ? "Backup failed: source database is busy"
                                                 : "Backup failed: source database is locked",
                           status);
    return status == SQLITE_OK || self.report(fmt::format("Backup failed: {}", sqlite3_errstr(status)), status);
}

Rc<String> escape_string(std::string_view text) {
    StringBuilder escaped;
    for (const char c : std::string_view(text.data())) escaped.append_repeated(c, 1 + (c == '\''));
    return escaped.finish();
}

bool exec(Connection& self, std::string_view sql) {
    return self.open_database().execute(sql.data()) == SQLITE_OK || self.report_failure("");
}

/// A query whose result the program drops is run as `exec` would run it, so it may have several statements.
bool is_result_unused() {
    const Frame* caller = request.frame->caller;
    return caller && caller->function->def && caller->at && !caller->at->has_result();
}

Rc<Object> query(Object* self, std::string_view sql) {
    if (is_result_unused()) return exec(self->native<Connection>(), sql), nullptr;
    const Rc<Object> statement = prepare_statement(self, sql);
    return statement ? execute_statement(statement) : nullptr;
}

Owned query_single(Object* self, std::string_view sql, bool wants_row) {
    if (is_result_unused()) return exec(self->native<Connection>(), sql), false;
    const Rc<Object> statement = prepare_statement(self, sql);
    return statement ? first_of_statement(statement, wants_row) : Owned(false);
}

bool create_function(Connection& self, std::string_view name, const Callable& callback, int64_t arity, int64_t flags) {
    return !name.empty() && self.open_database().create_function(name.data(), callback, arity, flags);
}

bool create_aggregate(Connection& self, std::string_view name, const Callable& step, const Callable& finish,
                      int64_t arity) {
    return !name.empty() && self.open_database().create_aggregate(name.data(), step, finish, arity);
}

bool create_collation(Connection& self, std::string_view name, const Callable& callback) {
    return !name.empty() && self.open_database().create_collation(name.data(), callback);
}

Owned open_blob(Connection& self, std::string_view table, std::string_view column, int64_t row, Path schema,
                int64_t flags) {
    const Rc<Resource> blob =
        self.open_database().open_blob(schema.c_str(), table.data(), column.data(), row, flags & SQLITE_OPEN_READWRITE);
    return blob ? Owned(blob) : Owned(self.report_failure("Unable to open blob: "));
}

bool enable_exceptions(Connection& self, bool enables) {
    if (passed_argument_count() > 0 && !enables) function_deprecated("Use of warnings for SQLite3 is deprecated");
    return std::exchange(self.throws, enables);
}

bool set_authorizer(Connection& self, const Callable& callback) {
    return self.open_database().set_authorizer(callback), true;
}

constexpr BuiltinFunction methods[] = {
    method<open>("__construct(string $filename, int $flags = SQLITE3_OPEN_READWRITE | SQLITE3_OPEN_CREATE, string "
                 "$encryptionKey = \"\")"),
    method<open>("open(string $filename, int $flags = SQLITE3_OPEN_READWRITE | SQLITE3_OPEN_CREATE, string "
                 "$encryptionKey = \"\"): tentative void"),
    method<close>("close(): tentative bool"),
    function<version>("static version(): tentative array"),
    method<number<sqlite3_last_insert_rowid>>("lastInsertRowID(): tentative int"),
    method<error_code<sqlite3_errcode>>("lastErrorCode(): tentative int"),
    method<error_code<sqlite3_extended_errcode>>("lastExtendedErrorCode(): tentative int"),
    method<error_message>("lastErrorMsg(): tentative string"),
    method<number<sqlite3_changes>>("changes(): tentative int"),
    method<set_busy_timeout>("busyTimeout(int $milliseconds): tentative bool"),
    method<load_extension>("loadExtension(string $name): tentative bool"),
    method<backup>("backup(SQLite3 $destination, string $sourceDatabase = \"main\", string $destinationDatabase = "
                   "\"main\"): tentative bool"),
    function<escape_string>("static escapeString(string $string): tentative string"),
    method<prepare_statement>("prepare(string $query): tentative SQLite3Stmt|false"),
    method<exec>("exec(string $query): tentative bool"),
    method<query>("query(string $query): tentative SQLite3Result|false"),
    method<query_single>("querySingle(string $query, bool $entireRow = false): tentative mixed"),
    method<create_function>(
        "createFunction(string $name, callable $callback, int $argCount = -1, int $flags = 0): tentative bool"),
    method<create_aggregate>("createAggregate(string $name, callable $stepCallback, callable $finalCallback, int "
                             "$argCount = -1): tentative bool"),
    method<create_collation>("createCollation(string $name, callable $callback): tentative bool"),
    method<open_blob>("openBlob(string $table, string $column, int $rowid, string $database = \"main\", int $flags = "
                      "SQLITE3_OPEN_READONLY)"),
    method<enable_exceptions>("enableExceptions(bool $enable = false): tentative bool"),
    method<use_extended_codes>("enableExtendedResultCodes(bool $enable = true): tentative bool"),
    method<set_authorizer>("setAuthorizer(?callable $callback): tentative bool"),
};

#define CODE(name) constant(#name, SQLITE_##name)
constexpr BuiltinConstant codes[] = {
    CODE(OK),
    CODE(DENY),
    CODE(IGNORE),
    CODE(CREATE_INDEX),
    CODE(CREATE_TABLE),
    CODE(CREATE_TEMP_INDEX),
    CODE(CREATE_TEMP_TABLE),
    CODE(CREATE_TEMP_TRIGGER),
    CODE(CREATE_TEMP_VIEW),
    CODE(CREATE_TRIGGER),
    CODE(CREATE_VIEW),
    CODE(DELETE),
    CODE(DROP_INDEX),
    CODE(DROP_TABLE),
    CODE(DROP_TEMP_INDEX),
    CODE(DROP_TEMP_TABLE),
    CODE(DROP_TEMP_TRIGGER),
    CODE(DROP_TEMP_VIEW),
    CODE(DROP_TRIGGER),
    CODE(DROP_VIEW),
    CODE(INSERT),
    CODE(PRAGMA),
    CODE(READ),
    CODE(SELECT),
    CODE(TRANSACTION),
    CODE(UPDATE),
    CODE(ATTACH),
    CODE(DETACH),
    CODE(ALTER_TABLE),
    CODE(REINDEX),
    CODE(ANALYZE),
    CODE(CREATE_VTABLE),
    CODE(DROP_VTABLE),
    CODE(FUNCTION),
    CODE(SAVEPOINT),
    CODE(COPY),
    CODE(RECURSIVE),
};
constexpr BuiltinClass classes[] = {
    BuiltinClass("class SQLite3Exception extends Exception"),
    class_with_state<Connection>("class SQLite3").with(methods).with(codes).with(modifier::not_serializable),
};

#define GLOBAL(name) constant("SQLITE3_" #name, SQLITE_##name)
constexpr BuiltinConstant constants[] = {
    GLOBAL(INTEGER),       GLOBAL(FLOAT),          GLOBAL(TEXT),        GLOBAL(BLOB),          GLOBAL(NULL),
    GLOBAL(OPEN_READONLY), GLOBAL(OPEN_READWRITE), GLOBAL(OPEN_CREATE), GLOBAL(DETERMINISTIC),
};
ZOU_BUILTINS("sqlite3", .classes = classes, .constants = constants);

} // namespace

void refuse_closed(const char* class_name) {
    throw_error("The {} object has not been correctly initialised or is already closed", class_name);
}

Database& Connection::open_database() const {
    if (!database || !database->handle()) refuse_closed("SQLite3");
    return *database;
}

bool Connection::report(std::string_view message, int code) const {
    if (throws) throw_new("SQLite3Exception", message, code);
    return function_warning("{}", message), false;
}

bool Connection::report_failure(std::string_view start) const {
    return report(fmt::format("{}{}", start, sqlite3_errmsg(database->handle())), sqlite3_errcode(database->handle()));
}

} // namespace zou::sqlite
