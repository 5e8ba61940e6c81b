// `intern` for text whose hash is known.
#pragma once

#include "value/string.h"

namespace zou {

/// What the table of interned strings goes by. Unlike `hash_bytes` it is the same in every process, so units store it.
uint32_t interning_hash(std::string_view text);
String* intern(std::string_view text, uint32_t hash);
/// A hint that `intern` will soon get this hash. The table of names is seldom in the processor's cache, and with
/// several hints in a row the waits for it overlap.
void prepare_to_intern(uint32_t hash);

} // namespace zou
