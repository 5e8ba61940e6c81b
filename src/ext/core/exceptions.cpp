// Throwable, Exception, Error and their subclasses.
#include "runtime/exceptions.h"

#include "runtime/builtin.h"
#include "runtime/conversions.h"

#include <unordered_set>
#include <vector>

namespace zou {

namespace {

using enum ExceptionSlot;

Class* base_of(Object* exception) { return exception->klass->ancestors[0]; }

/// A subclass may have redeclared, unset or hooked the property, so only a plain value is taken from the slot.
Owned read(Object* exception, ExceptionSlot slot) {
    const Value value = slot_of(exception, slot).deref();
    if (!value.is_undef() && !exception->klass->has_hooks) [[likely]]
        return value;
    return read_property(exception, base_of(exception)->slot_properties[static_cast<size_t>(slot)]->name,
                         base_of(exception), false);
}

void write(Object* exception, ExceptionSlot slot, Value value) {
    Value& cell = slot_of(exception, slot);
    if (!cell.is_undef() && !cell.is_reference() && !exception->klass->has_hooks) [[likely]]
        return replace(cell, value);
    write_property(exception, base_of(exception)->slot_properties[static_cast<size_t>(slot)]->name, value,
                   base_of(exception), false);
}

void construct(Object* self, String* message, int64_t code, Object* previous) {
    if (message->size() != 0 || passed_argument_count() == 1) write(self, Message, message);
    if (code) write(self, Code, code);
    if (previous) write(self, Previous, previous);
}

void construct_error_exception(Object* self, String* message, int64_t code, int64_t severity, String* file,
                               std::optional<int64_t> line, Object* previous) {
    construct(self, message, code, previous);
    write_property(self, "severity"_s, severity, self->klass, false);
    if (file) write(self, File, file);
    if (file || line) write(self, Line, line.value_or(0));
}

/// Drops what unserializing has put in the two properties that have no type.
void wake_up(Object* self) {
    const Value message = slot_of(self, Message).deref(), code = slot_of(self, Code).deref();
    if (!message.is_null_or_undef() && !message.is_string()) unset_property(self, "message"_s, base_of(self));
    if (!code.is_null_or_undef() && !code.is_int()) unset_property(self, "code"_s, base_of(self));
}

void refuse_clone(Object*) { throw_as("Exception", "Cannot clone object using __clone()"); }

Rc<String> get_message(Object* self) { return to_string(read(self, Message)); }
Owned get_code(Object* self) { return read(self, Code); }
Rc<String> get_file(Object* self) { return to_string(read(self, File)); }
int64_t get_line(Object* self) { return to_int(read(self, Line)); }
Owned get_severity(Object* self) { return read_property(self, "severity"_s, self->klass, false); }
Object* get_previous(Object* self) { return previous_of(self); }

Owned get_trace(Object* self) {
    trace_of(self);
    return read(self, Trace);
}

Rc<String> get_trace_as_string(Object* self) { return String::make(trace_to_text(get_trace(self).as_array(), true)); }

std::string describe(Object* exception) {
    const Class* klass = exception->klass;
    std::string message(get_message(exception)->view());
    const bool is_about_call = klass == builtin_class<"TypeError">() || klass == builtin_class<"ArgumentCountError">();
    if (is_about_call && message.find(", called in ") != std::string::npos) message += " and defined";
    const Rc<String> file = get_file(exception);
    const int64_t line = get_line(exception);
    return fmt::format("{}{}{} in {}:{}\nStack trace:\n{}", klass->display_name(), message.empty() ? "" : ": ", message,
                       file->data(), line, get_trace_as_string(exception)->view());
}

/// The whole chain, the earliest exception first.
Rc<String> to_text(Object* self) {
    std::vector<std::string> parts;
    std::unordered_set<Object*> seen;
    for (Rc<Object> link = self; link && seen.insert(link).second; link = previous_of(link))
        parts.push_back(describe(link));
    StringBuilder text;
    for (auto part = parts.rbegin(); part != parts.rend(); ++part) (text += text.size() ? "\n\nNext " : "") += *part;
    Rc<String> result = text.finish();
    write(self, Text, result);
    return result;
}

constexpr BuiltinFunction throwable_methods[] = {
    abstract_method("getMessage(): string"),       abstract_method("getCode()"),
    abstract_method("getFile(): string"),          abstract_method("getLine(): int"),
    abstract_method("getTrace(): array"),          abstract_method("getPrevious(): ?Throwable"),
    abstract_method("getTraceAsString(): string"),
};

constexpr BuiltinFunction methods[] = {
    method<refuse_clone>("private __clone(): void"),
    method<construct>("__construct(string $message = \"\", int $code = 0, ?Throwable $previous = null)"),
    method<wake_up>("__wakeup(): tentative void"),
    method<get_message>("final getMessage(): string"),
    method<get_code>("final getCode()"),
    method<get_file>("final getFile(): string"),
    method<get_line>("final getLine(): int"),
    method<get_trace>("final getTrace(): array"),
    method<get_previous>("final getPrevious(): ?Throwable"),
    method<get_trace_as_string>("final getTraceAsString(): string"),
    method<to_text>("__toString(): string"),
};

// In the order of `ExceptionSlot`.
constexpr const char* properties[] = {
    "protected $message = \"\"",           "private string $string = \"\"", "protected $code = 0",
    "protected string $file = \"\"",       "protected int $line = 0",       "private array $trace = []",
    "private ?Throwable $previous = null",
};

constexpr BuiltinFunction error_exception_methods[] = {
    method<construct_error_exception>("__construct(string $message = \"\", int $code = 0, int $severity = E_ERROR, "
                                      "?string $filename = null, ?int $line = null, ?Throwable $previous = null)"),
    method<get_severity>("final getSeverity(): int"),
};
constexpr const char* error_exception_properties[] = {"protected int $severity = E_ERROR"};

constexpr ObjectHandlers handlers{.construct_state = record_origin};

consteval BuiltinClass base_class(const char* header) {
    return BuiltinClass(header).with(methods).with(properties).with(handlers).with(modifier::not_cloneable);
}

constexpr BuiltinClass classes[] = {
    BuiltinClass("interface Throwable extends Stringable").with(throwable_methods),
    base_class("class Exception implements Throwable"),
    BuiltinClass("class ErrorException extends Exception")
        .with(error_exception_methods)
        .with(error_exception_properties),
    base_class("class Error implements Throwable"),
    BuiltinClass("class CompileError extends Error"),
    BuiltinClass("class ParseError extends CompileError"),
    BuiltinClass("class TypeError extends Error"),
    BuiltinClass("class ArgumentCountError extends TypeError"),
    BuiltinClass("class ValueError extends Error"),
    BuiltinClass("class ArithmeticError extends Error"),
    BuiltinClass("class DivisionByZeroError extends ArithmeticError"),
    BuiltinClass("class UnhandledMatchError extends Error"),
    BuiltinClass("class RequestParseBodyException extends Exception"),
};

ZOU_BUILTINS("Core", .classes = classes);

} // namespace

} // namespace zou
