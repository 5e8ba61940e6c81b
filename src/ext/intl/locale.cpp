// Locale.
#include "ext/intl/locale.h"

#include "base/ascii.h"
#include "ext/intl/forms.h"
#include "runtime/settings.h"

#include <algorithm>
#include <unicode/locid.h>
#include <unicode/ures.h>

namespace zou::intl {

namespace {

using Subtags = std::vector<std::string_view>;

/// The tags that the registry of RFC 5646 lists whole, and that are not taken apart.
bool is_grandfathered(std::string_view tag) {
    constexpr std::string_view tags =
        " art-lojban cel-gaulish en-gb-oed i-ami i-bnn i-default i-enochian i-hak i-klingon i-lux i-mingo i-navajo"
        " i-pwn i-tao i-tay i-tsu no-bok no-nyn sgn-be-fr sgn-be-nl sgn-br sgn-ch-de sgn-co sgn-de sgn-dk sgn-es"
        " sgn-fr sgn-gb sgn-gr sgn-ie sgn-it sgn-jp sgn-mx sgn-ni sgn-nl sgn-no sgn-pt sgn-se sgn-us sgn-za zh-cmn"
        " zh-cmn-hans zh-cmn-hant zh-gan zh-guoyu zh-hakka zh-min zh-min-nan zh-wuu zh-xiang ";
    return tag.find(' ') == tag.npos && tags.find(fmt::format(" {} ", to_lower(tag))) != tags.npos;
}

Subtags subtags_of(std::string_view tag) {
    Subtags subtags;
    for (size_t start = 0, end = 0; start < tag.size(); start = end + 1) {
        end = std::min(tag.find_first_of("-_", start), tag.size());
        if (end > start) subtags.push_back(tag.substr(start, end - start));
    }
    return subtags;
}

std::string part_of(int32_t (*get)(const char*, char*, int32_t, UErrorCode*), const std::string& locale) {
    return filled<std::string>("unable to get locale info", get, locale.c_str());
}

void refuse_nul(const String* locale, uint32_t argument) {
    if (locale && std::strlen(locale->data()) != locale->size())
        throw_argument_error(argument, "must not contain any null bytes");
}

bool set_default(Path locale) {
    change_setting("intl.default_locale", locale.empty() ? uloc_getDefault() : locale.c_str());
    return true;
}

std::string primary_language(Path name) {
    const std::string locale = chosen_locale(name);
    return is_grandfathered(locale) ? locale : part_of(uloc_getLanguage, locale);
}

template <auto get> Owned subtag(Path name) {
    const std::string locale = chosen_locale(name);
    return is_grandfathered(locale) ? Owned() : String::make(part_of(get, locale));
}

std::string canonicalize(Path name) { return part_of(uloc_canonicalize, chosen_locale(name)); }

template <auto change> std::string with_subtags(Path name) {
    return filled<std::string>("invalid locale", change, chosen_locale(name).c_str());
}

bool is_right_to_left(Path name) { return uloc_isRightToLeft(chosen_locale(name).c_str()); }

Owned keywords(Path name) {
    const std::string locale = chosen_locale(name);
    UErrorCode status = U_ZERO_ERROR;
    UEnumeration* enumeration = uloc_openKeywords(locale.c_str(), &status);
    if (!enumeration) return {};
    const ArrayRc keys = list_of(enumeration);
    ArrayRc values;
    for (const auto entry : *keys) {
        String* key = entry.value.as_string();
        values.set(key,
                   String::make(filled<std::string>("Error encountered while getting the keyword value for the keyword",
                                                    uloc_getKeywordValue, locale.c_str(), key->data())));
    }
    return values;
}

enum class Shown { Whole, Language, Other };

template <auto get, Shown shown = Shown::Other> Owned display(Path name, String* language) {
    refuse_nul(language, 2);
    if (name.size() > ULOC_FULLNAME_CAPACITY) fail("name too long");
    std::string locale = name.empty() ? default_locale() : std::string(name);
    if (shown != Shown::Whole && is_grandfathered(locale)) {
        if (shown == Shown::Other) return false;
        // These two have successors that ICU does not find by itself.
        if (locale == "no-bok" || locale == "no-nyn") locale = locale == "no-bok" ? "nb" : "nn";
        locale = part_of(uloc_canonicalize, locale);
    }
    return to_utf8(filled("unable to get locale display name", get, locale.c_str(),
                          language ? language->data() : default_locale().c_str()));
}

ArrayRc all_variants(Path name) {
    const std::string locale = chosen_locale(name);
    const std::string variants = is_grandfathered(locale) ? "" : part_of(uloc_getVariant, locale);
    ArrayRc list;
    for (const std::string_view variant : subtags_of(variants)) list.append(String::make(variant));
    return list;
}

ArrayRc parse(Path name) {
    const std::string locale = chosen_locale(name);
    ArrayRc parts;
    const auto add = [&](std::string_view key, std::string_view value) {
        if (!value.empty()) parts.set(String::make(key), String::make(value));
    };
    const auto add_numbered = [&](std::string_view key, std::span<const std::string_view> values) {
        for (size_t i = 0; i < values.size() && (i == 0 || values[i].size() > 1); ++i)
            add(fmt::format("{}{}", key, i), values[i]);
    };
    if (is_grandfathered(locale)) return add("grandfathered", locale), parts;

    // A subtag of one letter starts an extension.
    const Subtags subtags = subtags_of(locale);
    const auto extension = std::ranges::find_if(subtags, [](std::string_view subtag) { return subtag.size() == 1; });
    if (extension != subtags.begin() || subtags.size() == 1) {
        const std::string head = extension == subtags.end() || subtags.size() == 1
                                     ? locale
                                     : locale.substr(0, extension->data() - locale.data() - 1);
        add("language", part_of(uloc_getLanguage, head));
        add("script", part_of(uloc_getScript, head));
        add("region", part_of(uloc_getCountry, head));
        add_numbered("variant", subtags_of(part_of(uloc_getVariant, head)));
    }
    const auto mark =
        std::ranges::find_if(subtags, [](std::string_view subtag) { return subtag == "x" || subtag == "X"; });
    if (mark != subtags.end()) add_numbered("private", {mark + 1, subtags.end()});
    return parts;
}

Owned compose(Array* parts) {
    if (parts->is_empty()) return false;
    std::string locale;
    const auto find = [&](std::string_view key) { return parts->get(String::make(key)); };
    const auto add = [&](Value subtag) {
        if (subtag.is_undef()) return;
        if (!subtag.is_string()) fail("parameter array element is not a string");
        locale.append("_").append(subtag.as_string()->view());
    };
    const auto add_several = [&](std::string_view key, int most) {
        const Value all = find(key);
        if (all.is_array()) {
            for (const auto entry : *all.as_array()) add(entry.value.deref());
        } else if (!all.is_undef()) {
            add(all);
        } else {
            for (int i = 0; i < most; ++i) add(find(fmt::format("{}{}", key, i)));
        }
    };
    add(find("grandfathered"));
    if (locale.empty()) {
        if (find("language").is_undef()) throw_argument_error(1, "must contain a \"language\" key");
        add(find("language"));
        add_several("extlang", 3);
        add(find("script"));
        add(find("region"));
        add_several("variant", 15);
        const size_t public_size = locale.size();
        add_several("private", 15);
        if (locale.size() > public_size) locale.insert(public_size, "_x");
    }
    return String::make(locale.substr(1));
}

/// The form in which tags are matched.
std::string comparable(const std::string& tag, bool canonicalizes) {
    std::string text = to_lower(canonicalizes ? part_of(uloc_canonicalize, tag) : tag);
    std::ranges::replace(text, '-', '_');
    return text;
}

bool filter_matches(Path name, Path range_name, bool canonicalizes) {
    if (range_name == "*") return true;
    const std::string range = comparable(chosen_locale(range_name), canonicalizes);
    if (name.empty()) return false;
    const std::string tag = comparable(chosen_locale(name), canonicalizes);
    if (!tag.starts_with(range)) return false;
    return tag.size() == range.size() || tag[range.size()] == '_' || (canonicalizes && tag[range.size()] == '@');
}

/// By RFC 4647: the range loses subtags until it is one of the tags.
std::string lookup(Array* tags, Path range_name, bool canonicalizes, String* fallback) {
    refuse_nul(fallback, 4);
    std::string range =
        comparable(range_name.empty() && fallback ? chosen_locale(fallback) : chosen_locale(range_name), canonicalizes);
    if (tags->is_empty()) return "";
    std::vector<std::pair<std::string, std::string_view>> candidates;
    for (const auto entry : *tags) {
        const Value tag = entry.value.deref();
        if (!tag.is_string()) throw_argument_as("TypeError", 2, "must only contain string values");
        if (tag.as_string()->size() == 0) fail("unable to canonicalize lang_tag");
        candidates.emplace_back(comparable(chosen_locale(tag.as_string()), canonicalizes), tag.as_string()->view());
    }
    while (!range.empty()) {
        for (const auto& [tag, as_given] : candidates)
            if (tag == range) return canonicalizes ? tag : std::string(as_given);
        size_t end = range.find_last_of("_@");
        if (end != range.npos && end >= 2 && range[end - 2] == '_') end -= 2;
        range.resize(end == range.npos ? 0 : end);
    }
    return fallback ? std::string(fallback->view()) : "";
}

Owned accept_from_http(Path header) {
    for (size_t start = 0, end = 0; start < header.size(); start = end + 1) {
        end = std::min(header.find(',', start), header.size());
        if (end - start > ULOC_FULLNAME_CAPACITY) fail("locale string too long");
    }
    const Handle<UEnumeration, uenum_close> available(
        checked("failed to retrieve locale list", ures_openAvailableLocales, nullptr));
    char best[ULOC_FULLNAME_CAPACITY + 1] = {};
    UAcceptResult outcome = ULOC_ACCEPT_FAILED;
    checked("failed to find acceptable locale", uloc_acceptLanguageFromHTTP, best, ULOC_FULLNAME_CAPACITY, &outcome,
            header.c_str(), available.get());
    return outcome == ULOC_ACCEPT_FAILED ? Owned(false) : String::make(best);
}

#define DISPLAYED "(string $locale, ?string $displayLocale = null): string|false"
constexpr Forms operations[] = {
    both<default_locale, "getDefault", "locale_get_default(): string", false>,
    both<set_default, "setDefault", "locale_set_default(string $locale): true", false>,
    both<primary_language, "getPrimaryLanguage", "locale_get_primary_language(string $locale): ?string">,
    both<subtag<uloc_getScript>, "getScript", "locale_get_script(string $locale): ?string">,
    both<subtag<uloc_getCountry>, "getRegion", "locale_get_region(string $locale): ?string">,
    both<keywords, "getKeywords", "locale_get_keywords(string $locale): array|false|null">,
    both<display<uloc_getDisplayScript>, "getDisplayScript", "locale_get_display_script" DISPLAYED>,
    both<display<uloc_getDisplayCountry>, "getDisplayRegion", "locale_get_display_region" DISPLAYED>,
    both<display<uloc_getDisplayName, Shown::Whole>, "getDisplayName", "locale_get_display_name" DISPLAYED>,
    both<display<uloc_getDisplayLanguage, Shown::Language>, "getDisplayLanguage",
         "locale_get_display_language" DISPLAYED>,
    both<display<uloc_getDisplayVariant>, "getDisplayVariant", "locale_get_display_variant" DISPLAYED>,
    both<compose, "composeLocale", "locale_compose(array $subtags): string|false">,
    both<parse, "parseLocale", "locale_parse(string $locale): ?array">,
    both<all_variants, "getAllVariants", "locale_get_all_variants(string $locale): ?array">,
    both<filter_matches, "filterMatches",
         "locale_filter_matches(string $languageTag, string $locale, bool $canonicalize = false): ?bool">,
    both<lookup, "lookup",
         "locale_lookup(array $languageTag, string $locale, bool $canonicalize = false, ?string $defaultLocale = "
         "null): ?string">,
    both<canonicalize, "canonicalize", "locale_canonicalize(string $locale): ?string">,
    both<accept_from_http, "acceptFromHttp", "locale_accept_from_http(string $header): string|false">,
    both<is_right_to_left, "isRightToLeft", "locale_is_right_to_left(string $locale): bool", true, false>,
    both<with_subtags<uloc_addLikelySubtags>, "addLikelySubtags",
         "locale_add_likely_subtags(string $locale): string|false", true, false>,
    both<with_subtags<uloc_minimizeSubtags>, "minimizeSubtags", "locale_minimize_subtags(string $locale): string|false",
         true, false>,
};
#undef DISPLAYED
constexpr BuiltinConstant class_constants[] = {
    constant("ACTUAL_LOCALE", ULOC_ACTUAL_LOCALE),
    constant("VALID_LOCALE", ULOC_VALID_LOCALE),
    constant("DEFAULT_LOCALE", nullptr),
    constant("LANG_TAG", "language"),
    constant("EXTLANG_TAG", "extlang"),
    constant("SCRIPT_TAG", "script"),
    constant("REGION_TAG", "region"),
    constant("VARIANT_TAG", "variant"),
    constant("GRANDFATHERED_LANG_TAG", "grandfathered"),
    constant("PRIVATE_TAG", "private"),
};
constexpr BuiltinClass classes[] = {BuiltinClass("class Locale").with(methods_of<operations>).with(class_constants)};
constexpr BuiltinConstant constants[] = {constant("INTL_MAX_LOCALE_LEN", longest_locale),
                                         constant("ULOC_ACTUAL_LOCALE", ULOC_ACTUAL_LOCALE),
                                         constant("ULOC_VALID_LOCALE", ULOC_VALID_LOCALE)};
ZOU_BUILTINS("intl", .functions = functions_of<operations>, .classes = classes, .constants = constants);

} // namespace

std::string default_locale() {
    const std::string_view configured = setting_text("intl.default_locale");
    return std::string(configured.empty() ? uloc_getDefault() : configured);
}

std::string chosen_locale(std::string_view name) {
    std::string locale = name.empty() ? default_locale() : std::string(name);
    if (locale.size() > longest_locale)
        fail(fmt::format("Locale string too long, should be no longer than {} characters", longest_locale));
    return locale;
}

std::string well_formed_locale(std::string_view name) {
    const std::string locale = chosen_locale(name);
    const icu::Locale parsed(locale.c_str());
    UErrorCode status = U_ZERO_ERROR;
    uenum_close(uloc_openKeywords(locale.c_str(), &status));
    return parsed.isBogus() || U_FAILURE(status) ? "root" : locale;
}

void check_language(const std::string& locale) {
    if (!*uloc_getISO3Language(locale.c_str()) && !*uloc_getISO3Language(part_of(uloc_canonicalize, locale).c_str()))
        throw_argument_error(1, "\"{}\" is invalid", locale);
}

} // namespace zou::intl
