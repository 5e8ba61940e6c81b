#include "bytecode/attribute_target.h"

#include <fmt/core.h>

namespace zou {

namespace {

std::string target_names(uint32_t targets) {
    static constexpr std::string_view names[] = {"class",          "function",  "method",  "property",
                                                 "class constant", "parameter", "constant"};
    std::string list;
    for (size_t i = 0; i < std::size(names); ++i)
        if (targets >> i & 1) list.append(list.empty() ? "" : ", ").append(names[i]);
    return list;
}

} // namespace

std::string wrong_attribute_target(std::string_view attribute, uint32_t target, uint32_t allowed) {
    return fmt::format("Attribute \"{}\" cannot target {} (allowed targets: {})", attribute, target_names(target),
                       target_names(allowed));
}

} // namespace zou
