// Durations and intervals in the forms of ISO 8601.
#include "base/ascii.h"
#include "ext/date/objects.h"

namespace zou::date {

namespace {

/// "P1Y2M3W4DT5H6M7S" or "P0001-02-03T04:05:06".
std::optional<Span> read_duration(const std::string& duration) {
    Span span;
    int size = 0;
    if (std::sscanf(duration.c_str(), "P%4ld-%2ld-%2ldT%2ld:%2ld:%2ld%n", &span.years, &span.months, &span.days,
                    &span.hours, &span.minutes, &span.seconds, &size) == 6 &&
        size == 20)
        return span;
    span = {};
    int64_t weeks = 0;
    std::string_view rest = duration;
    if (!rest.starts_with('P') || !is_upper(rest.back()) || rest.back() == 'P' || rest.back() == 'T') return {};
    rest.remove_prefix(1);
    const std::pair<char, int64_t*> parts[] = {{'Y', &span.years},  {'M', &span.months}, {'W', &weeks},
                                               {'D', &span.days},   {'H', &span.hours},  {'M', &span.minutes},
                                               {'S', &span.seconds}};
    for (const auto& [letter, target] : parts) {
        if (letter == 'H' && !rest.starts_with('T')) break;
        rest.remove_prefix(letter == 'H');
        std::string_view after = rest;
        if (const std::optional<int64_t> number = take_digits(after, 1, 12); number && after.starts_with(letter)) {
            *target = *number;
            rest = after.substr(1);
        }
    }
    span.days += 7 * weeks;
    return rest.empty() ? std::optional(span) : std::nullopt;
}

} // namespace

std::optional<IsoInterval> read_iso_interval(std::string_view text) {
    if (text.empty()) return {};
    IsoInterval parts;
    for (std::string_view part; !text.empty(); text.remove_prefix(std::min(part.size() + 1, text.size()))) {
        part = text.substr(0, text.find_first_of("/ \t\n"));
        if (part.empty()) continue;
        std::string_view count = part.substr(1);
        if (const std::optional<Span> span = read_duration(std::string(part))) {
            parts.duration = span;
        } else if (const std::optional<int64_t> number = take_digits(count, 1, 12); part[0] == 'R' && number) {
            parts.recurrences = *number;
        } else if (const ParsedTime parsed = parse_time(part);
                   parsed.errors.empty() && parsed.day && part.ends_with('Z')) {
            (parts.start ? parts.end : parts.start) = Moment{parsed.resolved({}).timestamp, 0, TimeZone::of_offset(0)};
        } else {
            return {};
        }
    }
    return parts;
}

} // namespace zou::date
