// `assert`, and its old options.
#include "runtime/builtin.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"

namespace zou {

namespace {

enum Option : int64_t { Active = 1, Callback, Bail, Warning, Exception };

struct Assertions {
    Owned callback = Value::undef(); ///< Undef until `assert_options` overrides the setting.
    std::string overridden_setting;
};
constexpr RequestLocal<Assertions> assertions;

Owned current_callback() {
    const std::string_view name = setting_text("assert.callback");
    if (!assertions->callback.is_undef() && name == assertions->overridden_setting) return assertions->callback;
    return name.empty() ? Owned() : Owned(String::make(name));
}

void call_callback(Value description) {
    const Owned callback = current_callback();
    if (callback.is_null()) return;
    std::string error;
    const Callable callable = resolve_callback(callback, &error);
    if (!callable) throw_error("Invalid callback {}, {}", callable_name(callback)->view(), error);
    const SourcePosition position = current_position();
    const Value arguments[] = {intern(position.file), position.line, Value(), description};
    call(callable, std::span(arguments).first(description.is_string() ? 4 : 3));
}

bool check_assertion(Value assertion, Value description) {
    if (to_bool(assertion) || settings.assertions <= 0 || !setting_flag("assert.active")) return true;
    if (description.is_object()) throw_object(description.as_object());
    Rc<Object> thrown;
    try {
        call_callback(description);
    } catch (const Unwind&) {
        if (request.exception->is_permanent()) throw;
        thrown = Rc<Object>::adopt(std::exchange(request.exception, nullptr));
    }
    if (setting_flag("assert.exception")) {
        const std::string_view message = description.is_string() ? description.as_string()->view() : "assert(false)";
        const Rc<Object> error = make_exception(builtin_class<"AssertionError">(), message, E_ERROR);
        if (thrown) chain_exception(error, thrown);
        thrown = error;
    } else if (setting_flag("assert.warning")) {
        function_warning("{} failed", description.is_string() ? description.as_string()->view() : "Assertion");
    }
    if (setting_flag("assert.bail")) {
        if (thrown) warning("Uncaught {}\n  thrown", to_string(thrown)->view());
        exit_script(request.exit_status);
    }
    if (thrown) throw_object(thrown);
    return false;
}

Owned assert_options(int64_t option, Value value) {
    if (option < Active || option > Exception) throw_argument_error(1, "must be an ASSERT_* constant");
    if (option == Callback) {
        Owned previous = current_callback();
        if (!value.is_undef()) *assertions = {value, std::string(setting_text("assert.callback"))};
        return previous;
    }
    constexpr std::string_view names[] = {"assert.active", "assert.callback", "assert.bail", "assert.warning",
                                          "assert.exception"};
    const int64_t previous = setting_flag(names[option - Active]);
    if (!value.is_undef()) change_setting(names[option - Active], to_string(value)->view());
    return previous;
}

constexpr BuiltinFunction functions[] = {
    function<check_assertion>("assert(mixed $assertion, Throwable|string|null $description = null): bool"),
    function<assert_options>("assert_options(int $option, mixed $value = UNKNOWN): mixed").deprecated("8.3"),
};

consteval BuiltinConstant option(const char* name, Option value) {
    return constant(name, value).deprecated("8.3", "as assert_options() is deprecated");
}

constexpr BuiltinConstant constants[] = {
    option("ASSERT_ACTIVE", Active),   option("ASSERT_CALLBACK", Callback),   option("ASSERT_BAIL", Bail),
    option("ASSERT_WARNING", Warning), option("ASSERT_EXCEPTION", Exception),
};

constexpr BuiltinClass classes[] = {BuiltinClass("class AssertionError extends Error")};

ZOU_BUILTINS("standard", .functions = functions, .classes = classes, .constants = constants);

} // namespace

} // namespace zou
