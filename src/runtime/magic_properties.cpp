#include "runtime/magic_properties.h"

#include "runtime/executor.h"
#include "runtime/lazy_objects.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace zou {

namespace {

struct MagicCall {
    const Function* method;
    Object* object;
    const String* name;

    bool operator==(const MagicCall&) const = default;
};

/// Innermost last, though fibers may end theirs out of order.
[[clang::no_destroy]] constinit std::vector<MagicCall> running;

constexpr Function* MagicMethods::* kinds[] = {&MagicMethods::get, &MagicMethods::set, &MagicMethods::isset,
                                               &MagicMethods::unset};

class RunningMagic {
public:
    RunningMagic(const Function* method, Object* object, const String* name)
        : call_{method, object, name}, is_outermost_(!object->has_flag(Object::in_magic_access)) {
        object->set_flag(Object::in_magic_access);
        running.push_back(call_);
    }
    RunningMagic(const RunningMagic&) = delete;
    ~RunningMagic() {
        const bool is_in_order = running.back() == call_;
        running.erase(std::find(running.rbegin(), running.rend(), call_).base() - 1);
        if (is_outermost_ && is_in_order) call_.object->clear_flag(Object::in_magic_access);
    }

private:
    MagicCall call_;
    bool is_outermost_;
};

bool is_running(const Function* method, const Object* object, const String* name) {
    return object->has_flag(Object::in_magic_access) &&
           std::any_of(running.rbegin(), running.rend(), [&](const MagicCall& call) {
               return call.method == method && call.object == object && call.name->equals(name);
           });
}

} // namespace

bool can_use_magic(const Function* method, const Object* object, const String* name) {
    if (!method || is_running(method, object, name)) return false;
    if (!is_initialized_proxy(object)) [[likely]]
        return true;
    const Object* instance = real_instance_of(object);
    return std::ranges::none_of(kinds, [&](auto kind) {
        return object->klass->magic.*kind == method && is_running(instance->klass->magic.*kind, instance, name);
    });
}

void with_magic_of(const Object* lazy, Object* instance, const String* name, FunctionRef<void()> access) {
    std::optional<RunningMagic> inherited[std::size(kinds)];
    for (size_t i = 0; i < std::size(kinds) && lazy != instance; ++i) {
        const Function* method = instance->klass->magic.*kinds[i];
        if (method && is_running(lazy->klass->magic.*kinds[i], lazy, name))
            inherited[i].emplace(method, instance, name);
    }
    access();
}

Owned call_magic(Function* method, Object* object, String* name, Value value) {
    const Rc<Object> kept_object = object;
    const Rc<String> kept_name = name;
    const RunningMagic call(method, object, name);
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
