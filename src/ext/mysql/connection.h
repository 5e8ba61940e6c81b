// A connection to MySQL or MariaDB, on MariaDB Connector/C, with the defaults and the errors of PHP's own driver.
// This folder declares no built-ins: it is what mysqli and a driver for PDO have in common.
#pragma once

#include "base/function_ref.h"
#include "value/string.h"

#include <mariadb/mysql.h>

#include <memory>
#include <string>
#include <vector>

namespace zou::mysql {

class Result;

struct Error {
    unsigned code = 0;
    std::string state = "00000", message;

    /// One that does not come from the server.
    static Error of_client(unsigned code, std::string message) { return {code, "HY000", std::move(message)}; }
    /// Puts the library's own errors in PHP's words.
    static Error of_library(unsigned code, const char* state, const char* message);
    static Error gone_away();
    static Error out_of_sync();

    explicit operator bool() const { return code != 0; }
};

struct Address {
    std::string host, user, password, database, socket;
    unsigned port = 0;
};

struct TlsOptions {
    std::string key, certificate, authority, authority_folder, ciphers;

    bool operator==(const TlsOptions&) const = default;
};

struct Options {
    unsigned connect_timeout = 0, read_timeout = 0; ///< In seconds. With zero, the settings decide.
    std::string charset;                            ///< If empty, the server's.
    std::string server_public_key;
    std::vector<std::string> initial_queries;
    TlsOptions tls;
    bool accepts_expired_password = false;
    // These three may change while the connection is open.
    bool has_native_numbers = false; ///< Whether plain queries give ints and floats, as prepared ones do.
    bool sends_any_file = false;     ///< For LOAD DATA LOCAL.
    std::string folder_of_sent_files;
};

/// A flag for `connect` that PHP adds to those of the protocol.
constexpr uint64_t dont_verify_certificate = 64;

/// Methods that talk to the server set `error`, and return false or null if there is one.
class Connection : public std::enable_shared_from_this<Connection> {
public:
    Options options;
    Error error;

    Connection() = default;
    Connection(const Connection&) = delete;
    Connection& operator=(const Connection&) = delete;
    ~Connection() { close(); }

    /// Only once for a connection, unless it fails.
    bool connect(const Address& address, uint64_t flags);
    void close();
    bool is_open() const { return handle_ != nullptr; }
    /// For what the library knows without asking the server. Commands go through `run`.
    MYSQL* handle() const { return handle_; }

    /// Sends a command, which gives the library's status, if the connection is free.
    bool run(FunctionRef<int(MYSQL*)> command);
    bool query(std::string_view sql, bool allows_several = false);
    /// `query` in two steps, between which the program may do something else.
    bool send_query(std::string_view sql);
    bool receive_answer();
    bool awaits_answer() const { return awaits_answer_; }
    /// The rows that the latest query gave. Null, with no error, if it gave none.
    std::unique_ptr<Result> take_result(bool stores_rows);
    bool has_more_results() const { return handle_ && mysql_more_results(handle_); }
    bool is_latest_query_plain() const { return !active_statement_; }
    bool next_result();

    bool change_user(const char* user, const char* password, const char* database);
    bool set_charset(std::string_view name);
    /// As the program spelt it.
    const std::string& charset_name() const { return charset_name_; }
    Rc<String> escape(std::string_view text) const;

private:
    friend class Statement;
    friend class TextRows;

    void configure(uint64_t flags);
    bool start_session();
    bool is_busy() const;
    bool check(int status);
    bool allow_several_statements(bool allows);
    void close_unused_statements();

    MYSQL* handle_ = nullptr;
    std::string charset_name_, kept_info_;
    bool allows_several_ = false, awaits_answer_ = false;
    MYSQL_RES* unread_rows_ = nullptr;
    const void* active_statement_ = nullptr;     ///< The one whose results, if any, are coming in.
    std::vector<MYSQL_STMT*> unused_statements_; ///< The library cannot close them while results come in.
};

/// What PHP's own driver calls itself.
String* client_name();

/// Lets the server ask for the files that `options` allow at that moment, and for no others.
void guard_local_files(MYSQL* handle, const Options& options);

} // namespace zou::mysql
