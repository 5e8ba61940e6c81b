// Watching the JIT at work: what it has made, and which of its guesses fail.
#pragma once

#include "jit/compilation.h"
#include "jit/register_allocator.h"

namespace zou::jit {

/// Says what the machine code from `offset` up to the next mark is.
struct Mark {
    enum class Part : uint8_t {
        Entry,     ///< Of the block that starts with `node`. The frame is not in its register yet.
        Node,      ///< The usual path of `node`.
        Return,    ///< The last step of `node`, after the machine frame has been popped.
        OutOfLine, ///< The rare path of `node`.
        Exit,      ///< The way out for `node`, and for others with its snapshot.
    };

    uint32_t offset;
    Ref node;
    Part part;
};

/// A piece of machine code and the graph that it was made of. It lasts only for the call that reports it.
struct Listing {
    const Compilation& compilation;
    const Graph& graph;
    std::span<const std::byte> code;
    std::span<const Mark> marks;
};

/// A guess that machine code had to leave for.
struct Failure {
    Function* function;
    const Instruction* at;
    std::string reason; ///< Such as "expected $n to be int, met float".
};

/// Set these before anything is compiled. They change no decision of the JIT's, and no code on a usual path.
struct Probes {
    void (*on_compiled)(const Listing& listing) = nullptr;
    void (*on_failure)(const Failure& failure) = nullptr;
    void (*on_discarded)(const Compilation& compilation) = nullptr;
};

extern constinit Probes probes;

/// The routines that all machine code shares. Their caller's return address is at the top of the stack, or while they
/// have registers saved `saved_bytes` further up.
struct SharedCode {
    std::span<const std::byte> code;
    size_t saved_bytes;
    std::vector<std::pair<const void*, std::string_view>> names;
};

/// Only once something has been compiled.
SharedCode shared_code();

} // namespace zou::jit
