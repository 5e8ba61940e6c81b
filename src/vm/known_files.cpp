#include "vm/known_files.h"

#include "base/out_of_memory.h"
#include "base/permanent.h"
#include "runtime/exchange.h"
#include "runtime/executor.h"
#include "runtime/include_path.h"
#include "runtime/name_table.h"
#include "runtime/real_paths.h"
#include "runtime/request.h"
#include "runtime/settings.h"

#include <array>
#include <atomic>
#include <cstring>
#include <filesystem>
#include <sys/mman.h>
#include <sys/stat.h>

namespace zou {

namespace {

/// A file that changes again within one tick of the file system's clock would keep its stamp.
constexpr int64_t seconds_until_settled = 2;

struct Stamp {
    uint64_t inode = 0;
    int64_t size = 0, seconds = 0, nanoseconds = 0;

    static Stamp of(const String* path) {
        struct stat about{};
        if (stat(path->data(), &about) != 0) return {};
        return {about.st_ino, about.st_size, about.st_ctim.tv_sec, about.st_ctim.tv_nsec};
    }
    bool operator==(const Stamp&) const = default;
};

struct KnownFile {
    Stamp stamp;
    int64_t checked_at = 0;
    uint64_t doubts_heard = 0;
    UnitVersions* versions = nullptr; ///< Null until it has been compiled.
    CompileSettings options{};
    int precision = 0;
    KnownFile* successor = nullptr;           ///< The file that was recalled after this one the last time.
    std::array<const void*, 4> first_needs{}; ///< What including it reads first.
};

constinit NameTable<KnownFile> known_files;

/// Requests include the same hundreds of files in the same order, and their data has left the processor's cache since
/// the last. So each file sends for that of the next.
void foresee_successor(KnownFile& file, const Unit& unit) {
    static constinit KnownFile* latest = nullptr;
    if (latest) latest->successor = &file;
    latest = &file;
    if (!file.first_needs[0]) file.first_needs = {file.versions, &unit, &unit.main->ops, &unit.main->first_shared};
    if (!file.successor) return;
    for (const void* address : file.successor->first_needs) __builtin_prefetch(address);
    if (const KnownFile* further = file.successor->successor) {
        __builtin_prefetch(further);
        __builtin_prefetch(&further->first_needs.back());
    }
}

struct Search {
    String* path;
    int64_t made_at;
    uint64_t changes_heard;
};

constexpr size_t most_searches = 1 << 16;
/// By all that a search depends on.
constinit NameTable<Search> searches;

template <class T> T& entry_in(NameTable<T>& table, std::string_view key) {
    if (!table.find(key)) table.set(intern(key), make_permanent<T>());
    return *table.find(key);
}

Rc<String> search_for(const String* name) {
    const std::optional<std::string> path = resolve_include_path(name->view());
    return path ? String::make(*path) : nullptr;
}

/// Shared by all workers.
constinit std::atomic<uint64_t>* doubts = nullptr;

struct Policy {
    int64_t now = time(nullptr);
    /// For how many seconds a look at a file holds. Who develops wants each edit at once.
    int64_t trust = server_interface == ServerInterface::DevelopmentServer || !setting_flag("opcache.enable") ? 0
                    : setting_flag("opcache.validate_timestamps") ? setting_number("opcache.revalidate_freq")
                                                                  : INT64_MAX;
};
constexpr RequestLocal<Policy> policy;

struct WorkingFolder {
    std::string path;
    std::optional<uint64_t> changes_heard;

    const std::string& current() {
        std::error_code ignored;
        if (std::exchange(changes_heard, name_changes) != name_changes) path = std::filesystem::current_path(ignored);
        return path;
    }
};
constexpr RequestLocal<WorkingFolder> working_folder;

} // namespace

void start_remembering_files() {
    void* page = mmap(nullptr, sizeof *doubts, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page == MAP_FAILED) die_out_of_memory();
    doubts = new (page) std::atomic<uint64_t>;
}

bool remembers_files() { return doubts != nullptr; }

Rc<String> resolve_known_file(String* name) {
    if (!remembers_files() || policy->trust <= 0) return search_for(name);
    std::string_view key = name->view();
    if (!key.starts_with('/')) {
        const std::string_view folders = setting_text("include_path");
        if (is_url(key) || folders.find("://") != folders.npos) return search_for(name);
        [[clang::no_destroy]] static std::string circumstances;
        circumstances = working_folder->current();
        for (const std::string_view part : {folders, current_position().file, key}) (circumstances += '\0') += part;
        key = circumstances;
    }
    const uint64_t changes = name_changes + *doubts;
    const Search* known = searches.find(key);
    if (known && policy->now - known->made_at < policy->trust && known->changes_heard == changes)
        return forget_file_status(), known->path;
    const std::string kept_key(key); // A wrapper may include files meanwhile.
    Rc<String> path = search_for(name);
    if (path && (known || searches.size() < most_searches))
        entry_in(searches, kept_key) = {interned(path), policy->now, changes};
    return path;
}

const Unit* recall_file(const String* path, CompileSettings options) {
    KnownFile* const found = known_files.find(path);
    if (!found) return nullptr;
    KnownFile& file = *found;
    if (!file.versions || file.precision != settings.precision ||
        std::memcmp(&file.options, &options, sizeof options) != 0)
        return nullptr;
    if (const uint64_t heard = *doubts; policy->now - file.checked_at >= policy->trust || file.doubts_heard != heard) {
        if (Stamp::of(path) != file.stamp) return nullptr;
        file.checked_at = policy->now;
        file.doubts_heard = heard;
    }
    const Unit* unit = take_unused(*file.versions);
    if (unit) foresee_successor(file, *unit);
    return unit;
}

void stamp_file(String* path) { entry_in(known_files, path->view()) = {Stamp::of(path), policy->now, *doubts}; }

void remember_file(std::string_view path, CompileSettings options, UnitVersions* versions) {
    KnownFile& file = entry_in(known_files, path);
    if (file.checked_at - file.stamp.seconds < seconds_until_settled) return;
    file.versions = versions;
    file.options = options;
    file.precision = settings.precision;
}

bool is_known_file(std::string_view path) { return known_files.find(path) != nullptr; }
void doubt_known_files() { ++*doubts; }

} // namespace zou
