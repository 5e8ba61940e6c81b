// From source text to a unit of PHP's opcodes.
#pragma once

#include "bytecode/unit.h"

#include <optional>
#include <string>
#include <vector>

namespace zou {

struct CompileSettings {
    bool starts_in_code = false; ///< As for `eval`, with no opening tag.
    bool skips_shebang = false;
    bool short_open_tag = true;
    bool compiles_assertions = true; ///< False when `zend.assertions` is -1.

    /// What `transcode_script` has done to the source, under `zend.multibyte`.
    enum class Transcoding : uint32_t { Off, Final, Provisional } transcoding = Transcoding::Off;
    int32_t bytes_added = 0;

    uint32_t first_anonymous_class = 0; ///< The number that ends its name.
};

struct CompileFailure {
    enum class Kind : uint8_t {
        ParseError,   ///< Thrown as that class.
        CompileError, ///< Thrown as that class.
        Fatal,        ///< E_COMPILE_ERROR
    };

    Kind kind;
    uint32_t line;
    std::string message;
};

struct CompileResult {
    /// Permanent. After a failure it holds only the path and the diagnostics that came before.
    const Unit* unit;
    std::optional<CompileFailure> failure;
};

/// Runs no user code and raises nothing: diagnostics are in the unit.
CompileResult compile(std::string_view source, std::string_view path, const CompileSettings& settings);

} // namespace zou
