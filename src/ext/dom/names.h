// Checking names, and declaring the namespaces that nodes use.
#pragma once

#include "ext/dom/objects.h"

namespace zou::dom {

inline bool is_valid_name(std::string_view name) { return xmlValidateName(bytes(name), 0) == 0; }

struct QualifiedName {
    Text prefix, local_name;

    explicit QualifiedName(std::string_view name);
};

/// What is wrong with the name for a node that has a namespace, or has none.
Fault check_qualified_name(std::string_view name, bool has_namespace);
/// Whether the prefix may stand for the URI: `xml` and `xmlns` are reserved.
bool may_bind(std::string_view prefix, std::string_view uri);

/// The declaration on the element itself. A null or empty prefix means the default namespace.
xmlNs* find_declaration(const xmlNode* element, const xmlChar* prefix);
/// Declares a namespace on the element, with a made-up prefix if the element has declared that one already.
xmlNs* declare_namespace(xmlNode* element, const xmlChar* prefix, const xmlChar* uri);
/// For a node that has just been put in a tree: drops the declarations that are in scope there, and adds those that are
/// not.
void reconcile_namespaces(xmlNode* node);

} // namespace zou::dom
