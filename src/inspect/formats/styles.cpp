#include "inspect/formats/styles.h"

#include "inspect/escaping.h"
#include "syntax/token.h"

#include <algorithm>
#include <fmt/core.h>

namespace zou::inspect {

namespace {

/// Deeper rows say their depth instead, or a long chain of operators would take space by its square.
constexpr uint32_t deepest_indentation = 40;

size_t size_of_string(std::string_view text) {
    size_t end = 1;
    while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
    return std::min(end + 1, text.size());
}

size_t size_of_word(std::string_view text) {
    return static_cast<size_t>(std::find_if_not(text.begin() + 1, text.end(), syntax::continues_label) - text.begin());
}

bool is_numbered(std::string_view word, std::string_view prefix) {
    return word.size() > prefix.size() && word.starts_with(prefix) &&
           std::all_of(word.begin() + prefix.size(), word.end(), is_digit);
}

Style style_of_word(std::string_view word) {
    if (word[0] == '$' || is_numbered(word, "CV")) return Style::Variable;
    for (const std::string_view prefix : {"T", "V", "X", "v", "#", "%"})
        if (is_numbered(word, prefix)) return Style::Temporary;
    return is_digit(word[0]) || is_numbered(word, "BB") ? Style::Number : Style::Plain;
}

/// The keyword is the first word that is no operand and no `role:`.
void add_code(std::vector<Piece>& pieces, std::string_view text) {
    bool has_keyword = false;
    while (!text.empty()) {
        size_t size = 1;
        Style style = Style::Plain;
        if (text[0] == '"') {
            size = size_of_string(text);
            style = Style::String;
        } else if (syntax::continues_label(text[0]) || text[0] == '$' || text[0] == '#' || text[0] == '%') {
            size = size_of_word(text);
            style = style_of_word(text.substr(0, size));
            if (style == Style::Plain && !has_keyword) {
                has_keyword = !text.substr(size).starts_with(": ");
                style = has_keyword ? Style::Keyword : Style::Comment;
            }
        }
        add_piece(pieces, style, text.substr(0, size));
        text.remove_prefix(size);
    }
}

} // namespace

void add_piece(std::vector<Piece>& pieces, Style style, std::string_view text) {
    if (text.empty()) return;
    if (pieces.empty() || pieces.back().style != style) pieces.push_back({style, {}});
    pieces.back().text += text;
}

std::vector<Piece> pieces_of(const Row& row, bool with_note) {
    using enum Row::Kind;
    constexpr Style whole_styles[] = {Style::Plain, Style::Heading, Style::Comment, Style::Heading,
                                      Style::Added, Style::Removed, Style::Comment};
    const Style whole = whole_styles[static_cast<size_t>(row.kind)];
    std::string indentation(size_t{2} * std::min(row.depth, deepest_indentation), ' ');
    if (row.kind == Added || row.kind == Removed) indentation.replace(0, 2, row.kind == Added ? "+ " : "- ");
    if (row.depth > deepest_indentation) indentation += fmt::format("[{}] ", row.depth);

    std::vector<Piece> pieces;
    add_piece(pieces, whole, indentation);
    if (!row.label.empty()) add_piece(pieces, row.kind == Plain ? Style::Comment : whole, printable(row.label) + " ");
    row.kind == Plain ? add_code(pieces, printable(row.text)) : add_piece(pieces, whole, printable(row.text));
    if (with_note && !row.note.empty()) add_piece(pieces, Style::Comment, "  ; " + printable(row.note));
    return pieces;
}

std::string_view kind_name(Row::Kind kind) {
    constexpr std::string_view names[] = {"plain", "heading", "comment", "source", "added", "removed", "dead"};
    return names[static_cast<size_t>(kind)];
}

std::string_view kind_name(Graph::Edge::Kind kind) {
    constexpr std::string_view names[] = {"plain", "true", "false", "cycle", "exception"};
    return names[static_cast<size_t>(kind)];
}

} // namespace zou::inspect
