// One function in the format of PHP's optimizer dumps.
#pragma once

#include "bytecode/body.h"

#include <string>

namespace zou::inspect {

enum class View : uint8_t {
    Plain,
    Final, ///< Plain, without the line about the result.
    Blocks,
    Ssa,
    TypedSsa,
};

/// `point` says when it is seen, as in "after pass 1".
std::string listing(std::string_view name, const Body& body, std::string_view point, View view);

std::string dominator_listing(std::string_view name, const Body& body);
std::string phi_listing(std::string_view name, const Body& body);
std::string version_listing(std::string_view name, const Body& body);

} // namespace zou::inspect
