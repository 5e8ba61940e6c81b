// Packs a function's temporaries into few frame slots, and learns which of them hold only plain values.
#pragma once

#include "bytecode/body.h"

#include <vector>

namespace zou {

struct TemporaryLayout {
    std::vector<Temporary> temporaries;
    uint32_t slot_count = 0;
};

TemporaryLayout lay_out_temporaries(const Body& body);

} // namespace zou
