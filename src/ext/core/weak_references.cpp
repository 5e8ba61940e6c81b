// WeakReference and WeakMap.
#include "ext/core/internal_iterator.h"
#include "runtime/builtin.h"
#include "runtime/object_store.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <vector>

namespace zou {

namespace {

struct WeakReference {
    Object* target;
};

struct WeakMap {
    ArrayRc entries; ///< By the ids of the keys. It is never shared.
};

/// Who points weakly at one object.
struct Holders {
    WeakReference* reference = nullptr;
    std::map<WeakMap*, uint64_t> maps; ///< Each with the number of its entry, for the order of release.
};

struct Registry {
    std::unordered_map<const Object*, Holders> by_target;
    uint64_t entries_made = 0;
};
constexpr RequestLocal<Registry> registry;

/// Nothing is released until no holder knows the target, since a destructor may look.
void forget(Object* target) {
    target->clear_flag(Object::weakly_referenced);
    const Holders holders = std::move(registry->by_target.extract(target).mapped());
    if (holders.reference) holders.reference->target = nullptr;
    std::vector<std::pair<uint64_t, WeakMap*>> maps;
    for (const auto [map, number] : holders.maps) maps.emplace_back(number, map);
    std::ranges::sort(maps);
    std::vector<Owned> values;
    for (const auto [number, map] : maps) {
        values.emplace_back(map->entries->find(target->id));
        map->entries.remove(target->id);
    }
}

Holders& holders_of(Object* target) {
    forget_weak_target = forget;
    target->set_flag(Object::weakly_referenced);
    return registry->by_target[target];
}

void note_entry(Object* key, WeakMap& map) { holders_of(key).maps.emplace(&map, registry->entries_made++); }

Rc<Object> create_reference(Object* target) {
    if (WeakReference* existing = holders_of(target).reference) return Object::of_native(*existing);
    Rc<Object> reference = instantiate(builtin_class<"WeakReference">());
    holders_of(target).reference = &(reference->native<WeakReference>() = {target});
    return reference;
}

Object* get_target(WeakReference& self) { return self.target; }

void refuse_construction(Object*) {
    throw_error("Direct instantiation of WeakReference is not allowed, use WeakReference::create instead");
}

void destroy_reference(Object* reference) {
    if (Object* target = reference->native<WeakReference>().target) holders_of(target).reference = nullptr;
}

ArrayRc view_reference(Object* reference) {
    Object* target = reference->native<WeakReference>().target;
    ArrayRc view;
    view.set("object"_s, target ? Value(target) : Value());
    return view;
}

WeakMap& map_of(Object* object) { return object->native<WeakMap>(); }
Object* key_object(Key key) { return object_store.find(static_cast<uint32_t>(key.as_int())); }

Object* as_key(Value key) {
    if (!key.is_object()) throw_type_error("WeakMap key must be an object");
    return key.as_object();
}

Value* existing_cell(Object* map, Value key) {
    if (key.is_undef()) throw_error("Cannot append to WeakMap");
    const Object* target = as_key(key);
    Value* cell = map_of(map).entries.existing_cell(target->id);
    if (!cell) throw_error("Object {}#{} not contained in WeakMap", target->klass->display_name(), target->id);
    return cell;
}

Value offset_get(Object* self, Value key) { return existing_cell(self, key)->deref(); }
bool offset_exists(WeakMap& self, Value key) { return !self.entries->get(as_key(key)->id).is_null_or_undef(); }
int64_t count(WeakMap& self) { return self.entries->size(); }

void offset_set(WeakMap& self, Value key, Value value) {
    Object* target = as_key(key);
    if (!self.entries->contains(target->id)) note_entry(target, self);
    self.entries.set(target->id, value);
}

void offset_unset(WeakMap& self, Value key) {
    Object* target = as_key(key);
    if (!self.entries->contains(target->id)) return;
    holders_of(target).maps.erase(&self);
    self.entries.remove(target->id);
}

void clear_map(Object* object) {
    const ArrayRc entries = std::exchange(map_of(object).entries, {});
    for (const auto [key, value] : *entries) holders_of(key_object(key)).maps.erase(&map_of(object));
}

void clone_map(Object* from, Object* to) {
    for (const auto [key, value] : *map_of(from).entries) {
        note_entry(key_object(key), map_of(to));
        map_of(to).entries.set(key, decay(value));
    }
}

ArrayRc view_map(Object* object) {
    ArrayRc view;
    for (const auto [key, value] : *map_of(object).entries) {
        ArrayRc entry;
        entry.set("key"_s, key_object(key));
        entry.set("value"_s, value);
        view.append(std::move(entry));
    }
    return view;
}

class WeakMapIterator final : public ObjectIterator {
public:
    WeakMapIterator(Object* map, bool by_reference) : map_(map), by_reference_(by_reference) {}

    void rewind() override { cursor_.position_in(entries()) = 0; }
    bool valid() override { return position() != entries()->end_position(); }
    Owned key() override { return valid() ? Value(key_object(entries()->key_at(position()))) : Value(); }
    void visit_values(ValueVisitor visit) override { visit(map_); }

    Owned current() override {
        if (!valid()) return {};
        Value& cell = entries().cell_at(position());
        return by_reference_ ? Value(Reference::wrap(cell)) : cell.deref();
    }
    void next() override {
        if (valid()) ++position();
    }

private:
    ArrayRc& entries() const { return map_of(map_).entries; }
    Array::Position& position() {
        Array::Position& at = cursor_.position_in(entries());
        return at = entries()->seek(at);
    }

    Rc<Object> map_;
    bool by_reference_;
    ArrayCursor cursor_;
};

std::unique_ptr<ObjectIterator> iterate_map(Object* map, bool by_reference) {
    return std::make_unique<WeakMapIterator>(map, by_reference);
}

Rc<Object> get_iterator(Object* self) { return make_internal_iterator(iterate_map(self, false)); }

constexpr BuiltinFunction reference_methods[] = {
    method<refuse_construction>("__construct()"),
    function<create_reference>("static create(object $object): WeakReference"),
    method<get_target>("get(): ?object"),
};

constexpr ObjectHandlers reference_handlers{
    .construct_state = [](Object* object) { object->native<WeakReference>() = {}; },
    .destroy_state = destroy_reference,
    .debug_view = view_reference,
};

constexpr BuiltinFunction map_methods[] = {
    method<offset_get>("offsetGet($object): mixed"),
    method<offset_set>("offsetSet($object, mixed $value): void"),
    method<offset_exists>("offsetExists($object): bool"),
    method<offset_unset>("offsetUnset($object): void"),
    method<count>("count(): int"),
    method<get_iterator>("getIterator(): Iterator"),
};

constexpr ObjectHandlers map_handlers{
    .construct_state = [](Object* object) { new (&map_of(object)) WeakMap; },
    .destroy_state = clear_map,
    .clone_state = clone_map,
    .clear_state = clear_map,
    .iterate = iterate_map,
    .visit_weak_entries =
        [](Object* object, FunctionRef<void(Object*, Value)> visit) {
            for (const auto [key, value] : *map_of(object).entries) visit(key_object(key), value);
        },
    .element_cell = existing_cell,
    .debug_view = view_map,
};

constexpr Modifiers closed = modifier::forbids_dynamic_properties | modifier::not_serializable;

constexpr BuiltinClass classes[] = {
    BuiltinClass("final class WeakReference")
        .with(reference_methods)
        .with_state<WeakReference>(reference_handlers)
        .with(closed),
    BuiltinClass("final class WeakMap implements ArrayAccess, Countable, IteratorAggregate")
        .with(map_methods)
        .with_state<WeakMap>(map_handlers)
        .with(closed),
};

ZOU_BUILTINS("Core", .classes = classes);

} // namespace

} // namespace zou
