// What DOMDocument has in common with the documents of the namespace Dom.
#pragma once

#include "ext/dom/objects.h"

namespace zou::dom {

inline xmlNode* document_type(xmlNode* document) { return as_node(xmlGetIntSubset(document->doc)); }
inline const xmlChar* declared_encoding(xmlNode* document) { return document->doc->encoding; }
inline const xmlChar* declared_version(xmlNode* document) { return document->doc->version; }
inline bool is_standalone(xmlNode* document) { return document->doc->standalone > 0; }
void set_standalone(Object* document, Value value);
void set_encoding(xmlNode* document, std::string_view name);
/// libxml2's, from those of `saveXML` and from `formatOutput`.
int save_options(const xmlNode* document, int64_t options);

template <const xmlChar* xmlDoc::* field> void set_document_text(xmlNode* document, std::string_view text) {
    free_bytes(std::exchange(document->doc->*field, xmlStrdup(bytes(text))));
}

/// Until it has a document, an object has the defaults, which cannot be changed.
template <bool DocumentSettings::* setting> Owned get_setting(Object* document) {
    const xmlNode* node = document->native<Node>().get_if_alive();
    return node ? settings_of(node).*setting : DocumentSettings().*setting;
}
template <bool DocumentSettings::* setting> void set_setting(Object* document, Value value) {
    if (const xmlNode* node = document->native<Node>().get_if_alive())
        document_of(node)->settings.*setting = value.as_bool();
}

Rc<Object> create_comment(Node& self, std::string_view data);
Rc<Object> create_fragment(Node& self);
Rc<Object> create_text(Node& self, std::string_view data);
Owned create_entity_reference(Node& self, std::string_view name);
Rc<Object> element_by_id(Node& self, std::string_view id);
/// `root` is the class that `base` must descend from.
void register_class(xmlNode* document, Class* root, std::string_view base, String* derived);

} // namespace zou::dom
