// The functions of a unit, by the names that dumps give them.
#pragma once

#include "bytecode/unit.h"

#include <string>
#include <vector>

namespace zou::inspect {

struct NamedFunction {
    const FunctionDef* def;
    const ClassDef* owner; ///< Of a method or a hook.
    std::string name;
};

/// `$_main`, `name` or `Class::name`. `class_name` is empty for what is no method.
std::string function_name(const FunctionDef& function, std::string_view class_name = {});

/// Top-level code, then functions, then methods and hooks; each is followed by the functions nested in it.
std::vector<NamedFunction> functions_of(const Unit& unit);

/// Which of `names` a user means by `wanted`: those equal to it but for case, or else those that end with it after a
/// namespace or a class. `main` and `{main}` stand for top-level code.
std::vector<bool> match_function_names(const std::vector<std::string_view>& names, std::string_view wanted);

} // namespace zou::inspect
