// Base64 for long text, with vector instructions. Each function does as much as it can, and leaves the rest.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace zou {

inline constexpr char base64_digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Negative for what is no digit.
inline constexpr auto base64_values = [] {
    std::array<int8_t, 256> table;
    table.fill(-1);
    for (int8_t i = 0; i < 64; ++i) table[base64_digits[i]] = i;
    return table;
}();

/// Gives the number of bytes encoded, a multiple of three.
size_t encode_base64_blocks(char* out, std::string_view bytes);
/// Gives the number of digits decoded, a multiple of four. `out` has room for three quarters of the text.
size_t decode_base64_blocks(char* out, std::string_view text);

} // namespace zou
