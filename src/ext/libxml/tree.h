// Walking and changing libxml2's trees. Its own functions for that free nodes that PHP may still refer to.
//
// The namespace of a node is always declared on the node or an ancestor, or else is one that the document shares.
#pragma once

#include "ext/libxml/nodes.h"

namespace zou::xml {

/// A node and the siblings after it, for a loop that may take the current one out of the tree.
template <class Node> class Siblings {
public:
    explicit Siblings(Node* first) : current_(first), next_(first ? first->next : nullptr) {}

    Siblings begin() const { return *this; }
    std::nullptr_t end() const { return nullptr; }
    bool operator==(std::nullptr_t) const { return !current_; }
    Node* operator*() const { return current_; }
    void operator++() { *this = Siblings(next_); }

private:
    Node *current_, *next_;
};

inline Siblings<xmlNode> children_of(const xmlNode* node) { return Siblings(node->children); }
inline Siblings<xmlNode> attributes_of(const xmlNode* node) {
    return Siblings(is_element(node) ? as_node(node->properties) : nullptr);
}
inline Siblings<xmlNs> declarations_of(const xmlNode* node) {
    return Siblings(is_element(node) ? node->nsDef : nullptr);
}

/// Whether its `children` are its own, and not those of an entity, or the declarations of a document type.
inline bool owns_children(const xmlNode* node) {
    return is_element(node) || is_attribute(node) || is_document(node) || node->type == XML_DOCUMENT_FRAG_NODE;
}
/// The next in document order within `root`, or null. Unless it `descends`, the node's own children are passed over.
inline xmlNode* next_within(const xmlNode* root, const xmlNode* node, bool descends = true) {
    if (descends && owns_children(node) && node->children) return node->children;
    while (node != root && !node->next) node = node->parent;
    return node == root ? nullptr : node->next;
}
/// The same, where an element's attributes come before its children.
xmlNode* next_with_attributes(const xmlNode* root, const xmlNode* node, bool descends = true);
/// The first element of `node` and the siblings after it.
inline xmlNode* element_from(xmlNode* node) {
    while (node && !is_element(node)) node = node->next;
    return node;
}
bool is_inclusive_ancestor(const xmlNode* ancestor, const xmlNode* node);
xmlNode* root_of(xmlNode* node);
/// Throws if the tree is too deep for those functions of libxml2 that recurse, since they do not check the stack.
void check_depth(const xmlNode* root);

/// The namespace of an element or attribute, or null.
inline xmlNs* namespace_of(const xmlNode* node) { return is_element(node) || is_attribute(node) ? node->ns : nullptr; }
inline const xmlChar* prefix_of(const xmlNode* node) { return namespace_of(node) ? node->ns->prefix : nullptr; }
inline const xmlChar* uri_of(const xmlNode* node) { return namespace_of(node) ? node->ns->href : nullptr; }
Rc<String> qualified_name(const xmlChar* prefix, const xmlChar* local_name);
inline Rc<String> qualified_name(const xmlNode* node) { return qualified_name(prefix_of(node), node->name); }
bool has_qualified_name(const xmlNode* node, std::string_view name);
/// The text of the node and all below it.
Rc<String> text_content(const xmlNode* node);

/// A namespace that is declared nowhere, and lasts as long as the document.
xmlNs* shared_namespace(Document& document, const xmlChar* prefix, const xmlChar* uri);
/// Frees a declaration of `element`. Its users get a shared namespace, or with `clears_users` none.
void remove_declaration(xmlNode* element, xmlNs* declaration, bool clears_users);

/// Declares on the element what its tree uses and is not in scope. A document of the namespace Dom needs no such thing.
void declare_missing_namespaces(xmlNode* element);

/// Takes a node out of its tree, if it is in one. The caller anchors it or links it again.
void detach(xmlNode* node);
/// Detaches a node, and frees it unless PHP refers to it.
void discard(xmlNode* node);
void discard_children(xmlNode* node);
/// Puts a detached node among the children, or the attributes, of a node of the same document: last if `next` is null.
void link(xmlNode* parent, xmlNode* node, xmlNode* next = nullptr);
/// Gives a detached tree to another document.
void move_to_document(xmlNode* root, xmlDoc* document);

xmlNode* make_text(xmlDoc* document, std::string_view text);
/// Replaces the children with one text, or sets the content of a node that has none.
void set_text(xmlNode* node, std::string_view text);
/// The same for a text in which `&` starts a reference.
void set_text_with_references(xmlNode* node, std::string_view text);
/// Sets the attribute with that local name and namespace, which is added if there is none.
xmlNode* set_attribute(xmlNode* element, xmlNs* space, const xmlChar* name, std::string_view value);
/// By its local name and URI. Unlike libxml2, it does not look for defaults in the document type.
xmlNode* find_attribute(const xmlNode* element, const xmlChar* name, const xmlChar* uri = nullptr);

/// Makes `getElementById` find the element of an attribute by its present value, or no longer.
void register_id(xmlAttr* attribute);
void forget_id(xmlAttr* attribute);

} // namespace zou::xml
