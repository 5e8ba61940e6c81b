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
    size_t position = 0; ///< Where the reading of this letter began.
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

    std::optional<int64_t> take_two_digits() {
        const size_t before = rest.size();
        const std::optional<int64_t> number = take_digits(rest, 0, 2);
        return before - rest.size() == 2 ? number : std::nullopt;
    }

    const char* read_day_of_year() {
        if (!time.year) time.errors.push_back({position, "A 'day of year' can only come after a year has been found"});
        const std::optional<int64_t> day = take_digits(rest, 1, 3);
        if (!day) return "A three digit day-of-year could not be found";
        if (!time.year) return nullptr;
        const Civil at = Civil::from_days(days_from_civil(*time.year, 1, *day + 1));
        std::tie(time.year, time.month, time.day) = std::tie(at.year, at.month, at.day);
        return nullptr;
    }

    const char* read_zone() {
        time.zone = TimeZone::take(rest).value_or(TimeZone());
        if (time.zone->kind()) return nullptr;
        while (!rest.empty() && take_if(is_alnum(rest[0]) || ByteSet("/_+-").has(rest[0]))) {
        }
        return "The timezone could not be found in the database";
    }

    const char* read_meridian() {
        if (!time.hour) time.errors.push_back({position, "Meridian can only come after an hour has been found"});
        rest.remove_prefix(ByteSet("AaPp").span(rest, false));
        std::string_view word = rest.substr(0, rest.size() > 1 && rest[1] == '.' ? 4 : 2);
        const size_t size = word.size();
        const std::optional<int64_t> later = take_meridian(word);
        if (!later) return take_if(!rest.empty()), "A meridian could not be found";
        rest.remove_prefix(size - word.size());
        if (time.hour) time.hour = (time.hour == 12 ? 0 : *time.hour) + *later;
        return nullptr;
    }

    /// For the letters that stand for numbers, PHP skips what comes before the digits, after an error.
    bool skip_to_digits(char letter) {
        static constexpr ByteSet numeric("djzmnyYgGhHisuvU"), digits("0123456789"), signed_digits("0123456789+-");
        const ByteSet& starts = letter == 'U' ? signed_digits : digits;
        if (!numeric.has(letter) || starts.has(rest[0])) return false;
        return rest.remove_prefix(starts.span(rest, false)), true;
    }

    /// The error, or null.
    const char* read(char letter) {
        const auto unless = [](const auto& found, const char* error) { return found ? nullptr : error; };
        const auto store = [](ParsedTime::Field& field, ParsedTime::Field found, const char* error) {
            return found ? (field = found, nullptr) : error;
        };
        switch (letter) {
        case 'd':
        case 'j': return store(time.day, take_digits(rest, 1, 2), "A two digit day could not be found");
        case 'D':
        case 'l': {
            const std::string_view word = rest.substr(0, rest.find_first_of(" \t;:/.,-()"));
            rest.remove_prefix(word.size());
            const std::optional<int64_t> weekday = weekday_named(word);
            if (weekday) time.weekday = {*weekday};
            return unless(weekday, "A textual day could not be found");
        }
        case 'S':
            for (const char* suffix : {"st", "nd", "rd", "th"}) {
                if (equals_ignoring_case(rest.substr(0, 2), suffix)) return rest.remove_prefix(2), nullptr;
            }
            return nullptr;
        case 'z': return read_day_of_year();
        case 'm':
        case 'n': return store(time.month, take_digits(rest, 1, 2), "A two digit month could not be found");
        case 'M':
        case 'F': return store(time.month, month_named(take_word(rest)), "A textual month could not be found");
        case 'y':
            if ((time.year = take_digits(rest, 1, 2))) time.year = widen_year(*time.year);
            return unless(time.year, "A two digit year could not be found");
        case 'Y': return store(time.year, take_digits(rest, 1, 4), "A four digit year could not be found");
        case 'x':
        case 'X': return store(time.year, take_signed(18), "An expanded digit year could not be found");
        case 'g':
        case 'h':
        case 'G':
        case 'H':
            if (!(time.hour = take_digits(rest, 1, 2))) return "A two digit hour could not be found";
            return unless(is_upper(letter) || time.hour <= 12, "Hour cannot be higher than 12");
        case 'a':
        case 'A': return read_meridian();
        case 'i': return store(time.minute, take_two_digits(), "A two digit minute could not be found");
        case 's': return store(time.second, take_two_digits(), "A two digit second could not be found");
        case 'u': return store(time.microsecond, take_fraction(rest, 6), "A six digit microsecond could not be found");
        case 'v':
            return store(time.microsecond, take_fraction(rest, 3), "A three digit millisecond could not be found");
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
        case 'O': return read_zone();
        case ' ': return rest.remove_prefix(ByteSet(" \t").span(rest)), nullptr;
        case '#':
            return unless(take_if(separators.has(rest[0])), "The separation symbol ([;:/.,-]) could not be found");
        case '?': return rest.remove_prefix(1), nullptr;
        case '*':
            take_if(!rest.empty());
            return rest.remove_prefix(ByteSet(" \t.,:;/-0123456789").span(rest, false)), nullptr;
        case '!': time = {.warnings = time.warnings, .errors = time.errors}; [[fallthrough]];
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
    for (size_t i = 0; i < format.size(); ++i) {
        const size_t start = reader.position = position();
        const char* error = nullptr;
        if (reader.rest.empty() && !ByteSet("!|+").has(format[i])) {
            time.errors.push_back({start, "Not enough data available to satisfy format"});
            break;
        }
        if (format[i] != '\\') {
            if (reader.skip_to_digits(format[i])) time.errors.push_back({start, "Unexpected data found."});
            error = reader.read(format[i]);
        } else if (++i == format.size() || !reader.take_if(reader.rest[0] == format[i])) {
            error = i == format.size() ? "Escaped character expected" : "The escaped character could not be found";
        }
        if (error) time.errors.push_back({start, error});
    }
    if (!reader.rest.empty())
        (reader.allows_trailing_text ? time.warnings : time.errors).push_back({position(), "Trailing data"});
    if (time.hour || time.minute || time.second || time.microsecond) reader.fill_missing_clock();
    time.check_date(position());
    return std::move(time);
}

} // namespace zou::date
