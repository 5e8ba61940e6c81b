// The JSON functions, and their errors.
#include "ext/json/json.h"
#include "runtime/builtin.h"

namespace zou::json {

namespace {

constexpr const char* messages[] = {
    "No error",
    "Maximum stack depth exceeded",
    "State mismatch (invalid or malformed JSON)",
    "Control character error, possibly incorrectly encoded",
    "Syntax error",
    "Malformed UTF-8 characters, possibly incorrectly encoded",
    "Recursion detected",
    "Inf and NaN cannot be JSON encoded",
    "Type is not supported",
    "The decoded property name is invalid",
    "Single unpaired UTF-16 surrogate in unicode escape",
    "Non-backed enums have no default serialization",
};

struct LastError {
    int64_t code = 0;
};
constexpr RequestLocal<LastError> last_error;

void report(Error error, bool throws) {
    const auto code = static_cast<int64_t>(error);
    if (!throws) last_error->code = code;
    if (throws && code) throw_new("JsonException", messages[code], code);
}

Rc<String> json_encode(Value value, int64_t flags, int64_t depth) {
    StringBuilder out;
    const Error error = encode(out, value, flags, depth);
    report(error, (flags & ThrowOnError) && !(flags & PartialOutput));
    return error == Error::None || (flags & PartialOutput) ? out.finish() : nullptr;
}

Owned read(String* text, int64_t flags, int64_t depth, uint32_t depth_argument) {
    if (text->size() > 0 && depth <= 0) throw_argument_error(depth_argument, "must be greater than 0");
    if (text->size() > 0 && depth > INT32_MAX) throw_argument_error(depth_argument, "must be less than {}", INT32_MAX);
    Owned result;
    report(decode(result, text, flags, depth), flags & ThrowOnError);
    return result;
}

Owned json_decode(String* text, std::optional<bool> associative, int64_t depth, int64_t flags) {
    return read(text, associative ? (flags & ~ObjectAsArray) | *associative : flags, depth, 3);
}

bool json_validate(String* text, int64_t depth, int64_t flags) {
    if (flags & ~IgnoreInvalidUtf8)
        throw_argument_error(3, "must be a valid flag (allowed flags: JSON_INVALID_UTF8_IGNORE)");
    read(text, flags | ObjectAsArray, depth, 2);
    return last_error->code == 0;
}

int64_t json_last_error() { return last_error->code; }
Rc<String> json_last_error_msg() { return String::make(messages[last_error->code]); }

constexpr BuiltinFunction functions[] = {
    function<json_encode>("json_encode(mixed $value, int $flags = 0, int $depth = 512): string|false").repeatable(),
    function<json_decode>(
        "json_decode(string $json, ?bool $associative = null, int $depth = 512, int $flags = 0): mixed"),
    function<json_validate>("json_validate(string $json, int $depth = 512, int $flags = 0): bool"),
    function<json_last_error>("json_last_error(): int").repeatable(),
    function<json_last_error_msg>("json_last_error_msg(): string"),
};
constexpr BuiltinFunction serializable_methods[] = {
    abstract_method("jsonSerialize(): tentative mixed"),
};
constexpr BuiltinClass classes[] = {
    BuiltinClass("interface JsonSerializable").with(serializable_methods),
    BuiltinClass("class JsonException extends Exception"),
};
constexpr BuiltinConstant constants[] = {
    constant("JSON_HEX_TAG", 1),
    constant("JSON_HEX_AMP", 2),
    constant("JSON_HEX_APOS", 4),
    constant("JSON_HEX_QUOT", 8),
    constant("JSON_FORCE_OBJECT", 16),
    constant("JSON_NUMERIC_CHECK", 32),
    constant("JSON_UNESCAPED_SLASHES", 64),
    constant("JSON_PRETTY_PRINT", 128),
    constant("JSON_UNESCAPED_UNICODE", 256),
    constant("JSON_PARTIAL_OUTPUT_ON_ERROR", 512),
    constant("JSON_PRESERVE_ZERO_FRACTION", 1024),
    constant("JSON_UNESCAPED_LINE_TERMINATORS", 2048),
    constant("JSON_OBJECT_AS_ARRAY", 1),
    constant("JSON_BIGINT_AS_STRING", 2),
    constant("JSON_INVALID_UTF8_IGNORE", 1048576),
    constant("JSON_INVALID_UTF8_SUBSTITUTE", 2097152),
    constant("JSON_THROW_ON_ERROR", 4194304),
    constant("JSON_ERROR_NONE", 0),
    constant("JSON_ERROR_DEPTH", 1),
    constant("JSON_ERROR_STATE_MISMATCH", 2),
    constant("JSON_ERROR_CTRL_CHAR", 3),
    constant("JSON_ERROR_SYNTAX", 4),
    constant("JSON_ERROR_UTF8", 5),
    constant("JSON_ERROR_RECURSION", 6),
    constant("JSON_ERROR_INF_OR_NAN", 7),
    constant("JSON_ERROR_UNSUPPORTED_TYPE", 8),
    constant("JSON_ERROR_INVALID_PROPERTY_NAME", 9),
    constant("JSON_ERROR_UTF16", 10),
    constant("JSON_ERROR_NON_BACKED_ENUM", 11),
};
ZOU_BUILTINS("json", .functions = functions, .classes = classes, .constants = constants);

} // namespace

} // namespace zou::json
