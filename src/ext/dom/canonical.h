// Canonical XML.
#pragma once

#include "ext/dom/objects.h"

namespace zou::dom {

Rc<String> canonicalize(Node& self, bool is_exclusive, bool with_comments, Array* xpath, Array* prefixes);
std::optional<int64_t> canonicalize_to_file(Node& self, Path uri, bool is_exclusive, bool with_comments, Array* xpath,
                                            Array* prefixes);

} // namespace zou::dom
