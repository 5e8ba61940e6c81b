// The methods of DOMNode and DOMDocumentFragment that other classes have too.
#pragma once

#include "ext/dom/objects.h"

namespace zou::dom {

bool has_feature(Object* self, std::string_view feature, std::string_view version);
Owned clone_node(Node& self, bool is_deep);
int64_t line_number(Node& self);
Owned node_path(Node& self);
bool has_attributes(Node& self);
bool has_child_nodes(Node& self);
void normalize_node(Node& self);
bool append_xml(Node& fragment, std::string_view text);
Rc<Object> root_node(Node& self, Array* options);

} // namespace zou::dom
