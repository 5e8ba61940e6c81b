// The C library's locale.
#include "ext/standard/records.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"

#include <langinfo.h>

#include <clocale>
#include <ctime>

namespace zou {

namespace {

struct ChangedLocale {
    ~ChangedLocale() { std::setlocale(LC_ALL, "C"); }
};
constexpr RequestLocal<ChangedLocale> changed_locale;

Rc<String> try_locale(int category, Value locale) {
    const Rc<String> name = to_string(locale);
    if (name->size() >= 255) return function_warning("Specified locale name is too long"), nullptr;
    *changed_locale;
    const char* result = std::setlocale(category, name->view() == "0" ? nullptr : name->data());
    return result ? String::make(result) : nullptr;
}

Rc<String> set_locale(int64_t category, Value first, Arguments rest) {
    for (uint32_t i = 0; i <= rest.size(); ++i) {
        const Value locales = i == 0 ? first : rest[i - 1];
        if (locales.is_resource() ||
            (has_strict_caller() && !locales.is_string() && !locales.is_array() && !locales.is_null()) ||
            (locales.is_object() && !locales.as_object()->klass->magic.to_string)) {
            throw_argument_type_error(i + 2, "array|string|null", locales);
        }
    }
    for (uint32_t i = 0; i <= rest.size(); ++i) {
        const Value locales = i == 0 ? first : rest[i - 1];
        const ArrayRc names = locales.is_array() ? ArrayRc(locales.as_array()) : to_array_of_one(locales);
        for (const auto entry : *names) {
            if (Rc<String> result = try_locale(static_cast<int>(category), entry.value)) return result;
        }
    }
    return nullptr;
}

ArrayRc conventions() {
    const lconv& c = *std::localeconv();
    ArrayRc all;
    const std::pair<const char*, const char*> texts[] = {
        {"decimal_point", c.decimal_point},         {"thousands_sep", c.thousands_sep},
        {"int_curr_symbol", c.int_curr_symbol},     {"currency_symbol", c.currency_symbol},
        {"mon_decimal_point", c.mon_decimal_point}, {"mon_thousands_sep", c.mon_thousands_sep},
        {"positive_sign", c.positive_sign},         {"negative_sign", c.negative_sign},
    };
    const std::pair<const char*, int> numbers[] = {
        {"int_frac_digits", c.int_frac_digits}, {"frac_digits", c.frac_digits},
        {"p_cs_precedes", c.p_cs_precedes},     {"p_sep_by_space", c.p_sep_by_space},
        {"n_cs_precedes", c.n_cs_precedes},     {"n_sep_by_space", c.n_sep_by_space},
        {"p_sign_posn", c.p_sign_posn},         {"n_sign_posn", c.n_sign_posn},
    };
    for (const auto& [name, text] : texts) all.set(intern(name), String::make(text));
    for (const auto& [name, number] : numbers) all.set(intern(name), number);
    for (const auto& [name, sizes] : {std::pair("grouping", c.grouping), std::pair("mon_grouping", c.mon_grouping)}) {
        ArrayRc list;
        for (const char size : std::string_view(sizes)) list.append(int{size});
        all.set(intern(name), std::move(list));
    }
    return all;
}

#define SAME(name) constant(#name, name)
constexpr BuiltinConstant constants[] = {
    SAME(ABDAY_1),
    SAME(ABDAY_2),
    SAME(ABDAY_3),
    SAME(ABDAY_4),
    SAME(ABDAY_5),
    SAME(ABDAY_6),
    SAME(ABDAY_7),
    SAME(DAY_1),
    SAME(DAY_2),
    SAME(DAY_3),
    SAME(DAY_4),
    SAME(DAY_5),
    SAME(DAY_6),
    SAME(DAY_7),
    SAME(ABMON_1),
    SAME(ABMON_2),
    SAME(ABMON_3),
    SAME(ABMON_4),
    SAME(ABMON_5),
    SAME(ABMON_6),
    SAME(ABMON_7),
    SAME(ABMON_8),
    SAME(ABMON_9),
    SAME(ABMON_10),
    SAME(ABMON_11),
    SAME(ABMON_12),
    SAME(MON_1),
    SAME(MON_2),
    SAME(MON_3),
    SAME(MON_4),
    SAME(MON_5),
    SAME(MON_6),
    SAME(MON_7),
    SAME(MON_8),
    SAME(MON_9),
    SAME(MON_10),
    SAME(MON_11),
    SAME(MON_12),
    SAME(AM_STR),
    SAME(PM_STR),
    SAME(D_T_FMT),
    SAME(D_FMT),
    SAME(T_FMT),
    SAME(T_FMT_AMPM),
    SAME(ERA),
    SAME(ERA_YEAR),
    SAME(ERA_D_T_FMT),
    SAME(ERA_D_FMT),
    SAME(ERA_T_FMT),
    SAME(ALT_DIGITS),
    SAME(INT_CURR_SYMBOL),
    SAME(CURRENCY_SYMBOL),
    SAME(CRNCYSTR),
    SAME(MON_DECIMAL_POINT),
    SAME(MON_THOUSANDS_SEP),
    SAME(MON_GROUPING),
    SAME(POSITIVE_SIGN),
    SAME(NEGATIVE_SIGN),
    SAME(INT_FRAC_DIGITS),
    SAME(FRAC_DIGITS),
    SAME(P_CS_PRECEDES),
    SAME(P_SEP_BY_SPACE),
    SAME(N_CS_PRECEDES),
    SAME(N_SEP_BY_SPACE),
    SAME(P_SIGN_POSN),
    SAME(N_SIGN_POSN),
    SAME(DECIMAL_POINT),
    SAME(RADIXCHAR),
    SAME(THOUSANDS_SEP),
    SAME(THOUSEP),
    SAME(GROUPING),
    SAME(YESEXPR),
    SAME(NOEXPR),
    SAME(YESSTR),
    SAME(NOSTR),
    SAME(CODESET),
    SAME(LC_CTYPE),
    SAME(LC_NUMERIC),
    SAME(LC_TIME),
    SAME(LC_COLLATE),
    SAME(LC_MONETARY),
    SAME(LC_ALL),
    SAME(LC_MESSAGES),
    constant("CHAR_MAX", 127),
};

Rc<String> language_item(int64_t item) {
    for (const BuiltinConstant& known : constants) {
        if (known.bits == static_cast<uint64_t>(item) && item > 127)
            return String::make(nl_langinfo(static_cast<nl_item>(item)));
    }
    if (item == CODESET) return String::make(nl_langinfo(CODESET));
    return function_warning("Item '{}' is not valid", item), nullptr;
}

Owned parse_local_time(String* text, String* format) {
    tm time{};
    const char* rest = strptime(text->data(), format->data(), &time);
    if (!rest) return false;
    return record_of({{"tm_sec", time.tm_sec},
                      {"tm_min", time.tm_min},
                      {"tm_hour", time.tm_hour},
                      {"tm_mday", time.tm_mday},
                      {"tm_mon", time.tm_mon},
                      {"tm_year", time.tm_year},
                      {"tm_wday", time.tm_wday},
                      {"tm_yday", time.tm_yday},
                      {"unparsed", String::make(rest)}});
}

constexpr BuiltinFunction functions[] = {
    function<language_item>("nl_langinfo(int $item): string|false"),
    function<parse_local_time>("strptime(string $timestamp, string $format): array|false")
        .deprecated("8.2", "use date_parse_from_format() (for locale-independent parsing), or "
                           "IntlDateFormatter::parse() (for locale-dependent parsing) instead"),
    function<set_locale>("setlocale(int $category, $locales, ...$rest): string|false"),
    function<conventions>("localeconv(): array"),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
