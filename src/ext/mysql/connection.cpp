#include "ext/mysql/connection.h"

#include "base/ascii.h"
#include "ext/mysql/result.h"
#include "runtime/errors.h"
#include "runtime/settings.h"
#include "runtime/symbols.h"
#include "value/upcalls.h"

#include <mariadb/errmsg.h>

#include <algorithm>
#include <cerrno>

namespace zou::mysql {

String* client_name() {
    return intern(fmt::format("mysqlnd {}", find_fixed_builtin_constant("PHP_VERSION").as_string()->view()));
}

Error Error::gone_away() { return of_client(CR_SERVER_GONE_ERROR, "MySQL server has gone away"); }
Error Error::out_of_sync() {
    return of_client(CR_COMMANDS_OUT_OF_SYNC, "Commands out of sync; you can't run this command now");
}

Error Error::of_library(unsigned code, const char* state, const char* message) {
    switch (code) {
    case CR_SERVER_GONE_ERROR:
    case CR_SERVER_LOST:
    case CR_SERVER_LOST_EXTENDED:
    case CR_ERR_NET_READ:
    case CR_ERR_NET_WRITE: return gone_away();
    default: return {code, state, message};
    }
}

namespace {

struct Endpoint {
    std::string host;
    unsigned port;
};

/// A host may be written "name:port", and an IPv6 address in brackets.
Endpoint endpoint_of(const Address& address) {
    const std::string& host = address.host;
    const bool has_brackets = host.starts_with('[') && host.find(']') != std::string::npos;
    if (!has_brackets && std::ranges::count(host, ':') != 1) return {host, address.port};
    const size_t colon = host.find(':', has_brackets ? host.find(']') : 0);
    const auto port = colon == std::string::npos ? 0 : static_cast<unsigned>(std::atoi(&host[colon + 1]));
    return {has_brackets ? host.substr(1, host.find(']') - 1) : host.substr(0, colon), port ? port : address.port};
}

/// PHP says only what the system said, which the library gives as a number at the end of its message.
Error in_words_of_system(Error error, const std::string& host) {
    if (error.code == CR_UNKNOWN_HOST) {
        return Error::of_client(
            CR_CONNECTION_ERROR,
            fmt::format("php_network_getaddresses: getaddrinfo for {} failed: Name or service not known", host));
    }
    const size_t parenthesis = error.message.rfind('(');
    if (error.code != CR_CONNECTION_ERROR || parenthesis == std::string::npos) return error;
    const int number = std::atoi(&error.message[parenthesis + 1]);
    // The library reports a refusal with the number that was left from starting to connect.
    return Error::of_client(error.code, std::strerror(number == EINPROGRESS ? ECONNREFUSED : number));
}

unsigned seconds_or_setting(unsigned seconds, std::string_view setting) {
    // The library counts milliseconds in an int.
    return static_cast<unsigned>(std::clamp<int64_t>(seconds ? seconds : setting_number(setting), 0, INT32_MAX / 1000));
}

Error unknown_charset() { return Error::of_client(CR_CANT_READ_CHARSET, "Invalid character set was provided"); }

} // namespace

/// The rows of a plain query, as they arrive.
class TextRows final : public RowSource {
public:
    TextRows(std::shared_ptr<Connection> connection, MYSQL_RES* rows)
        : connection_(std::move(connection)), rows_(connection_->unread_rows_ = rows) {}
    ~TextRows() override {
        if (connection_->unread_rows_ == rows_) connection_->unread_rows_ = nullptr;
        mysql_free_result(rows_);
    }

    bool read(std::span<Cell> cells, Error& error) override {
        if (!connection_->is_open()) return error = Error::gone_away(), false;
        const MYSQL_ROW row = mysql_fetch_row(rows_);
        if (!row) {
            connection_->check(static_cast<int>(mysql_errno(connection_->handle_)));
            return error = connection_->error, false;
        }
        const unsigned long* lengths = mysql_fetch_lengths(rows_);
        for (size_t i = 0; i < cells.size(); ++i) cells[i] = row[i] ? Cell(row[i], lengths[i]) : Cell();
        return true;
    }

private:
    std::shared_ptr<Connection> connection_;
    MYSQL_RES* rows_;
};

void Connection::configure(uint64_t flags) {
    const auto set_text = [this](mysql_option option, const std::string& text) {
        if (!text.empty()) mysql_options(handle_, option, text.c_str());
    };
    const auto set = [this](mysql_option option, auto value) { mysql_options(handle_, option, &value); };
    set(MYSQL_OPT_CONNECT_TIMEOUT, seconds_or_setting(options.connect_timeout, "default_socket_timeout"));
    set(MYSQL_OPT_READ_TIMEOUT, seconds_or_setting(options.read_timeout, "mysqlnd.net_read_timeout"));
    set_text(MYSQL_SET_CHARSET_NAME, options.charset);
    set_text(MYSQL_SERVER_PUBLIC_KEY, options.server_public_key);
    if (flags & CLIENT_COMPRESS) set(MYSQL_OPT_COMPRESS, my_bool{1});
    guard_local_files(handle_, options);

    const bool has_tls_options = options.tls != TlsOptions{};
    if (!has_tls_options && !(flags & CLIENT_SSL)) return;
    set(MYSQL_OPT_SSL_ENFORCE, my_bool{1});
    set_text(MYSQL_OPT_SSL_KEY, options.tls.key);
    set_text(MYSQL_OPT_SSL_CERT, options.tls.certificate);
    set_text(MYSQL_OPT_SSL_CIPHER, options.tls.ciphers);
    if ((flags & dont_verify_certificate) || !(has_tls_options || (flags & CLIENT_SSL_VERIFY_SERVER_CERT))) return;
    set(MYSQL_OPT_SSL_VERIFY_SERVER_CERT, my_bool{1});
    set_text(MYSQL_OPT_SSL_CA, options.tls.authority);
    set_text(MYSQL_OPT_SSL_CAPATH, options.tls.authority_folder);
}

bool Connection::connect(const Address& address, uint64_t flags) {
    if (!options.charset.empty() && !mariadb_get_charset_by_name(options.charset.c_str()))
        return error = unknown_charset(), false;
    handle_ = mysql_init(nullptr);
    configure(flags);
    const bool is_local = address.host.empty() || equals_ignoring_case(address.host, "localhost");
    const Endpoint endpoint = is_local ? Endpoint{"localhost", address.port} : endpoint_of(address);
    const unsigned protocol = is_local ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
    mysql_options(handle_, MYSQL_OPT_PROTOCOL, &protocol);

    constexpr uint64_t passed_on = CLIENT_FOUND_ROWS | CLIENT_NO_SCHEMA | CLIENT_IGNORE_SPACE | CLIENT_INTERACTIVE |
                                   CLIENT_CAN_HANDLE_EXPIRED_PASSWORDS | CLIENT_MULTI_STATEMENTS;
    allows_several_ = flags & CLIENT_MULTI_STATEMENTS;
    if (options.accepts_expired_password) flags |= CLIENT_CAN_HANDLE_EXPIRED_PASSWORDS;
    const bool is_connected =
        check(!mysql_real_connect(handle_, endpoint.host.c_str(), address.user.c_str(), address.password.c_str(),
                                  address.database.empty() ? nullptr : address.database.c_str(), endpoint.port,
                                  is_local && !address.socket.empty() ? address.socket.c_str() : nullptr,
                                  (flags & passed_on) | CLIENT_MULTI_RESULTS));
    // Unless it verifies the server, the library does without TLS where the server has none.
    if (is_connected && ((flags & CLIENT_SSL) || options.tls != TlsOptions{}) && !mysql_get_ssl_cipher(handle_))
        error = Error::of_client(CR_SSL_CONNECTION_ERROR, "Cannot connect to MySQL using SSL");
    if (!error && start_session()) return true;
    error = in_words_of_system(error, endpoint.host);
    if (!is_connected) error.state = "HY000";
    return close(), false;
}

bool Connection::start_session() {
    // The library begins with a character set of its own, and PHP with the server's.
    const MARIADB_CHARSET_INFO* native = mariadb_get_charset_by_nr(handle_->server_language);
    if (options.charset.empty() && native && native->char_minlen == 1 && native->nr != handle_->charset->nr) {
        if (!query(fmt::format("SET NAMES {} COLLATE {}", native->csname, native->name), allows_several_)) return false;
        handle_->charset = native;
    }
    charset_name_ = options.charset.empty() ? handle_->charset->csname : to_lower(options.charset);
    for (const std::string& sql : options.initial_queries) {
        if (!query(sql, allows_several_)) return false;
        do take_result(false);
        while (next_result());
        if (error) return false;
    }
    handle_->affected_rows = 0;
    return true;
}

void Connection::close() {
    if (!handle_) return;
    if (unread_rows_) std::exchange(unread_rows_, nullptr)->handle = nullptr;
    mysql_close(std::exchange(handle_, nullptr));
    close_unused_statements();
}

void Connection::close_unused_statements() {
    if (unused_statements_.empty() || is_busy()) return;
    // Closing is a command, but must not wipe what the program may ask about the one before it.
    const uint64_t affected_rows = handle_ ? handle_->affected_rows : 0;
    kept_info_ = std::string(handle_ && handle_->info ? handle_->info : "");
    for (MYSQL_STMT* statement : unused_statements_) mysql_stmt_close(statement);
    unused_statements_.clear();
    if (!handle_) return;
    handle_->affected_rows = affected_rows;
    handle_->info = kept_info_.empty() ? nullptr : kept_info_.data();
}

bool Connection::is_busy() const {
    return handle_ && handle_->net.pvio &&
           (awaits_answer_ || handle_->status != MYSQL_STATUS_READY || has_more_results());
}

bool Connection::check(int status) {
    error = status ? Error::of_library(mysql_errno(handle_), mysql_sqlstate(handle_), mysql_error(handle_)) : Error();
    if (status) handle_->affected_rows = MYSQL_COUNT_ERROR;
    if (!status && handle_->status == MYSQL_STATUS_GET_RESULT) handle_->insert_id = 0;
    return status == 0;
}

bool Connection::run(FunctionRef<int(MYSQL*)> command) {
    if (!handle_ || !handle_->net.pvio) return error = Error::gone_away(), false;
    if (is_busy()) return error = Error::out_of_sync(), false;
    close_unused_statements();
    active_statement_ = nullptr;
    return check(command(handle_));
}

bool Connection::allow_several_statements(bool allows) {
    if (allows == allows_several_) return true;
    const auto option = allows ? MYSQL_OPTION_MULTI_STATEMENTS_ON : MYSQL_OPTION_MULTI_STATEMENTS_OFF;
    if (!run([option](MYSQL* handle) { return mysql_set_server_option(handle, option); })) return false;
    allows_several_ = allows;
    return true;
}

bool Connection::query(std::string_view sql, bool allows_several) {
    return allow_several_statements(allows_several) &&
           run([sql](MYSQL* handle) { return mysql_real_query(handle, sql.data(), sql.size()); });
}

bool Connection::send_query(std::string_view sql) {
    if (!allow_several_statements(false) ||
        !run([sql](MYSQL* handle) { return mysql_send_query(handle, sql.data(), sql.size()); }))
        return false;
    return awaits_answer_ = true;
}

bool Connection::receive_answer() {
    return std::exchange(awaits_answer_, false) && check(mysql_read_query_result(handle_));
}

std::unique_ptr<Result> Connection::take_result(bool stores_rows) {
    if (!handle_ || handle_->status != MYSQL_STATUS_GET_RESULT || active_statement_) return nullptr;
    MYSQL_RES* rows = mysql_use_result(handle_);
    if (!check(!rows)) return nullptr;
    auto result = std::make_unique<Result>(std::span(rows->fields, rows->field_count), options.has_native_numbers,
                                           std::make_unique<TextRows>(shared_from_this(), rows));
    if (!stores_rows) return result;
    if (!result->store()) return nullptr;
    handle_->affected_rows = result->row_count();
    return result;
}

bool Connection::next_result() {
    error = {};
    if (!has_more_results() || handle_->status != MYSQL_STATUS_READY) return false;
    active_statement_ = nullptr;
    return check(mysql_next_result(handle_));
}

bool Connection::change_user(const char* user, const char* password, const char* database) {
    if (!run([&](MYSQL* handle) { return mysql_change_user(handle, user, password, database); })) return false;
    // The library has gone back to the character set that it connected with.
    const MARIADB_CHARSET_INFO* chosen = mariadb_get_charset_by_name(charset_name_.c_str());
    if (chosen && chosen != handle_->charset && !set_charset(charset_name_)) return false;
    handle_->affected_rows = 0;
    return true;
}

bool Connection::set_charset(std::string_view name) {
    const std::string lower = to_lower(name);
    if (!mariadb_get_charset_by_name(lower.c_str())) return error = unknown_charset(), false;
    if (!run([&](MYSQL* handle) { return mysql_set_character_set(handle, lower.c_str()); })) return false;
    charset_name_ = lower;
    return true;
}

Rc<String> Connection::escape(std::string_view text) const {
    reserve_memory(2 * text.size());
    StringBuilder escaped;
    escaped.truncate(mysql_real_escape_string(handle_, escaped.extend(2 * text.size() + 1), text.data(), text.size()));
    return escaped.finish();
}

} // namespace zou::mysql
