// A function's instructions and their tables: as compiled, or after some passes of the optimizer. It is a view.
#pragma once

#include "base/function_ref.h"
#include "bytecode/unit.h"

namespace zou {

/// What the optimizer has proved of one instruction.
struct OpFacts {
    /// The tags that an operand may have when it is read, undef and references included. 0 if nothing is known.
    uint16_t op1 = 0, op2 = 0;
    bool cannot_overflow = false; ///< Of `+`, `-`, `*`, `++` and `--` on ints.
};

/// Where the target of a backward jump in the compiled instructions has gone.
struct LoopStart {
    uint32_t compiled, current;
};

struct Body {
    const FunctionDef* def = nullptr;
    std::span<const Op> ops;
    std::span<const Value> literals; ///< See `valueless_literal` too.
    std::span<const LiveRange> live_ranges;
    std::span<const TryRegion> try_regions;
    uint32_t temporary_count = 0;
    std::span<const OpFacts> facts; ///< For each op, or empty.
    std::span<const LoopStart> loop_starts;

    /// The function as compiled. Each call makes the permanent values of its literals anew.
    static Body of(const FunctionDef& def);

    /// Whether no pass has had it.
    bool is_as_compiled() const { return ops.data() == def->ops.begin(); }
    /// The bytes of a literal that is a string.
    std::string_view text(uint32_t literal) const;
};

/// The `Literal` that stands in a body's literals because it has no value yet, such as a deferred one; or null.
inline const Literal* valueless_literal(Value value) {
    return value.is_indirect() ? reinterpret_cast<const Literal*>(value.bits) : nullptr;
}

/// Whether `op`, an instruction in its place, may change what its first operand holds, or make that a reference.
bool may_write_op1(const FunctionDef& def, const Op& op);
bool may_write_op2(const Op& op);
/// Whether the opcode sets its result only when it jumps.
constexpr bool gives_only_on_jump(Opcode opcode) {
    return is_between(opcode, Opcode::JMP_SET, Opcode::JMP_NULL) || opcode == Opcode::ASSERT_CHECK;
}

/// Top-level code, functions, then methods and hooks with their class. Nested functions follow their host, with none.
void for_each_function(const Unit& unit, FunctionRef<void(const FunctionDef&, const ClassDef*)> visit);

} // namespace zou
