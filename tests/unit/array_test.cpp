#include "value/array.h"

#include <algorithm>
#include <gtest/gtest.h>
#include <random>
#include <string>
#include <vector>

namespace zou {
namespace {

// An ordered map in the plainest form. Keys are spelt as PHP would print them.
using Model = std::vector<std::pair<std::string, int64_t>>;

Model contents_of(const Array* array) {
    Model contents;
    for (auto [key, value] : *array)
        contents.emplace_back(key.is_int() ? std::to_string(key.as_int()) : key.as_string()->data(), value.as_int());
    return contents;
}

TEST(Array, BehavesAsAnOrderedMapAndLeavesCopiesAlone) {
    for (unsigned seed = 0; seed < 200; ++seed) {
        std::mt19937 random(seed);
        ArrayRc array, copy;
        Model model, model_of_copy;
        int64_t next_index = 0;
        const unsigned appends_first = random() % 40;
        for (int64_t step = 0; step < 300; ++step) {
            const unsigned action = step < appends_first ? 0 : random() % 5;
            const auto number = static_cast<int64_t>(action == 0 ? next_index : random() % 40);
            const std::string name = (action != 0 && random() % 3 == 0 ? "k" : "") + std::to_string(number);
            const Rc<String> key = String::make(name);
            const auto found = std::ranges::find(model, name, &Model::value_type::first);
            ASSERT_EQ(array->contains(key), found != model.end());

            if (action <= 2) {
                action == 0 ? void(array.append(step)) : array.set(key, step);
                (found == model.end() ? model.emplace_back(name, 0) : *found).second = step;
                if (name[0] != 'k') next_index = std::max(next_index, number + 1);
            } else if (action == 3) {
                array.remove(key);
                if (found != model.end()) model.erase(found);
            } else {
                copy = array;
                model_of_copy = model;
            }
            ASSERT_EQ(contents_of(array), model) << "seed " << seed << ", step " << step;
            ASSERT_EQ(contents_of(copy), model_of_copy) << "seed " << seed << ", step " << step;
        }
    }
}

TEST(Array, ALargeListOfOneTypeIsPackedUntilItGetsAnother) {
    ArrayRc list;
    for (int64_t i = 0; i < 1000; ++i) list.append(i);
    ArrayRc copy = list;
    copy.set(5, -5);
    EXPECT_EQ(copy.pop().as_int(), 999);
    EXPECT_TRUE(copy->is_packed());
    copy.set(6, 0.5);
    EXPECT_FALSE(copy->is_packed());
    EXPECT_EQ(copy->get(5).as_int(), -5);
    EXPECT_TRUE(list->is_packed());
    EXPECT_EQ(list->get(5).as_int(), 5);
}

TEST(Array, RecordsWithTheSameKeysShareOneShape) {
    ArrayRc keys;
    keys.set("first"_s, 1);
    ArrayRc record = Array::make_permanent(keys);
    record.set("second"_s, 2);
    keys.set(String::make("second"), 0);
    ASSERT_NE(record->shape(), nullptr);
    EXPECT_EQ(record->shape(), Array::shape_like(keys));
    record.set(String::make("computed"), 3);
    EXPECT_EQ(contents_of(record), (Model{{"first", 1}, {"second", 2}, {"computed", 3}}));
    EXPECT_TRUE(record->is_map());
}

TEST(Array, ReadsOnlyCanonicalIntegersAsIntKeys) {
    EXPECT_EQ(parse_canonical_int("0"), 0);
    EXPECT_EQ(parse_canonical_int("-12"), -12);
    EXPECT_EQ(parse_canonical_int("9223372036854775807"), INT64_MAX);
    for (const char* text : {"", "-", "-0", "012", "1.0", " 1", "1 ", "+1", "9223372036854775808"})
        EXPECT_EQ(parse_canonical_int(text), std::nullopt) << text;
}

TEST(Heap, EachSizeGetsTheSmallestClassThatHoldsIt) {
    for (size_t bytes = 9; bytes <= heap::largest_small_size; ++bytes) {
        const heap::SizeClass size_class = heap::size_class_for(bytes);
        ASSERT_GE(heap::size_of_class(size_class), bytes);
        ASSERT_LT(heap::size_of_class(size_class - 1), bytes);
        ASSERT_LT(size_class, heap::reference_class);
    }
}

} // namespace
} // namespace zou
