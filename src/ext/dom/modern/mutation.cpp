#include "ext/dom/modern/mutation.h"

#include "ext/dom/children.h"

#include <algorithm>

namespace zou::dom::modern {

namespace {

bool is_fragment(const xmlNode* node) { return node->type == XML_DOCUMENT_FRAG_NODE; }

/// Whether a sibling from `first` up to `end` has the type, `ignored` aside.
bool has_type(const xmlNode* first, const xmlNode* end, xmlElementType type, const xmlNode* ignored) {
    for (; first != end; first = first->next) {
        if (first->type == type && first != ignored) return true;
    }
    return false;
}

/// A document has at most one type, and then at most one element.
void check_place_in_document(const xmlNode* document, xmlNode* node, const xmlNode* next, const xmlNode* replaced) {
    const auto refuse = [](const char* message) { throw_fault(Fault::HierarchyRequest, message); };
    const xmlNode *first = is_fragment(node) ? node->children : node, *end = is_fragment(node) ? nullptr : node->next;
    int64_t elements = 0;
    for (const xmlNode* added = first; added != end; added = added->next) {
        if (is_text(added) || added->type == XML_ENTITY_REF_NODE) refuse("Cannot insert text as a child of a document");
        elements += is_element(added);
    }
    if (elements > 1 || (elements && has_type(document->children, nullptr, XML_ELEMENT_NODE, replaced)))
        refuse("Cannot have more than one element child in a document");
    const bool is_type = node->type == XML_DTD_NODE;
    if (is_type && has_type(document->children, nullptr, XML_DTD_NODE, replaced))
        refuse("Cannot have more than one document type");
    if (is_type ? has_type(document->children, next, XML_ELEMENT_NODE, replaced)
                : elements && has_type(next, nullptr, XML_DTD_NODE, replaced))
        refuse("Document types must be the first child in a document");
}

void check_kind(const xmlNode* node) {
    const bool is_declaration =
        node->type == XML_ENTITY_DECL || node->type == XML_ELEMENT_DECL || node->type == XML_NOTATION_NODE;
    if (is_attribute(node) || is_declaration) throw_fault(Fault::HierarchyRequest);
    if (node->parent && is_read_only(node->parent)) throw_fault(Fault::NoModificationAllowed);
}

void check(xmlNode* parent, xmlNode* node, const xmlNode* next, const xmlNode* replaced) {
    if (!owns_children(parent) || is_attribute(parent)) throw_fault(Fault::HierarchyRequest);
    if (node->doc && node->doc != parent->doc) throw_fault(Fault::WrongDocument);
    if (is_document(node) || is_inclusive_ancestor(node, parent)) throw_fault(Fault::HierarchyRequest);
    if (next && (next->parent != parent || is_attribute(next))) throw_fault(Fault::NotFound);
    check_kind(node);
    if (is_document(parent)) return check_place_in_document(parent, node, next, replaced);
    if (node->type == XML_DTD_NODE)
        throw_fault(Fault::HierarchyRequest, "Cannot insert a document type into a non-document node");
}

void place(xmlNode* parent, xmlNode* node, xmlNode* next) {
    if (is_fragment(node)) {
        for (xmlNode* child : children_of(node)) place(parent, child, next);
        return;
    }
    if (next == node) next = node->next;
    detach(node);
    move_to_document(node, parent->doc);
    link(parent, node, next);
}

/// One node for all the arguments of `append` and its kin, of which strings become texts.
NodeRef gather(xmlDoc* document, Arguments arguments) {
    const auto node_for = [document](Value argument) -> NodeRef {
        return argument.is_string() ? make_text(document, argument.as_string()->view()) : node_of(argument.as_object());
    };
    if (arguments.size() == 1) return node_for(arguments[0]);
    const NodeRef fragment = xmlNewDocFragment(document);
    for (const Value argument : arguments) insert(fragment, node_for(argument), nullptr);
    return fragment;
}

/// The first sibling in one direction that is not among the arguments.
NodeRef neighbour(xmlNode* node, xmlNode* xmlNode::* direction, Arguments arguments) {
    do node = node->*direction;
    while (node && std::ranges::any_of(arguments, [node](Value argument) { return node_in(argument) == node; }));
    return node;
}

constexpr BuiltinFunction parent_methods[] = {
    abstract_method("append(Dom\\Node|string ...$nodes): void"),
    abstract_method("prepend(Dom\\Node|string ...$nodes): void"),
    abstract_method("replaceChildren(Dom\\Node|string ...$nodes): void"),
    abstract_method("querySelector(string $selectors): ?Dom\\Element"),
    abstract_method("querySelectorAll(string $selectors): Dom\\NodeList"),
};
constexpr BuiltinFunction child_methods[] = {
    abstract_method("remove(): void"),
    abstract_method("before(Dom\\Node|string ...$nodes): void"),
    abstract_method("after(Dom\\Node|string ...$nodes): void"),
    abstract_method("replaceWith(Dom\\Node|string ...$nodes): void"),
};
constexpr BuiltinClass classes[] = {
    BuiltinClass("interface Dom\\ParentNode").with(parent_methods),
    BuiltinClass("interface Dom\\ChildNode").with(child_methods),
};
ZOU_BUILTINS("dom", .classes = classes);

} // namespace

void insert(xmlNode* parent, xmlNode* node, xmlNode* next) {
    check(parent, node, next, nullptr);
    place(parent, node, next);
}

void replace(xmlNode* parent, xmlNode* node, xmlNode* old) {
    check(parent, node, old, old);
    if (node == old) return;
    place(parent, node, old);
    discard(old);
}

Object* insert_before(Node& self, Object* node, Object* next) {
    return insert(self, node_of(node), node_of(next)), node;
}
Object* replace_child(Node& self, Object* node, Object* child) {
    return replace(self, node_of(node), node_of(child)), child;
}

void append(Node& self, Arguments nodes) { insert(self, gather(self->doc, nodes), nullptr); }

void prepend(Node& self, Arguments nodes) {
    const NodeRef node = gather(self->doc, nodes);
    insert(self, node, self->children);
}

void replace_children(Node& self, Arguments nodes) {
    const NodeRef node = gather(self->doc, nodes);
    check(self, node, nullptr, nullptr);
    detach(node);
    discard_children(self);
    place(self, node, nullptr);
}

void before(Node& self, Arguments nodes) {
    const NodeRef parent = self->parent, previous = neighbour(self, &xmlNode::prev, nodes);
    if (!parent) return;
    const NodeRef node = gather(self->doc, nodes);
    insert(parent, node, previous ? previous->next : parent->children);
}

void after(Node& self, Arguments nodes) {
    const NodeRef parent = self->parent, next = neighbour(self, &xmlNode::next, nodes);
    if (parent) insert(parent, gather(self->doc, nodes), next);
}

void replace_with(Node& self, Arguments nodes) {
    const NodeRef parent = self->parent, next = neighbour(self, &xmlNode::next, nodes);
    if (!parent) return;
    const NodeRef node = gather(self->doc, nodes);
    self->parent == parent ? replace(parent, node, self) : insert(parent, node, next);
}

} // namespace zou::dom::modern
