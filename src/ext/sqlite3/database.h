// A connection to SQLite and its statements, as both the sqlite3 extension and PDO's driver use them.
#pragma once

#include "runtime/builtin.h"

#include <sqlite3.h>

#include <list>
#include <set>
#include <vector>

namespace zou::sqlite {

class Statement;

/// The ways in which the two extensions differ.
enum class Flavor : uint8_t { Sqlite3, Pdo };

class Database : public std::enable_shared_from_this<Database> {
public:
    explicit Database(Flavor flavor) : flavor_(flavor) {}
    Database(const Database&) = delete;
    ~Database() { close(); }

    /// SQLite's status. After a failure, `handle` still has the message.
    int open(const char* file, int flags);
    /// Finalizes the statements too. False while one of them is running.
    bool close();
    /// Null once it is closed.
    sqlite3* handle() const { return handle_; }

    /// Makes calls that may run the program's callbacks, and unwinds if one of those has thrown.
    template <class Calls> int run(Calls calls) {
        const std::shared_ptr<Database> kept = shared_from_this();
        ++running_;
        const int status = calls();
        --running_;
        check_pending_exception();
        return status;
    }
    int execute(const char* sql);

    bool create_function(const char* name, const Callable& callback, int64_t arity, int64_t flags);
    bool create_aggregate(const char* name, const Callable& step, const Callable& finish, int64_t arity);
    bool create_collation(const char* name, const Callable& callback);
    void set_authorizer(const Callable& callback) { authorizer_ = callback, install_authorizer(); }
    /// Empty, or else the reason why it has failed.
    std::string load_extension(const char* path);
    /// Null if it fails.
    Rc<Resource> open_blob(const char* schema, const char* table, const char* column, int64_t row, bool is_writable);

    void visit(ValueVisitor visitor) const;

private:
    friend class Statement;
    friend struct Callbacks;

    struct Routine {
        Database* database;
        Callable callback, finish;
    };

    void install_authorizer();

    sqlite3* handle_ = nullptr;
    Flavor flavor_;
    uint32_t running_ = 0;
    std::list<Routine> routines_;
    Callable authorizer_;
    std::set<Statement*> statements_;
};

class Statement {
public:
    explicit Statement(std::shared_ptr<Database> database) : database_(std::move(database)) {}
    Statement(const Statement&) = delete;
    ~Statement();

    /// SQLite's status. The handle stays null if the text has no statement.
    int prepare(std::string_view sql);
    int step();
    int reset();
    void finalize();
    /// Null once it is finalized. Throws in a callback of the statement itself.
    sqlite3_stmt* handle() const;
    Database& database() const { return *database_; }

    /// `type` is one of SQLite's, to which the value is converted unless it is null. A stream is read to its end.
    int bind(int number, Value value, int type);
    Owned column(int index) const;
    Rc<String> column_name(int index) const;

private:
    std::shared_ptr<Database> database_;
    sqlite3_stmt* handle_ = nullptr;
    bool is_running_ = false;
};

} // namespace zou::sqlite
