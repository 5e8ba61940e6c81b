// Packs a function's temporaries into few frame slots, and learns which of them hold only plain values.
#pragma once

#include "bytecode/body.h"

#include <vector>

namespace zou {

struct Temporary {
    uint32_t slot = 0; ///< Counted from the first temporary's.
    uint32_t width = 1;
    bool may_be_reference = false; ///< Or the address of a value.
};

struct TemporaryLayout {
    std::vector<Temporary> temporaries;
    uint32_t slot_count = 0;
};

TemporaryLayout lay_out_temporaries(const Body& body);

} // namespace zou
