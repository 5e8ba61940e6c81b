// The state of a PDOStatement.
#pragma once

#include "ext/pdo/handle.h"

#include <vector>

namespace zou::pdo {

/// How rows are to be given: a `FetchMode` with its flags, and what that mode needs.
struct Fetching {
    int64_t mode = fetch_both;
    int64_t column = 0;
    Class* klass = nullptr;
    Rc<Array> arguments;
    Rc<Object> target;
    Callable function;

    int64_t plain_mode() const { return mode & 15; }
};

struct Statement {
    Rc<Object> pdo;
    std::unique_ptr<Cursor> cursor;
    Rc<String> sql;
    Failure status;
    Fetching fetching;
    std::vector<Parameter> parameters, bound_columns;
    std::vector<Rc<String>> names; ///< Of the columns.
    const Array* shape = nullptr;  ///< Of a row by name, if its keys can be shared.
    bool has_run = false;

    void visit(ValueVisitor visitor) const;

    Handle& handle() const { return pdo->native<Handle>(); }
    bool report_own(const char* state, std::string_view message) { return handle().report_own(status, state, message); }
    /// Throws unless PDO has made it.
    void require();
    /// For a call that `errorCode` will tell about.
    void start_call() { require(), clear(status); }
    /// A column of the current row, converted as the attributes say.
    Owned column(int64_t index, ParameterType wanted = null_type);
};

/// `number` is that of the argument that has the mode, which the others follow.
void set_fetch_mode(Statement& self, int64_t mode, Arguments arguments, uint32_t number);

Owned fetch(Statement& self, int64_t mode, int64_t orientation, int64_t offset);
ArrayRc fetch_all(Statement& self, int64_t mode, Arguments arguments);
Owned fetch_one_column(Statement& self, int64_t column);
Owned fetch_as_object(Statement& self, String* class_name, Array* arguments);
std::unique_ptr<ObjectIterator> iterate_rows(Object* statement);

/// A PDORow, which shows whichever row the statement is at.
Rc<Object> make_lazy_row(Object* statement);

} // namespace zou::pdo
