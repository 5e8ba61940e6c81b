// Scripts in other encodings, under `zend.multibyte`. mbstring defines these functions.
#pragma once

#include "value/string.h"

namespace zou {

struct TranscodedScript {
    Rc<String> source; ///< The data after `__halt_compiler` stays as it was.
    /// If so, the source is UTF-8, since the lexer would misread the internal encoding, and its names and strings are
    /// still to be converted. If not, it is in the internal encoding.
    bool is_provisional = false;
};

TranscodedScript transcode_script(std::string_view source);
Rc<String> utf8_to_internal_encoding(std::string_view text);
bool is_script_encoding(std::string_view name);

} // namespace zou
