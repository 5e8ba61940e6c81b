// IntlTimeZone.
#include "ext/date/objects.h"
#include "ext/intl/dates.h"
#include "ext/intl/forms.h"
#include "ext/intl/iterator.h"
#include "ext/intl/locale.h"
#include "ext/intl/unicode_string.h"
#include "ext/standard/records.h"
#include "ext/standard/utf8.h"

#include <unicode/locid.h>
#include <unicode/timezone.h>

namespace zou::intl {

namespace {

using icu::TimeZone;

struct Zone : Holder<"IntlTimeZone", std::unique_ptr<TimeZone>> {
    void copy_from(Zone& other) { handle.reset(other.original_of_clone()->clone()); }
};

Text id_argument(std::string_view id) { return to_utf16(id, "could not convert time zone id to UTF-16"); }

Text id_of(Zone& self) {
    return written([&](auto& id) { self.get()->getID(id); });
}

bool is_known(const Text& id) {
    char16_t canonical[128];
    UErrorCode status = U_ZERO_ERROR;
    ucal_getCanonicalTimeZoneID(id.data(), length_of(id), canonical, std::size(canonical), nullptr, &status);
    return U_SUCCESS(status) && id != u"" UCAL_UNKNOWN_ZONE_ID;
}

Rc<Object> create(std::string_view id) { return make_zone(id_argument(id)); }
Rc<Object> create_default() { return make_zone(filled("", ucal_getDefaultTimeZone)); }
Rc<Object> get_gmt() { return make_zone(u"GMT"); }
Rc<Object> get_unknown() { return make_zone(u"" UCAL_UNKNOWN_ZONE_ID); }
Rc<Object> from_date_time_zone(Object* zone) { return make_zone(zone_id_of(zone)); }
Rc<Object> to_date_time_zone(Zone& self) { return make_date_time_zone(id_of(self)); }

Rc<Object> enumerate(USystemTimeZoneType type, const char* region, std::optional<int32_t> offset) {
    return make_iterator(checked("Error obtaining time zone id enumeration", ucal_openTimeZoneIDEnumeration, type,
                                 region, offset ? &*offset : nullptr));
}

Rc<Object> enumerate_by_either(Value filter) {
    if (filter.is_int()) return enumerate(UCAL_ZONE_TYPE_ANY, nullptr, narrowed(filter.as_int(), 1));
    return enumerate(UCAL_ZONE_TYPE_ANY, filter.is_string() ? filter.as_string()->data() : nullptr, {});
}

Rc<Object> enumerate_by_all(int64_t type, String* region, std::optional<int64_t> offset) {
    if (type < UCAL_ZONE_TYPE_ANY || type > UCAL_ZONE_TYPE_CANONICAL_LOCATION)
        throw_argument_error(1, "must be one of IntlTimeZone::TYPE_ANY, IntlTimeZone::TYPE_CANONICAL, or "
                                "IntlTimeZone::TYPE_CANONICAL_LOCATION");
    if (offset) narrowed(*offset, 3);
    return enumerate(static_cast<USystemTimeZoneType>(type), region ? region->data() : nullptr, offset);
}

int64_t count_equivalents(std::string_view id) { return TimeZone::countEquivalentIDs(to_unicode(id_argument(id))); }

Text equivalent(std::string_view id, int64_t index) {
    return to_text(TimeZone::getEquivalentID(to_unicode(id_argument(id)), narrowed(index, 2)));
}

Text canonical_id(std::string_view name, ByReference is_system_id) {
    const Text id = id_argument(name);
    UBool is_system = false;
    Text canonical = filled("error obtaining canonical ID", [&](char16_t* text, int32_t capacity, UErrorCode* status) {
        return ucal_getCanonicalTimeZoneID(id.data(), length_of(id), text, capacity, &is_system, status);
    });
    is_system_id.assign(is_system != 0);
    return canonical;
}

std::string region_of(std::string_view id) {
    return filled<std::string>("error obtaining region", [&](char* region, int32_t capacity, UErrorCode* status) {
        return TimeZone::getRegion(to_unicode(id_argument(id)), region, capacity, *status);
    });
}

const char* data_version() { return checked("Error obtaining time zone data version", ucal_getTZDataVersion); }

Text to_windows_id(std::string_view name) {
    const Text id = id_argument(name);
    Text result = filled("unable to get timezone from windows ID", ucal_getWindowsTimeZoneID, id.data(), length_of(id));
    if (result.empty()) fail("unknown system timezone");
    return result;
}

Text from_windows_id(std::string_view name, String* region) {
    const Text id = id_argument(name);
    Text result = filled("unable to get windows ID for timezone", ucal_getTimeZoneIDForWindowsID, id.data(),
                         length_of(id), region ? region->data() : nullptr);
    if (result.empty()) fail("unknown windows timezone");
    return result;
}

Text display_name(Zone& self, bool is_summer, int64_t style, String* locale) {
    if (style < TimeZone::SHORT || style > TimeZone::GENERIC_LOCATION) fail("wrong display type");
    return written([&](auto& name) {
        self.get()->getDisplayName(is_summer, static_cast<TimeZone::EDisplayType>(style), chosen_locale(locale).c_str(),
                                   name);
    });
}

/// The standard offset, and what summer adds.
std::pair<int32_t, int32_t> offsets_at(const Zone& self, UDate instant, bool is_local) {
    std::pair<int32_t, int32_t> offsets;
    checked("error obtaining offset", [&](UErrorCode* status) {
        self.get()->getOffset(instant, is_local, offsets.first, offsets.second, *status);
    });
    return offsets;
}

bool get_offset(Zone& self, double instant, bool is_local, ByReference standard, ByReference summer) {
    const auto offsets = offsets_at(self, instant, is_local);
    standard.assign(offsets.first);
    summer.assign(offsets.second);
    return true;
}

int64_t raw_offset(Zone& self) { return self.get()->getRawOffset(); }
int64_t summer_savings(Zone& self) { return self.get()->getDSTSavings(); }
bool has_summer_time(Zone& self) { return self.get()->useDaylightTime(); }
bool has_same_rules(Zone& self, Object* other) { return self.get()->hasSameRules(*other->native<Zone>().get()); }
void refuse_construction(Object*) {
    throw_new("Exception", "An object of this type cannot be created with the new operator");
}

int compare_zones(Object* a, Object* b) {
    const auto &left = a->native<Zone>().handle, &right = b->native<Zone>().handle;
    if (!left || !right) throw_new("Exception", "Comparison with at least one unconstructed IntlTimeZone operand");
    return *left == *right ? 0 : 1;
}

constexpr Forms operations[] = {
    {method<refuse_construction>("private __construct()")},
    both<count_equivalents, "countEquivalentIDs", "intltz_count_equivalent_ids(string $timezoneId): int|false">,
    both<create_default, "createDefault", "intltz_create_default(): IntlTimeZone">,
    both<enumerate_by_either, "createEnumeration",
         "intltz_create_enumeration(string|int|null $countryOrRawOffset = null): IntlIterator|false">,
    both<create, "createTimeZone", "intltz_create_time_zone(string $timezoneId): ?IntlTimeZone">,
    both<enumerate_by_all, "createTimeZoneIDEnumeration",
         "intltz_create_time_zone_id_enumeration(int $type, ?string $region = null, ?int $rawOffset = null): "
         "IntlIterator|false">,
    both<from_date_time_zone, "fromDateTimeZone", "intltz_from_date_time_zone(DateTimeZone $timezone): ?IntlTimeZone">,
    both<canonical_id, "getCanonicalID",
         "intltz_get_canonical_id(string $timezoneId, &$isSystemId = null): string|false">,
    both<display_name, "getDisplayName",
         "intltz_get_display_name(IntlTimeZone $timezone, bool $dst = false, int $style = IntlTimeZone::DISPLAY_LONG, "
         "?string $locale = null): string|false">,
    both<summer_savings, "getDSTSavings", "intltz_get_dst_savings(IntlTimeZone $timezone): int">,
    both<equivalent, "getEquivalentID", "intltz_get_equivalent_id(string $timezoneId, int $offset): string|false">,
    both<error_code<Zone>, "getErrorCode", "intltz_get_error_code(IntlTimeZone $timezone): int|false", false>,
    both<error_message<Zone>, "getErrorMessage", "intltz_get_error_message(IntlTimeZone $timezone): string|false",
         false>,
    both<get_gmt, "getGMT", "intltz_get_gmt(): IntlTimeZone">,
    both<id_of, "getID", "intltz_get_id(IntlTimeZone $timezone): string|false">,
    both<get_offset, "getOffset",
         "intltz_get_offset(IntlTimeZone $timezone, float $timestamp, bool $local, &$rawOffset, &$dstOffset): bool">,
    both<raw_offset, "getRawOffset", "intltz_get_raw_offset(IntlTimeZone $timezone): int">,
    both<region_of, "getRegion", "intltz_get_region(string $timezoneId): string|false">,
    both<data_version, "getTZDataVersion", "intltz_get_tz_data_version(): string|false">,
    both<get_unknown, "getUnknown", "intltz_get_unknown(): IntlTimeZone">,
    both<to_windows_id, "getWindowsID", "intltz_get_windows_id(string $timezoneId): string|false">,
    both<from_windows_id, "getIDForWindowsID",
         "intltz_get_id_for_windows_id(string $timezoneId, ?string $region = null): string|false">,
    both<has_same_rules, "hasSameRules", "intltz_has_same_rules(IntlTimeZone $timezone, IntlTimeZone $other): bool">,
    both<to_date_time_zone, "toDateTimeZone", "intltz_to_date_time_zone(IntlTimeZone $timezone): DateTimeZone|false">,
    both<has_summer_time, "useDaylightTime", "intltz_use_daylight_time(IntlTimeZone $timezone): bool">,
};
#define DISPLAY(name) constant("DISPLAY_" #name, TimeZone::name)
#define TYPE(name) constant("TYPE_" #name, UCAL_ZONE_TYPE_##name)
constexpr BuiltinConstant constants[] = {
    DISPLAY(SHORT),     DISPLAY(LONG),     DISPLAY(SHORT_GENERIC),       DISPLAY(LONG_GENERIC),
    DISPLAY(SHORT_GMT), DISPLAY(LONG_GMT), DISPLAY(SHORT_COMMONLY_USED), DISPLAY(GENERIC_LOCATION),
    TYPE(ANY),          TYPE(CANONICAL),   TYPE(CANONICAL_LOCATION),
};
#undef DISPLAY
#undef TYPE
constexpr ObjectHandlers handlers = handlers_for<Zone>({.compare = compare_zones, .debug_view = describe_zone});
constexpr BuiltinClass classes[] = {
    intl_class<Zone>("class IntlTimeZone", handlers).with(methods_of<operations>).with(constants)};
ZOU_BUILTINS("intl", .functions = functions_of<operations>, .classes = classes);

} // namespace

Text zone_id_of(const date::TimeZone& zone) {
    if (zone.kind() == date::TimeZone::Offset) {
        const int32_t offset = zone.at(0).offset;
        if (std::abs(offset) >= 24 * 3600) fail("object has an time zone offset that's too large");
        return to_utf16("GMT" + date::format_offset(offset, ":"));
    }
    Text id = to_utf16(zone.name());
    if (!is_known(id))
        fail(fmt::format("time zone id '{}' extracted from ext/date DateTimeZone not recognized", zone.name()));
    return id;
}

Text zone_id_of(Value zone) {
    if (zone.is_null_or_undef()) return to_utf16(date::default_zone().name());
    if (instance_of(zone, builtin_class<"IntlTimeZone">())) return id_of(zone.as_object()->native<Zone>());
    if (zone.is_object()) {
        if (!zone.as_object()->native<date::TimeZone>().kind()) throw_error("DateTimeZone object is unconstructed");
        return zone_id_of(date::zone_of(zone.as_object()));
    }
    if (!is_valid_utf8(zone.as_string()))
        throw_intl_exception("Time zone identifier given is not a valid UTF-8 string");
    Text id = to_utf16(zone.as_string()->view());
    if (!is_known(id)) throw_intl_exception(fmt::format("No such time zone: \"{}\"", zone.as_string()->view()));
    return id;
}

Rc<Object> make_zone(const Text& id) {
    Rc<Object> object = instantiate(builtin_class<"IntlTimeZone">());
    object->native<Zone>().handle.reset(TimeZone::createTimeZone(to_unicode(id)));
    return object;
}

Rc<Object> make_date_time_zone(const Text& id) {
    const Rc<String> name = to_utf8(id == u"GMT" ? u"+00:00" : id);
    std::string_view rest = name->view();
    const std::optional<date::TimeZone> zone = date::TimeZone::take(rest);
    if (!zone || !rest.empty()) throw_new("IntlException", "DateTimeZone constructor threw exception");
    return date::make_zone_object(*zone);
}

ArrayRc describe_zone(Object* zone) {
    Zone& self = zone->native<Zone>();
    ArrayRc fields = date::joined(mangled_properties(zone), record_of({{"valid", self.handle != nullptr}}));
    if (!self.handle) return fields;
    try {
        fields.set("id"_s, to_utf8(id_of(self)));
        const auto [standard, summer] = offsets_at(self, ucal_getNow(), false);
        fields.set("rawOffset"_s, standard);
        fields.set("currentOffset"_s, standard + summer);
    } catch (const Failure&) {
    }
    return fields;
}

} // namespace zou::intl
