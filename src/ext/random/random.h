// Random numbers for the rest of the library.
#pragma once

#include "value/array.h"

namespace zou {

/// From the operating system.
void fill_securely(void* bytes, size_t size);
template <class T> T secure_random() {
    T number;
    fill_securely(&number, sizeof number);
    return number;
}

/// Gives a number from 0 to `most` inclusive.
using RandomChoice = FunctionRef<uint64_t(uint64_t most)>;
/// Out of the sequence that `mt_srand` seeds.
uint64_t seeded_random_up_to(uint64_t most);

/// Counts the draws in a row that had to be thrown away, and throws when the engine must be broken.
class RandomAttempts {
public:
    void fail() {
        if (++failures_ > most) give_up();
    }
    void succeed() { failures_ = 0; }

private:
    static constexpr int most = 50;
    [[noreturn]] static void give_up();

    int failures_ = 0;
};

/// Redraws what would make some results likelier than others.
template <class T> ZOU_INLINE T uniform_up_to(T most, auto draw) {
    T number = draw();
    const T count = most + 1;
    if ((count & most) == 0) return number & most;
    constexpr T all = ~T{0};
    for (RandomAttempts attempts; number > all - count && number >= all - all % count; number = draw()) attempts.fail();
    return number % count;
}

// These draw numbers in PHP's order, so that a seed gives the same results.
ArrayRc shuffled_values(const Array* array, RandomChoice choose);
Rc<String> shuffled_bytes(std::string_view bytes, RandomChoice choose);
/// A list. The array and the count are the first two arguments.
ArrayRc random_keys(const Array* array, int64_t count, RandomChoice choose);

} // namespace zou
