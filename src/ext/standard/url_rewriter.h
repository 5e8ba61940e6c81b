// The output handlers that add variables to the links and forms of a page.
#pragma once

#include "value/string.h"

namespace zou {

/// For `session.use_trans_sid`. It replaces the id of an earlier call.
void rewrite_links_for_session(String* name, String* id);

} // namespace zou
