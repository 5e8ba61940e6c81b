// What the file system knows of a file, and changing it.
#include "ext/standard/streams/file_status.h"

#include "ext/standard/streams/wrapper.h"
#include "runtime/base_directories.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/real_paths.h"

#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace zou {

namespace {

using Status = struct stat;

void for_each_field(Status& about, auto visit) {
    visit("dev", about.st_dev), visit("ino", about.st_ino), visit("mode", about.st_mode),
        visit("nlink", about.st_nlink);
    visit("uid", about.st_uid), visit("gid", about.st_gid), visit("rdev", about.st_rdev), visit("size", about.st_size);
    visit("atime", about.st_atime), visit("mtime", about.st_mtime), visit("ctime", about.st_ctime);
    visit("blksize", about.st_blksize), visit("blocks", about.st_blocks);
}

bool has_nul(std::string_view path) { return path.find('\0') != path.npos; }

struct Answer {
    Rc<String> path; ///< Null if there is no answer.
    Status about;
};
struct StatCache {
    Answer for_file, for_link;
};
constexpr RequestLocal<StatCache> stat_cache;

/// Null on failure. It is valid until the next call.
const Status* status_of(String* filename, bool of_link, bool is_quiet) {
    Answer& answer = of_link ? stat_cache->for_link : stat_cache->for_file;
    if (answer.path && answer.path->equals(filename)) return &answer.about;
    if (has_nul(filename->view())) return is_quiet ? void() : function_warning("Filename contains null byte"), nullptr;
    if (filename->size() == 0) return nullptr;
    Status about{};
    bool is_known;
    if (needs_wrapper(filename->view())) {
        std::string url(filename->view());
        is_known = wrapper_for(url).status(url, about, of_link, is_quiet);
    } else {
        // The C library would make the more general call, which is slower.
        is_known =
            may_use_path(filename->view()) && syscall(of_link ? SYS_lstat : SYS_stat, filename->data(), &about) == 0;
    }
    if (!is_known) {
        if (!is_quiet) function_warning("{}stat failed for {}", of_link ? "L" : "", filename->view());
        return nullptr;
    }
    answer = {filename, about};
    if (of_link && !S_ISLNK(about.st_mode)) stat_cache->for_file = answer;
    return &answer.about;
}

template <mode_t type> bool is_of_type(String* filename) {
    const Status* about = status_of(filename, type == S_IFLNK, true);
    return about && (about->st_mode & S_IFMT) == type;
}

/// `path` ends in a NUL.
bool may_access(std::string_view path, int wanted) {
    return !path.empty() && !has_nul(path) && may_use_path(path) && access(path.data(), wanted) == 0;
}

template <int wanted> bool is_accessible(String* filename) {
    if (!needs_wrapper(filename->view())) return may_access(filename->view(), wanted);
    std::string url(filename->view());
    if (&wrapper_for(url, true) == &plain_files() && url.find("://") == url.npos) return may_access(url, wanted);
    const Status* about = status_of(filename, false, true);
    if (!about) return false;
    const int shift = about->st_uid == getuid() ? 6 : about->st_gid == getgid() ? 3 : 0;
    return (about->st_mode >> shift & wanted) == wanted;
}

template <auto field> std::optional<int64_t> field_of(String* filename) {
    const Status* about = status_of(filename, false, false);
    if (!about) return {};
    if constexpr (std::is_integral_v<std::remove_cvref_t<decltype(*about.*field)>>) {
        return *about.*field;
    } else {
        return (*about.*field).tv_sec;
    }
}

template <bool of_link> Owned full_status(String* filename) {
    const Status* about = status_of(filename, of_link, false);
    return about ? Owned(status_to_array(*about)) : false;
}

String* filetype(String* filename) {
    const Status* about = status_of(filename, true, false);
    if (!about) return nullptr;
    switch (about->st_mode & S_IFMT) {
    case S_IFREG: return "file"_s;
    case S_IFDIR: return "dir"_s;
    case S_IFLNK: return "link"_s;
    case S_IFIFO: return "fifo"_s;
    case S_IFCHR: return "char"_s;
    case S_IFBLK: return "block"_s;
    case S_IFSOCK: return "socket"_s;
    default: return "unknown"_s;
    }
}

void clearstatcache(bool clears_real_paths, Path filename) {
    forget_file_status();
    if (clears_real_paths) filename.empty() ? forget_real_paths() : forget_real_path(filename);
}

bool change_metadata(Path filename, Metadata what, Value value) {
    std::string url(filename);
    return wrapper_for(url).change_metadata(url, what, value);
}

bool change_mode(Path filename, int64_t permissions) {
    return change_metadata(filename, Metadata::Access, permissions);
}

template <bool of_group, bool of_link> bool change_owner(Path filename, Value owner) {
    const Metadata by_name = of_group ? Metadata::GroupName : Metadata::OwnerName;
    const Metadata what = owner.is_string() ? by_name : of_group ? Metadata::Group : Metadata::Owner;
    return of_link ? change_file_owner(filename.c_str(), what, owner, true) : change_metadata(filename, what, owner);
}

bool touch(Path filename, std::optional<int64_t> modified, std::optional<int64_t> accessed) {
    if (filename.empty()) return false;
    if (!modified && accessed) throw_argument_error(2, "cannot be null when argument #3 ($atime) is an integer");
    const Value times[] = {modified.value_or(0), accessed.value_or(modified.value_or(0))};
    return change_metadata(filename, Metadata::Touch, modified ? ArrayRc::list_of(times) : ArrayRc());
}

int64_t change_umask(std::optional<int64_t> mask) {
    const mode_t old = umask(077);
    umask(mask.value_or(old) & 0777);
    return old;
}

template <bool only_free> std::optional<double> disk_space(Path directory) {
    struct statvfs about{};
    if (!may_use_path(directory) || !warn_unless(statvfs(directory.c_str(), &about) == 0)) return {};
    return static_cast<double>(only_free ? about.f_bavail : about.f_blocks) * static_cast<double>(about.f_frsize);
}

constexpr BuiltinFunction functions[] = {
    function<is_of_type<S_IFREG>>("is_file(string $filename): bool"),
    function<is_of_type<S_IFDIR>>("is_dir(string $filename): bool"),
    function<is_of_type<S_IFLNK>>("is_link(string $filename): bool"),
    function<is_accessible<F_OK>>("file_exists(string $filename): bool"),
    function<is_accessible<R_OK>>("is_readable(string $filename): bool"),
    function<is_accessible<W_OK>>("is_writable(string $filename): bool"),
    alias("is_writeable", "is_writable"),
    function<is_accessible<X_OK>>("is_executable(string $filename): bool"),
    function<field_of<&Status::st_atim>>("fileatime(string $filename): int|false"),
    function<field_of<&Status::st_mtim>>("filemtime(string $filename): int|false"),
    function<field_of<&Status::st_ctim>>("filectime(string $filename): int|false"),
    function<field_of<&Status::st_gid>>("filegroup(string $filename): int|false"),
    function<field_of<&Status::st_uid>>("fileowner(string $filename): int|false"),
    function<field_of<&Status::st_ino>>("fileinode(string $filename): int|false"),
    function<field_of<&Status::st_mode>>("fileperms(string $filename): int|false"),
    function<field_of<&Status::st_size>>("filesize(string $filename): int|false"),
    function<filetype>("filetype(string $filename): string|false"),
    function<full_status<false>>("stat(string $filename): array|false"),
    function<full_status<true>>("lstat(string $filename): array|false"),
    function<clearstatcache>("clearstatcache(bool $clear_realpath_cache = false, string $filename = ''): void"),
    function<change_mode>("chmod(string $filename, int $permissions): bool"),
    function<change_owner<false, false>>("chown(string $filename, string|int $user): bool"),
    function<change_owner<true, false>>("chgrp(string $filename, string|int $group): bool"),
    function<change_owner<false, true>>("lchown(string $filename, string|int $user): bool"),
    function<change_owner<true, true>>("lchgrp(string $filename, string|int $group): bool"),
    function<touch>("touch(string $filename, ?int $mtime = null, ?int $atime = null): bool"),
    function<change_umask>("umask(?int $mask = null): int"),
    function<disk_space<false>>("disk_total_space(string $directory): float|false"),
    function<disk_space<true>>("disk_free_space(string $directory): float|false"),
    alias("diskfreespace", "disk_free_space"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

void forget_file_status() { stat_cache->for_file.path = stat_cache->for_link.path = nullptr; }

void forget_relative_file_status() {
    for (Answer* answer : {&stat_cache->for_file, &stat_cache->for_link})
        if (answer->path && answer->path->data()[0] != '/') answer->path = nullptr;
}

void forget_file_names() {
    forget_file_status();
    forget_real_paths();
}

ArrayRc status_to_array(const Status& about) {
    Status copy = about;
    ArrayRc array;
    for_each_field(copy, [&](const char*, auto field) { array.append(field); });
    for_each_field(copy, [&](const char* name, auto field) { array.set(intern(name), field); });
    return array;
}

Status status_from_array(const Array* array) {
    Status about{};
    for_each_field(about, [&](const char* name, auto& field) { field = to_int(array->get(intern(name))); });
    return about;
}

} // namespace zou
