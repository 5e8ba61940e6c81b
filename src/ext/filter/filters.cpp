#include "ext/filter/filters.h"

#include "ext/pcre/pattern.h"
#include "ext/standard/records.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"
#include "value/numbers.h"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace zou::filter {

namespace {

[[noreturn]] void refuse_option(const char* fault) {
    throw_value_error("{}(): {}", request.frame->function->name->view(), fault);
}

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
        refuse_option("\"decimal\" option must be one character long");
    if (thousands.is_string() && thousands.as_string()->size() == 0)
        refuse_option("\"thousand\" option must not be empty");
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
    const bool is_plain =
        std::all_of(shape.begin(), shape.end(), [](char c) { return is_digit(c) || c == '.' || c == '-'; });
    if (!number.is_numeric() ||
        (!is_plain && !matches(R"(/^[+-]?(\d{1,3}(,\d{3})+|\d*)(\.\d*)?(e[+-]?\d+)?$/iD)"_s, String::make(shape))))
        return Value::undef();
    const double value = to_float(number.number);
    const bool has_underflowed = value == 0 && plain.find_first_of("123456789") != not_found;
    return std::isfinite(value) && !has_underflowed ? input.within_range(value, to_float) : Value::undef();
}

Owned validate_regexp(const Input& input) {
    const Value pattern = input.option("regexp"_s);
    if (!pattern.is_string()) refuse_option("\"regexp\" option is missing");
    return input.text_if(matches(pattern.as_string(), input.text));
}

bool is_domain(std::string_view name, bool is_host) {
    name.remove_suffix(name.size() > 1 && name.ends_with('.'));
    if (name.empty() || name.size() > 253) return name.empty() && !is_host;
    for (size_t start = 0, end = 0; start <= name.size(); start = end + 1) {
        end = std::min(name.find('.', start), name.size());
        const std::string_view label = name.substr(start, end - start);
        if (label.empty() || label.size() > 63) return false;
        const bool is_host_label =
            label.front() != '-' && label.back() != '-' &&
            std::all_of(label.begin(), label.end(), [](char c) { return is_alnum(c) || c == '-'; });
        if (is_host && !is_host_label) return false;
    }
    return true;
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
    if (!(flags & (NoPrivateRange | NoReservedRange | GlobalRange))) return true;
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
        refuse_option("\"separator\" option must be one character long");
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
    constexpr int64_t changes = StripLow | StripHigh | StripBacktick | EncodeLow | EncodeHigh | EncodeAmpersand;
    if (encoded.empty() && !(flags & changes)) return input.text;
    const ByteSet named(encoded);
    StringBuilder out;
    for (const unsigned char byte : input.text->view()) {
        if (flags & (byte < ' ' ? StripLow : byte >= 0x7f ? StripHigh : byte == '`' ? StripBacktick : 0)) continue;
        if (named.has(byte) || (flags & (byte < ' '     ? EncodeLow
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
    std::string text(strip_and_encode(input, input.flags, input.flags & NoEncodeQuotes ? "" : "'\"")->view());
    // Here "<" opens a tag even before a space.
    for (size_t at = 0; (at = text.find('<', at)) != not_found;) {
        if (is_space(text[++at])) text[at] = 'x';
    }
    const Owned stripped = delegate("strip_tags", String::make(text));
    return stripped.as_string()->size() == 0 && (input.flags & EmptyStringNull) ? Owned() : stripped;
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

constexpr Filter filters[] = {
    {"int", 257, validate_int},
    {"boolean", 258, validate_bool},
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
    {"unsafe_raw", default_filter, sanitize_raw},
    {"email", 517, sanitize_email},
    {"url", 518, sanitize_url},
    {"number_int", 519, sanitize_int},
    {"number_float", 520, sanitize_float},
    {"add_slashes", 523, add_slashes},
    {"callback", callback_filter, call_back},
};

} // namespace

std::span<const Filter> all_filters() { return filters; }

} // namespace zou::filter
