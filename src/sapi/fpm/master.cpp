// The first process of the FastCGI server. It answers to php-fpm's signals.
//
// To reload, it runs its own command again and keeps the listening sockets open. The old workers then find their
// lifelines closed, finish their requests and leave, while new ones already take the next.
#include "sapi/fpm/master.h"

#include "base/installation.h"
#include "sapi/configuration.h"
#include "sapi/fpm/pool.h"
#include "sapi/process_title.h"
#include "sapi/web/sockets.h"
#include "vm/known_files.h"

#include <csignal>
#include <fcntl.h>
#include <filesystem>
#include <fmt/core.h>
#include <fstream>
#include <spawn.h>
#include <sstream>
#include <sys/signalfd.h>
#include <sys/wait.h>

namespace zou::sapi::fpm {

namespace {

using enum LogLevel;

constexpr int bad_configuration = 78; ///< EX_CONFIG
/// Lines of a descriptor's number and its address.
constexpr const char* inherited_listeners = "ZOU_FPM_LISTENERS";

/// Empty if there is none.
std::string configuration_file(const CommandLine::Fpm& options) {
    const std::string usual = default_ini_folder() + "/php-fpm.conf";
    return options.file.empty() && std::filesystem::exists(usual) ? usual : std::string(options.file);
}

Configuration load_configuration(const CommandLine::Fpm& options) {
    const std::string file = configuration_file(options);
    const std::string prefix =
        std::filesystem::absolute(options.prefix.empty() ? installed_path("/var") : options.prefix);
    Configuration configuration = file.empty() ? default_configuration() : read_configuration(file, prefix);
    if (!options.pid_file.empty()) configuration.pid_file = std::filesystem::absolute(options.pid_file);
    configuration.daemonizes = options.daemonizes.value_or(configuration.daemonizes);
    for (const PoolConfiguration& pool : configuration.pools) {
        if (geteuid() != 0) {
            if (!pool.user.empty())
                configuration.warnings.push_back(
                    fmt::format("[pool {}] 'user' directive is ignored when FPM is not running as root", pool.name));
        } else if (const Identity identity = Identity::of(pool.user, pool.group);
                   (!identity.user || !identity.group) && !options.allows_root) {
            throw StartFailure(fmt::format("[pool {}] please specify user and group other than root", pool.name));
        }
    }
    return configuration;
}

class Master {
public:
    Master(const CommandLine& line, Configuration configuration)
        : line_(line), configuration_(std::move(configuration)) {
        std::map<std::string, Descriptor> inherited;
        const char* listeners = getenv(inherited_listeners);
        std::istringstream lines(listeners ? listeners : "");
        int number = 0;
        for (std::string address; lines >> number >> std::ws && std::getline(lines, address);) {
            fcntl(number, F_SETFD, FD_CLOEXEC);
            inherited[address] = Descriptor(number);
        }
        const bool is_reload = listeners != nullptr;
        unsetenv(inherited_listeners);

        log_.least = configuration_.log_level;
        open_error_log();
        limit_open_files(configuration_.most_files);
        for (const PoolConfiguration& pool : configuration_.pools)
            pools_.emplace_back(pool, std::move(inherited[pool.listen]), log_);
        if (configuration_.daemonizes && !is_reload && daemon(true, false) != 0)
            throw StartFailure(std::strerror(errno));
        if (!configuration_.pid_file.empty() && !(std::ofstream(configuration_.pid_file) << getpid() << std::flush))
            throw StartFailure(fmt::format("Unable to create the PID file ({})", configuration_.pid_file));
    }

    int run() {
        sigset_t awaited;
        sigemptyset(&awaited);
        for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2}) sigaddset(&awaited, number);
        sigprocmask(SIG_BLOCK, &awaited, nullptr);
        const Descriptor signals(signalfd(-1, &awaited, SFD_CLOEXEC | SFD_NONBLOCK));
        show_title("zou: master process");
        for (const std::string& warning : configuration_.warnings) log_.note(Warning, warning);
        log_.note(Notice, fmt::format("fpm is running, pid {}", getpid()));
        log_.note(Notice, "ready to handle connections");

        for (bool has_children = reap(); !is_stopping_ || has_children; has_children = reap()) {
            std::vector<pollfd> waiting{{signals.number(), POLLIN}};
            int patience = 1000;
            for (Pool& pool : pools_) {
                if (!is_stopping_) pool.adjust();
                patience = std::min(patience, pool.watch(waiting));
            }
            poll(waiting.data(), waiting.size(), patience);
            for (Pool& pool : pools_) pool.relay_output();
            for (signalfd_siginfo info; read(signals.number(), &info, sizeof info) > 0;)
                obey(static_cast<int>(info.ssi_signo));
            if (Clock::now() >= deadline_) kill_children();
        }
        if (!configuration_.pid_file.empty()) unlink(configuration_.pid_file.c_str());
        log_.note(Notice, "exiting, bye-bye!");
        return 0;
    }

private:
    void open_error_log() {
        const bool stays_on_stderr = !configuration_.daemonizes && line_.fpm.logs_to_stderr;
        if (!configuration_.error_log.empty() && !stays_on_stderr) log_.file = open_log(configuration_.error_log);
    }

    /// Whether any child is left, of this run or of one before a reload.
    bool reap() {
        int status = 0;
        pid_t ended = 0;
        while ((ended = waitpid(-1, &status, WNOHANG)) > 0)
            for (Pool& pool : pools_) pool.note_end(ended, status);
        return ended == 0;
    }

    static void kill_children() {
        std::ifstream children(fmt::format("/proc/self/task/{}/children", getpid()));
        for (pid_t child = 0; children >> child;) kill(child, SIGKILL);
    }

    void obey(int signal) {
        if (signal == SIGUSR1) reopen_logs();
        if (signal == SIGUSR2 && !is_stopping_) reload();
        if (signal == SIGQUIT)
            stop("Finishing ...",
                 configuration_.control_timeout.count() ? Clock::now() + configuration_.control_timeout : deadline_);
        if (signal == SIGINT || signal == SIGTERM) stop("Terminating ...", Clock::now());
    }

    void stop(std::string_view message, Clock::time_point deadline) {
        log_.note(Notice, message);
        is_stopping_ = true;
        deadline_ = deadline;
        for (Pool& pool : pools_) {
            pool.retire_all();
            if (pool.listener && pool.configuration.listens_on_path()) unlink(pool.configuration.listen.c_str());
            pool.listener = Descriptor();
        }
    }

    void reopen_logs() {
        try {
            open_error_log();
            for (Pool& pool : pools_) pool.reopen_log();
            log_.note(Notice, "error log file re-opened");
        } catch (const StartFailure& failure) {
            log_.note(Error, failure.what());
        }
    }

    bool passes_test() const {
        std::vector<char*> words(line_.words.begin(), line_.words.end());
        words.push_back(const_cast<char*>("--test"));
        words.push_back(nullptr);
        posix_spawn_file_actions_t actions;
        posix_spawn_file_actions_init(&actions);
        if (log_.file) posix_spawn_file_actions_adddup2(&actions, log_.file.number(), STDERR_FILENO);
        pid_t tester = 0;
        int status = 1;
        if (posix_spawn(&tester, executable_path().c_str(), &actions, nullptr, words.data(), environ) == 0)
            waitpid(tester, &status, 0);
        posix_spawn_file_actions_destroy(&actions);
        return status == 0;
    }

    void reload() {
        log_.note(Notice, "Reloading in progress ...");
        if (!passes_test()) return log_.note(Error, "the new configuration is not valid, so the old one stays");
        std::string listeners;
        for (const Pool& pool : pools_) {
            fcntl(pool.listener.number(), F_SETFD, 0);
            listeners += fmt::format("{} {}\n", pool.listener.number(), pool.configuration.listen);
        }
        setenv(inherited_listeners, listeners.c_str(), 1);
        execv(executable_path().c_str(), line_.words.data());
        log_.note(Error, fmt::format("cannot run {} again: {}", executable_path(), std::strerror(errno)));
        unsetenv(inherited_listeners);
        for (const Pool& pool : pools_) fcntl(pool.listener.number(), F_SETFD, FD_CLOEXEC);
    }

    const CommandLine& line_;
    Configuration configuration_;
    Log log_;
    std::list<Pool> pools_;
    bool is_stopping_ = false;
    Clock::time_point deadline_ = Clock::time_point::max();
};

} // namespace

int run_master(const CommandLine& line) {
    try {
        Configuration configuration = load_configuration(line.fpm);
        if (line.fpm.only_tests) {
            for (const std::string& warning : configuration.warnings) Log().note(Warning, warning);
            Log().note(Notice, fmt::format("configuration file {} test is successful", configuration_file(line.fpm)));
            return 0;
        }
        start_remembering_files();
        return Master(line, std::move(configuration)).run();
    } catch (const StartFailure& failure) {
        Log().note(Error, failure.what());
        Log().note(Error, "FPM initialization failed");
        return bad_configuration;
    }
}

} // namespace zou::sapi::fpm
