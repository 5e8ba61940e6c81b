// The tokens that the grammar sees.
#pragma once

#include "syntax/diagnostics.h"
#include "syntax/lexer.h"

namespace zou::syntax {

/// No white space, open tags or comments but doc comments; `?>` is `;` and `<?=` is `echo`.
struct TokenStream {
    std::vector<Token> tokens; ///< The last is T_END or T_ERROR.
    SourceError error;         ///< What T_ERROR stands for. It counts only if the parser gets that far.
};

/// A NUL must follow `source`.
TokenStream read_tokens(std::string_view source, const SourceOptions& options);

/// Finds the end of `__halt_compiler();`, after which a source holds data.
class HaltWatcher {
public:
    /// Takes each token but white space, comments and open tags, and tells whether it is the last.
    bool ends_code(TokenKind kind) {
        if (remaining_) return --remaining_ == 0;
        if (kind == T_HALT_COMPILER) remaining_ = 3;
        return false;
    }

private:
    int remaining_ = 0;
};

} // namespace zou::syntax
