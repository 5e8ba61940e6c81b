// ArrayObject and ArrayIterator: an array, or an object's public properties, behind an object.
#include "ext/spl/spl.h"
#include "ext/standard/serialization.h"
#include "runtime/elements.h"
#include "runtime/operators.h"

namespace zou::spl {

namespace {

constexpr int64_t std_prop_list = 1, child_arrays_only = 4;

struct Wrapper {
    /// An array; another wrapper, whose elements this one shares; or any other object.
    Owned storage = ArrayRc();
    int64_t flags = 0;
    Class* iterator_class = nullptr;
    Array::Position position = 0;
    uint32_t sorts_running = 0;

    void visit(ValueVisitor visit) const { visit(storage); }
};

bool is_wrapper(Value value) {
    return instance_of(value, builtin_class<"ArrayObject">()) || instance_of(value, builtin_class<"ArrayIterator">());
}

/// The wrapper that has the elements.
Wrapper& owner_of(Wrapper& self) {
    Wrapper* owner = &self;
    while (is_wrapper(owner->storage) && &owner->storage.as_object()->native<Wrapper>() != owner)
        owner = &owner->storage.as_object()->native<Wrapper>();
    return *owner;
}

ArrayRc elements(Wrapper& self) {
    const Value storage = owner_of(self).storage;
    return storage.is_array() ? ArrayRc(storage.as_array()) : visible_properties(storage.as_object(), nullptr);
}

Value& storage_to_change(Wrapper& self) {
    if (owner_of(self).sorts_running) throw_error("Modification of ArrayObject during sorting is prohibited");
    return owner_of(self).storage;
}

Key key_of(Value offset, std::string_view failure) {
    if (offset.is_array() || offset.is_object()) throw_type_error(fmt::runtime(failure), type_name(offset));
    return to_key(offset);
}
Key key_of(Value offset) { return key_of(offset, "Cannot access offset of type {} on ArrayObject"); }

void set_storage(Wrapper& self, Value storage) {
    if (storage.is_object()) {
        const Class* klass = storage.as_object()->klass;
        if (klass->kind == ClassKind::Enum)
            throw_as("InvalidArgumentException", "Enums are not compatible with {}",
                     request.frame->function->scope->name->view());
        function_deprecated("Using an object as a backing array for {} is deprecated, as it allows violating class "
                            "constraints and invariants",
                            request.frame->function->scope->name->view());
        // A ring of wrappers would have no owner.
        for (Value link = storage; is_wrapper(link) && link.as_object() != Object::of_native(self);) {
            const Value next = link.as_object()->native<Wrapper>().storage;
            if (next.is_object() && next.as_object() == link.as_object()) break;
            if (next.is_object() && next.as_object() == Object::of_native(self)) return;
            link = next;
        }
    }
    self.storage = storage;
    self.position = 0;
}

void set_iterator_class(Wrapper& self, String* name) {
    Class* klass = find_or_autoload_class(name->view());
    if (!klass || !klass->is_a(builtin_class<"ArrayIterator">()))
        throw_argument_as("TypeError", passed_argument_count(),
                          "must be a class name derived from ArrayIterator, {} given", name->view());
    self.iterator_class = klass;
}

Class* iterator_class(Wrapper& self) {
    return self.iterator_class ? self.iterator_class : builtin_class<"ArrayIterator">();
}
String* iterator_class_name(Wrapper& self) { return iterator_class(self)->name; }

void construct_iterator(Wrapper& self, Value storage, int64_t flags) {
    set_storage(self, storage);
    self.flags = flags;
}

void construct_array_object(Wrapper& self, Value storage, int64_t flags, String* class_name) {
    if (passed_argument_count() > 2) set_iterator_class(self, class_name);
    construct_iterator(self, storage, flags);
}

bool offset_exists(Wrapper& self, Value offset) {
    return elements(self)->contains(key_of(offset, "Cannot access offset of type {} in isset or empty"));
}

Owned offset_get(Wrapper& self, Value offset) {
    const Key key = key_of(offset);
    const Owned element = elements(self)->get(key);
    if (element.is_undef()) warn_undefined_key(key);
    return element.is_undef() ? Owned() : element;
}

void append(Wrapper& self, Value value) {
    Value& storage = storage_to_change(self);
    if (storage.is_object()) throw_error("Cannot append properties to objects, use ArrayObject::offsetSet() instead");
    if (!ArrayRc::in(storage).append(value)) throw_next_index_occupied();
}

void offset_set(Wrapper& self, Value offset, Value value) {
    if (offset.is_null()) return append(self, value);
    const Key key = key_of(offset);
    Value& storage = storage_to_change(self);
    storage.is_array() ? ArrayRc::in(storage).set(key, value)
                       : void(write_property(storage.as_object(), to_string(key.to_value()), value, nullptr, false));
}

void offset_unset(Wrapper& self, Value offset) {
    const Key key = key_of(offset, "Cannot unset offset of type {} on ArrayObject");
    Value& storage = storage_to_change(self);
    storage.is_array() ? void(ArrayRc::in(storage).remove(key))
                       : unset_property(storage.as_object(), to_string(key.to_value()), nullptr);
}

int64_t count(Wrapper& self) { return elements(self)->size(); }
int64_t flags(Wrapper& self) { return self.flags; }
void set_flags(Wrapper& self, int64_t flags) { self.flags = flags; }

template <StringLiteral function> bool sort_with(Wrapper& self, Arguments arguments) {
    const Rc<Reference> sorted = Reference::make(elements(self));
    Value& storage = storage_to_change(self);
    const Temporarily running(owner_of(self).sorts_running, 1u);
    arguments.empty() ? invoke(function.bytes, sorted) : invoke(function.bytes, sorted, arguments[0]);
    if (storage.is_array()) replace(storage, sorted->value);
    return true;
}
template <StringLiteral function> bool sort_by(Wrapper& self, Value argument) {
    return sort_with<function>(self, {&argument, 1});
}
template <StringLiteral function> bool sort_naturally(Wrapper& self) { return sort_with<function>(self, {}); }

ArrayRc members(Wrapper& self) { return mangled_properties(Object::of_native(self)); }

ArrayRc to_serialized(Wrapper& self) {
    const bool has_iterator_class = Object::of_native(self)->klass->is_a(builtin_class<"ArrayObject">());
    const ArrayRc properties = members(self);
    const Value parts[] = {self.flags, self.storage, properties.get(),
                           self.iterator_class ? Value(self.iterator_class->name) : Value()};
    return ArrayRc::list_of({parts, has_iterator_class ? 4u : 3u});
}

void from_serialized(Wrapper& self, Array* data) {
    const Value storage = data->get(1), class_name = data->get(3);
    if (!data->get(0).is_int() || storage.is_undef() || !data->get(2).is_array() ||
        !(class_name.is_null_or_undef() || class_name.is_string()))
        throw_as("Exception", "Incomplete or ill-typed serialization data");
    if (!storage.is_array() && !storage.is_object())
        throw_as("InvalidArgumentException", "Passed variable is not an array or object");
    construct_iterator(self, storage, data->get(0).as_int());
    restore_properties(Object::of_native(self), data->get(2).as_array());
    if (class_name.is_string()) set_iterator_class(self, class_name.as_string());
}

ArrayRc debug_info(Wrapper& self) {
    ArrayRc info = members(self);
    info.set(private_name(request.frame->function->scope->name->view(), "storage"), self.storage);
    return info;
}

Rc<Object> make_array_iterator(Wrapper& self) {
    Rc<Object> iterator = instantiate(iterator_class(self));
    iterator->native<Wrapper>().storage = Object::of_native(self);
    iterator->native<Wrapper>().flags = self.flags;
    return iterator;
}

ArrayRc exchange(Wrapper& self, Value storage) {
    storage_to_change(self);
    ArrayRc old = elements(self);
    set_storage(self, storage);
    return old;
}

bool valid(Wrapper& self) {
    const ArrayRc array = elements(self);
    return array->seek(self.position) != array->end_position();
}

template <bool gives_key> Owned at_position(Wrapper& self) {
    const ArrayRc array = elements(self);
    const Array::Position position = array->seek(self.position);
    if (position == array->end_position()) return {};
    return gives_key ? array->key_at(position).to_value() : array->value_at(position).deref();
}

void rewind_iterator(Wrapper& self) { self.position = 0; }

void next(Wrapper& self) {
    // Where the current element has been unset, the next one has taken its place, and is skipped as in PHP.
    if (valid(self)) self.position = elements(self)->seek(self.position) + 1;
}

void seek(Wrapper& self, int64_t offset) {
    if (offset < 0 || offset >= count(self))
        throw_as("OutOfBoundsException", "Seek position {} is out of range", offset);
    for (rewind_iterator(self); offset > 0; --offset) next(self);
}

bool has_children(Wrapper& self) {
    const Owned element = at_position<false>(self);
    return element.is_array() || (element.is_object() && !(self.flags & child_arrays_only));
}

Owned children(Wrapper& self) {
    Owned element = at_position<false>(self);
    Class* klass = Object::of_native(self)->klass;
    if (!valid(self) || (element.is_object() && (self.flags & child_arrays_only))) return {};
    return instance_of(element, klass) ? element : Owned(construct_object(klass, element, self.flags));
}

constexpr ObjectHandlers handlers = [] {
    ObjectHandlers made = handlers_for<Wrapper>();
    made.compare = [](Object* a, Object* b) {
        return compare(elements(a->native<Wrapper>()).get(), elements(b->native<Wrapper>()).get());
    };
    made.properties_view = [](Object* object) {
        Wrapper& self = object->native<Wrapper>();
        return self.flags & std_prop_list ? members(self) : elements(self);
    };
    made.element_cell = [](Object* object, Value offset) -> Value* {
        Value& storage = storage_to_change(object->native<Wrapper>());
        if (!storage.is_array() || !object->klass->methods.find("offsetget")->builtin) return nullptr;
        return offset.is_undef() ? ArrayRc::in(storage).append_cell() : &ArrayRc::in(storage).cell(key_of(offset));
    };
    return made;
}();

// The two classes share these, though neither extends the other.
#define ZOU_ARRAY_METHODS                                                                                              \
    method<offset_exists>("offsetExists(mixed $key): tentative bool"),                                                 \
        method<offset_get>("offsetGet(mixed $key): tentative mixed"),                                                  \
        method<offset_set>("offsetSet(mixed $key, mixed $value): tentative void"),                                     \
        method<offset_unset>("offsetUnset(mixed $key): tentative void"),                                               \
        method<append>("append(mixed $value): tentative void"), method<elements>("getArrayCopy(): tentative array"),   \
        method<count>("count(): tentative int"), method<flags>("getFlags(): tentative int"),                           \
        method<set_flags>("setFlags(int $flags): tentative void"),                                                     \
        method<sort_by<"asort">>("asort(int $flags = SORT_REGULAR): tentative true"),                                  \
        method<sort_by<"ksort">>("ksort(int $flags = SORT_REGULAR): tentative true"),                                  \
        method<sort_by<"uasort">>("uasort(callable $callback): tentative true"),                                       \
        method<sort_by<"uksort">>("uksort(callable $callback): tentative true"),                                       \
        method<sort_naturally<"natsort">>("natsort(): tentative true"),                                                \
        method<sort_naturally<"natcasesort">>("natcasesort(): tentative true"),                                        \
        method<to_serialized>("__serialize(): tentative array"),                                                       \
        method<from_serialized>("__unserialize(array $data): tentative void"),                                         \
        method<debug_info>("__debugInfo(): tentative array")

constexpr BuiltinFunction object_methods[] = {
    method<construct_array_object>(
        "__construct(object|array $array = [], int $flags = 0, string $iteratorClass = \"ArrayIterator\")"),
    ZOU_ARRAY_METHODS,
    method<make_array_iterator>("getIterator(): tentative Iterator"),
    method<exchange>("exchangeArray(object|array $array): tentative array"),
    method<set_iterator_class>("setIteratorClass(string $iteratorClass): tentative void"),
    method<iterator_class_name>("getIteratorClass(): tentative string"),
};
constexpr BuiltinFunction iterator_methods[] = {
    method<construct_iterator>("__construct(object|array $array = [], int $flags = 0)"),
    ZOU_ARRAY_METHODS,
    method<rewind_iterator>("rewind(): tentative void"),
    method<at_position<false>>("current(): tentative mixed"),
    method<at_position<true>>("key(): tentative string|int|null"),
    method<next>("next(): tentative void"),
    method<valid>("valid(): tentative bool"),
    method<seek>("seek(int $offset): tentative void"),
};
constexpr BuiltinFunction recursive_methods[] = {
    method<has_children>("hasChildren(): tentative bool"),
    method<children>("getChildren(): tentative ?RecursiveArrayIterator"),
};

constexpr BuiltinConstant constants[] = {constant("STD_PROP_LIST", std_prop_list)};
constexpr BuiltinConstant recursive_constants[] = {constant("CHILD_ARRAYS_ONLY", child_arrays_only)};

constexpr BuiltinClass classes[] = {
    BuiltinClass("class ArrayObject implements IteratorAggregate, ArrayAccess, Countable")
        .with(object_methods)
        .with(constants)
        .with_state<Wrapper>(handlers),
    BuiltinClass("class ArrayIterator implements SeekableIterator, ArrayAccess, Countable")
        .with(iterator_methods)
        .with(constants)
        .with_state<Wrapper>(handlers),
    BuiltinClass("class RecursiveArrayIterator extends ArrayIterator implements RecursiveIterator")
        .with(recursive_methods)
        .with(recursive_constants),
};

ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
