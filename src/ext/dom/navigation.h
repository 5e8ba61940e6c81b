// What several classes of nodes tell about a node and its neighbours.
#pragma once

#include "ext/dom/objects.h"

namespace zou::dom {

inline xmlNode* parent_node(xmlNode* node) { return node->parent; }
inline xmlNode* parent_element(xmlNode* node) { return is_element(node->parent) ? node->parent : nullptr; }
xmlNode* first_child(xmlNode* node);
xmlNode* last_child(xmlNode* node);
inline xmlNode* previous_sibling(xmlNode* node) { return node->prev; }
inline xmlNode* next_sibling(xmlNode* node) { return node->next; }
inline xmlNode* owner_document(xmlNode* node) { return is_document(node) ? nullptr : as_node(node->doc); }
inline bool is_connected(xmlNode* node) { return is_document(root_of(node)); }

inline xmlNode* first_element_child(xmlNode* node) { return element_from(node->children); }
xmlNode* last_element_child(xmlNode* node);
inline xmlNode* next_element_sibling(xmlNode* node) { return element_from(node->next); }
xmlNode* previous_element_sibling(xmlNode* node);
int64_t child_element_count(xmlNode* node);

inline const xmlChar* plain_name(xmlNode* node) { return node->name; }
Rc<String> node_name(xmlNode* node);
int64_t node_type(xmlNode* node);
inline Owned base_uri(xmlNode* node) { return Text(xmlNodeGetBase(node->doc, node)).string_or_null(); }

} // namespace zou::dom
