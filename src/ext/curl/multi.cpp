// Several transfers at once.
#include "ext/c_callbacks.h"
#include "ext/curl/easy.h"
#include "ext/standard/records.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"
#include "runtime/output.h"

namespace zou::curl {

namespace {

/// It needs the library only once it has work.
struct Multi {
    CURLM* started = nullptr;
    std::map<CURLMoption, long> waiting_options;
    std::vector<Rc<Object>> members;
    Callable on_push;
    CURLMcode status = CURLM_OK;

    static Multi& of(Object* object) { return object->native<Multi>(); }

    ~Multi() {
        const Silence silence;
        if (started) curl_multi_cleanup(started);
        if (request.has_failed) return; // At the end of a request their states may be gone.
        for (const Rc<Object>& member : members) Easy::of(member).is_in_multi = false;
    }
    CURLM* handle() {
        if (started) return started;
        start_library();
        if (!(started = curl_multi_init()))
            throw_error("curl_multi_init(): Could not initialize a new cURL multi handle");
        for (const auto [option, number] : waiting_options) set(option, number);
        return started;
    }
    CURLMcode set(CURLMoption option, long number) {
        return started ? curl_multi_setopt(started, option, number) : (waiting_options[option] = number, CURLM_OK);
    }
    void visit(ValueVisitor visitor) {
        for (const Rc<Object>& member : members) visitor(member);
        visitor(on_push.holder);
    }
    void keep(Object* member) {
        members.emplace_back(member);
        Easy::of(member).is_in_multi = true;
    }
    int64_t record(CURLMcode outcome) { return status = outcome, check_pending_exception(), outcome; }
};

Object* object_of(CURL* handle) {
    Easy* easy = nullptr;
    curl_easy_getinfo(handle, CURLINFO_PRIVATE, &easy);
    return Object::of_native(*easy);
}

Rc<Object> init() { return instantiate(builtin_class<"CurlMultiHandle">()); }

int64_t add_handle(Object* object, Object* member) {
    Multi& multi = Multi::of(object);
    Easy& easy = Easy::of(member);
    easy.check_files();
    const CURLMcode outcome = curl_multi_add_handle(multi.handle(), easy.handle);
    if (outcome == CURLM_OK) easy.prepare(), multi.keep(member);
    return multi.record(outcome);
}

int64_t remove_handle(Object* object, Object* member) {
    Multi& multi = Multi::of(object);
    const CURLMcode outcome = curl_multi_remove_handle(multi.handle(), Easy::of(member).handle);
    if (outcome == CURLM_OK && std::erase(multi.members, member)) Easy::of(member).is_in_multi = false;
    return multi.record(outcome);
}

void close(Object* object) {
    for (const Rc<Object>& member : std::vector(Multi::of(object).members)) remove_handle(object, member);
}

ArrayRc get_handles(Object* object) {
    ArrayRc list;
    for (const Rc<Object>& member : Multi::of(object).members) list.append(member);
    return list;
}

int64_t exec(Object* object, ByReference still_running) {
    Multi& multi = Multi::of(object);
    // A warning may run code that changes the list.
    for (size_t i = 0; i < multi.members.size(); ++i) Easy::of(Rc(multi.members[i])).check_files();
    int running = 0;
    const int64_t outcome = multi.record(curl_multi_perform(multi.handle(), &running));
    return still_running.assign(running), outcome;
}

int64_t select(Object* object, double seconds) {
    constexpr double most = INT_MAX / 1000.0;
    if (!(seconds >= 0 && seconds <= most)) throw_argument_error(2, "must be between 0 and {:f}", most);
    Multi& multi = Multi::of(object);
    int ready = 0;
    flush_output();
    const CURLMcode outcome = curl_multi_wait(multi.handle(), nullptr, 0, static_cast<int>(seconds * 1000), &ready);
    return outcome == CURLM_OK ? ready : (multi.record(outcome), -1);
}

Owned info_read(Object* object, ByReference queued) {
    int left = 0;
    const CURLMsg* message = curl_multi_info_read(Multi::of(object).handle(), &left);
    if (!message) return false;
    Object* member = object_of(message->easy_handle);
    const int result = Easy::of(member).status = message->data.result;
    ArrayRc news = record_of({{"msg", static_cast<int>(message->msg)}, {"result", result}, {"handle", member}});
    return queued.assign(left), news;
}

Rc<String> getcontent(Object* object) {
    Easy& easy = Easy::of(object);
    return easy.options.body == Sink::Result ? easy.result() : nullptr;
}

/// The library frees a handle that is denied, so then its object gets another, in case the script has kept it.
int decide_on_push(CURL* parent, CURL* pushed, size_t count, curl_pushheaders* given, void* state) {
    Multi& multi = *static_cast<Multi*>(state);
    Rc<Object> member;
    bool is_allowed = false;
    run_callback([&] {
        Object* origin = object_of(parent);
        member = Easy::adopt(pushed, &Easy::of(origin));
        ArrayRc headers;
        for (size_t i = 0; i < count; ++i) headers.append(String::make(curl_pushheader_bynum(given, i)));
        is_allowed = to_int(call(Callable(multi.on_push), origin, member, headers)) != CURL_PUSH_DENY;
    });
    if (is_allowed) return multi.keep(member), CURL_PUSH_OK;
    if (!member) return CURL_PUSH_DENY;
    Easy& easy = Easy::of(member);
    easy.set(CURLOPT_VERBOSE, 0L);
    easy.set(CURLOPT_ERRORBUFFER, nullptr);
    easy.handle = curl_easy_init();
    easy.reset();
    return CURL_PUSH_DENY;
}

CURLMcode set_push_callback(Multi& multi, Value value) {
    std::string problem;
    Callable callback = resolve_callback(value, &problem);
    if (!callback)
        throw_argument_as("TypeError", 2, "must be a valid callback for option CURLMOPT_PUSHFUNCTION, {}", problem);
    std::swap(multi.on_push, callback);
    curl_multi_setopt(multi.handle(), CURLMOPT_PUSHDATA, &multi);
    return curl_multi_setopt(multi.handle(), CURLMOPT_PUSHFUNCTION, decide_on_push);
}

bool setopt(Object* object, int64_t option, Value value) {
    Multi& multi = Multi::of(object);
    switch (option) {
    case CURLMOPT_PUSHFUNCTION: return multi.record(set_push_callback(multi, value)) == CURLM_OK;
    case CURLMOPT_PIPELINING:
        if (to_int(value) == CURLPIPE_HTTP1) function_warning("CURLPIPE_HTTP1 is no longer supported");
        [[fallthrough]];
    case CURLMOPT_MAXCONNECTS:
    case CURLMOPT_CHUNK_LENGTH_PENALTY_SIZE:
    case CURLMOPT_CONTENT_LENGTH_PENALTY_SIZE:
    case CURLMOPT_MAX_HOST_CONNECTIONS:
    case CURLMOPT_MAX_PIPELINE_LENGTH:
    case CURLMOPT_MAX_TOTAL_CONNECTIONS:
    case CURLMOPT_MAX_CONCURRENT_STREAMS:
        return multi.record(multi.set(CURLMoption(option), to_int(value))) == CURLM_OK;
    default: multi.status = CURLM_UNKNOWN_OPTION; throw_argument_error(2, "is not a valid cURL multi option");
    }
}

int64_t error_number(Object* object) { return Multi::of(object).status; }
Rc<String> describe_error(int64_t code) { return String::make(curl_multi_strerror(static_cast<CURLMcode>(code))); }

constexpr BuiltinFunction functions[] = {
    function<init>("curl_multi_init(): CurlMultiHandle"),
    function<add_handle>("curl_multi_add_handle(CurlMultiHandle $multi_handle, CurlHandle $handle): int"),
    function<remove_handle>("curl_multi_remove_handle(CurlMultiHandle $multi_handle, CurlHandle $handle): int"),
    function<close>("curl_multi_close(CurlMultiHandle $multi_handle): void"),
    function<get_handles>("curl_multi_get_handles(CurlMultiHandle $multi_handle): array"),
    function<exec>("curl_multi_exec(CurlMultiHandle $multi_handle, &$still_running): int"),
    function<select>("curl_multi_select(CurlMultiHandle $multi_handle, float $timeout = 1.0): int"),
    function<info_read>("curl_multi_info_read(CurlMultiHandle $multi_handle, &$queued_messages = null): array|false"),
    function<getcontent>("curl_multi_getcontent(CurlHandle $handle): ?string"),
    function<setopt>("curl_multi_setopt(CurlMultiHandle $multi_handle, int $option, mixed $value): bool"),
    function<error_number>("curl_multi_errno(CurlMultiHandle $multi_handle): int"),
    function<describe_error>("curl_multi_strerror(int $error_code): ?string"),
};
constexpr ObjectHandlers handlers =
    numbered_handlers<Multi>("Cannot directly construct CurlMultiHandle, use curl_multi_init() instead");
constexpr BuiltinClass classes[] = {opaque_class<Multi>("final class CurlMultiHandle", handlers)};
ZOU_BUILTINS("curl", .functions = functions, .classes = classes);

} // namespace

} // namespace zou::curl
