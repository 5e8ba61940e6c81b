#include "inspect/stages/tokens.h"

#include "inspect/escaping.h"

namespace zou::inspect {

using namespace syntax;

namespace {

Row token_row(const Token& token, std::string_view source) {
    std::string name(token_name(token.kind));
    std::string text = name.empty() ? quoted(token.text()) : name + " " + quoted(token.text());
    return {.line = token.line,
            .text = std::move(text),
            .fields = {{"token", name.empty() ? std::string(1, static_cast<char>(token.kind)) : name},
                       {"id", token.kind},
                       {"source", std::string(token.text())},
                       {"offset", token.start - source.data()},
                       {"size", token.size}}};
}

} // namespace

std::vector<Token> all_tokens(const Subject& subject) {
    std::vector<Token> tokens;
    Lexer lexer(subject.source, subject.source_options);
    for (Token token = lexer.next(); token.kind != T_END; token = lexer.next()) {
        tokens.push_back(token);
        if (token.start + token.size - subject.source.data() != subject.unit.halt_offset) continue;
        if (const Token data = lexer.take_rest(); data.size) tokens.push_back(data);
        break;
    }
    return tokens;
}

Document token_stage(const Subject& subject) {
    Document document(subject.is_whole_file);
    if (!subject.is_whole_file)
        for (const NamedFunction& function : subject.functions) document.push_back(section_for(function));
    for (const Token& token : all_tokens(subject))
        for (Section& section : document)
            if (subject.is_whole_file || (token.line >= section.line_start && token.line <= section.line_end))
                section.rows.push_back(token_row(token, subject.source));
    return document;
}

} // namespace zou::inspect
