// The abbreviations of time zones, such as "CEST".
#pragma once

#include "ext/date/time_zone.h"

#include <span>

namespace zou::date {

/// What an abbreviation means where nothing else is known.
struct Abbreviation {
    std::string_view name;
    int32_t offset;
    bool is_summer;
    const char* zone; ///< Null for the military letters.
};

std::span<const Abbreviation> all_abbreviations();
/// In any case. Null if it is unknown.
const Abbreviation* find_abbreviation(std::string_view name);
/// The best-known zone with that offset, or null.
const char* usual_zone_at(int64_t offset, bool is_summer);

} // namespace zou::date
