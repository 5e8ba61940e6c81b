#include "ext/dom/names.h"

namespace zou::dom {

QualifiedName::QualifiedName(std::string_view name) {
    xmlChar* found = nullptr;
    local_name.reset(xmlSplitQName2(bytes(name), &found));
    prefix.reset(found);
    if (!local_name) local_name.reset(xmlStrdup(bytes(name)));
}

Fault check_qualified_name(std::string_view name, bool has_namespace) {
    if (!has_namespace && !name.empty() && !QualifiedName(name).prefix)
        return is_valid_name(name) ? Fault::None : Fault::InvalidCharacter;
    return has_namespace && xmlValidateQName(bytes(name), 0) == 0 ? Fault::None : Fault::Namespace;
}

bool may_bind(std::string_view prefix, std::string_view uri) {
    if (prefix == "xml") return uri == xml_namespace;
    return prefix.empty() || (prefix == "xmlns") == (uri == xmlns_namespace);
}

xmlNs* find_declaration(const xmlNode* element, const xmlChar* prefix) {
    for (xmlNs* declaration : declarations_of(element)) {
        if (view(declaration->prefix) == view(prefix)) return declaration;
    }
    return nullptr;
}

xmlNs* declare_namespace(xmlNode* element, const xmlChar* prefix, const xmlChar* uri) {
    if (xmlNs* declared = xmlNewNs(element, uri, prefix)) return declared;
    std::string other = "default";
    for (uint32_t number = 1; xmlSearchNs(element->doc, element, bytes(other)); ++number)
        other = fmt::format("default{}", number);
    return xmlNewNs(element, uri, bytes(other));
}

void reconcile_namespaces(xmlNode* node) {
    if (is_attribute(node) && node->ns) {
        xmlNs* in_scope = xmlSearchNs(node->doc, node->parent, node->ns->prefix);
        if (in_scope && xmlStrEqual(in_scope->href, node->ns->href)) {
            node->ns = in_scope;
        } else if (node->ns->prefix) {
            declare_missing_namespaces(node->parent);
        }
    }
    if (!is_element(node) || !node->doc) return;
    for (xmlNs* declaration : declarations_of(node)) {
        const xmlNs* outer =
            declaration->href ? xmlSearchNsByHref(node->doc, node->parent, declaration->href) : nullptr;
        if (outer && (!declaration->prefix || xmlStrEqual(outer->prefix, declaration->prefix)))
            remove_declaration(node, declaration, false);
    }
    declare_missing_namespaces(node);
}

} // namespace zou::dom
