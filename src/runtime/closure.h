// Objects of class Closure.
#pragma once

#include "runtime/executor.h"

namespace zou {

/// The object's slots are its static and captured variables, in the order of the function's `statics`; each is undef
/// until bound. A closure of a named function or method has none; one of a trampoline has the method's name.
struct Closure {
    Function* function;
    Context context; ///< The closure owns a count of the object.
    uint64_t slot_count;
};

/// What `function () {}` makes, before it captures anything. A static closure gets no `$this`.
Rc<Object> make_closure(Function* function, Context context);
/// What `f(...)` makes. If the callable is a closure, that closure.
Rc<Object> make_closure(const Callable& callable);
/// A closure of the same code and variables as `original`, but with another function and context.
Rc<Object> rebind_closure(Object* original, Function* function, Context context);
Rc<Object> copy_closure(Object* original);

/// The `__invoke` of this closure, which has its signature.
Function* invoke_method_of(Object* closure);
/// The `Entry` of those methods, which the VM defines.
ZOU_VM_CALL Value enter_invoke_method(Frame* frame, const Instruction*);

inline Callable callable_of_closure(Object* closure) {
    return {closure->native<Closure>().function, closure->native<Closure>().context, closure};
}

} // namespace zou
