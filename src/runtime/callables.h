// Finding what a call means: methods by name, and PHP's callable values.
#pragma once

#include "runtime/executor.h"

namespace zou {

/// The method for `$object->name()` from `scope`, which depends only on the class, the name and the scope.
/// It is the class's trampoline where `__call` steps in. Throws PHP's error if there is none.
Function* resolve_method(Class* klass, String* name, Class* scope);
/// The same for `Class::name()`, where `self` is the caller's `$this`, if any. It refuses abstract methods, but leaves
/// it to the caller to check that a non-static method gets an object.
Function* resolve_static_method(Class* klass, String* name, Class* scope, Object* self);
/// The constructor for `new`, or null if the class has none. Throws if `scope` may not call it.
Function* resolve_constructor(Class* klass, Class* scope);

/// The callable for a method that one of the above found, with the holder that it needs. A static method gets the
/// class of the context. For `$closure->__invoke()` it is the closure itself.
Callable bind_method(Function* method, String* name, Context context);

/// What `$value()` calls, seen from the current frame. Throws PHP's errors for a dynamic call.
Callable resolve_dynamic_call(Value value);
/// A callback as `is_callable` sees it from the current scope. If it is none, the result is empty, and `error` gets
/// the reason, such as `function "f" not found or invalid function name`.
Callable resolve_callback(Value value, std::string* error = nullptr);

/// "f" or "Class::method", as `is_callable` names a value.
Rc<String> callable_name(Value value);
/// The name of the function, or of the missing method that it stands for, given the holder of its call.
String* called_name(const Function* function, Value holder);
/// Whether two callables are the same function, on the same object or class.
bool is_same_callable(const Callable& left, const Callable& right);
/// Whether code in `scope` may call the method.
bool can_call(const Function* method, const Class* scope);

/// Raises the deprecation of a function with `modifier::deprecated`, with the details of its attribute.
void report_deprecated_call(Function* function, Value holder = {});
/// Raises the warning about the unused result of a function with `modifier::no_discard`.
void report_discarded_result(Function* function, Value holder = {});

} // namespace zou
