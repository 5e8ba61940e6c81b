// Dates and times in free text. At each place the longest reading wins: a layout, a phrase, or a zone.
#include "ext/date/parsed_time.h"
#include "ext/standard/text.h"

#include <tuple>

namespace zou::date {

namespace {

// Y, Z and y are a year of four, two, and up to four digits, and X one with a sign. M, D, G, I and S are the month,
// day, hour, minute and second in two digits; m, d, H, i and s in one or two. h is an hour before p, "am" or "pm".
// b names a month, f is a fraction, j a day of the year, W a week and w its day. "[...]" is optional. A space stands
// for any spaces, "~" for any spaces, dots and dashes, "," for spaces, dots, commas and the letters of suffixes, "$"
// for those or the end, ":" for a colon or a dot, and "=" for a colon.
constexpr std::string_view layouts[] = {
    "Y-m-d",
    "h[:i[:S[:f]]] p",
    "[t]H:i[:s[.f]]",
    "tGIS",
    "tH",
    "GIS",
    "Y/m/d[/]",
    "m/d[/y]",
    "X-M-D",
    "Y-m",
    "y-m-d",
    "d~b~y",
    "d.m.Y",
    "d-m-Y",
    "d.m.Z",
    "b~Y",
    "Y~b",
    "b~d,y",
    "b~d$",
    "b~d, H:i[:s[.f]]",
    "b~d, h:I[:S] p",
    "d~b",
    "YMD",
    "YMDtHI[S]",
    "YMDtH:I:S",
    "YMDGIS",
    "Y:M:D G:I:S",
    "Y[.]j",
    "Y-j",
    "Y[-]vW[[-]w]",
    "b-D-y",
    "y-b-D",
    "d/b/Y:G:I:S",
    "b",
};

struct Reading {
    ParsedTime::Field year, month, day, hour, minute, second, microsecond, week, weekday, day_of_year;
    size_t left = not_found; ///< Of the text, after it.
};

/// How a text starts, which rules out most layouts.
class Opening {
public:
    explicit Opening(std::string_view text) : first_(text.empty() ? '\0' : to_lower(text[0])) {
        while (digits_ < text.size() && is_digit(text[digits_])) ++digits_;
        after_digits_ = digits_ < text.size() ? text[digits_] : '\0';
        starts_signed_year_ = (first_ == '+' || first_ == '-') && text.size() > 4 && is_digit(text[4]);
        is_month_ = digits_ == 0 && month_named(take_word(text));
    }

    bool allows_none() const { return digits_ == 0 && !is_month_ && first_ != 't' && !starts_signed_year_; }
    bool allows(std::string_view layout) const {
        switch (layout[0]) {
        case 'b': return is_month_;
        case 'X': return starts_signed_year_;
        case 't': return first_ == 't';
        case '[': return first_ == 't' || digits_ > 0;
        case 'Y': return digits_ >= 4;
        default: return digits_ > 0;
        }
    }
    /// Whether the text lacks a separator that must follow the layout's first number.
    bool lacks_separator(std::string_view layout) const {
        if (layout.size() < 2 || layout[0] == 'X' || layout[0] == 'b' || is_alpha(after_digits_)) return false;
        return (layout[1] == '-' || layout[1] == '/' || layout[1] == '.') && layout[1] != after_digits_;
    }

private:
    char first_, after_digits_;
    size_t digits_ = 0;
    bool is_month_, starts_signed_year_;
};

/// Finds the longest way in which a layout matches the start of a text.
struct LayoutMatcher {
    Reading best;

    void match(std::string_view layout, std::string_view text, Reading reading) {
        for (; !layout.empty(); layout.remove_prefix(1)) {
            if (layout[0] == '[') {
                size_t end = 1;
                for (int depth = 1; depth > 0; ++end) depth += (layout[end] == '[') - (layout[end] == ']');
                match(layout.substr(end), text, reading);
            } else if (layout[0] != ']' && !step(layout[0], text, reading)) {
                return;
            }
        }
        if (text.size() < best.left) {
            best = reading;
            best.left = text.size();
        }
    }

    static bool step(char element, std::string_view& text, Reading& reading) {
        const auto number = [&](ParsedTime::Field& field, size_t least, size_t most, int64_t highest) {
            std::string_view rest = text;
            if (take_digits(rest, least, most) > highest) --most; // "13" is the month 1, and a stray digit.
            return (field = take_digits(text, least, most)) && *field <= highest;
        };
        const auto skip = [&](const char* characters) {
            const size_t size = std::min(text.find_first_not_of(characters), text.size());
            return text.remove_prefix(size), size;
        };
        const size_t least = is_upper(element) && element != 'H' ? 2 : 1, size_before = text.size();
        switch (element) {
        case 'Y': return number(reading.year, 4, 4, 9999);
        case 'Z':
        case 'y':
            if (!number(reading.year, least, element == 'Z' ? 2 : 4, 9999)) return false;
            if (size_before - text.size() < 4) reading.year = widen_year(*reading.year);
            return true;
        case 'X': {
            const bool is_negative = text.starts_with('-');
            if (skip("+-") != 1 || !number(reading.year, 4, 18, INT64_MAX)) return false;
            return reading.year = is_negative ? -*reading.year : reading.year, true;
        }
        case 'M':
        case 'm': return number(reading.month, least, 2, 12);
        case 'D': return number(reading.day, 2, 2, 31);
        case 'd':
            if (!number(reading.day, 1, 2, 31)) return false;
            for (const char* suffix : {"st", "nd", "rd", "th"}) text.remove_prefix(text.starts_with(suffix) ? 2 : 0);
            return true;
        case 'G':
        case 'H': return number(reading.hour, least, 2, 24);
        case 'h': return number(reading.hour, 1, 2, 12) && reading.hour > 0;
        case 'I':
        case 'i': return number(reading.minute, least, 2, 59);
        case 'S':
        case 's': return number(reading.second, least, 2, 60);
        case 'f': return (reading.microsecond = take_fraction(text, not_found)).has_value();
        case 'j': return number(reading.day_of_year, 3, 3, 366) && reading.day_of_year > 0;
        case 'W': return number(reading.week, 2, 2, 53) && reading.week > 0;
        case 'w': return number(reading.weekday, 1, 1, 7);
        case 'b': return (reading.month = month_named(take_word(text))).has_value();
        case 'p': {
            const std::optional<int64_t> later = take_meridian(text);
            return later && (reading.hour = *reading.hour % 12 + *later, true);
        }
        case ' ': return skip(" \t"), true;
        case '~': return skip(" \t.-"), true;
        case '$': return text.empty() || step(',', text, reading);
        case ',': return skip(" \t.,stndrh") > 0;
        case ':': return skip(":.") == 1;
        case '=': return text.starts_with(':') && (text.remove_prefix(1), true);
        case 't': return skip("tT") == 1;
        case 'v': return skip("W") == 1;
        default: return text.starts_with(element) && (text.remove_prefix(1), true);
        }
    }
};

/// The commonest texts start "2020-12-31" or "2020-12-31 23:59:59". They are read in one step, unless what follows
/// might belong to another layout.
bool read_iso_date(std::string_view text, Reading& reading) {
    const auto number_at = [text](size_t at, int highest) {
        const bool has_digits = at + 2 <= text.size() && is_digit(text[at]) && is_digit(text[at + 1]);
        const int number = has_digits ? (text[at] - '0') * 10 + text[at + 1] - '0' : -1;
        return number <= highest ? number : -1;
    };
    const auto has = [text](size_t at, std::string_view choices) {
        return at < text.size() && (text[at] == choices.front() || text[at] == choices.back());
    };
    const int century = number_at(0, 99), year = number_at(2, 99), month = number_at(5, 12), day = number_at(8, 31);
    if ((century | year | month | day) < 0 || !has(4, "-") || !has(7, "-") || (text.size() > 10 && !has(10, " T")))
        return false;
    reading = {.year = century * 100 + year, .month = month, .day = day, .left = text.size() - 10};
    const int hour = number_at(11, 24), minute = number_at(14, 59), second = number_at(17, 60);
    if ((hour | minute | second) < 0 || !has(13, ":") || !has(16, ":") ||
        (text.size() > 19 && !has(19, "+-") && !has(19, "Z")))
        return true;
    std::tie(reading.hour, reading.minute, reading.second, reading.left) =
        std::tuple(hour, minute, second, text.size() - 19);
    return true;
}

struct Unit {
    std::string_view name;
    int64_t Span::* field;
    int64_t size = 1;
};

constexpr Unit units[] = {
    {"usec", &Span::microseconds},
    {"us", &Span::microseconds},
    {"microsecond", &Span::microseconds},
    {"msec", &Span::microseconds, 1000},
    {"ms", &Span::microseconds, 1000},
    {"millisecond", &Span::microseconds, 1000},
    {"sec", &Span::seconds},
    {"second", &Span::seconds},
    {"min", &Span::minutes},
    {"minute", &Span::minutes},
    {"hour", &Span::hours},
    {"day", &Span::days},
    {"week", &Span::days, 7},
    {"fortnight", &Span::days, 14},
    {"forthnight", &Span::days, 14},
    {"month", &Span::months},
    {"year", &Span::years},
};

std::optional<int64_t> ordinal_named(std::string_view word) {
    constexpr std::string_view ordinals[] = {"last",  "this",    "first",  "second", "third", "fourth",   "fifth",
                                             "sixth", "seventh", "eighth", "ninth",  "tenth", "eleventh", "twelfth"};
    word = word == "next" ? "first" : word == "previous" ? "last" : word == "eight" ? "eighth" : word;
    for (int64_t i = 0; i < std::ssize(ordinals); ++i) {
        if (word == ordinals[i]) return i - 1;
    }
    return {};
}

/// Abbreviations such as "tues" are only for formats.
std::optional<int64_t> weekday_in_text(std::string_view word) {
    return word.size() == 3 || word.find("day") != not_found ? weekday_named(word) : std::nullopt;
}

/// Copies of it try each reading, and the one that got furthest is kept.
struct Scanner {
    std::string_view rest;
    size_t position = 0; ///< Of the reading in progress.
    ParsedTime time;
    int clock_count = 0, zone_count = 0;
    bool has_date = false, names_week = false;

    void complain(const char* message) { time.errors.push_back({position, message}); }
    void skip_spaces() { rest.remove_prefix(ByteSet(" \t").span(rest)); }
    std::string next_word() { return skip_spaces(), to_lower(take_word(rest)); }
    bool take(std::string_view wanted) {
        const std::string_view before = rest;
        return next_word() == wanted || (rest = before, false);
    }
    void reset_clock() {
        time.set_clock(0);
        clock_count = 0;
    }

    void set_clock(int64_t hour) {
        if (clock_count++) complain("Double time specification");
        time.set_clock(hour);
    }

    bool read_layout() {
        LayoutMatcher matcher;
        const Opening opening(rest);
        if (opening.allows_none()) return false;
        const bool is_read = opening.allows("Y") && read_iso_date(rest, matcher.best);
        for (size_t i = 0; i < std::size(layouts) && !is_read && matcher.best.left > 0; ++i)
            if (opening.allows(layouts[i]) && !opening.lacks_separator(layouts[i])) matcher.match(layouts[i], rest, {});
        const Reading& found = matcher.best;
        if (const size_t skipped = to_lower(rest[0]) == 't';
            found.left == not_found || rest.size() - found.left < 4 + skipped) {
            std::string_view digits = rest.substr(skipped);
            if (take_digits(digits, 4, 4)) return rest.remove_prefix(skipped), read_four_digits();
        }
        if (found.left == not_found) return false;
        rest.remove_prefix(rest.size() - found.left);
        if (found.hour && clock_count > 0) return complain("Double time specification"), true;
        if (found.hour) {
            set_clock(*found.hour);
            time.minute = found.minute.value_or(0);
            time.second = found.second.value_or(0);
            time.microsecond = found.microsecond.value_or(0);
        }
        if (!found.year && !found.month) return true;
        if (std::exchange(has_date, true)) complain("Double date specification");
        if (found.year) time.year = found.year;
        time.month = found.month.value_or(1);
        if (found.day || found.year) time.day = found.day.value_or(found.day_of_year.value_or(1));
        if (found.week) {
            time.relative.days = days_from_iso_week(*found.year, *found.week, found.weekday.value_or(1)) -
                                 days_from_civil(*found.year, 1, 1);
        }
        return true;
    }

    /// They are a time of day if they can be and none is known, and otherwise a year.
    bool read_four_digits() {
        const std::optional<int64_t> number = take_digits(rest, 4, 4);
        if (!number) return false;
        if (*number / 100 > 24 || *number % 100 > 59) return time.year = number, true;
        if (clock_count == 1) return time.year = number, ++clock_count, true;
        set_clock(*number / 100);
        return time.minute = *number % 100, true;
    }

    bool read_timestamp() {
        if (!rest.starts_with('@')) return false;
        const int sign = rest.starts_with("@-") ? -1 : 1;
        rest.remove_prefix(sign < 0 ? 2 : 1);
        const std::optional<int64_t> seconds = take_digits(rest, 1, 19);
        if (!seconds) return false;
        if (rest.starts_with('.'))
            time.relative.microseconds += sign * (rest.remove_prefix(1), take_fraction(rest, 6)).value_or(0);
        time.relative.seconds += sign * *seconds;
        std::tie(time.year, time.month, time.day) = std::tuple(1970, 1, 1);
        reset_clock();
        time.is_timestamp = true;
        return set_zone(TimeZone::of_offset(0)), true;
    }

    bool add_relative(int64_t count, std::string word, bool is_spelled) {
        if (const std::optional<int64_t> weekday = weekday_in_text(word)) {
            if (is_spelled) reset_clock();
            time.relative.days += 7 * (count > 0 ? count - 1 : count);
            return time.weekday = {*weekday, is_spelled && count > 0}, true;
        }
        if (word.size() > 2 && word.ends_with('s')) word.pop_back();
        if (word == "weekday") return time.working_days = count, true;
        for (const Unit& unit : units) {
            if (unit.name == word) return time.relative.*unit.field += count * unit.size, true;
        }
        return false;
    }

    bool read_amount() {
        int sign = 1;
        for (; rest.starts_with('+') || rest.starts_with('-'); rest.remove_prefix(1)) sign *= rest[0] == '-' ? -1 : 1;
        skip_spaces();
        const std::optional<int64_t> count = take_digits(rest, 1, 13);
        if (skip_spaces(); count && rest.starts_with("µ"))
            return rest.remove_prefix(2), add_relative(sign * *count, 'u' + next_word(), false);
        return count && add_relative(sign * *count, next_word(), false);
    }

    bool read_ordinal_phrase(int64_t count, const std::string& ordinal) {
        const std::string word = next_word();
        if (word == "day" && (ordinal == "first" || ordinal == "last") && take("of")) {
            return time.day_of_month = count > 0 ? ParsedTime::DayOfMonth::First : ParsedTime::DayOfMonth::Last, true;
        }
        if (const std::optional<int64_t> weekday = weekday_in_text(word); weekday && take("of")) {
            reset_clock();
            return time.weekday_of_month = {*weekday, count}, true;
        }
        names_week |= word == "week" && count <= 1 && ordinal != "first";
        return add_relative(count, word, true);
    }

    /// "Back of 7pm" is a quarter past, and "front of" a quarter to.
    bool read_quarter(bool is_past) {
        skip_spaces();
        std::optional<int64_t> hour = take_digits(rest, 1, 2);
        if (!hour) return false;
        skip_spaces();
        if (const std::optional<int64_t> later = take_meridian(rest)) hour = *hour % 12 + *later;
        reset_clock();
        set_clock(*hour - !is_past);
        return time.minute = is_past ? 15 : 45, true;
    }

    bool read_phrase() {
        const std::string word = to_lower(take_word(rest));
        if (const std::optional<int64_t> count = ordinal_named(word)) return read_ordinal_phrase(*count, word);
        if (const std::optional<int64_t> weekday =
                word == "weekday" || word == "weekdays" ? 1 : weekday_in_text(word)) {
            reset_clock();
            return time.weekday = {*weekday}, true;
        }
        if (word == "back" || word == "front") return take("of") && read_quarter(word == "back");
        if (word == "yesterday" || word == "tomorrow") {
            time.relative.days = word == "tomorrow" ? 1 : -1;
            reset_clock();
        } else if (word == "today" || word == "midnight" || word == "noon") {
            reset_clock();
            if (word == "noon") set_clock(12);
        } else if (word == "ago") {
            time.relative.negate();
            if (time.weekday) time.weekday->is_backwards = true;
            if (time.working_days) time.working_days = -*time.working_days;
        } else {
            return word == "now";
        }
        return true;
    }

    void set_zone(std::optional<TimeZone> zone) {
        if (zone_count++)
            return (zone_count > 2 ? time.errors : time.warnings)
                .push_back({position, "Double timezone specification"});
        if (!zone) complain("The timezone could not be found in the database");
        time.zone = zone.value_or(TimeZone());
    }

    /// The length of what has the form of a zone: an offset, up to six letters, or a name such as "Europe/Paris".
    size_t zone_size() const {
        const size_t sign_at = rest.starts_with("GMT+") || rest.starts_with("GMT-") ? 3 : 0;
        if (rest[sign_at] == '+' || rest[sign_at] == '-') {
            LayoutMatcher matcher;
            for (const char* layout : {"H[[=]i]", "GIS", "G=I=S"}) matcher.match(layout, rest.substr(sign_at + 1), {});
            return matcher.best.left == not_found ? sign_at : rest.size() - matcher.best.left;
        }
        const auto at = [&](size_t index) { return index < rest.size() ? rest[index] : '\0'; };
        size_t size = 1;
        while (is_lower(at(size))) ++size;
        if (is_upper(rest[0]) && size > 1 && ByteSet("_/-").has(at(size)) && is_alpha(at(size + 1))) {
            while (is_alpha(at(size)) || (ByteSet("_/-").has(at(size)) && is_alpha(at(size + 1)))) ++size;
            return size;
        }
        const size_t start = rest[0] == '(';
        for (size = start; size < start + 6 && is_alpha(at(size));) ++size;
        return size == start ? 0 : size + (at(size) == ')');
    }

    bool read_zone() {
        std::string_view name = rest.substr(0, zone_size());
        rest.remove_prefix(name.size());
        return !name.empty() && (set_zone(TimeZone::take(name)), true);
    }
};

ParsedTime scan(std::string_view text) {
    Scanner scanner{text};
    if (text.empty()) return scanner.complain("Empty string"), std::move(scanner.time);
    // Positions do not count the spaces around it.
    while (text.size() > 1 && is_space(text.front())) text.remove_prefix(1);
    while (text.size() > 1 && is_space(text.back())) text.remove_suffix(1);
    scanner.rest = text;
    static constexpr ByteSet separators({" \t\n\r,.\0", 7});
    while (scanner.rest.remove_prefix(separators.span(scanner.rest)),
           !scanner.rest.empty() && scanner.time.errors.size() < 100) {
        scanner.position = text.size() - scanner.rest.size();
        // Where a date starts, nothing else can be read as far.
        if (Reading ignored; read_iso_date(scanner.rest, ignored) && scanner.read_layout()) continue;
        std::optional<Scanner> best;
        for (const auto read : {&Scanner::read_phrase, &Scanner::read_timestamp, &Scanner::read_layout,
                                &Scanner::read_amount, &Scanner::read_zone}) {
            if (best && best->rest.empty()) break;
            // Looking a zone up is slow, and needless unless it would win.
            if (best && read == &Scanner::read_zone && scanner.zone_size() + best->rest.size() <= scanner.rest.size())
                break;
            Scanner trial = scanner;
            if ((trial.*read)() && (!best || trial.rest.size() < best->rest.size())) best = std::move(trial);
        }
        if (best) {
            scanner = std::move(*best);
        } else {
            scanner.complain("Unexpected character");
            scanner.rest.remove_prefix(1);
        }
    }
    if (scanner.names_week) scanner.time.weekday = {scanner.time.weekday ? scanner.time.weekday->number : 1, 0, true};
    scanner.time.check_date(text.size() + 1);
    return std::move(scanner.time);
}

} // namespace

ParsedTime parse_time(std::string_view text) {
    // Dates are data, but a program has only a few phrases, such as "+1 day".
    if (text.empty() || is_digit(text[0]) || text[0] == '@' || text.size() > 64) return scan(text);
    struct Phrase {
        std::string text;
        ParsedTime time;
    };
    [[clang::no_destroy]] static std::vector<Phrase> recent(64);
    Phrase& phrase = recent[hash_bytes(text) % recent.size()];
    if (phrase.text != text) phrase = {std::string(text), scan(text)};
    return phrase.time;
}

} // namespace zou::date
