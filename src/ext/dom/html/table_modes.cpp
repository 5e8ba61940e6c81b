// The insertion modes of tables.
#include "ext/dom/html/tree_builder.h"

#include <algorithm>

namespace zou::dom::html {

namespace {

bool opens_part(const Token& token) { return token.opens(Caption, Col, Colgroup, Tbody, Td, Tfoot, Th, Thead, Tr); }
bool closes_part(const Token& token) {
    return token.closes(Body, Caption, Col, Colgroup, Html, Tbody, Td, Tfoot, Th, Thead, Tr);
}

} // namespace

void TreeBuilder::foster(Token& token) {
    fosters_ = true;
    in_body(token);
    fosters_ = false;
}

void TreeBuilder::in_table(Token& token) {
    if (token.kind == Token::Characters && open_.current().is(Table, Tbody, Tfoot, Thead, Tr)) {
        original_mode_ = mode_;
        return reprocess_in(&Self::in_table_text);
    }
    if (token.kind == Token::Comment) return insert_comment(token);
    if (token.kind == Token::Doctype) return complain("doctype-token-in-table-mode");
    if (token.kind == Token::End) return in_body(token);
    if (closes_part(token)) return complain(unexpected_end_tag);
    if (token.opens(Style, Script, Template) || token.closes(Template)) return in_head(token);
    if (is_hidden_input(token)) return complain(unexpected), insert_void(token);
    if (opens_part(token)) {
        clear_stack_to(Table);
        if (token.opens(Caption)) formatting_.emplace_back();
        mode_ = token.opens(Caption)         ? &Self::in_caption
                : token.opens(Col, Colgroup) ? &Self::in_column_group
                                             : &Self::in_table_body;
        reprocesses_ = token.opens(Col, Td, Th, Tr);
        reprocesses_ ? insert_implied(token.opens(Col) ? Colgroup : Tbody) : insert(token);
    } else if (token.opens(Table) || token.closes(Table)) {
        if (token.opens(Table)) complain(unexpected);
        if (!open_.has_in_table_scope(Table)) return token.opens(Table) ? void() : complain(unexpected_end_tag);
        open_.pop_from(open_.innermost(Table));
        reset_mode();
        reprocesses_ = token.opens(Table);
    } else if (token.opens(Form)) {
        complain(unexpected);
        if (form_ || open_.innermost(Template) >= 0) return;
        form_ = insert(token);
        open_.pop();
    } else {
        foster(token);
    }
}

void TreeBuilder::in_table_text(Token& token) {
    if (token.kind == Token::Characters) {
        if (std::erase(token.data, '\0')) complain("null-character");
        table_text_ += token.data;
        return;
    }
    Token text{.kind = Token::Characters, .data = std::exchange(table_text_, {})};
    if (std::ranges::all_of(text.data, is_blank)) {
        insert_text(text.data);
    } else {
        complain("characters-in-table-text");
        foster(text);
    }
    reprocess_in(original_mode_);
}

void TreeBuilder::in_caption(Token& token) {
    if (!opens_part(token) && !token.closes(Caption, Table))
        return closes_part(token) ? complain(unexpected_end_tag) : in_body(token);
    if (!open_.has_in_table_scope(Caption)) return complain("missing-element-in-scope");
    close(Caption);
    clear_formatting_to_marker();
    mode_ = &Self::in_table;
    reprocesses_ = !token.closes(Caption);
}

void TreeBuilder::in_column_group(Token& token) {
    insert_text(take_blanks(token));
    if (token.kind == Token::Characters && token.data.empty()) return;
    if (token.kind == Token::Comment || token.kind == Token::End || token.opens(Html, Template) ||
        token.closes(Template))
        return in_body(token);
    if (token.kind == Token::Doctype) return complain("doctype-token-in-column-group-mode");
    if (token.opens(Col)) return insert_void(token);
    if (token.closes(Col)) return complain(unexpected_end_tag);
    if (!open_.current().is(Colgroup)) return complain(not_open);
    open_.pop();
    mode_ = &Self::in_table;
    reprocesses_ = !token.closes(Colgroup);
}

void TreeBuilder::in_table_body(Token& token) {
    const bool closes_section = token.closes(Tbody, Tfoot, Thead);
    if (token.opens(Tr, Td, Th)) {
        reprocesses_ = !token.opens(Tr);
        if (reprocesses_) complain(unexpected);
        clear_stack_to(Tbody, Tfoot, Thead);
        reprocesses_ ? insert_implied(Tr) : insert(token);
        mode_ = &Self::in_row;
    } else if (closes_section || opens_part(token) || token.closes(Table)) {
        if (!(closes_section ? open_.has_in_table_scope(token.tag) : open_.has_in_table_scope(Tbody, Tfoot, Thead)))
            return complain("missing-element-in-scope");
        clear_stack_to(Tbody, Tfoot, Thead);
        open_.pop();
        mode_ = &Self::in_table;
        reprocesses_ = !closes_section;
    } else {
        in_table(token);
    }
}

void TreeBuilder::in_row(Token& token) {
    if (token.opens(Td, Th)) {
        clear_stack_to(Tr);
        insert(token);
        formatting_.emplace_back();
        mode_ = &Self::in_cell;
    } else if (opens_part(token) || token.closes(Tr, Table, Tbody, Tfoot, Thead)) {
        if (token.closes(Tbody, Tfoot, Thead) && !open_.has_in_table_scope(token.tag))
            return complain(unexpected_end_tag);
        if (!open_.has_in_table_scope(Tr))
            return complain(token.kind == Token::EndTag ? unexpected_end_tag : unexpected);
        open_.pop_from(open_.innermost(Tr));
        mode_ = &Self::in_table_body;
        reprocesses_ = !token.closes(Tr);
    } else {
        in_table(token);
    }
}

void TreeBuilder::in_cell(Token& token) {
    if (token.closes(Body, Caption, Col, Colgroup, Html)) return complain(unexpected_end_tag);
    if (!opens_part(token) && !closes_part(token) && !token.closes(Table)) return in_body(token);
    if (token.kind == Token::EndTag && !open_.has_in_table_scope(token.tag)) return complain(unexpected_end_tag);
    if (!open_.has_in_table_scope(Td, Th)) return complain("missing-element-in-scope");
    generate_implied_end_tags();
    if (!open_.current().is(Td, Th)) complain(not_open);
    open_.pop_from(open_.innermost(Td, Th));
    clear_formatting_to_marker();
    mode_ = &Self::in_row;
    reprocesses_ = !token.closes(Td, Th);
}

} // namespace zou::dom::html
