// SplFixedArray.
#include "ext/core/internal_iterator.h"
#include "ext/spl/containers.h"
#include "runtime/conversions.h"
#include "runtime/elements.h"
#include "value/upcalls.h"

#include <vector>

namespace zou::spl {

namespace {

struct FixedArray {
    ArrayRc items; ///< A list.

    Object* object() { return Object::of_native(*this); }
    void visit(ValueVisitor visitor) const { visitor(items.get()); }
    void copy_from(FixedArray& original) { items = original.items; }
};

int64_t size(FixedArray& self) { return self.items->size(); }

bool set_size(FixedArray& self, int64_t wanted) {
    if (wanted < 0) throw_argument_error(1, "must be greater than or equal to 0");
    const auto count = static_cast<size_t>(wanted);
    if (count > SIZE_MAX / sizeof(Value))
        fatal_error("Possible integer overflow in memory allocation ({} * {} + 0)", count, sizeof(Value));
    if (wanted > size(self)) reserve_memory((count - self.items->size()) * sizeof(Value));
    if (self.items->is_empty()) self.items = ArrayRc::list(count);
    while (size(self) < wanted) self.items.append({});
    std::vector<Owned> dropped; // Their destructors may use the array.
    while (size(self) > wanted) dropped.push_back(self.items.pop());
    return true;
}

void construct(FixedArray& self, int64_t wanted) {
    if (wanted < 0 || self.items->is_empty()) set_size(self, wanted);
}

int64_t to_index(Value offset) {
    if (offset.is_int()) [[likely]]
        return offset.as_int();
    if (offset.is_string())
        if (const std::optional<int64_t> index = parse_canonical_int(offset.as_string()->view())) return *index;
    if (offset.is_null()) throw_error("[] operator not supported for SplFixedArray");
    if (offset.is_bool() || offset.is_float() || offset.is_resource()) return to_key(offset).as_int();
    throw_type_error("Cannot access offset of type {} on SplFixedArray", type_name(offset));
}

int64_t checked_index(FixedArray& self, Value offset) {
    const int64_t index = to_index(offset);
    if (index < 0 || index >= size(self)) throw_as("OutOfBoundsException", "Index invalid or out of range");
    return index;
}

bool offset_exists(FixedArray& self, Value offset) {
    const int64_t index = to_index(offset);
    return !self.items->get(index).is_null_or_undef();
}

Value offset_get(FixedArray& self, Value offset) {
    const int64_t index = checked_index(self, offset);
    return self.items->get(index);
}

void offset_set(FixedArray& self, Value offset, Value value) { self.items.set(checked_index(self, offset), value); }

void offset_unset(FixedArray& self, Value offset) { self.items.set(checked_index(self, offset), {}); }
Array* to_list(FixedArray& self) { return self.items; }

Rc<Object> from_array(Array* array, bool preserves_keys) {
    Rc<Object> object = instantiate(builtin_class<"SplFixedArray">());
    FixedArray& self = object->native<FixedArray>();
    int64_t last = preserves_keys ? -1 : static_cast<int64_t>(array->size()) - 1;
    for (const auto [key, value] : *(preserves_keys ? array : Array::empty())) {
        if (!key.is_int() || key.as_int() < 0)
            throw_as("InvalidArgumentException", "array must contain only positive integer keys");
        last = std::max(last, key.as_int());
    }
    if (last == INT64_MAX) throw_as("InvalidArgumentException", "integer overflow detected");
    set_size(self, last + 1);
    int64_t position = 0;
    for (const auto [key, value] : *array) self.items.set(preserves_keys ? key.as_int() : position++, value.deref());
    return object;
}

/// The elements, then the properties.
ArrayRc view(Object* object) {
    ArrayRc all = object->native<FixedArray>().items;
    for (const ArrayRc members = mangled_properties(object); const auto [name, value] : *members) all.set(name, value);
    return all;
}

void from_data(FixedArray& self, Array* data) {
    if (!self.items->is_empty()) return;
    ArrayRc members;
    for (const auto [key, value] : *data)
        key.is_int() ? void(self.items.append(value.deref())) : members.set(key, value);
    restore_members(self.object(), members);
}

// An older form of serialisation had the elements as properties.
void wake_up(FixedArray& self) {
    if (!self.items->is_empty() || !self.object()->dynamic_properties) return;
    const auto properties = Rc<Array>::adopt(std::exchange(self.object()->dynamic_properties, nullptr));
    for (const auto [name, value] : *properties) self.items.append(value.deref());
}

class FixedArrayIterator final : public ObjectIterator {
public:
    explicit FixedArrayIterator(Object* object) : object_(object) {}

    void rewind() override { index_ = 0; }
    bool valid() override { return index_ < size(object_->native<FixedArray>()); }
    Owned current() override { return offset_get(object_->native<FixedArray>(), index_); }
    Owned key() override { return index_; }
    void next() override { ++index_; }
    void visit_values(ValueVisitor visit) override { visit(object_); }

private:
    Rc<Object> object_;
    int64_t index_ = 0;
};

std::unique_ptr<ObjectIterator> iterate(Object* object, bool by_reference) {
    if (by_reference || object->klass->protocols.get_iterator->def) return nullptr;
    return std::make_unique<FixedArrayIterator>(object);
}

Rc<Object> get_iterator(Object* self) { return make_internal_iterator(std::make_unique<FixedArrayIterator>(self)); }

Value* indexed_cell(Object* object, int64_t index) {
    return object->klass->builtin ? object->native<FixedArray>().items.existing_cell(index) : nullptr;
}

bool has_item(Object* object, Value offset, bool non_empty) {
    Function* exists = object->klass->methods.find("offsetexists"_s);
    if (exists->def) return to_bool(call_method(object, exists, offset));
    const int64_t index = to_index(offset);
    const Value item = object->native<FixedArray>().items->get(index);
    return !item.is_null_or_undef() && (!non_empty || to_bool(item));
}

constexpr ObjectHandlers handlers = handlers_for<FixedArray>(
    {.properties_view = view, .iterate = iterate, .indexed_cell = indexed_cell, .has_element = has_item});

constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(int $size = 0)"),
    method<wake_up>("__wakeup(): tentative void")
        .deprecated(
            "8.4", "this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()"),
    method<view>("__serialize(): array"),
    method<from_data>("__unserialize(array $data): void"),
    method<size>("count(): tentative int"),
    method<to_list>("toArray(): tentative array"),
    function<from_array>("static fromArray(array $array, bool $preserveKeys = true): tentative SplFixedArray"),
    method<size>("getSize(): tentative int"),
    method<set_size>("setSize(int $size): tentative true"),
    method<offset_exists>("offsetExists($index): tentative bool"),
    method<offset_get>("offsetGet($index): tentative mixed"),
    method<offset_set>("offsetSet($index, mixed $value): tentative void"),
    method<offset_unset>("offsetUnset($index): tentative void"),
    method<get_iterator>("getIterator(): Iterator"),
    method<to_list>("jsonSerialize(): array"),
};
constexpr BuiltinClass classes[] = {
    class_with_state<FixedArray>(
        "class SplFixedArray implements IteratorAggregate, ArrayAccess, Countable, JsonSerializable", handlers)
        .with(methods),
};
ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
