// The samples, as a tree of the stacks that they were taken in. A signal handler can add to it.
#pragma once

#include "inspect/places.h"

namespace zou::inspect {

/// What the process was doing for the innermost function of a stack.
enum class Activity : uint8_t {
    MachineCode,
    Runtime, ///< In a routine that machine code called.
    Interpreter,
    Builtin,
    JitCompiler,
    Optimizer,
    Compiler,
    Collector,
    Other,
};
constexpr size_t activity_count = static_cast<size_t>(Activity::Other) + 1;

struct Sample {
    static constexpr size_t deepest = 400;

    /// Innermost first. If there are more, the last has no function.
    std::array<Place, deepest> stack;
    size_t depth = 0;
    Activity activity = Activity::Other;
    bool is_inlined = false; ///< Whether the innermost function was.

    /// False once it is full.
    bool add(Place place) {
        if (depth == deepest) return stack.back() = {}, false;
        stack[depth++] = place;
        return true;
    }
};

class CallTree {
public:
    /// A call, or else a leaf with the time that its parent spent on one activity. Parents come before their children.
    struct Node {
        Place place;
        Activity activity;
        bool is_leaf, is_inlined;
        uint32_t parent, first_child, next_sibling;
        uint32_t milliseconds;
    };

    CallTree();

    void add(const Sample& sample, uint32_t milliseconds);
    /// The first is the root, which is no call.
    std::span<const Node> nodes() const { return nodes_; }
    uint64_t sample_count() const { return sample_count_; }

private:
    /// Zero if there is no such child yet, and no room for it.
    uint32_t child_of(uint32_t parent, Node wanted);

    std::vector<Node> nodes_; ///< Never grows past what was reserved.
    uint64_t sample_count_ = 0;
};

} // namespace zou::inspect
