// Workers read from all their clients at once, and run one script at a time. The first process only replaces them.
#include "sapi/web/development_server.h"

#include "runtime/symbols.h"
#include "sapi/web/http_response.h"
#include "sapi/web/web_request.h"
#include "vm/known_files.h"

#include <algorithm>
#include <csignal>
#include <filesystem>
#include <fmt/core.h>
#include <list>
#include <poll.h>
#include <set>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace zou::sapi {

namespace {

constexpr int patience_in_seconds = 10;
/// Past this many, the client that has been reading for longest is dropped.
constexpr size_t most_clients = 512;

struct Client {
    Connection connection;
    HttpRequestReader reader;
};

void note(const Site& site, const Client& client, std::string_view event) {
    if (!site.is_quiet) Site::log(fmt::format("{} {}", Endpoint::of_peer(client.connection.socket()).text(), event));
}

/// Whether the client is done with.
bool attend_to(const Site& site, Client& client) {
    using enum HttpRequestReader::State;
    char block[1 << 16];
    const size_t count = client.connection.receive(block);
    if (count == 0) return true;
    switch (client.reader.read({block, count})) {
    case AwaitsContinue: return !client.connection.send("HTTP/1.1 100 Continue\r\n\r\n");
    case Incomplete: return false;
    case Complete: respond(site, client.connection, client.reader.take()); break;
    case Malformed: refuse(client.connection, 400, "Malformed HTTP request"); break;
    case HeadTooLarge: refuse(client.connection, 431, "The headers are too large"); break;
    case BodyTooLarge: refuse(client.connection, 413, "The body is too large"); break;
    }
    return true;
}

void work(const Site& site, int listener) {
    const std::filesystem::path home = std::filesystem::current_path();
    std::list<Client> clients;
    while (!is_worn_out() || !clients.empty()) {
        std::vector<pollfd> waiting{{is_worn_out() ? -1 : listener, POLLIN}};
        for (const Client& client : clients) waiting.push_back({client.connection.socket(), POLLIN});
        if (poll(waiting.data(), waiting.size(), is_worn_out() ? 1000 : -1) == 0) return;
        const pollfd* event = waiting.data();
        std::erase_if(clients, [&](Client& client) {
            if (!(++event)->revents || !attend_to(site, client)) return false;
            if (chdir(home.c_str()) != 0) Site::log(fmt::format("Cannot return to {}", home.c_str()));
            return true;
        });
        Connection connection =
            waiting[0].revents ? Connection::accept_from(listener, patience_in_seconds) : Connection();
        if (!connection) continue;
        if (clients.size() == most_clients) clients.pop_front();
        clients.emplace_back().connection = std::move(connection);
        note(site, clients.back(), "Accepted");
    }
}

int supervise(const Site& site, int listener, size_t count) {
    sigset_t awaited, before;
    sigemptyset(&awaited);
    for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) sigaddset(&awaited, number);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    std::set<pid_t> workers;
    for (int signal = SIGCHLD; signal == SIGCHLD || signal < 0; signal = sigwaitinfo(&awaited, nullptr)) {
        int status = 0;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0; workers.erase(ended))
            if (WIFSIGNALED(status) && WTERMSIG(status) != SIGINT)
                Site::log(fmt::format("The worker ended on signal {}", WTERMSIG(status)));
        while (workers.size() < count) {
            const pid_t worker = fork();
            if (worker < 0) return std::perror("fork"), 1;
            workers.insert(worker);
            if (worker > 0) continue;
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            sigprocmask(SIG_SETMASK, &before, nullptr);
            return work(site, listener), 0;
        }
    }
    for (const pid_t worker : workers) kill(worker, SIGKILL), waitpid(worker, nullptr, 0);
    return 0;
}

} // namespace

int run_development_server(const CommandLine& line) {
    Site site{.router = std::string(line.script.value_or("")),
              .endpoint = Endpoint::parse(line.subject),
              .is_quiet = line.is_quiet};
    std::error_code error;
    site.root = std::filesystem::canonical(line.document_root, error);
    if (error) return fmt::print(stderr, "Directory {} does not exist.\n", line.document_root), 1;
    if (!std::filesystem::is_directory(site.root))
        return fmt::print(stderr, "{} is not a directory.\n", line.document_root), 1;
    if (site.endpoint.port.empty()) return fmt::print(stderr, "Invalid address: {}\n", line.subject), 1;
    Descriptor listener;
    try {
        listener = listen_on(site.endpoint, SOMAXCONN);
    } catch (const StartFailure& failure) {
        return Site::log(fmt::format("Failed to listen on {} (reason: {})", line.subject, failure.what())), 1;
    }
    site.endpoint.port = Endpoint::of_listener(listener.number()).port;
    start_remembering_files();
    Site::log(fmt::format("PHP {} Development Server (http://{}) started",
                          find_fixed_builtin_constant("PHP_VERSION").as_string()->view(), site.endpoint.text()));
    const char* count = getenv("PHP_CLI_SERVER_WORKERS");
    return supervise(site, listener.number(), std::clamp(count ? std::atoi(count) : 1, 1, 1024));
}

} // namespace zou::sapi
