// What a request has chosen for mbstring, through its settings or its functions.
#pragma once

#include "ext/mbstring/encoding.h"
#include "value/value.h"

#include <optional>
#include <vector>

namespace zou::mbstring {

using EncodingList = std::vector<const Encoding*>;

struct Language {
    std::string_view name, short_name, alias;
    std::string_view mail_charset, header_encoding, body_encoding;
    std::string_view detect_order = "ASCII,UTF-8";
};

const Language& current_language();
const Encoding& internal_encoding();
const EncodingList& detect_order();
bool detects_strictly();
/// Empty for "pass".
EncodingList http_input_encodings();
/// Null for "pass".
const Encoding* http_output_encoding();
/// What `mb_parse_str` last found its input to be, or null.
const Encoding*& identified_input();
Substitution& current_substitution();

/// The internal encoding for null. Throws if it is unknown.
const Encoding& encoding_argument(String* name, uint32_t number);
/// From an array of names, or a string of them with commas between. Throws if one is unknown, or there is none.
EncodingList list_argument(Value names, uint32_t number);
/// Empty after a warning.
EncodingList list_in_setting(std::string_view names);

inline Rc<String> encode(Rc<String> decoded, const Encoding& to) {
    return decoded->has_flag(String::known_utf8) && to.is_utf8() ? decoded
                                                                 : encode(decoded, to, current_substitution());
}
Rc<String> convert(String* text, const Encoding& from, const Encoding& to);
/// The likeliest encoding of all the texts; null if none fits.
const Encoding* detect(std::span<String* const> texts, EncodingList candidates, bool is_strict,
                       bool order_counts = true);

} // namespace zou::mbstring
