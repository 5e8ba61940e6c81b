// PDO's driver for PostgreSQL, on libpq.
#pragma once

#include "ext/pdo/driver.h"

#include <postgresql/libpq-fe.h>

#include <vector>

namespace zou::pdo {

enum PgsqlAttribute : int64_t { disabled_prepares = 1000, result_memory };

struct ClearAnswer {
    void operator()(PGresult* result) const { PQclear(result); }
};
using Answer = std::unique_ptr<PGresult, ClearAnswer>;

class PgsqlConnection final : public Connection, public std::enable_shared_from_this<PgsqlConnection> {
public:
    explicit PgsqlConnection(PGconn* handle);
    PgsqlConnection(const PgsqlConnection&) = delete;
    PgsqlConnection& operator=(const PgsqlConnection&) = delete;
    ~PgsqlConnection() override { PQfinish(handle); }

    std::unique_ptr<Cursor> prepare(String* sql, const Array* options) override;
    std::optional<int64_t> execute(String* sql) override;
    Rc<String> quote(std::string_view text, int64_t type) override;
    Rc<String> last_insert_id(String* sequence) override;

    bool begin() override { return run("BEGIN") != nullptr; }
    bool commit() override { return run("COMMIT") != nullptr; }
    bool roll_back() override { return run("ROLLBACK") != nullptr; }
    bool is_in_transaction() override;

    Owned attribute(int64_t attribute) override;
    bool set_attribute(int64_t attribute, Value value) override;
    void visit(ValueVisitor visitor) override { visitor(on_notice.holder); }

    /// Takes the library's latest error for the failure, and gives false.
    bool fail(const PGresult* result = nullptr);
    /// Null if the result tells of a failure. The notices that came with it go to `on_notice`, which is PHP code.
    Answer accept(PGresult* result);
    Answer run(const std::string& sql) { return accept(PQexec(handle, sql.c_str())); }
    /// Null if it cannot be opened.
    Rc<Resource> open_large_object(Oid oid, std::string_view mode);

    PGconn* const handle;
    Callable on_notice;

private:
    std::vector<std::string> notices_;
    unsigned statements_made_ = 0;
    bool emulates_ = false, disables_prepares_ = false;
};

RenamedMethod renamed_pgsql_method(std::string_view name);

} // namespace zou::pdo
