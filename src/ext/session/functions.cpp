#include "ext/session/session.h"
#include "ext/standard/serialization.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"
#include "runtime/disabled_functions.h"
#include "runtime/lifecycle.h"
#include "runtime/settings.h"

#include <algorithm>

namespace zou::session {

namespace {

enum Status : int64_t { disabled, none, active };

/// False after a warning. Without cookies, an id may be changed although headers have been sent.
bool can_change(std::string_view what, bool minds_headers = true) {
    if (current->is_active)
        return function_warning("Session {} cannot be changed when a session is active{}", what, current->origin),
               false;
    const std::optional<std::string> sent = minds_headers ? describe_sent_headers() : std::nullopt;
    if (sent) function_warning("Session {} cannot be changed after headers have already been sent{}", what, *sent);
    return !sent;
}

/// Gives the old value, and sets a new one unless that is null.
template <StringLiteral setting, StringLiteral what, bool is_path> Rc<String> exchange_setting(String* value) {
    if (is_path && value && std::strlen(value->data()) != value->size())
        throw_argument_error(1, "must not contain any null bytes");
    if (value && !can_change(what.bytes)) return nullptr;
    Rc<String> old = String::make(setting_text(setting.bytes));
    if (value) change_setting(setting.bytes, value->view());
    return old;
}

Rc<String> session_module_name(String* name) {
    if (name && !can_change("save handler module")) return nullptr;
    if (name && equals_ignoring_case(name->view(), "user")) throw_argument_error(1, "cannot be \"user\"");
    if (name && !equals_ignoring_case(name->view(), "files"))
        return function_warning("Session handler module \"{}\" cannot be found", name->view()), nullptr;
    return exchange_setting<"session.save_handler", "", false>(name);
}

std::optional<int64_t> session_cache_expire(std::optional<int64_t> minutes) {
    const int64_t old = setting_number("session.cache_expire");
    if (minutes && !can_change("cache expiration")) return current->is_active ? std::optional(old) : std::nullopt;
    if (minutes) change_setting("session.cache_expire", std::to_string(*minutes));
    return old;
}

Rc<String> session_id(String* id) {
    if (id && !can_change("ID", setting_flag("session.use_cookies"))) return nullptr;
    Rc<String> old = String::make(current->id ? current->id->data() : "");
    if (id) current->id = id;
    return old;
}

Rc<String> session_create_id(Path prefix) {
    if (prefix.size() > 256) throw_argument_error(1, "cannot be longer than 256 characters");
    if (!prefix.empty() && !is_valid_id(prefix))
        return function_warning("Prefix cannot contain special characters. Only the A-Z, a-z, 0-9, \"-\", and \",\" "
                                "characters are allowed"),
               nullptr;
    const std::shared_ptr<Storage> storage = current->storage();
    if (!current->is_active || storage->is_busy()) return String::concat(prefix, random_id()->view());
    for (int tries = 0; tries < 3; ++tries) {
        const Rc<String> id = storage->create_id();
        if (!storage->can_validate() || !storage->has(id)) return String::concat(prefix, id->view());
    }
    return function_warning("Failed to create new ID"), nullptr;
}

bool session_regenerate_id(bool destroys_old) {
    if (!current->is_active || !current->id)
        return function_warning("Session ID cannot be regenerated when there is no active session"), false;
    if (const std::optional<std::string> sent = describe_sent_headers())
        return function_warning("Session ID cannot be regenerated after headers have already been sent{}", *sent),
               false;
    return current->change_id(destroys_old);
}

bool session_decode(std::string_view data) {
    if (current->is_active && current->variables) return current->import(data);
    return function_warning("Session data cannot be decoded when there is no active session"), false;
}

Rc<String> session_encode() { return current->encoded(); }
bool session_destroy() { return current->destroy(); }
int64_t session_status() { return current->is_active ? active : none; }
template <bool writes> bool finish() { return current->is_active && (current->finish(writes), true); }
bool session_reset() { return current->is_active && (current->load(), true); }

void empty_variables() {
    if (const Rc<Reference> variables = current->variables; variables && variables->value.is_array())
        replace(variables->value, ArrayRc());
}

bool session_unset() { return current->is_active && (empty_variables(), true); }

std::optional<int64_t> session_gc() {
    if (current->is_active) return current->storage()->collect(setting_number("session.gc_maxlifetime"));
    return function_warning("Session cannot be garbage collected when there is no active session"), std::nullopt;
}

/// In the order of the arguments of `session_set_cookie_params`, which has only the first five.
constexpr std::string_view cookie_options[] = {"lifetime", "path",        "domain",  "secure",
                                               "httponly", "partitioned", "samesite"};

bool is_cookie_flag(std::string_view option) {
    return option == "secure" || option == "httponly" || option == "partitioned";
}

ArrayRc session_get_cookie_params() {
    ArrayRc options;
    for (const std::string_view option :
         {"lifetime", "path", "domain", "secure", "partitioned", "httponly", "samesite"}) {
        const std::string name = fmt::format("session.cookie_{}", option);
        options.set(intern(option), option == "lifetime"     ? Owned(setting_number(name))
                                    : is_cookie_flag(option) ? Owned(setting_flag(name))
                                                             : Owned(String::make(setting_text(name))));
    }
    return options;
}

ArrayRc read_cookie_options(const Array* given) {
    ArrayRc options;
    for (const auto [key, value] : *given) {
        const std::string name = key.is_string() ? to_lower(key.as_string()->view()) : "";
        if (std::ranges::count(cookie_options, name)) {
            options.set(intern(name), value.deref());
        } else {
            key.is_int() ? function_warning("Argument #1 ($lifetime_or_options) must contain only string keys")
                         : function_warning("Argument #1 ($lifetime_or_options) contains an unrecognized key \"{}\"",
                                            key.as_string()->view());
        }
    }
    if (options->is_empty()) throw_argument_error(1, "must contain at least 1 valid key");
    return options;
}

bool session_set_cookie_params(Value first, Value path, Value domain, Value is_secure, Value is_http_only) {
    if (!setting_flag("session.use_cookies"))
        return function_warning("Session cookies cannot be used when session.use_cookies is disabled"), false;
    if (!can_change("cookie parameters")) return false;
    ArrayRc options;
    for (uint32_t index = 0; const Value argument : {first, path, domain, is_secure, is_http_only}) {
        if (index > 0 && first.is_array() && !argument.is_null())
            throw_argument_error(index + 1, "must be null when argument #1 ($lifetime_or_options) is an array");
        if (!argument.is_null()) options.set(intern(cookie_options[index]), argument);
        ++index;
    }
    if (first.is_array()) options = read_cookie_options(first.as_array());
    return std::ranges::all_of(cookie_options, [&](std::string_view option) {
        const Value value = options->get(intern(option));
        return value.is_undef() ||
               change_setting(fmt::format("session.cookie_{}", option),
                              to_string(is_cookie_flag(option) ? Value(int64_t{to_bool(value)}) : value)->view());
    });
}

void session_register_shutdown() {
    add_shutdown_function(Callable{builtin_function_even_if_disabled("session_write_close")}, Array::empty());
}

Handlers handlers_of(Object* object) {
    Handlers handlers;
    for (size_t index = 0; const char* name : {"open", "close", "read", "write", "destroy", "gc", "create_sid",
                                               "validateid", "updatetimestamp"}) {
        if (Function* method = object->klass->find_method(name))
            handlers[index] = bind_method(method, method->name, object);
        ++index;
    }
    return handlers;
}

Callable callback_argument(Value value, uint32_t number) {
    std::string error;
    const Callable callback = resolve_callback(value, &error);
    if (!callback) throw_argument_as("TypeError", number, "must be a valid callback, {}", error);
    return callback;
}

bool session_set_save_handler(Value open, Value close, const Callable& read, const Callable& write,
                              const Callable& destroy, const Callable& collect, const Callable& create_id,
                              const Callable& validate, const Callable& touch) {
    const bool is_object = passed_argument_count() <= 2;
    if (is_object && !instance_of(open, builtin_class<"SessionHandlerInterface">()))
        throw_argument_type_error(1, "SessionHandlerInterface", open);
    if (!is_object)
        deprecated("session_set_save_handler(): Providing individual callbacks instead of an object implementing "
                   "SessionHandlerInterface is deprecated");
    if (!is_object && !collect) throw_as("ArgumentCountError", "Wrong parameter count for session_set_save_handler()");
    Handlers handlers = is_object ? handlers_of(open.as_object()) : Handlers{callback_argument(open, 1),
                                                                             callback_argument(close, 2),
                                                                             read,
                                                                             write,
                                                                             destroy,
                                                                             collect,
                                                                             create_id,
                                                                             validate,
                                                                             touch};
    if (!can_change("save handler")) return false;
    // The session is written while the object's own members are still alive.
    if (is_object && (close.is_undef() || to_bool(close)))
        add_shutdown_function(Callable{builtin_function_even_if_disabled("session_register_shutdown")}, Array::empty());
    current->user_storage = make_user_storage(std::move(handlers));
    const Temporarily choosing(current->is_choosing_user_storage, true);
    return change_setting("session.save_handler", "user");
}

bool session_start(Array* options) {
    if (current->is_active)
        return function_notice("Ignoring session_start() because a session is already active{}", current->origin), true;
    if (const std::optional<std::string> sent =
            setting_flag("session.use_cookies") ? describe_sent_headers() : std::nullopt)
        return function_warning("Session cannot be started after headers have already been sent{}", *sent), false;
    bool closes = false;
    for (const auto [key, element] : *options) {
        if (key.is_int()) throw_argument_error(1, "must be of type array with keys as string");
        const std::string_view name = key.as_string()->view();
        const Value value = element.deref();
        if (!value.is_string() && !value.is_int() && !value.is_bool())
            throw_type_error("session_start(): Option \"{}\" must be of type string|int|bool, {} given", name,
                             value_name(value));
        if (name == "read_and_close") {
            closes = to_int(value) != 0;
        } else if (!change_setting(fmt::format("session.{}", name), to_string(value)->view())) {
            function_warning("Setting option \"{}\" failed", name);
        }
    }
    if (!current->start()) return empty_variables(), false;
    if (closes) current->finish(false);
    return true;
}

constexpr BuiltinFunction functions[] = {
    function<exchange_setting<"session.name", "name", true>>("session_name(?string $name = null): string|false"),
    function<session_module_name>("session_module_name(?string $module = null): string|false"),
    function<exchange_setting<"session.save_path", "save path", true>>(
        "session_save_path(?string $path = null): string|false"),
    function<session_id>("session_id(?string $id = null): string|false"),
    function<session_create_id>("session_create_id(string $prefix = \"\"): string|false"),
    function<session_regenerate_id>("session_regenerate_id(bool $delete_old_session = false): bool"),
    function<session_decode>("session_decode(string $data): bool"),
    function<session_encode>("session_encode(): string|false"),
    function<session_destroy>("session_destroy(): bool"),
    function<session_unset>("session_unset(): bool"),
    function<session_gc>("session_gc(): int|false"),
    function<session_get_cookie_params>("session_get_cookie_params(): array"),
    function<finish<true>>("session_write_close(): bool"),
    function<finish<false>>("session_abort(): bool"),
    function<session_reset>("session_reset(): bool"),
    function<session_status>("session_status(): int"),
    function<session_register_shutdown>("session_register_shutdown(): void"),
    alias("session_commit", "session_write_close"),
    function<session_set_save_handler>(
        "session_set_save_handler($open, $close = UNKNOWN, callable $read = UNKNOWN, callable $write = UNKNOWN, "
        "callable $destroy = UNKNOWN, callable $gc = UNKNOWN, ?callable $create_sid = null, ?callable $validate_sid = "
        "null, ?callable $update_timestamp = null): bool"),
    function<exchange_setting<"session.cache_limiter", "cache limiter", false>>(
        "session_cache_limiter(?string $value = null): string|false"),
    function<session_cache_expire>("session_cache_expire(?int $value = null): int|false"),
    function<session_set_cookie_params>(
        "session_set_cookie_params(array|int $lifetime_or_options, ?string $path = null, ?string $domain = null, ?bool "
        "$secure = null, ?bool $httponly = null): bool"),
    function<session_start>("session_start(array $options = []): bool"),
};
constexpr BuiltinConstant constants[] = {
    constant("PHP_SESSION_DISABLED", disabled),
    constant("PHP_SESSION_NONE", none),
    constant("PHP_SESSION_ACTIVE", active),
};
ZOU_BUILTINS("session", .functions = functions, .constants = constants);

} // namespace

} // namespace zou::session
