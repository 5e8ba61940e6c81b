// Calling and registering callbacks.
#include "ext/core/calls.h"

#include "runtime/builtin.h"
#include "runtime/callables.h"
#include "runtime/lifecycle.h"

namespace zou {

ArrayRc to_argument_array(ArgumentsWithNames arguments) {
    ArrayRc all = ArrayRc::list_of(arguments.positional);
    if (arguments.named) {
        for (const auto [name, value] : *arguments.named) all.set(name, value);
    }
    return all;
}

Owned call_forwarding(const Callable& callable, ArgumentsWithNames arguments) {
    return arguments.named ? call_with_array(callable, to_argument_array(arguments))
                           : call(callable, arguments.positional);
}

namespace {

Owned call_user_func_array(const Callable& callback, Array* arguments) { return call_with_array(callback, arguments); }

/// The callback with the caller's meaning of `static`, if that is a subclass of the class it names.
Callable with_late_static(Callable callback) {
    const Frame* caller = request.frame->caller;
    Class* late_static = caller ? caller->context().late_static() : nullptr;
    const Class* named = callback.context.object() ? nullptr : callback.context.late_static();
    if (late_static && named && late_static->is_a(named)) callback.context = late_static;
    return callback;
}

Owned forward_static_call(const Callable& callback, Arguments arguments) {
    if (!current_scope()) throw_error("Cannot call forward_static_call() when no class scope is active");
    return call(with_late_static(callback), arguments);
}

Owned forward_static_call_array(const Callable& callback, Array* arguments) {
    return call_with_array(with_late_static(callback), arguments);
}

bool has_callable_form(Value value) {
    if (!value.is_array()) return value.is_string() || (value.is_object() && value.as_object()->klass->magic.invoke);
    const Array* pair = value.as_array();
    return pair->size() == 2 && (pair->get(0).is_string() || pair->get(0).is_object()) && pair->get(1).is_string();
}

bool is_callable(Value value, bool syntax_only, ByReference name) {
    const bool result = syntax_only ? has_callable_form(value) : static_cast<bool>(resolve_callback(value));
    if (name) name.assign(callable_name(value));
    return result;
}

void register_shutdown_function(const Callable& callback, Arguments arguments) {
    add_shutdown_function(callback, ArrayRc::list_of(arguments));
}

bool register_tick_function(const Callable& callback, Arguments arguments) {
    add_tick_function(callback, ArrayRc::list_of(arguments));
    return true;
}

constexpr BuiltinFunction functions[] = {
    function<call_forwarding>("call_user_func(callable $callback, mixed ...$args): mixed"),
    function<call_user_func_array>("call_user_func_array(callable $callback, array $args): mixed"),
    function<forward_static_call>("forward_static_call(callable $callback, mixed ...$args): mixed"),
    function<forward_static_call_array>("forward_static_call_array(callable $callback, array $args): mixed"),
    function<is_callable>("is_callable(mixed $value, bool $syntax_only = false, &$callable_name = null): bool")
        .repeatable(),
    function<register_shutdown_function>("register_shutdown_function(callable $callback, mixed ...$args): void"),
    function<register_tick_function>("register_tick_function(callable $callback, mixed ...$args): bool"),
    function<remove_tick_function>("unregister_tick_function(callable $callback): void"),
};

ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
