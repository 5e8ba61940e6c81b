// Array functions that call back for each element.
#include "ext/standard/arrays.h"
#include "ext/standard/object_views.h"
#include "runtime/conversions.h"
#include "runtime/lazy_objects.h"
#include "runtime/property_lookup.h"
#include "runtime/visiting.h"

#include <vector>

namespace zou {

namespace {

ArrayRc map_several(const Callable& callback, Array* first, Arguments others) {
    std::vector<std::pair<Array::Iterator, Array::Iterator>> sources{{first->begin(), first->end()}};
    uint32_t longest = first->size();
    for (const Value other : others) {
        sources.emplace_back(other.as_array()->begin(), other.as_array()->end());
        longest = std::max(longest, other.as_array()->size());
    }
    ArrayRc result = ArrayRc::list(longest);
    std::vector<Value> row;
    for (uint32_t i = 0; i < longest; ++i, row.clear()) {
        for (auto& [at, end] : sources) {
            row.push_back(at == end ? Value::null() : (*at).value);
            if (at != end) ++at;
        }
        result.append(callback ? call(callback, row) : ArrayRc::list_of(row));
    }
    return result;
}

ArrayRc array_map(const Callable& callback, Array* array, Arguments others) {
    if (!others.empty()) return map_several(callback, array, others);
    if (!callback || array->is_empty()) return array;
    if (array->is_list()) {
        ListWriter list(array->size());
        for_each_element(array, [&](Key, Value value) { list.append(call(callback, value)); });
        return list.finish();
    }
    if (const Array* shape = array->shape()) {
        ArrayRc record = ArrayRc::record(shape);
        for_each_element(array, [&](Key, Value value) { record.fill(call(callback, value)); });
        return record;
    }
    ArrayRc result = ArrayRc::map(array->size());
    for_each_element(array, [&](Key key, Value value) {
        const Value mapped = call(callback, value).leak();
        result.add(key) = mapped;
    });
    return result;
}

enum FilterMode { UseBoth = 1, UseKey = 2 };

ArrayRc array_filter(Array* array, const Callable& callback, int64_t mode) {
    if (!callback) return select_elements(array, [](Key, Value value) { return to_bool(value); });
    if (mode != UseBoth && mode != UseKey)
        return select_elements(array, [&](Key, Value value) { return to_bool(call(callback, value)); });
    return select_elements(array, [&](Key key, Value value) {
        return to_bool(mode == UseBoth ? call(callback, value, key.to_value()) : call(callback, key.to_value()));
    });
}

Owned array_reduce(Array* array, const Callable& callback, Value initial) {
    Owned carry = initial;
    for (const auto entry : *array) carry = call(callback, carry, entry.value);
    return carry;
}

/// The first element for which the callback's verdict is `wanted`.
std::optional<Array::Entry> find_where(const Array* array, const Callable& callback, bool wanted) {
    for (const Array::Entry entry : *array) {
        if (to_bool(call(callback, entry.value, entry.key.to_value())) == wanted) return entry;
    }
    return {};
}

Value array_find(Array* array, const Callable& callback) {
    const auto found = find_where(array, callback, true);
    return found ? found->value.deref() : Value::null();
}
Value array_find_key(Array* array, const Callable& callback) {
    const auto found = find_where(array, callback, true);
    return found ? found->key.to_value() : Value::null();
}
bool array_any(Array* array, const Callable& callback) { return find_where(array, callback, true).has_value(); }
bool array_all(Array* array, const Callable& callback) { return !find_where(array, callback, false); }

struct Walk {
    const Callable& callback;
    Value extra;
    bool is_recursive;

    void visit(Reference* element, Value key) const {
        if (is_recursive && element->value.is_array()) {
            const Visit visit(element);
            if (visit.is_repeated()) throw_error("Recursion detected");
            return over_array(element);
        }
        const Value arguments[] = {element, key, extra};
        call(callback, std::span(arguments, extra.is_undef() ? 2 : 3));
    }

    void over_array(Reference* variable) const {
        ArrayCursor cursor;
        while (variable->value.is_array()) {
            ArrayRc& array = ArrayRc::in(variable->value);
            Array::Position& position = cursor.position_in(array);
            position = array->seek(position);
            if (position == array->end_position()) return;
            const Owned key = array->key_at(position).to_value();
            const Rc<Reference> element = Reference::wrap(array.cell_at(position++));
            visit(element, key);
        }
        if (!variable->value.is_object()) throw_type_error("Iterated value is no longer an array or object");
        over_object(variable->value.as_object());
    }

    void over_object(Rc<Object> object) const {
        object = realized(object);
        for (const Property* property : object->klass->slot_properties) {
            if (slot_content(object, *property).is_undef()) continue;
            if (property->is(modifier::is_readonly))
                throw_error("Cannot acquire reference to readonly property {}::${}", property->owner->display_name(),
                            property->name->view());
            Value& slot = object->slots()[property->slot];
            prepare_place_for_write({&slot, property->type.is_present() ? property : nullptr}, op_flag::by_reference);
            visit(Rc(Reference::wrap(slot)), property->mangled_name);
        }
        if (!object->dynamic_properties) return;
        for (const ArrayRc names = object->dynamic_properties; const auto entry : *names)
            if (Value* cell = dynamic_properties_of(object).existing_cell(entry.key))
                visit(Rc(Reference::wrap(*cell)), entry.key.to_value());
    }
};

template <bool is_recursive> bool array_walk(ByReference array, const Callable& callback, Value extra) {
    Walk{callback, extra, is_recursive}.over_array(array.reference());
    return true;
}

constexpr BuiltinFunction functions[] = {
    function<array_map>("array_map(?callable $callback, array $array, array ...$arrays): array"),
    function<array_filter>("array_filter(array $array, ?callable $callback = null, int $mode = 0): array"),
    function<array_reduce>("array_reduce(array $array, callable $callback, mixed $initial = null): mixed"),
    function<array_find>("array_find(array $array, callable $callback): mixed"),
    function<array_find_key>("array_find_key(array $array, callable $callback): mixed"),
    function<array_any>("array_any(array $array, callable $callback): bool"),
    function<array_all>("array_all(array $array, callable $callback): bool"),
    function<array_walk<false>>("array_walk(object|array &$array, callable $callback, mixed $arg = UNKNOWN): true"),
    function<array_walk<true>>(
        "array_walk_recursive(object|array &$array, callable $callback, mixed $arg = UNKNOWN): true"),
};
constexpr BuiltinConstant constants[] = {
    constant("ARRAY_FILTER_USE_BOTH", UseBoth),
    constant("ARRAY_FILTER_USE_KEY", UseKey),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
