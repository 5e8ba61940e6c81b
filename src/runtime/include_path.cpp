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

std::optional<std::string> read_all(const Descriptor& file) {
    if (!file) return {};
    struct stat status{};
    fstat(file.number(), &status);
    std::string content(status.st_size + 1, '\0');
    size_t size = 0;
    ssize_t count;
    while ((count = read(file.number(), content.data() + size, content.size() - size)) > 0) {
        size += count;
        if (S_ISREG(status.st_mode) && size == static_cast<size_t>(status.st_size)) break; // It asked for one more.
        if (size == content.size()) content.resize(size * 2 + 4096);
    }
    if (count < 0) return {};
    content.resize(size);
    return content;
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
    const auto look_in = [&](std::string_view folder) {
        const std::string path = fmt::format("{}/{}", folder, name);
        // Libraries are seldom in the working folder, and this says so without asking which folder that is.
        const bool is_missing = folder == "." && faccessat(AT_FDCWD, path.c_str(), F_OK, AT_EACCESS) != 0;
        return is_missing ? (forget_file_status(), std::nullopt) : canonical_path(path);
    };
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
    return read_all(Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC)));
}

std::optional<std::string> read_file_ahead(const String* name) {
    std::optional<std::string> content = read_all(open_unless_linked(name->data()));
    if (content) remember_unlinked_file(name->view());
    return content;
}

} // namespace zou
