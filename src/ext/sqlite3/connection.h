// The state of an SQLite3 object, which its statements report their errors through.
#pragma once

#include "ext/sqlite3/database.h"

namespace zou::sqlite {

struct Connection {
    std::shared_ptr<Database> database;
    bool throws = false;

    void visit(ValueVisitor visitor) const {
        if (database) database->visit(visitor);
    }

    /// Throws unless it is open.
    Database& open_database() const;
    /// A warning or an exception. Gives false.
    bool report(std::string_view message, int code = 0) const;
    /// The same with SQLite's message after `start`.
    bool report_failure(std::string_view start) const;
};

[[noreturn]] void refuse_closed(const char* class_name);

/// An SQLite3Stmt. Null after a warning, and for an empty text.
Rc<Object> prepare_statement(Object* connection, std::string_view sql);
/// An SQLite3Result. Null after a warning.
Rc<Object> execute_statement(Object* statement);
/// The first column of the first row, or the row by name. False after a warning.
Owned first_of_statement(Object* statement, bool wants_row);

} // namespace zou::sqlite
