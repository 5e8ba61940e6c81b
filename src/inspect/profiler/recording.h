// What the profiler has recorded, and the same by the names of functions.
#pragma once

#include "inspect/profiler/call_tree.h"

namespace zou::inspect {

struct Recording {
    struct Guard {
        Function* function;
        uint32_t line;
        std::string reason;

        auto operator<=>(const Guard&) const = default;
    };

    CallTree tree;
    std::map<Guard, uint64_t> failures;
    uint32_t compilations = 0, discards = 0;
};

const Recording& recording();

/// Milliseconds by activity.
struct Times {
    std::array<uint64_t, activity_count> by_activity{};

    uint64_t& operator[](Activity activity) { return by_activity[static_cast<size_t>(activity)]; }
    uint64_t operator[](Activity activity) const { return by_activity[static_cast<size_t>(activity)]; }
    uint64_t sum() const;
    uint64_t compiled() const { return (*this)[Activity::MachineCode] + (*this)[Activity::Runtime]; }
};

/// Such as "interpreter".
std::string_view name_of(Activity activity);
/// Whether it is the work of the engine, rather than of the function that it happened in.
constexpr bool is_overhead(Activity activity) { return activity > Activity::Builtin; }

/// The call tree with the lines of each function merged, and the engine's own work as calls.
struct NamedTree {
    struct Entry {
        std::string name; ///< Printable.
        const Function* function;
        Times self;
        uint64_t inlined = 0; ///< Of `self`.
    };

    struct Node {
        uint32_t entry = 0, parent = 0;
        uint64_t self = 0, total = 0;
        std::map<std::string_view, uint32_t> children;
    };

    explicit NamedTree(const CallTree& tree);

    std::vector<Entry> entries;
    std::vector<Node> nodes; ///< The first is the root, and parents come before their children.

private:
    uint32_t child_of(uint32_t parent, const std::string& name, const Function* function);

    std::map<std::string, uint32_t> entry_numbers_;
};

} // namespace zou::inspect
