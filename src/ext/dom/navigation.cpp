#include "ext/dom/navigation.h"

#include "ext/dom/modern/model.h"

#include "ext/dom/children.h"

#include <libxml/entities.h>

namespace zou::dom {

namespace {

xmlNode* element_back_from(xmlNode* node) {
    while (node && !is_element(node)) node = node->prev;
    return node;
}

} // namespace

xmlNode* first_child(xmlNode* node) {
    if (node->type == XML_ENTITY_REF_NODE) return as_node(xmlGetDocEntity(node->doc, node->name));
    return may_have_children(node) ? node->children : nullptr;
}

xmlNode* last_child(xmlNode* node) {
    return node->type == XML_ENTITY_REF_NODE || !may_have_children(node) ? first_child(node) : node->last;
}

xmlNode* last_element_child(xmlNode* node) { return element_back_from(node->last); }
xmlNode* previous_element_sibling(xmlNode* node) { return element_back_from(node->prev); }

int64_t child_element_count(xmlNode* node) {
    int64_t count = 0;
    for (const xmlNode* child : children_of(node)) count += is_element(child);
    return count;
}

Rc<String> node_name(xmlNode* node) {
    switch (node->type) {
    case XML_TEXT_NODE: return "#text"_s;
    case XML_CDATA_SECTION_NODE: return "#cdata-section"_s;
    case XML_COMMENT_NODE: return "#comment"_s;
    case XML_DOCUMENT_NODE:
    case XML_HTML_DOCUMENT_NODE: return "#document"_s;
    case XML_DOCUMENT_FRAG_NODE: return "#document-fragment"_s;
    default: break;
    }
    if (!modern::ignores_case(node)) return qualified_name(node);
    std::string name(qualified_name(node)->view());
    for (char& c : name) c = to_upper(c);
    return String::make(name);
}

int64_t node_type(xmlNode* node) { return node->type == XML_DTD_NODE ? XML_DOCUMENT_TYPE_NODE : node->type; }

} // namespace zou::dom
