// The insertion mode "in body".
#include "ext/dom/html/tree_builder.h"

#include <algorithm>

namespace zou::dom::html {

namespace {

bool is_block(TagId tag) {
    return is_any(tag, Address, Article, Aside, Blockquote, Center, Details, Dialog, Dir, Div, Dl, Fieldset, Figcaption,
                  Figure, Footer, Header, Hgroup, Main, Menu, Nav, Ol, Search, Section, Summary, Ul);
}

bool is_formatting(TagId tag) {
    return is_any(tag, A, B, Big, Code, Em, Font, I, Nobr, S, Small, Strike, Strong, Tt, U);
}

} // namespace

bool TreeBuilder::is_hidden_input(const Token& token) {
    const std::string* type = token.opens(Input) ? token.attribute("type") : nullptr;
    return type && equals_ignoring_case(*type, "hidden");
}

void TreeBuilder::close_paragraph() {
    if (open_.has_in_scope(P, Button)) close(P);
}

void TreeBuilder::in_body(Token& token) {
    if (belongs_in_head(token)) return in_head(token);
    switch (token.kind) {
    case Token::Characters: return characters_in_body(token);
    case Token::StartTag: return start_tag_in_body(token);
    case Token::EndTag: return end_tag_in_body(token);
    case Token::Comment: return insert_comment(token);
    case Token::Doctype: return complain("doctype-token-in-body-mode");
    case Token::End: return template_modes_.empty() ? void() : in_template(token);
    }
}

void TreeBuilder::characters_in_body(Token& token) {
    if (std::erase(token.data, '\0')) complain("null-character");
    if (token.data.empty()) return;
    reconstruct_formatting();
    insert_text(token.data);
    allows_frameset_ = allows_frameset_ && std::ranges::all_of(token.data, is_blank);
}

void TreeBuilder::start_tag_in_body(Token& token) {
    const TagId tag = token.tag;
    if (is_formatting(tag)) return start_formatting(token);
    if (is_any(tag, Html, Body, Frameset)) return start_outer_element(token);
    if (is_any(tag, Li, Dd, Dt)) return start_list_item(token);
    if (is_any(tag, Button, Input, Select, Option, Optgroup, Hr)) return start_control(token);
    if (is_any(tag, Math, Svg, Keygen, Param)) complain_of_solidus(token);
    if (is_any(tag, Param, Source, Track)) return insert_void(token);
    if (is_any(tag, Caption, Col, Colgroup, Frame, Head, Tbody, Td, Tfoot, Th, Thead, Tr)) return complain(unexpected);
    if (is_any(tag, Pre, Listing, Applet, Marquee, Object, Table, Area, Br, Embed, Image, Img, Keygen, Wbr, Textarea,
               Xmp, Iframe))
        allows_frameset_ = false;
    skips_line_feed_ = is_any(tag, Pre, Listing, Textarea);

    if (is_block(tag) || is_heading(tag) || is_any(tag, P, Pre, Listing, Plaintext)) {
        close_paragraph();
        if (is_heading(tag) && open_.current().is(H1, H2, H3, H4, H5, H6)) complain(left_open), open_.pop();
        insert(token);
        if (tag == Plaintext) tokenizer_.expect(Tokenizer::Content::PlainText, "");
    } else if (tag == Form) {
        const bool is_in_template = open_.innermost(Template) >= 0;
        if (form_ && !is_in_template) return complain(unexpected);
        close_paragraph();
        if (xmlNode* form = insert(token); !is_in_template) form_ = form;
    } else if (tag == Table) {
        if (!settings_of(root_).has_quirks) close_paragraph();
        insert(token);
        mode_ = &Self::in_table;
    } else if (tag == Textarea) {
        insert_with_text(token, Tokenizer::Content::TextWithReferences);
    } else if (is_any(tag, Xmp, Iframe, Noembed)) {
        if (tag == Xmp) close_paragraph(), reconstruct_formatting();
        insert_with_text(token, Tokenizer::Content::RawText);
    } else if (is_any(tag, Rb, Rtc, Rp, Rt)) {
        const bool is_annotation = is_any(tag, Rp, Rt);
        if (open_.has_in_scope(Ruby)) generate_implied_end_tags(is_annotation ? Rtc : Other);
        if (is_annotation || !open_.current().is(Ruby)) complain(not_open); // PHP complains of every annotation.
        insert(token);
    } else {
        if (tag == Image) complain(unexpected), token.tag = Img, token.data = "img";
        reconstruct_formatting();
        if (is_any(tag, Math, Svg)) return insert_foreign(token, tag == Svg ? Space::Svg : Space::MathMl);
        token.opens(Area, Br, Embed, Img, Keygen, Wbr) ? insert_void(token) : void(insert(token));
        if (is_any(tag, Applet, Marquee, Object)) formatting_.emplace_back();
    }
}

void TreeBuilder::start_outer_element(Token& token) {
    complain(unexpected);
    if (open_.innermost(Template) >= 0) return;
    if (token.tag == Html) return add_missing_attributes(open_[0].node, token);
    if (open_.size() == 1 || !open_[1].is(Body)) return;
    xmlNode* body = open_[1].node;
    if (token.tag == Body) {
        allows_frameset_ = false;
        add_missing_attributes(body, token);
    } else if (allows_frameset_) {
        replaced_body_ = body;
        std::erase(implied_, body);
        detach(body);
        open_.pop_from(1);
        insert(token);
        mode_ = &Self::in_frameset;
    }
}

void TreeBuilder::start_list_item(Token& token) {
    allows_frameset_ = false;
    const OpenElement& limit = open_[open_.innermost_of(OpenElements::ItemLimits)];
    if (token.tag == Li ? limit.is(Li) : limit.is(Dd, Dt)) close(limit.tag);
    close_paragraph();
    insert(token);
}

/// The elements of forms, and the others that `select` has a rule for.
void TreeBuilder::start_control(Token& token) {
    const TagId tag = token.tag;
    if (tag == Hr) close_paragraph();
    const bool is_in_select = open_.has_in_scope(Select);
    if (is_any(tag, Input, Select)) {
        if (context_ && context_->is(Select)) return;
        if (is_in_select) complain("unknown error"), open_.pop_from(open_.innermost(Select));
        if (is_in_select && tag == Select) return;
    } else if (tag == Button) {
        if (open_.has_in_scope(Button)) complain(unexpected), open_.pop_from(open_.innermost(Button));
    } else if (is_in_select) {
        generate_implied_end_tags(tag == Option ? Optgroup : Other);
        if (open_.has_in_scope(Option) || (tag != Option && open_.has_in_scope(Optgroup))) complain(left_open);
    } else if (tag != Hr && open_.current().is(Option)) {
        open_.pop();
    }
    if (tag != Hr) reconstruct_formatting();
    is_any(tag, Input, Hr) ? insert_void(token) : void(insert(token));
    if (!is_any(tag, Option, Optgroup) && !is_hidden_input(token)) allows_frameset_ = false;
}

void TreeBuilder::end_tag_in_body(Token& token) {
    const TagId tag = token.tag;
    if (is_formatting(tag)) return run_adoption_agency(tag);
    if (tag == Form) return end_form();
    if (is_any(tag, Body, Html)) {
        if (!open_.has_in_scope(Body)) return complain("no-body-element-in-scope");
        mode_ = &Self::after_body;
        reprocesses_ = tag == Html;
    } else if (is_block(tag) || is_any(tag, Button, Listing, Pre, Select, Dd, Dt, Li, Applet, Marquee, Object)) {
        if (!(tag == Li ? open_.has_in_scope(Li, Ol, Ul) : open_.has_in_scope(tag)))
            return complain(unexpected_end_tag);
        close(tag);
        if (is_any(tag, Applet, Marquee, Object)) clear_formatting_to_marker();
    } else if (tag == P) {
        if (!open_.has_in_scope(P, Button)) complain(unexpected_end_tag), insert_implied(P);
        close(P);
    } else if (is_heading(tag)) {
        const int position = open_.innermost(H1, H2, H3, H4, H5, H6);
        if (!open_.is_in_scope(position)) return complain(unexpected_end_tag);
        generate_implied_end_tags();
        if (!open_.current().is(tag)) complain(left_open);
        open_.pop_from(position);
    } else if (tag == Br) {
        token.kind = Token::StartTag;
        token.attributes.clear();
        start_tag_in_body(token);
    } else {
        end_other_element(tag);
    }
}

void TreeBuilder::end_form() {
    if (open_.innermost(Template) >= 0) return open_.has_in_scope(Form) ? close(Form) : complain(unexpected_end_tag);
    const xmlNode* form = std::exchange(form_, nullptr);
    if (!form || !open_.is_in_scope(position_of(form))) return complain(unexpected_end_tag);
    generate_implied_end_tags();
    if (open_.current().node != form) complain(left_open);
    remove_from_stack(form);
}

void TreeBuilder::end_other_element(TagId tag) {
    open_.innermost(tag) >= open_.innermost_of(OpenElements::Specials) ? close(tag) : complain(unexpected_end_tag);
}

} // namespace zou::dom::html
