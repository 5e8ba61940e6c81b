#include "base/installation.h"

#include <algorithm>
#include <climits>
#include <unistd.h>

namespace zou {

namespace {

std::string_view parent_of(std::string_view path) { return path.substr(0, path.rfind('/')); }

} // namespace

const std::string& executable_path() {
    [[clang::no_destroy]] static const std::string path = [] {
        char bytes[PATH_MAX];
        const ssize_t size = std::max<ssize_t>(readlink(running_executable, bytes, sizeof bytes), 0);
        std::string_view target(bytes, static_cast<size_t>(size));
        if (constexpr std::string_view mark = " (deleted)"; target.ends_with(mark)) target.remove_suffix(mark.size());
        return std::string(target);
    }();
    return path;
}

std::string_view executable_folder() { return parent_of(executable_path()); }

std::string_view installation_prefix() { return parent_of(executable_folder()); }

std::string installed_path(std::string_view path) {
    const bool is_at_root = installation_prefix() == "/usr" && (path.starts_with("/etc") || path.starts_with("/var"));
    return std::string(is_at_root ? "" : installation_prefix()).append(path);
}

} // namespace zou
