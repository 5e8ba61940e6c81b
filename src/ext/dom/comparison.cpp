#include "ext/dom/comparison.h"

#include <libxml/entities.h>

#include <algorithm>

namespace zou::dom {

namespace {

/// Whether the lists have equal members, in any order.
template <class T> bool are_equal_sets(Siblings<T> left, Siblings<T> right, auto are_equal) {
    int64_t surplus = 0;
    for (const T* mine : left) {
        bool is_matched = false;
        for (const T* theirs : right) is_matched = is_matched || are_equal(mine, theirs);
        if (!is_matched) return false;
        ++surplus;
    }
    for ([[maybe_unused]] const T* theirs : right) --surplus;
    return surplus == 0;
}

bool have_equal_names(const xmlNode* left, const xmlNode* right) {
    return xmlStrEqual(left->name, right->name) && xmlStrEqual(uri_of(left), uri_of(right));
}

bool are_equal_attributes(const xmlNode* left, const xmlNode* right) {
    return have_equal_names(left, right) && text_content(left)->equals(text_content(right));
}

bool are_equal_declarations(const xmlNs* left, const xmlNs* right) {
    return xmlStrEqual(left->prefix, right->prefix) && xmlStrEqual(left->href, right->href);
}

template <class T> bool have_equal_identifiers(const xmlNode* left, const xmlNode* right) {
    const T *mine = reinterpret_cast<const T*>(left), *theirs = reinterpret_cast<const T*>(right);
    return have_equal_names(left, right) && xmlStrEqual(mine->ExternalID, theirs->ExternalID) &&
           xmlStrEqual(mine->SystemID, theirs->SystemID);
}

/// Their children aside.
bool are_alike(const xmlNode* left, const xmlNode* right) {
    if (left->type != right->type) return false;
    switch (left->type) {
    case XML_ELEMENT_NODE:
        return have_equal_names(left, right) && xmlStrEqual(prefix_of(left), prefix_of(right)) &&
               are_equal_sets(attributes_of(left), attributes_of(right), are_equal_attributes) &&
               are_equal_sets(declarations_of(left), declarations_of(right), are_equal_declarations);
    case XML_ATTRIBUTE_NODE: return are_equal_attributes(left, right);
    case XML_DTD_NODE: return have_equal_identifiers<xmlDtd>(left, right);
    case XML_ENTITY_DECL:
        return have_equal_identifiers<xmlEntity>(left, right) && xmlStrEqual(left->content, right->content);
    case XML_NOTATION_NODE: return have_equal_identifiers<xmlEntity>(left, right);
    case XML_ELEMENT_DECL:
    case XML_ENTITY_REF_NODE: return have_equal_names(left, right);
    case XML_PI_NODE: return have_equal_names(left, right) && xmlStrEqual(left->content, right->content);
    default: return owns_children(left) || xmlStrEqual(left->content, right->content);
    }
}

/// From the root down.
std::vector<const xmlNode*> path_to(const xmlNode* node) {
    std::vector<const xmlNode*> path;
    for (; node; node = node->parent) path.push_back(node);
    std::ranges::reverse(path);
    return path;
}

} // namespace

bool is_equal_node(Node& self, Object* other) {
    const xmlNode *root = self, *other_root = node_of(other);
    if (!other_root || is_attribute(root)) return other_root && are_alike(root, other_root);
    for (const xmlNode *left = root, *right = other_root; left;
         left = next_within(root, left), right = next_within(other_root, right)) {
        if (!are_alike(left, right) || (left != root && !left->next != !right->next)) return false;
        if (owns_children(left) && !left->children != !right->children) return false;
    }
    return true;
}

int64_t compare_document_position(Node& self, Object* other) {
    const std::vector<const xmlNode*> mine = path_to(self), theirs = path_to(node_of(other));
    if (mine[0] != theirs[0])
        return disconnected | implementation_specific | (theirs[0] < mine[0] ? preceding : following);
    const auto [my_branch, their_branch] = std::ranges::mismatch(mine, theirs);
    if (my_branch == mine.end()) return their_branch == theirs.end() ? 0 : contained | following;
    if (their_branch == theirs.end()) return containing | preceding;
    if (is_attribute(*my_branch) != is_attribute(*their_branch))
        return is_attribute(*my_branch) ? following : preceding;
    const xmlNode* sibling = *my_branch;
    while (sibling && sibling != *their_branch) sibling = sibling->next;
    return (sibling ? following : preceding) | (is_attribute(*my_branch) ? implementation_specific : int64_t{0});
}

} // namespace zou::dom
