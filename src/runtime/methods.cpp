#include "runtime/methods.h"

#include "base/permanent.h"
#include "runtime/builtin_registry.h"
#include "runtime/callables.h"
#include "runtime/closure.h"
#include "runtime/overloads.h"
#include "runtime/symbols.h"
#include "runtime/visibility.h"

#include <map>

namespace zou {

namespace {

Function* trampoline_for(Function* magic, bool is_static) {
    if (!magic) return nullptr;
    Function*& trampoline = magic->scope->trampolines[is_static];
    if (trampoline) return trampoline;
    trampoline = make_permanent<Function>();
    trampoline->entry = enter_trampoline;
    trampoline->name = magic->name;
    trampoline->scope = magic->scope;
    trampoline->modifiers =
        modifier::is_public | modifier::trampoline | modifier::variadic | (is_static ? modifier::is_static : 0) |
        (magic->modifiers &
         (modifier::is_abstract | modifier::by_reference | modifier::deprecated | modifier::no_discard));
    trampoline->parameters = {
        make_permanent<Parameter>("arguments"_s, modifier::variadic | modifier::optional, Type{type_mask::mixed}), 1};
    return trampoline;
}

/// See `Overloads::instance_forms`.
Function* instance_form_of(Function* method) {
    const Overloads* overloads = overloads_of(method->scope);
    if (!overloads) return method;
    for (const BuiltinFunction& form : overloads->instance_forms) {
        if (form.name() != method->name->view()) continue;
        [[clang::no_destroy]] static std::map<const Function*, Function*> made;
        Function*& function = made[method];
        return function ? function : function = make_builtin_function(form, method->scope);
    }
    return method;
}

[[noreturn]] ZOU_COLD void refuse_call(const Class* klass, const Function* method, String* name, const Class* scope) {
    if (!method) throw_error("Call to undefined method {}::{}()", klass->display_name(), name->data());
    throw_error("Call to {} method {}::{}() from {}", visibility_name(method->modifiers), method->scope->display_name(),
                name->data(), describe_scope(scope));
}

} // namespace

bool can_call(const Function* method, const Class* scope) {
    if (method->is(modifier::is_public) || method->scope == scope) return true;
    return method->is(modifier::is_protected) &&
           is_related((method->prototype ? method->prototype : method)->scope, scope);
}

Function* find_method_from(const Class* klass, const String* name, const Class* scope) {
    Function* method = klass->find_method(name);
    if (method && method->shadows_private && scope && scope != method->scope && klass->is_a(scope)) [[unlikely]] {
        Function* own = scope->find_method(name);
        if (own && own->is(modifier::is_private) && own->scope == scope) return own;
    }
    return method;
}

Function* instance_trampoline(Class* klass) { return trampoline_for(klass->magic.call, false); }

Function* static_call_trampoline(Class* klass, Object* self) {
    if (klass->magic.call && self && self->klass->is_a(klass)) return instance_trampoline(self->klass);
    return trampoline_for(klass->magic.call_static, true);
}

Function* resolve_method(Class* klass, String* name, Class* scope) {
    Function* method = find_method_from(klass, name, scope);
    if (method && can_call(method, scope)) [[likely]]
        return method->is(modifier::is_static) && method->builtin ? instance_form_of(method) : method;
    if (Function* trampoline = instance_trampoline(klass)) return trampoline;
    refuse_call(klass, method, name, scope);
}

Function* resolve_static_method(Class* klass, String* name, Class* scope, Object* self) {
    Function* declared = klass->find_method(name);
    Function* method = declared && can_call(declared, scope) ? declared : static_call_trampoline(klass, self);
    if (!method) refuse_call(klass, declared, name, scope);
    if (method == declared) name = method->name;
    if (method->is(modifier::is_abstract))
        throw_error("Cannot call abstract method {}::{}()", method->scope->display_name(), name->view());
    if (klass->kind == ClassKind::Trait) [[unlikely]] {
        deprecated("Calling static trait method {}::{} is deprecated, it should only be called on a class using the "
                   "trait",
                   klass->display_name(), name->view());
    }
    return method;
}

Function* resolve_constructor(Class* klass, Class* scope) {
    if (klass->handlers && klass->handlers->refuses_new) [[unlikely]]
        throw_new("Error", klass->handlers->refuses_new);
    Function* constructor = klass->magic.constructor;
    if (constructor && !can_call(constructor, scope)) {
        throw_error("Call to {} {}() from {}", visibility_name(constructor->modifiers), constructor->qualified_name(),
                    describe_scope(scope));
    }
    return constructor;
}

Callable bind_method(Function* method, String* name, Context context) {
    if (method->is(modifier::is_static)) context = context.late_static();
    Object* object = context.object();
    const Value self = object ? Value(object) : Value();
    if (method->is(modifier::trampoline)) {
        const Value holder[] = {name, self};
        return {method, context, ArrayRc::list_of(holder)};
    }
    if (object && method->builtin && method == builtin_class<"Closure">()->magic.invoke) [[unlikely]]
        method = invoke_method_of(object);
    return {method, context, self};
}

} // namespace zou
