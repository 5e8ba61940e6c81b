// Random numbers for the rest of the library.
#pragma once

#include <cstddef>
#include <cstdint>

namespace zou {

/// From the operating system.
void fill_securely(void* bytes, size_t size);
/// From 0 to `most` inclusive, out of the sequence that `mt_srand` seeds.
uint64_t seeded_random_up_to(uint64_t most);

} // namespace zou
