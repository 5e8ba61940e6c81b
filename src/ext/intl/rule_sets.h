// The rules of a number format that spells numbers out.
#pragma once

#include <string_view>

namespace zou::intl {

/// Whether parsing could come back to a rule set with no text read and no smaller bound, which ICU 72 does until the
/// stack ends. `rules` are as ICU prints them: a line for each name of a set, and for each rule.
bool has_circular_rule_sets(std::string_view rules);

} // namespace zou::intl
