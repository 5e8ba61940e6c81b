// Guessing an encoding: the best is the one in which the text reads as the fewest and commonest characters.
#include "ext/mbstring/codecs/code_table.h"
#include "ext/mbstring/state.h"
#include "ext/mbstring/unicode.h"
#include "runtime/builtin.h"

namespace zou::mbstring {

namespace {

/// What everyday text is written in, Han and Hangul aside.
constexpr Range common_ranges[] = {
    {0x9, 0xa},       {0xd, 0xd},       {0x20, 0x7e},     {0xa1, 0xac},     {0xae, 0xff},     {0x101, 0x101},
    {0x104, 0x107},   {0x10c, 0x10f},   {0x113, 0x113},   {0x118, 0x11b},   {0x11f, 0x11f},   {0x12b, 0x12b},
    {0x130, 0x131},   {0x141, 0x144},   {0x147, 0x148},   {0x14d, 0x14d},   {0x150, 0x151},   {0x158, 0x15b},
    {0x15f, 0x161},   {0x164, 0x165},   {0x16b, 0x16b},   {0x16e, 0x171},   {0x179, 0x17e},   {0x300, 0x30a},
    {0x370, 0x4ff},   {0x591, 0x5f4},   {0x600, 0x6ff},   {0x900, 0x97f},   {0xe01, 0xe58},   {0x1100, 0x11ff},
    {0x200b, 0x200b}, {0x2010, 0x2022}, {0x2026, 0x2026}, {0x202f, 0x202f}, {0x2032, 0x2034}, {0x203e, 0x203e},
    {0x2080, 0x2089}, {0x20ac, 0x20ac}, {0x20b9, 0x20b9}, {0x2150, 0x216f}, {0x2190, 0x21ff}, {0x2212, 0x2212},
    {0x2500, 0x2500}, {0x3000, 0x301f}, {0x3041, 0x309c}, {0x30a0, 0x30ff}, {0x3131, 0x318e}, {0x3300, 0x33ff},
    {0xfe10, 0xfe19}, {0xff01, 0xff9f},
};

/// Each national standard lists its frequent characters first.
bool is_common(char32_t c) {
    if (is_between(c, 0xac00, 0xd7a3)) return CodeTable::of(encoding_named<"EUC-KR">()).code_of(c) != no_code;
    if (!is_between(c, 0x4e00, 0x9fff)) return find_range(common_ranges, c);
    return is_between(CodeTable::of(encoding_named<"EUC-JP">()).code_of(c), 0xb0a1, 0xcfd3) ||
           is_between(CodeTable::of(encoding_named<"EUC-CN">()).code_of(c), 0xb0a1, 0xd7f9) ||
           is_between(CodeTable::of(encoding_named<"BIG-5">()).code_of(c), 0xa440, 0xc67e);
}

uint64_t oddity_of(std::string_view decoded) {
    static uint8_t known[0x10000];
    uint64_t oddity = 0;
    for (size_t at = 0; at < decoded.size();) {
        const char32_t c = read_character(decoded, at);
        if (c < std::size(known) && !known[c]) known[c] = is_between(c, '!', '/') ? 6 : is_common(c) ? 1 : 30;
        oddity += c < std::size(known) ? known[c] : c == invalid_codepoint ? 1000 : 40;
    }
    return oddity;
}

std::string_view without_byte_order_mark(std::string_view text, const Encoding& encoding) {
    const bool has_fixed_order = encoding.is_utf16() && !encoding.is(Encoding::ReadsByteOrderMark);
    const std::string_view mark = encoding.is_utf8()                    ? "\xef\xbb\xbf"
                                  : !has_fixed_order                    ? ""
                                  : encoding.is(Encoding::LittleEndian) ? "\xff\xfe"
                                                                        : "\xfe\xff";
    return text.substr(text.starts_with(mark) ? mark.size() : 0);
}

uint64_t oddity_in(const Encoding& encoding, String* text) {
    const std::string_view bytes = without_byte_order_mark(text->view(), encoding);
    if (encoding.is_utf8() && is_valid_utf8(text)) return oddity_of(bytes);
    bool is_valid = true;
    const uint64_t oddity = oddity_of(decode_slowly(bytes, encoding, &is_valid)->view());
    return oddity + (!is_valid && encoding.is(Encoding::HasShifts) ? 500 : 0);
}

String* mb_detect_encoding(String* text, Value names, bool is_strict) {
    EncodingList candidates = names.is_null() ? detect_order() : list_argument(names, 2);
    if (passed_argument_count() < 3) is_strict = detects_strictly();
    // The order of `mb_list_encodings`, whose array is permanent, says nothing of what is likely.
    const bool is_whole_list =
        names.is_array() && names.as_array()->is_permanent() && candidates.size() == all_encodings().size();
    const Encoding* found = detect({&text, 1}, std::move(candidates), is_strict, !is_whole_list);
    return found ? intern(found->name) : nullptr;
}

constexpr BuiltinFunction functions[] = {
    function<mb_detect_encoding>(
        "mb_detect_encoding(string $string, array|string|null $encodings = null, bool $strict = false): string|false"),
};
ZOU_BUILTINS("mbstring", .functions = functions);

} // namespace

const Encoding* detect(std::span<String* const> texts, EncodingList candidates, bool is_strict, bool order_counts) {
    std::erase_if(candidates, [](const Encoding* encoding) {
        return encoding->is(Encoding::ForTransfer) || encoding->name == "7bit" || encoding->name == "8bit";
    });
    const auto fits = [texts](const Encoding* encoding) {
        return std::all_of(texts.begin(), texts.end(), [&](String* text) { return is_well_formed(text, *encoding); });
    };
    const auto count = static_cast<double>(candidates.size());
    if (candidates.size() == 1 && !is_strict) return candidates[0];
    const auto is_ascii = [](const String* text) { return ascii_prefix_size(text->view()) == text->size(); };
    const auto keeps_ascii = [](const Encoding* encoding) { return encoding->is(Encoding::AsciiCompatible); };
    if (count > 0 && std::all_of(candidates.begin(), candidates.end(), keeps_ascii) &&
        std::all_of(texts.begin(), texts.end(), is_ascii))
        return candidates[0];
    if (is_strict) {
        std::replace_if(candidates.begin(), candidates.end(), [&](const Encoding* one) { return !fits(one); }, nullptr);
        if (std::count(candidates.begin(), candidates.end(), nullptr) + 1 == std::ssize(candidates))
            return *std::find_if(candidates.begin(), candidates.end(), [](const Encoding* one) { return one; });
    }
    const Encoding* best = nullptr;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < candidates.size(); ++i) {
        if (!candidates[i]) continue;
        uint64_t oddity = 0;
        for (String* text : texts) oddity += oddity_in(*candidates[i], text);
        if (order_counts)
            oddity = static_cast<uint64_t>(static_cast<double>(oddity) * (1 + 0.3 * static_cast<double>(i) / count));
        if (oddity < least) std::tie(best, least) = std::pair(candidates[i], oddity);
    }
    return best;
}

} // namespace zou::mbstring
