// Processes, users and groups.
#include "ext/pcntl/signals.h"
#include "ext/posix/last_error.h"
#include "ext/standard/records.h"
#include "runtime/builtin.h"
#include "runtime/output.h"
#include "vm/unit_cache.h"

#include <grp.h>
#include <pwd.h>
#include <unistd.h>

#include <csignal>
#include <vector>

namespace zou::posix {

namespace {

struct LastError {
    int64_t number = 0;
};
constexpr RequestLocal<LastError> last_error;

template <auto ask> int64_t identity() { return ask(); }

template <auto change> bool change_identity(int64_t id) {
    close_disk_cache();
    return succeeded(change(static_cast<uid_t>(id)) == 0);
}

pid_t process_argument(int64_t process, uint32_t argument, pid_t least = 0) {
    if (process < least || process > INT32_MAX)
        throw_argument_error(argument, "must be between {} and {}", least, INT32_MAX);
    return static_cast<pid_t>(process);
}

std::optional<int64_t> unless_failed(int64_t result) {
    return succeeded(result >= 0) ? std::optional(result) : std::nullopt;
}

bool posix_kill(int64_t process, int64_t signal) {
    flush_output();
    const bool is_sent = succeeded(kill(process_argument(process, 1, INT32_MIN), static_cast<int>(signal)) == 0);
    attend_to_signals();
    return is_sent;
}

int64_t posix_setsid() { return unless_failed(setsid()).value_or(-1); }
std::optional<int64_t> posix_getsid(int64_t process) { return unless_failed(getsid(process_argument(process, 1))); }
std::optional<int64_t> posix_getpgid(int64_t process) { return unless_failed(getpgid(static_cast<pid_t>(process))); }

bool posix_setpgid(int64_t process, int64_t group) {
    const pid_t member = process_argument(process, 1);
    return succeeded(setpgid(member, process_argument(group, 2)) == 0);
}

ArrayRc posix_getgroups() {
    std::vector<gid_t> groups(getgroups(0, nullptr));
    groups.resize(std::max(getgroups(static_cast<int>(groups.size()), groups.data()), 0));
    ArrayRc list;
    for (const gid_t group : groups) list.append(group);
    return list;
}

bool posix_initgroups(String* user, int64_t group) {
    return user->size() > 0 && initgroups(user->data(), static_cast<gid_t>(group)) == 0;
}

Rc<String> posix_getlogin() {
    const char* name = getlogin();
    return succeeded(name) ? String::make(name) : nullptr;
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
    function<identity<getpgrp>>("posix_getpgrp(): int"),
    function<change_identity<setuid>>("posix_setuid(int $user_id): bool"),
    function<change_identity<seteuid>>("posix_seteuid(int $user_id): bool"),
    function<change_identity<setgid>>("posix_setgid(int $group_id): bool"),
    function<change_identity<setegid>>("posix_setegid(int $group_id): bool"),
    function<posix_setsid>("posix_setsid(): int"),
    function<posix_getsid>("posix_getsid(int $process_id): int|false"),
    function<posix_getpgid>("posix_getpgid(int $process_id): int|false"),
    function<posix_setpgid>("posix_setpgid(int $process_id, int $process_group_id): bool"),
    function<posix_getgroups>("posix_getgroups(): array|false"),
    function<posix_initgroups>("posix_initgroups(string $username, int $group_id): bool"),
    function<posix_getlogin>("posix_getlogin(): string|false"),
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

bool succeeded(bool has_succeeded) {
    if (!has_succeeded) last_error->number = errno;
    return has_succeeded;
}

} // namespace zou::posix
