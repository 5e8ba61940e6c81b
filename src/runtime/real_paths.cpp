// A path is resolved from its folder, which is cached too. So a new file in a known folder costs one system call.
#include "runtime/real_paths.h"

#include "runtime/settings.h"
#include "value/string.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <ctime>
#include <filesystem>
#include <optional>
#include <unordered_map>

namespace zou {

namespace {

class Cache {
public:
    struct Hash {
        using is_transparent = void;
        size_t operator()(std::string_view path) const { return hash_bytes(path); }
    };
    std::unordered_map<std::string, RealPath, Hash, std::equal_to<>> entries;
    size_t bytes = 0;

    const RealPath* find(std::string_view written) {
        if (settings_generation_ != settings.generation) read_settings();
        const auto found = entries.find(written);
        if (found == entries.end()) return nullptr;
        if (time_to_live_ == 0 || found->second.expiry >= std::time(nullptr)) return &found->second;
        return forget(written), nullptr;
    }

    void remember(std::string_view written, RealPath real) {
        const int64_t now = std::time(nullptr);
        const size_t size = size_of(written, real);
        if (bytes + size > limit_ && std::exchange(last_sweep_, now) != now) forget_expired(now);
        if (bytes + size > limit_) return;
        real.expiry = now + time_to_live_;
        if (entries.emplace(written, std::move(real)).second) bytes += size;
    }

    void forget(std::string_view written) {
        const auto found = entries.find(written);
        if (found == entries.end()) return;
        bytes -= size_of(written, found->second);
        entries.erase(found);
    }

    bool is_on() const { return limit_ != 0; }

    void clear() {
        if (std::exchange(bytes, 0)) entries.clear();
    }

private:
    static size_t size_of(std::string_view written, const RealPath& real) {
        constexpr size_t overhead = 48;
        return overhead + written.size() + 1 + (real.path == written ? 0 : real.path.size() + 1);
    }

    /// Under `open_basedir` a stale answer could lead out of the allowed folders, so there is no cache.
    void read_settings() {
        settings_generation_ = settings.generation;
        limit_ = setting_text("open_basedir").empty() ? std::max<int64_t>(setting_number("realpath_cache_size"), 0) : 0;
        time_to_live_ = std::min<int64_t>(setting_number("realpath_cache_ttl"), INT32_MAX);
        if (limit_ == 0) clear();
    }

    void forget_expired(int64_t now) {
        std::erase_if(entries, [&](const auto& entry) {
            const bool has_expired = time_to_live_ != 0 && entry.second.expiry < now;
            if (has_expired) bytes -= size_of(entry.first, entry.second);
            return has_expired;
        });
    }

    size_t limit_ = 0;
    int64_t time_to_live_ = 0, last_sweep_ = 0;
    uint32_t settings_generation_ = settings.generation - 1;
};

Cache& cache() {
    [[clang::no_destroy]] static Cache instance;
    return instance;
}

/// Empty on failure.
[[gnu::noinline]] std::string target_of_link(const std::string& path) {
    char target[PATH_MAX];
    return {target, static_cast<size_t>(std::max<ssize_t>(readlink(path.c_str(), target, sizeof target), 0))};
}

std::nullopt_t fail_with(int error) { return errno = error, std::nullopt; }

/// `path` is absolute, or empty for the root.
std::optional<RealPath> resolve(std::string_view path, int& links_left) {
    if (path.empty()) return RealPath{"/"};
    const std::string_view folder = path.substr(0, path.rfind('/')), name = path.substr(folder.size() + 1);
    if (name.empty() || name == "." || name == "..") {
        std::optional<RealPath> real = resolve(folder, links_left);
        if (real && !real->is_directory) return fail_with(ENOTDIR);
        if (real && name == "..") real->path.resize(std::max<size_t>(real->path.rfind('/'), 1));
        return real;
    }
    if (const RealPath* known = cache().find(path)) return *known;

    const std::string terminated(path);
    struct stat about{};
    if (lstat(terminated.c_str(), &about) != 0) return {};
    std::optional<RealPath> real;
    if (S_ISLNK(about.st_mode)) {
        const std::string target = target_of_link(terminated);
        if (target.empty()) return {};
        if (--links_left < 0) return fail_with(ELOOP);
        real = resolve(target[0] == '/' ? target : terminated.substr(0, folder.size() + 1) + target, links_left);
    } else if ((real = resolve(folder, links_left))) {
        (real->path += real->path == "/" ? "" : "/") += name;
        real->is_directory = S_ISDIR(about.st_mode);
    }
    if (real) cache().remember(path, *real);
    return real;
}

[[gnu::noinline]] const RealPath* find_afresh(std::string_view path) {
    std::string absolute(path);
    if (!path.starts_with('/')) {
        char folder[PATH_MAX];
        if (!getcwd(folder, sizeof folder)) return nullptr;
        absolute.insert(0, folder[1] ? std::string(folder) + '/' : "/");
    }
    if (absolute.size() >= PATH_MAX) return fail_with(ENAMETOOLONG), nullptr;
    [[clang::no_destroy]] static std::optional<RealPath> latest;
    int links_left = 32;
    latest = resolve(absolute, links_left);
    return latest ? &*latest : nullptr;
}

} // namespace

const RealPath* find_real_path(std::string_view path) {
    const RealPath* known = path.starts_with('/') ? cache().find(path) : nullptr;
    return known ? known : find_afresh(path);
}

Descriptor open_unless_linked(const char* path) {
    if (*path != '/' || cache().find(path) || !cache().is_on()) return Descriptor();
    const open_how how{.flags = O_RDONLY | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    return Descriptor(static_cast<int>(syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how)));
}

void remember_unlinked_file(std::string_view path) {
    const bool is_normal = path.find("/.") == path.npos && path.find("//") == path.npos;
    cache().remember(path,
                     {is_normal ? std::string(path) : std::filesystem::path(path).lexically_normal().string(), false});
}

constinit uint64_t name_changes = 0;

void forget_real_paths() { ++name_changes, cache().clear(); }
void forget_real_path(std::string_view path) { ++name_changes, cache().forget(path); }
size_t real_path_cache_bytes() { return cache().bytes; }

void for_each_real_path(FunctionRef<void(std::string_view, const RealPath&)> visit) {
    for (const auto& [written, real] : cache().entries) visit(written, real);
}

} // namespace zou
