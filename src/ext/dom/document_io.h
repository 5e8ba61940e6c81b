// Loading and saving a DOMDocument.
#pragma once

#include "ext/dom/objects.h"

namespace zou::dom {

bool load_xml_text(Node& self, std::string_view source, int64_t options);
bool load_xml_file(Node& self, Path file, int64_t options);
bool load_html_text(Node& self, std::string_view source, int64_t options);
bool load_html_file(Node& self, Path file, int64_t options);

Rc<String> save_xml_text(Node& self, Object* node, int64_t options);
std::optional<int64_t> save_xml_file(Node& self, Path file, int64_t options);
Rc<String> save_html_text(Node& self, Object* node);
std::optional<int64_t> save_html_file(Node& self, Path file);

} // namespace zou::dom
