// The identity of the process, users and groups, signals and terminals.
#include "ext/standard/records.h"
#include "ext/standard/streams/stream.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/output.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <csignal>

namespace zou {

namespace {

struct LastError {
    int64_t number = 0;
};
constexpr RequestLocal<LastError> last_error;

bool succeeded(bool has_succeeded) {
    if (!has_succeeded) last_error->number = errno;
    return has_succeeded;
}

template <auto ask> int64_t identity() { return ask(); }

bool posix_kill(int64_t process, int64_t signal) {
    if (process != static_cast<pid_t>(process))
        throw_argument_error(1, "must be between {} and {}", INT32_MIN, INT32_MAX);
    flush_output();
    return succeeded(kill(static_cast<pid_t>(process), static_cast<int>(signal)) == 0);
}

bool posix_isatty(Value file) {
    const int64_t descriptor = file.is_resource() ? stream_argument(file.as_resource()).descriptor() : to_int(file);
    return succeeded(isatty(descriptor == static_cast<int>(descriptor) ? static_cast<int>(descriptor) : -1));
}

Owned describe(const passwd* user) {
    if (!succeeded(user)) return false;
    return record_of({{"name", String::make(user->pw_name)},
                      {"passwd", String::make(user->pw_passwd)},
                      {"uid", user->pw_uid},
                      {"gid", user->pw_gid},
                      {"gecos", String::make(user->pw_gecos)},
                      {"dir", String::make(user->pw_dir)},
                      {"shell", String::make(user->pw_shell)}});
}

Owned describe(const group* found) {
    if (!succeeded(found)) return false;
    ArrayRc members;
    for (char** member = found->gr_mem; *member; ++member) members.append(String::make(*member));
    return record_of({{"name", String::make(found->gr_name)},
                      {"passwd", String::make(found->gr_passwd)},
                      {"members", members},
                      {"gid", found->gr_gid}});
}

template <auto find> Owned by_id(int64_t id) { return errno = 0, describe(find(static_cast<uid_t>(id))); }
template <auto find> Owned by_name(String* name) { return errno = 0, describe(find(name->data())); }

int64_t posix_get_last_error() { return last_error->number; }
Rc<String> posix_strerror(int64_t number) { return String::make(std::strerror(static_cast<int>(number))); }

constexpr BuiltinFunction functions[] = {
    function<identity<getpid>>("posix_getpid(): int"),
    function<identity<getppid>>("posix_getppid(): int"),
    function<identity<getuid>>("posix_getuid(): int"),
    function<identity<geteuid>>("posix_geteuid(): int"),
    function<identity<getgid>>("posix_getgid(): int"),
    function<identity<getegid>>("posix_getegid(): int"),
    function<posix_kill>("posix_kill(int $process_id, int $signal): bool"),
    function<posix_isatty>("posix_isatty($file_descriptor): bool"),
    function<by_id<getpwuid>>("posix_getpwuid(int $user_id): array|false"),
    function<by_name<getpwnam>>("posix_getpwnam(string $username): array|false"),
    function<by_id<getgrgid>>("posix_getgrgid(int $group_id): array|false"),
    function<by_name<getgrnam>>("posix_getgrnam(string $name): array|false"),
    function<posix_get_last_error>("posix_get_last_error(): int"),
    alias("posix_errno", "posix_get_last_error"),
    function<posix_strerror>("posix_strerror(int $error_code): string"),
};
ZOU_BUILTINS("posix", .functions = functions);

} // namespace

} // namespace zou
