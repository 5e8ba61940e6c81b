#include "runtime/base_directories.h"

#include "runtime/builtin_errors.h"
#include "runtime/settings.h"

#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdlib>

namespace zou {

namespace {

/// Without links, and with a final slash. Empty if that cannot be known. What does not exist is kept as written.
std::string resolved(std::string path, int links_left = 40) {
    char buffer[PATH_MAX];
    if (path.size() >= sizeof buffer || links_left == 0) return "";
    if (realpath(path.empty() ? "." : path.c_str(), buffer)) return buffer[1] ? std::string(buffer) + '/' : "/";
    path.erase(path.find_last_not_of('/') + 1);
    const std::string parent = path.substr(0, path.rfind('/') + 1), name = path.substr(parent.size());
    if (const ssize_t size = readlink(path.c_str(), buffer, sizeof buffer); size > 0) {
        return resolved((buffer[0] == '/' ? "" : parent) + std::string(buffer, size), links_left - 1);
    }
    const std::string start = name.empty() || name == ".." ? "" : resolved(parent, links_left);
    return start.empty() ? "" : start + name + '/';
}

bool any_directory(std::string_view list, FunctionRef<bool(std::string_view)> test) {
    while (!list.empty()) {
        const std::string_view directory = list.substr(0, list.find(':'));
        if (!directory.empty() && test(directory)) return true;
        list.remove_prefix(std::min(directory.size() + 1, list.size()));
    }
    return false;
}

} // namespace

bool may_use_path(std::string_view path, bool is_quiet) {
    static constinit uint32_t generation_without = ~0u;
    if (generation_without == settings.generation) return true;
    const std::string_view allowed = setting_text("open_basedir");
    if (allowed.empty()) return generation_without = settings.generation, true;
    const std::string real = resolved(std::string(path));
    const auto contains = [&](std::string_view directory) {
        const std::string base = resolved(std::string(directory));
        return !base.empty() && real.starts_with(base);
    };
    if (any_directory(allowed, contains)) return true;
    if (!is_quiet)
        function_warning("open_basedir restriction in effect. File({}) is not within the allowed path(s): ({})", path,
                         allowed);
    errno = EPERM;
    return false;
}

bool is_tighter_base(std::string_view directories) {
    const auto is_looser = [](std::string_view directory) {
        return directory.find("..") != directory.npos || !may_use_path(directory, true);
    };
    return setting_text("open_basedir").empty() || (!directories.empty() && !any_directory(directories, is_looser));
}

} // namespace zou
