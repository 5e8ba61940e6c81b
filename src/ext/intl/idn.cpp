// International domain names, by UTS 46.
#include "ext/intl/forms.h"
#include "ext/standard/records.h"

#include <unicode/uidna.h>

namespace zou::intl {

namespace {

constexpr int64_t variant_uts46 = 1;

/// A result must be shorter than `capacity`.
template <auto convert, int32_t capacity>
Owned convert_name(std::string_view domain, int64_t flags, int64_t variant, ByReference details) {
    if (domain.empty()) throw_argument_error(1, "must not be empty");
    if (variant != variant_uts46) throw_argument_error(2, "must be INTL_IDNA_VARIANT_UTS46");
    details.assign(ArrayRc());
    const Handle<UIDNA, uidna_close> idna(
        checked("failed to open UIDNA instance", uidna_openUTS46, static_cast<uint32_t>(flags)));
    char bytes[capacity];
    UIDNAInfo info = UIDNA_INFO_INITIALIZER;
    UErrorCode status = U_ZERO_ERROR;
    const int32_t size = convert(idna.get(), domain.data(), length_of(domain), bytes, capacity, &info, &status);
    if (size >= capacity) return false;
    check(status, "error converting name");
    const Owned result = String::make({bytes, static_cast<size_t>(size)});
    details.assign(record_of(
        {{"result", result}, {"isTransitionalDifferent", info.isTransitionalDifferent != 0}, {"errors", info.errors}}));
    return info.errors ? false : result;
}

#define PARAMETERS                                                                                                     \
    "(string $domain, int $flags = IDNA_DEFAULT, int $variant = INTL_IDNA_VARIANT_UTS46, &$idna_info = null)"
constexpr BuiltinFunction functions[] = {
    function<guarded<convert_name<uidna_nameToASCII_UTF8, 255>>>("idn_to_ascii" PARAMETERS ": string|false"),
    function<guarded<convert_name<uidna_nameToUnicodeUTF8, 1008>>>("idn_to_utf8" PARAMETERS ": string|false"),
};
#undef PARAMETERS
#define IDNA(name) constant("IDNA_" #name, UIDNA_##name)
constexpr BuiltinConstant constants[] = {
    constant("INTL_IDNA_VARIANT_UTS46", variant_uts46),
    IDNA(DEFAULT),
    IDNA(ALLOW_UNASSIGNED),
    IDNA(USE_STD3_RULES),
    IDNA(CHECK_BIDI),
    IDNA(CHECK_CONTEXTJ),
    IDNA(NONTRANSITIONAL_TO_ASCII),
    IDNA(NONTRANSITIONAL_TO_UNICODE),
    IDNA(ERROR_EMPTY_LABEL),
    IDNA(ERROR_LABEL_TOO_LONG),
    IDNA(ERROR_DOMAIN_NAME_TOO_LONG),
    IDNA(ERROR_LEADING_HYPHEN),
    IDNA(ERROR_TRAILING_HYPHEN),
    IDNA(ERROR_HYPHEN_3_4),
    IDNA(ERROR_LEADING_COMBINING_MARK),
    IDNA(ERROR_DISALLOWED),
    IDNA(ERROR_PUNYCODE),
    IDNA(ERROR_LABEL_HAS_DOT),
    IDNA(ERROR_INVALID_ACE_LABEL),
    IDNA(ERROR_BIDI),
    IDNA(ERROR_CONTEXTJ),
};
#undef IDNA
ZOU_BUILTINS("intl", .functions = functions, .constants = constants);

} // namespace

} // namespace zou::intl
