// Opening and closing a link, and the options that it is opened with.
#include "base/ascii.h"
#include "ext/mysqli/objects.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"

namespace zou::mysqli {

namespace {

/// The options that PHP has and the library lacks.
constexpr int64_t local_folder_option = 43, native_numbers_option = 201, command_buffer_option = 202,
                  read_buffer_option = 203;

std::string text_or_setting(const String* given, std::string_view setting) {
    return std::string(given ? given->view() : setting_text(setting));
}
std::string text_or_empty(const String* given) { return given ? given->data() : ""; }

void disconnect(Link& link) {
    if (link.stage() != Stage::Ready) return;
    link.connection->close();
    --driver->open_links;
}

bool has_room_for_link() {
    const int64_t most = setting_number("mysqli.max_links");
    if (most == -1 || driver->open_links < most) return true;
    return function_warning("Too many open links ({})", driver->open_links), false;
}

} // namespace

Link::~Link() { disconnect(*this); }

void initialize_link(Object* link) {
    std::shared_ptr<Connection>& connection = link->native<Link>().connection;
    if (!connection) connection = std::make_shared<Connection>();
}

bool real_connect(Object* link, String* host, String* user, String* password, String* database,
                  std::optional<int64_t> port, String* socket, int64_t flags) {
    mysql::Address address{
        .host = text_or_setting(host && host->size() ? host : nullptr, "mysqli.default_host"),
        .user = text_or_setting(user, "mysqli.default_user"),
        .password = text_or_setting(password, "mysqli.default_pw"),
        .database = text_or_empty(database),
        .socket = text_or_setting(socket && socket->size() ? socket : nullptr, "mysqli.default_socket"),
        .port = static_cast<unsigned>(port.value_or(0) ? *port : setting_number("mysqli.default_port")),
    };
    if (address.host.size() > 1 && equals_ignoring_case(address.host.substr(0, 2), "p:")) {
        address.host.erase(0, 2);
        if (!setting_flag("mysqli.allow_persistent"))
            function_warning("Persistent connections are disabled. Downgrading to normal");
    }
    // Statements of an earlier connection must not take the new one for theirs.
    const auto connection = std::make_shared<Connection>();
    connection->options = connection_of(link, Stage::Initialized).options;
    disconnect(link->native<Link>());
    link->native<Link>().connection = connection;
    if (!has_room_for_link()) return false;

    connection->options.sends_any_file = setting_flag("mysqli.allow_local_infile");
    if (const std::string_view folder = setting_text("mysqli.local_infile_directory"); !folder.empty())
        connection->options.folder_of_sent_files = folder;
    const bool is_open = connection->connect(address, static_cast<uint64_t>(flags));
    driver->connect_error = connection->error;
    if (!is_open) return raise_error(connection->error), false;
    ++driver->open_links;
    return true;
}

bool close_link(Object* link) {
    connection_of(link, Stage::Initialized);
    disconnect(link->native<Link>());
    link->native<Link>().connection.reset();
    return true;
}

bool set_option(Object* link, int64_t option, Value value) {
    const bool takes_text = option == MYSQL_INIT_COMMAND || option == MYSQL_SET_CHARSET_NAME ||
                            option == MYSQL_SERVER_PUBLIC_KEY || option == local_folder_option;
    const std::string text(takes_text ? to_string(value)->view() : "");
    const int64_t number = takes_text ? 0 : to_int(value);
    Connection& connection = connection_of(link, Stage::Initialized);
    mysql::Options& options = connection.options;
    switch (option) {
    case MYSQL_OPT_CONNECT_TIMEOUT: return options.connect_timeout = static_cast<unsigned>(number), true;
    case MYSQL_OPT_READ_TIMEOUT: return options.read_timeout = static_cast<unsigned>(number), true;
    case MYSQL_INIT_COMMAND: return options.initial_queries.push_back(text), true;
    case MYSQL_SERVER_PUBLIC_KEY: return options.server_public_key = text, true;
    case MYSQL_OPT_CAN_HANDLE_EXPIRED_PASSWORDS: return options.accepts_expired_password = number != 0, true;
    case MYSQL_OPT_LOCAL_INFILE: return options.sends_any_file = number != 0, true;
    case local_folder_option: return options.folder_of_sent_files = text, true;
    case native_numbers_option: return options.has_native_numbers = number != 0, true;
    case MYSQL_SET_CHARSET_NAME:
        if (mariadb_get_charset_by_name(text.c_str())) return options.charset = text, true;
        connection.error = Error::of_client(2019, "Unknown character set");
        return reported(false, connection.error);
    // PHP ignores the first three too, and the library sizes its buffers itself.
    case MYSQL_READ_DEFAULT_FILE:
    case MYSQL_READ_DEFAULT_GROUP:
    case MYSQL_OPT_SSL_VERIFY_SERVER_CERT:
    case command_buffer_option:
    case read_buffer_option: return true;
    default: return false;
    }
}

bool set_tls(Object* link, String* key, String* certificate, String* authority, String* authority_folder,
             String* ciphers) {
    connection_of(link, Stage::Initialized).options.tls = {text_or_empty(key), text_or_empty(certificate),
                                                           text_or_empty(authority), text_or_empty(authority_folder),
                                                           text_or_empty(ciphers)};
    return true;
}

} // namespace zou::mysqli
