// Statements: plain queries with the values written into them, or ones that the server prepares.
#include "ext/mysql/statement.h"
#include "ext/pdo/placeholders.h"
#include "ext/pdo_mysql/connection.h"
#include "runtime/conversions.h"

#include <mariadb/mysqld_error.h>

#include <map>

namespace zou::pdo {

namespace {

#define TYPE(name) {MYSQL_TYPE_##name, #name}
constexpr std::pair<enum_field_types, const char*> type_names[] = {TYPE(STRING),      TYPE(VAR_STRING),
                                                                   TYPE(TINY),        TYPE(BIT),
                                                                   TYPE(SHORT),       TYPE(LONG),
                                                                   TYPE(LONGLONG),    TYPE(INT24),
                                                                   TYPE(FLOAT),       TYPE(DOUBLE),
                                                                   TYPE(DECIMAL),     TYPE(NEWDECIMAL),
                                                                   TYPE(GEOMETRY),    TYPE(TIMESTAMP),
                                                                   TYPE(YEAR),        TYPE(SET),
                                                                   TYPE(ENUM),        TYPE(DATE),
                                                                   TYPE(NEWDATE),     TYPE(TIME),
                                                                   TYPE(DATETIME),    TYPE(TINY_BLOB),
                                                                   TYPE(MEDIUM_BLOB), TYPE(LONG_BLOB),
                                                                   TYPE(BLOB),        {MYSQL_TYPE_NULL, "NULL"}};
constexpr std::pair<unsigned, const char*> flag_names[] = {{NOT_NULL_FLAG, "not_null"},
                                                           {PRI_KEY_FLAG, "primary_key"},
                                                           {MULTIPLE_KEY_FLAG, "multiple_key"},
                                                           {UNIQUE_KEY_FLAG, "unique_key"},
                                                           {BLOB_FLAG, "blob"}};

/// What both kinds do with their rows.
class MysqlCursor : public Cursor {
public:
    explicit MysqlCursor(std::shared_ptr<MysqlConnection> connection) : connection_(std::move(connection)) {}

    std::optional<bool> next() override {
        if (!rows()) return false;
        if (rows()->advance()) return true;
        return rows()->error ? (connection_->fail(rows()->error), std::nullopt) : std::optional(false);
    }

    bool has_rowsets() override { return true; }
    int column_count() override { return rows() ? static_cast<int>(rows()->columns().size()) : 0; }
    int64_t changed_rows() override { return changed_rows_; }
    Owned column(int index) override { return has_cell(index) ? rows()->value_of(index) : Owned(); }

    Rc<String> column_name(int index) override {
        const mysql::Column& column = rows()->columns()[index];
        return connection_->names_tables ? String::concat(column.table + '.', column.name->view()) : column.name;
    }

    bool describe_column(int index, ArrayRc& description) override {
        if (index >= column_count()) return connection_->failure = {}, false;
        const mysql::Column& column = rows()->columns()[index];
        for (const auto& [type, name] : type_names) {
            if (type == column.type) description.set("native_type"_s, intern(name));
        }
        const bool is_int = column.type == MYSQL_TYPE_BIT ||
                            (IS_NUM(column.type) && column.decimals == 0 && column.type != MYSQL_TYPE_NEWDECIMAL &&
                             column.type != MYSQL_TYPE_FLOAT && column.type != MYSQL_TYPE_DOUBLE &&
                             column.type != MYSQL_TYPE_NULL && column.type != MYSQL_TYPE_TIMESTAMP);
        description.set("pdo_type"_s, int64_t{is_int ? int_type : string_type});
        ArrayRc flags;
        for (const auto& [flag, name] : flag_names) {
            if (column.flags & flag) flags.append(intern(name));
        }
        description.set("flags"_s, flags);
        description.set("table"_s, String::make(column.table));
        return true;
    }

    Extent extent(int index) override {
        return {static_cast<int64_t>(rows()->columns()[index].length), rows()->columns()[index].decimals};
    }

protected:
    virtual mysql::Result* rows() = 0;
    bool has_cell(int index) { return index < column_count() && rows()->has_row(); }

    std::shared_ptr<MysqlConnection> connection_;
    int64_t changed_rows_ = 0;
};

class EmulatedCursor final : public MysqlCursor {
public:
    EmulatedCursor(std::shared_ptr<MysqlConnection> connection, Placeholders placeholders)
        : MysqlCursor(std::move(connection)), placeholders_(std::move(placeholders)) {}
    ~EmulatedCursor() override { close(); }

    bool execute(std::span<const Parameter> parameters) override {
        const std::optional<std::string> sql = placeholders_.filled(
            parameters, connection_->failure, [this](const Parameter& parameter) { return literal_of(parameter); });
        if (!sql) return false;
        sent_sql = parameters.empty() ? "" : *sql;
        close();
        if (!connection_->run(*sql)) return false;
        connection_->latest_cursor = this;
        return receive();
    }

    std::optional<bool> next_rowset() override {
        rows_.reset();
        mysql::Connection& link = *connection_->link;
        if (connection_->latest_cursor != this || !link.has_more_results()) return false;
        return (link.next_result() ? receive() : connection_->fail(link.error)) ? std::optional(true) : std::nullopt;
    }

    void close() override {
        rows_.reset();
        if (connection_->latest_cursor != this) return;
        connection_->latest_cursor = nullptr;
        while (connection_->link->is_latest_query_plain() && connection_->link->next_result())
            connection_->link->take_result(false);
    }

    Owned column_as(int index, ParameterType type) override {
        const Owned value = column(index);
        return type == string_type && value.is_float() ? Owned(String::make(rows_->text_of(index))) : value;
    }

    Owned attribute(int64_t attribute) override {
        return attribute == emulated_prepares ? Value(true) : Value::undef();
    }

private:
    mysql::Result* rows() override { return rows_.get(); }

    std::optional<std::string> literal_of(const Parameter& parameter) {
        const Owned value = plain_value(parameter);
        if (value.is_null()) return "NULL";
        if (parameter.plain_type() == int_type) return std::to_string(to_int(value));
        if (parameter.plain_type() == bool_type) return to_bool(value) ? "1" : "0";
        return std::string(connection_->quote(to_string(value)->view(), parameter.type)->view());
    }

    bool receive() {
        mysql::Connection& link = *connection_->link;
        rows_ = link.take_result(connection_->buffers);
        if (link.error) return connection_->fail(link.error);
        changed_rows_ = static_cast<int64_t>(rows_ ? rows_->row_count() : mysql_affected_rows(link.handle()));
        return true;
    }

    Placeholders placeholders_;
    std::unique_ptr<mysql::Result> rows_;
};

class PreparedCursor final : public MysqlCursor {
public:
    PreparedCursor(std::shared_ptr<MysqlConnection> connection, const Placeholders& placeholders)
        : MysqlCursor(std::move(connection)), statement(connection_->link) {
        // A name that stands twice has only its last place, which leaves the others without a value.
        for (size_t index = 0; placeholders.has_names() && index < placeholders.size(); ++index)
            positions_[placeholders.name(index)] = static_cast<int64_t>(index);
    }

    bool place(Parameter& parameter) override {
        if (parameter.name) {
            const auto found = positions_.find(parameter.name->view());
            if (found == positions_.end())
                return connection_->failure = invalid_parameter("parameter was not defined"), false;
            parameter.position = found->second;
        }
        return static_cast<size_t>(parameter.position) < statement.parameter_count() ||
               (connection_->failure = invalid_parameter(), false);
    }

    bool execute(std::span<const Parameter> parameters) override {
        if (parameters.size() < statement.parameter_count()) return connection_->failure = invalid_parameter(), false;
        std::vector<mysql::Parameter> values(statement.parameter_count());
        for (const Parameter& parameter : parameters) {
            Owned value = plain_value(parameter);
            if (parameter.plain_type() == bool_type && value.is_int()) value = to_bool(value);
            if (value.is_bool()) value = int64_t{value.is_true()};
            if (!value.is_null() && !value.is_int() && !value.is_float()) value = to_string(value);
            values[parameter.position] = {std::move(value), parameter.plain_type() == lob_type};
        }
        return statement.execute(values) ? receive() : connection_->fail(statement.error);
    }

    std::optional<bool> next_rowset() override {
        statement.rows.reset();
        statement.error = {};
        if (statement.next_result()) return receive() ? std::optional(true) : std::nullopt;
        return statement.error ? (connection_->fail(statement.error), std::nullopt) : std::optional(false);
    }

    void close() override { statement.skip_results(); }
    Owned attribute(int64_t attribute) override {
        return attribute == emulated_prepares ? Value(false) : Value::undef();
    }

    mysql::Statement statement;

private:
    mysql::Result* rows() override { return statement.rows.get(); }

    bool receive() {
        if (statement.rows && connection_->buffers && !statement.store_rows())
            return connection_->fail(statement.error);
        changed_rows_ = std::max<int64_t>(statement.affected_rows, 0);
        return true;
    }

    std::map<std::string, int64_t, std::less<>> positions_;
};

} // namespace

std::unique_ptr<Cursor> MysqlConnection::prepare(String* sql, const Array*) {
    Placeholders placeholders(sql->view(), Dialect::MySql);
    if (!emulates) {
        if (!placeholders.check(failure)) return nullptr;
        auto cursor = std::make_unique<PreparedCursor>(shared_from_this(), placeholders);
        if (cursor->statement.prepare(placeholders.replaced([](size_t) { return "?"; }))) return cursor;
        if (cursor->statement.error.code != ER_UNSUPPORTED_PS) return fail(cursor->statement.error), nullptr;
    }
    return std::make_unique<EmulatedCursor>(shared_from_this(), std::move(placeholders));
}

} // namespace zou::pdo
