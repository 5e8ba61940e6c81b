// The text of a text, a comment or a processing instruction, counted in characters.
#pragma once

#include "ext/dom/objects.h"

namespace zou::dom {

int64_t data_length(xmlNode* node);
Rc<String> whole_text(xmlNode* node);

Owned substring_data(Node& self, int64_t offset, int64_t count);
bool replace_data(Node& self, int64_t offset, int64_t count, std::string_view data);
inline bool insert_data(Node& self, int64_t offset, std::string_view data) {
    return replace_data(self, offset, 0, data);
}
inline bool delete_data(Node& self, int64_t offset, int64_t count) { return replace_data(self, offset, count, ""); }
bool append_data(Node& self, std::string_view data);
Owned split_text(Node& self, int64_t offset);

} // namespace zou::dom
