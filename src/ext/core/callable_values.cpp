#include "ext/core/callable_values.h"

#include "runtime/callables.h"
#include "runtime/objects.h"
#include "runtime/symbols.h"

namespace zou {

Owned callable_to_value(const Callable& callable) {
    if (!callable) return {};
    if (instance_of(callable.holder, builtin_class<"Closure">())) return callable.holder;
    if (!callable.function->scope) return callable.function->name;
    Object* object = callable.context.object();
    if (object && callable.function == object->klass->magic.invoke) return object;
    const Value pair[] = {object ? Value(object) : Value(callable.context.late_static()->name),
                          called_name(callable.function, callable.holder)};
    return ArrayRc::list_of(pair);
}

} // namespace zou
