// Gives each node one register, or one place on the stack, for all its life.
//
// Nodes are numbered in the order of the code, and a node's life is a set of ranges of those positions. The most used
// nodes choose first among the registers that are free throughout. A call does not end a register's tenancy: the code
// generator saves around it what it would clobber. That keeps cold calls from costing the hot path anything.
#pragma once

#include "jit/ir.h"

namespace zou::jit {

/// Bit `n` is register `n`, in the numbering of the target.
using RegisterSet = uint32_t;

struct RegisterFile {
    RegisterSet words, floats;
    RegisterSet kept_by_c; ///< Those that a C++ function preserves.
};

struct Location {
    enum class Kind : uint8_t { None, Register, Stack };

    Kind kind = Kind::None;
    uint16_t index = 0;

    bool is_register() const { return kind == Kind::Register; }
    bool operator==(const Location&) const = default;
};

struct Allocation {
    std::vector<Location> locations; ///< By node.
    /// By node, for calls, releases and polls: the registers that hold values needed afterwards or by the snapshot.
    std::vector<RegisterSet> live_across;
    uint32_t stack_slots = 0;
};

Allocation allocate_registers(const Graph& graph, const RegisterFile& registers);

} // namespace zou::jit
