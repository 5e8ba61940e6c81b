// PDO's driver for SQLite, and Pdo\Sqlite.
#include "ext/pdo/driver.h"

#include "ext/sqlite3/database.h"
#include "runtime/base_directories.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"

#include <algorithm>
#include <filesystem>

namespace zou::pdo {

namespace {

enum SqliteAttribute : int64_t {
    open_flags = 1000,
    read_only_statement,
    extended_codes,
    busy_statement,
    transaction_mode = 1005
};

constexpr const char* ways_to_begin[] = {"BEGIN DEFERRED", "BEGIN IMMEDIATE", "BEGIN EXCLUSIVE"};

const char* state_for(int code) {
    switch (code) {
    case SQLITE_NOTFOUND: return "42S02";
    case SQLITE_INTERRUPT: return "01002";
    case SQLITE_NOLFS: return "HYC00";
    case SQLITE_TOOBIG: return "22001";
    case SQLITE_CONSTRAINT: return "23000";
    default: return "HY000";
    }
}

class SqliteConnection final : public Connection, public std::enable_shared_from_this<SqliteConnection> {
public:
    /// Takes SQLite's latest error for the failure, and gives false.
    bool fail() {
        const int code = sqlite3_errcode(database->handle());
        failure = code == SQLITE_OK ? Failure() : Failure{state_for(code), code, sqlite3_errmsg(database->handle())};
        return false;
    }

    std::unique_ptr<Cursor> prepare(String* sql, const Array* options) override;

    std::optional<int64_t> execute(String* sql) override {
        return run(sql->data()) ? std::optional(sqlite3_changes(database->handle())) : std::nullopt;
    }

    Rc<String> quote(std::string_view text, int64_t) override {
        if (text.find('\0') != text.npos)
            return failure.message = "SQLite PDO::quote does not support null bytes", nullptr;
        StringBuilder quoted;
        quoted += '\'';
        for (const char c : text) quoted.append_repeated(c, 1 + (c == '\''));
        return (quoted += '\'').finish();
    }

    Rc<String> last_insert_id(String*) override {
        return String::from_int(sqlite3_last_insert_rowid(database->handle()));
    }
    bool begin() override { return run(ways_to_begin[transaction_mode_]); }
    bool commit() override { return run("COMMIT"); }
    bool roll_back() override { return run("ROLLBACK"); }
    bool is_in_transaction() override { return !sqlite3_get_autocommit(database->handle()); }
    void visit(ValueVisitor visitor) override { database->visit(visitor); }

    Owned attribute(int64_t attribute) override {
        if (attribute == server_version || attribute == client_version) return String::make(sqlite3_libversion());
        return attribute == transaction_mode ? Value(transaction_mode_) : Value::undef();
    }

    bool set_attribute(int64_t attribute, Value value) override {
        if (attribute != timeout && attribute != extended_codes && attribute != transaction_mode) return false;
        const int64_t number = int_attribute(value);
        if (attribute == timeout)
            sqlite3_busy_timeout(database->handle(),
                                 static_cast<int>(std::clamp<int64_t>(number, 0, INT32_MAX / 1000) * 1000));
        if (attribute == extended_codes) sqlite3_extended_result_codes(database->handle(), number != 0);
        return attribute != transaction_mode ||
               (number >= 0 && number < std::ssize(ways_to_begin) && (transaction_mode_ = number, true));
    }

    const std::shared_ptr<sqlite::Database> database = std::make_shared<sqlite::Database>(sqlite::Flavor::Pdo);

private:
    bool run(const char* sql) { return database->execute(sql) == SQLITE_OK || fail(); }

    int64_t transaction_mode_ = 0;
};

class SqliteCursor final : public Cursor {
public:
    explicit SqliteCursor(std::shared_ptr<SqliteConnection> connection)
        : statement(connection->database), connection_(std::move(connection)) {}

    bool execute(std::span<const Parameter> parameters) override {
        statement.reset();
        for (const Parameter& parameter : parameters) {
            const int64_t number = parameter.name ? sqlite3_bind_parameter_index(handle(), parameter.name->data())
                                                  : parameter.position + 1;
            if (statement.bind(static_cast<int>(std::clamp<int64_t>(number, 0, INT32_MAX)),
                               Owned(parameter.value.deref()), type_for(parameter)) != SQLITE_OK)
                return connection_->fail();
        }
        is_done_ = has_unread_row_ = false;
        const std::optional<bool> has_row = next();
        has_unread_row_ = has_row == true;
        if (has_row == false) changed_rows_ = sqlite3_changes(connection_->database->handle());
        return has_row.has_value();
    }

    std::optional<bool> next() override {
        if (std::exchange(has_unread_row_, false)) return true;
        if (is_done_) return false;
        const int status = statement.step();
        if (status == SQLITE_ROW) return true;
        close();
        return status == SQLITE_DONE ? std::optional(false) : (connection_->fail(), std::nullopt);
    }

    void close() override {
        statement.reset();
        is_done_ = true;
        has_unread_row_ = false;
    }

    int column_count() override { return sqlite3_column_count(handle()); }
    Rc<String> column_name(int index) override { return statement.column_name(index); }
    Owned column(int index) override { return statement.column(index); }
    int64_t changed_rows() override { return changed_rows_; }

    bool describe_column(int index, ArrayRc& description) override {
        if (index >= column_count()) return connection_->fail();
        const int type = sqlite3_column_type(handle(), index);
        description.set("native_type"_s, intern(type == SQLITE_NULL      ? "null"
                                                : type == SQLITE_INTEGER ? "integer"
                                                : type == SQLITE_FLOAT   ? "double"
                                                                         : "string"));
        description.set("pdo_type"_s, int64_t{type == SQLITE_NULL      ? null_type
                                              : type == SQLITE_INTEGER ? int_type
                                                                       : string_type});
        if (const char* declared = sqlite3_column_decltype(handle(), index))
            description.set("sqlite:decl_type"_s, String::make(declared));
        if (const char* table = sqlite3_column_table_name(handle(), index))
            description.set("table"_s, String::make(table));
        description.set("flags"_s, type == SQLITE_BLOB ? to_array_of_one("blob"_s) : ArrayRc());
        return true;
    }

    Owned attribute(int64_t attribute) override {
        if (attribute == read_only_statement) return sqlite3_stmt_readonly(handle()) != 0;
        if (attribute == busy_statement) return sqlite3_stmt_busy(handle()) != 0;
        return attribute == emulated_prepares ? Value(false) : Value::undef();
    }

    sqlite::Statement statement;

private:
    sqlite3_stmt* handle() const { return statement.handle(); }

    static int type_for(const Parameter& parameter) {
        const ParameterType type = parameter.plain_type();
        return type == null_type                       ? SQLITE_NULL
               : type == int_type || type == bool_type ? SQLITE_INTEGER
               : type == lob_type                      ? SQLITE_BLOB
                                                       : SQLITE_TEXT;
    }

    std::shared_ptr<SqliteConnection> connection_;
    int64_t changed_rows_ = 0;
    bool is_done_ = true, has_unread_row_ = false;
};

std::unique_ptr<Cursor> SqliteConnection::prepare(String* sql, const Array* options) {
    // SQLite has no cursors that scroll.
    if (to_int(options->get(int64_t{cursor_kind})) != 0) return fail(), nullptr;
    auto cursor = std::make_unique<SqliteCursor>(shared_from_this());
    return cursor->statement.prepare(sql->view()) == SQLITE_OK ? std::move(cursor) : (fail(), nullptr);
}

std::shared_ptr<Connection> connect(std::string_view file, String*, String*, const Array* options) {
    const bool is_confined = !setting_text("open_basedir").empty();
    const bool is_uri = equals_ignoring_case(file.substr(0, 5), "file:"),
               is_file = !is_uri && !file.empty() && file != ":memory:";
    std::error_code ignored;
    const std::string path = is_file ? std::filesystem::absolute(file, ignored).string() : std::string(file);
    if ((is_uri && is_confined) || (is_file && !may_use_path(path)))
        throw_as("PDOException", "open_basedir prohibits opening {}", file);
    const Value flags = options->get(int64_t{open_flags});
    const auto connection = std::make_shared<SqliteConnection>();
    const int mode = flags.is_undef() ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : static_cast<int>(to_int(flags));
    if (const int status = connection->database->open(path.c_str(), mode | (is_confined ? 0 : SQLITE_OPEN_URI));
        status != SQLITE_OK)
        refuse_connection({"HY000", status, sqlite3_errstr(status)});
    connection->set_attribute(timeout, 60);
    return connection;
}

RenamedMethod renamed_method(std::string_view name) {
    constexpr RenamedMethod renamed[] = {{"sqliteCreateFunction", "createFunction"},
                                         {"sqliteCreateAggregate", "createAggregate"},
                                         {"sqliteCreateCollation", "createCollation"}};
    return find_renamed(renamed, name);
}

sqlite::Database& database_of(Object* pdo) { return *connection_as<SqliteConnection>(pdo, "SQLite").database; }

bool create_aggregate(Object* self, std::string_view name, const Callable& step, const Callable& finish,
                      int64_t arity) {
    return database_of(self).create_aggregate(name.data(), step, finish, arity);
}
bool create_collation(Object* self, std::string_view name, const Callable& callback) {
    return database_of(self).create_collation(name.data(), callback);
}
bool create_function(Object* self, std::string_view name, const Callable& callback, int64_t arity, int64_t flags) {
    return database_of(self).create_function(name.data(), callback, arity, flags);
}
void set_authorizer(Object* self, const Callable& callback) { database_of(self).set_authorizer(callback); }

void load_extension(Object* self, Path name) {
    if (name.empty()) throw_argument_error(1, "must not be empty");
    std::error_code error;
    const std::filesystem::path path = std::filesystem::canonical(name.c_str(), error);
    if (error || !may_use_path(path.string()))
        throw_as("PDOException", "Unable to load extension \"{}\"", name.c_str());
    if (const std::string reason = database_of(self).load_extension(path.c_str()); !reason.empty())
        throw_new("PDOException", reason);
}

Owned open_blob(Object* self, Path table, Path column, int64_t row, Path schema, int64_t flags) {
    const Rc<Resource> blob = database_of(self).open_blob(schema.empty() ? "main" : schema.c_str(), table.c_str(),
                                                          column.c_str(), row, flags & SQLITE_OPEN_READWRITE);
    if (!blob) warning("Unable to open blob: {}", sqlite3_errmsg(database_of(self).handle()));
    return blob ? Owned(blob) : Owned(false);
}

constexpr BuiltinFunction methods[] = {
    method<create_aggregate>(
        "createAggregate(string $name, callable $step, callable $finalize, int $numArgs = -1): bool"),
    method<create_collation>("createCollation(string $name, callable $callback): bool"),
    method<create_function>(
        "createFunction(string $function_name, callable $callback, int $num_args = -1, int $flags = 0): bool"),
    method<load_extension>("loadExtension(string $name): void"),
    method<open_blob>("openBlob(string $table, string $column, int $rowid, ?string $dbname = \"main\", int $flags = "
                      "Pdo\\Sqlite::OPEN_READONLY)"),
    method<set_authorizer>("setAuthorizer(?callable $callback): void"),
};
constexpr BuiltinConstant constants[] = {
    constant("DETERMINISTIC", SQLITE_DETERMINISTIC),
    constant("OPEN_READONLY", SQLITE_OPEN_READONLY),
    constant("OPEN_READWRITE", SQLITE_OPEN_READWRITE),
    constant("OPEN_CREATE", SQLITE_OPEN_CREATE),
    constant("ATTR_OPEN_FLAGS", open_flags),
    constant("ATTR_READONLY_STATEMENT", read_only_statement),
    constant("ATTR_EXTENDED_RESULT_CODES", extended_codes),
    constant("ATTR_BUSY_STATEMENT", busy_statement),
    constant("ATTR_TRANSACTION_MODE", transaction_mode),
    constant("TRANSACTION_MODE_DEFERRED", 0),
    constant("TRANSACTION_MODE_IMMEDIATE", 1),
    constant("TRANSACTION_MODE_EXCLUSIVE", 2),
    constant("OK", SQLITE_OK),
    constant("DENY", SQLITE_DENY),
    constant("IGNORE", SQLITE_IGNORE),
};
constexpr BuiltinClass classes[] = {BuiltinClass("class Pdo\\Sqlite extends PDO").with(methods).with(constants)};
ZOU_BUILTINS("pdo_sqlite", .classes = classes);

} // namespace

const Driver sqlite_driver{"sqlite", "Pdo\\Sqlite", connect, renamed_method};

} // namespace zou::pdo
