// A statement that the server has prepared.
#pragma once

#include "ext/mysql/result.h"

namespace zou::mysql {

struct Parameter {
    Owned value;          ///< Null, an int, a float or a string.
    bool is_blob = false; ///< A string that is in no character set.
};

/// Methods that talk to the server set `error`, and return false if there is one.
class Statement {
public:
    Error error;
    int64_t affected_rows = 0;
    uint64_t insert_id = 0;
    bool uses_cursor = false;
    /// What the latest execution gave, if it gave rows. They must be stored before they are moved elsewhere.
    std::unique_ptr<Result> rows;

    explicit Statement(std::shared_ptr<Connection> connection) : connection_(std::move(connection)) {}
    Statement(const Statement&) = delete;
    Statement& operator=(const Statement&) = delete;
    ~Statement() { release_handle(); }

    Connection& connection() const { return *connection_; }
    /// If it fails, what was prepared before stays.
    bool prepare(std::string_view sql);
    bool is_prepared() const { return handle_ != nullptr; }

    // The rest need a prepared statement.
    uint64_t id() const { return handle_->stmt_id; }
    size_t parameter_count() const { return handle_->param_count; }
    std::span<const MYSQL_FIELD> fields() const { return {handle_->fields, handle_->field_count}; }

    /// Sends a part of a blob ahead. It takes the place of the parameter's value in the next execution.
    bool send_part(size_t parameter, std::string_view bytes);
    bool execute(std::span<const Parameter> parameters);
    bool store_rows();
    bool next_result();
    void skip_results();
    /// Forgets the results and the parts of blobs.
    bool reset();

private:
    bool run(FunctionRef<int()> command);
    bool check(int status);
    bool receive(int status);
    bool is_active() const { return connection_->active_statement_ == this; }
    void release_handle();

    std::shared_ptr<Connection> connection_;
    MYSQL_STMT* handle_ = nullptr;
    std::vector<bool> has_parts_; ///< For each parameter.
};

} // namespace zou::mysql
