// The frames as the builder sees them: slots that are loaded late, stored late, and counted only when they must be.
#pragma once

#include "jit/builder/flow.h"
#include "jit/builder/state.h"
#include "jit/compilation.h"

namespace zou::jit {

/// What a load reads in the place of a field that is not there.
inline constexpr uint64_t zero_word = 0;

/// The function being compiled, or one inlined into it.
struct Activation {
    // The slots of a frame's header.
    static constexpr uint32_t holder_slot = 0, function_slot = 1, context_slot = 2, header_slots = 3;

    Function* function;
    Code& code;
    Activation* caller;
    uint32_t base; ///< The slot of its header.
    uint32_t depth;
    uint32_t call_info;
    const Instruction* at;
    uint32_t origin = 0; ///< The latest that has been noted for it.

    uint32_t slot(Operand operand) const { return base + operand / sizeof(Value); }
    uint32_t first_variable() const { return base + header_slots; }
    /// Of one that is inlined. It lies after the variables.
    bool has_extra_argument() const { return caller && has_one_extra_argument(function, call_info); }
    uint32_t end_of_variables() const { return first_variable() + code.variable_count; }
    uint32_t end() const { return slot(code.frame_size); }
};

/// What a loop has been found to do with a slot. It only grows, from one attempt at building the graph to the next.
struct LoopUse {
    Val assigned;             ///< The types that turns leave in it, and how they hold a counted value.
    uint16_t entry_types = 0; ///< Worth checking before the loop.
    LowPointer<Class> entry_class = nullptr;
    bool changes = false, is_dead = false, needs_count = false, loses_facts = false;
    bool is_in_register = false, is_flushed = false;
};

class Frames : public Emitter {
protected:
    Frames(Graph& graph, Compilation& compilation) : Emitter(graph), compilation_(compilation) {}

    // slots.cpp
    Address address_of_slot(uint32_t index);
    Ref frame_address(uint32_t base) { return address_of(address_of_slot(base)); }
    const Val& known(uint32_t index) const { return state_.slots[index].val; }
    /// A slot's value with its nodes loaded, as one that the slot keeps alive.
    Val peek(uint32_t index);
    Ref load_tag(uint32_t index);
    Ref tag_of(const Val& val) {
        return types::is_single(val.types) ? constant(static_cast<int>(types::tag_in(val.types))) : val.tag;
    }
    /// The payload as a word, whatever its type.
    Ref word_of(const Val& val) { return val.is(types::floating) ? unary(Ir::FloatToBits, val.bits) : val.bits; }
    Val literal(Value value);
    Val uncounted(TypeMask type) { return typed(type, constant(0)); }
    /// Puts a value in a slot that holds nothing that needs releasing.
    void set(uint32_t index, const Val& val);
    /// Notes that the slot's memory has been given an owned value.
    void set_in_memory(uint32_t index, TypeMask types);
    /// Empties a slot, and returns its value. That is `Owned` only if the caller must now release it.
    Val remove(uint32_t index);
    /// Makes all that is anchored to the slot stand without it, since its value is about to change.
    void detach(uint32_t index);
    void own(uint32_t index);
    void own_borrowed(TypeMask of_types = types::counted);
    void flush(uint32_t index);
    /// Makes the memory of the frames all that there is: complete, and with every count.
    void flush_everything();
    /// Hands the slot over to C++, which may change it.
    void surrender(uint32_t index);
    /// Narrows a value, and every copy of it in the state, after a check.
    Val refine(Val val, TypeMask types, Class* klass = nullptr, uint8_t facts = 0);
    void refine_slot(uint32_t index, TypeMask types);
    Val owned(const Val& val);
    /// Drops a count if the value is `Owned`. One that a heap cell held may have been all that kept borrowed values.
    void release(const Val& val, bool was_in_heap = false);
    bool is_exposed(uint32_t index) const;

    // cells.cpp
    Val load_cell(Address address);
    void store_cell(Address address, const Val& val, TypeMask old_types = types::variable);
    /// Stores into a cell that nothing is known of, or need be.
    void initialize_cell(Address address, const Val& val);
    void remember_cell(Address address, const Val& val);
    /// Makes the frames fit to be seen by C++ or a callee, and safe against anything those may free.
    void before_call();
    void after_call();
    void link_frames();
    /// Tells the current frame which instruction it is at.
    void note_position() {
        store(4, address_of_slot(activation_->base) + offsetof(Frame, at), pointer(activation_->at));
    }
    SnapshotId snapshot(ExitKind kind);
    void exit(ExitKind kind);
    /// Leaves the machine code if a release since the last check has run a destructor that threw.
    void check_exception(ExitKind kind);

    // merge.cpp
    Edge here() { return {current(), state_}; }
    Edge leave_here() { return {current(), std::move(state_)}; }
    /// Goes on where the edges meet, in a new block.
    void merge(std::span<Edge> edges, uint32_t weight);
    /// Starts a loop in the current state, and returns the edge's end that its turns must match.
    Edge open_loop(std::span<const LoopUse> uses, uint32_t weight);
    /// Jumps back to the loop's start. False if the loop must be built again, with the widened `uses`.
    bool close_loop(const Edge& header, std::span<LoopUse> uses);

    Compilation& compilation_;
    State state_;
    Activation* activation_ = nullptr;
    std::vector<char> is_variable_; ///< By slot.
    bool may_have_thrown_ = false;

private:
    Slot merged_slot(std::span<const Edge> edges, uint32_t index);
    void conform(const State& target, BlockId block, Ref first_phi);
    void flush_exposed_variables();
    void forget_exposed_variables();

    uint32_t versions_ = 0;
};

} // namespace zou::jit
