// The one flag that running code polls, at function entry and on loop back edges.
#pragma once

#include <cstdint>

namespace zou {

enum class Interrupt : uint32_t {
    MemoryLimit = 1,   ///< The heap has passed `memory_limit`.
    CollectCycles = 2, ///< The heap has grown enough to look for cycles.
    Timeout = 4,
    Signal = 64, ///< A signal has come for a handler of the script.
};

struct Interrupts {
    /// Code may run on while the free part of its stack is larger than this. Raising an interrupt makes it
    /// huge, so that one comparison in a prologue finds both a grown stack and an interrupt.
    volatile intptr_t stack_gap = 0;
    volatile uint32_t pending = 0;
    void (*dispatch_signals)() = nullptr; ///< Set by whoever raises `Signal`.

    void raise(Interrupt reason) {
        pending = pending | static_cast<uint32_t>(reason);
        stack_gap = INTPTR_MAX;
    }
};

extern constinit Interrupts interrupts;

} // namespace zou
