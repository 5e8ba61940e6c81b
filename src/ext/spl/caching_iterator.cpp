// CachingIterator and RecursiveCachingIterator, which stay one element behind their inner iterator.
#include "ext/spl/outer_iterator.h"
#include "runtime/conversions.h"
#include "runtime/elements.h"

namespace zou::spl {

namespace {

constexpr int64_t call_to_string = 1, to_string_use_key = 2, to_string_use_current = 4, to_string_use_inner = 8;
constexpr int64_t catch_get_child = 16, full_cache = 256, public_flags = 0xffff;
constexpr int64_t string_sources = call_to_string | to_string_use_key | to_string_use_current | to_string_use_inner;

struct Caching {
    int64_t flags = 0;
    bool is_recursive = false, is_valid = false;
    Rc<String> text;
    Rc<Object> children;
    ArrayRc cache;
    Outer outer;

    Caching& checked() { return outer.checked(), *this; }
    std::string_view class_name() { return Object::of_native(*this)->klass->display_name(); }

    ArrayRc& checked_cache() {
        if (!(checked().flags & full_cache))
            throw_as("BadMethodCallException", "{} does not use a full cache (see CachingIterator::__construct)",
                     class_name());
        return cache;
    }

    void visit(ValueVisitor visitor) const {
        visit_if_set(visitor, children);
        visitor(cache.get());
        outer.visit(visitor);
    }
};

void check_flags(uint32_t number, int64_t flags) {
    if (std::popcount(static_cast<uint64_t>(flags & string_sources)) > 1)
        throw_argument_error(
            number, "must contain only one of CachingIterator::CALL_TOSTRING, CachingIterator::TOSTRING_USE_KEY, "
                    "CachingIterator::TOSTRING_USE_CURRENT, or CachingIterator::TOSTRING_USE_INNER");
}

template <bool is_recursive> void construct(Caching& self, Object* iterator, int64_t flags) {
    if (is_recursive && !iterator->klass->is_a(builtin_class<"RecursiveIterator">()))
        throw_argument_type_error(1, "RecursiveIterator", iterator);
    check_flags(2, flags);
    self.outer.construct(iterator, is_recursive ? "RecursiveCachingIterator" : "CachingIterator");
    self.flags = flags & public_flags;
    self.is_recursive = is_recursive;
}

void next(Caching& self) {
    Outer& outer = self.outer.checked();
    self.text = nullptr;
    self.children = nullptr;
    self.is_valid = false;
    if (!outer.fetch_if_valid()) return;
    self.is_valid = true;
    if (self.flags & full_cache) self.cache.set(to_key(outer.key, Access::Write), outer.value.deref());
    if (self.is_recursive)
        attempt(self.flags & catch_get_child, [&] {
            if (inner_has_children(outer))
                self.children =
                    construct_object(builtin_class<"RecursiveCachingIterator">(), inner_children(outer), self.flags);
        });
    if (self.flags & (call_to_string | to_string_use_inner))
        self.text = to_string(self.flags & call_to_string ? outer.value : Value(outer.inner));
    outer.steps->next();
    ++outer.position;
}

void rewind(Caching& self) {
    self.outer.checked().rewind();
    self.cache = {};
    next(self);
}

bool valid(Caching& self) { return self.checked().is_valid; }
bool has_next(Outer& self) { return self.checked().inner_is_valid(); }

Rc<String> as_string(Caching& self) {
    if (!(self.checked().flags & string_sources))
        throw_as("BadMethodCallException", "{} does not fetch string value (see CachingIterator::__construct)",
                 self.class_name());
    if (self.flags & to_string_use_key) return to_string(self.outer.key);
    if (self.flags & to_string_use_current) return to_string(self.outer.value);
    return self.text ? self.text.get() : String::empty();
}

int64_t get_flags(Caching& self) { return self.checked().flags; }

void set_flags(Caching& self, int64_t flags) {
    check_flags(1, flags);
    const int64_t dropped = self.checked().flags & ~flags;
    if (dropped & call_to_string) throw_as("InvalidArgumentException", "Unsetting flag CALL_TO_STRING is not possible");
    if (dropped & to_string_use_inner) throw_as("InvalidArgumentException", "Unsetting flag USE_INNER is not possible");
    if (flags & ~self.flags & full_cache) self.cache = {};
    self.flags = flags & public_flags;
}

/// The parameter has no declared type, but takes what a string parameter takes.
Rc<String> key_argument(Value given) {
    Owned key = given;
    if (key.is_null())
        function_deprecated("Passing null to parameter #1 ($key) of type string is deprecated");
    else if (!Type{type_mask::string}.coerce(key, false))
        throw_argument_type_error(1, "string", given);
    return to_string(key);
}

Owned offset_get(Caching& self, Value given) {
    const Rc<String> key = key_argument(given);
    const Value value = self.checked_cache()->get(key);
    if (!value.is_undef()) return value;
    warning("Undefined array key \"{}\"", key->view());
    return {};
}

void offset_set(Caching& self, Value given, Value value) {
    const Rc<String> key = key_argument(given);
    self.checked_cache().set(key, value);
}

void offset_unset(Caching& self, Value given) {
    const Rc<String> key = key_argument(given);
    self.checked_cache().remove(key);
}

bool offset_exists(Caching& self, Value given) {
    const Rc<String> key = key_argument(given);
    return !self.checked_cache()->get(key).is_null_or_undef();
}

Array* get_cache(Caching& self) { return self.checked_cache(); }
int64_t count(Caching& self) { return self.checked_cache()->size(); }
bool has_children(Caching& self) { return self.checked().children != nullptr; }
Object* get_children(Caching& self) { return self.checked().children; }

constexpr BuiltinFunction caching_methods[] = {
    method<construct<false>>("__construct(Iterator $iterator, int $flags = CachingIterator::CALL_TOSTRING)"),
    method<rewind>("rewind(): tentative void"),
    method<valid>("valid(): tentative bool"),
    method<next>("next(): tentative void"),
    method<has_next>("hasNext(): tentative bool"),
    method<as_string>("__toString(): string"),
    method<get_flags>("getFlags(): tentative int"),
    method<set_flags>("setFlags(int $flags): tentative void"),
    method<offset_get>("offsetGet($key): tentative mixed"),
    method<offset_set>("offsetSet($key, mixed $value): tentative void"),
    method<offset_unset>("offsetUnset($key): tentative void"),
    method<offset_exists>("offsetExists($key): tentative bool"),
    method<get_cache>("getCache(): tentative array"),
    method<count>("count(): tentative int"),
};
constexpr BuiltinFunction recursive_methods[] = {
    method<construct<true>>("__construct(Iterator $iterator, int $flags = CachingIterator::CALL_TOSTRING)"),
    method<has_children>("hasChildren(): tentative bool"),
    method<get_children>("getChildren(): tentative ?RecursiveCachingIterator"),
};
constexpr BuiltinConstant constants[] = {
    constant("CALL_TOSTRING", call_to_string),           constant("CATCH_GET_CHILD", catch_get_child),
    constant("TOSTRING_USE_KEY", to_string_use_key),     constant("TOSTRING_USE_CURRENT", to_string_use_current),
    constant("TOSTRING_USE_INNER", to_string_use_inner), constant("FULL_CACHE", full_cache),
};
constexpr BuiltinClass classes[] = {
    class_with_state<Caching>(
        "class CachingIterator extends IteratorIterator implements ArrayAccess, Countable, Stringable",
        outer_handlers<Caching>)
        .with(caching_methods)
        .with(constants),
    BuiltinClass("class RecursiveCachingIterator extends CachingIterator implements RecursiveIterator")
        .with(recursive_methods),
};
ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
