// `sort` and its kin.
#include "ext/standard/arrays.h"
#include "ext/standard/sorting.h"
#include "ext/standard/text_set.h"
#include "ext/standard/visible_sort.h"
#include "runtime/conversions.h"

#include <algorithm>

namespace zou {

namespace {

ArrayRc rearranged(const Array* array, const SortItems& items, Keys keys) {
    if (keys == Keys::Dropped) {
        ListWriter list(items.size());
        for (const SortItem& item : items) list.append(decay(item.value()));
        return list.finish();
    }
    bool is_list = true;
    for (size_t i = 0; is_list && i < items.size(); ++i) is_list = array->key_at(items[i].position) == Key(i);
    if (is_list) {
        ListWriter list(items.size());
        for (const SortItem& item : items) list.append(decay(array->value_at(item.position)));
        return list.finish();
    }
    MapWriter map(items.size());
    for (const SortItem& item : items) map.add(array->key_at(item.position), decay(array->value_at(item.position)));
    return map.finish();
}

template <Keys keys, bool descending> bool sort(ByReference array, int64_t flags) {
    return sort_variable(array, keys, [&](SortItems& items) { sort_by_flags(items, flags, descending); });
}

template <int64_t flags> bool natsort(ByReference array) { return sort<Keys::Kept, false>(array, flags); }

template <Keys keys> bool usort(ByReference array, const Callable& callback) {
    bool has_warned = false;
    const auto order = [&](const SortItem& a, const SortItem& b) -> int64_t {
        const Owned verdict = call(callback, a.value(), b.value());
        if (verdict.is_int()) return verdict.as_int();
        if (verdict.is_bool() && !std::exchange(has_warned, true)) {
            function_deprecated("Returning bool from comparison function is deprecated, return an integer less than, "
                                "equal to, or greater than zero");
        }
        // False may mean less or equal, so the callback is asked the other way round.
        if (verdict.is_false()) return -std::clamp<int64_t>(to_int(call(callback, b.value(), a.value())), -1, 1);
        return to_int(verdict);
    };
    return sort_variable(array, keys, [&](SortItems& items) { sort_items(items, order); });
}

struct Column {
    Value argument;
    Rc<Array> array;
    std::optional<int64_t> direction, flags;
    SortItems items;
};

void read_multisort_argument(std::vector<Column>& columns, Value argument, uint32_t number) {
    const Value value = argument.deref();
    if (value.is_array()) return columns.push_back({argument, value.as_array()});
    if (!value.is_int()) throw_argument_as("TypeError", number, "must be an array or a sort flag");
    const int64_t kind = value.as_int() & ~SortIgnoringCase;
    if (kind < SortRegular || kind > SortNatural) throw_argument_error(number, "must be a valid sort flag");
    const auto setting = kind == SortAscending || kind == SortDescending ? &Column::direction : &Column::flags;
    if (columns.empty() || columns.back().*setting)
        throw_argument_as("TypeError", number, "must be an array or a sort flag that has not already been specified");
    columns.back().*setting = value.as_int();
}

bool array_multisort(ByReference first, Arguments rest) {
    std::vector<Column> columns;
    read_multisort_argument(columns, first ? Value(first.reference()) : first.value(), 1);
    for (uint32_t i = 0; i < rest.size(); ++i) read_multisort_argument(columns, rest[i], i + 2);
    SortItems rows(columns[0].array->size());
    for (uint32_t i = 0; i < rows.size(); ++i) rows[i].position = i;
    for (Column& column : columns) {
        if (column.array->size() != rows.size()) throw_value_error("Array sizes are inconsistent");
        column.items = items_of(column.array, false);
    }
    sort_items(rows, [&](const SortItem& a, const SortItem& b) {
        for (const Column& column : columns) {
            const Order order = order_for(column.flags.value_or(SortRegular));
            const int result =
                order(column.items[a.position].value().deref(), column.items[b.position].value().deref());
            if (result) return column.direction == SortDescending ? -result : result;
        }
        return 0;
    });
    for (Column& column : columns) {
        ArrayRc sorted = array_shaped_like(column.array);
        for (const SortItem& row : rows) {
            const SortItem& item = column.items[row.position];
            add_renumbered(sorted, column.array->key_at(item.position), item.value());
        }
        ByReference(&column.argument).assign(std::move(sorted));
    }
    return true;
}

/// Keeps the first of each run of equal values in sorted order.
ArrayRc unique_by_sorting(Array* array, int64_t flags) {
    SortItems items = items_of(array, false);
    sort_by_flags(items, flags, false, false);
    ArrayRc result = array;
    SortItem kept = items[0];
    for (SortItem item : std::span(items).subspan(1)) {
        const bool is_repeat = order_for(flags)(kept.value().deref(), item.value().deref()) == 0;
        if (!is_repeat || item.position < kept.position) std::swap(kept, item);
        if (is_repeat) result.remove(array->key_at(item.position));
    }
    return result;
}

ArrayRc array_unique(Array* array, int64_t flags) {
    if (array->size() <= 1) return array;
    if (flags != SortString) return unique_by_sorting(array, flags);
    TextSet seen(array->size());
    return select_elements(array, [&](Key, Value value) __attribute__((always_inline)) { return seen.add(value); });
}

constexpr BuiltinFunction functions[] = {
    function<sort<Keys::Dropped, false>>("sort(array &$array, int $flags = SORT_REGULAR): true"),
    function<sort<Keys::Dropped, true>>("rsort(array &$array, int $flags = SORT_REGULAR): true"),
    function<sort<Keys::Kept, false>>("asort(array &$array, int $flags = SORT_REGULAR): true"),
    function<sort<Keys::Kept, true>>("arsort(array &$array, int $flags = SORT_REGULAR): true"),
    function<sort<Keys::Sorted, false>>("ksort(array &$array, int $flags = SORT_REGULAR): true"),
    function<sort<Keys::Sorted, true>>("krsort(array &$array, int $flags = SORT_REGULAR): true"),
    function<natsort<SortNatural>>("natsort(array &$array): true"),
    function<natsort<SortNatural | SortIgnoringCase>>("natcasesort(array &$array): true"),
    function<usort<Keys::Dropped>>("usort(array &$array, callable $callback): true"),
    function<usort<Keys::Kept>>("uasort(array &$array, callable $callback): true"),
    function<usort<Keys::Sorted>>("uksort(array &$array, callable $callback): true"),
    function<array_multisort>("array_multisort(&?$array, &?...$rest): true"),
    function<array_unique>("array_unique(array $array, int $flags = SORT_STRING): array").repeatable(),
};
constexpr BuiltinConstant constants[] = {
    constant("SORT_ASC", SortAscending),   constant("SORT_DESC", SortDescending),
    constant("SORT_REGULAR", SortRegular), constant("SORT_NUMERIC", SortNumeric),
    constant("SORT_STRING", SortString),   constant("SORT_LOCALE_STRING", SortLocaleString),
    constant("SORT_NATURAL", SortNatural), constant("SORT_FLAG_CASE", SortIgnoringCase),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

bool sort_variable(ByReference variable, Keys keys, FunctionRef<void(SortItems&)> sort) {
    const Rc<Array> array = variable.value().as_array();
    SortItems items = items_of(array, keys == Keys::Sorted);
    sort(items);
    ArrayRc sorted = rearranged(array, items, keys);
    ArrayCursor::transfer(array, sorted, [](Array::Position position) { return position; });
    variable.assign(std::move(sorted));
    return true;
}

} // namespace zou
