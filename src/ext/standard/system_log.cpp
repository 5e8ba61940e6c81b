// Writing to the system's log.
#include "runtime/system_log.h"
#include "base/ascii.h"
#include "runtime/builtin.h"
#include "runtime/output.h"
#include "runtime/settings.h"

#define SYSLOG_NAMES
#include <syslog.h>

namespace zou {

namespace {

struct Connection {
    std::string prefix; ///< The C library keeps a pointer to it.
    bool is_open = false;

    ~Connection() { closelog(); }
};
constexpr RequestLocal<Connection> connection;

bool open_log(std::string_view prefix, int64_t flags, int64_t facility) {
    connection->prefix = prefix;
    openlog(connection->prefix.c_str(), static_cast<int>(flags), static_cast<int>(facility));
    return connection->is_open = true;
}

bool close_log() { return closelog(), connection->is_open = false, true; }

/// What `syslog.facility` names, as "local0" or the constant LOG_LOCAL0.
int configured_facility() {
    std::string wanted = to_lower(setting_text("syslog.facility"));
    if (wanted.starts_with("log_")) wanted.erase(0, 4);
    for (const CODE* known = facilitynames; known->c_name; ++known)
        if (wanted == known->c_name || wanted == std::to_string(known->c_val)) return known->c_val;
    return LOG_USER;
}

constexpr BuiltinFunction functions[] = {
    function<open_log>("openlog(string $prefix, int $flags, int $facility): true"),
    function<close_log>("closelog(): true"),
    function<write_system_log>("syslog(int $priority, string $message): true"),
};
#define SAME(name) constant(#name, name)
constexpr BuiltinConstant constants[] = {
    SAME(LOG_EMERG),    SAME(LOG_ALERT),  SAME(LOG_CRIT),   SAME(LOG_ERR),    SAME(LOG_WARNING), SAME(LOG_NOTICE),
    SAME(LOG_INFO),     SAME(LOG_DEBUG),  SAME(LOG_KERN),   SAME(LOG_USER),   SAME(LOG_MAIL),    SAME(LOG_DAEMON),
    SAME(LOG_AUTH),     SAME(LOG_SYSLOG), SAME(LOG_LPR),    SAME(LOG_NEWS),   SAME(LOG_UUCP),    SAME(LOG_CRON),
    SAME(LOG_AUTHPRIV), SAME(LOG_LOCAL0), SAME(LOG_LOCAL1), SAME(LOG_LOCAL2), SAME(LOG_LOCAL3),  SAME(LOG_LOCAL4),
    SAME(LOG_LOCAL5),   SAME(LOG_LOCAL6), SAME(LOG_LOCAL7), SAME(LOG_PID),    SAME(LOG_CONS),    SAME(LOG_ODELAY),
    SAME(LOG_NDELAY),   SAME(LOG_NOWAIT), SAME(LOG_PERROR),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

/// Each line is an entry of its own, with the bytes that `syslog.filter` forbids escaped.
bool write_system_log(int64_t priority, std::string_view message) {
    if (!connection->is_open) open_log(setting_text("syslog.ident"), 0, configured_facility());
    const std::string_view filter = setting_text("syslog.filter");
    std::string line;
    const auto send = [&] { syslog(static_cast<int>(priority), "%s", std::exchange(line, {}).c_str()); };
    flush_output();
    for (const unsigned char byte : message) {
        if (filter == "raw" || (byte >= 0x80 ? filter != "ascii" : byte >= ' ' && byte != 0x7f)) {
            line += static_cast<char>(byte);
        } else if (byte == '\n') {
            send();
        } else {
            line += filter == "all" && byte ? std::string(1, static_cast<char>(byte)) : fmt::format("\\x{:02x}", byte);
        }
    }
    return send(), true;
}

} // namespace zou
