// CSS selectors. Each function throws DOMException for one that is not valid.
#pragma once

#include "ext/dom/objects.h"

namespace zou::dom::modern {

Rc<Object> query_selector(Node& self, std::string_view selectors);
Rc<Object> query_selector_all(Node& self, std::string_view selectors);
Rc<Object> closest(Node& self, std::string_view selectors);
bool matches(Node& self, std::string_view selectors);

} // namespace zou::dom::modern
