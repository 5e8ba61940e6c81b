#include "sapi/fpm/pool.h"

#include "jit/jit.h"
#include "sapi/fpm/worker.h"
#include "sapi/process_title.h"
#include "sapi/web/sockets.h"

#include <algorithm>
#include <climits>
#include <csignal>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

namespace zou::sapi::fpm {

namespace {

using Manager = PoolConfiguration::Manager;
using enum LogLevel;

constexpr int cannot_start = 78; ///< EX_CONFIG
constexpr size_t longest_line = 1 << 16;

Descriptor open_listener(const PoolConfiguration& pool) {
    try {
        return pool.listens_on_path() ? listen_on_path(pool.listen, pool.backlog)
                                      : listen_on(Endpoint::parse(pool.listen), pool.backlog);
    } catch (const StartFailure& failure) {
        throw StartFailure(
            fmt::format("unable to bind listening socket for address '{}': {}", pool.listen, failure.what()));
    }
}

void set_access(const PoolConfiguration& pool) {
    const Identity owner = Identity::of(pool.listen_owner, pool.listen_group);
    const bool changes_owner = !pool.listen_owner.empty() || !pool.listen_group.empty();
    if ((changes_owner && lchown(pool.listen.c_str(), owner.user, owner.group) != 0) ||
        fchmodat(AT_FDCWD, pool.listen.c_str(), pool.listen_mode, 0) != 0)
        throw StartFailure(fmt::format("failed to set the access to '{}': {}", pool.listen, std::strerror(errno)));
}

/// A worker must reach nothing of the master's or of another pool's.
void close_all_but(std::array<int, 3> kept) {
    std::ranges::sort(kept);
    unsigned first = STDERR_FILENO + 1;
    for (const int number : kept) {
        if (number < static_cast<int>(first)) continue;
        close_range(first, static_cast<unsigned>(number) - 1, 0);
        first = static_cast<unsigned>(number) + 1;
    }
    close_range(first, UINT_MAX, 0);
}

} // namespace

Pool::Pool(const PoolConfiguration& configuration, Descriptor inherited, const Log& log)
    : configuration(configuration), listener(inherited ? std::move(inherited) : open_listener(configuration)),
      log_(log),
      identity_(geteuid() == 0 ? Identity::of(configuration.user, configuration.group) : Identity::of("", "")),
      board_(Scoreboard::make_shared(static_cast<size_t>(configuration.max_children))) {
    if (configuration.listens_on_path()) set_access(configuration);
    reopen_log();
}

void Pool::reopen_log() {
    if (configuration.access_log.empty()) return;
    access_log_ = open_log(configuration.access_log);
    retire_all(); // They have the old file.
}

void Pool::note(LogLevel level, std::string_view message) const {
    log_.note(level, fmt::format("[pool {}] {}", configuration.name, message));
}

void Pool::become_worker(WorkerState& state, int lifeline) {
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    const int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    for (const int output : {STDOUT_FILENO, STDERR_FILENO})
        dup2(configuration.catches_output ? lifeline : nothing, output);
    close_all_but({listener.number(), lifeline, access_log_.number()});
    show_title(fmt::format("zou: pool {}", configuration.name).c_str());
    state.pid = getpid();
    try {
        enter_pool(configuration, identity_);
    } catch (const StartFailure& failure) {
        dprintf(lifeline, "%s\n", failure.what());
        _exit(cannot_start);
    }
    jit::install();
    work({configuration, board_, state, listener.number(), lifeline, access_log_.number()});
    _exit(0);
}

void Pool::spawn() {
    const std::span<WorkerState> states = board_.workers(static_cast<size_t>(configuration.max_children));
    WorkerState* state = &*std::ranges::find_if(states, [this](WorkerState& each) {
        return std::ranges::find(children_, &each, &Child::state) == children_.end();
    });
    new (state) WorkerState{.started = Clock::now()};
    int ends[2] = {-1, -1};
    const pid_t pid = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? fork() : -1;
    Descriptor ours(ends[0]), theirs(ends[1]);
    if (pid == 0) become_worker(*state, theirs.number());
    if (pid > 0) return void(children_.push_back({pid, state, std::move(ours), Clock::now()}));
    note(Error, fmt::format("cannot start a worker: {}", std::strerror(errno)));
    next_spawn_ = Clock::now() + Seconds(1);
}

void Pool::retire(Child& child) {
    child.is_retired = true;
    shutdown(child.lifeline.number(), SHUT_WR);
}

void Pool::retire_all() {
    for (Child& child : children_) retire(child);
}

int Pool::count_idle() const {
    return static_cast<int>(std::ranges::count_if(
        children_, [](const Child& child) { return !child.is_retired && !child.state->is_busy; }));
}

void Pool::note_full() {
    if (std::exchange(is_full_, true)) return;
    ++board_.times_full;
    note(Warning,
         fmt::format("server reached pm.max_children setting ({}), consider raising it", configuration.max_children));
}

void Pool::adjust() {
    const Clock::time_point now = Clock::now();
    const int idle = count_idle(), total = static_cast<int>(children_.size());
    board_.most_busy = std::max<int64_t>(board_.most_busy, total - idle);
    const bool looks = now >= next_look_;
    if (looks) next_look_ = now + Seconds(1);

    int wanted = configuration.max_children - total;
    if (configuration.manager == Manager::Dynamic) {
        wanted = total == 0 ? configuration.start_servers
                            : std::min(configuration.min_spare_servers - idle, configuration.max_spawn_rate);
    } else if (configuration.manager == Manager::OnDemand) {
        pollfd waiting{listener.number(), POLLIN};
        wanted = idle == 0 && poll(&waiting, 1, 0) > 0;
    }
    if (wanted > 0 && total == configuration.max_children) note_full();
    if (total < configuration.max_children) is_full_ = false;
    for (wanted = std::min(wanted, configuration.max_children - total); wanted > 0 && Clock::now() >= next_spawn_;
         --wanted)
        spawn();

    // The youngest leave first, since the others have more machine code.
    const auto is_spare = [&](const Child& child) {
        if (child.is_retired || child.state->is_busy) return false;
        if (configuration.manager == Manager::Dynamic) return idle > configuration.max_spare_servers;
        return configuration.manager == Manager::OnDemand &&
               now - std::max(child.started, child.state->request_ended) > configuration.idle_timeout;
    };
    if (const auto spare = std::find_if(children_.rbegin(), children_.rend(), is_spare);
        looks && spare != children_.rend())
        retire(*spare);
}

int Pool::watch(std::vector<pollfd>& waiting) const {
    for (const Child& child : children_) waiting.push_back({child.lifeline.number(), POLLIN});
    if (configuration.manager == Manager::Static) return 1000;
    const bool can_spawn =
        static_cast<int>(children_.size()) < configuration.max_children && Clock::now() >= next_spawn_;
    if (configuration.manager == Manager::OnDemand && can_spawn && count_idle() == 0)
        return waiting.push_back({listener.number(), POLLIN}), 1000;
    // Nothing tells the master that a worker has become busy.
    return configuration.manager == Manager::OnDemand ? 20 : 250;
}

void Pool::relay_output_of(Child& child) {
    char block[1 << 14];
    const ssize_t count = child.lifeline ? recv(child.lifeline.number(), block, sizeof block, MSG_DONTWAIT) : -1;
    if (count == 0) child.lifeline = Descriptor();
    std::string& text = child.unfinished_line.append(block, static_cast<size_t>(std::max<ssize_t>(count, 0)));
    if ((count == 0 && !text.empty()) || text.size() > longest_line) text += '\n';
    for (size_t end; (end = text.find('\n')) != text.npos; text.erase(0, end + 1)) {
        configuration.decorates_output
            ? note(Warning, fmt::format("child {} said into stderr: \"{}\"", child.pid, text.substr(0, end)))
            : log_.write(text.substr(0, end + 1));
    }
}

void Pool::relay_output() {
    for (Child& child : children_) relay_output_of(child);
}

bool Pool::note_end(pid_t pid, int status) {
    const auto child = std::ranges::find(children_, pid, &Child::pid);
    if (child == children_.end()) return false;
    relay_output_of(*child);
    const WorkerState& state = *child->state;
    const Clock::time_point now = Clock::now();
    const double age = std::chrono::duration<double>(now - child->started).count();
    if (WIFSIGNALED(status)) {
        const bool has_timed_out = state.is_busy && configuration.terminate_timeout.count() &&
                                   now - state.request_started >= configuration.terminate_timeout;
        if (has_timed_out)
            note(Warning, fmt::format("child {}, script '{}' execution timed out, terminating", pid,
                                      std::string_view(state.script, strnlen(state.script, sizeof state.script))));
        const char* name = sigabbrev_np(WTERMSIG(status));
        note(Warning, fmt::format("child {} exited on signal {} (SIG{}) after {:.6f} seconds from start", pid,
                                  WTERMSIG(status), name ? name : "", age));
    } else {
        note(
            WEXITSTATUS(status) ? Warning
            : child->is_retired ? Debug
                                : Notice,
            fmt::format("child {} exited with code {} after {:.6f} seconds from start", pid, WEXITSTATUS(status), age));
        if (WEXITSTATUS(status) == cannot_start) next_spawn_ = now + Seconds(1);
    }
    child->state->pid = 0;
    children_.erase(child);
    return true;
}

} // namespace zou::sapi::fpm
