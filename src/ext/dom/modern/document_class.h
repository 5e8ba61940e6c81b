// What Dom\XMLDocument and Dom\HTMLDocument have in common.
#pragma once

#include "ext/dom/objects.h"

namespace zou::dom::modern {

Rc<String> save_xml(Node& self, Object* node, int64_t options);
std::optional<int64_t> save_xml_file(Node& self, Path file, int64_t options);

} // namespace zou::dom::modern
