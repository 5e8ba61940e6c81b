// Type declarations, and the rules for them.
#pragma once

#include "compiler/source.h"

namespace zou::compiler {

class FunctionCompiler;

struct DeclaredType {
    using Intersection = std::vector<std::string_view>;

    TypeMask mask = 0;
    std::vector<Intersection> classes;

    bool is_present() const { return mask != 0 || !classes.empty(); }
    bool has(TypeMask types) const { return (mask & types) != 0; }
    bool is_intersection() const { return mask == 0 && classes.size() == 1 && classes[0].size() > 1; }
    /// Whether a default value fits. An int for a float type becomes a float.
    bool admits_default(Value& value) const;
    std::string to_string() const;
    void write(TypeDef& def, UnitWriter& writer) const;
};

/// An absent type for a null `node`. `scope` is the code that the declaration is in.
DeclaredType compile_type(const Node* node, FunctionCompiler& scope);

} // namespace zou::compiler
