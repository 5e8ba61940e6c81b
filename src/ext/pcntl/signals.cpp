#include "ext/pcntl/signals.h"

#include "base/scope_exit.h"
#include "ext/standard/records.h"
#include "runtime/builtin.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"
#include "runtime/fiber_lock.h"
#include "runtime/output.h"
#include "value/interrupt.h"
#include "value/numbers.h"

#include <atomic>
#include <unistd.h>

namespace zou::pcntl {

namespace {

constexpr int64_t default_action = 0, ignore_action = 1;

/// A ring that the system's handler fills. What does not fit is lost, as when signals merge.
struct Queue {
    static constexpr uint32_t capacity = 256;
    siginfo_t entries[capacity];
    std::atomic<uint32_t> first, end;
    volatile sig_atomic_t is_asynchronous;
};
constinit Queue queue{};

void on_signal(int, siginfo_t* details, void*) {
    if (queue.end - queue.first == Queue::capacity) return;
    queue.entries[queue.end % Queue::capacity] = *details;
    ++queue.end;
    if (queue.is_asynchronous) interrupts.raise(Interrupt::Signal);
}

struct Handler {
    Owned written = default_action;
    Callable callable;
};

struct State {
    Handler handlers[NSIG];
    bool is_dispatching = false;
    int64_t last_error = 0;

    void set_asynchronous(bool enables) { queue.is_asynchronous = enables; }

    State() = default;
    State(const State&) = delete;
    State& operator=(const State&) = delete;
    ~State() {
        for (int signal = 1; signal < NSIG; ++signal) {
            if (handlers[signal].callable) std::signal(signal, SIG_DFL);
        }
        queue.is_asynchronous = false;
        forget_queued_signals();
    }
};
constexpr RequestLocal<State> state;

void dispatch() {
    if (queue.first == queue.end || std::exchange(state->is_dispatching, true)) return;
    const ScopeExit done([] {
        state->is_dispatching = false;
        if (queue.first != queue.end && queue.is_asynchronous) interrupts.raise(Interrupt::Signal);
    });
    const FiberLock lock;
    // Those that come meanwhile wait for the next time.
    for (uint32_t left = queue.end - queue.first; left > 0 && queue.first != queue.end; --left) {
        const siginfo_t details = queue.entries[queue.first % Queue::capacity];
        ++queue.first;
        if (const Callable handler = state->handlers[details.si_signo].callable)
            call(handler, details.si_signo, describe_signal(details));
    }
}

bool pcntl_signal(int64_t signal, Value written, bool restarts) {
    if (signal < 1) throw_argument_error(1, "must be greater than or equal to 1");
    if (signal >= NSIG) throw_argument_error(1, "must be less than {}", NSIG);
    // An alarm is there to interrupt.
    struct sigaction action{};
    action.sa_flags = (passed_argument_count() > 2 ? restarts : signal != SIGALRM) ? SA_RESTART : 0;
    sigfillset(&action.sa_mask);
    Handler handler{written};
    if (written.is_int()) {
        if (written.as_int() != default_action && written.as_int() != ignore_action)
            throw_argument_error(2, "must be either SIG_DFL or SIG_IGN when an integer value is given");
        action.sa_handler = written.as_int() == ignore_action ? SIG_IGN : SIG_DFL;
    } else {
        handler.callable = resolve_callback(written);
        if (!handler.callable) state->last_error = EINVAL;
        if (!handler.callable) throw_argument_type_error(2, "callable|int", written);
        action.sa_sigaction = on_signal;
        action.sa_flags |= SA_SIGINFO;
        interrupts.dispatch_signals = dispatch;
    }
    if (sigaction(static_cast<int>(signal), &action, nullptr) != 0)
        fatal_error("Error installing signal handler for {}", signal);
    std::swap(state->handlers[signal], handler);
    return true;
}

Value pcntl_signal_get_handler(int64_t signal) {
    if (signal < 1 || signal >= NSIG) throw_argument_error(1, "must be between 1 and {}", NSIG - 1);
    return state->handlers[signal].written;
}

bool pcntl_signal_dispatch() { return dispatch(), true; }

bool pcntl_async_signals(std::optional<bool> enables) {
    const bool was_enabled = queue.is_asynchronous;
    if (enables) state->set_asynchronous(*enables);
    return was_enabled;
}

sigset_t signals_argument(const Array* signals, uint32_t argument, bool may_be_empty = false) {
    if (signals->is_empty() && !may_be_empty) throw_argument_error(argument, "must not be empty");
    sigset_t set;
    sigemptyset(&set);
    for (const auto entry : *signals) {
        Value number = entry.value.deref();
        if (number.is_string()) number = parse_numeric_prefix(number.as_string()->view()).number;
        if (number.is_undef() || number.is_counted())
            throw_argument_as("TypeError", argument, "signals must be of type int, {} given", value_name(entry.value));
        const int64_t signal = to_int(number);
        if (signal < 1 || signal >= NSIG) throw_argument_error(argument, "signals must be between 1 and {}", NSIG - 1);
        sigaddset(&set, static_cast<int>(signal));
    }
    return set;
}

bool pcntl_sigprocmask(int64_t mode, Array* signals, ByReference previous) {
    if (mode != SIG_BLOCK && mode != SIG_UNBLOCK && mode != SIG_SETMASK)
        throw_argument_error(1, "must be one of SIG_BLOCK, SIG_UNBLOCK, or SIG_SETMASK");
    const sigset_t set = signals_argument(signals, 2, mode == SIG_SETMASK);
    sigset_t before;
    sigprocmask(static_cast<int>(mode), &set, &before);
    ArrayRc blocked;
    for (int signal = 1; signal < NSIG; ++signal) {
        if (sigismember(&before, signal) == 1) blocked.append(signal);
    }
    previous.assign(blocked);
    attend_to_signals();
    return true;
}

std::optional<int64_t> wait_for(const sigset_t& signals, ByReference result, const timespec* limit) {
    flush_output();
    siginfo_t details{};
    const int signal = sigtimedwait(&signals, &details, limit);
    if (signal > 0) result.assign(describe_signal(details));
    if (signal < 0 && errno != EINTR && errno != EAGAIN)
        function_warning("{}", (succeeded(false), std::strerror(errno)));
    attend_to_signals();
    return signal > 0 ? std::optional(signal) : std::nullopt;
}

std::optional<int64_t> pcntl_sigwaitinfo(Array* signals, ByReference result) {
    return wait_for(signals_argument(signals, 1), result, nullptr);
}

std::optional<int64_t> pcntl_sigtimedwait(Array* signals, ByReference result, int64_t seconds, int64_t nanoseconds) {
    const sigset_t set = signals_argument(signals, 1);
    if (seconds < 0) throw_argument_error(3, "must be greater than or equal to 0");
    if (nanoseconds < 0 || nanoseconds >= 1'000'000'000) throw_argument_error(4, "must be between 0 and 1e9");
    if (seconds == 0 && nanoseconds == 0) {
        throw_value_error("pcntl_sigtimedwait(): At least one of argument #3 ($seconds) or argument #4 ($nanoseconds) "
                          "must be greater than 0");
    }
    const timespec limit{seconds, nanoseconds};
    return wait_for(set, result, &limit);
}

int64_t pcntl_alarm(int64_t seconds) { return alarm(static_cast<unsigned>(seconds)); }
int64_t pcntl_get_last_error() { return state->last_error; }
Rc<String> pcntl_strerror(int64_t error) { return String::make(std::strerror(static_cast<int>(error))); }

constexpr BuiltinFunction functions[] = {
    function<pcntl_signal>("pcntl_signal(int $signal, $handler, bool $restart_syscalls = true): bool"),
    function<pcntl_signal_get_handler>("pcntl_signal_get_handler(int $signal)"),
    function<pcntl_signal_dispatch>("pcntl_signal_dispatch(): bool"),
    function<pcntl_async_signals>("pcntl_async_signals(?bool $enable = null): bool"),
    function<pcntl_sigprocmask>("pcntl_sigprocmask(int $mode, array $signals, &$old_signals = null): bool"),
    function<pcntl_sigwaitinfo>("pcntl_sigwaitinfo(array $signals, &$info = []): int|false"),
    function<pcntl_sigtimedwait>(
        "pcntl_sigtimedwait(array $signals, &$info = [], int $seconds = 0, int $nanoseconds = 0): int|false"),
    function<pcntl_alarm>("pcntl_alarm(int $seconds): int"),
    function<pcntl_get_last_error>("pcntl_get_last_error(): int"),
    alias("pcntl_errno", "pcntl_get_last_error"),
    function<pcntl_strerror>("pcntl_strerror(int $error_code): string"),
};
ZOU_BUILTINS("pcntl", .functions = functions);

} // namespace

bool succeeded(bool has_succeeded) {
    if (const int error = errno; !has_succeeded) state->last_error = error;
    return has_succeeded;
}

void forget_queued_signals() { queue.first = queue.end.load(); }

ArrayRc describe_signal(const siginfo_t& details) {
    const int signal = details.si_signo;
    ArrayRc info = record_of({{"signo", signal}, {"errno", details.si_errno}, {"code", details.si_code}});
    const auto add = [&info](Fields fields) {
        for (const auto& [name, value] : fields) info.set(intern(name), value);
    };
    if (signal == SIGCHLD)
        add({{"status", details.si_status}, {"utime", details.si_utime}, {"stime", details.si_stime}});
    if (signal == SIGCHLD || signal == SIGUSR1 || signal == SIGUSR2 || signal >= SIGRTMIN)
        add({{"pid", details.si_pid}, {"uid", details.si_uid}});
    if (signal == SIGILL || signal == SIGFPE || signal == SIGSEGV || signal == SIGBUS)
        add({{"addr", reinterpret_cast<intptr_t>(details.si_addr)}});
    if (signal == SIGPOLL) add({{"band", details.si_band}, {"fd", details.si_fd}});
    return info;
}

} // namespace zou::pcntl

void zou::attend_to_signals() {
    if (pcntl::queue.is_asynchronous) pcntl::dispatch();
}
