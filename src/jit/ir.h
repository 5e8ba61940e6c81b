// The JIT's intermediate form: SSA over machine words and floats, in basic blocks.
//
// A PHP value is two nodes, its payload and its tag; where the type is known the tag is a constant and a float payload
// is a float node. So unboxing is no step of its own, and every node fits one register.
#pragma once

#include "jit/notes.h"

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace zou::jit {

/// The number of a node. Zero is none.
using Ref = uint32_t;
using BlockId = uint32_t;
/// The number of a snapshot. Zero is none.
using SnapshotId = uint32_t;

/// Inputs are named a, b, c and d. An address is `a + (b << shift) + imm`, where a and b are optional. A condition
/// compares a with b.
enum class Ir : uint8_t {
    // In no block.
    Constant,     ///< imm, or the float with those bits.
    FramePointer, ///< The outermost frame.
    Phi,          ///< Set by the moves of the blocks that jump to its own.
    Alias,        ///< Stands for a; gone after simplification.

    // Without effects.
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    MultiplyHigh, ///< The upper half of the signed product.
    Divide,       ///< b is positive.
    Remainder,    ///< b is positive.
    FloatAdd,
    FloatSubtract,
    FloatMultiply,
    FloatDivide,
    FloatSquareRoot,
    IntToFloat,
    FloatToInt, ///< Truncates; out of range it gives the smallest int.
    BitsToFloat,
    FloatToBits,
    AddressOf,     ///< An address.
    Load,          ///< `width` bytes at an address, zero-extended.
    Compare,       ///< 1 if a condition holds, else 0.
    Select,        ///< c if a condition holds, else d.
    ResumeAddress, ///< Where the block numbered imm is entered from outside.
    SecondResult,  ///< The tag that the call just before returned.

    // With effects.
    CheckedAdd,
    CheckedSubtract,
    CheckedMultiply, ///< Exit on overflow.
    Store,           ///< c, in `width` bytes at an address.
    Guard,           ///< Exits unless a condition holds.
    Retain,          ///< The payload a, if the optional tag b is counted.
    Release,         ///< Likewise. With no snapshot it is known to run no destructor.
    Poll,            ///< Attends to interrupts, and with a frame in a to the stack's size too. Exits if that throws.
    CallC,           ///< The C++ function at imm, which throws nothing, with a to d.
    CallEntry,       ///< The `Entry` b, with the frame a.

    // At the end of a block.
    Jump,    ///< Makes the block's moves.
    Branch,  ///< To the first successor if a condition holds, else to the second.
    Switch,  ///< To the successor numbered a.
    Return,  ///< The payload a and the tag b.
    Suspend, ///< Returns likewise; the successor is entered later through its `ResumeAddress`.
    Exit,
};

/// Each is next to its opposite.
enum class Test : uint8_t {
    Equal,
    NotEqual,
    Less,
    GreaterOrEqual,
    LessOrEqual,
    Greater,
    Below,
    AboveOrEqual,
    BelowOrEqual,
    Above, ///< Unsigned.
    AnyBits,
    NoBits,
    HasBit,
    LacksBit, ///< Bit number b of a.
    FloatEqual,
    FloatNotEqual,
    FloatLess,
    FloatNotLess,
    FloatLessOrEqual,
    FloatNotLessOrEqual,
};

constexpr Test opposite(Test test) { return static_cast<Test>(static_cast<uint8_t>(test) ^ 1); }

enum class Rep : uint8_t { None, Word, Float };

struct Node {
    Ir op = Ir::Constant;
    Rep rep = Rep::None;
    Test test = Test::Equal;
    uint8_t width = 0;
    uint8_t shift = 0;
    bool is_folded = false; ///< A load that its one user does itself.
    std::array<Ref, 4> inputs{};
    SnapshotId snapshot = 0;
    Ref next = 0;
    int64_t imm = 0;

    bool has_effects() const { return op >= Ir::CheckedAdd; }
    bool is_call() const { return op == Ir::CallC || op == Ir::CallEntry; }
};

struct Move {
    Ref phi, value;
};

struct Block {
    Ref first = 0, last = 0;
    /// How often it runs, roughly: 0 is cold, and each loop around it multiplies by 8.
    uint32_t weight = 1;
    bool is_entered_from_outside = false;
    std::vector<BlockId> successors;
    std::vector<Move> moves;
};

enum class ExitKind : uint8_t {
    // The interpreter runs the instruction again.
    WrongType,
    WrongGuess,
    Unprofiled, ///< It had never run.
    Expected,   ///< No fault of the machine code's.

    WrongArguments, ///< The interpreter starts the function.
    Throw,          ///< The instruction has thrown.
    ThrowAfter,     ///< It has given its result, but an exception is pending.
    Publish,        ///< No exit: only what a backtrace needs.
};

struct SnapshotFrame {
    const Instruction* at;
    uint32_t first_slot; ///< Slots are counted from the outermost frame's header on.
    uint32_t call_info;

    bool operator==(const SnapshotFrame&) const = default;
};

/// A slot whose memory is not up to date, or does not own its value.
struct SnapshotValue {
    uint32_t slot;
    Ref bits; ///< None if the memory is right.
    Ref tag;  ///< None for a bare word of a frame's header.
    bool needs_retain;

    bool operator==(const SnapshotValue&) const = default;
};

/// How to rebuild the interpreter's frames, outermost first.
struct Snapshot {
    ExitKind kind;
    uint32_t first_frame, frame_count;
    uint32_t first_value, value_count;
};

struct Graph {
    std::vector<Node> nodes;
    std::vector<Block> blocks;
    std::vector<BlockId> order; ///< As the machine code is laid out; the first is the entry.
    std::vector<Snapshot> snapshots;
    std::vector<SnapshotFrame> snapshot_frames;
    std::vector<SnapshotValue> snapshot_values;
    Notes notes;

    Node& operator[](Ref ref) { return nodes[ref]; }
    const Node& operator[](Ref ref) const { return nodes[ref]; }
    bool is_constant(Ref ref) const { return ref && nodes[ref].op == Ir::Constant; }

    std::span<const SnapshotValue> values_of(SnapshotId id) const {
        return {snapshot_values.data() + snapshots[id].first_value, snapshots[id].value_count};
    }
    std::span<const SnapshotFrame> frames_of(SnapshotId id) const {
        return {snapshot_frames.data() + snapshots[id].first_frame, snapshots[id].frame_count};
    }
};

/// Removes needless phis, nodes and blocks, folds loads into their users, and moves cold blocks to the end.
void simplify(Graph& graph);

} // namespace zou::jit
