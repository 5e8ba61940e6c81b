// The slow paths of calling a built-in: counting, defaults, coercion, and their errors.
#include "runtime/builtin_thunk.h"

#include "runtime/builtin_errors.h"
#include "runtime/builtin_registry.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"

namespace zou::binding {

namespace {

void check_count(const Frame* frame) {
    const Function* function = frame->function;
    const uint32_t count = frame->argument_count(), least = function->required_parameters;
    const uint32_t most = function->is(modifier::variadic) ? Frame::count_mask : function->fixed_parameter_count();
    if (count >= least && count <= most) return;
    const uint32_t bound = count < least ? least : most;
    const char* relation = count < least ? "at least" : "at most";
    throw_as("ArgumentCountError", "{}() expects {} {} argument{}, {} given", function->qualified_name(),
             least == most ? "exactly" : relation, bound, bound == 1 ? "" : "s", count);
}

/// What null becomes for a parameter that does not take it, or undef.
Value stand_in_for_null(TypeMask mask) {
    if (mask & type_mask::integer) return 0;
    if (mask & type_mask::floating) return 0.0;
    if (mask & type_mask::string) return String::empty();
    return mask & type_mask::boolean ? Value(false) : Value::undef();
}

[[noreturn]] void refuse_argument(Frame* frame, uint32_t index, const Type& type) {
    // Callbacks are resolved last, but their errors come in the order of the parameters.
    for (uint32_t i = 0; i < index && i < frame->function->fixed_parameter_count(); ++i) {
        if (frame->function->builtin->native->parameters[i] == NativeType::Callable) callable_argument(frame, i);
    }
    const Value given = frame->slots()[index].deref();
    if (type.mask == (type_mask::array | type_mask::object)) throw_argument_type_error(index + 1, "array", given);
    throw_argument_type_error(index + 1, type.to_string(), given);
}

void coerce_argument(Frame* frame, uint32_t index, const Parameter& parameter, NativeType native,
                     ParameterBinding& binding) {
    Value& slot = frame->slots()[index];
    const Type& type = parameter.type;
    if (native == NativeType::Callable || binding.accepts(slot.deref())) return;
    if (native == NativeType::Resource) {
        const bool takes_null = binding.default_value.is_null();
        throw_argument_type_error(index + 1, takes_null ? "resource or null" : "resource", slot);
    }
    if (type.accepts(slot.deref())) {
        if (slot.is_object()) binding.accepted_class = slot.as_object()->klass;
        return;
    }
    if ((type.mask & ~type_mask::null) == type_mask::callable) callable_argument(frame, index);
    if (slot.is_reference()) refuse_argument(frame, index, type);

    const bool strict = has_strict_caller();
    if (!slot.is_null()) {
        if (!type.coerce(slot, strict)) refuse_argument(frame, index, type);
        return;
    }
    const Value stand_in = stand_in_for_null(type.mask);
    if (strict || stand_in.is_undef()) refuse_argument(frame, index, type);
    function_deprecated("Passing null to parameter #{}{} of type {} is deprecated", index + 1,
                        parameter.is(modifier::variadic) ? "" : fmt::format(" (${})", parameter.name->view()),
                        type.to_string());
    replace(slot, stand_in);
}

/// Fills in an argument that named ones skipped.
void fill_skipped(Frame* frame, uint32_t index) {
    const std::string_view text = default_text_of(frame->function, index);
    if (index < frame->function->required_parameters) throw_argument_as("ArgumentCountError", index + 1, "not passed");
    if (text.empty()) {
        throw_argument_as("ArgumentCountError", index + 1,
                          "must be passed explicitly, because the default value is not known");
    }
    frame->slots()[index] = default_value_of(frame->function, index).leak();
}

} // namespace

void bind_arguments(Frame* frame) {
    const Function* function = frame->function;
    const NativeSignature& native = *function->builtin->native;
    const uint32_t count = frame->argument_count(), fixed = function->fixed_parameter_count();
    ParameterBinding* bindings = bindings_of(function, native.parameter_count);
    Value* slots = frame->slots();

    for (uint32_t i = 0; i < count && i < fixed; ++i) {
        if (slots[i].is_undef()) fill_skipped(frame, i);
    }
    check_count(frame);
    for (uint32_t i = 0; i < count; ++i) {
        const uint32_t at = i < fixed ? i : fixed;
        coerce_argument(frame, i, function->parameters[at], native.parameters[at], bindings[at]);
        if (native.parameters[at] == NativeType::Path && slots[i].is_string() &&
            slots[i].as_string()->view().find('\0') != std::string_view::npos) {
            throw_argument_error(i + 1, "must not contain any null bytes");
        }
    }
    if ((frame->call_info & Frame::has_named_extras) &&
        (native.parameters[fixed] != NativeType::ArgumentsWithNames || count < fixed)) {
        throw_as("ArgumentCountError", "{}() does not accept unknown named parameters", function->qualified_name());
    }
    for (uint32_t i = count; i < fixed; ++i) slots[i] = bindings[i].default_value;
}

Value leave(Frame* frame, Value result) noexcept {
    const uint32_t owned = frame->argument_count() + ((frame->call_info & Frame::has_named_extras) != 0);
    frame->call_info &= ~Frame::has_named_extras;
    for (Value& slot : std::span(frame->slots(), owned)) drop(frame, slot);
    request.frame = frame->caller;
    return request.exception ? abandon(result) : result;
}

void destroy_argument(Frame* frame, Counted* dead) noexcept {
    frame->call_info |= Frame::is_leaving_builtin;
    destroy(dead);
}

Value abandon(Value result) noexcept {
    release(result);
    return Value::undef();
}

Callable callable_argument(Frame* frame, uint32_t index) {
    const Value value = frame->slots()[index];
    const bool takes_null = frame->function->parameter_for(index)->type.allows_null();
    if (value.is_undef() || (value.is_null() && takes_null)) return {};
    std::string error;
    Callable callable = resolve_callback(value, &error);
    if (!callable) {
        throw_argument_as("TypeError", index + 1, "must be a valid callback{}, {}", takes_null ? " or null" : "",
                          error);
    }
    return callable;
}

Value absent_result(const Frame* frame) {
    const TypeMask mask = frame->function->return_type.mask;
    const bool is_untyped = !frame->function->return_type.is_present();
    return is_untyped || mask & (type_mask::only_false | type_mask::boolean) ? Value(false) : Value::null();
}

} // namespace zou::binding
