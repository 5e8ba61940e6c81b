// Trees to XML and back, as the specification "DOM Parsing and Serialization" has it. In an HTML document, markup is
// HTML.
#pragma once

#include "ext/dom/objects.h"

namespace zou::dom::modern {

/// In the document's encoding, with libxml2's `XML_SAVE_*` options. Namespaces are declared where they are needed.
Rc<String> to_xml(xmlNode* node, int options);
/// These two throw if the result would not be well formed.
Rc<String> inner_markup(xmlNode* element);
Rc<String> outer_markup(xmlNode* element);

/// A fragment of the context's document, in which the context's prefixes are known. Throws unless it is well formed.
NodeRef parse_fragment(xmlNode* context, std::string_view markup);

} // namespace zou::dom::modern
