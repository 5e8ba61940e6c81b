#include "ext/libxml/nodes.h"

#include "ext/libxml/tree.h"
#include "value/interrupt.h"

#include <libxml/entities.h>
#include <libxml/globals.h>

namespace zou::xml {

namespace {

[[clang::no_destroy]] constinit std::vector<NodeRef> kept_nodes;
constinit uint32_t keepers = 0;

void free_document(Document* document) {
    auto* tree = reinterpret_cast<xmlDoc*>(document->node);
    tree->_private = nullptr;
    for (const auto& [element, content] : document->template_contents) xmlFreeNode(content);
    for (xmlDtd* type : document->document_types) {
        xmlUnlinkNode(as_node(type));
        xmlFreeDtd(type);
    }
    xmlFreeDoc(tree);
    delete document;
}

/// A notation is no node to libxml2, so DOM makes one in the shape of an entity.
void free_notation(xmlEntity* notation) {
    for (const xmlChar* text : {notation->name, notation->ExternalID, notation->SystemID}) free_bytes(text);
    delete notation;
}

void free_tree(xmlNode* root) {
    if (root->type == XML_NOTATION_NODE) return free_notation(reinterpret_cast<xmlEntity*>(root));
    if (root->type == XML_ENTITY_DECL) return; // One of libxml2's own, such as `amp`.
    if (root->type == XML_DTD_NODE && root->doc) {
        document_of(root)->document_types.insert(reinterpret_cast<xmlDtd*>(root));
        return;
    }
    for (xmlNode* node = next_with_attributes(root, root, true); node;) {
        xmlNode* visited = std::exchange(node, next_with_attributes(root, node, !anchor_of(node)));
        if (!anchor_of(visited) && visited->type != XML_DTD_NODE) continue;
        detach(visited);
        declare_missing_namespaces(visited);
    }
    xmlFreeNode(root);
}

void release(Anchor* anchor) {
    if (!anchor || --anchor->count != 0) return;
    xmlNode* node = anchor->node;
    if (node && is_document(node)) return free_document(static_cast<Document*>(anchor));
    if (node) node->_private = nullptr;
    if (node && !node->parent) free_tree(node);
    release(anchor->document);
    delete anchor;
}

} // namespace

NodeRef::NodeRef(xmlNode* node) {
    if (!node) return;
    anchor_ = anchor_of(node);
    if (!anchor_) {
        node->_private = anchor_ = is_document(node) ? new Document : new Anchor;
        anchor_->node = node;
        is_document(node) ? document_of(node)->note_change() : follow_document(node);
    }
    ++anchor_->count;
}

NodeRef::~NodeRef() { release(anchor_); }

void Document::note_change() {
    static constinit uint64_t latest = 0;
    version = ++latest;
}

void follow_document(xmlNode* node) {
    Anchor* anchor = anchor_of(node);
    if (!anchor) return;
    Document* document = document_of(node);
    if (document) ++document->count;
    release(std::exchange(anchor->document, document));
}

xmlNode* template_content(const xmlNode* node) {
    const Document* document = is_element(node) ? document_of(node) : nullptr;
    if (!document) return nullptr;
    const auto found = document->template_contents.find(node);
    return found == document->template_contents.end() ? nullptr : found->second;
}

xmlNode* ensure_template_content(xmlNode* element) {
    xmlNode*& content = document_of(element)->template_contents[element];
    if (!content) content = xmlNewDocFragment(element->doc);
    content->parent = element;
    return content;
}

void free_template_content(const xmlNode* node) {
    xmlNode* content = template_content(node);
    if (!content) return;
    document_of(node)->template_contents.erase(node);
    // Freeing one comes back here for the templates in it, which wait their turn so that the stack stays flat.
    [[clang::no_destroy]] static constinit std::vector<xmlNode*> waiting;
    waiting.push_back(content);
    if (waiting.size() > 1) return;
    for (size_t done = 0; done < waiting.size();) xmlFreeNode(waiting[done++]);
    waiting.clear();
}

void watch_freed_nodes() {
    xmlDeregisterNodeDefault([](xmlNode* node) {
        if (Anchor* anchor = anchor_of(node)) anchor->node = nullptr;
        if (is_attribute(node) && document_of(node)) forget_id(as_attribute(node));
        free_template_content(node);
    });
}

void note_parsed_bytes(size_t bytes) {
    // A tree takes about ten times the size of its text. As in PHP, that does not count against `memory_limit`.
    static constinit size_t since_collection = 0;
    since_collection += 10 * bytes;
    if (since_collection < std::max(size_t{64} << 20, 4 * heap::reserved_bytes())) return;
    since_collection = 0;
    interrupts.raise(Interrupt::CollectCycles);
}

KeepingNodes::KeepingNodes() { ++keepers; }

KeepingNodes::~KeepingNodes() {
    if (--keepers == 0) kept_nodes.clear();
}

void KeepingNodes::keep(xmlNode* node) {
    if (keepers) kept_nodes.emplace_back(node);
}

} // namespace zou::xml
