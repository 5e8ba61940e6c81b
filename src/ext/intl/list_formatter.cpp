// IntlListFormatter.
#include "ext/intl/forms.h"
#include "ext/intl/locale.h"
#include "runtime/conversions.h"

#include <unicode/ulistformatter.h>

namespace zou::intl {

namespace {

using Formatter = Holder<"IntlListFormatter", Handle<UListFormatter, ulistfmt_close>>;

void construct(Formatter& self, std::string_view name, int64_t type, int64_t width) {
    self.expect_unconstructed();
    if (name.size() > longest_locale)
        throw_argument_error(1, "must be less than or equal to {} characters", longest_locale);
    const std::string locale = chosen_locale(name);
    check_language(locale);
    if (type < ULISTFMT_TYPE_AND || type > ULISTFMT_TYPE_UNITS)
        throw_argument_error(
            2,
            "must be one of IntlListFormatter::TYPE_AND, IntlListFormatter::TYPE_OR, or IntlListFormatter::TYPE_UNITS");
    if (width < ULISTFMT_WIDTH_WIDE || width > ULISTFMT_WIDTH_NARROW)
        throw_argument_error(3, "must be one of IntlListFormatter::WIDTH_WIDE, IntlListFormatter::WIDTH_SHORT, or "
                                "IntlListFormatter::WIDTH_NARROW");
    self.handle.reset(checked("Constructor failed", ulistfmt_openForType, locale.c_str(),
                              static_cast<UListFormatterType>(type), static_cast<UListFormatterWidth>(width)));
}

Text format(Formatter& self, Array* strings) {
    std::vector<Text> items;
    for (const auto entry : *strings)
        items.push_back(to_utf16(to_string(entry.value)->view(), "Failed to convert string to UTF-16"));
    std::vector<const char16_t*> starts;
    std::vector<int32_t> lengths;
    for (const Text& item : items) starts.push_back(item.data()), lengths.push_back(length_of(item));
    return filled("Failed to format list", ulistfmt_format, self.get(), starts.data(), lengths.data(),
                  length_of(items));
}

constexpr Forms operations[] = {
    only_method<construct>("__construct(string $locale, int $type = IntlListFormatter::TYPE_AND, int $width = "
                           "IntlListFormatter::WIDTH_WIDE)"),
    only_method<format>("format(array $strings): string|false"),
    only_method<error_code<Formatter>, false>("getErrorCode(): int"),
    only_method<error_message<Formatter>, false>("getErrorMessage(): string"),
};
#define NAMED(name) constant(#name, ULISTFMT_##name)
constexpr BuiltinConstant constants[] = {NAMED(TYPE_AND),   NAMED(TYPE_OR),     NAMED(TYPE_UNITS),
                                         NAMED(WIDTH_WIDE), NAMED(WIDTH_SHORT), NAMED(WIDTH_NARROW)};
#undef NAMED
constexpr BuiltinClass classes[] = {intl_class<Formatter>("final class IntlListFormatter")
                                        .with(methods_of<operations>)
                                        .with(constants)
                                        .with(modifier::forbids_dynamic_properties)};
ZOU_BUILTINS("intl", .classes = classes);

} // namespace

} // namespace zou::intl
