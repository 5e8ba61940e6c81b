// Forking, replacing, awaiting and scheduling processes.
#include "ext/pcntl/signals.h"
#include "ext/standard/records.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/output.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace zou::pcntl {

namespace {

using Process = std::optional<int64_t>;

/// Warns "Error N: " and the explanation of `errno`, and gives false.
bool warn_of_error(std::initializer_list<std::pair<int, const char*>> explanations) {
    const int error = errno;
    succeeded(false);
    for (const auto [known, text] : explanations) {
        if (known == error) return function_warning("Error {}: {}", error, text), false;
    }
    return function_warning("Error {}", error), false;
}

int64_t pcntl_fork() {
    flush_output();
    const pid_t child = fork();
    if (child == 0) forget_queued_signals();
    if (child < 0)
        warn_of_error({{EAGAIN, "Reached the maximum limit of number of processes"}, {ENOMEM, "Insufficient memory"}});
    return child;
}

ArrayRc describe_usage(const rusage& usage) {
#define USAGE(field) {#field, usage.field}
    return record_of({USAGE(ru_oublock), USAGE(ru_inblock), USAGE(ru_msgsnd), USAGE(ru_msgrcv), USAGE(ru_maxrss),
                      USAGE(ru_ixrss), USAGE(ru_idrss), USAGE(ru_minflt), USAGE(ru_majflt), USAGE(ru_nsignals),
                      USAGE(ru_nvcsw), USAGE(ru_nivcsw), USAGE(ru_nswap), USAGE(ru_utime.tv_usec),
                      USAGE(ru_utime.tv_sec), USAGE(ru_stime.tv_usec), USAGE(ru_stime.tv_sec)});
#undef USAGE
}

int64_t pcntl_waitpid(int64_t process, ByReference status, int64_t flags, ByReference resources) {
    flush_output();
    auto code = static_cast<int>(to_int(status.value()));
    rusage usage{};
    const pid_t child = wait4(static_cast<pid_t>(process), &code, static_cast<int>(flags), &usage);
    succeeded(child >= 0);
    status.assign(code);
    if (resources) resources.assign(child > 0 ? describe_usage(usage) : ArrayRc());
    attend_to_signals();
    return child;
}

int64_t pcntl_wait(ByReference status, int64_t flags, ByReference resources) {
    return pcntl_waitpid(-1, status, flags, resources);
}

bool pcntl_waitid(int64_t kind, Process id, ByReference info, int64_t flags, ByReference resources) {
    flush_output();
    siginfo_t details{};
    rusage usage{};
    // The C library's function has no parameter for the usage.
    const bool has_waited = succeeded(syscall(SYS_waitid, kind, id.value_or(0), &details, flags, &usage) == 0);
    if (resources) resources.assign(has_waited ? describe_usage(usage) : ArrayRc());
    if (has_waited && details.si_signo) info.assign(describe_signal(details));
    attend_to_signals();
    return has_waited;
}

bool has_exited(int64_t status) { return WIFEXITED(status); }
bool has_stopped(int64_t status) { return WIFSTOPPED(status); }
bool has_continued(int64_t status) { return WIFCONTINUED(status); }
bool was_signalled(int64_t status) { return WIFSIGNALED(status); }
int64_t exit_status(int64_t status) { return WEXITSTATUS(status); }
int64_t ending_signal(int64_t status) { return WTERMSIG(status); }

std::string word_of(Value value, uint32_t argument, const char* what) {
    std::string word(to_string(value)->view());
    if (word.find('\0') != word.npos) throw_argument_error(argument, "{} must not contain null bytes", what);
    return word;
}

std::vector<char*> pointers_to(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
    return pointers;
}

bool pcntl_exec(Path path, Array* arguments, Array* variables) {
    std::vector<std::string> words{std::string(path)}, environment;
    for (const auto entry : *arguments) words.push_back(word_of(entry.value, 2, "individual argument"));
    for (const auto [key, value] : *variables) {
        const std::string name = word_of(key.to_value(), 3, "name for environment variable");
        environment.push_back(name + '=' + word_of(value, 3, "value for environment variable"));
    }
    flush_output();
    execve(path.c_str(), pointers_to(words).data(),
           passed_argument_count() > 2 ? pointers_to(environment).data() : environ);
    const int error = errno;
    succeeded(false);
    function_warning("Error has occurred: (errno {}) {}", error, std::strerror(error));
    return false;
}

int priority_kind(int64_t kind, uint32_t argument) {
    if (kind != PRIO_PROCESS && kind != PRIO_PGRP && kind != PRIO_USER)
        throw_argument_error(argument, "must be one of PRIO_PGRP, PRIO_USER, or PRIO_PROCESS");
    return static_cast<int>(kind);
}

bool warn_of_priority() {
    return warn_of_error({
        {ESRCH, "No process was located using the given parameters"},
        {EPERM, "A process was located, but neither its effective nor real user ID matched the effective user ID of "
                "the caller"},
        {EACCES, "Only a super user may attempt to increase the process priority"},
    });
}

Value pcntl_getpriority(Process process, int64_t kind) {
    errno = 0;
    const int priority = getpriority(priority_kind(kind, 2), static_cast<id_t>(process.value_or(0)));
    return errno ? Value(warn_of_priority()) : Value(priority);
}

bool pcntl_setpriority(int64_t priority, Process process, int64_t kind) {
    return setpriority(priority_kind(kind, 3), static_cast<id_t>(process.value_or(0)), static_cast<int>(priority)) ==
               0 ||
           warn_of_priority();
}

bool pcntl_unshare(int64_t flags) {
    if (succeeded(unshare(static_cast<int>(flags)) == 0)) return true;
    if (errno == EINVAL)
        throw_argument_error(
            1, "must be a combination of CLONE_* flags, or at least one flag is unsupported by the kernel");
    return warn_of_error({
        {ENOMEM, "Insufficient memory for unshare"},
        {EPERM, "No privilege to use these flags"},
        {ENOSPC, "Reached the maximum nesting limit for one of the specified namespaces"},
        {EUSERS, "Reached the maximum nesting limit for the user namespace"},
    });
}

bool has_affinity(int result, Process process) {
    if (succeeded(result == 0)) return true;
    if (errno == ESRCH) throw_argument_error(1, "invalid process ({})", process.value_or(0));
    return warn_of_error({{EPERM, "Calling process not having the proper privileges"}});
}

Owned pcntl_getcpuaffinity(Process process) {
    cpu_set_t set;
    if (!has_affinity(sched_getaffinity(static_cast<pid_t>(process.value_or(0)), sizeof set, &set), process))
        return false;
    ArrayRc processors;
    for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
        if (CPU_ISSET(processor, &set)) processors.append(processor);
    }
    return processors;
}

bool pcntl_setcpuaffinity(Process process, Array* processors) {
    if (processors->is_empty()) throw_argument_error(2, "must not be empty");
    const int64_t count = sysconf(_SC_NPROCESSORS_CONF);
    cpu_set_t set{};
    for (const auto entry : *processors) {
        const Value given = entry.value.deref();
        if (!given.is_int() && !given.is_string())
            throw_argument_as("TypeError", 2, "value must be of type int|string, {} given", value_name(given));
        if (given.is_string() && !parse_canonical_int(given.as_string()->view()))
            throw_argument_error(2, "cpu id invalid value ({})", given.as_string()->view());
        const int64_t processor = to_int(given);
        if (processor < 0 || processor >= count)
            throw_argument_error(2, "cpu id must be between 0 and {} ({})", count, processor);
        CPU_SET(processor, &set);
    }
    return has_affinity(sched_setaffinity(static_cast<pid_t>(process.value_or(0)), sizeof set, &set), process);
}

int64_t pcntl_getcpu() { return sched_getcpu(); }

constexpr BuiltinFunction functions[] = {
    function<pcntl_fork>("pcntl_fork(): int"),
    function<pcntl_waitpid>("pcntl_waitpid(int $process_id, &$status, int $flags = 0, &$resource_usage = []): int"),
    function<pcntl_wait>("pcntl_wait(&$status, int $flags = 0, &$resource_usage = []): int"),
    function<pcntl_waitid>("pcntl_waitid(int $idtype = P_ALL, ?int $id = null, &$info = [], int $flags = WEXITED, "
                           "&$resource_usage = []): bool"),
    function<has_exited>("pcntl_wifexited(int $status): bool"),
    function<has_stopped>("pcntl_wifstopped(int $status): bool"),
    function<has_continued>("pcntl_wifcontinued(int $status): bool"),
    function<was_signalled>("pcntl_wifsignaled(int $status): bool"),
    function<exit_status>("pcntl_wexitstatus(int $status): int|false"),
    function<ending_signal>("pcntl_wtermsig(int $status): int|false"),
    function<exit_status>("pcntl_wstopsig(int $status): int|false"),
    function<pcntl_exec>("pcntl_exec(string $path, array $args = [], array $env_vars = []): false"),
    function<pcntl_getpriority>("pcntl_getpriority(?int $process_id = null, int $mode = PRIO_PROCESS): int|false"),
    function<pcntl_setpriority>(
        "pcntl_setpriority(int $priority, ?int $process_id = null, int $mode = PRIO_PROCESS): bool"),
    function<pcntl_unshare>("pcntl_unshare(int $flags): bool"),
    function<pcntl_getcpuaffinity>("pcntl_getcpuaffinity(?int $process_id = null): array|false"),
    function<pcntl_setcpuaffinity>("pcntl_setcpuaffinity(?int $process_id = null, array $cpu_ids = []): bool"),
    function<pcntl_getcpu>("pcntl_getcpu(): int"),
};
constexpr BuiltinConstant service_classes[] = {constant("UserInteractive", nullptr), constant("UserInitiated", nullptr),
                                               constant("Default", nullptr), constant("Utility", nullptr),
                                               constant("Background", nullptr)};
constexpr BuiltinClass classes[] = {BuiltinClass("enum Pcntl\\QosClass").with_cases(service_classes)};
ZOU_BUILTINS("pcntl", .functions = functions, .classes = classes);

} // namespace

} // namespace zou::pcntl
