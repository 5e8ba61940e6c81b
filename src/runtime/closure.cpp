#include "runtime/closure.h"

#include "base/permanent.h"
#include "runtime/objects.h"
#include "runtime/symbols.h"

#include <unordered_map>

namespace zou {

namespace {

ZOU_INLINE Rc<Object> allocate_closure(Function* function, Context context, uint32_t slot_count) {
    if (Object* self = context.object()) {
        if (function->is(modifier::is_static)) {
            context = self->klass.get();
        } else {
            retain(self);
        }
    }
    Object* closure = allocate_object(builtin_class<"Closure">(), slot_count);
    closure->native<Closure>() = {function, context, slot_count};
    for (uint32_t i = 0; i < slot_count; ++i) new (closure->slots() + i) Value(Value::undef());
    return Rc<Object>::adopt(closure);
}

} // namespace

Rc<Object> make_closure(Function* function, Context context) {
    return allocate_closure(function, context, function->def->statics.size());
}

Rc<Object> make_closure(const Callable& callable) {
    if (instance_of(callable.holder, builtin_class<"Closure">())) {
        Object* closure = callable.holder.as_object();
        if (closure->native<Closure>().function == callable.function || callable.function->entry == enter_invoke_method)
            return closure;
    }
    const bool is_trampoline = callable.function->is(modifier::trampoline);
    Rc<Object> closure = allocate_closure(callable.function, callable.context, is_trampoline);
    if (is_trampoline) closure->slots()[0] = retained(callable.holder.as_array()->get(0));
    return closure;
}

Rc<Object> rebind_closure(Object* original, Function* function, Context context) {
    const auto count = static_cast<uint32_t>(original->native<Closure>().slot_count);
    Rc<Object> closure = allocate_closure(function, context, count);
    for (uint32_t i = 0; i < count; ++i) closure->slots()[i] = retained(decay(original->slots()[i]));
    return closure;
}

Function* invoke_method_of(Object* closure) {
    [[clang::no_destroy]] static std::unordered_map<const Function*, Function*> methods;
    const Function* code = closure->native<Closure>().function;
    Function*& method = methods[code];
    if (method) return method;
    const Modifiers kept = code->modifiers & (modifier::by_reference | modifier::variadic | modifier::deprecated);
    return method = make_permanent<Function>(Function{.entry = enter_invoke_method,
                                                      .reference_mask = code->reference_mask,
                                                      .name = "__invoke"_s,
                                                      .scope = closure->klass,
                                                      .modifiers = modifier::is_public | kept,
                                                      .required_parameters = code->required_parameters,
                                                      .parameters = code->parameters,
                                                      .return_type = code->return_type});
}

Rc<Object> copy_closure(Object* original) {
    return rebind_closure(original, original->native<Closure>().function, original->native<Closure>().context);
}

} // namespace zou
