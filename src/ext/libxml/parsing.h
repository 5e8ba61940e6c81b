// Reading documents and schemas.
#pragma once

#include "ext/libxml/nodes.h"

#include <libxml/relaxng.h>

namespace zou::xml {

struct Source {
    std::string_view text; ///< The document, or its URI.
    bool is_uri = false;
};

struct Parsing {
    int options = 0;
    bool is_html = false;
    /// As DOM does it: a message is one line that says where, and a text has the working directory as its base.
    bool is_for_dom = false;
    const char* encoding = nullptr; ///< Overrides what the document says.
    bool* was_opened = nullptr;     ///< Learns whether the source could be read at all.
};

/// Empty after warnings, if the document cannot be read or is not well formed.
NodeRef parse_document(Source source, const Parsing& parsing);

/// With a slash at its end.
std::string working_directory();
bool is_known_encoding(const char* name);

using RelaxNg = Handle<xmlRelaxNG, xmlRelaxNGFree>;
/// Null after warnings.
RelaxNg parse_relax_ng(Source source);

} // namespace zou::xml
