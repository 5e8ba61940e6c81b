// Checking a document against a DTD or a schema, and XInclude.
#pragma once

#include "ext/dom/objects.h"

namespace zou::dom {

bool validate_by_dtd(Node& self);
bool validate_by_schema_file(Node& self, Path file, int64_t flags);
bool validate_by_schema_text(Node& self, std::string_view text, int64_t flags);
bool validate_by_relax_ng_file(Node& self, Path file);
bool validate_by_relax_ng_text(Node& self, std::string_view text);
/// The number of substitutions, or -1 after an error. Nothing if there were none.
std::optional<int64_t> process_includes(Node& self, int64_t options);

} // namespace zou::dom
