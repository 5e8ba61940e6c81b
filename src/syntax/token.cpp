#include "syntax/token.h"

#include <array>
#include <emmintrin.h>
#include <fmt/core.h>

namespace zou::syntax {

namespace {

struct TokenInfo {
    std::string_view name;
    std::string_view text;
    bool is_spelled;
};

constexpr TokenInfo table[] = {
#define TOKEN(name, description) {#name, description, false},
#define SPELLED(name, text) {#name, text, true},
#include "syntax/tokens.def"
#undef SPELLED
#undef TOKEN
};

constexpr auto ascii = [] {
    std::array<char, 128> characters{};
    for (size_t i = 0; i < characters.size(); ++i) characters[i] = static_cast<char>(i);
    return characters;
}();

const TokenInfo& info(int64_t kind) { return table[kind - T_LNUMBER]; }

std::string excerpt(std::string_view text) {
    constexpr size_t longest = 30;
    const auto is_quote = [](char c) { return c == '"' || c == '\''; };
    text = text.substr(0, text.find('\n'));
    if (!text.empty() && is_quote(text.front())) text.remove_prefix(1);
    if (!text.empty() && is_quote(text.back())) text.remove_suffix(1);
    return text.size() > longest + 3 ? std::string(text.substr(0, longest)) + "..." : std::string(text);
}

} // namespace

uint32_t count_lines(std::string_view text) {
    uint32_t lines = 0, returns = 0;
    size_t done = 0;
    for (; done + sizeof(__m128i) <= text.size(); done += sizeof(__m128i)) {
        const __m128i block = _mm_loadu_si128(reinterpret_cast<const __m128i*>(text.data() + done));
        lines += __builtin_popcount(_mm_movemask_epi8(_mm_cmpeq_epi8(block, _mm_set1_epi8('\n'))));
        returns |= _mm_movemask_epi8(_mm_cmpeq_epi8(block, _mm_set1_epi8('\r')));
    }
#pragma clang loop vectorize(disable) unroll(disable)
    for (const char c : text.substr(done)) {
        lines += c == '\n';
        returns += c == '\r';
    }
    for (size_t i = 0; returns && i < text.size(); ++i)
        lines += text[i] == '\r' && (i + 1 == text.size() || text[i + 1] != '\n');
    return lines;
}

std::string_view token_name(int64_t kind) {
    if (kind == T_PAAMAYIM_NEKUDOTAYIM) return "T_DOUBLE_COLON";
    return kind >= T_LNUMBER && kind <= T_BAD_CHARACTER ? info(kind).name : std::string_view();
}

std::string_view spelling(TokenKind kind) {
    return kind < ascii.size() ? std::string_view(&ascii[kind], 1) : info(kind).text;
}

std::string describe_unexpected(const Token& token) {
    if (token.kind == T_END) return "end of file";
    if (token.kind == '"') return "double-quote mark";
    if (token.kind == T_BAD_CHARACTER)
        return fmt::format("character 0x{:02X}", static_cast<unsigned char>(*token.start));
    if (token.kind < T_ERROR || info(token.kind).is_spelled) return fmt::format("token \"{}\"", spelling(token.kind));
    std::string_view description = info(token.kind).text;
    if (token.kind == T_CONSTANT_ENCAPSED_STRING && *token.start == '"') description = "double-quoted string";
    if (token.kind == T_CONSTANT_ENCAPSED_STRING && *token.start == '\'') description = "single-quoted string";
    return fmt::format("{} \"{}\"", description, excerpt(token.text()));
}

} // namespace zou::syntax
