// A point in time in a zone, and the ways of moving and printing it.
#pragma once

#include "ext/date/calendar.h"
#include "ext/date/time_zone.h"
#include "value/string.h"

namespace zou::date {

/// The days and larger units move the calendar; the smaller ones are time that passes.
struct Span {
    int64_t years = 0, months = 0, days = 0, hours = 0, minutes = 0, seconds = 0, microseconds = 0;

    void negate() {
        for (int64_t* field : {&years, &months, &days, &hours, &minutes, &seconds, &microseconds}) *field = -*field;
    }
};

struct Moment {
    int64_t timestamp = 0;
    int64_t microsecond = 0;
    TimeZone zone;

    static Moment now(const TimeZone& zone);

    Civil civil() const { return Civil::from_seconds(timestamp + zone.at(timestamp).offset); }
    /// In an hour that is repeated, it keeps its offset.
    void set_civil(const Civil& civil);
    void add_elapsed(const Span& span);
    void add(const Span& span);
    std::strong_ordering operator<=>(const Moment& other) const {
        return std::pair(timestamp, microsecond) <=> std::pair(other.timestamp, other.microsecond);
    }

    /// By the letters of `date`.
    Rc<String> format(std::string_view letters) const;
};

/// The span from `earlier` to `later` as `diff` counts it, and the whole days in it.
std::pair<Span, int64_t> span_between(const Moment& earlier, const Moment& later, bool is_inverted);

} // namespace zou::date
