// Writing characters as numeric entities of HTML, and reading those.
#include "base/ascii.h"
#include "ext/mbstring/state.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "value/numbers.h"

#include <algorithm>
#include <charconv>

namespace zou::mbstring {

namespace {

struct MappedRange {
    uint32_t first, last, offset, mask;

    bool holds(uint32_t c) const { return c >= first && c <= last; }
};

uint32_t map_number(Value value) {
    if (value.is_string()) {
        const NumericPrefix prefix = parse_numeric_prefix(value.as_string()->view());
        if (!prefix.number.is_undef() && prefix.has_trailing_text) warning("A non-numeric value encountered");
        if (!prefix.number.is_undef()) value = prefix.number;
    }
    if (value.is_counted()) throw_argument_error(2, "must only be composed of values of type int");
    return static_cast<uint32_t>(value.is_float() ? to_int_implicitly(value.as_float()) : to_int(value));
}

std::vector<MappedRange> conversion_map(const Array* map) {
    if (map->size() % 4) throw_argument_error(2, "must have a multiple of 4 elements");
    std::vector<MappedRange> ranges;
    for (Array::Iterator at = map->begin(); at != map->end();) {
        const auto next = [&at] {
            const Value value = (*at).value.deref();
            return ++at, map_number(value);
        };
        ranges.push_back({next(), next(), next(), next()});
    }
    return ranges;
}

Rc<String> mb_encode_numericentity(String* string, Array* map, String* name, bool is_hex) {
    const Encoding& encoding = encoding_argument(name, 3);
    const std::vector<MappedRange> ranges = conversion_map(map);
    const Rc<String> text = decode(string, encoding);
    StringBuilder out(text->size());
    for (size_t at = 0; at < text->size();) {
        const char32_t c = read_character(text->view(), at);
        const auto range =
            std::find_if(ranges.begin(), ranges.end(), [c](const MappedRange& one) { return one.holds(c); });
        if (range == ranges.end()) {
            append_character(out, c);
            continue;
        }
        const uint32_t number = (c + range->offset) & range->mask;
        out += "&#";
        is_hex ? void(out += fmt::format("x{:X}", number)) : out.append_int(number);
        out += ';';
    }
    return encode(out.finish(), encoding);
}

Rc<String> mb_decode_numericentity(String* string, Array* map, String* name) {
    const Encoding& encoding = encoding_argument(name, 3);
    const std::vector<MappedRange> ranges = conversion_map(map);
    const Rc<String> decoded = decode(string, encoding);
    const std::string_view text = decoded->view();
    StringBuilder out(text.size());
    size_t done = 0;
    for (size_t start = 0; (start = text.find("&#", start)) != text.npos; start += 2) {
        const bool is_hex = to_lower(text.data()[start + 2]) == 'x';
        const char* digits = text.begin() + start + 2 + is_hex;
        uint32_t number = 0;
        const auto [end, error] = std::from_chars(digits, text.end(), number, is_hex ? 16 : 10);
        const auto range = std::find_if(ranges.begin(), ranges.end(),
                                        [number](const MappedRange& one) { return one.holds(number - one.offset); });
        if (error != std::errc() || end - digits > (is_hex ? 8 : 10) || range == ranges.end()) continue;
        append_character(out += text.substr(done, start - done), number - range->offset);
        done = end - text.begin() + (*end == ';');
    }
    return encode((out += text.substr(done)).finish(), encoding);
}

constexpr BuiltinFunction functions[] = {
    function<mb_encode_numericentity>(
        "mb_encode_numericentity(string $string, array $map, ?string $encoding = null, bool $hex = false): string"),
    function<mb_decode_numericentity>(
        "mb_decode_numericentity(string $string, array $map, ?string $encoding = null): string"),
};
ZOU_BUILTINS("mbstring", .functions = functions);

} // namespace

} // namespace zou::mbstring
