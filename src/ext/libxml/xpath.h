// Evaluating XPath.
#pragma once

#include "ext/libxml/nodes.h"

#include <libxml/xpathInternals.h>

namespace zou::xml {

using XPathContext = Handle<xmlXPathContext, xmlXPathFreeContext>;
using XPathResult = Handle<xmlXPathObject, xmlXPathFreeObject>;

XPathContext make_xpath_context(xmlDoc* document);
/// Null after warnings. With `knows_prefixes`, the expression may use those that are in scope at the node.
XPathResult evaluate_xpath(xmlXPathContext* context, std::string_view expression, xmlNode* node, bool knows_prefixes);

/// A namespace among them is an `xmlNs`, whose `next` is its element.
inline std::span<xmlNode*> nodes_of(const xmlXPathObject& result) {
    const xmlNodeSet* set = result.type == XPATH_NODESET ? result.nodesetval : nullptr;
    return set ? std::span(set->nodeTab, set->nodeNr) : std::span<xmlNode*>();
}

} // namespace zou::xml
