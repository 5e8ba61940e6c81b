// SplObjectStorage, a map from objects to values, and MultipleIterator, which keeps its iterators in one.
#include "ext/spl/containers.h"
#include "ext/standard/serialization.h"
#include "runtime/conversions.h"
#include "runtime/operators.h"

namespace zou::spl {

namespace {

/// The two arrays have the same keys: an object's id, or what an overriding `getHash` says.
struct Storage {
    ArrayRc objects, infos; ///< The internal pointer of `objects` is the iterator's position.
    int64_t index = 0;
    int64_t flags = 0; ///< Of MultipleIterator.

    Object* object() { return Object::of_native(*this); }
    bool is_valid() const { return objects->internal_pointer() != objects->end_position(); }
    Key current_key() const { return objects->key_at(objects->internal_pointer()); }

    void visit(ValueVisitor visitor) const {
        visitor(objects.get());
        visitor(infos.get());
    }
    void copy_from(Storage& original) {
        objects = original.objects;
        infos = original.infos;
        flags = original.flags;
        rewind();
    }
    void rewind() {
        if (!objects->is_empty()) objects.set_internal_pointer(0);
        index = 0;
    }

    /// Calls `use` with the key of `member`.
    auto with_key(Object* member, auto use) {
        Function* get_hash = object()->klass->builtin ? nullptr : object()->klass->methods.find("gethash"_s);
        if (!get_hash || !get_hash->def) return use(Key(member->id));
        const Owned hash = call_method(object(), get_hash, member);
        if (!hash.is_string())
            throw_type_error("{}::getHash(): Return value must be of type string, {} returned",
                             object()->klass->display_name(), value_name(hash));
        return use(Key::verbatim(hash.as_string()));
    }
};

bool contains(Storage& self, Object* member) {
    return self.with_key(member, [&](Key key) { return self.objects->contains(key); });
}

void attach(Storage& self, Object* member, Value info) {
    self.with_key(member, [&](Key key) {
        if (!self.objects->contains(key)) self.objects.set(key, member);
        self.infos.set(key, info);
    });
}

void detach(Storage& self, Object* member) {
    self.with_key(member, [&](Key key) {
        const Owned kept[] = {self.objects->get(key), self.infos->get(key)}; // No destructor runs in between.
        self.objects.remove(key);
        self.infos.remove(key);
    });
    self.rewind();
}

/// Visits the entries as they are now, whatever `visit` does to them.
void for_each_entry(const Storage& self, FunctionRef<void(Object* member, Value info)> visit) {
    const ArrayRc objects = self.objects, infos = self.infos;
    for (const auto [key, member] : *objects) visit(member.as_object(), infos->get(key));
}

int64_t size(Storage& self) { return self.objects->size(); }

int64_t add_all(Storage& self, Object* other) {
    for_each_entry(other->native<Storage>(), [&](Object* member, Value info) { attach(self, member, info); });
    self.index = 0;
    return size(self);
}

int64_t remove_all(Storage& self, Object* other) {
    for_each_entry(other->native<Storage>(), [&](Object* member, Value) { detach(self, member); });
    self.rewind();
    return size(self);
}

int64_t remove_all_except(Storage& self, Object* other) {
    for_each_entry(self, [&](Object* member, Value) {
        if (!contains(other->native<Storage>(), member)) detach(self, member);
    });
    self.rewind();
    return size(self);
}

Value get_info(Storage& self) { return self.is_valid() ? self.infos->get(self.current_key()) : Value(); }

void set_info(Storage& self, Value info) {
    if (self.is_valid()) self.infos.set(self.current_key(), info);
}

int64_t count(Storage& self, int64_t) { return size(self); }
void rewind(Storage& self) { self.rewind(); }
bool valid(Storage& self) { return self.is_valid(); }
int64_t key(Storage& self) { return self.index; }

Value current(Storage& self) {
    if (!self.is_valid()) throw_as("RuntimeException", "Called current() on invalid iterator");
    return self.objects->value_at(self.objects->internal_pointer());
}

void next(Storage& self) {
    if (self.is_valid()) self.objects.set_internal_pointer(self.objects->internal_pointer() + 1);
    ++self.index;
}

void seek(Storage& self, int64_t position) {
    if (position < 0 || position >= size(self))
        throw_as("OutOfBoundsException", "Seek position {} is out of range", position);
    if (position < self.index) self.rewind();
    while (self.index < position) next(self);
}

Object* object_argument(Value value) {
    if (!value.is_object()) throw_argument_type_error(1, "object", value);
    return value.as_object();
}

Value info_of(Storage& self, Value member) {
    return self.with_key(object_argument(member), [&](Key key) { return self.infos->get(key); });
}

bool offset_exists(Storage& self, Value member) { return contains(self, object_argument(member)); }
void offset_set(Storage& self, Value member, Value info) { attach(self, object_argument(member), info); }
void offset_unset(Storage& self, Value member) { detach(self, object_argument(member)); }

Value offset_get(Storage& self, Value member) {
    const Value info = info_of(self, member);
    if (info.is_undef()) throw_as("UnexpectedValueException", "Object not found");
    return info;
}

Owned get_hash(Storage&, Object* member) { return call_builtin("spl_object_hash", member); }

Rc<String> serialize(Storage& self) {
    StringBuilder out;
    serialize_together([&] {
        (out += "x:") += serialize_value(size(self))->view();
        for_each_entry(self, [&](Object* member, Value info) {
            (out += serialize_value(member)->view()) += ',';
            (out += serialize_value(info)->view()) += ';';
        });
        (out += "m:") += serialize_value(saved_members(self.object()).get())->view();
    });
    return out.finish();
}

void read_parts(Storage& self, std::string_view text) {
    if (text.empty()) return;
    SerializedReader reader(text);
    reader.expect("x:");
    int64_t count = reader.value(Tag::Int).as_int();
    if (count < 0) reader.fail();
    for (; count > 0; --count) {
        const Owned member = reader.value(Tag::Object);
        attach(self, member.as_object(), reader.accept(',') ? reader.value() : Owned());
        reader.expect(";");
    }
    reader.expect("m:");
    restore_members(self.object(), reader.value(Tag::Array).as_array());
}

void unserialize(Storage& self, std::string_view text) {
    unserialize_together([&] { read_parts(self, text); });
}

ArrayRc to_data(Storage& self) {
    ArrayRc pairs;
    for_each_entry(self, [&](Object* member, Value info) {
        pairs.append(member);
        pairs.append(info);
    });
    return list_of({pairs.get(), saved_members(self.object()).get()});
}

void from_data(Storage& self, Array* data) {
    if (!starts_with_fields(data, {Tag::Array, Tag::Array})) throw_ill_typed_data();
    const Array* pairs = data->get(0).as_array();
    if (pairs->size() % 2) throw_as("Exception", "Odd number of elements");
    for (auto at = pairs->begin(); at != pairs->end(); ++at) {
        const Value member = (*at).value.deref();
        if (!member.is_object()) throw_as("Exception", "Non-object key");
        attach(self, member.as_object(), (*++at).value.deref());
    }
    restore_members(self.object(), data->get(1).as_array());
}

ArrayRc debug_view(Storage& self) {
    ArrayRc entries;
    for_each_entry(self, [&](Object* member, Value info) {
        ArrayRc entry;
        entry.set("obj"_s, member);
        entry.set("inf"_s, info);
        entries.append(std::move(entry));
    });
    return debug_info(self.object(), "SplObjectStorage", {{"storage", entries.get()}});
}

int compare_storages(Object* left, Object* right) {
    if (left->klass.get() != right->klass.get() ||
        !is_equal(left->native<Storage>().infos.get(), right->native<Storage>().infos.get()))
        return 1;
    return compare_properties(left, right);
}

constexpr int64_t need_all = 1, keys_associative = 2;

int64_t get_flags(Storage& self) { return self.flags; }
void set_flags(Storage& self, int64_t flags) { self.flags = flags; }

void attach_iterator(Storage& self, Object* iterator, Value info) {
    for (const auto [key, other] : *self.infos)
        if (!info.is_null() && is_identical(info, other)) throw_as("InvalidArgumentException", "Key duplication error");
    attach(self, iterator, info);
}

template <Function* ProtocolMethods::* step> void step_all(Storage& self) {
    for_each_entry(self, [](Object* iterator, Value) { call_method(iterator, iterator->klass->protocols.*step); });
}

bool is_valid(Object* iterator) { return call_method(iterator, iterator->klass->protocols.valid).is_true(); }

bool all_valid(Storage& self) {
    const bool needs_all = self.flags & need_all;
    for (const ArrayRc iterators = self.objects; const auto [key, iterator] : *iterators)
        if (is_valid(iterator.as_object()) != needs_all) return !needs_all;
    return needs_all && size(self) > 0;
}

template <Function* ProtocolMethods::* part> ArrayRc collect(Storage& self) {
    const std::string_view name = part == &ProtocolMethods::key ? "key" : "current";
    if (size(self) == 0) throw_as("RuntimeException", "Called {}() on an invalid iterator", name);
    ArrayRc parts;
    for_each_entry(self, [&](Object* iterator, Value info) {
        const bool has_part = is_valid(iterator);
        if (!has_part && (self.flags & need_all))
            throw_as("RuntimeException", "Called {}() with non valid sub iterator", name);
        Owned value = has_part ? call_method(iterator, iterator->klass->protocols.*part) : Owned();
        if (!(self.flags & keys_associative)) return void(parts.append(std::move(value)));
        if (info.is_null()) throw_as("InvalidArgumentException", "Sub-Iterator is associated with NULL");
        parts.set(info.is_int() ? Key(info.as_int()) : Key(info.as_string()), std::move(value));
    });
    return parts;
}

constexpr ObjectHandlers handlers = handlers_for<Storage>({.compare = compare_storages});

constexpr BuiltinFunction storage_methods[] = {
    method<attach>("attach(object $object, mixed $info = null): tentative void")
        .deprecated("8.5", "use method SplObjectStorage::offsetSet() instead"),
    method<detach>("detach(object $object): tentative void")
        .deprecated("8.5", "use method SplObjectStorage::offsetUnset() instead"),
    method<contains>("contains(object $object): tentative bool")
        .deprecated("8.5", "use method SplObjectStorage::offsetExists() instead"),
    method<add_all>("addAll(SplObjectStorage $storage): tentative int"),
    method<remove_all>("removeAll(SplObjectStorage $storage): tentative int"),
    method<remove_all_except>("removeAllExcept(SplObjectStorage $storage): tentative int"),
    method<get_info>("getInfo(): tentative mixed"),
    method<set_info>("setInfo(mixed $info): tentative void"),
    method<count>("count(int $mode = COUNT_NORMAL): tentative int"),
    method<rewind>("rewind(): tentative void"),
    method<valid>("valid(): tentative bool"),
    method<key>("key(): tentative int"),
    method<current>("current(): tentative object"),
    method<next>("next(): tentative void"),
    method<seek>("seek(int $offset): void"),
    method<unserialize>("unserialize(string $data): tentative void"),
    method<serialize>("serialize(): tentative string"),
    method<offset_exists>("offsetExists($object): tentative bool"),
    method<offset_get>("offsetGet($object): tentative mixed"),
    method<offset_set>("offsetSet($object, mixed $info = null): tentative void"),
    method<offset_unset>("offsetUnset($object): tentative void"),
    method<get_hash>("getHash(object $object): tentative string"),
    method<to_data>("__serialize(): tentative array"),
    method<from_data>("__unserialize(array $data): tentative void"),
    method<debug_view>("__debugInfo(): tentative array"),
};
constexpr BuiltinFunction multiple_methods[] = {
    method<set_flags>("__construct(int $flags = MultipleIterator::MIT_NEED_ALL | MultipleIterator::MIT_KEYS_NUMERIC)"),
    method<get_flags>("getFlags(): tentative int"),
    method<set_flags>("setFlags(int $flags): tentative void"),
    method<attach_iterator>("attachIterator(Iterator $iterator, string|int|null $info = null): tentative void"),
    method<detach>("detachIterator(Iterator $iterator): tentative void"),
    method<contains>("containsIterator(Iterator $iterator): tentative bool"),
    method<size>("countIterators(): tentative int"),
    method<step_all<&ProtocolMethods::rewind>>("rewind(): tentative void"),
    method<all_valid>("valid(): tentative bool"),
    method<collect<&ProtocolMethods::key>>("key(): tentative array"),
    method<collect<&ProtocolMethods::current>>("current(): tentative array"),
    method<step_all<&ProtocolMethods::next>>("next(): tentative void"),
    method<debug_view>("__debugInfo(): tentative array"),
};
constexpr BuiltinConstant multiple_constants[] = {constant("MIT_NEED_ANY", 0), constant("MIT_NEED_ALL", need_all),
                                                  constant("MIT_KEYS_NUMERIC", 0),
                                                  constant("MIT_KEYS_ASSOC", keys_associative)};
constexpr BuiltinClass classes[] = {
    class_with_state<Storage>(
        "class SplObjectStorage implements Countable, SeekableIterator, Serializable, ArrayAccess", handlers)
        .with(storage_methods),
    class_with_state<Storage>("class MultipleIterator implements Iterator")
        .with(multiple_methods)
        .with(multiple_constants),
};
ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
