// The master's side of a pool: its socket, and how many workers it has.
#pragma once

#include "sapi/fpm/identity.h"
#include "sapi/fpm/log.h"
#include "sapi/fpm/scoreboard.h"

#include <list>
#include <poll.h>

namespace zou::sapi::fpm {

class Pool {
public:
    /// `listener` may be none, or the one that the same address had before a reload. Throws `StartFailure`.
    Pool(const PoolConfiguration& configuration, Descriptor listener, const Log& log);

    /// Starts and retires workers as the process manager wants.
    void adjust();
    /// Adds what the master should wait for. Returns how long it may, in milliseconds.
    int watch(std::vector<pollfd>& waiting) const;
    void relay_output();
    /// False if it was no worker of this pool.
    bool note_end(pid_t pid, int status);
    /// Each leaves when it has no request.
    void retire_all();
    void reopen_log();

    const PoolConfiguration& configuration;
    Descriptor listener;

private:
    struct Child {
        pid_t pid;
        WorkerState* state;
        Descriptor lifeline; ///< It brings the worker's output too.
        Clock::time_point started;
        std::string unfinished_line;
        bool is_retired = false;
    };

    void spawn();
    [[noreturn]] void become_worker(WorkerState& state, int lifeline);
    void retire(Child& child);
    void relay_output_of(Child& child);
    int count_idle() const;
    void note_full();
    void note(LogLevel level, std::string_view message) const;

    const Log& log_;
    Identity identity_;
    Scoreboard& board_;
    Descriptor access_log_;
    std::list<Child> children_;
    Clock::time_point next_look_, next_spawn_;
    bool is_full_ = false;
};

} // namespace zou::sapi::fpm
