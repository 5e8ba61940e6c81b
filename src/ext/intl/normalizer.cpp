// Normalizer.
#include "ext/intl/forms.h"
#include "ext/standard/utf8.h"

#include <unicode/unorm2.h>

namespace zou::intl {

namespace {

enum Form : int64_t { nfd = 4, nfkd = 8, nfc = 16, nfkc = 32, nfkc_casefold = 48 };

using Getter = const UNormalizer2* (*)(UErrorCode*);

Getter getter_of(int64_t form) {
    switch (form) {
    case nfd: return unorm2_getNFDInstance;
    case nfkd: return unorm2_getNFKDInstance;
    case nfc: return unorm2_getNFCInstance;
    case nfkc: return unorm2_getNFKCInstance;
    case nfkc_casefold: return unorm2_getNFKCCasefoldInstance;
    default: throw_argument_error(2, "must be a a valid normalization form");
    }
}

const UNormalizer2* normalizer_of(int64_t form) { return checked("Error loading the normalizer", getter_of(form)); }

/// Most text is ASCII, and then ICU need not even be loaded.
bool is_surely_normal(std::string_view bytes, int64_t form) {
    getter_of(form);
    return form != nfkc_casefold && ascii_prefix_size(bytes) == bytes.size();
}

Rc<String> normalize(String* string, int64_t form) {
    if (is_surely_normal(string->view(), form)) return string;
    const Text text = to_utf16(string->view());
    const UNormalizer2* normalizer = normalizer_of(form);
    constexpr const char* failure = "Error normalizing string";
    if (checked(failure, unorm2_spanQuickCheckYes, normalizer, text.data(), length_of(text)) == length_of(text))
        return string;
    return to_utf8(filled(failure, unorm2_normalize, normalizer, text.data(), length_of(text)));
}

bool is_normalized(std::string_view bytes, int64_t form) {
    if (is_surely_normal(bytes, form)) return true;
    const Text text = to_utf16(bytes, "Error converting string to UTF-16.");
    return checked("Error testing if string is the given normalization form.", unorm2_isNormalized, normalizer_of(form),
                   text.data(), length_of(text));
}

Owned raw_decomposition(std::string_view bytes, int64_t form) {
    const UChar32 character = only_character_of(
        bytes, "Input string must be exactly one UTF-8 encoded code point long.", "Code point out of range");
    char16_t units[32];
    const int32_t length = checked("", unorm2_getRawDecomposition, normalizer_of(form), character, units, 32);
    return length < 0 ? Owned() : to_utf8({units, static_cast<size_t>(length)});
}

constexpr Forms operations[] = {
    both<normalize, "normalize", "normalizer_normalize(string $string, int $form = Normalizer::FORM_C): string|false">,
    both<is_normalized, "isNormalized",
         "normalizer_is_normalized(string $string, int $form = Normalizer::FORM_C): bool">,
    both<raw_decomposition, "getRawDecomposition",
         "normalizer_get_raw_decomposition(string $string, int $form = Normalizer::FORM_C): ?string">,
};
constexpr BuiltinConstant forms[] = {
    constant("FORM_D", nfd),
    constant("NFD", nfd),
    constant("FORM_KD", nfkd),
    constant("NFKD", nfkd),
    constant("FORM_C", nfc),
    constant("NFC", nfc),
    constant("FORM_KC", nfkc),
    constant("NFKC", nfkc),
    constant("FORM_KC_CF", nfkc_casefold),
    constant("NFKC_CF", nfkc_casefold),
};
constexpr BuiltinClass classes[] = {BuiltinClass("class Normalizer").with(methods_of<operations>).with(forms)};
ZOU_BUILTINS("intl", .functions = functions_of<operations>, .classes = classes);

} // namespace

} // namespace zou::intl
