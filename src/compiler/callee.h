// What the compiler knows about a function that is being called.
#pragma once

#include "bytecode/unit.h"

#include <optional>

namespace zou {
struct Function;
}

namespace zou::compiler {

enum class Passing : uint8_t { Unknown, Value, Reference, PreferablyReference };

/// At most one of the two is set.
struct Callee {
    const FunctionDef* user = nullptr;
    const Function* builtin = nullptr;

    explicit operator bool() const { return user || builtin; }
    /// Whether a call may raise a diagnostic of its own: the function is deprecated, or its result must be used.
    bool may_complain() const;
    Passing passing(uint32_t index) const;
    std::optional<uint32_t> index_of(std::string_view parameter) const;
};

} // namespace zou::compiler
