#include "ext/dom/children.h"

#include "ext/dom/names.h"
#include "runtime/conversions.h"

#include <algorithm>

namespace zou::dom {

namespace {

bool is_fragment(const xmlNode* node) { return node->type == XML_DOCUMENT_FRAG_NODE; }

bool is_unfit_for(const xmlNode* parent, const xmlNode* node) {
    if (is_document(node) || is_inclusive_ancestor(node, parent)) return true;
    if (is_attribute(parent)) return node->type != XML_TEXT_NODE && node->type != XML_ENTITY_REF_NODE;
    if (is_attribute(node)) return !is_element(parent);
    return node->type == XML_ENTITY_DECL || node->type == XML_ELEMENT_DECL || node->type == XML_NOTATION_NODE;
}

Fault check_insertion(const xmlNode* parent, const xmlNode* node) {
    if (is_read_only(parent) || (node->parent && is_read_only(node->parent))) return Fault::NoModificationAllowed;
    if (node->doc && node->doc != parent->doc) return Fault::WrongDocument;
    const bool adds_nothing = is_fragment(node) && !node->children && !is_inclusive_ancestor(node, parent);
    return is_unfit_for(parent, node) && !adds_nothing ? Fault::HierarchyRequest : Fault::None;
}

/// Moves a node, or the children of a fragment, in front of `next`. Gives the first of them.
xmlNode* place(xmlNode* parent, xmlNode* node, xmlNode* next) {
    if (is_fragment(node)) {
        xmlNode* first = node->children;
        for (xmlNode* child : children_of(node)) place(parent, child, next);
        return first;
    }
    if (next == node) next = node->next;
    detach(node);
    move_to_document(node, parent->doc);
    if (next && is_attribute(next) != is_attribute(node)) next = nullptr;
    if (is_attribute(node)) return attach_attribute(parent, node, next), node;
    link(parent, node, next);
    reconcile_namespaces(node);
    return node;
}

/// The arguments of `append` and its kin, of which strings become texts.
class NewNodes {
public:
    NewNodes(xmlNode* self, Arguments arguments) : self_(self) {
        for (uint32_t number = 1; const Value argument : arguments) {
            if (instance_of(argument, builtin_class<"DOMNode">())) {
                nodes_.emplace_back(node_for_property(argument.as_object()));
            } else if (argument.is_string()) {
                nodes_.emplace_back(make_text(self->doc, argument.as_string()->view()));
            } else {
                throw_argument_as("TypeError", number, "must be of type DOMNode|string, {} given", type_name(argument));
            }
            ++number;
        }
    }

    /// False after a warning, and if there is no parent.
    bool fit(const xmlNode* parent) const {
        if (!parent) return false;
        for (const xmlNode* node : nodes_) {
            if (node->doc != self_->doc) return fail(Fault::WrongDocument, self_);
            if (is_attribute(node) || !owns_children(parent) || is_unfit_for(parent, node) ||
                (node->parent && is_read_only(node->parent)))
                return fail(Fault::HierarchyRequest, self_);
        }
        return true;
    }

    /// The first of `sibling` and those after it that is not one of the nodes.
    xmlNode* skip(xmlNode* sibling) const {
        while (sibling && std::ranges::find(nodes_, sibling, &NodeRef::get) != nodes_.end()) sibling = sibling->next;
        return sibling;
    }

    void take_out() const {
        for (xmlNode* node : nodes_) detach(node);
    }

    void put(xmlNode* parent, xmlNode* next) const {
        for (xmlNode* node : nodes_) place(parent, node, next);
    }

private:
    xmlNode* self_;
    std::vector<NodeRef> nodes_;
};

/// False after a warning.
bool can_leave_parent(const xmlNode* node) {
    if (is_read_only(node) || (node->parent && is_read_only(node->parent)))
        return fail(Fault::NoModificationAllowed, node);
    return node->parent || fail(Fault::NotFound, node);
}

void merge_texts(xmlNode* parent) {
    for (xmlNode* text = parent->children; text;) {
        while (text->type == XML_TEXT_NODE && text->next && text->next->type == XML_TEXT_NODE) {
            xmlNodeAddContent(text, text->next->content);
            discard(text->next);
        }
        xmlNode* merged = std::exchange(text, text->next);
        if (merged->type == XML_TEXT_NODE && view(merged->content).empty()) discard(merged);
    }
}

constexpr BuiltinFunction parent_methods[] = {
    abstract_method("append(...$nodes): void"),
    abstract_method("prepend(...$nodes): void"),
    abstract_method("replaceChildren(...$nodes): void"),
};
constexpr BuiltinFunction child_methods[] = {
    abstract_method("remove(): void"),
    abstract_method("before(...$nodes): void"),
    abstract_method("after(...$nodes): void"),
    abstract_method("replaceWith(...$nodes): void"),
};
constexpr BuiltinClass classes[] = {
    BuiltinClass("interface DOMParentNode").with(parent_methods),
    BuiltinClass("interface DOMChildNode").with(child_methods),
};
ZOU_BUILTINS("dom", .classes = classes);

} // namespace

bool is_read_only(const xmlNode* node) {
    const bool holds_data = is_text(node) || node->type == XML_COMMENT_NODE || node->type == XML_PI_NODE;
    return !node->doc || !(holds_data || owns_children(node));
}

bool may_have_children(const xmlNode* node) {
    return owns_children(node) || node->type == XML_ENTITY_REF_NODE || node->type == XML_ENTITY_DECL;
}

NodeRef attach_attribute(xmlNode* element, xmlNode* attribute, xmlNode* next) {
    const NodeRef replaced = find_attribute(element, attribute->name, uri_of(attribute));
    if (next && next == replaced) next = next->next;
    if (replaced) detach(replaced);
    link(element, attribute, next);
    reconcile_namespaces(attribute);
    return replaced;
}

bool adopt(xmlNode* node, xmlDoc* document) {
    const bool is_declaration = node->type == XML_DTD_NODE || node->type == XML_NOTATION_NODE ||
                                node->type == XML_ENTITY_DECL || node->type == XML_ELEMENT_DECL;
    if (is_document(node) || is_declaration || (node->parent && !owns_children(node->parent))) return false;
    detach(node);
    if (node->doc == document) return true;
    for (xmlNode* inner = node; inner; inner = next_within(node, inner)) {
        if (inner->type == XML_DTD_NODE) return false;
    }
    move_to_document(node, document);
    return true;
}

void normalize(xmlNode* root) {
    for (xmlNode* node = root; node; node = next_with_attributes(root, node)) {
        if (owns_children(node)) merge_texts(node);
    }
}

Owned insert_before(Node& self, Object* object, Object* next_object) {
    xmlNode* parent = self;
    if (!may_have_children(parent)) return false;
    xmlNode *node = node_of(object), *next = node_of(next_object);
    if (const Fault fault = check_insertion(parent, node); fault != Fault::None) return fail(fault, parent);
    if (is_fragment(node) && !node->children) return function_warning("Document Fragment is empty"), false;
    if (next && next->parent != parent) return fail(Fault::NotFound, parent);
    return object_of(place(parent, node, next));
}

Owned replace_child(Node& self, Object* object, Object* old_object) {
    xmlNode* parent = self;
    xmlNode *node = node_of(object), *old = node_of(old_object);
    if (node->doc && node->doc != parent->doc) return fail(Fault::WrongDocument, parent);
    if (!may_have_children(parent) || !parent->children) return false;
    if (const Fault fault = check_insertion(parent, node); fault != Fault::None) return fail(fault, parent);
    if (is_attribute(node) != is_attribute(old) || is_unfit_for(parent, node))
        return fail(Fault::HierarchyRequest, parent);
    if (old->parent != parent) return fail(Fault::NotFound, parent);
    if (old == node) return old_object;
    xmlNode* next = old->next;
    detach(old);
    place(parent, node, next);
    return old_object;
}

Owned remove_child(Node& self, Object* object) {
    xmlNode *parent = self, *child = node_of(object);
    if (child->parent != parent || is_attribute(child)) return fail(Fault::NotFound, parent);
    if (is_read_only(parent)) return fail(Fault::NoModificationAllowed, parent);
    detach(child);
    return object;
}

void append(Node& self, Arguments arguments) {
    if (const NewNodes nodes(self, arguments); nodes.fit(self)) nodes.put(self, nullptr);
}

void prepend(Node& self, Arguments arguments) {
    if (const NewNodes nodes(self, arguments); nodes.fit(self)) nodes.put(self, nodes.skip(self->children));
}

void replace_children(Node& self, Arguments arguments) {
    const NewNodes nodes(self, arguments);
    if (!nodes.fit(self)) return;
    nodes.take_out();
    discard_children(self);
    nodes.put(self, nullptr);
}

void before(Node& self, Arguments arguments) {
    if (const NewNodes nodes(self, arguments); nodes.fit(self->parent)) nodes.put(self->parent, nodes.skip(self));
}

void after(Node& self, Arguments arguments) {
    if (const NewNodes nodes(self, arguments); nodes.fit(self->parent)) nodes.put(self->parent, nodes.skip(self->next));
}

void replace_with(Node& self, Arguments arguments) {
    const NewNodes nodes(self, arguments);
    xmlNode* parent = self->parent;
    if (!nodes.fit(parent) || !can_leave_parent(self)) return;
    xmlNode* next = nodes.skip(self->next);
    detach(self);
    nodes.put(parent, next);
}

void remove_from_parent(Node& self) {
    if (can_leave_parent(self)) detach(self);
}

Owned insert_adjacent(xmlNode* element, std::string_view where, const NodeRef& node) {
    const std::string side = to_lower(where);
    const bool is_outside = side == "beforebegin" || side == "afterend";
    if (!is_outside && side != "afterbegin" && side != "beforeend") return fail(Fault::Syntax, element), Owned();
    xmlNode* parent = is_outside ? element->parent : element;
    if (!parent) return {};
    if (node->doc && is_read_only(parent)) return fail(Fault::NoModificationAllowed, element), Owned();
    if (is_unfit_for(parent, node)) return fail(Fault::HierarchyRequest, element), Owned();
    xmlNode* next = side == "beforebegin"  ? element
                    : side == "afterend"   ? element->next
                    : side == "afterbegin" ? element->children
                                           : nullptr;
    if (next == node) next = node->next;
    if (!adopt(node, parent->doc)) return {};
    return object_of(place(parent, node, next));
}

} // namespace zou::dom
