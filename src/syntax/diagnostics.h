// What can be wrong with source text.
#pragma once

#include <cstdint>
#include <string>

namespace zou::syntax {

/// Thrown to give up on a source.
struct SourceError {
    enum class Kind : uint8_t { Parse, Compile, Fatal };

    Kind kind;
    uint32_t line;
    std::string message;
};

struct Diagnostic {
    /// PHP's E_* values.
    enum class Level : int32_t { Warning = 2, CompileWarning = 128, Deprecated = 8192 };

    Level level;
    uint32_t line;
    std::string message;
};

} // namespace zou::syntax
