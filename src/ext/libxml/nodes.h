// How long libxml2's nodes live.
//
// A node that PHP refers to has an `Anchor`, which keeps the node and its document alive. A tree outside its document
// lasts while its root has an anchor; when it is freed, anchored nodes in it become trees of their own.
#pragma once

#include "ext/libxml/library.h"

#include <map>
#include <set>
#include <vector>

namespace zou::xml {

struct Document;

struct Anchor {
    xmlNode* node = nullptr;      ///< Null once libxml2 has freed it, as XInclude does.
    Document* document = nullptr; ///< The anchor owns a count of it. Null for a document, and for a node of none.
    Object* dom_object = nullptr; ///< The one object that stands for the node, while it lives.
    uint32_t count = 0;
};

/// Owns a count of a node's anchor, or is empty.
class NodeRef {
public:
    NodeRef() = default;
    NodeRef(xmlNode* node);
    NodeRef(xmlDoc* document) : NodeRef(reinterpret_cast<xmlNode*>(document)) {}
    NodeRef(xmlAttr* attribute) : NodeRef(reinterpret_cast<xmlNode*>(attribute)) {}
    NodeRef(const NodeRef& other) : anchor_(other.anchor_) {
        if (anchor_) ++anchor_->count;
    }
    NodeRef& operator=(NodeRef other) noexcept {
        std::swap(anchor_, other.anchor_);
        return *this;
    }
    ~NodeRef();

    xmlNode* get() const { return anchor_ ? anchor_->node : nullptr; }
    xmlNode* operator->() const { return get(); }
    operator xmlNode*() const { return get(); }
    Anchor* anchor() const { return anchor_; }

private:
    Anchor* anchor_ = nullptr;
};

/// What a program has set on a DOMDocument.
struct DocumentSettings {
    bool formats_output = false, validates_on_parse = false, resolves_externals = false, preserves_white_space = true;
    bool substitutes_entities = false, is_strict = true, recovers = false;
    bool is_modern = false;  ///< Its objects are those of the namespace Dom.
    bool has_quirks = false; ///< It is HTML with an old document type, or with none.
    std::map<const Class*, Class*> node_classes;
};

struct Document : Anchor {
    DocumentSettings settings;
    bool has_had_objects = false; ///< Of DOM.
    /// Changes whenever a child is added to or removed from any of its nodes. No two documents share a value.
    uint64_t version = 0;
    /// See `shared_namespace`. By prefix and URI.
    std::map<std::string, Handle<xmlNs, xmlFreeNs>> namespaces;
    /// Those that have been outside the tree. They last as long as the document, since entity references point into
    /// them.
    std::set<xmlDtd*> document_types;
    /// The fragment of each `template` element. It names the element as its parent, and PHP never refers into it.
    std::map<const xmlNode*, xmlNode*> template_contents;

    void note_change();
};

inline xmlNode* as_node(auto* node) { return reinterpret_cast<xmlNode*>(node); }
inline xmlAttr* as_attribute(xmlNode* node) { return reinterpret_cast<xmlAttr*>(node); }
inline bool is_document(const xmlNode* node) {
    return node->type == XML_DOCUMENT_NODE || node->type == XML_HTML_DOCUMENT_NODE;
}
inline bool is_element(const xmlNode* node) { return node && node->type == XML_ELEMENT_NODE; }
inline bool is_attribute(const xmlNode* node) { return node->type == XML_ATTRIBUTE_NODE; }
inline bool is_text(const xmlNode* node) { return node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE; }

inline Anchor* anchor_of(const xmlNode* node) { return static_cast<Anchor*>(node->_private); }
/// Null for a node of no document.
inline Document* document_of(const xmlNode* node) {
    return node->doc ? static_cast<Document*>(anchor_of(as_node(node->doc))) : nullptr;
}

/// Makes the anchor of a node, if it has one, keep the document that the node now belongs to.
void follow_document(xmlNode* node);
/// Null if the node has none.
xmlNode* template_content(const xmlNode* node);
xmlNode* ensure_template_content(xmlNode* element);
void free_template_content(const xmlNode* node);
/// Installs the hook through which anchors learn of freed nodes, once for the process.
void watch_freed_nodes();
/// Lets the collector know that libxml2 has built a tree from so much text.
void note_parsed_bytes(size_t bytes);

/// While it lasts, nodes that are taken out of their trees are not freed: libxml2 holds some, and calls PHP code.
class KeepingNodes {
public:
    KeepingNodes();
    KeepingNodes(const KeepingNodes&) = delete;
    ~KeepingNodes();

    /// Does nothing unless there is an instance.
    static void keep(xmlNode* node);
};

} // namespace zou::xml
