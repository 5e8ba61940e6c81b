// The life of a CurlHandle, and its transfers.
#include "ext/curl/easy.h"

#include "ext/standard/encodings.h"
#include "runtime/conversions.h"
#include "runtime/output.h"
#include "runtime/settings.h"

namespace zou::curl {

constexpr NumberHandlers casts_to_id{
    .operate = [](Opcode, Value, Value) { return Owned(Value::undef()); },
    .compare = [](Value, Value) { return 1; },
    .cast = [](Object* object, Tag tag) -> Owned {
        if (tag == Tag::Int) return object->id;
        return warning("Object of class {} could not be converted to float", type_name(object)), 1.0;
    },
    .has_text = false,
};

static constinit bool has_started = false;

bool has_library_started() { return has_started; }

void start_library() {
    if (!has_started && !(has_started = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK))
        throw_error("Could not initialize the cURL library");
}

Easy::~Easy() {
    const Silence silence;
    if (handle) curl_easy_cleanup(handle);
    if (log) std::fclose(log);
}

Rc<Object> Easy::adopt(CURL* handle, const Easy* original) {
    Rc<Object> object = instantiate(builtin_class<"CurlHandle">());
    if (original) return of(object).take_over(handle, *original), object;
    of(object).handle = handle;
    return of(object).reset(), object;
}

void Easy::take_over(CURL* copy, const Easy& original) {
    handle = copy;
    options = original.options;
    connect_callbacks();
    if (const Rc<Array> form = options.form) post_form(*this, form);
}

void Easy::copy_from(Easy& original) {
    CURL* copy = curl_easy_duphandle(original.handle);
    if (!copy) throw_new("Exception", "Failed to clone CurlHandle");
    take_over(copy, original);
}

void Easy::visit(ValueVisitor visitor) {
    for (const Callable& known : options.callbacks) visitor(known.holder);
    visitor(options.private_value);
    visit_if_set(visitor, options.form);
}

void Easy::reset() {
    curl_easy_reset(handle);
    Options old = std::exchange(options, {});
    for (auto& [option, owner] : old.lent) {
        if (is_in_multi) retired_.push_back(std::move(owner));
    }
    options.private_value = old.private_value;
    connect_callbacks();
    set(CURLOPT_DNS_CACHE_TIMEOUT, 120L);
    set(CURLOPT_MAXREDIRS, 20L);
    for (const std::string_view setting : {"curl.cainfo", "openssl.cafile"}) {
        if (const std::string path(setting_text(setting)); !path.empty()) set(CURLOPT_CAINFO, path.c_str());
    }
}

CURLcode Easy::lend(CURLoption option, const void* pointer, std::shared_ptr<void> owner) {
    const CURLcode outcome = set(option, pointer);
    retired_.push_back(std::exchange(options.lent[option], std::move(owner)));
    if (!is_in_multi && !running_callbacks) std::exchange(retired_, {});
    return outcome;
}

void Easy::prepare() {
    received.truncate(0);
    result_ = request_text = nullptr;
    status = CURLE_OK;
    message[0] = '\0';
}

void Easy::check_files() {
    constexpr std::pair<File, const char*> names[] = {
        {File::Log, "STDERR"}, {File::Read, "INFILE"}, {File::Header, "WRITEHEADER"}, {File::Write, "FILE"}};
    for (const auto& [which, name] : names) {
        if (!file(which) || file(which)->data) continue;
        file(which) = nullptr;
        if (which == File::Header) options.headers = Sink::Nowhere;
        if (which == File::Write) options.body = Sink::Output;
        function_warning("CURLOPT_{} resource has gone away, resetting to {}", name,
                         which == File::Log ? "stderr" : "default");
    }
}

String* Easy::result() {
    if (!result_) result_ = received.finish();
    if (received.size()) result_ = String::concat(result_->view(), received.finish()->view());
    return result_;
}

namespace {

Rc<Object> init(String* url) {
    start_library();
    CURL* handle = curl_easy_init();
    if (!handle) return function_warning("Could not initialize a new cURL handle"), nullptr;
    Rc<Object> object = Easy::adopt(handle);
    return !url || Easy::of(object).set_option(CURLOPT_URL, url, false) ? object : nullptr;
}

Rc<Object> copy_handle(Object* object) {
    CURL* copy = curl_easy_duphandle(Easy::of(object).handle);
    if (!copy) return function_warning("Cannot duplicate cURL handle"), nullptr;
    return Easy::adopt(copy, &Easy::of(object));
}

bool setopt(Object* object, int64_t option, Value value) { return Easy::of(object).set_option(option, value, false); }

bool setopt_array(Object* object, Array* options) {
    for (const auto [option, value] : *options) {
        if (option.is_string()) throw_argument_error(2, "contains an invalid cURL option");
        if (!Easy::of(object).set_option(option.as_int(), Owned(value.deref()), true)) return false;
    }
    return true;
}

Owned exec(Object* object) {
    Easy& easy = Easy::of(object);
    easy.check_files();
    easy.prepare();
    flush_output();
    easy.status = curl_easy_perform(easy.handle);
    check_pending_exception();
    if (easy.status != CURLE_OK) return false;
    return easy.options.body == Sink::Result ? Owned(easy.result()) : Owned(true);
}

void reset(Object* object) {
    if (Easy::of(object).running_callbacks) throw_error("curl_reset(): Attempt to reset cURL handle from a callback");
    Easy::of(object).reset();
}

void close(Object* object) {
    if (Easy::of(object).running_callbacks) throw_error("curl_close(): Attempt to close cURL handle from a callback");
}

int64_t pause(Object* object, int64_t flags) {
    const CURLcode outcome = curl_easy_pause(Easy::of(object).handle, static_cast<int>(flags));
    return check_pending_exception(), outcome;
}

bool upkeep(Object* object) {
    Easy& easy = Easy::of(object);
    return (easy.status = curl_easy_upkeep(easy.handle)) == CURLE_OK;
}

int64_t error_number(Object* object) { return Easy::of(object).status; }

Rc<String> error_text(Object* object) {
    const Easy& easy = Easy::of(object);
    return String::make(easy.status == CURLE_OK ? "" : *easy.message ? easy.message : curl_easy_strerror(easy.status));
}

Rc<String> describe_error(int64_t code) { return String::make(curl_easy_strerror(static_cast<CURLcode>(code))); }

Rc<String> escape(Object*, String* text) { return encode_url(text); }
Rc<String> unescape(Object*, std::string_view text) { return decode_raw_url(text); }

constexpr BuiltinFunction functions[] = {
    function<init>("curl_init(?string $url = null): CurlHandle|false"),
    function<copy_handle>("curl_copy_handle(CurlHandle $handle): CurlHandle|false"),
    function<setopt>("curl_setopt(CurlHandle $handle, int $option, mixed $value): bool"),
    function<setopt_array>("curl_setopt_array(CurlHandle $handle, array $options): bool"),
    function<exec>("curl_exec(CurlHandle $handle): string|bool"),
    function<reset>("curl_reset(CurlHandle $handle): void"),
    function<close>("curl_close(CurlHandle $handle): void").deprecated("8.5", "as it has no effect since PHP 8.0"),
    function<pause>("curl_pause(CurlHandle $handle, int $flags): int"),
    function<upkeep>("curl_upkeep(CurlHandle $handle): bool"),
    function<error_number>("curl_errno(CurlHandle $handle): int"),
    function<error_text>("curl_error(CurlHandle $handle): string"),
    function<describe_error>("curl_strerror(int $error_code): ?string"),
    function<escape>("curl_escape(CurlHandle $handle, string $string): string|false"),
    function<unescape>("curl_unescape(CurlHandle $handle, string $string): string|false"),
};
constexpr ObjectHandlers handlers =
    numbered_handlers<Easy>("Cannot directly construct CurlHandle, use curl_init() instead");
constexpr BuiltinClass classes[] = {opaque_class<Easy>("final class CurlHandle", handlers)};
ZOU_BUILTINS("curl", .functions = functions, .classes = classes);

} // namespace

} // namespace zou::curl
