#include "ext/date/moment.h"

#include <ctime>

namespace zou::date {

namespace {

class Printer {
public:
    explicit Printer(const Moment& moment)
        : moment_(moment), type_(moment.zone.at(moment.timestamp)), at_(moment.civil()) {}

    StringBuilder out{32};

    void print(std::string_view letters) {
        for (size_t i = 0; i < letters.size(); ++i) {
            if (letters[i] != '\\') {
                print(letters[i]);
            } else {
                out += ++i < letters.size() ? letters[i] : '\0';
            }
        }
    }

private:
    void put(std::string_view text) { out += text; }
    void put(int64_t number, int width = 1) {
        if (width == 2 && number >= 0 && number < 100) {
            char* const digits = out.extend(2);
            digits[0] = static_cast<char>('0' + number / 10);
            digits[1] = static_cast<char>('0' + number % 10);
            return;
        }
        if (number < 0) out += '-';
        for (int64_t limit = 10; width > 1; --width, limit *= 10) {
            if (std::abs(number) < limit) out += '0';
        }
        out.append_int(std::abs(number));
    }

    /// Its sign counts towards its four places.
    void put_short_year() { put(at_.year, at_.year < 0 ? 3 : 4); }

    void print(char letter) {
        const int64_t hour_of_twelve = (at_.hour + 11) % 12 + 1;
        switch (letter) {
        case 'd': return put(at_.day, 2);
        case 'j': return put(at_.day);
        case 'D': return put(weekday_names[at_.weekday()].substr(0, 3));
        case 'l': return put(weekday_names[at_.weekday()]);
        case 'w': return put(at_.weekday());
        case 'N': return put((at_.weekday() + 6) % 7 + 1);
        case 'S':
            return put(at_.day / 10 == 1 || at_.day % 10 > 3
                           ? "th"
                           : std::string_view("thstndrd").substr(at_.day % 10 * 2, 2));
        case 'z': return put(at_.day_of_year());
        case 'W': return put(at_.thursday().day_of_year() / 7 + 1, 2);
        case 'o': return put(at_.thursday().year);
        case 'F': return put(month_names[at_.month - 1]);
        case 'M': return put(month_names[at_.month - 1].substr(0, 3));
        case 'm': return put(at_.month, 2);
        case 'n': return put(at_.month);
        case 't': return put(days_in_month(at_.year, at_.month));
        case 'L': return put(int64_t{is_leap_year(at_.year)});
        case 'y': return put(at_.year % 100, 2);
        case 'X':
        case 'x': put(at_.year >= (letter == 'X' ? 0 : 10000) ? "+" : ""); [[fallthrough]];
        case 'Y': return put(at_.year, 4);
        case 'a': return put(at_.hour < 12 ? "am" : "pm");
        case 'A': return put(at_.hour < 12 ? "AM" : "PM");
        case 'B': return put((floor_modulo(moment_.timestamp, seconds_per_day) + 3600) * 10 / 864 % 1000, 3);
        case 'g': return put(hour_of_twelve);
        case 'G': return put(at_.hour);
        case 'h': return put(hour_of_twelve, 2);
        case 'H': return put(at_.hour, 2);
        case 'i': return put(at_.minute, 2);
        case 's': return put(at_.second, 2);
        case 'u': return put(moment_.microsecond, 6);
        case 'v': return put(moment_.microsecond / 1000, 3);
        case 'e': return put(moment_.zone.name());
        case 'I': return put(int64_t{type_.is_summer});
        case 'O': return put(format_offset(type_.offset, ""));
        case 'p':
            for (const std::string_view name : {"UTC", "Z", "GMT+0000"}) {
                if (name == type_.abbreviation) return put("Z");
            }
            [[fallthrough]];
        case 'P': return put(format_offset(type_.offset, ":"));
        case 'T': return put(type_.abbreviation);
        case 'Z': return put(type_.offset);
        case 'c': return put_short_year(), print("-m-d\\TH:i:sP");
        case 'r': return print("D, d M "), put_short_year(), print(" H:i:s O");
        case 'U': return out.append_int(moment_.timestamp);
        default: out += letter;
        }
    }

    const Moment& moment_;
    LocalTimeType type_;
    Civil at_;
};

/// Whether the clocks will show this time again within an hour.
bool is_before_repeat(const Moment& moment) {
    return moment.zone.at(moment.timestamp + 3600).offset < moment.zone.at(moment.timestamp).offset;
}

} // namespace

Moment Moment::now(const TimeZone& zone) {
    timespec time{};
    clock_gettime(CLOCK_REALTIME, &time);
    return {time.tv_sec, time.tv_nsec / 1000, zone};
}

void Moment::set_civil(const Civil& civil) {
    const int64_t local = civil.seconds();
    const int32_t offset = zone.at(timestamp).offset;
    timestamp = zone.at(local - offset).offset == offset ? local - offset : zone.timestamp_of(local);
}

void Moment::add_elapsed(const Span& span) {
    const int64_t microseconds = microsecond + span.microseconds;
    timestamp += Civil{1970, 1, 1, span.hours, span.minutes, span.seconds}.seconds() +
                 floor_divide(microseconds, microseconds_per_second);
    microsecond = floor_modulo(microseconds, microseconds_per_second);
}

void Moment::add(const Span& span) {
    const Civil at = civil();
    set_civil({at.year + span.years, at.month + span.months, at.day + span.days, at.hour, at.minute, at.second});
    add_elapsed(span);
}

Rc<String> Moment::format(std::string_view letters) const {
    Printer printer(*this);
    printer.print(letters);
    return printer.out.finish();
}

std::pair<Span, int64_t> span_between(const Moment& earlier, const Moment& later, bool is_inverted) {
    // Within one named zone a day is a day of the calendar; otherwise both are read on the same clock.
    const bool shares_rules = earlier.zone.kind() == TimeZone::Identifier && earlier.zone.name() == later.zone.name();
    const TimeZone zone = shares_rules ? earlier.zone : TimeZone::of_offset(earlier.zone.at(earlier.timestamp).offset);
    const Moment from{earlier.timestamp, earlier.microsecond, zone}, to{later.timestamp, later.microsecond, zone};
    const Civil start = from.civil();
    int64_t days = to.civil().days() - start.days();
    Moment last = from;
    for (last.add({.days = days}); last > to; last.add({.days = --days})) last = from;

    const Civil end = to.civil();
    // The rest is read from the clock unless that has gone forward, after a day or more, or if the one day ends in a
    // gap.
    const int64_t on_clock = end.seconds() - start.seconds() - days * seconds_per_day;
    const int32_t change = zone.at(to.timestamp).offset - zone.at(from.timestamp).offset;
    const bool reads_clock =
        change <= 0 ? days > 0 : days == 1 && last.civil().hour != start.hour && (start.minute || start.second);
    const int64_t elapsed = reads_clock && on_clock >= 0 ? on_clock : to.timestamp - last.timestamp;
    int64_t rest = elapsed * microseconds_per_second + to.microsecond - last.microsecond;
    // West of Greenwich, just before the clocks go back, PHP shows the last day as 24 hours, in the place of the odd
    // ones.
    const bool has_day_in_hours = days > 0 && change == 0 && zone.at(to.timestamp).offset < 0 && is_before_repeat(to);
    if (has_day_in_hours) rest = seconds_per_day * microseconds_per_second + rest % (3600 * microseconds_per_second);
    const int64_t seconds = rest / microseconds_per_second;
    int64_t months = (end.year - start.year) * 12 + end.month - start.month,
            odd_days = end.day - start.day - (end.days() - start.days() - days) - has_day_in_hours;
    // Days are borrowed from the month of the start if the span runs backwards, else from those before the end.
    for (int64_t borrowed = 0; odd_days < 0; --months, ++borrowed) {
        odd_days += is_inverted ? days_in_month(start.year, start.month + borrowed)
                                : days_in_month(end.year, end.month - 1 - borrowed);
    }
    return {{months / 12, months % 12, odd_days, seconds / 3600, seconds / 60 % 60, seconds % 60,
             rest % microseconds_per_second},
            days};
}

} // namespace zou::date
