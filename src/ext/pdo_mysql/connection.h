// PDO's driver for MySQL and MariaDB.
#pragma once

#include "ext/mysql/connection.h"
#include "ext/pdo/driver.h"

namespace zou::pdo {

class MysqlConnection final : public Connection, public std::enable_shared_from_this<MysqlConnection> {
public:
    void open(std::string_view source, String* user, String* password, const Array* options);

    std::unique_ptr<Cursor> prepare(String* sql, const Array* options) override;
    std::optional<int64_t> execute(String* sql) override;
    Rc<String> quote(std::string_view text, int64_t type) override;
    Rc<String> last_insert_id(String* sequence) override;

    bool begin() override { return run("START TRANSACTION"); }
    bool commit() override { return run("COMMIT"); }
    bool roll_back() override { return run("ROLLBACK"); }
    bool is_in_transaction() override;

    Owned attribute(int64_t attribute) override;
    bool set_attribute(int64_t attribute, Value value) override;

    /// Takes the error for the failure, and gives false.
    bool fail(const mysql::Error& error);
    /// Sends a plain query, and leaves its results waiting.
    bool run(std::string_view sql);
    /// Drops what is left of those.
    bool skip_results();

    const std::shared_ptr<mysql::Connection> link = std::make_shared<mysql::Connection>();
    const Cursor* latest_cursor = nullptr; ///< Whose plain query has run last.
    bool emulates = true, buffers = true, names_tables = false;

private:
    bool allows_several_ = true, commits_at_once_ = true, quotes_as_national_ = false;
};

} // namespace zou::pdo
