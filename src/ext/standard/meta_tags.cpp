// The meta tags in the head of a page.
#include "ext/standard/streams/wrapper.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"

namespace zou {

namespace {

/// A word, a text in quotes with its opening quote, or one other byte.
std::string_view take_token(std::string_view& rest) {
    size_t size = 1;
    const bool is_quoted = rest[0] == '"' || rest[0] == '\'';
    if (is_quoted) {
        const char ends[] = {rest[0], '<', '>', '\0'};
        size = std::min(rest.find_first_of(ends, 1), rest.size());
    }
    while (is_alnum(rest[0]) && size < rest.size() && (is_alnum(rest[size]) || ByteSet("-_.:").has(rest[size]))) ++size;
    const std::string_view token = rest.substr(0, size);
    rest.remove_prefix(size + (is_quoted && size < rest.size() && rest[size] == token[0]));
    return token;
}

Rc<String> key_for(std::string_view name) {
    static constexpr ByteSet unsafe(".\\+*?[^]$() ");
    std::string key = to_lower(name);
    for (char& byte : key) byte = unsafe.has(byte) ? '_' : byte;
    return String::make(key);
}

ArrayRc read_meta_tags(std::string_view rest) {
    ArrayRc tags;
    std::optional<std::string_view> name, content, *awaited = nullptr;
    bool in_tag = false, in_meta = false;
    for (std::string_view previous; !rest.empty();) {
        const std::string_view token = take_token(rest);
        const bool is_word = is_alnum(token[0]), is_quoted = token[0] == '"' || token[0] == '\'';
        if (ByteSet("\r\n\t").has(token[0])) continue;
        if (is_word && previous == "<") {
            in_meta = equals_ignoring_case(token, "meta");
        } else if (is_word && previous == "/" && in_tag) {
            if (equals_ignoring_case(token, "head")) break;
        } else if ((is_word || is_quoted) && previous == "=" && awaited) {
            *std::exchange(awaited, nullptr) = token.substr(is_quoted);
        } else if (is_word && in_meta) {
            if (equals_ignoring_case(token, "name")) awaited = &name;
            if (equals_ignoring_case(token, "content")) awaited = &content;
        } else if (token == "<" || token == ">") {
            if (token == ">" && name) tags.set(key_for(*name), String::make(content.value_or("")));
            if (std::exchange(awaited, nullptr) || token == ">") name = content = std::nullopt;
            in_tag = token == "<";
            in_meta &= in_tag;
        }
        previous = token;
    }
    return tags;
}

Owned get_meta_tags(Path filename, bool uses_include_path) {
    const Rc<Resource> file = open_stream({std::string(filename), "rb", nullptr, uses_include_path});
    return file ? Owned(read_meta_tags(stream_of(file).read_rest()->view())) : false;
}

constexpr BuiltinFunction functions[] = {
    function<get_meta_tags>("get_meta_tags(string $filename, bool $use_include_path = false): array|false"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
