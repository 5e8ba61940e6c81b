// A document as text: a heading for each section, then its rows, each after the number of its source line.
#include "inspect/escaping.h"
#include "inspect/formats/formats.h"
#include "inspect/formats/styles.h"

#include <fmt/core.h>

namespace zou::inspect {

namespace {

/// The parameter of the terminal's "select graphic rendition".
std::string_view rendition(Style style) {
    switch (style) {
    case Style::Plain: return "";
    case Style::Keyword: return "34";
    case Style::Variable: return "36";
    case Style::Temporary: return "35";
    case Style::String:
    case Style::Added: return "32";
    case Style::Number: return "33";
    case Style::Comment: return "2";
    case Style::Heading: return "1";
    case Style::Removed: return "31";
    }
    return "";
}

} // namespace

std::string write_text(const Dump& dump) {
    std::string out;
    const auto write = [&](Style style, std::string_view text) {
        if (dump.uses_colour && style != Style::Plain)
            out += fmt::format("\x1b[{}m{}\x1b[0m", rendition(style), text);
        else
            out += text;
    };
    for (const Section& section : dump.document) {
        if (!out.empty()) out += '\n';
        if (!section.function.empty()) {
            write(Style::Heading, printable(section.function) + ":");
            write(Style::Comment,
                  printable(fmt::format("  ; {}:{}-{}{}{}", section.file.empty() ? dump.file : section.file,
                                        section.line_start, section.line_end, section.note.empty() ? "" : ", ",
                                        section.note)));
            out += '\n';
        }
        for (const Row& row : section.rows) {
            write(Style::Comment, row.line ? fmt::format("{:5}", row.line) : "     ");
            out += "  ";
            for (const Piece& piece : pieces_of(row)) write(piece.style, piece.text);
            out += '\n';
        }
    }
    return out;
}

} // namespace zou::inspect
