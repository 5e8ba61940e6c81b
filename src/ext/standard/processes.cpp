// Running other programs.
#include "ext/standard/records.h"
#include "ext/standard/streams/socket.h"
#include "ext/standard/streams/wrapper.h"
#include "ext/standard/text.h"
#include "ext/standard/utf8.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/output.h"
#include "runtime/resources.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <pty.h>
#include <set>

namespace zou {

namespace {

using Words = std::vector<std::string>;

/// The descriptors of a program that is about to start.
class Launch {
public:
    Launch() { posix_spawn_file_actions_init(&actions_); }
    Launch(const Launch&) = delete;
    Launch& operator=(const Launch&) = delete;
    ~Launch() {
        posix_spawn_file_actions_destroy(&actions_);
        for (const int descriptor : lent_) close(descriptor);
        for (const int end : terminal_) {
            if (end >= 0) close(end);
        }
    }

    /// The child gets a copy of `ours` as `theirs`.
    bool give(int ours, int theirs) {
        // Out of the way of the low numbers that children are given.
        const int copy = fcntl(ours, F_DUPFD_CLOEXEC, 64);
        if (copy >= 0) lent_.push_back(copy);
        given_.insert(theirs);
        return copy >= 0 && posix_spawn_file_actions_adddup2(&actions_, copy, theirs) == 0;
    }
    /// False unless the child has the descriptor `from`.
    bool redirect(int64_t from, int theirs) {
        if (!given_.contains(from))
            return (from == STDOUT_FILENO || from == STDERR_FILENO) && give(static_cast<int>(from), theirs);
        given_.insert(theirs);
        return posix_spawn_file_actions_adddup2(&actions_, static_cast<int>(from), theirs) == 0;
    }
    bool give_null(int theirs) {
        given_.insert(theirs);
        return posix_spawn_file_actions_addopen(&actions_, theirs, "/dev/null", O_RDWR, 0) == 0;
    }
    /// Our end of the one pseudo-terminal that the child has, or null.
    std::unique_ptr<Stream> connect_terminal(int theirs) {
        if (terminal_[0] < 0 && openpty(&terminal_[0], &terminal_[1], nullptr, nullptr, nullptr) != 0) return nullptr;
        for (const int end : terminal_) fcntl(end, F_SETFD, FD_CLOEXEC);
        return give(terminal_[1], theirs) ? stream_over_descriptor(fcntl(terminal_[0], F_DUPFD_CLOEXEC, 0), "r+")
                                          : nullptr;
    }
    void start_in(const char* directory) { posix_spawn_file_actions_addchdir_np(&actions_, directory); }

    /// Our end of a new pipe, or with mode "r+" of a socket. Null if there is none to be had.
    std::unique_ptr<Stream> connect(int theirs, std::string_view our_mode) {
        int ends[2];
        if ((our_mode == "r+" ? socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) : pipe2(ends, O_CLOEXEC)) != 0)
            return nullptr;
        const bool writes = our_mode[0] == 'w';
        give(ends[!writes], theirs);
        close(ends[!writes]);
        if (our_mode == "r+") return std::make_unique<SocketStream>(ends[0], "generic_socket");
        return stream_over_descriptor(ends[writes], our_mode);
    }

    /// The process id, or nothing with `errno` set.
    std::optional<pid_t> start(const Words& command, const Words* environment = nullptr) {
        const auto pointers_to = [](const Words& words) {
            std::vector<char*> pointers;
            for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
            return pointers.push_back(nullptr), pointers;
        };
        flush_output();
        pid_t child;
        errno = posix_spawnp(&child, command[0].c_str(), &actions_, nullptr, pointers_to(command).data(),
                             environment ? pointers_to(*environment).data() : environ);
        return errno == 0 ? std::optional(child) : std::nullopt;
    }

private:
    posix_spawn_file_actions_t actions_;
    std::vector<int> lent_;
    std::set<int64_t> given_;
    int terminal_[2] = {-1, -1};
};

Words through_shell(std::string_view command) { return {"/bin/sh", "-c", std::string(command)}; }

int exit_code_of(int status) { return WIFEXITED(status) ? WEXITSTATUS(status) : status; }

/// Reaps its process when it ends.
struct Child {
    pid_t id;
    std::optional<int> final_status;

    std::optional<int> poll(int options) {
        flush_output();
        int status = 0;
        pid_t changed = 0;
        while (!final_status && (changed = waitpid(id, &status, options)) < 0 && errno == EINTR) {
        }
        if (changed < 0) final_status = -1;
        if (changed > 0 && !WIFSTOPPED(status)) final_status = status;
        return changed > 0 ? status : final_status;
    }
    int wait() { return exit_code_of(*poll(0)); }
};

/// The `attachment` of a stream that `popen` made.
struct AwaitedChild : Child {
    ~AwaitedChild() { wait(); }
};

Rc<Resource> open_pipe(Path command, std::string_view mode) {
    if (mode != "r" && mode != "w" && mode != "rb" && mode != "wb" && mode != "re" && mode != "we") {
        throw_argument_error(2, "must be one of \"r\", \"rb\", \"w\", or \"wb\"");
    }
    Launch launch;
    std::unique_ptr<Stream> stream = launch.connect(mode[0] == 'r' ? STDOUT_FILENO : STDIN_FILENO, mode);
    const std::optional<pid_t> child = stream ? launch.start(through_shell(command)) : std::nullopt;
    if (!child) return warn_about(fmt::format("{},{}", command.c_str(), mode), std::strerror(errno)), nullptr;
    stream->attachment = std::make_shared<AwaitedChild>(Child{*child});
    return make_stream_resource(std::move(stream));
}

int64_t close_pipe(Resource* pipe) {
    const auto child = std::static_pointer_cast<AwaitedChild>(stream_argument(pipe).attachment);
    return !close_stream(pipe) ? -1 : child ? child->wait() : 0;
}

Rc<Resource> start_command(Path command) {
    if (command.empty()) throw_argument_error(1, "must not be empty");
    return open_pipe(command, "r");
}

/// Gives the last line without its final white space.
Rc<String> run_by_lines(Path command, ByReference code,
                        FunctionRef<void(std::string_view line, String* trimmed)> take) {
    const Rc<Resource> pipe = start_command(command);
    if (!pipe) return nullptr;
    Rc<String> last = String::empty();
    while (const Rc<String> line = stream_of(pipe).read_line()) {
        last = String::make(line->view().substr(0, line->view().find_last_not_of(" \t\n\r\v\f") + 1));
        take(line->view(), last);
    }
    code.assign(close_pipe(pipe));
    return last;
}

Rc<String> exec(Path command, ByReference output, ByReference code) {
    ArrayRc lines = output.value().is_array() ? output.value().as_array() : Array::empty();
    Rc<String> last = run_by_lines(command, code, [&](std::string_view, String* line) { lines.append(line); });
    output.assign(std::move(lines));
    return last;
}

Rc<String> run_and_print(Path command, ByReference code) {
    return run_by_lines(command, code, [](std::string_view line, String*) { write_output(line); });
}

Value passthru(Path command, ByReference code) {
    const Rc<Resource> pipe = start_command(command);
    if (!pipe) return false;
    for (StringBuilder piece; stream_of(pipe).read(piece, 8192).value_or(0) > 0; piece.truncate(0))
        write_output(piece.view());
    return code.assign(close_pipe(pipe)), Value();
}

Owned shell_exec(Path command) {
    const Rc<Resource> pipe = start_command(command);
    if (!pipe) return false;
    Rc<String> output = stream_of(pipe).read_rest();
    return output->size() > 0 ? Owned(std::move(output)) : Owned();
}

/// What a shell is to see of `text`: bytes that are no UTF-8 could hide a quote, and are dropped.
std::string well_formed(std::string_view text, const char* what) {
    const auto most = static_cast<size_t>(sysconf(_SC_ARG_MAX));
    if (text.size() + 3 > most) throw_value_error("{} exceeds the allowed length of {} bytes", what, most);
    std::string kept;
    for (size_t at = 0, start = 0; at < text.size(); start = at) {
        if (read_utf8(text, at) != invalid_codepoint) kept += text.substr(start, at - start);
    }
    return kept;
}

Rc<String> escapeshellarg(Path text) {
    const std::string argument = well_formed(text, "Argument");
    StringBuilder out;
    out += '\'';
    for (const char& byte : argument) out += byte == '\'' ? "'\\''" : std::string_view(&byte, 1);
    return (out += '\'').finish();
}

Rc<String> escapeshellcmd(Path text) {
    const std::string command = well_formed(text, "Command");
    static constexpr ByteSet special("#&;`|*?~<>^()[]{}$\\\n\"'");
    StringBuilder out;
    for (size_t at = 0, closing = not_found; at < command.size(); ++at) {
        // Quotes that come in pairs stay as they are.
        const bool opens = (command[at] == '"' || command[at] == '\'') && (closing == not_found || at > closing);
        if (opens) closing = command.find(command[at], at + 1);
        if (special.has(command[at]) && at != closing && !(opens && closing != not_found)) out += '\\';
        out += command[at];
    }
    return out.finish();
}

struct Process final : ResourceData {
    std::string_view type_name() const override { return "process"; }
    ~Process() override {
        close_pipes();
        if (child.id) child.poll(WNOHANG);
    }
    void close_pipes() {
        for (const auto entry : *pipes) {
            Resource* pipe = entry.value.as_resource();
            if (pipe->data && !stream_of(pipe).is_calling_out) close_resource(pipe);
        }
    }

    Child child{};
    std::string command;
    ArrayRc pipes;
};

Words command_argument(Value command) {
    if (command.is_string()) return through_shell(command.as_string()->view());
    if (command.as_array()->is_empty()) throw_argument_error(1, "must not be empty");
    Words words;
    for (const auto entry : *command.as_array()) {
        if (words.emplace_back(to_string(entry.value)->view()).find('\0') != not_found) {
            throw_value_error("Command array element {} contains a null byte", words.size());
        }
    }
    if (words[0].empty()) throw_value_error("First element must contain a non-empty program name");
    return words;
}

using Pipes = std::vector<std::pair<int, std::unique_ptr<Stream>>>;

bool set_up_descriptor(Launch& launch, int number, Value specification, Pipes& pipes) {
    if (specification.is_resource()) {
        const Stream& stream = stream_argument(specification.as_resource(), 2);
        if (stream.descriptor() < 0)
            function_warning("Cannot represent a stream of type {} as a File Descriptor", stream.kind);
        return launch.give(stream.descriptor(), number);
    }
    if (!specification.is_array()) throw_argument_error(2, "must only contain arrays and streams");
    const auto part = [&](int index, const char* what) {
        if (!specification.as_array()->contains(index)) throw_value_error("Missing {}", what);
        return std::string(to_string(specification.as_array()->get(index))->view());
    };
    const std::string kind = part(0, "handle qualifier");
    if (kind == "pipe" || kind == "socket" || kind == "pty") {
        const char* mode = kind != "pipe" ? "r+" : part(1, "mode parameter for 'pipe'")[0] == 'w' ? "r" : "w";
        pipes.emplace_back(number, kind == "pty" ? launch.connect_terminal(number) : launch.connect(number, mode));
        return warn_unless(pipes.back().second != nullptr);
    }
    if (kind == "null") return launch.give_null(number);
    if (kind == "file") {
        const std::string path = part(1, "file name parameter for 'file'");
        const Rc<Resource> file = open_stream({path, part(2, "mode parameter for 'file'")});
        return file && set_up_descriptor(launch, number, file, pipes);
    }
    if (kind == "redirect") {
        const Value target = specification.as_array()->get(1);
        if (target.is_undef()) throw_value_error("Missing redirection target");
        if (!target.is_int()) throw_value_error("Redirection target must be of type int, {} given", value_name(target));
        return launch.redirect(target.as_int(), number) ||
               (function_warning("Redirection target {} not found", target.as_int()), false);
    }
    return function_warning("{} is not a valid descriptor spec/mode", kind), false;
}

Rc<Resource> proc_open(Value command, Array* descriptors, ByReference pipes, String* directory, Array* variables,
                       Array*) {
    const Words words = command_argument(command);
    Words environment;
    for (const auto [name, value] : *(variables ? variables : Array::empty())) {
        const std::string text(to_string(value)->view());
        if (!text.empty())
            environment.push_back(name.is_int() ? text : fmt::format("{}={}", name.as_string()->view(), text));
    }
    Launch launch;
    Pipes our_ends;
    auto process = std::make_unique<Process>();
    for (const auto [number, specification] : *descriptors) {
        if (!number.is_int()) throw_argument_error(2, "must be an integer indexed array only");
        if (!set_up_descriptor(launch, static_cast<int>(number.as_int()), specification.deref(), our_ends))
            return nullptr;
    }
    if (directory && directory->size() > 0) launch.start_in(directory->data());
    const std::optional<pid_t> child = launch.start(words, variables ? &environment : nullptr);
    if (!child) return function_warning("posix_spawn() failed: {}", std::strerror(errno)), nullptr;
    process->child.id = *child;
    process->command = command.is_string() ? words.back() : words.front();
    for (auto& [number, stream] : our_ends) process->pipes.set(number, make_stream_resource(std::move(stream)));
    pipes.assign(process->pipes);
    return make_resource(std::move(process));
}

int64_t proc_close(Resource* resource) {
    Process& process = resource_as<Process>(resource);
    process.close_pipes();
    const int code = process.child.wait();
    return close_resource(resource), code;
}

bool proc_terminate(Resource* resource, int64_t signal) {
    const Child& child = resource_as<Process>(resource).child;
    return !child.final_status && kill(child.id, static_cast<int>(signal)) == 0;
}

ArrayRc proc_get_status(Resource* resource) {
    Process& process = resource_as<Process>(resource);
    const std::optional<int> status = process.child.poll(WNOHANG | WUNTRACED);
    const bool has_exited = status && WIFEXITED(*status), is_signaled = status && WIFSIGNALED(*status),
               is_stopped = status && WIFSTOPPED(*status);
    return record_of({{"command", String::make(process.command)},
                      {"pid", process.child.id},
                      {"cached", has_exited},
                      {"running", !process.child.final_status},
                      {"signaled", is_signaled},
                      {"stopped", is_stopped},
                      {"exitcode", has_exited ? WEXITSTATUS(*status) : -1},
                      {"termsig", is_signaled ? WTERMSIG(*status) : 0},
                      {"stopsig", is_stopped ? WSTOPSIG(*status) : 0}});
}

constexpr BuiltinFunction functions[] = {
    function<open_pipe>("popen(string $command, string $mode)"),
    function<close_pipe>("pclose($handle): int"),
    function<exec>("exec(string $command, &$output = null, &$result_code = null): string|false"),
    function<run_and_print>("system(string $command, &$result_code = null): string|false"),
    function<passthru>("passthru(string $command, &$result_code = null): ?false"),
    function<shell_exec>("shell_exec(string $command): string|false|null"),
    function<escapeshellarg>("escapeshellarg(string $arg): string"),
    function<escapeshellcmd>("escapeshellcmd(string $command): string"),
    function<proc_open>("proc_open(array|string $command, array $descriptor_spec, &$pipes, ?string $cwd = null, ?array "
                        "$env_vars = null, ?array $options = null)"),
    function<proc_close>("proc_close($process): int"),
    function<proc_terminate>("proc_terminate($process, int $signal = 15): bool"),
    function<proc_get_status>("proc_get_status($process): array"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
