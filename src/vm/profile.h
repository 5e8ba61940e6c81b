// What the interpreter has seen of a warm function, for the JIT to speculate on.
//
// Profiling replaces every handler with one that records the operands and then runs the real one. So cold code, and
// all code while the JIT is off, pays nothing.
#pragma once

#include "vm/code.h"

#include <array>
#include <vector>

namespace zou {

/// The bits of the tags seen, after following references, and these.
using SeenTypes = uint16_t;
namespace seen {
constexpr SeenTypes tags = (1 << 10) - 1;
constexpr SeenTypes reference = 1 << 10, direct = 1 << 11; ///< Whether the value was in a reference, or not.
constexpr SeenTypes list = 1 << 12, map = 1 << 13, packed = 1 << 14, record = 1 << 15;
constexpr SeenTypes layouts = list | map | packed | record;

/// None for an empty array, which any code takes.
SeenTypes layout_of(const Array* array);
} // namespace seen

struct Feedback {
    static constexpr uint8_t max_targets = 4;

    LowPointer<std::remove_pointer_t<Handler>> handler;
    uint16_t count; ///< Saturates.
    SeenTypes op1, op2;
    uint8_t target_count; ///< Above `max_targets` once there were too many.
    /// How often a guess here, other than on the types above, proved wrong: an overflow, a missing key, and so on.
    uint8_t failures;
    uint8_t type_failures;
    uint8_t slow_runs; ///< How often the interpreter's handler needed the full operation. Saturates.
    /// The classes of the first operand; at a call, the functions called; at an element, the shapes of records too.
    std::array<uint32_t, max_targets> targets;

    bool is_megamorphic() const { return target_count > max_targets; }
    template <class T> T* target(size_t index) const { return reinterpret_cast<T*>(uintptr_t{targets[index]}); }
};

struct Profile {
    struct SideEntry {
        const Instruction* at;
        int32_t heat;
        Entry code;
    };

    std::span<Feedback> feedback;
    std::vector<SideEntry> side_entries;
    uint32_t discards = 0; ///< How often machine code was thrown away.
    bool is_postponed = false;
    uint32_t surprises = 0; ///< How often that was for a wrong guess, not just for code that had not run yet.
};

/// Whether the first operand is the container of an element.
bool names_element(Opcode opcode);

void start_profiling(Code& code);

} // namespace zou
