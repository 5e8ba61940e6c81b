// Cells in the heap, and what calls and exits need of the frames.
#include "jit/builder/frames.h"
#include "runtime/request.h"
#include "vm/tiering.h"

#include <algorithm>

namespace zou::jit {

namespace {

constexpr size_t most_known_cells = 16;

/// Two cells at different offsets from the starts of their objects are different cells.
bool may_overlap(Address a, Address b) {
    return a.index || b.index || a.offset == b.offset || a.offset == 0 || b.offset == 0;
}

} // namespace

Val Frames::load_cell(Address address) {
    for (const KnownCell& cell : state_.cells)
        if (cell.address == address) return cell.val;
    Val val = typed(types::variable, load(8, address), Hold::Borrowed);
    val.tag = load(4, address + offsetof(Value, tag));
    remember_cell(address, val);
    return val;
}

void Frames::remember_cell(Address address, const Val& val) {
    if (state_.cells.size() == most_known_cells) state_.cells.erase(state_.cells.begin());
    state_.cells.push_back({address, val.held(Hold::Borrowed)});
}

void Frames::initialize_cell(Address address, const Val& val) {
    if (!val.is(types::null | types::undef)) store(8, address, val.bits);
    store(4, address + offsetof(Value, tag), tag_of(val));
}

void Frames::store_cell(Address address, const Val& val, TypeMask old_types) {
    val.types == old_types&& types::is_single(old_types) ? store(8, address, val.bits) : initialize_cell(address, val);
    std::erase_if(state_.cells, [&](const KnownCell& cell) { return may_overlap(cell.address, address); });
    remember_cell(address, val);
}

void Frames::link_frames() {
    for (const Activation* each = activation_; each; each = each->caller) {
        // Backtraces show the current values of the parameters.
        for (uint32_t i = 0; i < each->code.fixed_parameter_count; ++i) flush(each->first_variable() + i);
        if (each->has_extra_argument()) flush(each->end_of_variables());
        if (each->depth <= state_.linked_depth) continue;
        if (each->function->is(modifier::closure)) flush(each->base + Activation::holder_slot);
        flush(each->base + Activation::function_slot);
        flush(each->base + Activation::context_slot);
        const Address header = address_of_slot(each->base);
        store(8, header + offsetof(Frame, caller), frame_address(each->caller->base));
        store_imm(4, header + offsetof(Frame, call_info), each->call_info);
        store(4, address_of_slot(each->caller->base) + offsetof(Frame, at), pointer(each->caller->at));
    }
    state_.linked_depth = activation_->depth;
}

void Frames::before_call() {
    own_borrowed();
    flush_exposed_variables();
    link_frames();
    // A generator may be older than the fiber that runs it, and keeps its frame whole at each `yield` anyway.
    const bool is_whole = jit_hooks.frames_must_be_whole || compilation_.function->is(modifier::generator);
    for (const Activation* each = activation_; each; each = each->caller) each->code.has_opaque_frames |= !is_whole;
    if (is_whole) flush_everything();
    // The frame is as good a place to wait as any. A cold call must leave the hot path's nodes as they are.
    if (is_cold()) return;
    for (uint32_t index = 0; index < state_.slots.size(); ++index) {
        const Val& val = known(index);
        if (state_.slots[index].is_dirty && !(graph().is_constant(val.bits) && types::is_single(val.types)))
            flush(index);
    }
}

void Frames::after_call() {
    state_.cells.clear();
    forget_exposed_variables();
    if (is_cold()) return;
    for (Slot& slot : state_.slots) {
        if (slot.is_dirty) continue;
        if (!graph().is_constant(slot.val.bits)) slot.val.bits = 0;
        slot.val.tag = 0;
    }
}

SnapshotId Frames::snapshot(ExitKind kind) {
    Graph& graph = this->graph();
    Snapshot made{kind, static_cast<uint32_t>(graph.snapshot_frames.size()), activation_->depth + 1,
                  static_cast<uint32_t>(graph.snapshot_values.size())};
    graph.snapshot_frames.resize(made.first_frame + made.frame_count);
    const auto add = [&](uint32_t index) {
        Slot& slot = state_.slots[index];
        const bool needs_retain = kind != ExitKind::Publish && slot.val.lacks_count();
        if (!slot.is_dirty && !needs_retain) return;
        const bool has_payload = slot.is_dirty && !slot.val.is(types::null | types::undef);
        const bool has_tag = slot.is_dirty && !slot.val.is(types::word);
        graph.snapshot_values.push_back(
            {index, has_payload ? slot.val.bits : 0, has_tag ? tag_of(slot.val) : 0, needs_retain});
        // The machine code may go on after this has been written.
        if (slot.stored_tag != Slot::unknown_tag && slot.val.types != 1u << slot.stored_tag)
            slot.stored_tag = Slot::unknown_tag;
    };
    for (const Activation* each = activation_; each; each = each->caller) {
        graph.snapshot_frames[made.first_frame + each->depth] = {each->at, each->base, each->call_info};
        if (kind != ExitKind::Publish) continue;
        const uint32_t shown = each->at == &leaving_frame ? 0 : each->code.fixed_parameter_count;
        for (uint32_t index = each->base + Activation::function_slot; index < each->first_variable() + shown; ++index)
            add(index);
        if (each->has_extra_argument() && each->at != &leaving_frame) add(each->end_of_variables());
    }
    if (kind != ExitKind::Publish)
        for (uint32_t index = 0; index < state_.slots.size(); ++index) add(index);
    made.value_count = static_cast<uint32_t>(graph.snapshot_values.size()) - made.first_value;

    // Guards in a row mostly share one.
    const auto previous = static_cast<SnapshotId>(graph.snapshots.size() - 1);
    graph.snapshots.push_back(made);
    if (previous && graph.snapshots[previous].kind == kind &&
        std::ranges::equal(graph.frames_of(previous), graph.frames_of(previous + 1)) &&
        std::ranges::equal(graph.values_of(previous), graph.values_of(previous + 1))) {
        graph.snapshots.pop_back();
        graph.snapshot_frames.resize(made.first_frame);
        graph.snapshot_values.resize(made.first_value);
        return previous;
    }
    return previous + 1;
}

void Frames::exit(ExitKind kind) { end_block({.op = Ir::Exit, .snapshot = snapshot(kind)}, {}); }

void Frames::check_exception(ExitKind kind) {
    if (!std::exchange(may_have_thrown_, false)) return;
    const SnapshotId thrown = snapshot(kind);
    guard(compare(Test::Equal, load(8, absolute(&request.exception)), 0), thrown);
}

} // namespace zou::jit
