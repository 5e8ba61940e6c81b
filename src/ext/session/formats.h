// The forms in which a session's variables are stored, as `session.serialize_handler` chooses.
#pragma once

#include "runtime/builtin.h"

namespace zou::session {

bool is_known_format(std::string_view name);
/// Null after a warning, and if the format has nothing to say for no variables.
Rc<String> encode(ArrayRc variables);
/// Adds to the array that `variables` holds. False if the data is malformed.
bool decode(std::string_view data, Value& variables);

} // namespace zou::session
