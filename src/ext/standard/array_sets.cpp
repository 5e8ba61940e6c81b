// Differences and intersections of arrays.
#include "ext/standard/arrays.h"
#include "ext/standard/text_set.h"
#include "ext/standard/visible_sort.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"

#include <algorithm>
#include <memory>

namespace zou {

namespace {

enum class Match { Ignored, Plainly, ByCallback };

struct Comparison {
    Match keys, values;
    Callable key_callback, value_callback;

    bool values_match(Value a, Value b) const {
        if (values == Match::ByCallback) return to_int(call(value_callback, a, b)) == 0;
        return values == Match::Ignored || order_for(SortString)(a, b) == 0;
    }
};

/// One of the further arrays, prepared for asking whether it has an element.
class Members {
public:
    Members(Array* array, const Comparison& comparison) : array_(array), comparison_(comparison) {
        if (comparison.keys == Match::Plainly) return;
        if (!ordering()) {
            texts_ = std::make_unique<TextSet>(array->size());
            for_each_element(array, [&](Key, Value value) { texts_->add(value); });
            return;
        }
        sorted_ = items_of(array, comparison.keys == Match::ByCallback);
        sort_items(sorted_, [&](const SortItem& a, const SortItem& b) { return order(a.value(), b.value()); });
    }

    bool has(Key key, Value value) const {
        if (array_->is_empty()) return false;
        if (comparison_.keys == Match::Plainly) {
            const Value other = array_->find(key);
            return !other.is_undef() && comparison_.values_match(value, other);
        }
        if (!ordering()) return texts_->has(value);
        const bool is_by_key = comparison_.keys == Match::ByCallback;
        const Value wanted = is_by_key ? key.to_value() : value;
        // Many callbacks only tell equal from unequal. Short arrays are scanned, so that those work too.
        auto at = sorted_.begin();
        const bool scans = sorted_.size() <= 16;
        if (!scans) {
            at = std::partition_point(at, sorted_.end(),
                                      [&](const SortItem& item) { return order(wanted, item.value()) > 0; });
        }
        for (; at != sorted_.end(); ++at) {
            const bool is_equal = order(wanted, at->value()) == 0;
            if (is_equal && (!is_by_key || comparison_.values_match(value, array_->value_at(at->position))))
                return true;
            if (!is_equal && !scans) break;
        }
        return false;
    }

private:
    const Callable& ordering() const {
        return comparison_.keys == Match::ByCallback ? comparison_.key_callback : comparison_.value_callback;
    }
    int64_t order(Value a, Value b) const { return to_int(call(ordering(), a, b)); }

    Array* array_;
    const Comparison& comparison_;
    std::unique_ptr<TextSet> texts_;
    SortItems sorted_;
};

/// By whether any of the `others` has an element with the same text.
ArrayRc select_by_texts(Array* array, Arguments others, bool intersects) {
    if (array->is_empty()) return {};
    size_t total = 0;
    for (const Value other : others) total += other.as_array()->size();
    if (total == 0) return select_elements(array, [=](Key, Value) { return !intersects; });
    TextSet texts(total);
    for (const Value other : others)
        for_each_element(other.as_array(), [&](Key, Value value) __attribute__((always_inline)) { texts.add(value); });
    return select_elements(array, [&](Key, Value value)
                                      __attribute__((always_inline)) { return texts.has(value) == intersects; });
}

/// Takes the last of `rest` as a callback.
Callable take_callback(Arguments& rest) {
    std::string error;
    Callable callback = resolve_callback(rest.back(), &error);
    if (!callback) throw_argument_as("TypeError", rest.size() + 1, "must be a valid callback, {}", error);
    rest = rest.first(rest.size() - 1);
    return callback;
}

ArrayRc select(Array* array, Arguments rest, bool intersects, Comparison comparison) {
    const size_t callbacks = (comparison.keys == Match::ByCallback) + (comparison.values == Match::ByCallback);
    if (rest.size() < callbacks) {
        throw_as("ArgumentCountError", "{}() expects at least {} arguments, {} given",
                 request.frame->function->name->view(), callbacks + 1, rest.size() + 1);
    }
    if (comparison.keys == Match::ByCallback) comparison.key_callback = take_callback(rest);
    if (comparison.values == Match::ByCallback) comparison.value_callback = take_callback(rest);
    for (size_t i = 0; i < rest.size(); ++i) array_argument(rest[i], i + 2);
    if (array->is_empty()) return {};
    std::vector<Members> others;
    for (const Value other : rest) others.emplace_back(other.as_array(), comparison);

    return select_elements(array, [&](Key key, Value value) {
        return std::all_of(others.begin(), others.end(),
                           [&](const Members& other) { return other.has(key, value) == intersects; });
    });
}

using enum Match;

ArrayRc select_by_keys(Array* array, const Array* other, bool intersects) {
    return select_elements(array, [=](Key key, Value) { return other->contains(key) == intersects; });
}

template <bool intersects, Match keys, Match values> ArrayRc combine(Array* array, Arguments rest) {
    // The commonest of all these calls compare with one other array, by one thing.
    if (rest.size() == 1 && keys == Plainly && values == Ignored)
        return select_by_keys(array, rest[0].as_array(), intersects);
    if ((rest.size() == 1 || !intersects) && keys == Ignored && values == Plainly)
        return select_by_texts(array, rest, intersects);
    return select(array, rest, intersects, {keys, values});
}

template <Match keys, Match values> constexpr auto difference = combine<false, keys, values>;
template <Match keys, Match values> constexpr auto intersection = combine<true, keys, values>;

constexpr BuiltinFunction functions[] = {
    function<difference<Ignored, Plainly>>("array_diff(array $array, array ...$arrays): array").repeatable(),
    function<difference<Ignored, ByCallback>>("array_udiff(array $array, ...$rest): array"),
    function<difference<Plainly, Ignored>>("array_diff_key(array $array, array ...$arrays): array").pure(),
    function<difference<ByCallback, Ignored>>("array_diff_ukey(array $array, ...$rest): array"),
    function<difference<Plainly, Plainly>>("array_diff_assoc(array $array, array ...$arrays): array").repeatable(),
    function<difference<ByCallback, Plainly>>("array_diff_uassoc(array $array, ...$rest): array"),
    function<difference<Plainly, ByCallback>>("array_udiff_assoc(array $array, ...$rest): array"),
    function<difference<ByCallback, ByCallback>>("array_udiff_uassoc(array $array, ...$rest): array"),
    function<intersection<Ignored, Plainly>>("array_intersect(array $array, array ...$arrays): array").repeatable(),
    function<intersection<Ignored, ByCallback>>("array_uintersect(array $array, ...$rest): array"),
    function<intersection<Plainly, Ignored>>("array_intersect_key(array $array, array ...$arrays): array").pure(),
    function<intersection<ByCallback, Ignored>>("array_intersect_ukey(array $array, ...$rest): array"),
    function<intersection<Plainly, Plainly>>("array_intersect_assoc(array $array, array ...$arrays): array")
        .repeatable(),
    function<intersection<ByCallback, Plainly>>("array_intersect_uassoc(array $array, ...$rest): array"),
    function<intersection<Plainly, ByCallback>>("array_uintersect_assoc(array $array, ...$rest): array"),
    function<intersection<ByCallback, ByCallback>>("array_uintersect_uassoc(array $array, ...$rest): array"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
