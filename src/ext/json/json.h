// Reading and writing JSON.
#pragma once

#include "value/string.h"

namespace zou::json {

enum class Error {
    None,
    Depth,
    StateMismatch,
    ControlCharacter,
    Syntax,
    Utf8,
    Recursion,
    InfOrNan,
    UnsupportedType,
    InvalidPropertyName,
    Utf16,
    NonBackedEnum,
};

enum Flag : int64_t {
    ObjectAsArray = 1,
    BigIntAsString = 2,
    HexTag = 1,
    HexAmpersand = 2,
    HexApostrophe = 4,
    HexQuote = 8,
    ForceObject = 16,
    NumericCheck = 32,
    UnescapedSlashes = 64,
    PrettyPrint = 128,
    UnescapedUnicode = 256,
    PartialOutput = 512,
    PreserveZeroFraction = 1024,
    UnescapedLineTerminators = 2048,
    IgnoreInvalidUtf8 = 1 << 20,
    SubstituteInvalidUtf8 = 1 << 21,
    ThrowOnError = 1 << 22,
};

/// The control characters that have an escape of one letter, and those letters.
constexpr std::string_view escaped_bytes = "\"\\/\b\f\n\r\t", escape_letters = "\"\\/bfnrt";

Error encode(StringBuilder& out, Value value, int64_t flags, int64_t most_depth);
Error decode(Owned& result, const String* text, int64_t flags, int64_t most_depth);

} // namespace zou::json
