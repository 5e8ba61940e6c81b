#include "vm/calls.h"

#include "base/permanent.h"
#include "base/scope_exit.h"
#include "runtime/attempt.h"
#include "runtime/builtin_thunk.h"
#include "runtime/callables.h"
#include "runtime/closure.h"
#include "runtime/objects.h"
#include "value/array_passes.h"
#include "value/upcalls.h"
#include "vm/handlers.h"
#include "vm/stack.h"
#include "vm/unwind.h"

#include <unordered_map>

namespace zou {

namespace {

ZOU_VM_CALL Value drop_arguments(Frame* frame, const Instruction*) {
    request.frame = frame;
    frame->at = &leaving_frame;
    for (Value& argument : std::span(frame->slots(), frame->argument_count())) release(argument);
    return request.exception ? Value::undef() : Value::null();
}

ZOU_INLINE Frame* start_frame(Function* function, Context context, Value holder) {
    Frame* frame = stack_top_above(request.frame);
    frame->holder = holder;
    frame->caller = request.frame;
    frame->function = function;
    frame->raw_context = context;
    frame->at = nullptr;
    return frame;
}

ZOU_INLINE Owned run_frame(Frame* frame) {
    Frame* caller = frame->caller;
    const Value result = frame->function->entry(frame, nullptr);
    request.frame = caller;
    return Owned::adopt(result);
}

ZOU_INLINE Owned checked(Owned result) {
    if (result.is_undef()) [[unlikely]]
        throw Unwind{};
    if (result.is_reference()) [[unlikely]]
        return result.deref();
    return result;
}

Owned call_with_collected(Function* function, Context context, Value holder, const Array* arguments) {
    give_up_any_attempt();
    if (function->is(modifier::deprecated)) report_deprecated_call(function, holder);
    const bool is_ready = !function->reference_mask && is_plain_list(arguments);
    ArrayRc collected = is_ready ? const_cast<Array*>(arguments) : Array::empty();
    bool has_names = false;
    for (auto [given_key, argument] : *(is_ready ? Array::empty() : arguments)) {
        if (given_key.is_int() && has_names) throw_error("Cannot use positional argument after named argument");
        const Key key = given_key.is_int() ? Key(collected->size()) : given_key;
        if (key.is_string()) check_named_argument(function, collected, key.as_string());
        has_names = key.is_string();
        collected.set(key, argument_for_callback(function, key, argument));
    }
    check_stack();
    Frame* frame = start_frame(function, context, holder);
    frame->call_info = place_collected_arguments(frame, collected) | Frame::is_dynamic_call;
    collected = {};
    return run_frame(frame);
}

/// Moves the frame's arguments from number `first` on, and its named extras, into an array.
ZOU_INLINE ArrayRc take_arguments(Frame* frame, uint32_t first) {
    const uint32_t count = frame->argument_count();
    ArrayRc array;
    if (count > first) {
        ListWriter list(count - first);
        for (uint32_t i = first; i < count; ++i) list.append(Owned::adopt(frame->slots()[i]));
        array = list.finish();
    }
    if (frame->call_info & Frame::has_named_extras) {
        const Owned named = Owned::adopt(frame->slots()[count]);
        for (auto [name, argument] : *named.as_array()) array.set(name, argument);
    }
    return array;
}

ZOU_COLD Owned try_unusual_call(Function* function, Context context, Value holder, std::span<const Value> arguments) {
    try {
        return call_with_collected(function, context, holder, ArrayRc::list_of(arguments));
    } catch (Unwind) {
        return Owned::adopt(Value::undef());
    }
}

} // namespace

Function* missing_constructor() {
    static constinit Function function{.entry = drop_arguments, .modifiers = modifier::initializer};
    return &function;
}

std::optional<uint32_t> parameter_named(const Function* function, const String* name) {
    for (uint32_t i = 0; i < function->fixed_parameter_count(); ++i)
        if (function->parameters[i].name->equals(name)) return i;
    return std::nullopt;
}

void check_named_argument(const Function* function, const Array* collected, String* name) {
    const std::optional<uint32_t> position = parameter_named(function, name);
    if (!position && !function->is(modifier::variadic)) throw_error("Unknown named parameter ${}", name->view());
    if (collected->contains(Key::verbatim(name)) || (position && collected->contains(*position)))
        throw_error("Named parameter ${} overwrites previous argument", name->view());
}

uint32_t position_of_argument(const Function* function, Key key) {
    if (key.is_int()) return static_cast<uint32_t>(key.as_int());
    return parameter_named(function, key.as_string()).value_or(function->fixed_parameter_count());
}

bool takes_reference(const Function* function, Key key) {
    if (!function->reference_mask) return false;
    const Parameter* parameter = function->parameter_for(position_of_argument(function, key));
    return parameter && parameter->is(modifier::by_reference | modifier::prefers_reference);
}

std::string describe_argument(const Function* function, Key key) {
    const uint32_t position = position_of_argument(function, key);
    if (position >= function->fixed_parameter_count()) return fmt::format("#{}", position + 1);
    return fmt::format("#{} (${})", position + 1, function->parameters[position].name->view());
}

bool accepts_value_too(const Function* function, Key key) {
    return function->parameter_for(position_of_argument(function, key))->is(modifier::prefers_reference);
}

Owned argument_for_callback(const Function* function, Key key, Value value) {
    if (!takes_reference(function, key)) return value.deref();
    if (value.is_reference() || accepts_value_too(function, key)) return value;
    warning("{}(): Argument {} must be passed by reference, value given", function->qualified_name(),
            describe_argument(function, key));
    return Reference::make(value);
}

bool is_plain_list(const Array* array) {
    if (array->is_packed()) return true;
    if (!array->has_list_layout()) return false;
    for (const Value& element : ArrayStorage::list_elements(array))
        if (element.is_reference()) return false;
    return true;
}

uint32_t place_collected_arguments(Frame* callee, const Array* collected) {
    if (collected->size() > most_unchecked_arguments)
        Stack::current()->account(reinterpret_cast<Frame*>(callee->slots() + collected->size() + 1));
    uint32_t count = 0;
    if (collected->has_list_layout() || collected->is_packed()) {
        Value* slot = callee->slots();
        for_each_element(collected,
                         [&](Key, Value argument) __attribute__((always_inline)) { *slot++ = retained(argument); });
        return collected->size();
    }
    ArrayRc extras;
    for (auto [key, argument] : *collected) {
        const std::optional<uint32_t> position =
            key.is_int() ? count : parameter_named(callee->function, key.as_string());
        if (!position) {
            extras.set(key, argument);
            continue;
        }
        while (count <= *position) callee->slots()[count++] = Value::undef();
        callee->slots()[*position] = retained(argument);
    }
    if (extras->is_empty()) return count;
    callee->slots()[count] = extras.leak();
    return count | Frame::has_named_extras;
}

void normalize_arguments(Frame* frame) noexcept {
    Code& code = *frame->function->code;
    const uint32_t count = frame->argument_count();
    const uint32_t fixed = code.fixed_parameter_count;
    Value extras = Value::undef();
    if (count > fixed || (frame->call_info & Frame::has_named_extras)) {
        code.has_seen_extra_arguments = true;
        extras = has_one_extra_argument(frame->function, frame->call_info) ? frame->slots()[fixed]
                                                                           : Value(take_arguments(frame, fixed).leak());
    }
    for (uint32_t i = count; i < fixed; ++i) frame->slots()[i] = Value::undef();
    slot_at(frame, code.extra_arguments_slot()) = extras;
}

ZOU_VM_CALL Value enter_for_first_time(Frame* frame, const Instruction* at) {
    code_of(frame->function);
    frame->function->entry = enter_interpreter;
    [[clang::musttail]] return enter_interpreter(frame, at);
}

ZOU_VM_CALL Value enter_trampoline(Frame* frame, const Instruction*) {
    Array* arguments = take_arguments(frame, 0).leak();
    const Value holder = frame->holder;
    const MagicMethods& magic = frame->function->scope->magic;
    // The frame becomes that of the magic method.
    frame->function = frame->function->is(modifier::is_static) ? magic.call_static : magic.call;
    frame->slots()[0] = retained(holder.is_array() ? holder.as_array()->get(0) : holder.as_object()->slots()[0]);
    frame->slots()[1] = arguments;
    frame->call_info = 2;
    [[clang::musttail]] return frame->function->entry(frame, nullptr);
}

ZOU_VM_CALL Value enter_invoke_method(Frame* frame, const Instruction*) {
    request.frame = frame;
    const Callable closure = callable_of_closure(frame->raw_context.object());
    try {
        if (closure.function->is(modifier::deprecated)) report_deprecated_call(closure.function, closure.holder);
    } catch (Unwind) {
        return binding::leave(frame, {});
    }
    Frame* inner = start_frame(closure.function, closure.context, closure.holder);
    inner->call_info = frame->call_info | Frame::is_dynamic_call;
    const uint32_t count = frame->argument_count() + ((frame->call_info & Frame::has_named_extras) != 0);
    for (uint32_t i = 0; i < count; ++i) inner->slots()[i] = retained(frame->slots()[i]);
    return binding::leave(frame, run_frame(inner).leak());
}

Owned call_from_line(const Unit& unit, uint32_t line, FunctionRef<Owned()> calls) {
    // Backtraces keep the addresses of both.
    [[clang::no_destroy]] static std::unordered_map<const Unit*, Function*> functions;
    [[clang::no_destroy]] static std::unordered_map<uint32_t, Instruction*> lines;
    Function*& function = functions[&unit];
    if (!function) function = Function::make(*unit.main, nullptr);
    Instruction*& at = lines[line];
    if (!at) (at = make_permanent<Instruction>())->extended = line;

    Frame* frame = start_frame(function, {}, {});
    frame->at = at;
    frame->call_info = 0;
    request.frame = frame;
    const ScopeExit leave([frame] { request.frame = frame->caller; });
    return calls();
}

Owned try_call(Function* function, Context context, Value holder, std::span<const Value> arguments) noexcept {
    // PHP code checks the stack itself, but built-ins that call each other do not.
    if (function->reference_mask || function->is(modifier::deprecated) || is_attempting() ||
        (!function->def && needs_attention(stack_top_above(request.frame)))) [[unlikely]]
        return try_unusual_call(function, context, holder, arguments);
    Frame* frame = start_frame(function, context, holder);
    frame->call_info = static_cast<uint32_t>(arguments.size()) | Frame::is_dynamic_call;
    Value* slot = frame->slots();
    for (const Value& argument : arguments) *slot++ = retained(argument.deref());
    return run_frame(frame);
}

Owned call(const Callable& callable, std::span<const Value> arguments) {
    return checked(try_call(callable.function, callable.context, callable.holder, arguments));
}

Owned call_method(Object* object, Function* method, std::span<const Value> arguments) {
    const Rc<Object> held = object;
    const Context context = method->is(modifier::is_static) ? Context(object->klass.get()) : Context(object);
    return checked(try_call(method, context, object, arguments));
}

Owned call_with_array(const Callable& callable, const Array* arguments) {
    return checked(call_with_collected(callable.function, callable.context, callable.holder, arguments));
}

Owned evaluate(const Literal& literal, Class* scope) {
    if (!literal.is_deferred()) return literal.to_value();
    return checked(try_call(Function::shared(*literal.initializer, scope), scope, {}, {}));
}

void call_destructor(Object* object) noexcept {
    Object* interrupted = std::exchange(request.exception, nullptr);
    try_call(object->klass->magic.destructor, object, object, {});
    restore_interrupted_exception(interrupted);
}

} // namespace zou
