// Changing the children of a node: the methods of DOMNode, and those of the interfaces ParentNode and ChildNode.
#pragma once

#include "ext/dom/objects.h"

namespace zou::dom {

/// Declarations and entity references are, and so is a node until it belongs to a document.
bool is_read_only(const xmlNode* node);
bool may_have_children(const xmlNode* node);

/// Puts an attribute on an element of its document, and gives the one of that name that it replaces.
NodeRef attach_attribute(xmlNode* element, xmlNode* attribute, xmlNode* next = nullptr);
/// Takes a node out of its tree, and into another document. False if it cannot be.
bool adopt(xmlNode* node, xmlDoc* document);
/// Merges adjacent texts and drops empty ones, in the whole tree.
void normalize(xmlNode* root);

Owned insert_before(Node& self, Object* node, Object* next);
inline Owned append_child(Node& self, Object* node) { return insert_before(self, node, nullptr); }
Owned replace_child(Node& self, Object* node, Object* child);
Owned remove_child(Node& self, Object* child);

void append(Node& self, Arguments nodes);
void prepend(Node& self, Arguments nodes);
void replace_children(Node& self, Arguments nodes);
void before(Node& self, Arguments nodes);
void after(Node& self, Arguments nodes);
void replace_with(Node& self, Arguments nodes);
void remove_from_parent(Node& self);

/// `where` is "beforebegin", "afterbegin", "beforeend" or "afterend". Null if there is no such place.
Owned insert_adjacent(xmlNode* element, std::string_view where, const NodeRef& node);

} // namespace zou::dom
