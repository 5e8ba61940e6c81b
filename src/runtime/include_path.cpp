#include "runtime/include_path.h"

#include "runtime/executor.h"
#include "runtime/phar_scripts.h"
#include "runtime/real_paths.h"
#include "runtime/settings.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

namespace zou {

namespace {

std::optional<std::string> canonical_path(const std::string& path) {
    if (is_url(path) && !path.starts_with("file:")) return url_exists(path) ? std::optional(path) : std::nullopt;
    forget_file_status(); // In PHP, reading the file does that.
    const RealPath* real = find_real_path(path);
    return real ? std::optional(real->path) : std::nullopt;
}

} // namespace

std::optional<std::string> resolve_include_path(std::string_view name) {
    errno = ENOENT;
    if (name.empty() || name.find('\0') != std::string_view::npos) return {};
    if (name.starts_with("file:///")) name.remove_prefix(7);
    if (is_url(name)) return std::string(name);
    if (auto found = name.starts_with('/') ? std::nullopt : resolve_in_running_phar(name)) return found;
    if (name.starts_with('/') || name.starts_with("./") || name.starts_with("../")) {
        return canonical_path(std::string(name));
    }
    const auto look_in = [&](std::string_view folder) { return canonical_path(fmt::format("{}/{}", folder, name)); };
    const std::string folders(setting_text("include_path")); // A wrapper may change the setting.
    bool has_working_folder = false;
    for (std::string_view rest = folders; !rest.empty();) {
        const std::string_view folder = rest.substr(0, rest.find(':', is_url(rest) ? rest.find(':') + 1 : 0));
        rest.remove_prefix(std::min(folder.size() + 1, rest.size()));
        has_working_folder |= folder == ".";
        if (auto found = look_in(folder)) return found;
    }
    const std::string_view script = current_position().file;
    if (const size_t slash = script.rfind('/'); slash != std::string_view::npos) {
        if (auto found = look_in(script.substr(0, slash))) return found;
    }
    return has_working_folder ? std::nullopt : look_in(".");
}

std::optional<std::string> read_file(const std::string& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return {};
    struct stat status{};
    fstat(descriptor, &status);
    std::string content(status.st_size + 1, '\0');
    size_t size = 0;
    ssize_t count;
    while ((count = read(descriptor, content.data() + size, content.size() - size)) > 0) {
        size += count;
        if (S_ISREG(status.st_mode) && size == static_cast<size_t>(status.st_size)) break; // It asked for one more.
        if (size == content.size()) content.resize(size * 2 + 4096);
    }
    const int error = errno;
    close(descriptor);
    errno = error;
    if (count < 0) return {};
    content.resize(size);
    return content;
}

} // namespace zou
