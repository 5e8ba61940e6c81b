// The parser's handling of tokens, errors and nodes.
#include "syntax/parser.h"

#include <fmt/core.h>

namespace zou::syntax {

namespace {

uint32_t line_of_first(std::span<Node* const> parts, uint32_t otherwise) {
    for (const Node* part : parts)
        if (part) return part->line;
    return otherwise;
}

} // namespace

ParsedSource parse(std::string_view source, const SourceOptions& options, Tree& tree,
                   std::vector<Diagnostic>& diagnostics) {
    return Parser(tree.join({source}), options, tree, diagnostics).parse_source();
}

Parser::Parser(std::string_view source, const SourceOptions& options, Tree& tree, std::vector<Diagnostic>& diagnostics)
    : source_(source), tree_(tree), diagnostics_(diagnostics), stream_(read_tokens(source, options)),
      token_(stream_.tokens.data()), previous_(token_) {
    skip_doc_comments();
}

ParsedSource Parser::parse_source() {
    const size_t list = start_list();
    while (!at(T_END)) add(top_statement());
    Node* statements = finish_list(list, Kind::Block);
    statements->end_line = token_->line;
    return {statements, std::move(keywords_as_identifiers_)};
}

TokenKind Parser::peek(int distance) const {
    const Token* token = token_;
    while (distance > 0 && token != &stream_.tokens.back()) distance -= (++token)->kind != T_DOC_COMMENT;
    return token->kind;
}

const Token& Parser::advance() {
    previous_ = token_++;
    if (previous_->kind == '}') doc_comment_ = nullptr;
    skip_doc_comments();
    return *previous_;
}

void Parser::skip_doc_comments() {
    while (at(T_DOC_COMMENT)) doc_comment_ = token_++;
}

Node* Parser::take_doc_comment() {
    return doc_comment_ ? make_named(Kind::DocComment, *std::exchange(doc_comment_, nullptr)) : nullptr;
}

const Token& Parser::expect(TokenKind wanted) {
    if (at(wanted)) return advance();
    if (wanted == T_STRING || wanted == T_VARIABLE) unexpected(spelling(wanted));
    unexpected(fmt::format("\"{}\"", spelling(wanted)));
}

const Token& Parser::expect(TokenKind wanted, std::string_view expectation) {
    if (!at(wanted)) unexpected(expectation);
    return advance();
}

void Parser::unexpected(std::string_view expectation) const {
    if (at(T_ERROR)) throw stream_.error;
    const bool counts_own_lines = !at(';') && !(at(T_ENCAPSED_AND_WHITESPACE) && *token_->start == '\'');
    throw SourceError{SourceError::Kind::Parse, token_->line + (counts_own_lines ? count_lines(token_->text()) : 0),
                      fmt::format("syntax error, unexpected {}{}{}", describe_unexpected(*token_),
                                  expectation.empty() ? "" : ", expecting ", expectation)};
}

void Parser::fail(SourceError::Kind error, std::string message) const {
    throw SourceError{error, previous_->line, std::move(message)};
}

void Parser::deprecate(std::string message) {
    diagnostics_.push_back({Diagnostic::Level::Deprecated, previous_->line, std::move(message)});
}

Node* Parser::make(Kind node_kind, std::initializer_list<Node*> parts) {
    return tree_.make(node_kind, line_of_first(parts, previous_->line), parts);
}

Node* Parser::make(Kind node_kind, TokenKind token, std::initializer_list<Node*> parts) {
    Node* node = make(node_kind, parts);
    node->token = token;
    return node;
}

Node* Parser::make_named(Kind node_kind, const Token& name, std::initializer_list<Node*> parts) {
    Node* node = tree_.make(node_kind, name.line, parts);
    node->text = name.text().substr(name.kind == T_VARIABLE);
    return node;
}

Node* Parser::finish_list(size_t start, Kind node_kind) {
    const auto items = std::span(items_).subspan(start);
    Node* list = tree_.make(node_kind, line_of_first(items, previous_->line), items);
    items_.resize(start);
    return list;
}

Node* Parser::comma_separated(FunctionRef<Node*()> parse_item, Kind node_kind) {
    const size_t list = start_list();
    do add(parse_item());
    while (accept(','));
    return finish_list(list, node_kind);
}

const Token& Parser::identifier() {
    if (!is_identifier(kind())) unexpected("identifier");
    const Token& token = advance();
    if (token.text() == "<?=") fail(SourceError::Kind::Parse, "Cannot use \"<?=\" as an identifier");
    if (token.kind != T_STRING) keywords_as_identifiers_.push_back(static_cast<uint32_t>(token.start - source_.data()));
    return token;
}

Node* Parser::name() {
    Node* node = make_named(Kind::Name, advance());
    node->token = is_name(previous_->kind) ? previous_->kind : TokenKind{T_STRING};
    if (node->token == T_NAME_FULLY_QUALIFIED || node->token == T_NAME_RELATIVE)
        node->text.remove_prefix(node->text.find('\\') + 1);
    if (previous_->kind == T_STATIC) node->text = "static";
    return node;
}

Node* Parser::class_name() {
    if (!is_name(kind()) && !at(T_STATIC)) unexpected();
    return name();
}

} // namespace zou::syntax
