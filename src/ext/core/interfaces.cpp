// stdClass, and the interfaces that the language itself knows.
#include "runtime/builtin.h"

namespace zou {

namespace {

constexpr BuiltinFunction aggregate_methods[] = {abstract_method("getIterator(): tentative Traversable")};
constexpr BuiltinFunction iterator_methods[] = {
    abstract_method("current(): tentative mixed"), abstract_method("next(): tentative void"),
    abstract_method("key(): tentative mixed"),     abstract_method("valid(): tentative bool"),
    abstract_method("rewind(): tentative void"),
};
constexpr BuiltinFunction serializable_methods[] = {
    abstract_method("serialize()"),
    abstract_method("unserialize(string $data)"),
};
constexpr BuiltinFunction array_access_methods[] = {
    abstract_method("offsetExists(mixed $offset): tentative bool"),
    abstract_method("offsetGet(mixed $offset): tentative mixed"),
    abstract_method("offsetSet(mixed $offset, mixed $value): tentative void"),
    abstract_method("offsetUnset(mixed $offset): tentative void"),
};
constexpr BuiltinFunction countable_methods[] = {abstract_method("count(): tentative int")};
constexpr BuiltinFunction stringable_methods[] = {abstract_method("__toString(): string")};
constexpr BuiltinFunction unit_enum_methods[] = {abstract_method("static cases(): array")};
constexpr BuiltinFunction backed_enum_methods[] = {
    abstract_method("static from(string|int $value): static"),
    abstract_method("static tryFrom(string|int $value): ?static"),
};

constexpr BuiltinClass classes[] = {
    BuiltinClass("interface Traversable"),
    BuiltinClass("interface IteratorAggregate extends Traversable").with(aggregate_methods),
    BuiltinClass("interface Iterator extends Traversable").with(iterator_methods),
    BuiltinClass("interface Serializable").with(serializable_methods),
    BuiltinClass("interface ArrayAccess").with(array_access_methods),
    BuiltinClass("interface Countable").with(countable_methods),
    BuiltinClass("interface Stringable").with(stringable_methods),
    BuiltinClass("interface UnitEnum").with(unit_enum_methods),
    BuiltinClass("interface BackedEnum extends UnitEnum").with(backed_enum_methods),
    BuiltinClass("class stdClass").with(modifier::allows_dynamic_properties),
};

ZOU_BUILTINS("Core", .classes = classes);

} // namespace

} // namespace zou
