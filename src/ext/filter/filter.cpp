// Validating and sanitising values.
#include "ext/pcre/pattern.h"
#include "ext/standard/records.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"
#include "runtime/visiting.h"
#include "value/numbers.h"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace zou {

namespace {

enum Flag : int64_t {
    AllowOctal = 1,
    AllowHex = 2,
    StripLow = 4,
    StripHigh = 8,
    EncodeLow = 16,
    EncodeHigh = 32,
    EncodeAmpersand = 64,
    NoEncodeQuotes = 128,
    EmptyStringNull = 256,
    StripBacktick = 512,
    AllowFraction = 1 << 12,
    AllowThousands = 1 << 13,
    AllowScientific = 1 << 14,
    PathRequired = 1 << 18,
    QueryRequired = 1 << 19,
    Ipv4 = 1 << 20,
    Hostname = Ipv4,
    Ipv6 = 1 << 21,
    NoReservedRange = 1 << 22,
    NoPrivateRange = 1 << 23,
    RequireArray = 1 << 24,
    RequireScalar = 1 << 25,
    ForceArray = 1 << 26,
    NullOnFailure = 1 << 27,
    ThrowOnFailure = 1 << 28,
    GlobalRange = 1 << 29,
};

/// What a filter is given. It returns undef to refuse.
struct Input {
    String* text;
    int64_t flags;
    Value options;

    Value option(String* name) const { return options.is_array() ? options.as_array()->get(name) : Value::undef(); }
    std::string_view trimmed() const {
        constexpr std::string_view spaces = " \t\n\r\v";
        const std::string_view view = text->view().substr(0, text->view().find_last_not_of(spaces) + 1);
        return view.substr(ByteSet(spaces).span(view));
    }
    template <class T> Value within_range(T number, T (*convert)(Value)) const {
        const Value least = option("min_range"_s), most = option("max_range"_s);
        return (least.is_undef() || number >= convert(least)) && (most.is_undef() || number <= convert(most))
                   ? number
                   : Value::undef();
    }
    Value text_if(bool is_valid) const { return is_valid ? Value(text) : Value::undef(); }
};

bool matches(String* source, String* text) {
    Pattern* pattern = compile_pattern(source);
    const RegexError before = last_regex_error;
    const bool is_found = pattern && Search(*pattern, text).next();
    last_regex_error = before;
    return is_found;
}

/// Has the built-in function `name` do the work.
template <class... A> Owned delegate(const char* name, const A&... arguments) {
    return call({find_builtin_function(name)}, arguments...);
}

Owned validate_int(const Input& input) {
    std::string_view text = input.trimmed();
    const auto read = [&](auto number, int base) {
        const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
        return error == std::errc() && end == text.end() ? input.within_range(static_cast<int64_t>(number), to_int)
                                                         : Value::undef();
    };
    if (text.size() > 1 && text[0] == '0') {
        const bool is_hex = to_lower(text[1]) == 'x';
        text.remove_prefix(is_hex || to_lower(text[1]) == 'o' ? 2 : 1);
        return input.flags & (is_hex ? AllowHex : AllowOctal) ? read(uint64_t{}, is_hex ? 16 : 8) : Value::undef();
    }
    if (text.size() > 1 && !is_digit(text[0]) && (!is_digit(text[1]) || (text[1] == '0' && text.size() > 2)))
        return Value::undef();
    text.remove_prefix(text.starts_with('+'));
    return read(int64_t{}, 10);
}

Owned validate_bool(const Input& input) {
    const std::string word = to_lower(input.trimmed());
    if (word == "1" || word == "on" || word == "yes" || word == "true") return true;
    return word.empty() || word == "0" || word == "off" || word == "no" || word == "false" ? Value(false)
                                                                                           : Value::undef();
}

Owned validate_float(const Input& input) {
    const Value point = input.option("decimal"_s), thousands = input.option("thousand"_s);
    if (point.is_string() && point.as_string()->size() != 1)
        throw_value_error("filter_var(): \"decimal\" option must be one character long");
    if (thousands.is_string() && thousands.as_string()->size() == 0)
        throw_value_error("filter_var(): \"thousand\" option must not be empty");
    const char decimal = point.is_string() ? point.as_string()->data()[0] : '.';
    const ByteSet separators(!(input.flags & AllowThousands) ? ""
                             : thousands.is_string()         ? thousands.as_string()->view()
                                                             : "',.");
    std::string shape, plain; // In the shape, the separators are "." and ",".
    for (const char c : input.trimmed()) {
        shape += c == decimal ? '.' : separators.has(c) ? ',' : c == '.' || c == ',' ? '?' : c;
        if (shape.back() != ',') plain += shape.back();
    }
    const NumericPrefix number = parse_numeric_prefix(plain);
    if (!number.is_numeric() ||
        !matches(R"(/^[+-]?(\d{1,3}(,\d{3})+|\d*)(\.\d*)?(e[+-]?\d+)?$/iD)"_s, String::make(shape)))
        return Value::undef();
    const double value = to_float(number.number);
    const bool has_underflowed = value == 0 && plain.find_first_of("123456789") != not_found;
    return std::isfinite(value) && !has_underflowed ? input.within_range(value, to_float) : Value::undef();
}

Owned validate_regexp(const Input& input) {
    const Value pattern = input.option("regexp"_s);
    if (!pattern.is_string()) throw_value_error("filter_var(): \"regexp\" option is missing");
    return input.text_if(matches(pattern.as_string(), input.text));
}

bool is_domain(std::string_view name, bool is_host) {
    name.remove_suffix(name.ends_with('.'));
    if (name.empty() || name.size() > 253) return name.empty() && !is_host;
    return matches(is_host ? R"(/^([a-z\d]([a-z\d-]{0,61}[a-z\d])?)(\.(?1))*$/iD)"_s
                           : R"(/^[^.]{1,63}(\.[^.]{1,63})*$/D)"_s,
                   String::make(name));
}

Owned validate_domain(const Input& input) {
    return input.text_if(is_domain(input.text->view(), input.flags & Hostname));
}

bool is_in_any(int family, const unsigned char* address, std::initializer_list<std::pair<const char*, int>> networks) {
    return std::any_of(networks.begin(), networks.end(), [&](const auto& network) {
        unsigned char start[16];
        const int whole = network.second / 8, bits = network.second % 8;
        return inet_pton(family, network.first, start) == 1 && std::memcmp(address, start, whole) == 0 &&
               (!bits || (address[whole] ^ start[whole]) >> (8 - bits) == 0);
    });
}

bool is_address(const std::string& text, int64_t flags) {
    const int family = text.find(':') == not_found ? AF_INET : AF_INET6;
    unsigned char address[16];
    if ((flags & (Ipv4 | Ipv6)) == (family == AF_INET ? Ipv6 : Ipv4)) return false;
    if (text.find('\0') != not_found || inet_pton(family, text.c_str(), address) != 1) return false;
    const bool is_private =
        is_in_any(family, address, {{"10.0.0.0", 8}, {"172.16.0.0", 12}, {"192.168.0.0", 16}, {"fc00::", 7}});
    const bool is_reserved = is_in_any(family, address,
                                       {{"0.0.0.0", 8},
                                        {"127.0.0.0", 8},
                                        {"169.254.0.0", 16},
                                        {"240.0.0.0", 4},
                                        {"::", 127},
                                        {"::ffff:0:0", 96},
                                        {"fe80::", 10}});
    const bool is_local = is_in_any(family, address,
                                    {{"100.64.0.0", 10},
                                     {"192.0.0.0", 24},
                                     {"192.0.2.0", 24},
                                     {"198.18.0.0", 15},
                                     {"198.51.100.0", 24},
                                     {"203.0.113.0", 24},
                                     {"100::", 64},
                                     {"2001::", 23},
                                     {"2001:db8::", 32}});
    return !(flags & ((is_private ? NoPrivateRange : 0) | (is_reserved ? NoReservedRange : 0) |
                      (is_private || is_reserved || is_local ? GlobalRange : 0)));
}

Owned validate_ip(const Input& input) {
    return input.text_if(is_address(std::string(input.text->view()), input.flags));
}

Owned validate_mac(const Input& input) {
    const Value separator = input.option("separator"_s);
    if (separator.is_string() && separator.as_string()->size() != 1)
        throw_value_error("filter_var(): \"separator\" option must be one character long");
    return input.text_if(
        matches(R"(/^(([\da-f]{2})([:-])(?2)(\3(?2)){4}|(?2){2}(\.(?2){2}){2})$/iD)"_s, input.text) &&
        (!separator.is_string() || input.text->view().find(separator.as_string()->view()) != not_found));
}

Owned validate_email(const Input& input) {
    const std::string_view text = input.text->view();
    const size_t at = text.rfind('@');
    if (at > 64 || text.size() > 254) return Value::undef();
    constexpr int64_t allows_unicode = 1 << 20;
    const Rc<String> word_pattern = String::make(fmt::format(
        R"(/^([{}a-zA-Z\d!#$%&'*+\/=?^_`{{|}}~-]+|"([^\0\t\n\r "\\\x80-\xff]|\\[\0-\x7f])*")(\.(?1))*$/D{})",
        input.flags & allows_unicode ? "\\pL\\pN" : "", input.flags & allows_unicode ? "u" : ""));
    const std::string host(text.substr(at + 1));
    const bool is_literal = host.starts_with('[') && host.ends_with(']'), is_v6 = host.starts_with("[IPv6:");
    const bool has_host =
        is_literal ? is_address(host.substr(is_v6 ? 6 : 1, host.size() - (is_v6 ? 7 : 2)), is_v6 ? Ipv6 : Ipv4)
                   : is_domain(host, true) && host.find('.') != not_found && is_alpha(host[host.rfind('.') + 1]);
    return input.text_if(has_host && matches(word_pattern, String::make(text.substr(0, at))));
}

Owned validate_url(const Input& input) {
    const std::string_view text = input.text->view();
    const Owned parts = delegate("parse_url", input.text);
    if (!parts.is_array() || !std::all_of(text.begin(), text.end(), [](char c) { return c > ' ' && c < 0x7f; }))
        return Value::undef();
    const auto part = [&](String* name) { return to_lower(to_string(parts.as_array()->get(name))->view()); };
    const auto has = [&](String* name) { return parts.as_array()->contains(name); };
    const std::string scheme = part("scheme"_s), host = part("host"_s);
    const bool is_web = scheme == "http" || scheme == "https";
    const bool has_good_host = host.empty() ? scheme == "mailto" || scheme == "news" || scheme == "file"
                                            : !is_web || is_domain(host, true) ||
                                                  (host.starts_with('[') && host.ends_with(']') &&
                                                   is_address(host.substr(1, host.size() - 2), Ipv6));
    return input.text_if(
        !scheme.empty() && has_good_host && (has("path"_s) || !(input.flags & PathRequired)) &&
        (has("query"_s) || !(input.flags & QueryRequired)) &&
        matches(R"(/^([\w.~!$&'()*+,;=:-]|%[\da-f]{2})*$/D)"_s, String::make(part("user"_s) + ':' + part("pass"_s))));
}

/// Strips what the flags say, and writes the bytes that they or `encoded` name as character references.
Rc<String> strip_and_encode(const Input& input, int64_t flags, std::string_view encoded) {
    StringBuilder out;
    for (const unsigned char byte : input.text->view()) {
        if (flags & (byte < ' ' ? StripLow : byte >= 0x7f ? StripHigh : byte == '`' ? StripBacktick : 0)) continue;
        if (ByteSet(encoded).has(byte) || (flags & (byte < ' '     ? EncodeLow
                                                    : byte >= 0x7f ? EncodeHigh
                                                    : byte == '&'  ? EncodeAmpersand
                                                                   : 0))) {
            out += fmt::format("&#{};", byte);
        } else {
            out += static_cast<char>(byte);
        }
    }
    return out.finish();
}

Owned keep_only(const Input& input, bool keeps_letters, std::string_view others) {
    std::string text(input.text->view());
    std::erase_if(
        text, [&](char c) { return !is_digit(c) && !(keeps_letters && is_alpha(c)) && others.find(c) == not_found; });
    return String::make(text);
}

Owned sanitize_raw(const Input& input) {
    return input.text->size() == 0 && (input.flags & EmptyStringNull) ? Owned()
                                                                      : strip_and_encode(input, input.flags, "");
}
Owned sanitize_string(const Input& input) {
    return delegate("strip_tags", strip_and_encode(input, input.flags, input.flags & NoEncodeQuotes ? "" : "'\""));
}
Owned sanitize_encoded(const Input& input) {
    return delegate(
        "strtr",
        delegate("rawurlencode", strip_and_encode(input, input.flags & (StripLow | StripHigh | StripBacktick), "")),
        record_of({{"~", "%7E"_s}}));
}
Owned sanitize_special(const Input& input) { return strip_and_encode(input, input.flags | EncodeLow, "'\"<>&"); }
Owned sanitize_fully(const Input& input) {
    return delegate("htmlentities", input.text, input.flags & NoEncodeQuotes ? 0 : 3, Value(), false);
}
Owned sanitize_email(const Input& input) { return keep_only(input, true, "!#$%&'*+-=?^_`{|}~@.[]"); }
Owned sanitize_url(const Input& input) { return keep_only(input, true, "$-_.+!*'(),{}|\\^~[]`<>#%\";/?:@&="); }
Owned sanitize_int(const Input& input) { return keep_only(input, false, "+-"); }
Owned sanitize_float(const Input& input) {
    return keep_only(input, false,
                     fmt::format("+-{}{}{}", input.flags & AllowFraction ? "." : "",
                                 input.flags & AllowThousands ? "," : "", input.flags & AllowScientific ? "eE" : ""));
}
Owned add_slashes(const Input& input) { return delegate("addslashes", input.text); }

Owned call_back(const Input& input) {
    const Callable callback = resolve_callback(input.options);
    if (!callback) throw_type_error("{}(): Option must be a valid callback", request.frame->function->name->view());
    return call(callback, input.text);
}

struct Filter {
    std::string_view name;
    int64_t id;
    Owned (*apply)(const Input&);
};

constexpr Filter filters[] = {
    {"int", 257, validate_int},
    {"boolean", 258, validate_bool},
    {"bool", 258, validate_bool},
    {"float", 259, validate_float},
    {"validate_regexp", 272, validate_regexp},
    {"validate_domain", 277, validate_domain},
    {"validate_url", 273, validate_url},
    {"validate_email", 274, validate_email},
    {"validate_ip", 275, validate_ip},
    {"validate_mac", 276, validate_mac},
    {"string", 513, sanitize_string},
    {"stripped", 513, sanitize_string},
    {"encoded", 514, sanitize_encoded},
    {"special_chars", 515, sanitize_special},
    {"full_special_chars", 522, sanitize_fully},
    {"unsafe_raw", 516, sanitize_raw},
    {"email", 517, sanitize_email},
    {"url", 518, sanitize_url},
    {"number_int", 519, sanitize_int},
    {"number_float", 520, sanitize_float},
    {"add_slashes", 523, add_slashes},
    {"callback", 1024, call_back},
};

Owned refusal(const Input& input, std::string_view reason) {
    if (input.flags & ThrowOnFailure) throw_as("Filter\\FilterFailedException", "filter validation failed: {}", reason);
    const Value fallback = input.option("default"_s);
    return !fallback.is_undef() ? fallback : input.flags & NullOnFailure ? Value() : Value(false);
}

Owned apply(const Filter& filter, Value value, Input input) {
    if (value.is_array()) {
        const Visit visit(value.as_array());
        ArrayRc results;
        for (const auto [key, element] : *value.as_array())
            results.set(key, visit.is_repeated() ? Owned(element) : apply(filter, element.deref(), input));
        return results;
    }
    if (value.is_object() && !value.as_object()->klass->magic.to_string) {
        return refusal(input, fmt::format("object of type {} has no __toString() method", type_name(value)));
    }
    const Rc<String> text = to_string(value);
    input.text = text;
    Owned result = filter.apply(input);
    return result.is_undef() ? refusal(input, fmt::format("filter {} not satisfied by '{}'", filter.name, text->view()))
                             : result;
}

Owned filter_var(Value value, int64_t id, Value options) {
    const Filter* filter =
        std::find_if(std::begin(filters), std::end(filters), [&](const Filter& f) { return f.id == id; });
    if (filter == std::end(filters)) return function_warning("Unknown filter with ID {}", id), false;
    const Input outer{nullptr, 0, options};
    Input input{nullptr, options.is_int() ? options.as_int() : to_int(outer.option("flags"_s)),
                outer.option("options"_s)};
    if ((input.flags & NullOnFailure) && (input.flags & ThrowOnFailure)) {
        throw_argument_error(3, "cannot use both FILTER_NULL_ON_FAILURE and FILTER_THROW_ON_FAILURE");
    }
    const bool takes_arrays =
        (input.flags & (RequireArray | ForceArray) || filter->apply == call_back) && !(input.flags & RequireScalar);
    if (value.is_array() ? !takes_arrays : (input.flags & RequireArray) != 0) {
        return refusal({nullptr, input.flags}, value.is_array()
                                                   ? "not a scalar value (got an array)"
                                                   : fmt::format("not an array (got {})", type_name(value)));
    }
    Owned result = apply(*filter, value, input);
    return (input.flags & ForceArray) && !value.is_array() ? Owned(to_array_of_one(result)) : result;
}

ArrayRc filter_list() {
    ArrayRc names;
    for (const Filter& filter : filters) names.append(intern(filter.name));
    return names;
}

std::optional<int64_t> filter_id(std::string_view name) {
    const Filter* filter =
        std::find_if(std::begin(filters), std::end(filters), [&](const Filter& f) { return f.name == name; });
    return filter == std::end(filters) ? std::nullopt : std::optional(filter->id);
}

constexpr BuiltinFunction functions[] = {
    function<filter_var>("filter_var(mixed $value, int $filter = FILTER_DEFAULT, array|int $options = 0): mixed"),
    function<filter_list>("filter_list(): array"),
    function<filter_id>("filter_id(string $name): int|false"),
};
constexpr BuiltinClass classes[] = {
    BuiltinClass("class Filter\\FilterException extends Exception"),
    BuiltinClass("class Filter\\FilterFailedException extends Filter\\FilterException"),
};
constexpr BuiltinConstant constants[] = {
    constant("FILTER_FLAG_NONE", 0),
    constant("FILTER_REQUIRE_SCALAR", 33554432),
    constant("FILTER_REQUIRE_ARRAY", 16777216),
    constant("FILTER_FORCE_ARRAY", 67108864),
    constant("FILTER_NULL_ON_FAILURE", 134217728),
    constant("FILTER_THROW_ON_FAILURE", 268435456),
    constant("FILTER_VALIDATE_INT", 257),
    constant("FILTER_VALIDATE_BOOLEAN", 258),
    constant("FILTER_VALIDATE_BOOL", 258),
    constant("FILTER_VALIDATE_FLOAT", 259),
    constant("FILTER_VALIDATE_REGEXP", 272),
    constant("FILTER_VALIDATE_DOMAIN", 277),
    constant("FILTER_VALIDATE_URL", 273),
    constant("FILTER_VALIDATE_EMAIL", 274),
    constant("FILTER_VALIDATE_IP", 275),
    constant("FILTER_VALIDATE_MAC", 276),
    constant("FILTER_DEFAULT", 516),
    constant("FILTER_UNSAFE_RAW", 516),
    constant("FILTER_SANITIZE_STRING", 513).deprecated("8.1", "use htmlspecialchars() instead"),
    constant("FILTER_SANITIZE_STRIPPED", 513).deprecated("8.1", "use htmlspecialchars() instead"),
    constant("FILTER_SANITIZE_ENCODED", 514),
    constant("FILTER_SANITIZE_SPECIAL_CHARS", 515),
    constant("FILTER_SANITIZE_FULL_SPECIAL_CHARS", 522),
    constant("FILTER_SANITIZE_EMAIL", 517),
    constant("FILTER_SANITIZE_URL", 518),
    constant("FILTER_SANITIZE_NUMBER_INT", 519),
    constant("FILTER_SANITIZE_NUMBER_FLOAT", 520),
    constant("FILTER_SANITIZE_ADD_SLASHES", 523),
    constant("FILTER_CALLBACK", 1024),
    constant("FILTER_FLAG_ALLOW_OCTAL", 1),
    constant("FILTER_FLAG_ALLOW_HEX", 2),
    constant("FILTER_FLAG_STRIP_LOW", 4),
    constant("FILTER_FLAG_STRIP_HIGH", 8),
    constant("FILTER_FLAG_STRIP_BACKTICK", 512),
    constant("FILTER_FLAG_ENCODE_LOW", 16),
    constant("FILTER_FLAG_ENCODE_HIGH", 32),
    constant("FILTER_FLAG_ENCODE_AMP", 64),
    constant("FILTER_FLAG_NO_ENCODE_QUOTES", 128),
    constant("FILTER_FLAG_EMPTY_STRING_NULL", 256),
    constant("FILTER_FLAG_ALLOW_FRACTION", 4096),
    constant("FILTER_FLAG_ALLOW_THOUSAND", 8192),
    constant("FILTER_FLAG_ALLOW_SCIENTIFIC", 16384),
    constant("FILTER_FLAG_PATH_REQUIRED", 262144),
    constant("FILTER_FLAG_QUERY_REQUIRED", 524288),
    constant("FILTER_FLAG_IPV4", 1048576),
    constant("FILTER_FLAG_IPV6", 2097152),
    constant("FILTER_FLAG_NO_RES_RANGE", 4194304),
    constant("FILTER_FLAG_NO_PRIV_RANGE", 8388608),
    constant("FILTER_FLAG_GLOBAL_RANGE", 536870912),
    constant("FILTER_FLAG_HOSTNAME", 1048576),
    constant("FILTER_FLAG_EMAIL_UNICODE", 1048576),
};
ZOU_BUILTINS("filter", .functions = functions, .classes = classes, .constants = constants);

} // namespace

} // namespace zou
