// Random orders and choices. They draw numbers in PHP's order, so that a seed gives the same results.
#include "ext/random/random.h"
#include "ext/standard/arrays.h"

#include <vector>

namespace zou {

namespace {

template <class T> void permute(std::span<T> items) {
    for (size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[seeded_random_up_to(left - 1)]);
}

bool shuffle(ByReference array) {
    std::vector<Value> values;
    for (const auto entry : *array.array()) values.push_back(entry.value);
    permute<Value>(values);
    array.assign(ArrayRc::list_of(values));
    return true;
}

Rc<String> str_shuffle(std::string_view string) {
    std::string bytes(string);
    permute<char>(bytes);
    return String::make(bytes);
}

Owned array_rand(Array* array, int64_t count) {
    const uint32_t size = array->size();
    if (size == 0) throw_argument_error(1, "must not be empty");
    if (count < 1 || count > size) {
        throw_argument_error(2, "must be between 1 and the number of elements in argument #1 ($array)");
    }
    while (count == 1 && size * 2 >= array->end_position()) {
        const auto position = static_cast<Array::Position>(seeded_random_up_to(array->end_position() - 1));
        if (array->seek(position) == position) return array->key_at(position).to_value();
    }
    // Of the chosen and the others, the fewer are drawn.
    const bool draws_others = count > 1 && count > size / 2;
    std::vector<bool> drawn(size);
    for (int64_t left = draws_others ? size - count : count; left > 0;) {
        const uint64_t rank = seeded_random_up_to(size - 1);
        left -= !drawn[rank];
        drawn[rank] = true;
    }
    ArrayRc keys = ArrayRc::list(count);
    size_t rank = 0;
    for (const auto entry : *array) {
        if (drawn[rank++] != draws_others) keys.append(entry.key.to_value());
    }
    return count == 1 ? keys.pop() : Owned(keys);
}

constexpr BuiltinFunction functions[] = {
    function<shuffle>("shuffle(array &$array): true"),
    function<str_shuffle>("str_shuffle(string $string): string"),
    function<array_rand>("array_rand(array $array, int $num = 1): array|string|int"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
