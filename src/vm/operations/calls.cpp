// Starting and making calls.
#include "vm/calls.h"

#include "runtime/callables.h"
#include "runtime/closure.h"
#include "runtime/conversions.h"
#include "runtime/incomplete_class.h"
#include "runtime/objects.h"
#include "runtime/properties.h"
#include "runtime/symbols.h"
#include "vm/generator.h"
#include "vm/operation.h"
#include "vm/stack.h"
#include "vm/tiering.h"

namespace zou {

namespace {

using enum Opcode;

Owned start(Operation& op, Callable callable) {
    Frame* callee = op.callee();
    // An exception from releasing the operands must not leave a half-started call behind.
    op.keep_operands();
    if (is_temporary(op.at->op1_kind)) release(op.slot(op.at->op1));
    if (is_temporary(op.at->op2_kind)) release(op.slot(op.at->op2));
    check_pending_exception();

    callee->function = callable.function;
    callee->raw_context = callable.context;
    if (op.has_flag(call_flag::has_holder)) callee->holder = callable.holder.leak();
    if (op.has_flag(call_flag::collects_arguments)) callee->slots()[0] = ArrayRc().leak();
    return {};
}

Owned init_function_call(Operation& op) {
    Function*& function = *op.at->cached<Function*>();
    const std::string_view name = op.op2().as_string()->view();
    if (!function) function = find_function(name);
    if (op.at->opcode == INIT_NS_FCALL_BY_NAME) {
        const std::string_view global = name.substr(name.rfind('\\') + 1);
        if (!function) function = find_function(global);
        NamespacedName& slots = namespaced_name_at(op.at);
        if (jit_hooks.outlives_request && !slots.qualified) slots = {function_slot(name), function_slot(global)};
    }
    if (!function) throw_error("Call to undefined function {}()", name);
    return start(op, {function});
}

String* method_name(Operation& op) {
    const Value name = op.op2();
    if (!name.is_string()) throw_error("Method name must be a string");
    return name.as_string();
}

Owned init_method_call(Operation& op) {
    String* name = method_name(op);
    const Value target = op.at->op1_kind == OperandKind::Unused ? Value(op.self()) : op.op1();
    if (!target.is_object()) throw_error("Call to a member function {}() on {}", name->view(), value_name(target));
    Object* object = target.as_object();
    if (is_incomplete(object)) refuse_incomplete(object, "call a method");
    return start(op, bind_method(resolve_method(object->klass, name, op.scope()), name, object));
}

Function* parent_constructor(Class* klass, const Object* self) {
    Function* constructor = klass->magic.constructor;
    if (!constructor) throw_error("Cannot call constructor");
    if (self && self->klass != constructor->scope && constructor->is(modifier::is_private))
        throw_error("Cannot call private {}::__construct()", klass->name->view());
    return constructor;
}

Owned init_static_method_call(Operation& op) {
    Class* klass = op.class_operand(op.at->op1_kind, op.at->op1);
    Object* self = op.frame->context().object();
    String* name = op.at->op2_kind == OperandKind::Unused ? "__construct"_s : method_name(op);
    Function* method = op.at->op2_kind == OperandKind::Unused ? parent_constructor(klass, self)
                                                              : resolve_static_method(klass, name, op.scope(), self);
    if (op.at->op2_kind <= OperandKind::Const && !method->is(modifier::trampoline) && klass->kind != ClassKind::Trait) {
        MemberCache& cache = *op.at->cached<MemberCache>();
        cache.klass = klass;
        cache.method = method;
    }
    if (!method->is(modifier::is_static)) {
        if (!self || !self->klass->is_a(klass))
            throw_error("Non-static method {}() cannot be called statically", method->qualified_name());
        return start(op, bind_method(method, name, self));
    }
    // `self::` and `parent::` pass on what `static` means.
    Class* forwarded = op.at->op1_kind == OperandKind::Unused ? op.frame->context().late_static() : nullptr;
    return start(op, bind_method(method, name, forwarded ? forwarded : klass));
}

Owned init_user_call(Operation& op) {
    std::string error;
    Callable callable = resolve_callback(op.op2(), &error);
    if (!callable)
        throw_type_error("{}(): Argument #1 ($callback) must be a valid callback, {}", op.op1().as_string()->view(),
                         error);
    return start(op, std::move(callable));
}

/// Stands in for a hook that the parent's property lacks. The holder is the property's name.
template <bool sets> ZOU_VM_CALL Value access_backing_value(Frame* frame, const Instruction*) {
    // The access counts as one from the calling hook, and so bypasses the hooks.
    const Owned value = frame->argument_count() ? Owned::adopt(frame->slots()[0]) : Owned();
    Frame* hook = request.frame = frame->caller;
    Object* self = hook->raw_context.object();
    Class* scope = hook->function->scope;
    String* name = frame->holder.as_string();
    try {
        if (frame->argument_count() != sets)
            throw_as("ArgumentCountError", "{}::${}::{}() expects exactly {} argument{}, {} given",
                     scope->parent->name->view(), name->view(), sets ? "set" : "get", int{sets}, sets ? "" : "s",
                     frame->argument_count());
        return (sets ? write_property(self, name, value, scope, false) : read_property(self, name, scope, false))
            .leak();
    } catch (Unwind) {
        return Value::undef();
    }
}

Owned init_parent_hook_call(Operation& op) {
    static const Parameter value{"value"_s};
    static constinit Function stand_ins[] = {{access_backing_value<false>},
                                             {.entry = access_backing_value<true>, .parameters = {&value, 1}}};
    Class* parent = op.scope()->parent;
    if (!parent) throw_error("Cannot use \"parent\" when current class scope has no parent");
    String* name = op.op1().as_string();
    const Property* property = parent->properties.find(name);
    if (!property) throw_error("Undefined property {}::${}", parent->name->view(), name->view());
    if (property->is(modifier::is_private))
        throw_error("Cannot access private property {}::${}", parent->name->view(), name->view());
    const bool sets = op.at->op2 != 0;
    Function* hook = sets ? property->set_hook : property->get_hook;
    return start(op, hook ? Callable{hook, op.self()} : Callable{&stand_ins[sets], op.self(), name});
}

Owned new_object(Operation& op) {
    Class* klass = op.class_operand(op.at->op1_kind, op.at->op1);
    Rc<Object> object = instantiate(klass);
    object->set_flag(Object::destructor_ran); // Until it is sure that the constructor may be called.
    Function* constructor = resolve_constructor(klass, op.scope());
    object->clear_flag(Object::destructor_ran);
    if (!constructor) constructor = missing_constructor();

    MemberCache& cache = *op.at->cached<MemberCache>();
    cache.klass = klass;
    cache.method = constructor;
    start(op, {constructor, object.get()});
    return object;
}

/// Where the callee's frame must be for the call: the one inside a generator's frame has no stack above it.
Frame* frame_on_stack(Operation& op, uint32_t argument_count) {
    Frame* callee = op.callee();
    if (!Generator::owns(op.frame)) return callee;
    void* top = Generator::of(op.frame).stack_top;
    return static_cast<Frame*>(std::memcpy(top, callee, slot_operand(argument_count)));
}

Owned enter(Operation& op, Frame* callee, uint32_t call_info) {
    callee->caller = op.frame;
    callee->call_info = call_info;
    callee->at = nullptr;
    Owned result = Owned::adopt(callee->function->entry(callee, nullptr));
    request.frame = op.frame;
    if (result.is_reference() && !op.has_flag(call_flag::wants_reference)) return result.deref();
    return result;
}

Owned make_call(Operation& op) {
    Frame* callee = op.callee();
    Function* function = callee->function;
    const bool collects = op.has_flag(call_flag::collects_arguments);
    const uint32_t sent = collects ? 1 : op.at->op2 & Frame::count_mask;
    const Owned holder = Owned::adopt(op.has_flag(call_flag::has_holder) ? callee->holder : Value());
    try {
        if (function->is(modifier::deprecated)) report_deprecated_call(function, holder);
        if (function->is(modifier::no_discard) && !op.at->has_result()) report_discarded_result(function, holder);
    } catch (Unwind) {
        for (Value& argument : std::span(callee->slots(), sent)) release(argument);
        throw;
    }
    callee = frame_on_stack(op, sent);
    uint32_t call_info = op.at->op2;
    if (collects) {
        const Owned collected = Owned::adopt(callee->slots()[0]);
        call_info |= place_collected_arguments(callee, collected.as_array());
    }
    return enter(op, callee, call_info);
}

Owned convert_to_closure(Operation& op) {
    const Frame* callee = op.callee();
    const Value holder = op.has_flag(call_flag::has_holder) ? callee->holder : Value();
    const Callable callable{callee->function, callee->context(), Owned::adopt(holder)};
    if (callable.function->is(modifier::trampoline) && op.function()->is(modifier::initializer))
        throw_error("Creating a callable for the magic __callStatic() method is not supported in constant expressions");
    return make_closure(callable);
}

Owned call_frameless(Operation& op) {
    const auto count = static_cast<uint32_t>(op.at->opcode) - static_cast<uint32_t>(FRAMELESS_ICALL_0);
    const Value arguments[] = {op.op1(), op.op2(), count == 3 ? op.data() : Value()};
    Frame* callee = stack_top_above(op.frame);
    callee->function = op.at->cached<Function>();
    for (uint32_t i = 0; i < count; ++i) callee->slots()[i] = retained(arguments[i]);
    return enter(op, callee, count);
}

Owned jump_unless_shadowed(Operation& op) {
    if (!*op.at->cached<Function*>()) op.jump();
    return {};
}

} // namespace

Operation::Body call_operation(Opcode opcode) {
    if (opcode >= INIT_FCALL && opcode <= INIT_NS_FCALL_BY_NAME) return init_function_call;
    if (opcode >= DO_FCALL && opcode <= DO_FCALL_BY_NAME) return make_call;
    if (opcode >= FRAMELESS_ICALL_0 && opcode <= FRAMELESS_ICALL_3) return call_frameless;
    switch (opcode) {
    case INIT_METHOD_CALL: return init_method_call;
    case INIT_STATIC_METHOD_CALL: return init_static_method_call;
    case INIT_DYNAMIC_CALL: return [](Operation& op) { return start(op, resolve_dynamic_call(op.op2())); };
    case INIT_USER_CALL: return init_user_call;
    case INIT_PARENT_PROPERTY_HOOK_CALL: return init_parent_hook_call;
    case NEW: return new_object;
    case CALLABLE_CONVERT: return convert_to_closure;
    case JMP_FRAMELESS: return jump_unless_shadowed;
    default: return nullptr;
    }
}

} // namespace zou
