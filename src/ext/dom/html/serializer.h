// The section "Serializing HTML fragments" of the HTML Standard. The results are UTF-8.
#pragma once

#include "ext/libxml/nodes.h"

namespace zou::dom::html {

Rc<String> inner_html(const xmlNode* node);
Rc<String> outer_html(const xmlNode* node);

} // namespace zou::dom::html
