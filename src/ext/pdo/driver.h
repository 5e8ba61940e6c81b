// What PDO needs from the driver of a kind of database.
#pragma once

#include "runtime/builtin.h"

#include <string>

namespace zou::pdo {

enum ParameterType : int64_t { null_type = 0, int_type = 1, string_type = 2, lob_type = 3, bool_type = 5 };

/// Those that PDO itself or several drivers know.
enum Attribute : int64_t {
    autocommit = 0,
    timeout = 2,
    error_mode = 3,
    server_version = 4,
    client_version = 5,
    server_information = 6,
    connection_status = 7,
    name_case = 8,
    cursor_kind = 10,
    null_handling = 11,
    persistence = 12,
    statement_class = 13,
    table_names = 14,
    driver_name = 16,
    stringifying = 17,
    default_fetch_mode = 19,
    emulated_prepares = 20,
    default_string_type = 21,
};

struct Failure {
    std::string state; ///< An SQLSTATE.
    int64_t code = 0;
    std::string message;
    bool is_own = false; ///< PDO has found it, not the database.
};

struct Parameter {
    Rc<String> name;  ///< With its colon. Null if it is known by its position.
    int64_t position; ///< From 0.
    int64_t type;
    Owned value; ///< May be a reference.

    ParameterType plain_type() const { return static_cast<ParameterType>(type & 0xffff); }
};

/// A prepared statement. What gives false has set the `failure` of its connection.
class Cursor {
public:
    virtual ~Cursor() = default;

    /// Is asked when a parameter is bound, and may set its position.
    virtual bool place(Parameter&) { return true; }
    virtual bool execute(std::span<const Parameter> parameters) = 0;
    /// Moves to the next row. Nothing after a failure.
    virtual std::optional<bool> next() = 0;
    /// The same with one of PDO::FETCH_ORI_*, which only a cursor that scrolls heeds.
    virtual std::optional<bool> move(int64_t /*orientation*/, int64_t /*offset*/) { return next(); }
    virtual bool has_rowsets() { return false; }
    virtual std::optional<bool> next_rowset() { return false; }
    virtual void close() = 0;

    virtual int column_count() = 0;
    virtual Rc<String> column_name(int index) = 0;
    virtual Owned column(int index) = 0;
    /// For a caller that will convert it to that type.
    virtual Owned column_as(int index, ParameterType) { return column(index); }
    /// Adds what the driver knows to the result of `getColumnMeta`.
    virtual bool describe_column(int index, ArrayRc& description) = 0;
    struct Extent {
        int64_t length = -1, precision = 0;
    };
    virtual Extent extent(int) { return {}; }
    virtual int64_t changed_rows() = 0;
    /// Undef if it has no such attribute.
    virtual Owned attribute(int64_t attribute) = 0;

    std::string sent_sql; ///< If the values have been written into it.
};

/// What gives false, null or nothing has set `failure`.
class Connection {
public:
    virtual ~Connection() = default;

    virtual std::unique_ptr<Cursor> prepare(String* sql, const Array* options) = 0;
    /// The number of rows changed.
    virtual std::optional<int64_t> execute(String* sql) = 0;
    virtual Rc<String> quote(std::string_view text, int64_t type) = 0;
    virtual Rc<String> last_insert_id(String* sequence) = 0;

    virtual bool begin() = 0;
    virtual bool commit() = 0;
    virtual bool roll_back() = 0;
    virtual bool is_in_transaction() = 0;

    /// Undef if it has no such attribute.
    virtual Owned attribute(int64_t attribute) = 0;
    /// False if it has no such attribute, or refuses the value.
    virtual bool set_attribute(int64_t attribute, Value value) = 0;
    /// Shows the collector the callbacks that it holds.
    virtual void visit(ValueVisitor) {}

    Failure failure;
};

/// A deprecated method of PDO, and that of a subclass which replaces it.
struct RenamedMethod {
    const char *old_name = nullptr, *name = nullptr;
};
RenamedMethod find_renamed(std::span<const RenamedMethod> methods, std::string_view old_name);

struct Driver {
    const char* name;
    const char* class_name; ///< Its subclass of PDO.
    /// `source` is what follows the colon of the DSN. Throws with `refuse_connection`.
    std::shared_ptr<Connection> (*connect)(std::string_view source, String* user, String* password,
                                           const Array* options);
    /// Empty if there is none.
    RenamedMethod (*renamed_method)(std::string_view old_name);
};

extern const Driver mysql_driver, pgsql_driver, sqlite_driver;

[[noreturn]] void refuse_connection(const Failure& failure);
/// The connection of a PDO object. Throws if no constructor has run.
Connection& connection_of(Object* pdo);
template <class Kind> Kind& connection_as(Object* pdo, const char* database) {
    auto* connection = dynamic_cast<Kind*>(&connection_of(pdo));
    if (!connection) throw_error("{} object is not connected to {}", pdo->klass->display_name(), database);
    return *connection;
}
Owned to_stream(String* bytes);
/// These throw unless the value of an attribute fits.
int64_t int_attribute(Value value);
bool bool_attribute(Value value);

} // namespace zou::pdo
