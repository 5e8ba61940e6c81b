// Spoofchecker.
#include "ext/intl/forms.h"
#include "ext/standard/utf8.h"

#include <unicode/uspoof.h>

namespace zou::intl {

namespace {

struct Checker : Holder<"Spoofchecker", Handle<USpoofChecker, uspoof_close>> {
    void copy_from(Checker& other) {
        if (!other.handle) throw_error("Cannot clone uninitialized SpoofChecker");
        handle.reset(checked("", uspoof_clone, other.get()));
    }
};

/// This class warns of its failures.
bool has_succeeded(UErrorCode status) {
    if (U_FAILURE(status)) function_warning("({}) {}", int{status}, u_errorName(status));
    return U_SUCCESS(status);
}

void construct(Checker& self) { self.handle.reset(checked("unable to open ICU Spoof Checker", uspoof_open)); }

/// What cannot be checked counts as suspicious.
template <class F, class... A> bool finds(ByReference findings, F test, A... arguments) {
    UErrorCode status = U_ZERO_ERROR;
    const int32_t found = test(arguments..., &status);
    if (!has_succeeded(status)) return true;
    return findings.assign(found), found != 0;
}

bool is_suspicious(Checker& self, std::string_view text, ByReference findings) {
    return finds(findings, uspoof_check2UTF8, self.get(), text.data(), length_of(text), nullptr);
}

bool are_confusable(Checker& self, std::string_view a, std::string_view b, ByReference findings) {
    return finds(findings, uspoof_areConfusableUTF8, self.get(), a.data(), length_of(a), b.data(), length_of(b));
}

template <class F, class A> void change(Checker& self, F set, A value) {
    UErrorCode status = U_ZERO_ERROR;
    set(self.get(), value, &status);
    has_succeeded(status);
}

void set_locales(Checker& self, String* locales) { change(self, uspoof_setAllowedLocales, locales->data()); }
void set_checks(Checker& self, int64_t checks) { change(self, uspoof_setChecks, static_cast<int32_t>(checks)); }

void set_level(Checker& self, int64_t level) {
    if (level < USPOOF_ASCII || level > USPOOF_UNRESTRICTIVE || level % USPOOF_ASCII != 0)
        throw_argument_error(1, "must be one of Spoofchecker::ASCII, Spoofchecker::SINGLE_SCRIPT_RESTRICTIVE, "
                                "Spoofchecker::HIGHLY_RESTRICTIVE, Spoofchecker::MODERATELY_RESTRICTIVE, "
                                "Spoofchecker::MINIMALLY_RESTRICTIVE, or Spoofchecker::UNRESTRICTIVE");
    uspoof_setRestrictionLevel(self.get(), static_cast<URestrictionLevel>(level));
}

void set_characters(Checker& self, std::string_view source, int64_t options) {
    constexpr const char* bad_pattern = "must be a valid regular expression character set pattern";
    if (!source.starts_with('[') || !source.ends_with(']')) throw_argument_error(1, bad_pattern);
    if (!is_valid_utf8(source))
        throw_argument_error(1, "string conversion to unicode encoding failed (10) U_INVALID_CHAR_FOUND");
    const int64_t casing = options - USET_IGNORE_SPACE;
    if (options != 0 && casing != 0 && casing != USET_CASE_INSENSITIVE && casing != USET_ADD_CASE_MAPPINGS)
        throw_argument_error(2, "must be a valid pattern option, 0 or (SpoofChecker::IGNORE_SPACE|(<none> or "
                                "SpoofChecker::CASE_INSENSITIVE or SpoofChecker::ADD_CASE_MAPPINGS))");
    const Text pattern = to_utf16(source);
    const Handle<USet, uset_close> allowed(uset_openEmpty());
    UErrorCode status = U_ZERO_ERROR;
    uset_applyPattern(allowed.get(), pattern.data(), length_of(pattern), static_cast<uint32_t>(options), &status);
    if (U_FAILURE(status)) throw_argument_error(1, "{} ({}) {}", bad_pattern, int{status}, u_errorName(status));
    change(self, uspoof_setAllowedChars, allowed.get());
}

constexpr Forms operations[] = {
    only_method<construct>("__construct()"),
    only_method<is_suspicious>("isSuspicious(string $string, &$errorCode = null): tentative bool"),
    only_method<are_confusable>("areConfusable(string $string1, string $string2, &$errorCode = null): tentative bool"),
    only_method<set_locales>("setAllowedLocales(string $locales): tentative void"),
    only_method<set_checks>("setChecks(int $checks): tentative void"),
    only_method<set_level>("setRestrictionLevel(int $level): tentative void"),
    only_method<set_characters>("setAllowedChars(string $pattern, int $patternOptions = 0): void"),
};
#define NAMED(name) constant(#name, USPOOF_##name)
#define OPTION(name) constant(#name, USET_##name)
constexpr BuiltinConstant constants[] = {
    NAMED(SINGLE_SCRIPT_CONFUSABLE),
    NAMED(MIXED_SCRIPT_CONFUSABLE),
    NAMED(WHOLE_SCRIPT_CONFUSABLE),
    NAMED(ANY_CASE),
    NAMED(SINGLE_SCRIPT),
    NAMED(INVISIBLE),
    NAMED(CHAR_LIMIT),
    NAMED(ASCII),
    NAMED(HIGHLY_RESTRICTIVE),
    NAMED(MODERATELY_RESTRICTIVE),
    NAMED(MINIMALLY_RESTRICTIVE),
    NAMED(UNRESTRICTIVE),
    NAMED(SINGLE_SCRIPT_RESTRICTIVE),
    NAMED(MIXED_NUMBERS),
    NAMED(HIDDEN_OVERLAY),
    OPTION(IGNORE_SPACE),
    OPTION(CASE_INSENSITIVE),
    OPTION(ADD_CASE_MAPPINGS),
};
#undef NAMED
#undef OPTION
constexpr BuiltinClass classes[] = {
    intl_class<Checker>("class Spoofchecker").with(methods_of<operations>).with(constants)};
ZOU_BUILTINS("intl", .classes = classes);

} // namespace

} // namespace zou::intl
