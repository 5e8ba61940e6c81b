#include "ext/date/zone_catalog.h"

#include "ext/date/abbreviations.h"
#include "ext/date/objects.h"
#include "ext/standard/records.h"
#include "ext/standard/text.h"
#include "runtime/include_path.h"

#include <algorithm>
#include <cmath>

namespace zou::date {

namespace {

using Words = std::vector<std::string>;

/// The lines of one of tzdata's tables that are no comments.
std::vector<Words> read_table(const char* name, char separator) {
    const std::string text = read_file(std::string(zone_directory) + name).value_or("");
    std::vector<Words> rows(1);
    for (size_t at = 0, end; at < text.size(); at = end + 1) {
        end = std::min(text.find_first_of({separator, '\n'}, at), text.size());
        rows.back().push_back(text.substr(at, end - at));
        if (text[end] == '\n') rows.emplace_back();
    }
    std::erase_if(rows, [](const Words& row) { return row.size() < 3 || row[0].starts_with('#'); });
    return rows;
}

enum Column { Country, Coordinates, Name, Comment };

/// The zones in use today.
std::vector<Words> current_zones() { return read_table("zone.tab", '\t'); }

void sort_names(Words& names) {
    std::sort(names.begin(), names.end(), [](const auto& a, const auto& b) { return compare_ignoring_case(a, b) < 0; });
}

/// With those that are kept only for compatibility.
Words all_zone_names() {
    Words names;
    for (const Words& row : read_table("tzdata.zi", ' ')) {
        if (row[0] == "Z" || row[0] == "L") names.push_back(row[row[0] == "Z" ? 1 : 2]);
    }
    return sort_names(names), names;
}

/// From "+4042" or "-0740023", cut to five decimals counted from `-limit`.
double read_degrees(std::string_view text, int limit) {
    const int sign = text[0] == '-' ? -1 : 1;
    text.remove_prefix(1);
    auto degrees = static_cast<double>(take_digits(text, 0, limit > 99 ? 3 : 2).value_or(0));
    for (const double parts : {60, 3600}) degrees += static_cast<double>(take_digits(text, 0, 2).value_or(0)) / parts;
    return std::floor((sign * degrees + limit) * 1e5) / 1e5 - limit;
}

struct Use {
    int32_t offset;
    bool is_summer;
    std::string zone;

    bool operator==(const Use&) const = default;
};

/// For each abbreviation, the zones that have had it since 1901: the usual one, then the others by name.
std::vector<std::vector<Use>> find_uses() {
    std::vector<std::vector<Use>> uses;
    for (const Abbreviation& usual : all_abbreviations())
        uses.push_back({{usual.offset, usual.is_summer, usual.zone ? usual.zone : ""}});
    for (const std::string& name : all_zone_names()) {
        const bool is_readable =
            name.find('/') != not_found && is_lower(name[1]) && !is_digit(name.back()); // By `strtotime`.
        const std::optional<TimeZone> zone = is_readable ? TimeZone::of_identifier(name) : std::nullopt;
        if (!zone) continue;
        std::vector<int64_t> times = zone->changes_between(INT32_MIN, INT32_MAX);
        times.push_back(INT32_MIN);
        for (const int64_t time : times) {
            const LocalTimeType type = zone->at(time);
            const Abbreviation* known = find_abbreviation(type.abbreviation);
            if (!known) continue;
            std::vector<Use>& list = uses[known - all_abbreviations().data()];
            const Use use{type.offset, type.is_summer, name};
            if (std::find(list.begin(), list.end(), use) == list.end()) list.push_back(use);
        }
    }
    return uses;
}

const std::vector<Use>& uses_of(const Abbreviation& abbreviation) {
    static const auto& uses = *new auto(find_uses());
    return uses[&abbreviation - all_abbreviations().data()];
}

Rc<String> timezone_name_from_abbr(std::string_view name, int64_t offset, int64_t is_summer) {
    if (equals_ignoring_case(name, "UTC") || equals_ignoring_case(name, "GMT")) return "UTC"_s;
    const Abbreviation* known = find_abbreviation(name);
    if (known && known->zone && offset != -1 && offset != known->offset) {
        for (const Use& use : uses_of(*known)) {
            if (use.offset == offset) return String::make(use.zone);
        }
    }
    const char* zone = known                              ? known->zone
                       : is_summer == 0 || is_summer == 1 ? usual_zone_at(offset, is_summer)
                                                          : nullptr;
    return zone ? String::make(zone) : nullptr;
}

/// tzdata's "2025b" is "2025.2".
Rc<String> timezone_version_get() {
    const std::string index = read_file(std::string(zone_directory) + "tzdata.zi").value_or("");
    if (!index.starts_with("# version 2") || index.size() < 15) return "0.system"_s;
    return String::make(fmt::format("{}.{}", index.substr(10, 4), index[14] - 'a' + 1));
}

constexpr BuiltinFunction functions[] = {
    function<list_identifiers>(
        "timezone_identifiers_list(int $timezoneGroup = DateTimeZone::ALL, ?string $countryCode = null): array"),
    function<list_abbreviations>("timezone_abbreviations_list(): array"),
    function<location_of>("timezone_location_get(DateTimeZone $object): array|false"),
    function<timezone_name_from_abbr>(
        "timezone_name_from_abbr(string $abbr, int $utcOffset = -1, int $isDST = -1): string|false"),
    function<timezone_version_get>("timezone_version_get(): string"),
};
ZOU_BUILTINS("date", .functions = functions);

} // namespace

ArrayRc list_identifiers(int64_t groups, String* country) {
    constexpr int64_t utc_group = 1024, all_with_old_names = 4095, per_country = 4096;
    constexpr std::string_view regions[] = {"Africa",   "America",   "Antarctica", "Arctic", "Asia",
                                            "Atlantic", "Australia", "Europe",     "Indian", "Pacific"};
    if (groups == per_country && (!country || country->size() != 2)) {
        throw_argument_error(2, "must be a two-letter ISO 3166-1 compatible country code when argument #1 "
                                "($timezoneGroup) is DateTimeZone::PER_COUNTRY");
    }
    if (groups < 1 || groups > per_country) throw_argument_error(1, "must be one of the DateTimeZone group constants");
    Words names;
    for (const Words& row : current_zones()) {
        const ptrdiff_t region =
            std::find(std::begin(regions), std::end(regions), row[Name].substr(0, row[Name].find('/'))) - regions;
        if (groups == per_country ? row[Country] == country->view() : groups >> region & 1) names.push_back(row[Name]);
    }
    if (groups & utc_group) names.emplace_back("UTC");
    sort_names(names);
    ArrayRc list;
    for (const std::string& name : groups == all_with_old_names ? all_zone_names() : names)
        list.append(String::make(name));
    return list;
}

ArrayRc list_abbreviations() {
    ArrayRc all;
    for (const Abbreviation& abbreviation : all_abbreviations()) {
        ArrayRc list;
        for (const auto& [offset, is_summer, zone] : uses_of(abbreviation))
            list.append(record_of({{"dst", is_summer},
                                   {"offset", offset},
                                   {"timezone_id", zone.empty() ? Owned() : Owned(String::make(zone))}}));
        all.set(String::make(to_lower(abbreviation.name)), std::move(list));
    }
    return all;
}

Owned location_of(Object* object) {
    const TimeZone& zone = zone_of(object);
    if (zone.kind() != TimeZone::Identifier) return false;
    Words place{"??", "-9000-18000"};
    for (const Words& row : current_zones()) {
        if (equals_ignoring_case(row[Name], zone.name())) place = row;
    }
    place.resize(Comment + 1);
    const std::string_view coordinates = place[Coordinates];
    const size_t split = coordinates.size() / 2;
    return record_of({{"country_code", String::make(place[Country])},
                      {"latitude", read_degrees(coordinates.substr(0, split), 90)},
                      {"longitude", read_degrees(coordinates.substr(split), 180)},
                      {"comments", String::make(place[Comment])}});
}

} // namespace zou::date
