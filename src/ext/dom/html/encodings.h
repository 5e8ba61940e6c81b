// The encodings of the Encoding Standard, converted by the C library, and finding the one that a document is in.
#pragma once

#include "value/string.h"

namespace zou::dom::html {

struct Encoding {
    enum Kind : uint8_t { Utf8, SingleByte, MultiByte, UserDefined, Replacement };

    const char* name;
    Kind kind;
    std::string_view other_labels; ///< With spaces between them.
    const char* converter = name;  ///< What iconv calls it.
};

const Encoding& utf8_encoding();
/// By any label, in any case. Null if there is none.
const Encoding* find_encoding(std::string_view label);
char32_t windows_1252_character(uint8_t byte);

/// To UTF-8, with U+FFFD for what is malformed.
Rc<String> decode(std::string_view text, const Encoding& from);
/// From UTF-8, with `?` for what the encoding lacks.
Rc<String> encode(std::string_view text, const Encoding& to);

/// What a byte order mark says, which is taken off the text, or else a `meta` element near its start. UTF-8 otherwise.
const Encoding& sniff_encoding(std::string_view& text);
/// The one after `charset=` in a media type. Null if there is none.
const Encoding* encoding_in_content_type(std::string_view type);

} // namespace zou::dom::html
