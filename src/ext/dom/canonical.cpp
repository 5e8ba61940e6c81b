#include "ext/dom/canonical.h"

#include "ext/dom/modern/model.h"
#include "ext/libxml/io.h"
#include "ext/libxml/xpath.h"
#include "runtime/conversions.h"

#include <libxml/c14n.h>

namespace zou::dom {

namespace {

struct Options {
    bool is_exclusive, with_comments;
    Array* xpath;
    Array* prefixes;
    uint32_t xpath_argument;
};

XPathResult select_nodes(xmlNode* node, const Options& options) {
    const Value query = options.xpath->get("query"_s), namespaces = options.xpath->get("namespaces"_s);
    if (query.is_undef()) throw_argument_error(options.xpath_argument, "must have a \"query\" key");
    if (!query.is_string())
        throw_argument_as("TypeError", options.xpath_argument, "\"query\" option must be a string, {} given",
                          value_name(query));
    const XPathContext context = make_xpath_context(node->doc);
    for (const auto [prefix, uri] : *(namespaces.is_array() ? namespaces.as_array() : Array::empty())) {
        if (prefix.is_string() && uri.deref().is_string())
            xmlXPathRegisterNs(context.get(), bytes(prefix.as_string()), bytes(uri.deref().as_string()));
    }
    XPathResult result = evaluate_xpath(context.get(), query.as_string()->view(), node, false);
    if (!result || result->type != XPATH_NODESET) throw_error("XPath query did not return a nodeset");
    return result;
}

/// A namespace is asked about with the element that has it.
int is_below(void* root, xmlNode* node, xmlNode* parent) {
    return is_inclusive_ancestor(static_cast<xmlNode*>(root),
                                 node && node->type != XML_NAMESPACE_DECL ? node : parent) ||
           (node && node->type == XML_NAMESPACE_DECL && parent == root);
}

std::optional<std::string> canonical_form(xmlNode* node, const Options& options) {
    if (!node->doc) throw_error("Node must be associated with a document");
    check_depth(as_node(node->doc));
    const NodeRef kept = node;
    if (is_modern(node) && !is_document(root_of(node)))
        throw_fault(Fault::HierarchyRequest, "Canonicalization can only happen on nodes attached to a document.");
    const KeepingNodes keeping;
    const modern::LegacyView legacy(node->doc);
    const XPathResult selected = options.xpath ? select_nodes(node, options) : nullptr;
    std::vector<xmlChar*> prefixes;
    if (options.prefixes && !options.is_exclusive)
        function_notice("Inclusive namespace prefixes only allowed in exclusive mode.");
    for (const auto [key, prefix] : *(options.prefixes && options.is_exclusive ? options.prefixes : Array::empty())) {
        if (prefix.deref().is_string()) prefixes.push_back(const_cast<xmlChar*>(bytes(prefix.deref().as_string())));
    }
    prefixes.push_back(nullptr);
    int status = 0;
    std::string text = collect_output([&](xmlOutputBuffer* buffer) {
        status = selected ? xmlC14NDocSaveTo(node->doc, selected->nodesetval, options.is_exclusive, prefixes.data(),
                                             options.with_comments, buffer)
                          : xmlC14NExecute(node->doc, is_document(node) ? nullptr : is_below, node,
                                           options.is_exclusive, prefixes.data(), options.with_comments, buffer);
    });
    return status < 0 ? std::nullopt : std::optional(std::move(text));
}

} // namespace

Rc<String> canonicalize(Node& self, bool is_exclusive, bool with_comments, Array* xpath, Array* prefixes) {
    const std::optional<std::string> text = canonical_form(self, {is_exclusive, with_comments, xpath, prefixes, 3});
    return text ? String::make(*text) : nullptr;
}

std::optional<int64_t> canonicalize_to_file(Node& self, Path uri, bool is_exclusive, bool with_comments, Array* xpath,
                                            Array* prefixes) {
    const std::optional<std::string> text = canonical_form(self, {is_exclusive, with_comments, xpath, prefixes, 4});
    return text ? write_file(uri, *text) : std::nullopt;
}

} // namespace zou::dom
