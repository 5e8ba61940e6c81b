// The lexer's tokens, for programs that read PHP.
#include "runtime/builtin.h"
#include "runtime/settings.h"
#include "syntax/parse.h"
#include "syntax/token_stream.h"

namespace zou {

namespace {

using namespace syntax;

constexpr int64_t token_parse = 1;

bool is_ignorable(int64_t kind) {
    return kind == T_WHITESPACE || kind == T_COMMENT || kind == T_DOC_COMMENT || kind == T_OPEN_TAG;
}

/// Throws what is wrong with the syntax. Gives the offsets of the keywords that are only identifiers.
std::vector<uint32_t> check_syntax(std::string_view source, const SourceOptions& options) {
    Tree tree;
    std::vector<Diagnostic> diagnostics;
    try {
        return parse(source, options, tree, diagnostics).keywords_as_identifiers;
    } catch (const SourceError& error) {
        Class* klass = builtin_class(error.kind == SourceError::Kind::Parse ? "ParseError" : "CompileError");
        Rc<Object> exception = make_exception(klass, error.message);
        write_property(exception, "file"_s, String::empty(), klass, false);
        write_property(exception, "line"_s, error.line, klass, false);
        throw_object(std::move(exception));
    }
}

template <class Visit> void for_each_token(String* source, int64_t flags, Visit visit) {
    const SourceOptions options{.short_open_tag = setting_flag("short_open_tag")};
    const std::vector<uint32_t> identifiers =
        flags & token_parse ? check_syntax(source->view(), options) : std::vector<uint32_t>();
    auto next_identifier = identifiers.begin();
    Lexer lexer(source->view(), options);
    HaltWatcher halt;
    for (Token token = lexer.next(); token.kind != T_END; token = lexer.next()) {
        if (next_identifier != identifiers.end() && *next_identifier == token.start - source->data()) {
            token.kind = T_STRING;
            ++next_identifier;
        }
        visit(token);
        if (!is_ignorable(token.kind) && halt.ends_code(token.kind))
            if (const Token rest = lexer.take_rest(); rest.size) visit(rest);
    }
}

/// Source text repeats itself, so recent short texts are shared rather than allocated again.
class TextCache {
public:
    String* get(std::string_view text) {
        if (text.size() == 1) return String::of_byte(static_cast<unsigned char>(text[0]));
        const size_t sample =
            text.empty() ? 0 : static_cast<unsigned char>(text[1]) * 31u + static_cast<unsigned char>(text.back());
        Rc<String>& recent = recent_[(sample * 7 + text.size()) % std::size(recent_)];
        if (!recent || recent->view() != text) recent = String::make(text);
        return recent;
    }

private:
    Rc<String> recent_[256];
};

ArrayRc token_get_all(String* source, int64_t flags) {
    ArrayRc tokens;
    TextCache texts;
    for_each_token(source, flags, [&](const Token& token) {
        String* text = texts.get(token.text());
        if (token.kind < T_ERROR) return void(tokens.append(text));
        const Value fields[] = {token.kind, text, token.line};
        tokens.append(ArrayRc::list_of(fields));
    });
    return tokens;
}

Rc<String> name_of_token(int64_t kind) { return String::make(token_name(kind).empty() ? "UNKNOWN" : token_name(kind)); }

enum TokenSlot : uint32_t { Id, Text, Line, Position };

ArrayRc tokenize(Class* klass, String* source, int64_t flags) {
    if (klass->is(modifier::is_abstract)) throw_error("Cannot instantiate abstract class {}", klass->display_name());
    ArrayRc tokens;
    TextCache texts;
    for_each_token(source, flags, [&](const Token& token) {
        Rc<Object> object = instantiate(klass);
        replace(object->slots()[Id], token.kind);
        replace(object->slots()[Text], texts.get(token.text()));
        replace(object->slots()[Line], token.line);
        replace(object->slots()[Position], token.start - source->data());
        tokens.append(std::move(object));
    });
    return tokens;
}

void construct(Object* self, int64_t id, String* text, int64_t line, int64_t position) {
    assign(self->slots()[Id], id);
    assign(self->slots()[Text], text);
    assign(self->slots()[Line], line);
    assign(self->slots()[Position], position);
}

Value field(Object* self, TokenSlot slot) {
    const Value value = self->slots()[slot].deref();
    if (value.is_undef())
        throw_error("Typed property PhpToken::${} must not be accessed before initialization",
                    slot == Id ? "id" : "text");
    return value;
}

bool is_of_kind(Object* self, Value kind) {
    const auto matches = [&](Value one) {
        return one.is_int() ? field(self, Id).as_int() == one.as_int()
                            : field(self, Text).as_string()->equals(one.as_string());
    };
    if (kind.is_int() || kind.is_string()) return matches(kind);
    if (!kind.is_array()) throw_argument_as("TypeError", 1, "must be of type string|int|array");
    for (const auto [key, element] : *kind.as_array()) {
        const Value one = element.deref();
        if (!one.is_int() && !one.is_string())
            throw_argument_as("TypeError", 1, "must only have elements of type string or int");
        if (matches(one)) return true;
    }
    return false;
}

bool is_ignorable_token(Object* self) { return is_ignorable(field(self, Id).as_int()); }

Rc<String> get_token_name(Object* self) {
    const int64_t id = field(self, Id).as_int();
    if (id < 256) return String::of_byte(static_cast<unsigned char>(id));
    return token_name(id).empty() ? nullptr : String::make(token_name(id));
}

Value text_of_token(Object* self) { return field(self, Text); }

constexpr BuiltinFunction functions[] = {
    function<token_get_all>("token_get_all(string $code, int $flags = 0): array"),
    function<name_of_token>("token_name(int $id): string").pure(),
};
constexpr BuiltinFunction token_methods[] = {
    method<tokenize>("static tokenize(string $code, int $flags = 0): array"),
    method<construct>("final __construct(int $id, string $text, int $line = -1, int $pos = -1)"),
    method<is_of_kind>("is($kind): bool"),
    method<is_ignorable_token>("isIgnorable(): bool"),
    method<get_token_name>("getTokenName(): ?string"),
    method<text_of_token>("__toString(): string"),
};
constexpr const char* token_properties[] = {"public int $id", "public string $text", "public int $line",
                                            "public int $pos"};
constexpr BuiltinClass classes[] = {
    BuiltinClass("class PhpToken implements Stringable").with(token_methods).with(token_properties)};
constexpr BuiltinConstant constants[] = {
#define TOKEN(name, description) constant(#name, name),
#define SPELLED TOKEN
#include "syntax/tokens.def"
#undef SPELLED
#undef TOKEN
    constant("T_DOUBLE_COLON", T_PAAMAYIM_NEKUDOTAYIM),
    constant("TOKEN_PARSE", token_parse),
};
ZOU_BUILTINS("tokenizer", .functions = functions, .classes = classes, .constants = constants);

} // namespace

} // namespace zou
