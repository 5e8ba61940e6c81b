// The insertion modes before and after the body, and those for text, templates and frames.
#include "ext/dom/html/tree_builder.h"

#include <algorithm>

namespace zou::dom::html {

namespace {

bool is_used_up(const Token& token) { return token.kind == Token::Characters && token.data.empty(); }

bool is_white_space(const Token& token) {
    return token.kind == Token::Characters && std::ranges::all_of(token.data, is_blank);
}

/// Before the body, most end tags are ignored.
bool is_stray_end_tag(const Token& token) { return token.kind == Token::EndTag && !token.closes(Body, Html, Br); }

const xmlChar* identifier(const std::optional<std::string>& text) { return text ? bytes_unless_empty(*text) : nullptr; }

} // namespace

bool TreeBuilder::belongs_in_head(const Token& token) {
    return token.opens(Base, Basefont, Bgsound, Link, Meta, Noframes, Script, Style, Template, Title) ||
           token.closes(Template);
}

std::string TreeBuilder::take_blanks(Token& token) {
    if (token.kind != Token::Characters) return {};
    std::string blanks(token.data.begin(), std::ranges::find_if_not(token.data, is_blank));
    token.data.erase(0, blanks.size());
    token.end -= std::min(blanks.size(), token.end - token.start);
    return blanks;
}

void TreeBuilder::initial(Token& token) {
    take_blanks(token);
    if (is_used_up(token)) return;
    if (token.kind == Token::Comment) return insert_comment(token, root_);
    const bool is_type = token.kind == Token::Doctype;
    document_of(root_)->settings.has_quirks = !is_type || asks_for_quirks(token);
    if (!is_type && !options_.omits_implied) complain("unexpected-token-in-initial-mode");
    if (!is_type) return reprocess_in(&Self::before_html);
    if (token.data != "html" || token.public_id || (token.system_id && token.system_id != "about:legacy-compat"))
        complain("bad-doctype-token-in-initial-mode");
    xmlDtd* type = xmlNewDtd(nullptr, bytes(token.data), identifier(token.public_id), identifier(token.system_id));
    type->doc = document_;
    link(root_, as_node(type), root_->children); // PHP puts it before the comments.
    mode_ = &Self::before_html;
}

void TreeBuilder::before_html(Token& token) {
    take_blanks(token);
    if (is_used_up(token)) return;
    if (token.kind == Token::Doctype) return complain("doctype-token-in-before-html-mode");
    if (token.kind == Token::Comment) return insert_comment(token, root_);
    if (is_stray_end_tag(token) && !token.closes(Head)) return complain("unexpected-closed-token-in-before-html-mode");
    mode_ = &Self::before_head;
    reprocesses_ = !token.opens(Html);
    reprocesses_ ? insert_implied(Html) : insert(token);
}

void TreeBuilder::before_head(Token& token) {
    take_blanks(token);
    if (is_used_up(token)) return;
    if (token.kind == Token::Doctype) return complain("doctype-token-in-before-head-mode");
    if (token.kind == Token::Comment) return insert_comment(token);
    if (token.opens(Html)) return in_body(token);
    if (is_stray_end_tag(token) && !token.closes(Head)) return complain("unexpected-closed_token-in-before-head-mode");
    mode_ = &Self::in_head;
    reprocesses_ = !token.opens(Head);
    head_ = reprocesses_ ? insert_implied(Head) : insert(token);
}

void TreeBuilder::in_head(Token& token) {
    insert_text(take_blanks(token));
    if (is_used_up(token)) return;
    if (token.kind == Token::Doctype) return complain("doctype-token-in-head-mode");
    if (token.kind == Token::Comment) return insert_comment(token);
    if (token.opens(Html)) return in_body(token);
    if (token.opens(Basefont, Bgsound)) complain_of_solidus(token);
    if (token.opens(Base, Basefont, Bgsound, Link, Meta)) return insert_void(token);
    if (token.opens(Title)) return insert_with_text(token, Tokenizer::Content::TextWithReferences);
    if (token.opens(Noframes, Style)) return insert_with_text(token, Tokenizer::Content::RawText);
    if (token.opens(Script)) return insert_with_text(token, Tokenizer::Content::Script);
    if (token.opens(Head)) return complain("head-token-in-head-mode");
    if (token.opens(Noscript)) {
        insert(token);
        mode_ = &Self::in_head_noscript;
    } else if (token.opens(Template)) {
        insert(token);
        formatting_.emplace_back();
        allows_frameset_ = false;
        template_modes_.push_back(mode_ = &Self::in_template);
    } else if (token.closes(Template)) {
        if (open_.innermost(Template) < 0) return complain("template-closed-token-without-opening-in-head-mode");
        while (open_.current().is(Caption, Colgroup, Dd, Dt, Li, Optgroup, Option, P, Rb, Rp, Rt, Rtc, Tbody, Td, Tfoot,
                                  Th, Thead, Tr))
            open_.pop();
        if (!open_.current().is(Template)) complain("template-element-is-not-current-in-head-mode");
        close_template();
    } else if (is_stray_end_tag(token) && !token.closes(Head)) {
        complain("unexpected-closed-token-in-head-mode");
    } else {
        open_.pop();
        mode_ = &Self::after_head;
        reprocesses_ = !token.closes(Head);
    }
}

void TreeBuilder::close_template() {
    open_.pop_from(open_.innermost(Template));
    clear_formatting_to_marker();
    template_modes_.pop_back();
    reset_mode();
}

void TreeBuilder::in_head_noscript(Token& token) {
    insert_text(take_blanks(token));
    if (is_used_up(token)) return;
    if (token.kind == Token::Doctype) return complain("doctype-token-in-head-noscript-mode");
    if (token.kind == Token::Comment || token.opens(Html, Basefont, Bgsound, Link, Meta, Noframes, Style))
        return in_head(token);
    if (!token.closes(Noscript)) {
        complain(unexpected);
        if (token.opens(Head, Noscript) || (token.kind == Token::EndTag && !token.closes(Br))) return;
        reprocesses_ = true;
    }
    open_.pop();
    mode_ = &Self::in_head;
}

void TreeBuilder::after_head(Token& token) {
    insert_text(take_blanks(token));
    if (is_used_up(token)) return;
    if (token.kind == Token::Doctype) return complain("doctype-token-after-head-mode");
    if (token.kind == Token::Comment || token.opens(Html) || token.closes(Template)) return in_head(token);
    if (token.opens(Head)) return complain("head-token-after-head-mode");
    if (is_stray_end_tag(token)) return complain(unexpected_end_tag);
    if (token.opens(Body, Frameset)) {
        insert(token);
        allows_frameset_ = false;
        mode_ = token.opens(Body) ? &Self::in_body : &Self::in_frameset;
    } else if (belongs_in_head(token)) {
        complain(unexpected);
        open_.push({head_, Head});
        in_head(token);
        remove_from_stack(head_);
    } else {
        insert_implied(Body);
        reprocess_in(&Self::in_body);
    }
}

void TreeBuilder::in_text(Token& token) {
    if (token.kind == Token::Characters) return insert_text(token.data);
    open_.pop();
    mode_ = original_mode_;
    reprocesses_ = token.kind == Token::End;
}

void TreeBuilder::in_template(Token& token) {
    if (belongs_in_head(token)) return in_head(token);
    if (token.kind == Token::EndTag) return complain(unexpected_end_tag);
    if (token.kind == Token::StartTag) {
        reprocess_in(template_modes_.back() = token.opens(Caption, Colgroup, Tbody, Tfoot, Thead) ? &Self::in_table
                                              : token.opens(Col)    ? &Self::in_column_group
                                              : token.opens(Tr)     ? &Self::in_table_body
                                              : token.opens(Td, Th) ? &Self::in_row
                                                                    : &Self::in_body);
    } else if (token.kind != Token::End) {
        in_body(token);
    } else if (open_.innermost(Template) >= 0) {
        close_template();
        reprocesses_ = true;
    }
}

void TreeBuilder::after_body(Token& token) {
    if (token.kind == Token::Comment) return insert_comment(token, open_[0].node);
    if (token.kind == Token::Doctype) return complain("doctype-token-after-body-mode");
    if (!token.closes(Html)) return after_after_body(token);
    if (!context_) mode_ = &Self::after_after_body;
}

void TreeBuilder::after_after_body(Token& token) {
    if (token.kind == Token::Comment) return insert_comment(token, root_);
    if (token.kind == Token::End) return;
    if (is_white_space(token) || token.kind == Token::Doctype || token.opens(Html)) return in_body(token);
    complain(unexpected);
    reprocess_in(&Self::in_body);
}

void TreeBuilder::in_frameset(Token& token) {
    if (token.kind == Token::Doctype) return complain("doctype-token-in-frameset-mode");
    if (token.opens(Frameset)) return void(insert(token));
    if (token.opens(Frame)) return complain_of_solidus(token), insert_void(token);
    if (token.closes(Html)) return complain(unexpected);
    if (!token.closes(Frameset)) return after_frameset(token);
    if (open_.size() == 1) return complain(left_open);
    open_.pop();
    if (!context_ && !open_.current().is(Frameset)) mode_ = &Self::after_frameset;
}

void TreeBuilder::after_frameset(Token& token) {
    if (token.kind == Token::Characters) {
        if (std::erase_if(token.data, [](char c) { return !is_blank(c); })) complain(unexpected);
        return insert_text(token.data);
    }
    if (token.kind == Token::Doctype) return complain("doctype-token-after-frameset-mode");
    if (token.kind == Token::Comment || token.opens(Html, Noframes)) return in_head(token);
    if (token.closes(Html)) return void(mode_ = &Self::after_after_frameset);
    complain(unexpected);
}

void TreeBuilder::after_after_frameset(Token& token) {
    if (token.kind == Token::Comment) return insert_comment(token, root_);
    if (is_white_space(token) || token.kind == Token::Doctype || token.opens(Html, Noframes)) return in_body(token);
    complain(unexpected);
}

} // namespace zou::dom::html
