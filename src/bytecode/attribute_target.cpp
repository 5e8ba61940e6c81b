#include "bytecode/attribute_target.h"

#include "base/ascii.h"

#include <fmt/core.h>

namespace zou {

namespace {

using namespace attribute_target;

constexpr BuiltinAttribute builtin_attributes[] = {
    {"Attribute", klass, 0},
    {"ReturnTypeWillChange", method, 0},
    {"AllowDynamicProperties", klass, modifier::allows_dynamic_properties},
    {"SensitiveParameter", parameter, modifier::sensitive},
    {"Override", method | property, modifier::overrides},
    {"Deprecated", klass | function | method | class_constant | constant, modifier::deprecated},
    {"NoDiscard", function | method, modifier::no_discard},
    {"DelayedTargetValidation", all, 0},
};

std::string target_names(uint32_t targets) {
    static constexpr std::string_view names[] = {"class",          "function",  "method",  "property",
                                                 "class constant", "parameter", "constant"};
    std::string list;
    for (size_t i = 0; i < std::size(names); ++i)
        if (targets >> i & 1) list.append(list.empty() ? "" : ", ").append(names[i]);
    return list;
}

} // namespace

const BuiltinAttribute* find_builtin_attribute(std::string_view name) {
    for (const BuiltinAttribute& attribute : builtin_attributes)
        if (equals_ignoring_case(attribute.name, name)) return &attribute;
    return nullptr;
}

std::string wrong_attribute_target(std::string_view attribute, uint32_t target, uint32_t allowed) {
    return fmt::format("Attribute \"{}\" cannot target {} (allowed targets: {})", attribute, target_names(target),
                       target_names(allowed));
}

} // namespace zou
