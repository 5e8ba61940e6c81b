// What a document type, an entity or a notation says of itself.
#pragma once

#include "ext/dom/objects.h"

#include <libxml/entities.h>

namespace zou::dom {

/// `Declaration` is `xmlDtd`, or `xmlEntity` for a notation.
template <class Declaration> Rc<String> public_id(xmlNode* node) {
    return string_of(reinterpret_cast<Declaration*>(node)->ExternalID);
}
template <class Declaration> Rc<String> system_id(xmlNode* node) {
    return string_of(reinterpret_cast<Declaration*>(node)->SystemID);
}
Owned internal_subset(xmlNode* type);

/// Null unless the entity is unparsed.
template <auto field> const xmlChar* of_unparsed_entity(xmlNode* node) {
    const auto* entity = reinterpret_cast<xmlEntity*>(node);
    return node->type == XML_ENTITY_DECL && entity->etype == XML_EXTERNAL_GENERAL_UNPARSED_ENTITY ? entity->*field
                                                                                                  : nullptr;
}

inline constexpr Accessor notation_accessors[] = {
    {"virtual string $publicId", get<public_id<xmlEntity>>},
    {"virtual string $systemId", get<system_id<xmlEntity>>},
};

} // namespace zou::dom
