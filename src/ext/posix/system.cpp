// Terminals, special files, limits, and what the system says of itself.
#include "ext/posix/last_error.h"
#include "ext/standard/records.h"
#include "ext/standard/streams/stream.h"
#include "runtime/base_directories.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "value/numbers.h"

#include <climits>
#include <sys/resource.h>
#include <sys/sysmacros.h>
#include <sys/times.h>
#include <sys/utsname.h>
#include <unistd.h>

namespace zou::posix {

namespace {

bool fail_with(int error) { return errno = error, succeeded(false); }

bool is_int_like(Value value) {
    return value.is_string() ? parse_numeric_prefix(value.as_string()->view()).is_numeric() : !value.is_counted();
}

/// Negative after a warning.
int descriptor_argument(Value file) {
    if (file.is_resource()) {
        const Stream& stream = stream_argument(file.as_resource());
        if (stream.descriptor() < 0) function_warning("Could not use stream of type '{}'", stream.kind);
        return stream.descriptor();
    }
    if (!is_int_like(file)) {
        function_warning("Argument #1 ($file_descriptor) must be of type int|resource, {} given", value_name(file));
        return -1;
    }
    const int64_t number = to_int(file);
    if (number >= 0 && number <= INT_MAX) return static_cast<int>(number);
    function_warning("Argument #1 ($file_descriptor) must be between 0 and {}", INT_MAX);
    return fail_with(EBADF), -1;
}

Rc<String> text_unless_failed(const char* text) { return succeeded(text) ? String::make(text) : nullptr; }

bool posix_isatty(Value file) {
    const int descriptor = descriptor_argument(file);
    return descriptor >= 0 && succeeded(isatty(descriptor));
}

Rc<String> posix_ttyname(Value file) {
    const int descriptor = descriptor_argument(file);
    return descriptor >= 0 ? text_unless_failed(ttyname(descriptor)) : nullptr;
}

Rc<String> posix_ctermid() { return text_unless_failed(ctermid(nullptr)); }

Rc<String> posix_getcwd() {
    char path[PATH_MAX];
    return text_unless_failed(getcwd(path, sizeof path));
}

bool posix_mkfifo(Path path, int64_t permissions) {
    return may_use_path(path) && succeeded(mkfifo(path.c_str(), static_cast<mode_t>(permissions)) == 0);
}

bool posix_mknod(Path path, int64_t mode, int64_t major, int64_t minor) {
    if (!may_use_path(path)) return false;
    const bool is_device = S_ISCHR(mode) || S_ISBLK(mode);
    if (is_device && major == 0) throw_argument_error(3, "cannot be 0 for the POSIX_S_IFCHR and POSIX_S_IFBLK modes");
    return succeeded(mknod(path.c_str(), static_cast<mode_t>(mode), is_device ? makedev(major, minor) : 0) == 0);
}

bool posix_access(Path path, int64_t mode) {
    if (path.empty()) return fail_with(EIO);
    return may_use_path(path) ? succeeded(access(path.c_str(), static_cast<int>(mode)) == 0) : fail_with(EPERM);
}

bool posix_eaccess(Path path, int64_t mode) {
    if (path.empty()) throw_argument_error(1, "must not be empty");
    return may_use_path(path) ? succeeded(eaccess(path.c_str(), static_cast<int>(mode)) == 0) : fail_with(EPERM);
}

ArrayRc posix_uname() {
    utsname names{};
    uname(&names);
    return record_of({{"sysname", String::make(names.sysname)},
                      {"nodename", String::make(names.nodename)},
                      {"release", String::make(names.release)},
                      {"version", String::make(names.version)},
                      {"machine", String::make(names.machine)},
                      {"domainname", String::make(names.domainname)}});
}

ArrayRc posix_times() {
    tms used{};
    const clock_t ticks = times(&used);
    return record_of({{"ticks", ticks},
                      {"utime", used.tms_utime},
                      {"stime", used.tms_stime},
                      {"cutime", used.tms_cutime},
                      {"cstime", used.tms_cstime}});
}

Owned posix_getrlimit(std::optional<int64_t> resource) {
    constexpr std::pair<const char*, int> listed[] = {
        {"core", RLIMIT_CORE},      {"data", RLIMIT_DATA},        {"stack", RLIMIT_STACK},     {"totalmem", RLIMIT_AS},
        {"rss", RLIMIT_RSS},        {"maxproc", RLIMIT_NPROC},    {"memlock", RLIMIT_MEMLOCK}, {"cpu", RLIMIT_CPU},
        {"filesize", RLIMIT_FSIZE}, {"openfiles", RLIMIT_NOFILE},
    };
    const auto shown = [](rlim_t limit) { return limit == RLIM_INFINITY ? Value("unlimited"_s) : Value(limit); };
    rlimit limit{};
    if (resource) {
        if (!succeeded(getrlimit(static_cast<int>(*resource), &limit) == 0)) return false;
        return ArrayRc::list_of({{shown(limit.rlim_cur), shown(limit.rlim_max)}});
    }
    ArrayRc all;
    for (const auto [name, number] : listed) {
        getrlimit(number, &limit);
        all.set(String::concat("soft ", name), shown(limit.rlim_cur));
        all.set(String::concat("hard ", name), shown(limit.rlim_max));
    }
    return all;
}

bool posix_setrlimit(int64_t resource, int64_t soft, int64_t hard) {
    if (soft < -1 || hard < -1) throw_argument_error(soft < -1 ? 2 : 3, "must be greater or equal to -1");
    if (hard >= 0 && soft > hard) throw_argument_error(2, "must be lower or equal to {}", hard);
    const rlimit limit{static_cast<rlim_t>(soft), static_cast<rlim_t>(hard)};
    return succeeded(setrlimit(static_cast<int>(resource), &limit) == 0);
}

int64_t posix_sysconf(int64_t name) { return sysconf(static_cast<int>(name)); }

/// -1 with no error means that there is no limit.
template <class File> std::optional<int64_t> limit_of(long (*ask)(File, int), File file, int64_t name) {
    errno = 0;
    const int64_t limit = ask(file, static_cast<int>(name));
    return succeeded(limit >= 0 || errno == 0) ? std::optional(limit) : std::nullopt;
}

std::optional<int64_t> posix_pathconf(Path path, int64_t name) {
    if (path.empty()) throw_argument_error(1, "must not be empty");
    return may_use_path(path) ? limit_of(pathconf, path.c_str(), name) : std::nullopt;
}

std::optional<int64_t> posix_fpathconf(Value file, int64_t name) {
    if (!file.is_resource() && !is_int_like(file)) throw_argument_type_error(1, "int|resource", file);
    return limit_of(fpathconf, descriptor_argument(file), name);
}

constexpr BuiltinFunction functions[] = {
    function<posix_isatty>("posix_isatty($file_descriptor): bool"),
    function<posix_ttyname>("posix_ttyname($file_descriptor): string|false"),
    function<posix_ctermid>("posix_ctermid(): string|false"),
    function<posix_getcwd>("posix_getcwd(): string|false"),
    function<posix_mkfifo>("posix_mkfifo(string $filename, int $permissions): bool"),
    function<posix_mknod>("posix_mknod(string $filename, int $flags, int $major = 0, int $minor = 0): bool"),
    function<posix_access>("posix_access(string $filename, int $flags = 0): bool"),
    function<posix_eaccess>("posix_eaccess(string $filename, int $flags = 0): bool"),
    function<posix_uname>("posix_uname(): array|false"),
    function<posix_times>("posix_times(): array|false"),
    function<posix_getrlimit>("posix_getrlimit(?int $resource = null): array|false"),
    function<posix_setrlimit>("posix_setrlimit(int $resource, int $soft_limit, int $hard_limit): bool"),
    function<posix_sysconf>("posix_sysconf(int $conf_id): int"),
    function<posix_pathconf>("posix_pathconf(string $path, int $name): int|false"),
    function<posix_fpathconf>("posix_fpathconf($file_descriptor, int $name): int|false"),
};
#define POSIX(name) constant("POSIX_" #name, name)
#define OPTION(name) constant("POSIX_" #name, _##name)
constexpr BuiltinConstant constants[] = {
    POSIX(F_OK),
    POSIX(X_OK),
    POSIX(W_OK),
    POSIX(R_OK),
    POSIX(S_IFREG),
    POSIX(S_IFCHR),
    POSIX(S_IFBLK),
    POSIX(S_IFIFO),
    POSIX(S_IFSOCK),
    POSIX(RLIMIT_AS),
    POSIX(RLIMIT_CORE),
    POSIX(RLIMIT_CPU),
    POSIX(RLIMIT_DATA),
    POSIX(RLIMIT_FSIZE),
    POSIX(RLIMIT_LOCKS),
    POSIX(RLIMIT_MEMLOCK),
    POSIX(RLIMIT_MSGQUEUE),
    POSIX(RLIMIT_NICE),
    POSIX(RLIMIT_NOFILE),
    POSIX(RLIMIT_NPROC),
    POSIX(RLIMIT_RSS),
    POSIX(RLIMIT_RTPRIO),
    POSIX(RLIMIT_RTTIME),
    POSIX(RLIMIT_SIGPENDING),
    POSIX(RLIMIT_STACK),
    constant("POSIX_RLIMIT_INFINITY", -1),
    OPTION(SC_ARG_MAX),
    OPTION(SC_CHILD_MAX),
    OPTION(SC_CLK_TCK),
    OPTION(SC_PAGESIZE),
    OPTION(SC_NPROCESSORS_CONF),
    OPTION(SC_NPROCESSORS_ONLN),
    OPTION(PC_LINK_MAX),
    OPTION(PC_MAX_CANON),
    OPTION(PC_MAX_INPUT),
    OPTION(PC_NAME_MAX),
    OPTION(PC_PATH_MAX),
    OPTION(PC_PIPE_BUF),
    OPTION(PC_CHOWN_RESTRICTED),
    OPTION(PC_NO_TRUNC),
    OPTION(PC_ALLOC_SIZE_MIN),
    OPTION(PC_SYMLINK_MAX),
    OPTION(SC_OPEN_MAX),
};
#undef OPTION
#undef POSIX
ZOU_BUILTINS("posix", .functions = functions, .constants = constants);

} // namespace

} // namespace zou::posix
