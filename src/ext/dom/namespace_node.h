// DOMNameSpaceNode: a declaration of a namespace, as `getAttributeNode` and XPath give it.
#pragma once

#include "ext/dom/objects.h"

namespace zou::dom {

/// A copy of the declaration, which the element may lose.
struct NamespaceNode {
    Rc<Object> element;
    Owned prefix, uri; ///< Strings or null.

    void visit(ValueVisitor visitor) { visit_if_set(visitor, element); }
    void copy_from(NamespaceNode& other) { *this = other; }
};

Rc<Object> make_namespace_node(xmlNode* element, const xmlNs& declaration);

/// `__sleep` and `__wakeup` of nodes.
ArrayRc refuse_serialization(Object* self);
void refuse_unserialization(Object* self);

} // namespace zou::dom
