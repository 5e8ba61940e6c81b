// SPL's interfaces, and its functions on iterators.
#include "ext/spl/spl.h"
#include "runtime/elements.h"

namespace zou::spl {

namespace {

ArrayRc iterator_to_array(Value iterable, bool preserve_keys) {
    if (iterable.is_array() && preserve_keys) return iterable.as_array();
    ArrayRc array;
    if (iterable.is_array()) {
        for (auto [key, element] : *iterable.as_array()) array.append(decay(element));
        return array;
    }
    const std::unique_ptr<ObjectIterator> iterator = make_iterator(iterable.as_object(), false);
    for (iterator->rewind(); iterator->valid(); iterator->next()) {
        Owned element = iterator->current();
        preserve_keys ? array.set(to_key(iterator->key(), Access::Write), std::move(element))
                      : void(array.append(std::move(element)));
    }
    return array;
}

/// Counts the steps until the end, or until `goes_on` says no.
int64_t walk(Object* traversable, FunctionRef<bool()> goes_on) {
    const std::unique_ptr<ObjectIterator> iterator = make_iterator(traversable, false);
    int64_t count = 0;
    for (iterator->rewind(); iterator->valid() && (++count, goes_on());) iterator->next();
    return count;
}

int64_t iterator_count(Value iterable) {
    return iterable.is_array() ? iterable.as_array()->size() : walk(iterable.as_object(), [] { return true; });
}

int64_t iterator_apply(Object* iterator, const Callable& callback, Array* arguments) {
    return walk(iterator, [&] { return to_bool(call_with_array(callback, arguments ? arguments : Array::empty())); });
}

void do_nothing(Object*) {}
bool is_never_valid(Object*) { return false; }
void refuse_value(Object*) { throw_as("BadMethodCallException", "Accessing the value of an EmptyIterator"); }
void refuse_key(Object*) { throw_as("BadMethodCallException", "Accessing the key of an EmptyIterator"); }

constexpr BuiltinFunction functions[] = {
    function<iterator_apply>("iterator_apply(Traversable $iterator, callable $callback, ?array $args = null): int"),
    function<iterator_count>("iterator_count(Traversable|array $iterator): int"),
    function<iterator_to_array>("iterator_to_array(Traversable|array $iterator, bool $preserve_keys = true): array"),
};

constexpr BuiltinFunction recursive_methods[] = {
    abstract_method("hasChildren(): tentative bool"),
    abstract_method("getChildren(): tentative ?RecursiveIterator"),
};
constexpr BuiltinFunction outer_methods[] = {abstract_method("getInnerIterator(): tentative ?Iterator")};
constexpr BuiltinFunction seekable_methods[] = {abstract_method("seek(int $offset): tentative void")};
constexpr BuiltinFunction observer_methods[] = {abstract_method("update(SplSubject $subject): tentative void")};
constexpr BuiltinFunction subject_methods[] = {
    abstract_method("attach(SplObserver $observer): tentative void"),
    abstract_method("detach(SplObserver $observer): tentative void"),
    abstract_method("notify(): tentative void"),
};
constexpr BuiltinFunction empty_methods[] = {
    method<refuse_value>("current(): tentative never"), method<do_nothing>("next(): tentative void"),
    method<refuse_key>("key(): tentative never"),       method<is_never_valid>("valid(): tentative false"),
    method<do_nothing>("rewind(): tentative void"),
};

constexpr BuiltinClass classes[] = {
    BuiltinClass("interface RecursiveIterator extends Iterator").with(recursive_methods),
    BuiltinClass("interface OuterIterator extends Iterator").with(outer_methods),
    BuiltinClass("interface SeekableIterator extends Iterator").with(seekable_methods),
    BuiltinClass("interface SplObserver").with(observer_methods),
    BuiltinClass("interface SplSubject").with(subject_methods),
    BuiltinClass("class EmptyIterator implements Iterator").with(empty_methods),
};

ZOU_BUILTINS("SPL", .functions = functions, .classes = classes);

} // namespace

} // namespace zou::spl
