// The encodings of mbstring. Its functions work in UTF-8, and convert other encodings to that and back.
#pragma once

#include "value/string.h"

namespace zou::mbstring {

struct Encoding {
    const char* name;
    const char* iconv_name;
    const char* aliases = ""; ///< Each is followed by a space.
    uint8_t unit = 0;         ///< The bytes in each character, if that is fixed.

    bool is_utf8() const;
};

/// Stands in converted text for what was malformed. It is no valid UTF-8, and counts as one character.
constexpr char malformed_mark = '\xff';

/// Null if there is none.
const Encoding* find_encoding(std::string_view name);
/// The internal encoding for null. Throws if it is unknown.
const Encoding& encoding_argument(String* name, uint32_t number);

/// The result is valid UTF-8 but for `malformed_mark`.
Rc<String> decode(String* text, const Encoding& from);
/// What is malformed, or missing from the encoding, is substituted.
Rc<String> encode(Rc<String> decoded, const Encoding& to);

} // namespace zou::mbstring
