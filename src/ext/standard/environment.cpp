// The process and the system that it runs on.
#include "ext/standard/streams/file_status.h"
#include "runtime/base_directories.h"
#include "runtime/builtin.h"
#include "runtime/exchange.h"

#include <arpa/inet.h>
#include <pwd.h>
#include <sys/ipc.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <map>

namespace zou {

namespace {

Owned get_variable(String* name, bool is_local_only) {
    const bool sees_request = server_interface == ServerInterface::FastCgi && web_exchange && !is_local_only;
    if (name) {
        if (const std::string* sent = sees_request ? web_exchange->find_variable(name->view()) : nullptr)
            return String::make(*sent);
        const char* value = getenv(name->data());
        return value ? Owned(String::make(value)) : false;
    }
    ArrayRc all;
    for (char** entry = environ; *entry; ++entry) {
        const char* equals = std::strchr(*entry, '=');
        if (equals && equals != *entry) all.set(String::make({*entry, equals}), String::make(equals + 1));
    }
    if (sees_request)
        for (const auto& [key, value] : web_exchange->variables) all.set(String::make(key), String::make(value));
    return all;
}

int set_variable(const std::string& name, const char* value) {
    return value ? setenv(name.c_str(), value, 1) : unsetenv(name.c_str());
}

/// What the variables were that the request has changed, to put them back at its end.
struct OriginalVariables {
    std::map<std::string, std::optional<std::string>> values;

    ~OriginalVariables() {
        for (const auto& [name, value] : values) set_variable(name, value ? value->c_str() : nullptr);
    }
};
constexpr RequestLocal<OriginalVariables> originals;

bool put_variable(String* assignment) {
    const std::string_view text = assignment->data();
    const size_t equals = text.find('=');
    if (text.empty() || equals == 0) throw_argument_error(1, "must have a valid syntax");
    const std::string name(text.substr(0, equals));
    const char* old = getenv(name.c_str());
    originals->values.try_emplace(name, old ? std::optional<std::string>(old) : std::nullopt);
    return set_variable(name, equals == text.npos ? nullptr : text.data() + equals + 1) == 0;
}

Rc<String> php_uname(std::string_view mode) {
    if (mode.size() != 1) throw_argument_error(1, "must be a single character");
    utsname names{};
    uname(&names);
    const char* const parts[] = {names.sysname, names.nodename, names.release, names.version, names.machine};
    if (mode == "a")
        return String::make(fmt::format("{} {} {} {} {}", parts[0], parts[1], parts[2], parts[3], parts[4]));
    const size_t index = std::string_view("snrvm").find(mode);
    if (index == mode.npos) throw_argument_error(1, "must be one of \"a\", \"m\", \"n\", \"r\", \"s\", or \"v\"");
    return String::make(parts[index]);
}

Rc<String> host_name() { return php_uname("n"); }
int64_t getmypid() { return getpid(); }

struct stat script_status() {
    struct stat about = {.st_uid = getuid(), .st_gid = getgid()};
    const ArrayRc files = included_files();
    if (!files->is_empty()) stat(files->get(0).as_string()->data(), &about);
    return about;
}

int64_t getmyuid() { return script_status().st_uid; }
int64_t getmygid() { return script_status().st_gid; }
int64_t getmyinode() { return static_cast<int64_t>(script_status().st_ino); }
int64_t getlastmod() { return script_status().st_mtime; }

Rc<String> get_current_user() {
    const passwd* user = getpwuid(script_status().st_uid);
    return String::make(user ? user->pw_name : "");
}

ArrayRc sys_getloadavg() {
    double loads[3] = {};
    getloadavg(loads, 3);
    const Value values[] = {loads[0], loads[1], loads[2]};
    return ArrayRc::list_of(values);
}

ArrayRc resource_usage(int64_t mode) {
    rusage usage{};
    getrusage(mode == 1 ? RUSAGE_CHILDREN : RUSAGE_SELF, &usage);
    const std::pair<const char*, int64_t> fields[] = {
        {"ru_oublock", usage.ru_oublock},
        {"ru_inblock", usage.ru_inblock},
        {"ru_msgsnd", usage.ru_msgsnd},
        {"ru_msgrcv", usage.ru_msgrcv},
        {"ru_maxrss", usage.ru_maxrss},
        {"ru_ixrss", usage.ru_ixrss},
        {"ru_idrss", usage.ru_idrss},
        {"ru_minflt", usage.ru_minflt},
        {"ru_majflt", usage.ru_majflt},
        {"ru_nsignals", usage.ru_nsignals},
        {"ru_nvcsw", usage.ru_nvcsw},
        {"ru_nivcsw", usage.ru_nivcsw},
        {"ru_nswap", usage.ru_nswap},
        {"ru_utime.tv_usec", usage.ru_utime.tv_usec},
        {"ru_utime.tv_sec", usage.ru_utime.tv_sec},
        {"ru_stime.tv_usec", usage.ru_stime.tv_usec},
        {"ru_stime.tv_sec", usage.ru_stime.tv_sec},
    };
    ArrayRc result;
    for (const auto& [name, value] : fields) result.set(intern(name), value);
    return result;
}

std::optional<int64_t> ip2long(Path address) {
    in_addr parsed{};
    return inet_pton(AF_INET, address.c_str(), &parsed) == 1 ? std::optional(ntohl(parsed.s_addr)) : std::nullopt;
}

Rc<String> address_to_text(std::string_view packed) {
    char text[INET6_ADDRSTRLEN];
    if (packed.size() != 4 && packed.size() != 16) return nullptr;
    return String::make(inet_ntop(packed.size() == 4 ? AF_INET : AF_INET6, packed.data(), text, sizeof text));
}

Rc<String> text_to_address(Path text) {
    char packed[16];
    const bool is_v6 = text.find(':') != text.npos;
    return inet_pton(is_v6 ? AF_INET6 : AF_INET, text.c_str(), packed) == 1 ? String::make({packed, is_v6 ? 16u : 4u})
                                                                            : nullptr;
}

Rc<String> long2ip(int64_t address) {
    const uint32_t packed = htonl(static_cast<uint32_t>(address));
    return address_to_text({reinterpret_cast<const char*>(&packed), 4});
}

bool proc_nice(int64_t increment) {
    errno = 0;
    if (nice(static_cast<int>(increment)) != -1 || errno == 0) return true;
    return function_warning("Only a super user may attempt to increase the priority of a process"), false;
}

bool change_root(Path directory) {
    if (chroot(directory.c_str()) == 0 && chdir("/") == 0) return forget_file_names(), true;
    return function_warning("{} (errno {})", std::strerror(errno), errno + 0), false;
}

int64_t make_ipc_key(Path path, std::string_view project) {
    if (path.empty()) throw_argument_error(1, "must not be empty");
    if (project.size() != 1) throw_argument_error(2, "must be a single character");
    if (!may_use_path(path)) return -1;
    const key_t key = ftok(path.c_str(), project[0]);
    if (key == -1) function_warning("ftok() failed - {}", std::strerror(errno));
    return key;
}

int64_t connection_aborted() { return web_exchange && web_exchange->is_aborted; }
int64_t connection_status() { return connection_aborted() | (web_exchange && web_exchange->has_timed_out) << 1; }

constexpr BuiltinFunction functions[] = {
    function<get_variable>("getenv(?string $name = null, bool $local_only = false): array|string|false").repeatable(),
    function<put_variable>("putenv(string $assignment): bool"),
    function<php_uname>("php_uname(string $mode = 'a'): string"),
    function<host_name>("gethostname(): string|false"),
    function<getmypid>("getmypid(): int|false"),
    function<getmyuid>("getmyuid(): int|false"),
    function<getmygid>("getmygid(): int|false"),
    function<getmyinode>("getmyinode(): int|false"),
    function<getlastmod>("getlastmod(): int|false"),
    function<get_current_user>("get_current_user(): string"),
    function<sys_getloadavg>("sys_getloadavg(): array|false"),
    function<resource_usage>("getrusage(int $mode = 0): array|false"),
    function<proc_nice>("proc_nice(int $priority): bool"),
    function<change_root>("chroot(string $directory): bool"),
    function<make_ipc_key>("ftok(string $filename, string $project_id): int"),
    function<ip2long>("ip2long(string $ip): int|false").pure(),
    function<long2ip>("long2ip(int $ip): string").pure(),
    function<address_to_text>("inet_ntop(string $ip): string|false").pure(),
    function<text_to_address>("inet_pton(string $ip): string|false").pure(),
    function<connection_status>("connection_status(): int"),
    function<connection_aborted>("connection_aborted(): int"),
};
constexpr BuiltinConstant constants[] = {
    constant("CONNECTION_ABORTED", 1),
    constant("CONNECTION_NORMAL", 0),
    constant("CONNECTION_TIMEOUT", 2),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
