// The encodings that streams use too.
#pragma once

#include "value/string.h"

namespace zou {

Rc<String> base64_encode(std::string_view bytes);
/// Null if the text is malformed.
Rc<String> base64_decode(std::string_view text, bool strict);
/// As `rawurlencode` and `urldecode` do it.
Rc<String> encode_url(String* text);
Rc<String> decode_url(std::string_view text);
/// As `rawurldecode` does it.
Rc<String> decode_raw_url(std::string_view text);

} // namespace zou
