// Attributes, and the rules of the built-in ones.
#pragma once

#include "bytecode/attribute_target.h"
#include "compiler/source.h"

namespace zou::compiler {

class FunctionCompiler;

/// What attributes are attached to.
struct AttributeSite {
    uint32_t target;
    uint32_t other_target = 0; ///< A promoted parameter is a property too.
    bool is_hook = false;
};

struct CompiledAttributes {
    std::span<const AttributeDef> defs;
    Modifiers modifiers = 0; ///< What the built-in ones ask for.
};

/// `groups` may be null. `scope` is the code that the declaration is in.
CompiledAttributes compile_attributes(const Node* groups, AttributeSite site, FunctionCompiler& scope);

} // namespace zou::compiler
