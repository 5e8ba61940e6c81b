// MessageFormatter.
#include "ext/intl/dates.h"
#include "ext/intl/forms.h"
#include "ext/intl/locale.h"
#include "ext/intl/unicode_string.h"
#include "ext/standard/utf8.h"
#include "runtime/conversions.h"
#include "value/numbers.h"

#include <map>
#include <unicode/msgfmt.h>
#include <unicode/smpdtfmt.h>

namespace zou::intl {

namespace {

using icu::Formattable;

/// ICU reads nested arguments by recursion, with no look at the stack.
constexpr int64_t most_braces = 2000;

enum class Kind : uint8_t { String, Float, Int, Date };

/// What each argument is converted to, by its name or number.
struct Parameters {
    std::map<Text, Kind> kinds;
    bool has_names = false, has_conflict = false;
};

Kind kind_at(const icu::MessagePattern& pattern, int32_t start) {
    const UMessagePatternArgType type = pattern.getPart(start).getArgType();
    if (type == UMSGPAT_ARG_TYPE_NONE || type == UMSGPAT_ARG_TYPE_SELECT) return Kind::String;
    if (type != UMSGPAT_ARG_TYPE_SIMPLE) return Kind::Float;
    const Text name = to_text(pattern.getSubstring(pattern.getPart(start + 2)));
    if (name == u"date" || name == u"time") return Kind::Date;
    const icu::MessagePattern::Part& style = pattern.getPart(start + 3);
    const bool is_whole = name == u"number" && style.getType() == UMSGPAT_PART_TYPE_ARG_STYLE &&
                          to_text(pattern.getSubstring(style)) == u"integer";
    return is_whole ? Kind::Int : Kind::Float;
}

Parameters parameters_of(const icu::UnicodeString& source) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::MessagePattern pattern(source, nullptr, status);
    Parameters parameters{.has_names = pattern.hasNamedArguments() != 0};
    for (int32_t i = 0; i < pattern.countParts(); ++i) {
        if (pattern.getPartType(i) != UMSGPAT_PART_TYPE_ARG_START) continue;
        const Kind kind = kind_at(pattern, i);
        const Kind earlier =
            parameters.kinds.emplace(to_text(pattern.getSubstring(pattern.getPart(i + 1))), kind).first->second;
        parameters.has_conflict |= earlier != kind;
    }
    return parameters;
}

struct Message {
    std::unique_ptr<icu::MessageFormat> format;
    Parameters parameters;
    std::string source;
    bool has_zone = false;

    /// Its failure has no text unless the syntax is wrong.
    Message(const std::string& locale, std::string_view bytes) : source(bytes) {
        const icu::UnicodeString pattern = to_unicode(to_utf16(bytes, "error converting pattern to UTF-16"));
        if (std::ranges::count(bytes, '{') > most_braces)
            fail(fmt::format("pattern has more than {} braces", most_braces));
        UParseError place{};
        UErrorCode status = U_ZERO_ERROR;
        format = std::make_unique<icu::MessageFormat>(pattern, locale.c_str(), place, status);
        if (status == U_PATTERN_SYNTAX_ERROR) fail(status, fmt::format("pattern syntax error ({})", describe(place)));
        check(status, "");
        parameters = parameters_of(pattern);
        if (parameters.has_conflict && !parameters.has_names) fail(U_ARGUMENT_TYPE_MISMATCH, "");
    }

    Formattable convert(Value value, const Text& name, std::string_view key) const {
        const auto declared = parameters.kinds.find(name);
        if (declared == parameters.kinds.end()) {
            if (value.is_array() || value.is_resource())
                fail(fmt::format("No strategy to convert the value given for the argument with key '{}' is available",
                                 key));
            return value.is_string() || value.is_object() ? as_string(value) : Formattable();
        }
        switch (declared->second) {
        case Kind::String: return as_string(value);
        case Kind::Float: return to_float(value);
        case Kind::Int: return as_int(value);
        case Kind::Date: return as_date(value, key);
        }
    }

    static Formattable as_string(Value value) {
        const Rc<String> text = to_string(value);
        if (!is_valid_utf8(text))
            fail(U_INVALID_CHAR_FOUND, fmt::format("Invalid UTF-8 data in string argument: '{}'", text->view()));
        return to_unicode(to_utf16(text->view()));
    }

    Formattable as_int(Value value) const {
        const int bits = parameters.has_names ? 64 : 32;
        const bool fits =
            !value.is_number() || (bits == 64 ? value.is_int() || float_fits_int(value.as_float())
                                              : to_float(value) >= INT32_MIN && to_float(value) <= INT32_MAX);
        if (!fits) {
            fail(fmt::format("Found PHP {} with absolute value too large for {} bit integer argument",
                             value.is_int() ? "integer" : "float", bits));
        }
        return to_int(value);
    }

    static Formattable as_date(Value value, std::string_view key) {
        try {
            return {instant_of(value), Formattable::kIsDate};
        } catch (const Failure&) {
            fail(fmt::format("The argument for key '{}' cannot be used as a date or time", key));
        }
    }

    /// Dates are shown in the zone that is PHP's default when the message is first formatted.
    void take_default_zone() {
        const auto is_date = [](const auto& parameter) { return parameter.second == Kind::Date; };
        if (std::exchange(has_zone, true) || std::ranges::none_of(parameters.kinds, is_date)) return;
        int32_t count = 0;
        const icu::Format** parts = format->getFormats(count);
        for (const icu::Format* part : std::span(parts, count)) {
            if (!part || part->getDynamicClassID() != icu::SimpleDateFormat::getStaticClassID()) continue;
            const_cast<icu::DateFormat*>(static_cast<const icu::DateFormat*>(part))
                ->adoptTimeZone(icu::TimeZone::createTimeZone(to_unicode(zone_id_of(Value()))));
        }
    }

    Text filled_with(const Array* values) {
        if (parameters.has_conflict) fail(U_ARGUMENT_TYPE_MISMATCH, "Inconsistent types declared for an argument");
        take_default_zone();
        std::vector<icu::UnicodeString> names;
        std::vector<Formattable> arguments;
        names.reserve(values->size() + 1);
        arguments.reserve(values->size());
        for (const auto [key, value] : *values) {
            if (key.is_int() && (key.as_int() < 0 || key.as_int() > INT32_MAX))
                fail("Found negative or too large array key");
            const Rc<String> bytes = to_string(key.to_value());
            if (!is_valid_utf8(bytes))
                fail(U_INVALID_CHAR_FOUND, fmt::format("Invalid UTF-8 data in argument key: '{}'", bytes->view()));
            const Text name = to_utf16(bytes->view());
            names.push_back(to_unicode(name));
            arguments.push_back(convert(value.deref(), name, bytes->view()));
        }
        return written([&](auto& text) {
            checked("The call to ICU MessageFormat::format has failed", [&](UErrorCode* status) {
                format->format(names.data(), arguments.data(), length_of(arguments), text, *status);
            });
        });
    }

    ArrayRc values_in(std::string_view bytes) const {
        const icu::UnicodeString text = to_unicode(to_utf16(bytes, "Converting parse string failed"));
        int32_t count = 0;
        UErrorCode status = U_ZERO_ERROR;
        const std::unique_ptr<Formattable[]> found(format->parse(text, count, status));
        check(status, "Parsing failed");
        ArrayRc values;
        for (const Formattable& value : std::span(found.get(), count)) {
            switch (value.getType()) {
            case Formattable::kDate: values.append(value.getDate() / 1000); break;
            case Formattable::kDouble: values.append(value.getDouble()); break;
            case Formattable::kString: values.append(to_utf8(to_text(value.getString()))); break;
            default: values.append(value.getInt64());
            }
        }
        return values;
    }
};

/// The message is shared while it is formatted, since converting a value may run code that sets another pattern.
struct Formatter : Holder<"MessageFormatter", std::shared_ptr<Message>> {
    void copy_from(Formatter& other) {
        const Message* original = other.original_of_clone();
        handle = std::make_shared<Message>(original->format->getLocale().getName(), original->source);
    }
};

std::shared_ptr<Message> open_message(std::string_view locale, std::string_view pattern, std::string_view failure) {
    try {
        if (pattern.empty()) fail("");
        return std::make_shared<Message>(well_formed_locale(locale), pattern);
    } catch (Failure& cause) {
        if (cause.message.empty()) cause.message = failure;
        throw;
    }
}

void construct(Formatter& self, std::string_view locale, std::string_view pattern) {
    self.handle = open_message(locale, pattern, "message formatter creation failed");
}

Text format(Formatter& self, Array* values) { return self.get(), std::shared_ptr(self.handle)->filled_with(values); }
ArrayRc parse(Formatter& self, std::string_view text) { return self.get()->values_in(text); }
std::string_view get_pattern(Formatter& self) { return self.get()->source; }
const char* get_locale(Formatter& self) { return self.get()->format->getLocale().getName(); }

Text format_once(std::string_view locale, String* pattern, Array* values) {
    if (!is_valid_utf8(pattern)) fail("error converting pattern to UTF-16");
    std::shared_ptr<Message> message;
    try {
        message = open_message(locale, pattern->view(), "");
    } catch (Failure& cause) {
        cause.is_private = cause.message.empty();
        throw;
    }
    return message->filled_with(values);
}

ArrayRc parse_once(std::string_view locale, std::string_view pattern, std::string_view text) {
    return open_message(locale, pattern, "Creating message formatter failed")->values_in(text);
}

bool set_pattern(Formatter& self, String* pattern) {
    const std::string locale = get_locale(self);
    if (!is_valid_utf8(pattern)) fail(U_INVALID_CHAR_FOUND, "Error converting pattern to UTF-16");
    try {
        self.handle = std::make_shared<Message>(locale, pattern->view());
    } catch (Failure& cause) {
        if (cause.message.empty()) cause.message = "Error setting symbol value at line 0, offset 0";
        cause.is_private = true;
        throw;
    }
    return true;
}

constexpr Forms operations[] = {
    only_method<construct>("__construct(string $locale, string $pattern)"),
    both<Factory<"MessageFormatter", construct>::create, "create",
         "msgfmt_create(string $locale, string $pattern): ?MessageFormatter">,
    both<format, "format", "msgfmt_format(MessageFormatter $formatter, array $values): string|false">,
    both<format_once, "formatMessage",
         "msgfmt_format_message(string $locale, string $pattern, array $values): string|false">,
    both<parse, "parse", "msgfmt_parse(MessageFormatter $formatter, string $string): array|false">,
    both<parse_once, "parseMessage",
         "msgfmt_parse_message(string $locale, string $pattern, string $message): array|false">,
    both<set_pattern, "setPattern", "msgfmt_set_pattern(MessageFormatter $formatter, string $pattern): bool">,
    both<get_pattern, "getPattern", "msgfmt_get_pattern(MessageFormatter $formatter): string|false">,
    both<get_locale, "getLocale", "msgfmt_get_locale(MessageFormatter $formatter): string">,
    both<error_code<Formatter>, "getErrorCode", "msgfmt_get_error_code(MessageFormatter $formatter): int", false>,
    both<error_message<Formatter>, "getErrorMessage", "msgfmt_get_error_message(MessageFormatter $formatter): string",
         false>,
};
constexpr BuiltinClass classes[] = {intl_class<Formatter>("class MessageFormatter").with(methods_of<operations>)};
ZOU_BUILTINS("intl", .functions = functions_of<operations>, .classes = classes);

} // namespace

} // namespace zou::intl
