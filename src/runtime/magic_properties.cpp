#include "runtime/magic_properties.h"

#include "base/scope_exit.h"
#include "runtime/executor.h"

#include <algorithm>
#include <vector>

namespace zou {

namespace {

struct MagicCall {
    const Function* method;
    const Object* object;
    const String* name;

    bool operator==(const MagicCall&) const = default;
};

/// Innermost last, though fibers may end theirs out of order.
[[clang::no_destroy]] constinit std::vector<MagicCall> running;

} // namespace

bool can_use_magic(const Function* method, const Object* object, const String* name) {
    if (!method || !object->has_flag(Object::in_magic_access)) return method != nullptr;
    return std::none_of(running.rbegin(), running.rend(), [&](const MagicCall& call) {
        return call.method == method && call.object == object && call.name->equals(name);
    });
}

Owned call_magic(Function* method, Object* object, String* name, Value value) {
    const Rc<Object> kept_object = object;
    const Rc<String> kept_name = name;
    const bool is_outermost = !object->has_flag(Object::in_magic_access);
    const MagicCall call{method, object, name};
    object->set_flag(Object::in_magic_access);
    running.push_back(call);
    const ScopeExit finish([&] {
        const bool is_in_order = running.back() == call;
        running.erase(std::find(running.rbegin(), running.rend(), call).base() - 1);
        if (is_outermost && is_in_order) object->clear_flag(Object::in_magic_access);
    });
    const Value arguments[] = {name, value};
    return call_keeping_reference(object, method, {arguments, value.is_undef() ? 1u : 2u});
}

Owned call_keeping_reference(Object* object, Function* method, std::span<const Value> arguments) {
    const Rc<Object> kept = object;
    Owned result = try_call(method, object, object, arguments);
    if (result.is_undef()) throw Unwind{};
    return result;
}

} // namespace zou
