// The encoded words of mail headers (RFC 2047), such as "=?UTF-8?Q?caf=C3=A9?=".
#pragma once

#include "value/string.h"

#include <optional>

namespace zou {

struct EncodedWord {
    std::string_view charset, text;
    bool is_base64;
    bool is_closed; ///< If not, it runs to the end of the header.
    size_t size;

    static std::optional<EncodedWord> at_start_of(std::string_view header);
    /// The text in its charset.
    Rc<String> bytes() const;
};

/// Base64, or else the Q encoding with the bytes that `is_kept` as they are.
Rc<String> encode_word_text(std::string_view bytes, bool is_base64, bool (*is_kept)(char));

} // namespace zou
