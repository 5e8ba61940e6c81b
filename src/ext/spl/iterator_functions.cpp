// The functions that consume an iterator, the interfaces of SPL, and EmptyIterator.
#include "ext/native_state.h"
#include "runtime/builtin_registry.h"
#include "runtime/conversions.h"
#include "runtime/elements.h"

#include <algorithm>
#include <vector>

namespace zou::spl {

namespace {

ArrayRc iterator_to_array(Value iterable, bool preserves_keys) {
    ArrayRc result;
    if (iterable.is_array()) {
        if (preserves_keys) return iterable.as_array();
        for (const auto [key, value] : *iterable.as_array()) result.append(decay(value));
        return result;
    }
    const std::unique_ptr<ObjectIterator> iterator = make_iterator(iterable.as_object(), false);
    for (iterator->rewind(); iterator->valid(); iterator->next()) {
        const Owned value = iterator->current();
        if (preserves_keys) {
            const Owned key = iterator->key();
            result.set(to_key(key.deref(), Access::Write), value.deref());
        } else {
            result.append(value.deref());
        }
    }
    return result;
}

/// Counts the steps, up to and with the one at which `goes_on` says no.
int64_t count_steps(Object* traversable, FunctionRef<bool()> goes_on) {
    int64_t count = 0;
    const std::unique_ptr<ObjectIterator> iterator = make_iterator(traversable, false);
    for (iterator->rewind(); iterator->valid(); iterator->next()) {
        ++count;
        if (!goes_on()) break;
    }
    return count;
}

int64_t iterator_count(Value iterable) {
    return iterable.is_array() ? iterable.as_array()->size() : count_steps(iterable.as_object(), [] { return true; });
}

int64_t iterator_apply(Object* traversable, const Callable& callback, Array* arguments) {
    return count_steps(traversable,
                       [&] { return to_bool(call_with_array(callback, arguments ? arguments : Array::empty())); });
}

ArrayRc spl_classes() {
    std::vector<std::string_view> names;
    for (const BuiltinTables& tables : builtin_tables()) {
        if (std::string_view(tables.extension) != "SPL") continue;
        for (const BuiltinClass& declaration : tables.classes) names.push_back(declaration.name());
    }
    std::sort(names.begin(), names.end());
    ArrayRc all;
    for (const std::string_view name : names) all.set(intern(name), intern(name));
    return all;
}

void do_nothing(Object*) {}
bool never_valid(Object*) { return false; }
void no_key(Object*) { throw_as("BadMethodCallException", "Accessing the key of an EmptyIterator"); }
void no_value(Object*) { throw_as("BadMethodCallException", "Accessing the value of an EmptyIterator"); }

constexpr BuiltinFunction functions[] = {
    function<iterator_apply>("iterator_apply(Traversable $iterator, callable $callback, ?array $args = null): int"),
    function<spl_classes>("spl_classes(): array"),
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
    method<no_value>("current(): tentative never"), method<do_nothing>("next(): tentative void"),
    method<no_key>("key(): tentative never"),       method<never_valid>("valid(): tentative false"),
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
