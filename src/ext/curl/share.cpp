// Cookies, names and connections that several handles have in common.
#include "ext/curl/easy.h"
#include "runtime/conversions.h"

#include <set>

namespace zou::curl {

namespace {

std::shared_ptr<CURLSH> new_share() {
    return start_library(), std::shared_ptr<CURLSH>(curl_share_init(), curl_share_cleanup);
}

/// The handles that use it own it too, since the library cannot free it before them. It is made for the first of them.
struct Share {
    std::shared_ptr<CURLSH> started;
    std::set<int> waiting_kinds;
    CURLSHcode status = CURLSHE_OK;

    const std::shared_ptr<CURLSH>& handle() {
        if (!started) started = new_share();
        for (const int kind : std::exchange(waiting_kinds, {})) curl_share_setopt(started.get(), CURLSHOPT_SHARE, kind);
        return started;
    }
    CURLSHcode set(CURLSHoption option, int kind) {
        const bool is_sure =
            option == CURLSHOPT_SHARE && kind >= CURL_LOCK_DATA_COOKIE && kind <= CURL_LOCK_DATA_CONNECT;
        if (!started && is_sure) return waiting_kinds.insert(kind), CURLSHE_OK;
        return curl_share_setopt(handle().get(), option, kind);
    }
};

Rc<Object> init() { return instantiate(builtin_class<"CurlShareHandle">()); }

bool setopt(Object* object, int64_t option, Value value) {
    Share& share = object->native<Share>();
    if (option != CURLSHOPT_SHARE && option != CURLSHOPT_UNSHARE) {
        share.status = CURLSHE_BAD_OPTION;
        throw_argument_error(2, "is not a valid cURL share option");
    }
    share.status = share.set(CURLSHoption(option), static_cast<int>(to_int(value)));
    return share.status == CURLSHE_OK;
}

std::set<int64_t> kinds_of_data(const Array* options) {
    if (options->is_empty()) throw_argument_error(1, "must not be empty");
    std::set<int64_t> kinds;
    for (const auto entry : *options) {
        const Value given = entry.value.deref();
        if (given.is_array() || given.is_object() || given.is_resource() ||
            (given.is_string() && !is_digit(*given.as_string()->data())))
            throw_argument_as("TypeError", 1, "must contain only int values, {} given", value_name(given));
        const int64_t kind = *kinds.insert(to_int(given)).first;
        if (kind == CURL_LOCK_DATA_COOKIE)
            throw_argument_error(
                1, "must not contain CURL_LOCK_DATA_COOKIE because sharing cookies across PHP requests is unsafe");
        if (kind < CURL_LOCK_DATA_DNS || kind > CURL_LOCK_DATA_PSL)
            throw_argument_error(1, "must contain only CURL_LOCK_DATA_* constants");
    }
    return kinds;
}

Rc<Object> init_persistent(Array* options) {
    [[clang::no_destroy]] static std::map<std::set<int64_t>, std::shared_ptr<CURLSH>> of_process;
    const std::set<int64_t> kinds = kinds_of_data(options);
    if (!of_process.contains(kinds)) {
        const std::shared_ptr<CURLSH> made = new_share();
        for (const int64_t kind : kinds) {
            if (const CURLSHcode failure = curl_share_setopt(made.get(), CURLSHOPT_SHARE, static_cast<int>(kind)))
                throw_as("Exception", "Could not construct persistent cURL share handle: {}",
                         curl_share_strerror(failure));
        }
        of_process[kinds] = made;
    }
    ArrayRc list;
    for (const int64_t kind : kinds) list.append(kind);
    Rc<Object> object = instantiate(builtin_class<"CurlSharePersistentHandle">());
    object->native<Share>().started = of_process[kinds];
    return write_property(object, "options"_s, list, object->klass, true), object;
}

void leave_to_destructor(Object*) {}
int64_t error_number(Object* object) { return object->native<Share>().status; }
Rc<String> describe_error(int64_t code) { return String::make(curl_share_strerror(static_cast<CURLSHcode>(code))); }

constexpr BuiltinFunction functions[] = {
    function<init>("curl_share_init(): CurlShareHandle"),
    function<init_persistent>("curl_share_init_persistent(array $share_options): CurlSharePersistentHandle"),
    function<setopt>("curl_share_setopt(CurlShareHandle $share_handle, int $option, mixed $value): bool"),
    function<leave_to_destructor>("curl_share_close(CurlShareHandle $share_handle): void")
        .deprecated("8.5", "as it has no effect since PHP 8.0"),
    function<error_number>("curl_share_errno(CurlShareHandle $share_handle): int"),
    function<describe_error>("curl_share_strerror(int $error_code): ?string"),
};
constexpr ObjectHandlers handlers =
    opaque_handlers<Share>("Cannot directly construct CurlShareHandle, use curl_share_init() instead");
constexpr ObjectHandlers persistent_handlers = opaque_handlers<Share>(
    "Cannot directly construct CurlSharePersistentHandle, use curl_share_init_persistent() instead");
constexpr const char* persistent_properties[] = {"public readonly array $options"};
constexpr BuiltinClass classes[] = {
    opaque_class<Share>("final class CurlShareHandle", handlers),
    opaque_class<Share>("final class CurlSharePersistentHandle", persistent_handlers).with(persistent_properties),
};
ZOU_BUILTINS("curl", .functions = functions, .classes = classes);

} // namespace

std::shared_ptr<CURLSH> share_in(Value value) {
    const bool is_share = instance_of(value, builtin_class<"CurlShareHandle">()) ||
                          instance_of(value, builtin_class<"CurlSharePersistentHandle">());
    return is_share ? value.as_object()->native<Share>().handle() : nullptr;
}

} // namespace zou::curl
