// Random orders and choices.
#include "ext/random/random.h"
#include "ext/standard/arrays.h"

#include <vector>

namespace zou {

namespace {

template <class T> void permute(std::span<T> items, RandomChoice choose) {
    for (size_t left = items.size(); left > 1; --left) std::swap(items[left - 1], items[choose(left - 1)]);
}

constexpr auto seeded = [](uint64_t most) { return seeded_random_up_to(most); };

bool shuffle(ByReference array) { return array.assign(shuffled_values(array.array(), seeded)), true; }
Rc<String> str_shuffle(std::string_view string) { return shuffled_bytes(string, seeded); }

Owned array_rand(Array* array, int64_t count) {
    ArrayRc keys = random_keys(array, count, seeded);
    return count == 1 ? keys.pop() : Owned(keys);
}

constexpr BuiltinFunction functions[] = {
    function<shuffle>("shuffle(array &$array): true"),
    function<str_shuffle>("str_shuffle(string $string): string"),
    function<array_rand>("array_rand(array $array, int $num = 1): array|string|int"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

ArrayRc shuffled_values(const Array* array, RandomChoice choose) {
    std::vector<Value> values;
    values.reserve(array->size());
    for (const auto entry : *array) values.push_back(entry.value);
    permute<Value>(values, choose);
    return ArrayRc::list_of(values);
}

Rc<String> shuffled_bytes(std::string_view bytes, RandomChoice choose) {
    std::string shuffled(bytes);
    permute<char>(shuffled, choose);
    return String::make(shuffled);
}

ArrayRc random_keys(const Array* array, int64_t count, RandomChoice choose) {
    const uint32_t size = array->size();
    if (size == 0) throw_argument_error(1, "must not be empty");
    if (count < 1 || count > size) {
        throw_argument_error(2, "must be between 1 and the number of elements in argument #1 ($array)");
    }
    RandomAttempts attempts;
    for (; count == 1 && size * 2 >= array->end_position(); attempts.fail()) {
        const auto position = static_cast<Array::Position>(choose(array->end_position() - 1));
        if (array->seek(position) == position) return ArrayRc::list_of({{array->key_at(position).to_value()}});
    }
    // Of the chosen and the others, the fewer are drawn.
    const bool draws_others = count > 1 && count > size / 2;
    std::vector<bool> drawn(size);
    for (int64_t left = draws_others ? size - count : count; left > 0;) {
        const uint64_t rank = choose(size - 1);
        drawn[rank] ? attempts.fail() : attempts.succeed();
        left -= !drawn[rank];
        drawn[rank] = true;
    }
    ArrayRc keys = ArrayRc::list(count);
    size_t rank = 0;
    for (const auto entry : *array) {
        if (drawn[rank++] != draws_others) keys.append(entry.key.to_value());
    }
    return keys;
}

} // namespace zou
