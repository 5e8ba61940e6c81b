// Iterating over Traversable objects.
#include "runtime/conversions.h"
#include "runtime/executor.h"
#include "runtime/objects.h"
#include "runtime/symbols.h"

namespace zou {

namespace {

/// Goes through the methods of the interface Iterator.
class MethodIterator final : public ObjectIterator {
public:
    explicit MethodIterator(Object* object) : object_(object), methods_(object->klass->protocols) {}

    void rewind() override { call_method(object_, methods_.rewind); }
    bool valid() override { return to_bool(call_method(object_, methods_.valid)); }
    Owned current() override { return call_method(object_, methods_.current); }
    Owned key() override { return call_method(object_, methods_.key); }
    void next() override { call_method(object_, methods_.next); }
    void visit_values(ValueVisitor visit) override { visit(object_); }

private:
    Rc<Object> object_;
    const ProtocolMethods& methods_;
};

std::unique_ptr<ObjectIterator> with_id(std::unique_ptr<ObjectIterator> iterator) {
    if (!iterator->id) iterator->id = take_iterator_id();
    return iterator;
}

} // namespace

Rc<Object> iterator_of_aggregate(Object* aggregate) {
    check_stack();
    const Class* klass = aggregate->klass;
    const Owned result = call_method(aggregate, klass->protocols.get_iterator);
    if (!instance_of(result, builtin_class<"Traversable">()) || result.as_object() == aggregate) {
        throw_as("Exception",
                 "Objects returned by {}::getIterator() must be traversable or implement interface Iterator",
                 klass->display_name());
    }
    return result.as_object();
}

std::unique_ptr<ObjectIterator> make_iterator(Object* traversable, bool by_reference) {
    const Class* klass = traversable->klass;
    if (klass->handlers && klass->handlers->iterate) {
        if (auto iterator = klass->handlers->iterate(traversable, by_reference)) return with_id(std::move(iterator));
    }
    if (klass->protocols.get_iterator) return make_iterator(iterator_of_aggregate(traversable), by_reference);
    if (by_reference) throw_error("An iterator cannot be used with foreach by reference");
    return with_id(std::make_unique<MethodIterator>(traversable));
}

Rc<Object> innermost_iterator(Object* traversable) {
    if (!traversable->klass->protocols.get_iterator) return traversable;
    return innermost_iterator(iterator_of_aggregate(traversable));
}

void for_each_in_iterable(Value iterable, FunctionRef<bool(Value key, Value value)> visit) {
    const Owned kept = iterable.deref();
    if (kept.is_array()) {
        for (const auto [key, value] : *kept.as_array()) {
            if (!visit(key.to_value(), value.deref())) return;
        }
        return;
    }
    const std::unique_ptr<ObjectIterator> iterator = make_iterator(kept.as_object(), false);
    for (iterator->rewind(); iterator->valid(); iterator->next()) {
        const Owned value = iterator->current(), key = iterator->key();
        if (!visit(key, value.deref())) return;
    }
}

} // namespace zou
