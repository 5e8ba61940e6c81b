#include "ext/reflection/lazy_objects.h"

#include "runtime/lazy_objects.h"

namespace zou::reflection {

namespace {

using Self = ClassReflector;

/// `position` is that of the callback among the arguments, from 1. The options follow it.
LazyOptions options_from(const Callable& callback, uint32_t position, int64_t options, bool is_proxy) {
    if (options & ~(skip_initialization_on_serialize | skip_destructor))
        throw_argument_as("ReflectionException", position + 1, "contains invalid flags");
    if (position == 1 && (options & skip_destructor))
        throw_argument_as("ReflectionException", 2, "does not accept ReflectionClass::SKIP_DESTRUCTOR");
    return {callback, request.frame->slots()[position - 1], is_proxy, !(options & skip_initialization_on_serialize)};
}

void reset(Self& self, Object* object, const Callable& callback, int64_t flags, bool is_proxy) {
    checked_instance(self.klass, object);
    LazyOptions options = options_from(callback, 2, flags, is_proxy);
    if (is_uninitialized_lazy(object)) fail("Object is already lazy");
    reset_as_lazy(object, self.klass, std::move(options), !(flags & skip_destructor));
}

Object* instance_or_itself(Object* object) { return is_initialized_proxy(object) ? real_instance_of(object) : object; }

} // namespace

Object* checked_instance(const Class* klass, Object* object) {
    if (!object->klass->is_a(klass)) throw_argument_type_error(1, klass->display_name(), object);
    return object;
}

Rc<Object> new_lazy_ghost(Self& self, const Callable& initializer, int64_t options) {
    return make_lazy_object(self.klass, options_from(initializer, 1, options, false));
}

Rc<Object> new_lazy_proxy(Self& self, const Callable& factory, int64_t options) {
    return make_lazy_object(self.klass, options_from(factory, 1, options, true));
}

void reset_as_lazy_ghost(Self& self, Object* object, const Callable& initializer, int64_t options) {
    reset(self, object, initializer, options, false);
}

void reset_as_lazy_proxy(Self& self, Object* object, const Callable& factory, int64_t options) {
    reset(self, object, factory, options, true);
}

Object* initialize_lazy(Self& self, Object* object) {
    if (is_uninitialized_lazy_object(self, object)) initialize_lazy_object(object);
    return instance_or_itself(object);
}

bool is_uninitialized_lazy_object(Self& self, Object* object) {
    return is_uninitialized_lazy(checked_instance(self.klass, object));
}

Object* mark_lazy_as_initialized(Self& self, Object* object) {
    mark_as_initialized(checked_instance(self.klass, object));
    return instance_or_itself(object);
}

Value get_lazy_initializer(Self& self, Object* object) {
    return is_uninitialized_lazy_object(self, object) ? Value(lazy_options_of(object).initializer_value) : Value();
}

} // namespace zou::reflection
