// The classes of the attributes that the language defines.
#include "runtime/builtin.h"

namespace zou {

namespace {

void set(Object* self, String* name, Value value) { write_property(self, name, value, self->klass, false); }

void construct_plain(Object*) {}
void construct_attribute(Object* self, int64_t flags) { set(self, "flags"_s, flags); }
void construct_no_discard(Object* self, Value message) { set(self, "message"_s, message); }
void construct_sensitive_value(Object* self, Value value) { set(self, "value"_s, value); }

void construct_deprecated(Object* self, Value message, Value since) {
    set(self, "message"_s, message);
    set(self, "since"_s, since);
}

Owned get_sensitive_value(Object* self) { return read_property(self, "value"_s, self->klass, false); }
ArrayRc show_nothing(Object*) { return {}; }

constexpr BuiltinFunction plain_methods[] = {method<construct_plain>("__construct()")};

constexpr BuiltinFunction attribute_methods[] = {
    method<construct_attribute>("__construct(int $flags = Attribute::TARGET_ALL)")};
constexpr const char* attribute_properties[] = {"public int $flags"};
constexpr BuiltinConstant attribute_constants[] = {
    constant("TARGET_CLASS", 1),     constant("TARGET_FUNCTION", 2),        constant("TARGET_METHOD", 4),
    constant("TARGET_PROPERTY", 8),  constant("TARGET_CLASS_CONSTANT", 16), constant("TARGET_PARAMETER", 32),
    constant("TARGET_CONSTANT", 64), constant("TARGET_ALL", 127),           constant("IS_REPEATABLE", 128),
};

constexpr BuiltinFunction deprecated_methods[] = {
    method<construct_deprecated>("__construct(?string $message = null, ?string $since = null)")};
constexpr const char* deprecated_properties[] = {"public readonly ?string $message", "public readonly ?string $since"};

constexpr BuiltinFunction no_discard_methods[] = {method<construct_no_discard>("__construct(?string $message = null)")};
constexpr const char* no_discard_properties[] = {"public readonly ?string $message"};

constexpr BuiltinFunction sensitive_value_methods[] = {
    method<construct_sensitive_value>("__construct(mixed $value)"),
    method<get_sensitive_value>("getValue(): mixed"),
    method<show_nothing>("__debugInfo(): array"),
};
constexpr const char* sensitive_value_properties[] = {"private readonly mixed $value"};
constexpr ObjectHandlers sensitive_value_handlers{.properties_view = show_nothing};

constexpr Modifiers strict = modifier::forbids_dynamic_properties;

constexpr BuiltinClass classes[] = {
    BuiltinClass("final class Attribute").with(attribute_methods).with(attribute_properties).with(attribute_constants),
    BuiltinClass("final class ReturnTypeWillChange").with(plain_methods),
    BuiltinClass("final class AllowDynamicProperties").with(plain_methods),
    BuiltinClass("final class SensitiveParameter").with(plain_methods).with(strict),
    BuiltinClass("final class SensitiveParameterValue")
        .with(sensitive_value_methods)
        .with(sensitive_value_properties)
        .with(sensitive_value_handlers)
        .with(strict | modifier::not_serializable),
    BuiltinClass("final class Override").with(plain_methods).with(strict),
    BuiltinClass("final class Deprecated").with(deprecated_methods).with(deprecated_properties).with(strict),
    BuiltinClass("final class NoDiscard").with(no_discard_methods).with(no_discard_properties).with(strict),
    BuiltinClass("final class DelayedTargetValidation").with(strict),
};

ZOU_BUILTINS("Core", .classes = classes);

} // namespace

} // namespace zou
