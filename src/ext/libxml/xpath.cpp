#include "ext/libxml/xpath.h"

#include "base/scope_exit.h"
#include "ext/libxml/tree.h"

namespace zou::xml {

namespace {

/// Innermost first. They are shared ones, since a callback may remove a declaration.
std::vector<xmlNs*> namespaces_in_scope(const xmlNode* node) {
    std::vector<xmlNs*> namespaces;
    for (; node; node = node->parent) {
        for (const xmlNs* declaration : declarations_of(node))
            namespaces.push_back(shared_namespace(*document_of(node), declaration->prefix, declaration->href));
        // In the trees of the namespace Dom, declarations are attributes.
        for (const xmlNode* attribute : attributes_of(node)) {
            if (view(prefix_of(attribute)) == "xmlns")
                namespaces.push_back(
                    shared_namespace(*document_of(node), attribute->name, bytes(text_content(attribute))));
        }
    }
    return namespaces;
}

} // namespace

XPathContext make_xpath_context(xmlDoc* document) {
    start_library();
    return XPathContext(xmlXPathNewContext(document));
}

XPathResult evaluate_xpath(xmlXPathContext* context, std::string_view expression, xmlNode* node, bool knows_prefixes) {
    std::vector<xmlNs*> namespaces = namespaces_in_scope(knows_prefixes ? node : nullptr);
    // A callback may evaluate another expression with the same context.
    const ScopeExit restore([context, outer = *context] {
        std::tie(context->doc, context->node, context->namespaces, context->nsNr, context->contextSize,
                 context->proximityPosition, context->depth) =
            std::tie(outer.doc, outer.node, outer.namespaces, outer.nsNr, outer.contextSize, outer.proximityPosition,
                     outer.depth);
    });
    context->node = node;
    context->namespaces = namespaces.data();
    context->nsNr = static_cast<int>(namespaces.size());
    return guarded([&] { return XPathResult(xmlXPathEval(bytes(expression), context)); });
}

} // namespace zou::xml
