// php-fpm's configuration files.
#pragma once

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace zou::sapi::fpm {

using Seconds = std::chrono::seconds;

struct PoolConfiguration {
    enum class Manager : uint8_t { Unset, Static, Dynamic, OnDemand };

    struct Setting {
        std::string name, value;
        bool is_locked;
    };

    std::string name, user, group;
    std::string listen, listen_owner, listen_group;
    unsigned listen_mode = 0660;
    int backlog = 65535;
    std::vector<std::string> allowed_clients; ///< All if empty.

    Manager manager = Manager::Unset;
    int max_children = 0, start_servers = 0, min_spare_servers = 0, max_spare_servers = 0, max_spawn_rate = 32;
    int max_requests = 0;
    Seconds idle_timeout{10}, terminate_timeout{0};
    bool tracks_finished = false; ///< Whether that time-out goes on after the response.

    std::string status_path, ping_path, ping_response = "pong";
    std::string access_log, access_format = "%R - %u %t \"%m %r\" %s";
    std::vector<std::string> unlogged_paths;
    bool catches_output = false, decorates_output = true;

    std::string chroot, chdir;
    std::optional<int> priority, most_files;
    bool clears_environment = true;
    std::map<std::string, std::string> environment;
    std::vector<Setting> settings;
    std::vector<std::string> extensions{".php"}; ///< Any if empty.

    bool listens_on_path() const { return listen.starts_with('/'); }
};

enum class LogLevel : uint8_t { Debug, Notice, Warning, Error, Alert };

struct Configuration {
    std::string pid_file, error_log;
    LogLevel log_level = LogLevel::Notice;
    bool daemonizes = true;
    std::optional<int> most_files;
    Seconds control_timeout{0};
    std::vector<PoolConfiguration> pools;
    std::vector<std::string> warnings;
};

/// Relative paths start at `prefix`. Throws `StartFailure`.
Configuration read_configuration(const std::string& path, const std::string& prefix);
/// One pool on the loopback interface, in the foreground.
Configuration default_configuration();

} // namespace zou::sapi::fpm
