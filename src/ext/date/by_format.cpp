// Dates and times in a given format.
#include "ext/date/parsed_time.h"
#include "ext/standard/text.h"

#include <tuple>

namespace zou::date {

namespace {

constexpr ByteSet separators(";:/.,-()");

struct FormatReader {
    std::string_view rest;
    ParsedTime time;
    bool allows_trailing_text = false;

    void fill_missing() {
        time.year = time.year.value_or(1970);
        for (ParsedTime::Field* field : {&time.month, &time.day}) *field = field->value_or(1);
        fill_missing_clock();
    }
    void fill_missing_clock() {
        for (ParsedTime::Field* field : {&time.hour, &time.minute, &time.second, &time.microsecond})
            *field = field->value_or(0);
    }

    bool take_if(bool matches) { return matches && (rest.remove_prefix(1), true); }

    std::optional<int64_t> take_signed(size_t most) {
        const int sign = rest.starts_with('-') ? -1 : 1;
        take_if(rest.starts_with('-') || rest.starts_with('+'));
        const std::optional<int64_t> number = take_digits(rest, 1, most);
        return number ? std::optional(sign * *number) : std::nullopt;
    }

    /// The error, or null.
    const char* read(char letter) {
        const auto unless = [](const auto& found, const char* error) { return found ? nullptr : error; };
        switch (letter) {
        case 'd':
        case 'j': return unless(time.day = take_digits(rest, 1, 2), "A two digit day could not be found");
        case 'D':
        case 'l':
            if (const auto weekday = weekday_named(take_word(rest))) time.weekday = {*weekday};
            return unless(time.weekday, "A textual day could not be found");
        case 'S': return unless(take_word(rest).size() == 2, "The two character English suffix could not be found");
        case 'z':
            if (!time.year) return "A 'day of year' can only come after a year has been found";
            if (!(time.day = take_digits(rest, 1, 3))) return "A three digit day-of-year could not be found";
            {
                const Civil at = Civil::from_seconds(days_from_civil(*time.year, 1, *time.day + 1) * seconds_per_day);
                std::tie(time.year, time.month, time.day) = std::tie(at.year, at.month, at.day);
            }
            return nullptr;
        case 'm':
        case 'n': return unless(time.month = take_digits(rest, 1, 2), "A two digit month could not be found");
        case 'M':
        case 'F': return unless(time.month = month_named(take_word(rest)), "A textual month could not be found");
        case 'y':
            if ((time.year = take_digits(rest, 2, 2))) time.year = widen_year(*time.year);
            return unless(time.year, "A two digit year could not be found");
        case 'Y': return unless(time.year = take_digits(rest, 1, 4), "A four digit year could not be found");
        case 'x':
        case 'X': return unless(time.year = take_signed(18), "An expanded digit year could not be found");
        case 'g':
        case 'h':
        case 'G':
        case 'H':
            if (!(time.hour = take_digits(rest, 1, 2))) return "A two digit hour could not be found";
            return unless(is_upper(letter) || time.hour <= 12, "Hour cannot be higher than 12");
        case 'a':
        case 'A':
            if (!time.hour) return "Meridian can only come after an hour has been found";
            if (time.hour > 12) return "Hour cannot be higher than 12";
            if (const std::optional<int64_t> later = take_meridian(rest))
                return time.hour = *time.hour % 12 + *later, nullptr;
            return "A meridian could not be found";
        case 'i': return unless(time.minute = take_digits(rest, 2, 2), "A two digit minute could not be found");
        case 's': return unless(time.second = take_digits(rest, 2, 2), "A two digit second could not be found");
        case 'u':
            return unless(time.microsecond = take_fraction(rest, 6), "A six digit microsecond could not be found");
        case 'v':
            return unless(time.microsecond = take_fraction(rest, 3), "A three digit millisecond could not be found");
        case 'U': {
            const std::optional<int64_t> seconds = take_signed(19);
            const Civil at = Civil::from_seconds(seconds.value_or(0));
            std::tie(time.year, time.month, time.day) = std::tie(at.year, at.month, at.day);
            std::tie(time.hour, time.minute, time.second) = std::tie(at.hour, at.minute, at.second);
            time.zone = TimeZone::of_offset(0);
            return unless(seconds, "Found unexpected data");
        }
        case 'e':
        case 'P':
        case 'p':
        case 'T':
        case 'O': return unless(time.zone = TimeZone::take(rest), "The timezone could not be found in the database");
        case ' ': return rest.remove_prefix(ByteSet(" \t").span(rest)), nullptr;
        case '#':
            return unless(take_if(separators.has(rest[0])), "The separation symbol ([;:/.,-]) could not be found");
        case '?': return rest.remove_prefix(1), nullptr;
        case '*':
            take_if(!rest.empty());
            return rest.remove_prefix(ByteSet(" \t.,:;/-0123456789").span(rest, false)), nullptr;
        case '!': time = {}; [[fallthrough]];
        case '|': return fill_missing(), nullptr;
        case '+': return allows_trailing_text = true, nullptr;
        default:
            return unless(take_if(rest[0] == letter), separators.has(letter)
                                                          ? "The separation symbol could not be found"
                                                          : "The format separator does not match");
        }
    }
};

} // namespace

ParsedTime parse_time_by_format(std::string_view format, std::string_view text) {
    FormatReader reader{text};
    ParsedTime& time = reader.time;
    const auto position = [&] { return text.size() - reader.rest.size(); };
    for (size_t i = 0; i < format.size() && time.errors.empty(); ++i) {
        const size_t start = position();
        const char* error = nullptr;
        if (reader.rest.empty() && !ByteSet("!|+*").has(format[i])) {
            error = "Not enough data available to satisfy format";
        } else if (format[i] != '\\') {
            error = reader.read(format[i]);
        } else if (++i == format.size() || !reader.take_if(reader.rest[0] == format[i])) {
            error = i == format.size() ? "Escaped character expected" : "The escaped character could not be found";
        }
        if (error) time.errors.push_back({start, error});
    }
    if (!reader.rest.empty() && time.errors.empty())
        (reader.allows_trailing_text ? time.warnings : time.errors).push_back({position(), "Trailing data"});
    if (time.hour || time.minute || time.second || time.microsecond) reader.fill_missing_clock();
    time.check_date(position());
    return std::move(time);
}

} // namespace zou::date
