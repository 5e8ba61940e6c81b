// Where paths meet: choosing one state for all of them, and bringing each into it.
#include "jit/builder/frames.h"

#include <algorithm>

namespace zou::jit {

namespace {

Rep rep_of(const Val& val) { return val.is(types::floating) ? Rep::Float : Rep::Word; }

bool has_same_nodes(const Val& a, const Val& b) {
    return a.bits == b.bits && (a.types == b.types && types::is_single(a.types) ? true : a.tag && a.tag == b.tag);
}

/// Widens what `merged` says of types, class and holding to cover `val` too.
void widen(Val& merged, const Val& val) {
    // A count can pass only to what is a copy on every path.
    const bool is_copy = merged.hold == Hold::CopyOf && val.hold == Hold::CopyOf && merged.may_be(types::counted) &&
                         val.may_be(types::counted);
    if (val.may_be(types::counted)) {
        if (!merged.may_be(types::counted)) {
            merged = merged.held(val.hold, val.anchor);
        } else if (!merged.is_held_like(val)) {
            const bool one_is_immortal = merged.hold == Hold::Immortal || val.hold == Hold::Immortal;
            const bool other_is_borrowed = merged.hold == Hold::Borrowed || val.hold == Hold::Borrowed;
            merged.hold = one_is_immortal && other_is_borrowed ? Hold::Borrowed : Hold::Owned;
        }
    }
    if (merged.hold == Hold::CopyOf && !is_copy) merged.hold = Hold::PartOf;
    if (merged.klass != val.klass) merged.klass = nullptr;
    merged.facts &= val.facts;
    merged.types |= val.types;
}

} // namespace

Slot Frames::merged_slot(std::span<const Edge> edges, uint32_t index) {
    Slot merged = edges.front().state.slots[index];
    bool is_same = true, is_dirty_when_hot = false, is_loaded_when_hot = true;
    for (const Edge& edge : edges) {
        const Slot& slot = edge.state.slots[index];
        if (slot.is_dead()) return {};
        is_same = is_same && has_same_nodes(slot.val, edges.front().state.slots[index].val);
        if (graph().blocks[edge.block].weight) {
            is_dirty_when_hot |= slot.is_dirty;
            is_loaded_when_hot &= slot.val.bits != 0;
        }
        widen(merged.val, slot.val);
        if (slot.version != merged.version) merged.version = ++versions_;
        if (slot.stored_tag != merged.stored_tag || !slot.is_dirty) merged.stored_tag = Slot::unknown_tag;
        merged.is_dirty |= slot.is_dirty;
        merged.may_be_anchor |= slot.may_be_anchor;
    }
    if (is_same) return merged;

    // A variable goes through memory unless it is a number that the hot paths have in a register.
    const bool is_number = types::is_single(merged.val.types) && merged.val.is(types::number | types::boolean);
    const bool wants_phi =
        is_variable_[index] ? is_number && (is_dirty_when_hot || is_loaded_when_hot) : is_dirty_when_hot;
    merged.val.bits = wants_phi ? phi(rep_of(merged.val)) : 0;
    merged.val.tag = wants_phi && !types::is_single(merged.val.types) ? phi(Rep::Word) : 0;
    merged.is_dirty = wants_phi && is_dirty_when_hot;
    return merged;
}

/// Ends the current block with a jump to `block`, whose state is `target`. The nodes from `first_phi` on are its phis.
void Frames::conform(const State& target, BlockId block, Ref first_phi) {
    for (uint32_t index = 0; index < target.slots.size(); ++index) {
        const Slot& wanted = target.slots[index];
        if (wanted.is_dead()) continue;
        if (wanted.val.hold == Hold::Owned) own(index);
        if (wanted.val.bits >= first_phi) {
            const Val val = peek(index);
            add_move(wanted.val.bits, wanted.val.is(types::floating) ? val.bits : word_of(val));
            if (wanted.val.tag >= first_phi) add_move(wanted.val.tag, tag_of(val));
        }
        if (!wanted.is_dirty) flush(index);
    }
    jump(block);
}

void Frames::merge(std::span<Edge> edges, uint32_t weight) {
    const BlockId block = new_block(weight);
    if (edges.size() == 1) {
        state_ = std::move(edges.front().state);
        switch_to(edges.front().block);
        jump(block);
        return switch_to(block);
    }
    const auto first_phi = static_cast<Ref>(graph().nodes.size());
    State merged{{}, edges.front().state.cells, UINT32_MAX};
    merged.slots.reserve(edges.front().state.slots.size());
    for (uint32_t index = 0; index < edges.front().state.slots.size(); ++index)
        merged.slots.push_back(merged_slot(edges, index));

    for (Edge& edge : edges) {
        merged.linked_depth = std::min(merged.linked_depth, edge.state.linked_depth);
        std::erase_if(merged.cells, [&](KnownCell& cell) {
            const auto other = std::ranges::find(edge.state.cells, cell.address, &KnownCell::address);
            if (other == edge.state.cells.end() || !has_same_nodes(cell.val, other->val)) return true;
            widen(cell.val, other->val);
            return false;
        });
        state_ = std::move(edge.state);
        switch_to(edge.block);
        conform(merged, block, first_phi);
    }
    state_ = std::move(merged);
    switch_to(block);
}

Edge Frames::open_loop(std::span<const LoopUse> uses, uint32_t weight) {
    own_borrowed(); // An interrupt may free anything.
    const auto first_phi = static_cast<Ref>(graph().nodes.size());
    Edge header{new_block(weight), {state_.slots, {}, state_.linked_depth}};
    for (uint32_t index = 0; index < uses.size(); ++index) {
        const LoopUse& use = uses[index];
        Slot& slot = header.state.slots[index];
        if (use.is_dead) slot = {};
        if (slot.is_dead()) continue;
        if (use.assigned.types) {
            Val assigned = use.assigned;
            assigned.klass = slot.val.klass;
            assigned.facts = slot.val.facts;
            widen(slot.val, assigned);
        }
        if (use.changes && slot.val.hold == Hold::CopyOf) slot.val.hold = Hold::PartOf;
        if (use.needs_count) slot.val.hold = Hold::Owned;
        if (use.loses_facts) slot.val.klass = nullptr, slot.val.facts = 0;
        slot.stored_tag = Slot::unknown_tag;
        if (use.changes) slot.version = ++versions_;

        const bool is_constant = graph().is_constant(slot.val.bits) && types::is_single(slot.val.types);
        if (!use.changes && is_constant) {
            slot.is_dirty &= !use.is_flushed;
            continue;
        }
        const bool has_phi = use.is_in_register && types::is_single(slot.val.types);
        slot.val.bits = has_phi ? phi(rep_of(slot.val)) : 0;
        slot.val.tag = 0;
        slot.is_dirty = has_phi && (use.changes ? !use.is_flushed : slot.is_dirty && !use.is_flushed);
    }
    for (const Slot& slot : header.state.slots)
        if (slot.val.is_anchored()) header.state.slots[slot.val.anchor].may_be_anchor = true;
    conform(header.state, header.block, first_phi);
    state_ = header.state;
    switch_to(header.block);
    return header;
}

bool Frames::close_loop(const Edge& header, std::span<LoopUse> uses) {
    bool fits = true;
    const auto learn = [&fits](bool& fact, bool holds) {
        if (holds && !std::exchange(fact, true)) fits = false;
    };
    Ref first_phi = UINT32_MAX;
    for (uint32_t index = 0; index < uses.size(); ++index) {
        LoopUse& use = uses[index];
        const Slot& start = header.state.slots[index];
        const Slot& end = state_.slots[index];
        if (start.is_dead()) continue;
        learn(use.is_dead, end.is_dead());
        if (end.is_dead()) continue;
        const bool has_phi = start.val.bits && !graph().is_constant(start.val.bits);
        if (has_phi) first_phi = std::min(first_phi, start.val.bits);

        learn(use.changes, end.version != start.version);
        if (!end.val.is(start.val.types)) {
            widen(use.assigned, end.val);
            fits = false;
        } else if (end.val.may_be(types::counted)) {
            learn(use.needs_count, start.val.hold != Hold::Owned && !start.val.is_held_like(end.val));
        }
        learn(use.loses_facts,
              (start.val.klass && start.val.klass != end.val.klass) || (start.val.facts & ~end.val.facts));
        if (is_cold()) continue;

        // The rest only makes the loop faster.
        const bool is_checked_each_turn = std::popcount(start.val.types) > 4 && types::is_single(end.val.types);
        if (is_checked_each_turn && !use.entry_types && end.val.is(types::mixed | types::reference) &&
            !use.assigned.types) {
            use.entry_types = end.val.types;
            fits = false;
        }
        if (!use.changes && !start.val.klass && end.val.klass && !use.entry_class) {
            use.entry_class = end.val.klass;
            fits = false;
        }
        const bool is_loaded =
            end.val.bits && types::is_single(end.val.types) && !end.val.is(types::null | types::undef);
        learn(use.is_in_register,
              is_loaded && (use.changes || !graph().is_constant(end.val.bits)) && end.val.types == start.val.types);
        learn(use.is_flushed, start.is_dirty && !end.is_dirty);
    }
    fits ? conform(header.state, header.block, first_phi) : jump(header.block);
    return fits;
}

} // namespace zou::jit
