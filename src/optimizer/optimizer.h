// The optimizer's entrance. No program can tell whether it ran.
#pragma once

#include "base/function_ref.h"
#include "bytecode/body.h"

namespace zou::optimizer {

/// They have PHP's numbers. The call graph changes nothing itself: it gives data flow the types that calls return.
enum class Pass : uint8_t {
    FoldConstants = 1,
    ThreadJumps = 3,
    ResolveCalls = 4,
    ControlFlow = 5,
    DataFlow = 6,
    CallGraph = 7,
    PropagateConstants = 8,
    CompactTemporaries = 9,
    CompactLiterals = 11,
    RemoveDeadCode = 14,
};

/// Such as "constant propagation".
std::string_view name_of(Pass pass);

/// `opcache.optimization_level`: pass N is bit N-1.
struct Level {
    uint32_t bits;

    static constexpr Level of(Pass pass) { return {1u << (static_cast<int>(pass) - 1)}; }
    bool has(Pass pass) const { return (bits & of(pass).bits) != 0; }
    /// The passes that run before data flow. What they leave is what the SSA form is first built of.
    Level before_data_flow() const { return {bits & 0x1f}; }
};

/// Sees the function after each run of a pass, and only for the time of the call. Some passes run twice.
using Observer = FunctionRef<void(Pass pass, const Body& body, bool has_changed)>;

/// What `compiled`, from `Body::of`, becomes. The result is permanent. It needs a running request.
Body optimize(const Body& compiled, Level level, const Observer* observer = nullptr);

} // namespace zou::optimizer
