// Connecting, attributes, and Pdo\Mysql.
#include "ext/pdo_mysql/connection.h"

#include "ext/mysql/result.h"
#include "ext/pdo/placeholders.h"
#include "ext/pdo_mysql/attributes.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"

#include <mariadb/errmsg.h>

#include <algorithm>

namespace zou::pdo {

namespace {

constexpr int64_t national_string = 1 << 30, plain_string = 1 << 29;

std::shared_ptr<Connection> connect(std::string_view source, String* user, String* password, const Array* options) {
    const auto connection = std::make_shared<MysqlConnection>();
    connection->open(source, user, password, options);
    return connection;
}

int64_t warning_count(Object* self) {
    return mysql_warning_count(connection_as<MysqlConnection>(self, "MySQL").link->handle());
}

constexpr BuiltinFunction methods[] = {method<warning_count>("getWarningCount(): int")};
#define CURRENT(name, value) constant("ATTR_" #name, value)
constexpr BuiltinConstant constants[] = {ZOU_MYSQL_ATTRIBUTES(CURRENT)};
constexpr BuiltinClass classes[] = {BuiltinClass("class Pdo\\Mysql extends PDO").with(methods).with(constants)};
ZOU_BUILTINS("pdo_mysql", .classes = classes);

} // namespace

const Driver mysql_driver{"mysql", "Pdo\\Mysql", connect, [](std::string_view) { return RenamedMethod(); }};

void MysqlConnection::open(std::string_view source, String* user, String* password, const Array* options) {
    using enum MysqlAttribute;
    mysql::Address address{.socket = std::string(setting_text("pdo_mysql.default_socket")), .port = 3306};
    mysql::Options& chosen = link->options;
    for (const auto& [name, value] : parse_source(source)) {
        if (name == "host") address.host = value;
        if (name == "port") address.port = static_cast<unsigned>(to_int(String::make(value)));
        if (name == "dbname") address.database = value;
        if (name == "unix_socket") address.socket = value;
        if (name == "user") address.user = value;
        if (name == "password") address.password = value;
        if (name == "charset") chosen.charset = value;
    }
    if (user) address.user = user->view();
    if (password) address.password = password->view();

    const auto option = [options](auto attribute) { return options->get(static_cast<int64_t>(attribute)).deref(); };
    const auto text = [&](MysqlAttribute attribute) {
        return std::string(option(attribute).is_undef() ? "" : to_string(option(attribute))->view());
    };
    const auto number = [&](auto attribute, int64_t usual) {
        return option(attribute).is_undef() ? usual : to_int(option(attribute));
    };
    chosen.has_native_numbers = true;
    chosen.connect_timeout = static_cast<unsigned>(std::clamp<int64_t>(number(timeout, 0), 0, INT32_MAX));
    chosen.sends_any_file = number(LocalFiles, 0);
    chosen.folder_of_sent_files = text(LocalFolder);
    chosen.server_public_key = text(ServerPublicKey);
    chosen.tls = {text(TlsKey), text(TlsCertificate), text(TlsAuthority), text(TlsAuthorityFolder), text(TlsCiphers)};
    if (!text(InitialQuery).empty()) chosen.initial_queries = {text(InitialQuery)};
    allows_several_ = number(SeveralStatements, 1);
    const uint64_t flags =
        (allows_several_ ? CLIENT_MULTI_STATEMENTS : 0) | (number(Compresses, 0) ? CLIENT_COMPRESS : 0) |
        (number(CountsFoundRows, 0) ? CLIENT_FOUND_ROWS : 0) | (number(IgnoresSpace, 0) ? CLIENT_IGNORE_SPACE : 0) |
        (number(VerifiesServer, 1) ? 0 : mysql::dont_verify_certificate);
    if (link->connect(address, flags)) return;
    const mysql::Error& error = link->error;
    refuse_connection(
        {error.state, error.code, error.code == CR_CANT_READ_CHARSET ? "Unknown character set" : error.message});
}

bool MysqlConnection::fail(const mysql::Error& error) {
    failure = {error.state, error.code, error.message};
    if (error.code != CR_COMMANDS_OUT_OF_SYNC) return false;
    failure.message =
        link->has_more_results()
            ? "Cannot execute queries while there are pending result sets. Consider unsetting the previous "
              "PDOStatement or calling PDOStatement::closeCursor()"
            : "Cannot execute queries while other unbuffered queries are active.  Consider using "
              "PDOStatement::fetchAll().  Alternatively, if your code is only ever going to run against mysql, you may "
              "enable query buffering by setting the PDO::MYSQL_ATTR_USE_BUFFERED_QUERY attribute.";
    return false;
}

bool MysqlConnection::run(std::string_view sql) {
    if (!link->query(sql, allows_several_)) return fail(link->error);
    latest_cursor = nullptr;
    return true;
}

bool MysqlConnection::skip_results() {
    do link->take_result(false);
    while (link->next_result());
    return !link->error || fail(link->error);
}

std::optional<int64_t> MysqlConnection::execute(String* sql) {
    if (!run(sql->view())) return {};
    const bool has_rows = mysql_field_count(link->handle()) != 0;
    const auto count = static_cast<int64_t>(has_rows ? 0 : mysql_affected_rows(link->handle()));
    return skip_results() ? std::optional(count) : std::nullopt;
}

Rc<String> MysqlConnection::quote(std::string_view text, int64_t type) {
    const bool is_national = !(type & plain_string) && (quotes_as_national_ || (type & national_string));
    StringBuilder quoted;
    return (((quoted += is_national ? "N'" : "'") += link->escape(text)->view()) += '\'').finish();
}

Rc<String> MysqlConnection::last_insert_id(String*) {
    return String::make(std::to_string(mysql_insert_id(link->handle())));
}

bool MysqlConnection::is_in_transaction() { return link->handle()->server_status & SERVER_STATUS_IN_TRANS; }

Owned MysqlConnection::attribute(int64_t attribute) {
    using enum MysqlAttribute;
    const auto text = [](const char* given) { return given ? Owned(String::make(given)) : Owned(false); };
    const std::string& folder = link->options.folder_of_sent_files;
    switch (attribute) {
    case autocommit: return commits_at_once_;
    case client_version: return mysql::client_name();
    case server_version: return text(mysql_get_server_info(link->handle()));
    case connection_status: return text(mysql_get_host_info(link->handle()));
    case server_information: {
        const char* status = nullptr;
        link->run([&](MYSQL* handle) { return (status = mysql_stat(handle)) == nullptr; });
        return text(status);
    }
    case table_names: return names_tables;
    case default_string_type: return quotes_as_national_ ? national_string : plain_string;
    case emulated_prepares:
    case static_cast<int64_t>(DirectQuery): return emulates;
    case static_cast<int64_t>(Buffers): return buffers;
    case static_cast<int64_t>(LocalFiles): return link->options.sends_any_file;
    case static_cast<int64_t>(LocalFolder): return folder.empty() ? Owned() : Owned(String::make(folder));
    default: return Value::undef();
    }
}

bool MysqlConnection::set_attribute(int64_t attribute, Value value) {
    switch (attribute) {
    case autocommit: {
        const bool wanted = bool_attribute(value);
        if (wanted != commits_at_once_ && !run(wanted ? "SET AUTOCOMMIT=1" : "SET AUTOCOMMIT=0")) return false;
        return commits_at_once_ = wanted, true;
    }
    case table_names: return names_tables = bool_attribute(value), true;
    case default_string_type: return quotes_as_national_ = int_attribute(value) == national_string, true;
    case emulated_prepares:
    case static_cast<int64_t>(MysqlAttribute::DirectQuery): return emulates = bool_attribute(value), true;
    case static_cast<int64_t>(MysqlAttribute::Buffers): return buffers = bool_attribute(value), true;
    default: return false;
    }
}

} // namespace zou::pdo
