#include "inspect/profiler/code_map.h"

#include <algorithm>

namespace zou::inspect {

void CodeMap::add(const jit::Listing& listing) {
    is_changing_ = true;
    if (!shared_end_) {
        const jit::SharedCode shared = jit::shared_code();
        shared_start_ = address_operand(shared.code.data());
        saved_bytes_ = shared.saved_bytes;
        shared_end_ = shared_start_ + shared.code.size();
    }
    const jit::Notes& notes = listing.graph.notes;
    const auto base = static_cast<uint32_t>(sites_.size() - 1);
    for (const jit::Origin& origin : std::span(notes.origins).subspan(1))
        sites_.push_back({{origin.function, origin.at}, origin.caller ? base + origin.caller : 0});

    const uint32_t start = address_operand(listing.code.data());
    const std::vector<uint32_t> origins = notes.origins_of_nodes(listing.graph.nodes.size());
    for (const jit::Mark& mark : listing.marks) {
        const Range range{start + mark.offset, base + origins[mark.node], mark.part};
        if (ranges_.empty() || ranges_.back().site != range.site || ranges_.back().part != range.part)
            ranges_.push_back(range);
    }
    end_ = start + listing.code.size();
    is_changing_ = false;
}

const CodeMap::Range* CodeMap::find(uintptr_t address) const {
    if (is_changing_ || address >= end_ || address < ranges_.front().address) return nullptr;
    return &*(std::ranges::upper_bound(ranges_, address, {}, &Range::address) - 1);
}

} // namespace zou::inspect
