// What two lists have in common, for showing their difference.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace zou::inspect {

struct Match {
    uint32_t before, after;
};

/// A common subsequence: the longest, unless an item is repeated very often.
std::vector<Match> align(std::span<const std::string> before, std::span<const std::string> after);

} // namespace zou::inspect
