// What a SimpleXMLElement stands for: one node, or a list of the children or attributes of one.
#pragma once

#include "ext/libxml/tree.h"
#include "ext/libxml/xpath.h"
#include "runtime/overloads.h"

namespace zou::simplexml {

using namespace xml;

/// Which namespace the nodes of a list must have. Without a name, they must have no prefix.
struct NamespaceFilter {
    Rc<String> name;
    bool is_prefix = false;

    NamespaceFilter() = default;
    NamespaceFilter(String* name, bool is_prefix) : name(name && name->size() ? name : nullptr), is_prefix(is_prefix) {}

    bool admits(const xmlNode* node) const {
        return name ? xmlStrEqual(is_prefix ? prefix_of(node) : uri_of(node), bytes(name)) : !prefix_of(node);
    }
};

struct Selection {
    enum class Kind : uint8_t {
        Node,       ///< The node itself. Iterating over it gives its child elements.
        Named,      ///< Its child elements that have the name.
        Children,   ///< All its child elements.
        Attributes, ///< Its attributes, or those that have the name if there is one.
    };

    NodeRef node;
    Kind kind = Kind::Node;
    Rc<String> name;
    NamespaceFilter filter;
    Rc<Object> cursor; ///< Where an iteration is.
    XPathContext xpath;

    void visit(ValueVisitor visitor) const {
        if (cursor) visitor(cursor);
    }
    void copy_from(Selection& other);
    Object* object() { return Object::of_native(*this); }

    /// Throws if no constructor has run.
    xmlNode* base() const;
    /// The first that iteration gives, and the one after `member`.
    xmlNode* first_member() const;
    xmlNode* member_after(const xmlNode* member) const { return member_from(member->next); }
    /// The node itself, or the first of a list. May be null.
    xmlNode* first() const { return kind == Kind::Node ? base() : first_member(); }

    /// An object of the same class.
    Rc<Object> derive(xmlNode* node, Kind kind, String* name, const NamespaceFilter& filter);
    Rc<Object> derive(xmlNode* node) { return derive(node, Kind::Node, nullptr, filter); }

private:
    xmlNode* member_from(xmlNode* sibling) const;
};

inline Selection& selection_of(Object* object) { return object->native<Selection>(); }

/// The texts and entities that are children of the node.
Rc<String> own_text(const xmlNode* node);
/// What casting it to a string gives, unless a subclass says otherwise.
Rc<String> text_of(Selection& selection);

} // namespace zou::simplexml
