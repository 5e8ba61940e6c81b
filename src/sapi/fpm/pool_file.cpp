#include "sapi/fpm/pool_file.h"

#include "base/ascii.h"
#include "base/scope_exit.h"
#include "ext/standard/ini_files.h"
#include "runtime/include_path.h"
#include "sapi/web/sockets.h"
#include "vm/request.h"

#include <algorithm>
#include <charconv>
#include <fmt/core.h>
#include <glob.h>
#include <iterator>
#include <sstream>
#include <thread>

namespace zou::sapi::fpm {

namespace {

using Manager = PoolConfiguration::Manager;

constexpr int deepest_inclusion = 8, most_children = 100'000;

/// Those of php-fpm's that do nothing here, and whose absence is safe.
constexpr std::string_view ignored_directives =
    " syslog.facility syslog.ident log_limit log_buffering emergency_restart_threshold emergency_restart_interval "
    "process.max process.priority rlimit_core events.mechanism systemd_interval process.dumpable listen.setfib "
    "pm.status_listen slowlog request_slowlog_timeout request_slowlog_trace_depth ";

int number_in(std::string_view text, int base = 10) {
    int number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
    if (!text.empty() && (error != std::errc() || end != text.end())) throw StartFailure("is not a valid number");
    return number;
}

bool flag_in(std::string_view text) {
    if (text != "1" && text != "0" && !text.empty()) throw StartFailure("is not a valid boolean");
    return text == "1";
}

Seconds duration_in(std::string_view text) {
    const size_t unit = text.empty() ? text.npos : std::string_view("smhd").find(text.back());
    if (unit == text.npos) return Seconds(number_in(text));
    return Seconds(int64_t{number_in(text.substr(0, text.size() - 1))} * std::array{1, 60, 3600, 86400}[unit]);
}

template <class Choice>
Choice choice_in(std::string_view text, std::initializer_list<std::string_view> names, int first) {
    for (int number = first; const std::string_view name : names)
        if (++number, equals_ignoring_case(text, name)) return static_cast<Choice>(number - 1);
    throw StartFailure("has an unknown value");
}

std::vector<std::string> words_in(std::string text) {
    std::ranges::replace(text, ',', ' ');
    std::istringstream words(text);
    return {std::istream_iterator<std::string>(words), {}};
}

class Reader {
public:
    explicit Reader(std::string prefix) : prefix_(std::move(prefix)) {}

    void read_file_at(const std::string& path, int depth) {
        const std::optional<std::string> text = read_file(path);
        if (!text)
            throw StartFailure(fmt::format("failed to open configuration file '{}': {}", path, std::strerror(errno)));
        if (depth > deepest_inclusion) throw StartFailure(fmt::format("'{}' is included too deeply", path));
        std::istringstream lines(text->starts_with("\xef\xbb\xbf") ? text->substr(3) : *text);
        int number = 0;
        for (std::string line; ++number, std::getline(lines, line);) {
            place_ = fmt::format("[{}:{}]", path, number);
            const Owned parsed = parse_ini(line + "\n", path, true, IniMode::Normal);
            if (!parsed.is_array()) throw StartFailure(place_ + " is not valid INI syntax");
            const bool is_section = line.find_first_not_of(" \t") == line.find('[');
            for (const auto [key, value] : *parsed.as_array()) {
                if (is_section)
                    enter_section(text_of(key.to_value()));
                else if (text_of(key.to_value()) == "include" && value.is_string())
                    include(absolute(text_of(value)), depth);
                else
                    read_entry(text_of(key.to_value()), value);
            }
        }
    }

    Configuration configuration;

private:
    static std::string text_of(Value value) {
        return value.is_string() ? std::string(value.as_string()->view()) : std::to_string(value.as_int());
    }

    std::string absolute(const std::string& path) const {
        return path.empty() || path.starts_with('/') ? path : prefix_ + '/' + path;
    }

    void enter_section(const std::string& name) {
        std::vector<PoolConfiguration>& pools = configuration.pools;
        pool_.reset();
        if (equals_ignoring_case(name, "global")) return;
        pool_ = static_cast<size_t>(std::ranges::find(pools, name, &PoolConfiguration::name) - pools.begin());
        if (pool_ == pools.size()) pools.push_back({name});
    }

    void include(const std::string& pattern, int depth) {
        glob_t found{};
        const ScopeExit release([&] { globfree(&found); });
        if (glob(pattern.c_str(), 0, nullptr, &found) != 0)
            configuration.warnings.push_back(fmt::format("Nothing matches the include pattern '{}'", pattern));
        for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) read_file_at(path, depth + 1);
    }

    void read_entry(const std::string& name, Value value) {
        try {
            bool is_known = false;
            if (value.is_array() && pool_) {
                for (const auto [key, element] : *value.as_array())
                    is_known = set_element(configuration.pools[*pool_], name, text_of(key.to_value()),
                                           with_pool_name(element));
            } else if (value.is_string()) {
                is_known = pool_ ? set_in_pool(configuration.pools[*pool_], name, with_pool_name(value))
                                 : set_global(name, text_of(value));
            }
            if (is_known) return;
            if (ignored_directives.find(' ' + name + ' ') == name.npos)
                throw StartFailure("is not a directive that zou supports");
            configuration.warnings.push_back(fmt::format("{} '{}' is not supported, and is ignored", place_, name));
        } catch (const StartFailure& failure) {
            throw StartFailure(fmt::format("{} '{}' {}", place_, name, failure.what()));
        }
    }

    std::string with_pool_name(Value value) const {
        std::string text = text_of(value);
        const std::string& name = configuration.pools[*pool_].name;
        for (size_t at = 0; (at = text.find("$pool", at)) != text.npos; at += name.size()) text.replace(at, 5, name);
        return text;
    }

    bool set_global(std::string_view name, const std::string& value) {
        if (name == "pid")
            configuration.pid_file = absolute(value);
        else if (name == "error_log" && value != "syslog")
            configuration.error_log = absolute(value);
        else if (name == "log_level")
            configuration.log_level = choice_in<LogLevel>(value, {"debug", "notice", "warning", "error", "alert"}, 0);
        else if (name == "daemonize")
            configuration.daemonizes = flag_in(value);
        else if (name == "rlimit_files")
            configuration.most_files = number_in(value);
        else if (name == "process_control_timeout")
            configuration.control_timeout = duration_in(value);
        else
            return false;
        return true;
    }

    bool set_in_pool(PoolConfiguration& pool, std::string_view name, const std::string& value) const {
        using Pool = PoolConfiguration;
        constexpr std::pair<std::string_view, std::string Pool::*> texts[] = {{"user", &Pool::user},
                                                                              {"group", &Pool::group},
                                                                              {"listen.owner", &Pool::listen_owner},
                                                                              {"listen.group", &Pool::listen_group},
                                                                              {"pm.status_path", &Pool::status_path},
                                                                              {"ping.path", &Pool::ping_path},
                                                                              {"ping.response", &Pool::ping_response},
                                                                              {"access.format", &Pool::access_format},
                                                                              {"chdir", &Pool::chdir}};
        constexpr std::pair<std::string_view, int Pool::*> numbers[] = {
            {"listen.backlog", &Pool::backlog},
            {"pm.max_children", &Pool::max_children},
            {"pm.start_servers", &Pool::start_servers},
            {"pm.min_spare_servers", &Pool::min_spare_servers},
            {"pm.max_spare_servers", &Pool::max_spare_servers},
            {"pm.max_spawn_rate", &Pool::max_spawn_rate},
            {"pm.max_requests", &Pool::max_requests}};
        constexpr std::pair<std::string_view, bool Pool::*> flags[] = {
            {"clear_env", &Pool::clears_environment},
            {"catch_workers_output", &Pool::catches_output},
            {"decorate_workers_output", &Pool::decorates_output},
            {"request_terminate_timeout_track_finished", &Pool::tracks_finished}};
        for (const auto& [known, field] : texts)
            if (known == name) return pool.*field = value, true;
        for (const auto& [known, field] : numbers)
            if (known == name) return pool.*field = number_in(value), true;
        for (const auto& [known, field] : flags)
            if (known == name) return pool.*field = flag_in(value), true;

        if (name == "listen")
            pool.listen = address_in(value);
        else if (name == "listen.mode")
            pool.listen_mode = static_cast<unsigned>(number_in(value, 8));
        else if (name == "listen.allowed_clients")
            pool.allowed_clients = words_in(value);
        else if (name == "pm")
            pool.manager = choice_in<Manager>(value, {"static", "dynamic", "ondemand"}, 1);
        else if (name == "pm.process_idle_timeout")
            pool.idle_timeout = duration_in(value);
        else if (name == "request_terminate_timeout")
            pool.terminate_timeout = duration_in(value);
        else if (name == "security.limit_extensions")
            pool.extensions = words_in(value);
        else if (name == "access.log")
            pool.access_log = absolute(value);
        else if (name == "chroot")
            pool.chroot = absolute(value);
        else if (name == "process.priority")
            pool.priority = number_in(value);
        else if (name == "rlimit_files")
            pool.most_files = number_in(value);
        else
            return false;
        return true;
    }

    static bool set_element(PoolConfiguration& pool, std::string_view name, const std::string& key,
                            const std::string& value) {
        if (name == "env") {
            const char* inherited = value.starts_with('$') ? getenv(value.c_str() + 1) : value.c_str();
            pool.environment[key] = inherited ? inherited : "";
        } else if (name == "access.suppress_path") {
            pool.unlogged_paths.push_back(value);
        } else if (name == "php_value" || name == "php_admin_value") {
            pool.settings.push_back({key, value, name == "php_admin_value"});
        } else if (name == "php_flag" || name == "php_admin_flag") {
            pool.settings.push_back({key, flag_in(value) ? "1" : "0", name == "php_admin_flag"});
        } else {
            return false;
        }
        return true;
    }

    /// A port alone stands for all addresses.
    std::string address_in(const std::string& text) const {
        if (!text.empty() && std::ranges::all_of(text, is_digit)) return ':' + text;
        if (text.starts_with("*:")) return text.substr(1);
        return text.starts_with('/') || !Endpoint::parse(text).port.empty() ? text : absolute(text);
    }

    std::string prefix_, place_;
    std::optional<size_t> pool_;
};

void check(PoolConfiguration& pool) {
    const auto require = [&](bool holds, std::string_view problem) {
        if (!holds) throw StartFailure(fmt::format("[pool {}] {}", pool.name, problem));
    };
    require(!pool.listen.empty(), "no listen address have been defined!");
    require(pool.manager != Manager::Unset, "the process manager is missing (static, dynamic or ondemand)");
    require(pool.max_children > 0 && pool.max_children <= most_children,
            "pm.max_children must be a positive value, of at most 100000");
    if (pool.manager != Manager::Dynamic) return;
    require(
        pool.min_spare_servers > 0 && pool.min_spare_servers <= pool.max_spare_servers &&
            pool.max_spare_servers <= pool.max_children,
        "pm.min_spare_servers must be positive, and neither above pm.max_spare_servers nor that above pm.max_children");
    if (pool.start_servers <= 0) pool.start_servers = (pool.min_spare_servers + pool.max_spare_servers) / 2;
    require(pool.start_servers >= pool.min_spare_servers && pool.start_servers <= pool.max_spare_servers,
            "pm.start_servers must lie between pm.min_spare_servers and pm.max_spare_servers");
}

} // namespace

Configuration read_configuration(const std::string& path, const std::string& prefix) {
    Reader reader(prefix);
    std::exception_ptr failure;
    // The syntax knows PHP's constants, which need a request.
    run_request([&] {
        try {
            reader.read_file_at(path, 0);
        } catch (const StartFailure&) {
            failure = std::current_exception();
        }
    });
    if (failure) std::rethrow_exception(failure);
    if (reader.configuration.pools.empty())
        throw StartFailure("No pool defined. at least one pool section must be specified in config file");
    for (PoolConfiguration& pool : reader.configuration.pools) check(pool);
    return std::move(reader.configuration);
}

Configuration default_configuration() {
    return {.daemonizes = false,
            .pools = {{.name = "www",
                       .user = geteuid() == 0 ? "www-data" : "",
                       .listen = "127.0.0.1:9000",
                       .manager = Manager::Static,
                       .max_children = static_cast<int>(std::max(2 * std::thread::hardware_concurrency(), 4u))}}};
}

} // namespace zou::sapi::fpm
