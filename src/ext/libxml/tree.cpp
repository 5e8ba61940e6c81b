#include "ext/libxml/tree.h"

#include <libxml/entities.h>
#include <libxml/valid.h>

namespace zou::xml {

namespace {

/// Gives a shared namespace of `document` to each node of the tree whose own is not declared in the tree.
void share_outer_namespaces(xmlNode* root, Document* document) {
    static constinit uintptr_t walks = 0;
    void* const is_inner = reinterpret_cast<void*>(++walks);
    const xmlNs* latest = nullptr;
    xmlNs* replacement = nullptr;
    for (xmlNode* node = root; node; node = next_with_attributes(root, node)) {
        for (xmlNs* declaration : declarations_of(node)) declaration->_private = is_inner;
        const xmlNs* space = namespace_of(node);
        if (!space || space->_private == is_inner) continue;
        if (document && space != std::exchange(latest, space))
            replacement = shared_namespace(*document, space->prefix, space->href);
        node->ns = replacement;
    }
}

void note_change_in(xmlNode* parent) {
    if (Document* document = document_of(parent)) document->note_change();
}

/// A parser's strings belong to the dictionary of their document.
void own_string(const xmlChar*& text, xmlDict* dictionary) {
    if (text && dictionary && xmlDictOwns(dictionary, text) == 1) text = xmlStrdup(text);
}

void change_content(xmlNode* node, FunctionRef<void()> change) {
    const bool is_id = is_attribute(node) && as_attribute(node)->atype == XML_ATTRIBUTE_ID;
    if (is_id) forget_id(as_attribute(node));
    const uint64_t version = node->doc ? document_of(node)->version : 0;
    const bool keeps_lists = is_attribute(node) && node->doc && !anchor_of(node);
    if (owns_children(node)) discard_children(node);
    change();
    // No list can show the children of an attribute that PHP does not refer to.
    if (keeps_lists) document_of(node)->version = version;
    if (is_id) register_id(as_attribute(node));
}

} // namespace

xmlNode* next_with_attributes(const xmlNode* root, const xmlNode* node, bool descends) {
    if (descends && is_element(node) && node->properties) return as_node(node->properties);
    if (descends && owns_children(node) && node->children) return node->children;
    for (; node != root; node = node->parent) {
        if (node->next) return node->next;
        if (is_attribute(node) && node->parent->children) return node->parent->children;
    }
    return nullptr;
}

bool is_inclusive_ancestor(const xmlNode* ancestor, const xmlNode* node) {
    if (!ancestor->children && !(is_element(ancestor) && ancestor->properties)) return ancestor == node;
    while (node && node != ancestor) node = node->parent;
    return node != nullptr;
}

xmlNode* root_of(xmlNode* node) {
    while (node->parent) node = node->parent;
    return node;
}

void check_depth(const xmlNode* root) {
    constexpr int deepest = 10'000;
    int depth = 0;
    for (const xmlNode* node = root;;) {
        if (owns_children(node) && node->children) {
            if (++depth > deepest) throw_error("Maximum nesting depth of {} reached in the document", deepest);
            node = node->children;
            continue;
        }
        for (; node != root && !node->next; node = node->parent) --depth;
        if (node == root) return;
        node = node->next;
    }
}

Rc<String> qualified_name(const xmlChar* prefix, const xmlChar* local_name) {
    return prefix ? String::make(fmt::format("{}:{}", view(prefix), view(local_name))) : string_of(local_name);
}

Rc<String> text_content(const xmlNode* node) {
    const bool is_simple = (is_element(node) || is_attribute(node)) && node->children == node->last;
    if (is_simple && !node->children) return String::empty();
    const xmlNode* only = is_simple ? node->children : node;
    return is_text(only) ? string_of(only->content) : Text(xmlNodeGetContent(node)).string();
}

xmlNs* shared_namespace(Document& document, const xmlChar* prefix, const xmlChar* uri) {
    auto& space = document.namespaces[fmt::format("{} {}", view(prefix), view(uri))];
    if (!space) {
        // The prefix comes afterwards, since libxml2 refuses to make the namespace of `xml`.
        space.reset(xmlNewNs(nullptr, uri, nullptr));
        space->prefix = xmlStrdup(prefix);
    }
    return space.get();
}

void remove_declaration(xmlNode* element, xmlNs* declaration, bool clears_users) {
    xmlNs** place = &element->nsDef;
    while (*place != declaration) place = &(*place)->next;
    *place = declaration->next;
    xmlNs* replacement =
        clears_users ? nullptr : shared_namespace(*document_of(element), declaration->prefix, declaration->href);
    for (xmlNode* node = element; node; node = next_with_attributes(element, node)) {
        if (namespace_of(node) == declaration) node->ns = replacement;
    }
    xmlFreeNs(declaration);
    if (clears_users) note_change_in(element);
}

void declare_missing_namespaces(xmlNode* element) {
    if (!is_element(element) || !element->doc || document_of(element)->settings.is_modern) return;
    // libxml2 refuses to do this in an HTML document.
    const xmlElementType type = std::exchange(element->doc->type, XML_DOCUMENT_NODE);
    xmlReconciliateNs(element->doc, element);
    element->doc->type = type;
}

void detach(xmlNode* node) {
    if (!node->parent) return;
    KeepingNodes::keep(node);
    is_attribute(node) ? forget_id(as_attribute(node)) : note_change_in(node);
    xmlUnlinkNode(node);
    share_outer_namespaces(node, document_of(node));
}

void discard(xmlNode* node) { detach(NodeRef(node)); }

void discard_children(xmlNode* node) {
    while (node->children) discard(node->children);
}

void link(xmlNode* parent, xmlNode* node, xmlNode* next) {
    const bool is_child = !is_attribute(node);
    xmlNode*& first = is_child ? parent->children : reinterpret_cast<xmlNode*&>(parent->properties);
    xmlNode* previous = next ? next->prev : is_child ? parent->last : first;
    while (!next && previous && previous->next) previous = previous->next;
    node->parent = parent;
    node->prev = previous;
    node->next = next;
    (previous ? previous->next : first) = node;
    if (next) next->prev = node;
    if (!is_child) return;
    if (!next) parent->last = node;
    note_change_in(parent);
    if (node->type != XML_DTD_NODE) return;
    document_of(node)->document_types.insert(reinterpret_cast<xmlDtd*>(node));
    if (is_document(parent)) parent->doc->intSubset = reinterpret_cast<xmlDtd*>(node);
}

void move_to_document(xmlNode* root, xmlDoc* document) {
    if (root->doc == document) return;
    const NodeRef old_document = root->doc;
    xmlDict* dictionary = root->doc ? root->doc->dict : nullptr;
    share_outer_namespaces(root, document_of(as_node(document)));
    for (xmlNode* node = root; node; node = next_with_attributes(root, node)) {
        if (is_attribute(node)) forget_id(as_attribute(node));
        free_template_content(node);
        node->doc = document;
        own_string(node->name, dictionary);
        if (node->type == XML_ENTITY_REF_NODE) {
            node->children = node->last = as_node(xmlGetDocEntity(document, node->name));
            node->content = nullptr;
        } else if (!owns_children(node) && node->type != XML_DTD_NODE) {
            own_string(const_cast<const xmlChar*&>(node->content), dictionary);
        }
        follow_document(node);
    }
}

xmlNode* make_text(xmlDoc* document, std::string_view text) {
    return xmlNewDocTextLen(document, bytes(text), length_of(text));
}

void set_text(xmlNode* node, std::string_view text) {
    change_content(node, [&] {
        owns_children(node) ? link(node, make_text(node->doc, text))
                            : xmlNodeSetContentLen(node, bytes(text), length_of(text));
    });
}

void set_text_with_references(xmlNode* node, std::string_view text) {
    guarded([&] {
        change_content(node, [&] {
            if (!text.empty() || !owns_children(node)) xmlNodeSetContentLen(node, bytes(text), length_of(text));
        });
        note_change_in(node);
        return true;
    });
}

xmlNode* set_attribute(xmlNode* element, xmlNs* space, const xmlChar* name, std::string_view value) {
    xmlNode* attribute = find_attribute(element, name, space ? space->href : nullptr);
    if (!attribute) return as_node(xmlNewNsProp(element, space, name, bytes(value)));
    attribute->ns = space;
    set_text(attribute, value);
    return attribute;
}

xmlNode* find_attribute(const xmlNode* element, const xmlChar* name, const xmlChar* uri) {
    for (xmlNode* attribute : attributes_of(element)) {
        if (xmlStrEqual(attribute->name, name) && xmlStrEqual(uri_of(attribute), uri)) return attribute;
    }
    return nullptr;
}

void register_id(xmlAttr* attribute) {
    const Rc<String> value = text_content(as_node(attribute));
    if (attribute->doc && !xmlGetID(attribute->doc, bytes(value)))
        xmlAddID(nullptr, attribute->doc, bytes(value), attribute);
    attribute->atype = XML_ATTRIBUTE_ID;
}

void forget_id(xmlAttr* attribute) {
    if (attribute->atype != XML_ATTRIBUTE_ID) return;
    auto* table = static_cast<xmlHashTable*>(attribute->doc ? attribute->doc->ids : nullptr);
    if (table && xmlRemoveID(attribute->doc, attribute) != 0) {
        // libxml2 looks for the entry under the attribute's value, which a change to its text may have outdated.
        const xmlHashScanner clear = [](void* entry, void* attribute, const xmlChar*) {
            if (static_cast<xmlID*>(entry)->attr == attribute) static_cast<xmlID*>(entry)->attr = nullptr;
        };
        xmlHashScan(table, clear, attribute);
    }
    attribute->atype = {};
}

bool has_qualified_name(const xmlNode* node, std::string_view name) {
    const std::string_view prefix = view(prefix_of(node));
    if (prefix.empty()) return name == view(node->name);
    return name.starts_with(prefix) && name.substr(prefix.size()).starts_with(':') &&
           name.substr(prefix.size() + 1) == view(node->name);
}

} // namespace zou::xml
