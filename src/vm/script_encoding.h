// Scripts in other encodings, under `zend.multibyte`. mbstring defines these functions.
#pragma once

#include "value/string.h"

namespace zou {

bool is_script_encoding(std::string_view name);
/// The source in the internal encoding. The data after `__halt_compiler` stays as it is.
Rc<String> transcode_script(std::string_view source);

} // namespace zou
