#include "ext/date/time_zone.h"

#include "ext/date/abbreviations.h"
#include "ext/date/calendar.h"
#include "ext/standard/text.h"
#include "runtime/errors.h"
#include "runtime/include_path.h"
#include "runtime/settings.h"

#include <algorithm>
#include <map>
#include <vector>

namespace zou::date {

/// A file in the format of RFC 8536.
struct ZoneRules {
    /// "M3.5.0/2": a weekday of a week of a month, and the local time.
    struct YearlyChange {
        int month = 0, week = 0, weekday = 0;
        int32_t time = 7200;

        int64_t local_time_in(int64_t year) const {
            const int64_t first = days_from_civil(year, month, 1);
            int64_t day = floor_modulo(weekday - weekday_of(first), 7) + 7 * (week - 1);
            if (day >= days_in_month(year, month)) day -= 7;
            return (first + day) * seconds_per_day + time;
        }
    };

    std::string name;
    std::vector<int64_t> changes;
    std::vector<LocalTimeType> types; ///< Before the first change, and after each.
    LocalTimeType standard, summer;   ///< After the last change, if there are yearly ones.
    YearlyChange summer_start, summer_end;
    mutable size_t latest_index = 0; ///< Of a type.

    LocalTimeType at(int64_t timestamp) const {
        // The times that a program works on lie near each other.
        if (latest_index == 0 || timestamp < changes[latest_index - 1] ||
            (latest_index < changes.size() && timestamp >= changes[latest_index]))
            latest_index = std::upper_bound(changes.begin(), changes.end(), timestamp) - changes.begin();
        const size_t index = latest_index;
        if (index < changes.size() || !summer_end.month) return types[index];
        const int64_t year = Civil::from_seconds(timestamp).year;
        const int64_t start = summer_start.local_time_in(year) - standard.offset,
                      end = summer_end.local_time_in(year) - summer.offset;
        return ((timestamp >= start) == (timestamp < end)) == (start < end) ? summer : standard;
    }
};

namespace {

constexpr ByteSet digits("0123456789");

LocalTimeType make_type(int32_t offset, bool is_summer, std::string_view abbreviation) {
    LocalTimeType type{offset, is_summer};
    abbreviation.copy(type.abbreviation, sizeof type.abbreviation - 1);
    return type;
}

/// Reads a POSIX rule such as "CET-1CEST,M3.5.0,M10.5.0/3".
void read_yearly_rule(ZoneRules& rules, const char* at) {
    const auto read_int = [&] { return static_cast<int32_t>(std::strtol(at, const_cast<char**>(&at), 10)); };
    const auto read_time = [&] {
        const int sign = *at == '-' ? -1 : 1;
        int32_t seconds = std::abs(read_int()) * 3600;
        for (int unit = 60; *at == ':'; unit /= 60) seconds += (++at, read_int()) * unit;
        return sign * seconds;
    };
    const auto read_name = [&] {
        const bool is_quoted = *at == '<';
        const std::string_view name(at + is_quoted, std::strcspn(at + is_quoted, is_quoted ? ">" : "+-0123456789,\n"));
        at = name.end() + is_quoted;
        return name;
    };
    const std::string_view standard_name = read_name();
    rules.standard = make_type(-read_time(), false, standard_name);
    const std::string_view summer_name = read_name();
    rules.summer = make_type(*at == ',' ? rules.standard.offset + 3600 : -read_time(), true, summer_name);
    for (ZoneRules::YearlyChange* change : {&rules.summer_start, &rules.summer_end}) {
        if (at[0] != ',' || at[1] != 'M') return;
        ++at;
        for (int* field : {&change->month, &change->week, &change->weekday}) *field = (++at, read_int());
        if (*at == '/') change->time = (++at, read_time());
    }
}

bool read_zone_file(ZoneRules& rules, const std::string& file) {
    constexpr size_t header_size = 44;
    const auto number = [&](size_t at, size_t size) {
        uint64_t bits = 0;
        for (const unsigned char byte : std::string_view(file).substr(std::min(at, file.size()), size))
            bits = bits << 8 | byte;
        return bits;
    };
    const auto block_size = [&](size_t header, size_t time_size) {
        const size_t entry_sizes[] = {1, 1, time_size + 4, time_size + 1, 6, 1};
        size_t size = header_size;
        for (size_t i = 0; i < 6; ++i) size += number(header + 20 + 4 * i, 4) * entry_sizes[i];
        return size;
    };
    const size_t header = block_size(0, 4), end = header + block_size(header, 8);
    if (!file.starts_with("TZif") || end >= file.size()) return false;
    const size_t count = number(header + 32, 4), times = header + header_size, indexes = times + 8 * count;
    const size_t types = indexes + count, names = types + 6 * number(header + 36, 4);
    for (size_t i = 0; i <= count; ++i) {
        if (i < count) rules.changes.push_back(static_cast<int64_t>(number(times + 8 * i, 8)));
        const size_t type = types + 6 * (i ? number(indexes + i - 1, 1) : 0);
        const char* abbreviation = file.c_str() + std::min(names + number(type + 5, 1), end);
        rules.types.push_back(make_type(static_cast<int32_t>(number(type, 4)), number(type + 4, 1), abbreviation));
    }
    read_yearly_rule(rules, file.c_str() + end + 1);
    return true;
}

/// The names of tzdata's zones and links, by their lower case.
std::map<std::string, std::string> read_spellings() {
    std::map<std::string, std::string> spellings;
    const std::string index = read_file(std::string(zone_directory) + "tzdata.zi").value_or("");
    for (std::string_view rest = index; !rest.empty();) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
        if (!line.starts_with("Z ") && !line.starts_with("L ")) continue;
        const std::string_view name =
            line[0] == 'Z' ? line.substr(2, line.find(' ', 2) - 2) : line.substr(line.rfind(' ') + 1);
        spellings.emplace(to_lower(name), name);
    }
    return spellings;
}

/// Empty if there is no such zone.
std::string proper_spelling(std::string_view name) {
    [[clang::no_destroy]] static const std::map<std::string, std::string> spellings = read_spellings();
    const auto found = spellings.find(to_lower(name));
    return found == spellings.end() ? "" : found->second;
}

/// Zones last for the process.
const ZoneRules* load_rules(std::string_view name) {
    static auto& loaded =
        *new std::map<std::string, ZoneRules, std::less<>>{{"utc", {"UTC", {}, {make_type(0, false, "UTC")}}}};
    if (const auto found = loaded.find(equals_ignoring_case(name, "utc") ? "utc" : name); found != loaded.end())
        return &found->second;
    if (name.empty() || name.size() > 64 || name.find_first_of({".\0 ", 3}) != not_found || !is_alpha(name[0]))
        return nullptr;
    ZoneRules rules{std::string(name)};
    std::optional<std::string> file = is_upper(name[0]) ? read_file(zone_directory + rules.name) : std::nullopt;
    if (const std::string spelling = file ? "" : proper_spelling(name); !spelling.empty())
        file = read_file(zone_directory + spelling);
    return file && read_zone_file(rules, *file) ? &(loaded[std::string(name)] = std::move(rules)) : nullptr;
}

/// Takes "1", "0130", "1:30" or "01:30:15".
std::optional<int32_t> take_offset(std::string_view& text) {
    const std::string_view written = text.substr(0, ByteSet("0123456789:").span(text));
    text.remove_prefix(written.size());
    const size_t count = digits.span(written);
    if (count == 0 || count == 5 || count > (count < written.size() ? 2 : 6) || written.size() > 8) return {};
    std::string_view rest = written;
    int32_t seconds = 0;
    for (int32_t unit = 3600; unit > 0; unit /= 60) {
        const size_t size =
            std::min<size_t>(digits.span(rest), unit == 3600 && written.size() == 3 && count == 3 ? 1 : 2);
        if (size == 0) break;
        seconds += unit * (size == 1 ? rest[0] - '0' : (rest[0] - '0') * 10 + rest[1] - '0');
        rest.remove_prefix(size);
        if (count < written.size() && !rest.starts_with(':')) break;
        rest.remove_prefix(rest.starts_with(':'));
    }
    return seconds;
}

struct DefaultZone {
    TimeZone chosen, by_settings;
    uint32_t settings_generation = 0;
};
constexpr RequestLocal<DefaultZone> defaults;

} // namespace

TimeZone TimeZone::utc() {
    static const TimeZone zone = *of_identifier("UTC");
    return zone;
}

TimeZone TimeZone::of_offset(int32_t seconds) {
    TimeZone zone;
    zone.kind_ = Offset;
    zone.fixed_ = make_type(seconds, false, "GMT" + format_offset(seconds, ""));
    return zone;
}

std::optional<TimeZone> TimeZone::of_identifier(std::string_view name) {
    TimeZone zone;
    zone.kind_ = Identifier;
    return (zone.rules_ = load_rules(name)) ? std::optional(zone) : std::nullopt;
}

std::optional<TimeZone> TimeZone::take(std::string_view& text) {
    text.remove_prefix(ByteSet(" \t(").span(text));
    if (text.starts_with("GMT+") || text.starts_with("GMT-")) text.remove_prefix(3);
    std::optional<TimeZone> zone;
    if (text.starts_with('+') || text.starts_with('-')) {
        const int sign = text[0] == '-' ? -1 : 1;
        text.remove_prefix(1);
        if (const std::optional<int32_t> offset = take_offset(text)) zone = of_offset(sign * *offset);
    } else {
        size_t size = 0;
        while (size < text.size() && is_alpha(text[size])) ++size;
        const bool is_path = size < text.size() && ByteSet("/_-").has(text[size]) &&
                             (text[size] != '-' || (size + 1 < text.size() && is_alpha(text[size + 1])));
        while (is_path && size < text.size() && (is_alnum(text[size]) || ByteSet("/_+-").has(text[size]))) ++size;
        if (const auto* known =
                is_path || text.substr(0, size) == "UTC" ? nullptr : find_abbreviation(text.substr(0, size))) {
            zone.emplace().kind_ = Abbreviation;
            zone->fixed_ = make_type(known->offset, known->is_summer, known->name);
        } else {
            zone = of_identifier(text.substr(0, size));
        }
        text.remove_prefix(size);
    }
    text.remove_prefix(ByteSet(")").span(text));
    return zone;
}

std::string TimeZone::name() const {
    return rules_ ? rules_->name : kind_ == Offset ? format_offset(fixed_.offset, ":", true) : fixed_.abbreviation;
}

LocalTimeType TimeZone::at(int64_t timestamp) const { return rules_ ? rules_->at(timestamp) : fixed_; }

std::vector<int64_t> TimeZone::changes_between(int64_t start, int64_t end) const {
    std::vector<int64_t> changes = rules_ ? rules_->changes : std::vector<int64_t>();
    if (!changes.empty() && rules_->summer_end.month) {
        const int64_t last = changes.back(), last_year = std::min<int64_t>(Civil::from_seconds(end).year, 9999);
        for (int64_t year = Civil::from_seconds(last).year; year <= last_year; ++year) {
            const auto [first, second] =
                std::minmax({rules_->summer_start.local_time_in(year) - rules_->standard.offset,
                             rules_->summer_end.local_time_in(year) - rules_->summer.offset});
            for (const int64_t change : {first, second}) {
                if (change > last) changes.push_back(change);
            }
        }
    }
    std::erase_if(changes, [&](int64_t change) { return change <= start || change >= end; });
    return changes;
}

int64_t TimeZone::timestamp_of(int64_t local) const {
    const int64_t bounded = std::clamp(local, INT64_MIN / 2, INT64_MAX / 2);
    const int32_t before = at(bounded - seconds_per_day).offset, after = at(bounded + seconds_per_day).offset;
    return local - (at(bounded - before).offset == before || at(bounded - after).offset != after ? before : after);
}

std::string format_offset(int32_t offset, std::string_view separator, bool with_seconds) {
    const int32_t size = std::abs(offset);
    std::string text = fmt::format("{}{:02}{}{:02}", offset < 0 ? '-' : '+', size / 3600, separator, size / 60 % 60);
    return with_seconds && size % 60 ? fmt::format("{}:{:02}", text, size % 60) : text;
}

TimeZone default_zone() {
    if (defaults->chosen.kind()) return defaults->chosen;
    if (std::exchange(defaults->settings_generation, settings.generation) != settings.generation ||
        !defaults->by_settings.kind()) {
        defaults->by_settings = TimeZone::of_identifier(setting_text("date.timezone")).value_or(TimeZone::utc());
    }
    return defaults->by_settings;
}

void set_default_zone(const TimeZone& zone) { defaults->chosen = zone; }

} // namespace zou::date
