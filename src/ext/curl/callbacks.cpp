// What libcurl calls during a transfer. Each function gets the `Easy` as its last or first argument.
#include "ext/c_callbacks.h"
#include "ext/curl/easy.h"
#include "ext/standard/streams/stream.h"
#include "runtime/conversions.h"
#include "runtime/output.h"

namespace zou::curl {

namespace {

/// What `body` gives, or `failure` if it throws or may not run.
template <class Result, class Body> Result answer(void* state, Result failure, Body body) {
    if (Silence::is_silent || request.has_failed) return failure;
    Easy& easy = *static_cast<Easy*>(state);
    Result result = failure;
    ++easy.running_callbacks;
    const bool has_run = run_callback([&] { result = static_cast<Result>(body(easy)); });
    --easy.running_callbacks;
    return has_run ? result : failure;
}

/// Null if the script has taken the callback away.
template <class... A> Owned ask(Easy& easy, Callback which, const A&... arguments) {
    const Callable callback = easy.callback(which);
    return callback ? call(callback, Object::of_native(easy), arguments...) : Owned();
}

size_t write_to(Rc<Resource> file, std::string_view bytes) {
    return file && file->data ? stream_of(file).write(bytes).value_or(0) : 0;
}

template <Sink Options::* sink, File file, Callback callback>
size_t deliver(char* data, size_t, size_t size, void* state) {
    return answer<size_t>(state, CURL_WRITEFUNC_ERROR, [bytes = std::string_view(data, size)](Easy& easy) -> size_t {
        const Sink to = easy.options.*sink;
        if (to == Sink::Callback) return to_int(ask(easy, callback, String::make(bytes)));
        if (to == Sink::File) return write_to(easy.file(file), bytes);
        if (to == Sink::Result) easy.received += bytes;
        if (to == Sink::Output) write_output(bytes);
        return bytes.size();
    });
}

size_t supply(char* room, size_t, size_t size, void* state) {
    return answer<size_t>(state, CURL_READFUNC_ABORT, [&](Easy& easy) -> size_t {
        const Rc<Resource> file = easy.file(File::Read);
        if (easy.callback(Callback::Read)) {
            const Owned given = ask(easy, Callback::Read, file ? Value(file) : Value(), size);
            if (given.is_string()) return given.as_string()->view().copy(room, size);
            // Any other number would have the library send whatever its buffer holds.
            const bool is_signal =
                given.is_int() && (given.bits == CURL_READFUNC_PAUSE || given.bits == CURL_READFUNC_ABORT);
            return is_signal ? given.bits : 0;
        }
        StringBuilder bytes;
        if (file && file->data) stream_of(file).read(bytes, size);
        return bytes.view().copy(room, size);
    });
}

template <Callback which, class Amount>
int report_progress(void* state, Amount to_get, Amount got, Amount to_send, Amount sent) {
    return answer(state, 1, [&](Easy& easy) {
        return to_int(ask(easy, which, int64_t(to_get), int64_t(got), int64_t(to_send), int64_t(sent))) != 0;
    });
}

int match_name(void* state, const char* pattern, const char* name) {
    return answer(state, CURL_FNMATCHFUNC_FAIL, [&](Easy& easy) {
        return to_int(ask(easy, Callback::Match, String::make(pattern), String::make(name)));
    });
}

int trace(CURL*, curl_infotype kind, char* bytes, size_t size, void* state) {
    return answer(state, 0, [&](Easy& easy) {
        if (kind == CURLINFO_HEADER_OUT) easy.request_text = String::make({bytes, size});
        if (easy.callback(Callback::Debug))
            ask(easy, Callback::Debug, static_cast<int>(kind), String::make({bytes, size}));
        return 0;
    });
}

int allow_request(void* state, char* peer, char* own, int peer_port, int own_port) {
    return answer(state, CURL_PREREQFUNC_ABORT, [&](Easy& easy) {
        constexpr const char* complaint =
            "The CURLOPT_PREREQFUNCTION callback must return either CURL_PREREQFUNC_OK or CURL_PREREQFUNC_ABORT";
        const Owned verdict = ask(easy, Callback::Request, String::make(peer), String::make(own), peer_port, own_port);
        if (!verdict.is_int() || verdict.bits > CURL_PREREQFUNC_ABORT)
            throw_new(verdict.is_int() ? "ValueError" : "TypeError", complaint);
        return verdict.as_int();
    });
}

int allow_host_key(void* state, int type, const char* key, size_t size) {
    return answer<int>(state, CURLKHMATCH_MISMATCH, [&](Easy& easy) {
        const Owned verdict = ask(easy, Callback::HostKey, type, String::make({key, size}), size);
        if (!verdict.is_int() || verdict.bits > CURLKHMATCH_MISMATCH)
            throw_error(
                "The CURLOPT_SSH_HOSTKEYFUNCTION callback must return either CURLKHMATCH_OK or CURLKHMATCH_MISMATCH");
        return verdict.as_int();
    });
}

ssize_t write_log(void* state, const char* bytes, size_t size) {
    return answer(state, static_cast<ssize_t>(size), [&](Easy& easy) {
        const Rc<Resource> file = easy.file(File::Log);
        return file ? write_to(file, {bytes, size}) : (write_standard_error({bytes, size}), size);
    });
}

} // namespace

void Easy::connect_callbacks() {
    const auto connect = [&](CURLoption function, CURLoption data, auto* target, bool is_wanted = true) {
        set(function, is_wanted ? target : nullptr);
        set(data, this);
    };
    const auto has = [&](Callback which) { return static_cast<bool>(callback(which)); };
    connect(CURLOPT_WRITEFUNCTION, CURLOPT_WRITEDATA, deliver<&Options::body, File::Write, Callback::Write>);
    connect(CURLOPT_HEADERFUNCTION, CURLOPT_HEADERDATA, deliver<&Options::headers, File::Header, Callback::Header>);
    connect(CURLOPT_READFUNCTION, CURLOPT_READDATA, supply);
    connect(CURLOPT_FNMATCH_FUNCTION, CURLOPT_FNMATCH_DATA, match_name, has(Callback::Match));
    connect(CURLOPT_DEBUGFUNCTION, CURLOPT_DEBUGDATA, trace, has(Callback::Debug) || options.keeps_request);
    connect(CURLOPT_PREREQFUNCTION, CURLOPT_PREREQDATA, allow_request, has(Callback::Request));
    connect(CURLOPT_SSH_HOSTKEYFUNCTION, CURLOPT_SSH_HOSTKEYDATA, allow_host_key, has(Callback::HostKey));
    // Taking either of these away has the library print its own meter, so the one that is wanted comes last.
    connect(CURLOPT_XFERINFOFUNCTION, CURLOPT_XFERINFODATA, report_progress<Callback::Transfer, curl_off_t>, false);
    connect(CURLOPT_PROGRESSFUNCTION, CURLOPT_PROGRESSDATA, report_progress<Callback::Progress, double>,
            has(Callback::Progress));
    if (has(Callback::Transfer)) set(CURLOPT_XFERINFOFUNCTION, report_progress<Callback::Transfer, curl_off_t>);
    if (!log && file(File::Log) && (log = fopencookie(this, "w", {.write = write_log})))
        std::setvbuf(log, nullptr, _IONBF, 0);
    set(CURLOPT_STDERR, log ? log : stderr);
    set(CURLOPT_ERRORBUFFER, message);
    set(CURLOPT_PRIVATE, this);
}

} // namespace zou::curl
