#include "ext/simplexml/selection.h"

#include "ext/dom/objects.h"

namespace zou::simplexml {

void Selection::copy_from(Selection& other) {
    kind = other.kind;
    name = other.name;
    filter = other.filter;
    if (!other.node) return;
    // The copy of a root element is the root of a copy of its document.
    const bool is_root = other.node->parent && is_document(other.node->parent) && is_element(other.node);
    node = dom::copy_node(is_root ? other.node->parent : other.node.get(), other.node->doc, true);
    if (is_root) node = element_from(node->children);
}

xmlNode* Selection::base() const {
    if (!node) throw_error("SimpleXMLElement is not properly initialized");
    return node;
}

xmlNode* Selection::first_member() const {
    return member_from(kind == Kind::Attributes ? *attributes_of(base())
                       : owns_children(base())  ? node->children
                                                : nullptr);
}

xmlNode* Selection::member_from(xmlNode* sibling) const {
    const xmlElementType type = kind == Kind::Attributes ? XML_ATTRIBUTE_NODE : XML_ELEMENT_NODE;
    for (; sibling; sibling = sibling->next) {
        if (sibling->type == type && (!name || xmlStrEqual(sibling->name, bytes(name))) && filter.admits(sibling))
            break;
    }
    return sibling;
}

Rc<Object> Selection::derive(xmlNode* new_node, Kind new_kind, String* new_name, const NamespaceFilter& new_filter) {
    Rc<Object> derived = instantiate(object()->klass);
    Selection& selection = selection_of(derived);
    selection.node = new_node;
    selection.kind = new_kind;
    selection.name = new_name;
    selection.filter = new_filter;
    return derived;
}

Rc<String> own_text(const xmlNode* node) {
    if (!owns_children(node) || !node->children) return String::empty();
    if (node->children == node->last && is_text(node->children)) return string_of(node->children->content);
    return Text(xmlNodeListGetString(node->doc, node->children, 1)).string();
}

Rc<String> text_of(Selection& selection) {
    const xmlNode* node = selection.first();
    if (!node) return String::empty();
    return node->type == XML_COMMENT_NODE || node->type == XML_PI_NODE ? string_of(node->content) : own_text(node);
}

} // namespace zou::simplexml
