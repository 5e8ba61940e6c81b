// ArrayObject, ArrayIterator and RecursiveArrayIterator.
#include "base/scope_exit.h"
#include "ext/spl/array_wrapper.h"
#include "ext/standard/serialization.h"
#include "runtime/closure.h"
#include "runtime/conversions.h"
#include "runtime/operators.h"

namespace zou::spl {

namespace {

using Self = ArrayWrapper;

constexpr int64_t public_flags = 0xffff;
/// Marks, in serialised forms, a wrapper of its own properties.
constexpr int64_t wraps_itself = 0x100'0000;

Class* iterator_class_argument(uint32_t number, std::string_view name) {
    Class* klass = find_or_autoload_class(name);
    if (!klass || !klass->is_a(builtin_class<"ArrayIterator">()))
        throw_argument_as("TypeError", number, "must be a class name derived from ArrayIterator, {} given", name);
    return klass;
}

void construct_iterator(Self& self, Value wrapped, int64_t flags) {
    if (passed_argument_count() == 0) return;
    self.wrap(wrapped);
    self.flags = flags & public_flags;
    if (Self* inner = Self::of(wrapped); inner && passed_argument_count() == 1) self.flags = inner->flags;
}

void construct(Self& self, Value wrapped, int64_t flags, std::string_view iterator_class) {
    if (passed_argument_count() > 2) self.iterator_class = iterator_class_argument(3, iterator_class);
    construct_iterator(self, wrapped, flags);
}

Value or_null(Value value) { return value.is_undef() ? Value() : value; }

bool offset_exists(Self& self, Value key) { return !self.find(key, Access::Quiet).is_undef(); }
Value offset_get(Self& self, Value key) { return or_null(self.find(key, Access::Read)); }
void offset_set(Self& self, Value key, Value value) { replace(self.cell(key.is_null() ? Value::undef() : key), value); }
void offset_unset(Self& self, Value key) { self.remove(key); }

void append(Self& self, Value value) {
    if (self.wrapped_object())
        throw_error("Cannot append properties to objects, use {}::offsetSet() instead",
                    request.frame->function->scope->display_name());
    call_method(self.object(), self.object()->klass->protocols.offset_set, Value(), value);
}

ArrayRc get_array_copy(Self& self) {
    return self.wrapped_object() ? with_canonical_keys(self.elements()) : self.elements();
}
int64_t count(Self& self) { return self.count(); }
int64_t get_flags(Self& self) { return self.flags; }
void set_flags(Self& self, int64_t flags) { self.flags = flags & public_flags; }

template <class... A> bool sort_with(Self& self, std::string_view function, const A&... arguments) {
    if (!find_builtin_function(function)) throw_error("Cannot call method {0} when function {0} is disabled", function);
    const Rc<Reference> elements = Reference::make(self.elements());
    ++self.running_sorts;
    const ScopeExit done([&] { --self.running_sorts; });
    call_builtin(function, elements, arguments...);
    if (elements->value.is_array()) self.replace_elements(elements->value.as_array());
    return true;
}

template <StringLiteral function> bool sort_by_flags(Self& self, int64_t flags) {
    return sort_with(self, function.bytes, flags);
}
template <StringLiteral function> bool sort_naturally(Self& self) { return sort_with(self, function.bytes); }
template <StringLiteral function> bool sort_by_callback(Self& self, const Callable& callback) {
    return sort_with(self, function.bytes, make_closure(callback));
}

int64_t saved_flags(const Self& self) { return self.flags | (self.storage.is_undef() ? wraps_itself : 0); }

Rc<String> serialize(Self& self) {
    StringBuilder out;
    serialize_together([&] {
        (out += "x:") += serialize_value(saved_flags(self))->view();
        if (!self.storage.is_undef()) (out += serialize_value(self.storage)->view()) += ';';
        (out += "m:") += serialize_value(saved_members(self.object()).get())->view();
    });
    return out.finish();
}

void read_parts(Self& self, std::string_view text) {
    if (text.empty()) return;
    self.check_not_sorting();
    SerializedReader reader(text);
    reader.expect("x:");
    const int64_t flags = reader.value(Tag::Int).as_int();
    self.flags = flags & public_flags;
    if (flags & wraps_itself) {
        self.storage = Value::undef();
    } else {
        if (!reader.at('a') && !reader.at('O') && !reader.at('C') && !reader.at('r')) reader.fail();
        const Owned wrapped = reader.value();
        if (!wrapped.is_array() && !wrapped.is_object()) reader.fail();
        self.wrap(wrapped);
        reader.expect(";");
    }
    reader.expect("m:");
    restore_members(self.object(), reader.value(Tag::Array).as_array());
}

void unserialize(Self& self, std::string_view text) {
    unserialize_together([&] { read_parts(self, text); });
}

ArrayRc to_data(Self& self) {
    const bool has_own_class = self.iterator_class && self.iterator_class != builtin_class<"ArrayIterator">();
    return list_of({saved_flags(self), or_null(self.storage), saved_members(self.object()).get(),
                    has_own_class ? Value(self.iterator_class->name) : Value()});
}

void from_data(Self& self, Array* data) {
    const Value wrapped = data->get(1), class_name = data->get(3);
    if (!starts_with_fields(data, {Tag::Int, Tag::Undef, Tag::Array}) ||
        !(class_name.is_null_or_undef() || class_name.is_string()))
        throw_ill_typed_data();
    self.flags = data->get(0).as_int() & public_flags;
    if (data->get(0).as_int() & wraps_itself)
        self.storage = Value::undef();
    else if (wrapped.is_array() || wrapped.is_object())
        self.wrap(wrapped);
    else
        throw_as("InvalidArgumentException", "Passed variable is not an array or object");
    restore_members(self.object(), data->get(2).as_array());
    if (!class_name.is_string()) return;
    Class* klass = find_or_autoload_class(class_name.as_string()->view());
    if (!klass || !klass->is_a(builtin_class<"ArrayIterator">()))
        throw_as("InvalidArgumentException", "Cannot deserialize ArrayObject with iterator class '{}'; {}",
                 class_name.as_string()->view(),
                 klass ? "this class does not implement the Iterator interface" : "no such class exists");
    self.iterator_class = klass;
}

ArrayRc debug_view(Self& self) {
    if (self.storage.is_undef()) return mangled_properties(self.object());
    return debug_info(self.object(), self.object()->klass->protocols.get_iterator ? "ArrayObject" : "ArrayIterator",
                      {{"storage", self.storage}});
}

Class* iterator_class_of(const Self& self) {
    return self.iterator_class ? self.iterator_class : builtin_class<"ArrayIterator">();
}
String* get_iterator_class(Self& self) { return iterator_class_of(self)->name; }
void set_iterator_class(Self& self, std::string_view name) { self.iterator_class = iterator_class_argument(1, name); }

Rc<Object> get_iterator(Self& self) {
    Rc<Object> iterator = instantiate(iterator_class_of(self));
    iterator->native<Self>().storage = self.object();
    iterator->native<Self>().flags = self.flags;
    return iterator;
}

ArrayRc exchange_array(Self& self, Value wrapped) {
    self.check_not_sorting();
    ArrayRc old = get_array_copy(self);
    self.wrap(wrapped);
    if (const Self* inner = Self::of(wrapped)) self.flags |= inner->flags;
    return old;
}

void rewind(Self& self) { self.rewind(); }
Owned current(Self& self) { return or_null(self.current_value()); }
Owned key(Self& self) { return self.current_key(); }
void next(Self& self) { self.next(); }
bool valid(Self& self) { return self.is_valid(); }

void seek(Self& self, int64_t position) {
    if (position >= 0) self.rewind();
    for (int64_t i = 0; i < position && self.is_valid(); ++i) self.next();
    if (position < 0 || !self.is_valid())
        throw_as("OutOfBoundsException", "Seek position {} is out of range", position);
}

bool has_children(Self& self) {
    const Owned value = self.current_value();
    return value.is_array() || (value.is_object() && !(self.flags & Self::child_arrays_only));
}

Rc<Object> get_children(Self& self) {
    const Owned value = self.current_value();
    if (value.is_undef() || (value.is_object() && (self.flags & Self::child_arrays_only))) return nullptr;
    Class* klass = self.object()->klass;
    return instance_of(value, klass) ? Rc<Object>(value.as_object()) : construct_object(klass, value, self.flags);
}

class WrapperIterator final : public ObjectIterator {
public:
    WrapperIterator(Object* object, bool by_reference) : object_(object), by_reference_(by_reference) {}

    void rewind() override { self().rewind(); }
    bool valid() override { return self().is_valid(); }
    Owned current() override {
        if (!by_reference_) return spl::current(self());
        const Owned name = key();
        if (Object* owner = self().wrapped_object(); owner && name.is_string()) {
            const PropertyPlace place = find_property_place(owner, name.as_string(), nullptr, Access::Write);
            if (!place.cell)
                throw_error("Cannot acquire reference to readonly property {}::${}", owner->klass->display_name(),
                            name.as_string()->view());
            prepare_place_for_write(place, op_flag::by_reference);
            return Reference::wrap(*place.cell);
        }
        return Reference::wrap(self().cell(name));
    }
    Owned key() override { return self().current_key(); }
    void next() override { self().next(); }
    void visit_values(ValueVisitor visit) override { visit(object_); }

private:
    Self& self() const { return object_->native<Self>(); }

    Rc<Object> object_;
    bool by_reference_;
};

std::unique_ptr<ObjectIterator> iterate(Object* object, bool by_reference) {
    if (object->klass->protocols.get_iterator || overrides_iteration(object->klass)) return nullptr;
    return std::make_unique<WrapperIterator>(object, by_reference);
}

int compare_wrappers(Object* left, Object* right) {
    const int order = compare(left->native<Self>().elements().get(), right->native<Self>().elements().get());
    return order != 0 ? order : left->klass.get() == right->klass.get() ? compare_properties(left, right) : 1;
}

ArrayRc properties_view(Object* object) {
    Self& self = object->native<Self>();
    return self.flags & Self::standard_property_list ? mangled_properties(object) : self.elements();
}

Value* element_cell(Object* object, Value key) {
    return object->klass->protocols.offset_get->def ? nullptr : &object->native<Self>().cell(key);
}

// `isset` looks at the value, which `offsetExists` does not.
bool has_element(Object* object, Value key, bool non_empty) {
    const ProtocolMethods& methods = object->klass->protocols;
    if (methods.offset_exists->def) {
        if (!to_bool(call_method(object, methods.offset_exists, key))) return false;
        if (!non_empty) return true;
        if (methods.offset_get->def) return to_bool(call_method(object, methods.offset_get, key));
    }
    const Value value = object->native<Self>().find(key, Access::Quiet);
    if (value.is_undef() || !non_empty) return !value.is_null_or_undef();
    return methods.offset_get->def ? to_bool(call_method(object, methods.offset_get, key)) : to_bool(value);
}

Value* indexed_cell(Object* object, int64_t index) {
    Self& self = object->native<Self>();
    const bool is_plain = object->klass->builtin && self.storage.is_array() && !self.running_sorts;
    return is_plain ? self.array()->existing_cell(index) : nullptr;
}

bool properties_are_elements(Object* object) { return object->native<Self>().flags & Self::array_as_properties; }

constexpr ObjectHandlers handlers = handlers_for<Self>({.compare = compare_wrappers,
                                                        .properties_view = properties_view,
                                                        .iterate = iterate,
                                                        .element_cell = element_cell,
                                                        .indexed_cell = indexed_cell,
                                                        .has_element = has_element,
                                                        .properties_are_elements = properties_are_elements});

#define SHARED_METHODS                                                                                                 \
    method<offset_exists>("offsetExists(mixed $key): tentative bool"),                                                 \
        method<offset_get>("offsetGet(mixed $key): tentative mixed"),                                                  \
        method<offset_set>("offsetSet(mixed $key, mixed $value): tentative void"),                                     \
        method<offset_unset>("offsetUnset(mixed $key): tentative void"),                                               \
        method<append>("append(mixed $value): tentative void"),                                                        \
        method<get_array_copy>("getArrayCopy(): tentative array"), method<count>("count(): tentative int"),            \
        method<get_flags>("getFlags(): tentative int"), method<set_flags>("setFlags(int $flags): tentative void"),     \
        method<sort_by_flags<"asort">>("asort(int $flags = SORT_REGULAR): tentative true"),                            \
        method<sort_by_flags<"ksort">>("ksort(int $flags = SORT_REGULAR): tentative true"),                            \
        method<sort_by_callback<"uasort">>("uasort(callable $callback): tentative true"),                              \
        method<sort_by_callback<"uksort">>("uksort(callable $callback): tentative true"),                              \
        method<sort_naturally<"natsort">>("natsort(): tentative true"),                                                \
        method<sort_naturally<"natcasesort">>("natcasesort(): tentative true"),                                        \
        method<unserialize>("unserialize(string $data): tentative void"),                                              \
        method<serialize>("serialize(): tentative string"), method<to_data>("__serialize(): tentative array"),         \
        method<from_data>("__unserialize(array $data): tentative void")

constexpr BuiltinFunction object_methods[] = {
    method<construct>(
        "__construct(object|array $array = [], int $flags = 0, string $iteratorClass = ArrayIterator::class)"),
    SHARED_METHODS,
    method<get_iterator>("getIterator(): tentative Iterator"),
    method<exchange_array>("exchangeArray(object|array $array): tentative array"),
    method<set_iterator_class>("setIteratorClass(string $iteratorClass): tentative void"),
    method<get_iterator_class>("getIteratorClass(): tentative string"),
    method<debug_view>("__debugInfo(): tentative array"),
};
constexpr BuiltinFunction iterator_methods[] = {
    method<construct_iterator>("__construct(object|array $array = [], int $flags = 0)"),
    SHARED_METHODS,
    method<rewind>("rewind(): tentative void"),
    method<current>("current(): tentative mixed"),
    method<key>("key(): tentative string|int|null"),
    method<next>("next(): tentative void"),
    method<valid>("valid(): tentative bool"),
    method<seek>("seek(int $offset): tentative void"),
    method<debug_view>("__debugInfo(): tentative array"),
};
constexpr BuiltinFunction recursive_methods[] = {
    method<has_children>("hasChildren(): tentative bool"),
    method<get_children>("getChildren(): tentative ?RecursiveArrayIterator"),
};
constexpr BuiltinConstant constants[] = {constant("STD_PROP_LIST", Self::standard_property_list),
                                         constant("ARRAY_AS_PROPS", Self::array_as_properties)};
constexpr BuiltinConstant recursive_constants[] = {constant("CHILD_ARRAYS_ONLY", Self::child_arrays_only)};
constexpr BuiltinClass classes[] = {
    class_with_state<Self>("class ArrayObject implements IteratorAggregate, ArrayAccess, Serializable, Countable",
                           handlers)
        .with(object_methods)
        .with(constants),
    class_with_state<Self>("class ArrayIterator implements SeekableIterator, ArrayAccess, Serializable, Countable",
                           handlers)
        .with(iterator_methods)
        .with(constants),
    BuiltinClass("class RecursiveArrayIterator extends ArrayIterator implements RecursiveIterator")
        .with(recursive_methods)
        .with(recursive_constants),
};
ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
