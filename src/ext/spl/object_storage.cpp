// SplObjectStorage: a map from objects to values.
#include "ext/spl/spl.h"

namespace zou::spl {

namespace {

struct Storage {
    ArrayRc entries; ///< Pairs of an object and its data, by the object's id or by what `getHash` gives.
    Array::Position position = 0;
    int64_t index = 0;

    void visit(ValueVisitor visit) const { visit(entries.get()); }
};

Owned identity_of(Storage& self, Object* object) {
    Object* storage = Object::of_native(self);
    if (storage->klass->methods.find("gethash")->builtin) return object->id;
    Owned hash = invoke(storage, "gethash", object);
    if (!hash.is_string())
        throw_type_error("{}::getHash(): Return value must be of type string, {} returned",
                         storage->klass->name->view(), value_name(hash));
    return hash;
}

Key key_of(const Owned& identity) {
    return identity.is_int() ? Key(identity.as_int()) : Key::verbatim(identity.as_string());
}
Object* object_in(Value pair) { return pair.as_array()->get(0).as_object(); }

Object* require_object(Value value) {
    if (!value.is_object()) throw_argument_type_error(1, "object", value);
    return value.as_object();
}

void rewind_storage(Storage& self) { self.position = self.index = 0; }

void attach(Storage& self, Value object, Value data) {
    const Value pair[] = {require_object(object), data};
    self.entries.set(key_of(identity_of(self, object.as_object())), ArrayRc::list_of(pair));
}

void detach(Storage& self, Value object) {
    self.entries.remove(key_of(identity_of(self, require_object(object))));
    rewind_storage(self);
}

bool contains(Storage& self, Value object) {
    const Owned identity = identity_of(self, require_object(object));
    return self.entries->contains(key_of(identity));
}

Value data_of(Storage& self, Value object) {
    const Owned identity = identity_of(self, require_object(object));
    const Value pair = self.entries->get(key_of(identity));
    if (pair.is_undef()) throw_as("UnexpectedValueException", "Object not found");
    return pair.as_array()->get(1);
}

int64_t add_all(Storage& self, Object* other) {
    for (auto [key, pair] : *ArrayRc(other->native<Storage>().entries))
        attach(self, object_in(pair), pair.as_array()->get(1));
    return self.entries->size();
}

int64_t remove_all(Storage& self, Object* other) {
    for (auto [key, pair] : *ArrayRc(other->native<Storage>().entries)) detach(self, object_in(pair));
    return self.entries->size();
}

int64_t remove_all_except(Storage& self, Object* other) {
    for (auto [key, pair] : *ArrayRc(self.entries))
        if (!contains(other->native<Storage>(), object_in(pair))) detach(self, object_in(pair));
    return self.entries->size();
}

bool valid(Storage& self) {
    return (self.position = self.entries->seek(self.position)) != self.entries->end_position();
}
int64_t key(Storage& self) { return self.index; }
Value info(Storage& self) { return valid(self) ? self.entries->value_at(self.position).as_array()->get(1) : Value(); }
int64_t count(Storage& self, int64_t) { return self.entries->size(); }
Owned hash_of(Storage&, Object* object) { return invoke("spl_object_hash", object); }

void set_info(Storage& self, Value data) {
    if (valid(self)) ArrayRc::in(self.entries.cell_at(self.position)).set(1, data);
}

Object* current(Storage& self) {
    if (!valid(self)) throw_as("RuntimeException", "Called current() on invalid iterator");
    return object_in(self.entries->value_at(self.position));
}

void next(Storage& self) {
    self.position += valid(self);
    ++self.index;
}

void seek(Storage& self, int64_t offset) {
    if (offset < 0 || offset >= self.entries->size())
        throw_as("OutOfBoundsException", "Seek position {} is out of range", offset);
    for (rewind_storage(self); self.index < offset;) next(self);
}

ArrayRc to_serialized(Storage& self) {
    ArrayRc flat;
    for (auto [key, pair] : *self.entries)
        for (auto [index, part] : *pair.as_array()) flat.append(part);
    const ArrayRc members = mangled_properties(Object::of_native(self));
    const Value parts[] = {flat.get(), members.get()};
    return ArrayRc::list_of(parts);
}

void from_serialized(Storage& self, Array* data) {
    if (!data->get(0).is_array() || !data->get(1).is_array())
        throw_as("Exception", "Incomplete or ill-typed serialization data");
    const Array* flat = data->get(0).as_array();
    if (flat->size() % 2) throw_as("Exception", "Odd number of elements");
    for (auto part = flat->begin(); part != flat->end(); ++part) {
        const Value object = (*part).value.deref();
        if (!object.is_object()) throw_as("Exception", "Non-object key");
        attach(self, object, (*++part).value.deref());
    }
    restore_properties(Object::of_native(self), data->get(1).as_array());
}

ArrayRc debug_info(Storage& self) {
    ArrayRc shown;
    for (auto [key, pair] : *self.entries) {
        ArrayRc entry;
        entry.set("obj"_s, object_in(pair));
        entry.set("inf"_s, pair.as_array()->get(1));
        shown.append(std::move(entry));
    }
    ArrayRc info = mangled_properties(Object::of_native(self));
    info.set(private_name("SplObjectStorage", "storage"), std::move(shown));
    return info;
}

constexpr BuiltinFunction methods[] = {
    method<attach>("attach(object $object, mixed $info = null): tentative void")
        .deprecated("8.5", "use method SplObjectStorage::offsetSet() instead"),
    method<detach>("detach(object $object): tentative void")
        .deprecated("8.5", "use method SplObjectStorage::offsetUnset() instead"),
    method<contains>("contains(object $object): tentative bool")
        .deprecated("8.5", "use method SplObjectStorage::offsetExists() instead"),
    method<add_all>("addAll(SplObjectStorage $storage): tentative int"),
    method<remove_all>("removeAll(SplObjectStorage $storage): tentative int"),
    method<remove_all_except>("removeAllExcept(SplObjectStorage $storage): tentative int"),
    method<info>("getInfo(): tentative mixed"),
    method<set_info>("setInfo(mixed $info): tentative void"),
    method<count>("count(int $mode = COUNT_NORMAL): tentative int"),
    method<rewind_storage>("rewind(): tentative void"),
    method<valid>("valid(): tentative bool"),
    method<key>("key(): tentative int"),
    method<current>("current(): tentative object"),
    method<next>("next(): tentative void"),
    method<seek>("seek(int $offset): void"),
    method<contains>("offsetExists($object): tentative bool"),
    method<data_of>("offsetGet($object): tentative mixed"),
    method<attach>("offsetSet($object, mixed $info = null): tentative void"),
    method<detach>("offsetUnset($object): tentative void"),
    method<hash_of>("getHash(object $object): tentative string"),
    method<to_serialized>("__serialize(): tentative array"),
    method<from_serialized>("__unserialize(array $data): tentative void"),
    method<debug_info>("__debugInfo(): tentative array"),
};

constexpr ObjectHandlers handlers = handlers_for<Storage>();

constexpr BuiltinClass classes[] = {
    BuiltinClass("class SplObjectStorage implements Countable, SeekableIterator, ArrayAccess")
        .with(methods)
        .with_state<Storage>(handlers),
};

ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
