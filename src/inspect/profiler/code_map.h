// From addresses in machine code to the instructions that it was made for, inlined ones too.
#pragma once

#include "inspect/places.h"
#include "jit/probes.h"

#include <atomic>

namespace zou::inspect {

/// A signal handler can read it.
class CodeMap {
public:
    struct Site {
        Place place;
        uint32_t caller; ///< The site of the call if the function is inlined, else zero.
    };

    struct Range {
        uint32_t address;
        uint32_t site : 29;
        jit::Mark::Part part : 3;
    };

    void add(const jit::Listing& listing);

    /// Null unless the address is in a compiled function.
    const Range* find(uintptr_t address) const;
    const Site& site(uint32_t number) const { return sites_[number]; }
    bool is_shared_code(uintptr_t address) const { return address >= shared_start_ && address < shared_end_; }
    size_t bytes_saved_by_shared_code() const { return saved_bytes_; }

private:
    std::vector<Site> sites_{1};
    std::vector<Range> ranges_; ///< By address, since code is only ever appended.
    uintptr_t end_ = 0, shared_start_ = 0, shared_end_ = 0;
    size_t saved_bytes_ = 0;
    std::atomic<bool> is_changing_ = false;
};

} // namespace zou::inspect
