// The state of a PDO object, and how it and its statements report errors.
#pragma once

#include "ext/pdo/driver.h"

namespace zou::pdo {

enum ErrorMode : int64_t { silent, warns, throws };
enum NameCase : int64_t { natural_case, upper_case, lower_case };
enum NullHandling : int64_t { natural_nulls, empty_to_null, null_to_empty };

enum FetchMode : int64_t {
    fetch_default,
    fetch_lazy,
    fetch_by_name,
    fetch_by_number,
    fetch_both,
    fetch_object,
    fetch_bound,
    fetch_column,
    fetch_class,
    fetch_into,
    fetch_function,
    fetch_named,
    fetch_pair,
    // Flags.
    fetch_grouped = 32,
    fetch_unique = 64,
    fetch_class_from_column = 128,
    fetch_properties_late = 256,
    fetch_serialized = 512,
};

/// The class of new statements, and the arguments of its constructor.
struct StatementClass {
    Class* klass = nullptr;
    Rc<Array> arguments;
};

struct Handle {
    std::shared_ptr<Connection> connection;
    const Driver* driver = nullptr;
    Failure status; ///< Of the latest call.
    StatementClass statement_class;
    int64_t error_mode = throws, name_case = natural_case, null_handling = natural_nulls, fetch_mode = fetch_both;
    bool is_persistent = false, stringifies = false;

    ~Handle();
    void visit(ValueVisitor visitor) const;

    /// Copies the connection's failure to `into`, and warns or throws as the error mode says. Gives false.
    bool report(Failure& into) const;
    /// The same for an error of PDO itself, which is never silent.
    bool report_own(Failure& into, const char* state, std::string_view message) const;
};

inline void clear(Failure& status) { status.state = "00000", status.code = 0, status.message.clear(); }
/// For `errorCode` and `errorInfo`.
Rc<String> code_of(const Failure& status);
ArrayRc info_of(const Failure& status);

/// Its constructor has not run yet.
Rc<Object> make_statement(Object* pdo, Class* klass, String* sql, std::unique_ptr<Cursor> cursor);
/// For `PDO::query`. The mode, if there is one, is argument 2. False if it fails, with the failure in `status`.
bool run_query(Object* statement, std::optional<int64_t> mode, Arguments arguments, Failure& status);

} // namespace zou::pdo
