// Where characters end in the East Asian character sets that the HTML functions know.
#pragma once

#include <string_view>

namespace zou {

enum class Multibyte { None, Big5, Big5Hkscs, Gb2312, ShiftJis, EucJp };

/// Moves past the character that starts at `at` with a byte above 127. If it is malformed, the result is false, and
/// `at` stops before any byte that could start another.
bool skip_character(Multibyte charset, std::string_view text, size_t& at);

} // namespace zou
