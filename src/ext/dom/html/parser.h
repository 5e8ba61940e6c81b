// Parsing HTML into the trees of the namespace Dom, as the HTML Standard says. Scripting is off.
#pragma once

#include "ext/dom/html/token.h"
#include "ext/libxml/nodes.h"

namespace zou::dom::html {

struct Options {
    bool omits_implied = false; ///< `html`, `head` and `body` are left out unless their tags are there.
    bool omits_namespaces = false;
    std::vector<Problem>* problems = nullptr;
};

/// With a line feed for each CR and CRLF.
std::string with_line_feeds(std::string_view text);

/// Fills an empty document. The input is UTF-8, and has been through `with_line_feeds`.
void parse_document(xmlNode* document, std::string_view input, const Options& options);
/// A fragment of the context's document, from any bytes. A context that is no element counts as `body`.
xml::NodeRef parse_fragment(xmlNode* context, std::string_view markup);

} // namespace zou::dom::html
