// From source text to a syntax tree.
#pragma once

#include "syntax/ast.h"
#include "syntax/diagnostics.h"
#include "syntax/lexer.h"

namespace zou::syntax {

struct ParsedSource {
    Node* statements; ///< A Block, whose `end_line` is the last line of the source.
    /// The offsets of the keywords that served as plain identifiers, as in `Foo::list`.
    std::vector<uint32_t> keywords_as_identifiers;
};

/// Throws `SourceError`. The tree does not refer to `source`.
ParsedSource parse(std::string_view source, const SourceOptions& options, Tree& tree,
                   std::vector<Diagnostic>& diagnostics);

} // namespace zou::syntax
