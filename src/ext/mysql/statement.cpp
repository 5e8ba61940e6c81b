#include "ext/mysql/statement.h"

#include <mariadb/errmsg.h>

#include <charconv>

namespace zou::mysql {

namespace {

/// Never empty. The library leaves an error that comes between rows with the connection.
Error error_of(MYSQL_STMT* handle) {
    if (mysql_stmt_errno(handle) == 0) {
        MYSQL* connection = handle->mysql;
        if (!connection || mysql_errno(connection) == 0) return Error::gone_away();
        return Error::of_library(mysql_errno(connection), mysql_sqlstate(connection), mysql_error(connection));
    }
    return Error::of_library(mysql_stmt_errno(handle), mysql_stmt_sqlstate(handle), mysql_stmt_error(handle));
}

/// The rows of a statement, as they arrive. The library turns each value into text, but for doubles, which it rounds.
class BinaryRows final : public RowSource {
public:
    explicit BinaryRows(MYSQL_STMT* handle)
        : handle_(handle), buffers_(handle->field_count), bindings_(handle->field_count) {
        for (size_t i = 0; i < bindings_.size(); ++i) {
            bindings_[i].buffer_type =
                handle->fields[i].type == MYSQL_TYPE_DOUBLE ? MYSQL_TYPE_DOUBLE : MYSQL_TYPE_STRING;
            bindings_[i].length = &buffers_[i].length;
            bindings_[i].is_null = &buffers_[i].is_null;
            grow(i, longest_number);
        }
        mysql_stmt_bind_result(handle_, bindings_.data());
    }
    ~BinaryRows() override {
        if (!handle_->cursor_exists)
            while (fetch()) {
            }
    }

    bool read(std::span<Cell> cells, Error& error) override {
        if (!fetch()) {
            if (status_ != MYSQL_NO_DATA) error = error_of(handle_);
            return false;
        }
        bool has_grown = false;
        for (unsigned i = 0; i < cells.size(); ++i) {
            Buffer& buffer = buffers_[i];
            if (!buffer.is_null && bindings_[i].buffer_type == MYSQL_TYPE_DOUBLE) {
                double number = 0;
                char* bytes = buffer.bytes.data();
                std::memcpy(&number, bytes, sizeof number);
                buffer.length = static_cast<size_t>(std::to_chars(bytes, bytes + longest_number, number).ptr - bytes);
            } else if (!buffer.is_null && buffer.length > buffer.bytes.size()) {
                grow(i, buffer.length);
                mysql_stmt_fetch_column(handle_, &bindings_[i], i, 0);
                has_grown = true;
            }
            cells[i] = buffer.is_null ? Cell() : Cell(buffer.bytes.data(), buffer.length);
        }
        if (has_grown) mysql_stmt_bind_result(handle_, bindings_.data());
        return true;
    }

private:
    static constexpr size_t longest_number = 320; // With ZEROFILL.

    struct Buffer {
        std::string bytes;
        unsigned long length = 0;
        my_bool is_null = 0;
    };

    void grow(size_t column, size_t size) {
        buffers_[column].bytes.resize(size);
        bindings_[column].buffer = buffers_[column].bytes.data();
        bindings_[column].buffer_length = size;
    }

    bool fetch() {
        const auto has_row = [this] { return status_ == 0 || status_ == MYSQL_DATA_TRUNCATED; };
        if (has_row()) status_ = handle_->mysql ? mysql_stmt_fetch(handle_) : 1;
        return has_row();
    }

    MYSQL_STMT* handle_;
    std::vector<Buffer> buffers_;
    std::vector<MYSQL_BIND> bindings_;
    int status_ = 0;
};

MYSQL_BIND binding_of(const Parameter& parameter) {
    const Value& value = parameter.value;
    MYSQL_BIND binding{};
    if (value.is_string()) {
        binding.buffer_type = parameter.is_blob ? MYSQL_TYPE_LONG_BLOB : MYSQL_TYPE_VAR_STRING;
        binding.buffer = value.as_string()->mutable_data();
        binding.buffer_length = value.as_string()->size();
    } else {
        binding.buffer_type = value.is_int()     ? MYSQL_TYPE_LONGLONG
                              : value.is_float() ? MYSQL_TYPE_DOUBLE
                                                 : MYSQL_TYPE_NULL;
        binding.buffer = const_cast<uint64_t*>(&value.bits);
    }
    return binding;
}

} // namespace

bool Statement::check(int status) {
    connection_->error = error = status ? error_of(handle_) : Error();
    return status == 0;
}

bool Statement::run(FunctionRef<int()> command) {
    skip_results();
    if (!connection_->run([](MYSQL*) { return 0; })) return error = connection_->error, false;
    // Changing the user ends all statements.
    if (!handle_->mysql) return error = Error::gone_away(), false;
    connection_->active_statement_ = this;
    return check(command());
}

void Statement::skip_results() {
    rows.reset();
    while (is_active() && connection_->has_more_results() && next_result()) rows.reset();
}

void Statement::release_handle() {
    if (!handle_) return;
    skip_results();
    if (is_active()) connection_->active_statement_ = nullptr;
    connection_->unused_statements_.push_back(std::exchange(handle_, nullptr));
    connection_->close_unused_statements();
}

bool Statement::prepare(std::string_view sql) {
    skip_results();
    if (!connection_->run([](MYSQL*) { return 0; })) return error = connection_->error, false;
    Statement fresh(connection_);
    fresh.handle_ = mysql_stmt_init(connection_->handle_);
    const bool is_accepted = fresh.run([&] { return mysql_stmt_prepare(fresh.handle_, sql.data(), sql.size()); });
    error = fresh.error;
    if (!is_accepted) return false;
    std::swap(handle_, fresh.handle_);
    has_parts_.assign(parameter_count(), false);
    affected_rows = 0;
    return true;
}

bool Statement::send_part(size_t parameter, std::string_view bytes) {
    if (parameter >= parameter_count())
        return error = Error::of_client(CR_INVALID_PARAMETER_NO, "Invalid parameter number"), false;
    return run([&] {
        // The library takes parts only for a statement whose parameters are bound.
        std::vector<MYSQL_BIND> bindings(parameter_count(), binding_of({String::empty(), true}));
        has_parts_[parameter] = true;
        return mysql_stmt_bind_param(handle_, bindings.data()) ||
               mysql_stmt_send_long_data(handle_, static_cast<unsigned>(parameter), bytes.data(), bytes.size());
    });
}

bool Statement::receive(int status) {
    affected_rows = -1;
    if (!check(status)) return false;
    if (mysql_field_count(connection_->handle_) != 0) connection_->handle_->insert_id = 0;
    insert_id = mysql_insert_id(connection_->handle_);
    if (mysql_field_count(connection_->handle_) == 0) {
        affected_rows = static_cast<int64_t>(mysql_affected_rows(connection_->handle_));
    } else {
        rows = std::make_unique<Result>(fields(), true, std::make_unique<BinaryRows>(handle_));
    }
    return true;
}

bool Statement::execute(std::span<const Parameter> parameters) {
    if (parameters.size() != parameter_count()) {
        error = Error::of_client(CR_PARAMS_NOT_BOUND, "No data supplied for parameters in prepared statement");
        return false;
    }
    std::vector<MYSQL_BIND> bindings;
    for (size_t i = 0; i < parameters.size(); ++i)
        bindings.push_back(has_parts_[i] ? binding_of({String::empty(), true}) : binding_of(parameters[i]));
    const bool has_run = run([&] {
        const unsigned long cursor = uses_cursor ? CURSOR_TYPE_READ_ONLY : CURSOR_TYPE_NO_CURSOR;
        mysql_stmt_attr_set(handle_, STMT_ATTR_CURSOR_TYPE, &cursor);
        if (mysql_stmt_bind_param(handle_, bindings.data())) return 1;
        // Binding makes the library forget which parameters have been sent.
        for (size_t i = 0; i < bindings.size(); ++i) handle_->params[i].long_data_used = has_parts_[i] ? 1 : 0;
        has_parts_.assign(bindings.size(), false);
        return mysql_stmt_execute(handle_);
    });
    if (!has_run) affected_rows = -1;
    return has_run && receive(0);
}

bool Statement::store_rows() {
    if (!rows || rows->is_stored() || rows->row_count() > 0) return error = Error::out_of_sync(), false;
    if (!rows->store()) return connection_->error = error = rows->error, false;
    affected_rows = static_cast<int64_t>(rows->row_count());
    if (is_active() && connection_->is_open()) connection_->handle_->affected_rows = rows->row_count();
    return error = {}, true;
}

bool Statement::next_result() {
    if (!is_active() || !connection_->has_more_results()) return false;
    rows.reset();
    return receive(mysql_stmt_next_result(handle_));
}

bool Statement::reset() {
    has_parts_.assign(parameter_count(), false);
    return run([this] { return mysql_stmt_reset(handle_); });
}

} // namespace zou::mysql
