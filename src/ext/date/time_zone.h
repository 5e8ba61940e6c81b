// Time zones, from the system's tzdata.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace zou::date {

constexpr const char* zone_directory = "/usr/share/zoneinfo/";

struct ZoneRules;

struct LocalTimeType {
    int32_t offset = 0; ///< Seconds east of UTC.
    bool is_summer = false;
    char abbreviation[11] = {};
};

class TimeZone {
public:
    /// As `timezone_type` numbers them.
    enum Kind : uint8_t { Unset, Offset, Abbreviation, Identifier };

    static TimeZone utc();
    static TimeZone of_offset(int32_t seconds);
    /// A name such as "Europe/Paris", in any case.
    static std::optional<TimeZone> of_identifier(std::string_view name);
    /// Takes an offset, an abbreviation or an identifier off the start of `text`, even one that is unknown.
    static std::optional<TimeZone> take(std::string_view& text);

    Kind kind() const { return kind_; }
    std::string name() const;
    LocalTimeType at(int64_t timestamp) const;
    /// When clocks show `local`. A repeated time is its first; a skipped one counts on from before the change.
    int64_t timestamp_of(int64_t local) const;
    /// When the clocks changed, strictly between two timestamps.
    std::vector<int64_t> changes_between(int64_t start, int64_t end) const;

private:
    const ZoneRules* rules_ = nullptr;
    LocalTimeType fixed_;
    Kind kind_ = Unset;
};

/// "+01:00". Seconds are shown only if asked for, and not zero.
std::string format_offset(int32_t offset, std::string_view separator, bool with_seconds = false);

/// That of `date_default_timezone_set`, or of the settings.
TimeZone default_zone();
void set_default_zone(const TimeZone& zone);

} // namespace zou::date
