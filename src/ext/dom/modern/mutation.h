// Changing the children of a node, by the rules of the DOM Standard.
#pragma once

#include "ext/dom/objects.h"

namespace zou::dom::modern {

/// Checks that the node may go in front of `next`, and moves it there.
void insert(xmlNode* parent, xmlNode* node, xmlNode* next);
void replace(xmlNode* parent, xmlNode* node, xmlNode* old);

Object* insert_before(Node& self, Object* node, Object* next);
inline Object* append_child(Node& self, Object* node) { return modern::insert_before(self, node, nullptr); }
Object* replace_child(Node& self, Object* node, Object* child);

void append(Node& self, Arguments nodes);
void prepend(Node& self, Arguments nodes);
void replace_children(Node& self, Arguments nodes);
void before(Node& self, Arguments nodes);
void after(Node& self, Arguments nodes);
void replace_with(Node& self, Arguments nodes);

} // namespace zou::dom::modern
