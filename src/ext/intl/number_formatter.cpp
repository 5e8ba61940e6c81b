// NumberFormatter.
#include "ext/intl/forms.h"
#include "ext/intl/locale.h"
#include "ext/intl/rule_sets.h"
#include "runtime/conversions.h"

#include <unicode/unum.h>

namespace zou::intl {

namespace {

enum NumberType : int64_t { type_default, type_int32, type_int64, type_double, type_currency };

struct Formatter : Holder<"NumberFormatter", Handle<UNumberFormat, unum_close>> {
    bool has_circular_rules = false;

    void copy_from(Formatter& other) {
        handle.reset(checked("", unum_clone, other.original_of_clone()));
        has_circular_rules = other.has_circular_rules;
    }
};

constexpr const char *formatting_failed = "Number formatting failed", *parsing_failed = "Number parsing failed";

void construct(Formatter& self, std::string_view name, int64_t style, String* source) {
    const std::string locale = chosen_locale(name);
    self.expect_unconstructed();
    const Text pattern = to_utf16(source ? source->view() : "", "error converting pattern to UTF-16");
    check_language(locale);
    self.handle.reset(unum_open(static_cast<UNumberFormatStyle>(style), pattern.data(), length_of(pattern),
                                locale.c_str(), nullptr, &self.error.code));
    if (U_FAILURE(self.error.code)) self.handle.reset();
    check(last_error().code = self.error.code, "number formatter creation failed");
    self.has_circular_rules = style == UNUM_PATTERN_RULEBASED && self.handle &&
                              has_circular_rule_sets(to_utf8(filled("", unum_toPattern, self.get(), false))->view());
}

[[noreturn]] void refuse_type(int64_t type, std::string_view verb) {
    if (type != type_currency) throw_argument_error(argument_number(2), "must be a NumberFormatter::TYPE_* constant");
    const std::string other = request.frame->function->scope ? fmt::format("NumberFormatter::{}Currency() method", verb)
                                                             : fmt::format("numfmt_{}_currency() function", verb);
    throw_argument_error(argument_number(2), "cannot be NumberFormatter::TYPE_CURRENCY constant, use {} instead",
                         other);
}

Text format(Formatter& self, Value number, int64_t type) {
    const UNumberFormat* handle = self.get();
    if (type == type_default) type = number.is_int() ? type_int64 : type_double;
    if (type < type_int32 || type > type_double) refuse_type(type, "format");
    const int64_t whole = type == type_double ? 0 : to_int(number);
    return filled(formatting_failed, [&](char16_t* text, int32_t capacity, UErrorCode* status) {
        if (type == type_double) return unum_formatDouble(handle, to_float(number), text, capacity, nullptr, status);
        return unum_formatInt64(handle, type == type_int32 ? static_cast<int32_t>(whole) : whole, text, capacity,
                                nullptr, status);
    });
}

Text format_currency(Formatter& self, double amount, std::string_view code) {
    const UNumberFormat* handle = self.get();
    Text currency = to_utf16(code, "Currency conversion to UTF-16 failed");
    return filled(formatting_failed, [&](char16_t* text, int32_t capacity, UErrorCode* status) {
        return unum_formatDoubleCurrency(handle, amount, currency.data(), text, capacity, nullptr, status);
    });
}

/// Reads a number from the offset, and moves that.
template <class Read> auto parse_with(Formatter& self, std::string_view bytes, ByReference offset, Read read) {
    const UNumberFormat* handle = self.get();
    if (self.has_circular_rules) fail(U_INVALID_STATE_ERROR, parsing_failed);
    const Text text = to_utf16(bytes, "String conversion to UTF-16 failed");
    auto position = static_cast<int32_t>(offset ? to_int(offset.value()) : 0);
    UErrorCode status = U_ZERO_ERROR;
    const auto number = read(handle, text.data(), length_of(text), &position, &status);
    offset.assign(position);
    check(status, parsing_failed);
    return number;
}

Value parse(Formatter& self, std::string_view bytes, int64_t type, ByReference offset) {
    if (type == type_int32) return parse_with(self, bytes, offset, unum_parse);
    if (type == type_int64) return parse_with(self, bytes, offset, unum_parseInt64);
    if (type == type_double) return parse_with(self, bytes, offset, unum_parseDouble);
    refuse_type(type, "parse");
}

bool is_rule_based(const UNumberFormat* handle) {
    UErrorCode status = U_ZERO_ERROR;
    unum_getTextAttribute(handle, UNUM_DEFAULT_RULESET, nullptr, 0, &status);
    return status != U_UNSUPPORTED_ERROR;
}

double parse_currency(Formatter& self, std::string_view bytes, ByReference currency, ByReference offset) {
    char16_t code[5] = {};
    const double amount =
        parse_with(self, bytes, offset, [&](auto handle, auto text, auto length, auto position, auto status) {
            // ICU crashes if it finds no currency but has moved: under rules, and past the start of the text.
            const int32_t start = std::exchange(*position, 0);
            const bool can_parse = start >= 0 && start < length && !is_rule_based(handle);
            if (!can_parse) *status = U_PARSE_ERROR;
            const double found =
                can_parse ? unum_parseDoubleCurrency(handle, text + start, length - start, position, code, status) : 0;
            *position += start;
            return found;
        });
    currency.assign(to_utf8(code));
    return amount;
}

UNumberFormatAttribute known_attribute(int64_t attribute, std::string_view failure) {
    if (attribute < 0 || attribute > UNUM_LENIENT_PARSE) fail(U_UNSUPPORTED_ERROR, failure);
    return static_cast<UNumberFormatAttribute>(attribute);
}

Value get_attribute(Formatter& self, int64_t number) {
    constexpr const char* failure = "Error getting attribute value";
    const UNumberFormatAttribute attribute = known_attribute(number, failure);
    const Value value = attribute == UNUM_ROUNDING_INCREMENT ? Value(unum_getDoubleAttribute(self.get(), attribute))
                                                             : Value(unum_getAttribute(self.get(), attribute));
    if (to_float(value) == -1) fail(U_UNSUPPORTED_ERROR, failure);
    return value;
}

bool set_attribute(Formatter& self, int64_t number, Value value) {
    const UNumberFormatAttribute attribute = known_attribute(number, "Error setting attribute value");
    if (attribute == UNUM_ROUNDING_INCREMENT)
        return unum_setDoubleAttribute(self.get(), attribute, to_float(value)), true;
    return unum_setAttribute(self.get(), attribute, static_cast<int32_t>(to_int(value))), true;
}

Text get_text_attribute(Formatter& self, int64_t attribute) {
    return filled("Error getting attribute value", unum_getTextAttribute, self.get(),
                  static_cast<UNumberFormatTextAttribute>(attribute));
}

bool set_text_attribute(Formatter& self, int64_t attribute, std::string_view bytes) {
    const Text text = to_utf16(bytes, "Error converting attribute value to UTF-16");
    checked("Error setting text attribute", unum_setTextAttribute, self.get(),
            static_cast<UNumberFormatTextAttribute>(attribute), text.data(), length_of(text));
    return true;
}

UNumberFormatSymbol known_symbol(int64_t symbol) {
    if (symbol < 0 || symbol >= UNUM_FORMAT_SYMBOL_COUNT) fail("invalid symbol value");
    return static_cast<UNumberFormatSymbol>(symbol);
}

Text get_symbol(Formatter& self, int64_t symbol) {
    return filled("Error getting symbol value", unum_getSymbol, self.get(), known_symbol(symbol));
}

bool set_symbol(Formatter& self, int64_t symbol, std::string_view bytes) {
    const Text text = to_utf16(bytes, "Error converting symbol value to UTF-16");
    checked("Error setting symbol value", unum_setSymbol, self.get(), known_symbol(symbol), text.data(),
            length_of(text));
    return true;
}

Text get_pattern(Formatter& self) {
    return filled("Error getting formatter pattern", unum_toPattern, self.get(), false);
}

bool set_pattern(Formatter& self, std::string_view bytes) {
    const Text pattern = to_utf16(bytes, "Error converting pattern to UTF-16");
    UParseError place{};
    UErrorCode status = U_ZERO_ERROR;
    unum_applyPattern(self.get(), false, pattern.data(), length_of(pattern), &place, &status);
    if (U_SUCCESS(status)) return true;
    throw Failure{status, fmt::format("Error setting pattern value at line {}, offset {}", place.line, place.offset),
                  true};
}

const char* get_locale(Formatter& self, int64_t type) {
    return checked("Error getting locale", unum_getLocaleByType, self.get(), static_cast<ULocDataLocaleType>(type));
}

constexpr Forms operations[] = {
    only_method<construct>("__construct(string $locale, int $style, ?string $pattern = null)"),
    both<Factory<"NumberFormatter", construct>::create, "create",
         "numfmt_create(string $locale, int $style, ?string $pattern = null): ?NumberFormatter">,
    both<format, "format",
         "numfmt_format(NumberFormatter $formatter, int|float $num, int $type = NumberFormatter::TYPE_DEFAULT): "
         "string|false">,
    both<parse, "parse",
         "numfmt_parse(NumberFormatter $formatter, string $string, int $type = NumberFormatter::TYPE_DOUBLE, &$offset "
         "= null): int|float|false">,
    both<format_currency, "formatCurrency",
         "numfmt_format_currency(NumberFormatter $formatter, float $amount, string $currency): string|false">,
    both<parse_currency, "parseCurrency",
         "numfmt_parse_currency(NumberFormatter $formatter, string $string, &$currency, &$offset = null): float|false">,
    both<set_attribute, "setAttribute",
         "numfmt_set_attribute(NumberFormatter $formatter, int $attribute, int|float $value): bool">,
    both<get_attribute, "getAttribute",
         "numfmt_get_attribute(NumberFormatter $formatter, int $attribute): int|float|false">,
    both<set_text_attribute, "setTextAttribute",
         "numfmt_set_text_attribute(NumberFormatter $formatter, int $attribute, string $value): bool">,
    both<get_text_attribute, "getTextAttribute",
         "numfmt_get_text_attribute(NumberFormatter $formatter, int $attribute): string|false">,
    both<set_symbol, "setSymbol", "numfmt_set_symbol(NumberFormatter $formatter, int $symbol, string $value): bool">,
    both<get_symbol, "getSymbol", "numfmt_get_symbol(NumberFormatter $formatter, int $symbol): string|false">,
    both<set_pattern, "setPattern", "numfmt_set_pattern(NumberFormatter $formatter, string $pattern): bool">,
    both<get_pattern, "getPattern", "numfmt_get_pattern(NumberFormatter $formatter): string|false">,
    both<get_locale, "getLocale",
         "numfmt_get_locale(NumberFormatter $formatter, int $type = ULOC_ACTUAL_LOCALE): string|false">,
    both<error_code<Formatter>, "getErrorCode", "numfmt_get_error_code(NumberFormatter $formatter): int">,
    both<error_message<Formatter>, "getErrorMessage", "numfmt_get_error_message(NumberFormatter $formatter): string">,
};
#define NAMED(name) constant(#name, UNUM_##name)
constexpr BuiltinConstant constants[] = {
    NAMED(PATTERN_DECIMAL),
    NAMED(DECIMAL),
    NAMED(DECIMAL_COMPACT_SHORT),
    NAMED(DECIMAL_COMPACT_LONG),
    NAMED(CURRENCY),
    NAMED(PERCENT),
    NAMED(SCIENTIFIC),
    NAMED(SPELLOUT),
    NAMED(ORDINAL),
    NAMED(DURATION),
    NAMED(PATTERN_RULEBASED),
    NAMED(IGNORE),
    NAMED(CURRENCY_ISO),
    NAMED(CURRENCY_PLURAL),
    NAMED(CURRENCY_ACCOUNTING),
    NAMED(CASH_CURRENCY),
    NAMED(CURRENCY_STANDARD),
    constant("DEFAULT_STYLE", UNUM_DEFAULT),
    NAMED(ROUND_CEILING),
    NAMED(ROUND_FLOOR),
    NAMED(ROUND_DOWN),
    NAMED(ROUND_UP),
    constant("ROUND_TOWARD_ZERO", UNUM_ROUND_DOWN),
    constant("ROUND_AWAY_FROM_ZERO", UNUM_ROUND_UP),
    NAMED(ROUND_HALFEVEN),
    constant("ROUND_HALFODD", UNUM_ROUND_HALF_ODD),
    NAMED(ROUND_HALFDOWN),
    NAMED(ROUND_HALFUP),
    NAMED(PAD_BEFORE_PREFIX),
    NAMED(PAD_AFTER_PREFIX),
    NAMED(PAD_BEFORE_SUFFIX),
    NAMED(PAD_AFTER_SUFFIX),
    NAMED(PARSE_INT_ONLY),
    NAMED(GROUPING_USED),
    NAMED(DECIMAL_ALWAYS_SHOWN),
    NAMED(MAX_INTEGER_DIGITS),
    NAMED(MIN_INTEGER_DIGITS),
    NAMED(INTEGER_DIGITS),
    NAMED(MAX_FRACTION_DIGITS),
    NAMED(MIN_FRACTION_DIGITS),
    NAMED(FRACTION_DIGITS),
    NAMED(MULTIPLIER),
    NAMED(GROUPING_SIZE),
    NAMED(ROUNDING_MODE),
    NAMED(ROUNDING_INCREMENT),
    NAMED(FORMAT_WIDTH),
    NAMED(PADDING_POSITION),
    NAMED(SECONDARY_GROUPING_SIZE),
    NAMED(SIGNIFICANT_DIGITS_USED),
    NAMED(MIN_SIGNIFICANT_DIGITS),
    NAMED(MAX_SIGNIFICANT_DIGITS),
    NAMED(LENIENT_PARSE),
    NAMED(POSITIVE_PREFIX),
    NAMED(POSITIVE_SUFFIX),
    NAMED(NEGATIVE_PREFIX),
    NAMED(NEGATIVE_SUFFIX),
    NAMED(PADDING_CHARACTER),
    NAMED(CURRENCY_CODE),
    NAMED(DEFAULT_RULESET),
    NAMED(PUBLIC_RULESETS),
    NAMED(DECIMAL_SEPARATOR_SYMBOL),
    NAMED(GROUPING_SEPARATOR_SYMBOL),
    NAMED(PATTERN_SEPARATOR_SYMBOL),
    NAMED(PERCENT_SYMBOL),
    NAMED(ZERO_DIGIT_SYMBOL),
    NAMED(DIGIT_SYMBOL),
    NAMED(MINUS_SIGN_SYMBOL),
    NAMED(PLUS_SIGN_SYMBOL),
    NAMED(CURRENCY_SYMBOL),
    NAMED(INTL_CURRENCY_SYMBOL),
    NAMED(MONETARY_SEPARATOR_SYMBOL),
    NAMED(EXPONENTIAL_SYMBOL),
    NAMED(PERMILL_SYMBOL),
    NAMED(PAD_ESCAPE_SYMBOL),
    NAMED(INFINITY_SYMBOL),
    NAMED(NAN_SYMBOL),
    NAMED(SIGNIFICANT_DIGIT_SYMBOL),
    NAMED(MONETARY_GROUPING_SEPARATOR_SYMBOL),
    constant("TYPE_DEFAULT", type_default),
    constant("TYPE_INT32", type_int32),
    constant("TYPE_INT64", type_int64),
    constant("TYPE_DOUBLE", type_double),
    constant("TYPE_CURRENCY", type_currency).deprecated("8.3"),
};
#undef NAMED
constexpr BuiltinClass classes[] = {
    intl_class<Formatter>("class NumberFormatter").with(methods_of<operations>).with(constants)};
ZOU_BUILTINS("intl", .functions = functions_of<operations>, .classes = classes);

} // namespace

} // namespace zou::intl
