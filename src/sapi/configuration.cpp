#include "sapi/configuration.h"

#include "base/ascii.h"
#include "base/installation.h"
#include "ext/standard/ini_files.h"
#include "runtime/exchange.h"
#include "runtime/include_path.h"
#include "runtime/settings.h"
#include "vm/request.h"

#include <algorithm>
#include <climits>
#include <dirent.h>
#include <fmt/core.h>
#include <sys/stat.h>

namespace zou::sapi {

namespace {

struct CommandLineSetting {
    std::string_view name, value, usual_value;
};

/// What the command line means, whatever php.ini says.
constexpr CommandLineSetting command_line_settings[] = {
    {"html_errors", "0", "1"},         {"implicit_flush", "1", "0"},   {"output_buffering", "0", "0"},
    {"max_execution_time", "0", "30"}, {"max_input_time", "-1", "-1"},
};

std::optional<std::string> ini_file_at(const std::string& place) {
    const std::string own_name = fmt::format("/php-{}.ini", server_interface_name());
    for (const char* suffix : {"", own_name.c_str(), "/php.ini"}) {
        struct stat status;
        char resolved[PATH_MAX];
        const std::string path = place + suffix;
        if (stat(path.c_str(), &status) != 0) {
            if (!*suffix) break;
        } else if (!S_ISDIR(status.st_mode)) {
            return realpath(path.c_str(), resolved) ? resolved : path;
        }
    }
    return std::nullopt;
}

void configure_from(const std::string& text, std::string_view path) {
    IniEntries entries;
    run_request([&] { entries = entries_of_ini(text, path); });
    for (const auto& [name, value] : entries) configure_setting(name, value);
}

void define(std::string_view definition) {
    const size_t equals = definition.find('=');
    if (equals == definition.npos) return configure_setting(definition, "1");
    const std::string_view value = definition.substr(equals + 1);
    // Only a word or a quoted value is INI syntax, in which constants and `Off` have a meaning.
    const bool is_syntax = !value.empty() && (is_alnum(value[0]) || value[0] == '"' || value[0] == '\'');
    if (is_syntax && !std::all_of(value.begin(), value.end(), is_digit))
        return configure_from(std::string(definition) + "\n", "Unknown");
    configure_setting(definition.substr(0, equals), value);
}

std::optional<std::string> find_ini_file(const CommandLine& line) {
    if (line.ini_path) return ini_file_at(std::string(*line.ini_path));
    if (line.ignores_ini_files) return std::nullopt;
    if (const char* place = getenv("PHPRC"))
        if (std::optional<std::string> path = ini_file_at(place)) return path;
    return ini_file_at(default_ini_folder());
}

/// Empty for none.
std::string_view scanned_folders(const CommandLine& line) {
    const char* folders = line.ignores_ini_files ? nullptr : getenv("PHP_INI_SCAN_DIR");
    return folders ? folders : "";
}

/// Folder by folder, in the order of their names.
std::vector<std::string> further_ini_files(std::string_view folders) {
    std::vector<std::string> paths;
    while (!folders.empty()) {
        std::string folder(folders.substr(0, folders.find(':')));
        folders.remove_prefix(std::min(folder.size() + 1, folders.size()));
        DIR* listing = opendir(folder.c_str());
        if (!listing) continue;
        if (!folder.ends_with('/')) folder += '/';
        const auto first = std::ssize(paths);
        while (const dirent* entry = readdir(listing)) {
            struct stat status;
            std::string path = folder + entry->d_name;
            if (path.ends_with(".ini") && stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode))
                paths.push_back(std::move(path));
        }
        closedir(listing);
        std::sort(paths.begin() + first, paths.end());
    }
    return paths;
}

} // namespace

std::string default_ini_folder() { return installed_path("/etc/zou"); }

IniEntries entries_of_ini(const std::string& text, std::string_view path) {
    IniEntries entries;
    const Owned parsed = parse_ini(text, path, false, IniMode::Normal);
    if (!parsed.is_array()) return entries;
    for (const auto [name, value] : *parsed.as_array())
        if (name.is_string() && value.is_string())
            entries.emplace_back(name.as_string()->view(), value.as_string()->view());
    return entries;
}

std::string describe_ini_files(const CommandLine& line) {
    const std::optional<std::string> file = find_ini_file(line);
    return fmt::format("Configuration File (php.ini) Path: \"{}\"\n"
                       "Loaded Configuration File:         {}\n"
                       "Scan for additional .ini files in: {}\n"
                       "Additional .ini files parsed:      {}\n",
                       default_ini_folder(), file ? '"' + *file + '"' : "(none)",
                       scanned_ini.folders.empty() ? "(none)" : '"' + scanned_ini.folders + '"',
                       scanned_ini.files.empty() ? "(none)" : scanned_ini.files);
}

std::string describe_changed_settings() {
    constexpr std::pair<std::string_view, const char*> defaults[] = {
#define SETTING(name, default_value, access, extension) {name, default_value},
#include "runtime/settings.def"
#undef SETTING
    };
    const auto quoted = [](std::optional<std::string_view> value) {
        return value ? fmt::format("\"{}\"", *value) : "(none)";
    };
    std::string text = "Non-default INI settings:\n";
    for (const auto& [name, default_value] : defaults) {
        auto usual = default_value ? std::optional<std::string_view>(default_value) : std::nullopt;
        for (const CommandLineSetting& setting : command_line_settings)
            if (setting.name == name) usual = setting.usual_value;
        if (const std::optional<std::string_view> value = find_setting(name)->value; value != usual)
            text += fmt::format("{}: {} -> {}\n", name, quoted(usual), quoted(value));
    }
    return text;
}

void configure(const CommandLine& line) {
    const bool is_web = server_interface != ServerInterface::CommandLine;
    if (is_web)
        for (const CommandLineSetting& setting : command_line_settings)
            configure_setting(setting.name, setting.usual_value);
    const std::optional<std::string> path = find_ini_file(line);
    if (path) {
        configure_from(read_file(*path).value_or(""), *path);
        configure_setting("cfg_file_path", *path);
    }
    scanned_ini.folders = scanned_folders(line);
    for (const std::string& further : further_ini_files(scanned_ini.folders)) {
        configure_from(read_file(further).value_or(""), further);
        (scanned_ini.files += scanned_ini.files.empty() ? "" : ",\n") += further;
    }
    if (!scanned_ini.files.empty()) scanned_ini.files += '\n';
    if (!is_web && (path || !scanned_ini.files.empty()))
        for (const CommandLineSetting& setting : command_line_settings) configure_setting(setting.name, setting.value);
    for (const std::string_view definition : line.definitions) define(definition);
}

} // namespace zou::sapi
