#include "inspect/profiler/profiler.h"

#include "inspect/profiler/recording.h"
#include "inspect/profiler/stack_walk.h"
#include "inspect/stage.h"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>

namespace zou::inspect {

namespace {

/// The kernel looks at the timer only at its own ticks, and says how many periods have passed.
constexpr timespec period{.tv_nsec = 1'000'000};

struct Profiler {
    Recording recording;
    CodeMap code_map;
    timer_t timer;
};

Profiler* profiler = nullptr;

void on_tick(int, siginfo_t* info, void* context) {
    if (info->si_code != SI_TIMER) return;
    const int saved_errno = errno;
    Sample sample;
    take_sample(*static_cast<ucontext_t*>(context), profiler->code_map, sample);
    profiler->recording.tree.add(sample, static_cast<uint32_t>(1 + info->si_overrun));
    errno = saved_errno;
}

void watch_jit() {
    jit::probes.on_compiled = [](const jit::Listing& listing) {
        ++profiler->recording.compilations;
        profiler->code_map.add(listing);
    };
    jit::probes.on_failure = [](const jit::Failure& failure) {
        ++profiler->recording.failures[{failure.function, line_of({failure.function, failure.at}), failure.reason}];
    };
    jit::probes.on_discarded = [](const jit::Compilation&) { ++profiler->recording.discards; };
}

} // namespace

void start_profiling() {
    remember_working_directory();
    profiler = new Profiler;
    watch_jit();

    // SIGPROF belongs to `max_execution_time`. A timer of CPU time does not run during a wait, and so ends none.
    struct sigaction action{};
    action.sa_sigaction = on_tick;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SIGRTMAX;
    const itimerspec schedule{period, period};
    if (sigaction(SIGRTMAX, &action, nullptr) != 0 ||
        timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &profiler->timer) != 0 ||
        timer_settime(profiler->timer, 0, &schedule, nullptr) != 0)
        throw InspectionError{std::string("Could not start the profiler's timer: ") + std::strerror(errno)};
}

void stop_profiling() {
    std::signal(SIGRTMAX, SIG_IGN);
    timer_delete(profiler->timer);
}

const Recording& recording() { return profiler->recording; }

} // namespace zou::inspect
