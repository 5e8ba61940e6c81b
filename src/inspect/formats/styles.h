// How a row is coloured, the same on a terminal, in a picture and in the explorer.
#pragma once

#include "inspect/document.h"

namespace zou::inspect {

/// The letter is its class in style sheets.
enum class Style : char {
    Plain = 'p',
    Keyword = 'k', ///< An opcode, a kind of node or token, a mnemonic.
    Variable = 'v',
    Temporary = 't',
    String = 's',
    Number = 'n',
    Comment = 'c',
    Heading = 'h',
    Added = 'a',
    Removed = 'r',
};

struct Piece {
    Style style;
    std::string text; ///< Printable.
};

/// Appends to the last piece if that has the same style.
void add_piece(std::vector<Piece>& pieces, Style style, std::string_view text);

/// All that a row shows but its line number: the mark of a change, the label, indentation, the text and the note.
std::vector<Piece> pieces_of(const Row& row, bool with_note = true);

std::string_view kind_name(Row::Kind kind);
std::string_view kind_name(Graph::Edge::Kind kind);

} // namespace zou::inspect
