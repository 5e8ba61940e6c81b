#include "ext/tokenizer/highlighting.h"

#include "runtime/builtin.h"
#include "runtime/include_path.h"
#include "runtime/output.h"
#include "runtime/settings.h"
#include "syntax/lexer.h"

namespace zou {

namespace {

using namespace syntax;

Lexer lexer_for(std::string_view source, bool skips_shebang) {
    return {source, {.skips_shebang = skips_shebang, .short_open_tag = setting_flag("short_open_tag")}};
}

/// The setting that holds the token's colour.
std::string_view colour_of(TokenKind kind) {
    switch (kind) {
    case T_INLINE_HTML: return "highlight.html";
    case T_COMMENT:
    case T_DOC_COMMENT: return "highlight.comment";
    case '"':
    case T_ENCAPSED_AND_WHITESPACE:
    case T_CONSTANT_ENCAPSED_STRING: return "highlight.string";
    default:
        const bool has_value = kind >= T_LNUMBER && kind <= T_NUM_STRING, is_magic = kind >= T_LINE && kind <= T_NS_C;
        return has_value || is_magic || (kind >= T_OPEN_TAG && kind <= T_CLOSE_TAG) ? "highlight.default"
                                                                                    : "highlight.keyword";
    }
}

void append_as_html(StringBuilder& out, std::string_view text) {
    for (const char& c : text)
        out += c == '<'    ? "&lt;"
               : c == '>'  ? "&gt;"
               : c == '&'  ? "&amp;"
               : c == '\t' ? "    "
                           : std::string_view(&c, 1);
}

Owned highlight(std::string_view source, bool returns) {
    Rc<String> html = highlighted_source(source, false);
    if (returns) return html;
    write_output(html->view());
    return true;
}

std::optional<std::string> read_source(Path path) {
    if (path.empty()) throw_value_error("Path must not be empty");
    const std::optional<std::string> found = resolve_include_path(path);
    std::optional<std::string> source = read_file(found.value_or(std::string(path)));
    if (!source)
        warning("{}({}): Failed to open stream: {}", request.frame->function->name->view(), path.c_str(),
                std::strerror(errno));
    return source;
}

Owned highlight_file(Path path, bool returns) {
    if (const std::optional<std::string> source = read_source(path)) return highlight(*source, returns);
    function_warning("Failed opening '{}' for highlighting", path.c_str());
    return false;
}

Rc<String> strip_whitespace(Path path) { return stripped_source(read_source(path).value_or(""), false); }

constexpr BuiltinFunction functions[] = {
    function<highlight_file>("highlight_file(string $filename, bool $return = false): string|bool"),
    alias("show_source", "highlight_file"),
    function<strip_whitespace>("php_strip_whitespace(string $filename): string"),
    function<highlight>("highlight_string(string $string, bool $return = false): string|true"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

Rc<String> highlighted_source(std::string_view source, bool skips_shebang) {
    const std::string_view plain = colour_of(T_INLINE_HTML);
    std::string_view colour = plain;
    StringBuilder out;
    out += fmt::format("<pre><code style=\"color: {}\">", setting_text(plain));
    Lexer lexer = lexer_for(source, skips_shebang);
    for (Token token = lexer.next();; token = lexer.next()) {
        const std::string_view next = token.kind == T_WHITESPACE ? colour
                                      : token.kind == T_END      ? plain
                                                                 : colour_of(token.kind);
        if (next != colour && colour != plain) out += "</span>";
        if (next != colour && next != plain) out += fmt::format("<span style=\"color: {}\">", setting_text(next));
        colour = next;
        if (token.kind == T_END) break;
        append_as_html(out, token.text());
    }
    out += "</code></pre>";
    return out.finish();
}

Rc<String> stripped_source(std::string_view source, bool skips_shebang) {
    StringBuilder out;
    Lexer lexer = lexer_for(source, skips_shebang);
    bool follows_space = false;
    for (Token token = lexer.next(); token.kind != T_END; token = lexer.next()) {
        if (token.kind == T_COMMENT || token.kind == T_DOC_COMMENT) continue;
        const bool is_space = token.kind == T_WHITESPACE;
        if (!is_space || !follows_space) out += is_space ? " " : token.text();
        follows_space = is_space;
        if (token.kind != T_END_HEREDOC) continue;
        if (const Token next = lexer.next(); next.kind != T_WHITESPACE) out += next.text();
        out += '\n';
        follows_space = true;
    }
    return out.finish();
}

} // namespace zou
