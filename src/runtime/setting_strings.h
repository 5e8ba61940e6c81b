// Settings as `ini_get` and `ini_set` see them.
#pragma once

#include "value/string.h"

namespace zou {

/// The current value, which is empty if there is none. Null if the setting does not exist.
String* setting_string(String* name);
/// `change_setting` that gives the former value, or null on failure.
Rc<String> exchange_setting(String* name, String* value);

} // namespace zou
