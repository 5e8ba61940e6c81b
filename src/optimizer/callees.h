// Which function a call reaches, as far as the file's own text and the built-ins tell.
#pragma once

#include "bytecode/body.h"
#include "compiler/callee.h"
#include "optimizer/file_scope.h"

#include <vector>

namespace zou::optimizer {

struct Target {
    compiler::Callee callee;
    const ClassDef* owner = nullptr; ///< Of a method that is written in the file.
    /// If not, an overriding method may run instead. It takes the declared parameters alike, and returns a subtype.
    bool is_exact = false;
    bool keeps_late_static = false; ///< `static` means the same in the callee.
};

/// For an instruction that starts a call. `text` gives the bytes of a literal, or none if it is no string.
Target find_target(const Scope& scope, const Op& start, FunctionRef<std::string_view(uint32_t)> text);

/// The calls of a function.
class Calls {
public:
    struct Site : Target {
        uint32_t start, end; ///< The INIT and the DO instruction.
    };

    Calls(const Body& body, const Scope& scope);

    /// The innermost call that is being set up at an instruction, which may be its INIT or its DO.
    const Site& around(uint32_t index) const { return sites_[site_of_[index]]; }

private:
    std::vector<Site> sites_;
    std::vector<uint32_t> site_of_;
};

} // namespace zou::optimizer
