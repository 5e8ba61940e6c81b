#pragma once

#include <string_view>

namespace zou {

/// A hint that `intern` will soon get this text. The table of names is seldom in the processor's cache, and with
/// several hints in a row the waits for it overlap.
void prepare_to_intern(std::string_view text);

} // namespace zou
