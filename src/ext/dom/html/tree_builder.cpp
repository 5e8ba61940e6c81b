// The tree builder's loop, and how it inserts nodes and closes elements.
#include "ext/dom/html/tree_builder.h"

#include <algorithm>
#include <unordered_set>

namespace zou::dom::html {

namespace {

/// Frees an element. Its children go after all its siblings, as in PHP.
void unwrap(xmlNode* element) {
    for (xmlNode* child : children_of(element)) {
        xmlUnlinkNode(child);
        link(element->parent, child);
    }
    discard(element);
}

Tokenizer::Content content_of(const OpenElement& element) {
    using enum Tokenizer::Content;
    if (element.is(Title, Textarea)) return TextWithReferences;
    return element.is(Style, Xmp, Iframe, Noembed, Noframes, html::Script, Plaintext) ? PlainText : Markup;
}

} // namespace

TreeBuilder::TreeBuilder(xmlNode* root, std::string_view input, const Options& options)
    : root_(root), document_(root->doc), input_(input), options_(options), tokenizer_(input, options.problems),
      steps_left_(200'000'000 + 200 * input.size()) {
    length_of(input);
    note_parsed_bytes(input.size());
}

void TreeBuilder::build() {
    run();
    if (options_.omits_implied) std::ranges::for_each(implied_, unwrap);
}

void TreeBuilder::build_within(xmlNode* context) {
    const std::string_view uri = view(uri_of(context));
    const Space space = uri == modern::svg_namespace                            ? Space::Svg
                        : uri == modern::mathml_namespace                       ? Space::MathMl
                        : uri == modern::html_namespace || !is_element(context) ? Space::Html
                                                                                : Space::Unknown;
    context_ = {context, is_element(context) ? known_tag(to_lower(view(context->name))) : Body, space};
    context_->takes_html = takes_html(*context_);
    tokenizer_.expect(content_of(*context_), "");
    xmlNode* html = insert_implied(Html);
    if (context_->is(Template)) template_modes_.push_back(&Self::in_template);
    reset_mode();
    for (form_ = context; form_ && !modern::is_html(form_, "form");) form_ = form_->parent;
    run();
    unwrap(html);
}

void TreeBuilder::run() {
    for (bool has_ended = false; !has_ended;) {
        tokenizer_.read(token_, open_.size() && is_xml(adjusted_current().space));
        is_last_token_ = token_.end == input_.size();
        has_ended = token_.kind == Token::End;
        if (std::exchange(skips_line_feed_, false) && token_.kind == Token::Characters && token_.data[0] == '\n') {
            if (token_.data.erase(0, 1).empty()) continue;
        }
        is_for_foreign_content(token_) ? in_foreign_content(token_) : (this->*mode_)(token_);
        while (std::exchange(reprocesses_, false)) (this->*mode_)(token_);
    }
    open_.pop_from(0);
    for (const auto& [node, text] : grown_texts_) xmlNodeSetContentLen(node, bytes(text), length_of(text));
}

void TreeBuilder::reset_mode() {
    const int position = open_.innermost(Td, Th, Tr, Tbody, Thead, Tfoot, Caption, Colgroup, Table, Template, Head,
                                         Body, Frameset, Html);
    const OpenElement& element = position == 0 && context_ ? *context_ : open_[position];
    mode_ = element.is(Td, Th) && position    ? &Self::in_cell
            : element.is(Tr)                  ? &Self::in_row
            : element.is(Tbody, Thead, Tfoot) ? &Self::in_table_body
            : element.is(Caption)             ? &Self::in_caption
            : element.is(Colgroup)            ? &Self::in_column_group
            : element.is(Table)               ? &Self::in_table
            : element.is(Template)            ? template_modes_.back()
            : element.is(Head) && position    ? &Self::in_head
            : element.is(Frameset)            ? &Self::in_frameset
            : !element.is(Html)               ? &Self::in_body
            : head_                           ? &Self::after_head
                                              : &Self::before_head;
}

void TreeBuilder::complain(const char* name) {
    if (options_.problems && !is_last_token_) options_.problems->push_back({name, token_.start, token_.end, true});
}

void TreeBuilder::spend(size_t steps) {
    if (steps > steps_left_) throw_error("The HTML has too many misnested or unclosed elements");
    steps_left_ -= steps;
}

xmlNs* TreeBuilder::namespace_for(Space space) {
    constexpr std::string_view uris[] = {modern::html_namespace, modern::svg_namespace, modern::mathml_namespace};
    if (space == Space::Unknown) return nullptr;
    xmlNs*& shared = namespaces_[static_cast<size_t>(space)];
    if (!shared && !options_.omits_namespaces)
        shared = shared_namespace(*document_of(root_), nullptr, bytes(uris[static_cast<size_t>(space)]));
    return shared;
}

void TreeBuilder::number_line(xmlNode* node) {
    if (token_.start > counted_to_) {
        line_ += std::ranges::count(input_.substr(counted_to_, token_.start - counted_to_), '\n');
        counted_to_ = token_.start;
    }
    node->line = static_cast<uint16_t>(std::min<size_t>(line_ - 1, UINT16_MAX));
}

TreeBuilder::Place TreeBuilder::place_in(const OpenElement& target) {
    const OpenElement* parent = &target;
    if (fosters_ && target.is(Table, Tbody, Tfoot, Thead, Tr)) {
        parent = &open_[open_.innermost(Html, Table, Template)];
        if (parent->is(Table)) return {parent->node->parent, parent->node};
    }
    return {parent->is(Template) ? ensure_template_content(parent->node) : parent->node};
}

xmlNode* TreeBuilder::make_element(const Token& token, Space space) {
    xmlNode* element = xmlNewDocNode(document_, namespace_for(space), bytes(token.data), nullptr);
    if (&token == &token_) number_line(element);
    add_attributes(element, token, space);
    return element;
}

void TreeBuilder::add_attributes(xmlNode* element, const Token& token, Space space) {
    xmlAttr* last = element->properties;
    while (last && last->next) last = last->next;
    for (const auto& [qualified, value] : token.attributes) {
        std::string_view name = qualified;
        xmlNs* own_space = is_xml(space) ? split_namespace(name) : nullptr;
        xmlAttr* attribute = xmlNewDocProp(document_, bytes(name), nullptr);
        attribute->ns = own_space;
        attribute->parent = element;
        attribute->prev = last;
        last = (last ? last->next : element->properties) = attribute;
        link(as_node(attribute), make_text(document_, value));
    }
}

void TreeBuilder::add_missing_attributes(xmlNode* element, const Token& token) {
    std::unordered_set<std::string_view> present;
    for (const xmlNode* attribute : attributes_of(element)) present.insert(view(attribute->name));
    spend(20 * present.size());
    Token missing = token;
    std::erase_if(missing.attributes, [&](const Attribute& attribute) { return present.contains(attribute.name); });
    add_attributes(element, missing, Space::Html);
}

void TreeBuilder::insert(const OpenElement& element) {
    const Place place = open_.size() ? place_in(open_.current()) : Place{root_};
    link(place.parent, element.node, place.next);
    open_.push(element);
}

xmlNode* TreeBuilder::insert(const Token& token) {
    insert(OpenElement{make_element(token, Space::Html), token.tag});
    return open_.current().node;
}

xmlNode* TreeBuilder::insert_implied(TagId tag) {
    xmlNode* element = insert(Token{.tag = tag, .data = std::string(name_of(tag))});
    if (is_any(tag, Html, Head, Body)) implied_.push_back(element);
    return element;
}

void TreeBuilder::insert_with_text(const Token& token, Tokenizer::Content content) {
    insert(token);
    tokenizer_.expect(content, token.data);
    original_mode_ = std::exchange(mode_, &Self::in_text);
}

void TreeBuilder::insert_text(std::string_view text) {
    if (text.empty()) return;
    const Place place = place_in(open_.current());
    xmlNode* previous = place.next ? place.next->prev : place.parent->last;
    if (previous && is_text(previous)) {
        grown_texts_.try_emplace(previous, chars(previous->content)).first->second += text;
        return;
    }
    xmlNode* node = make_text(document_, text);
    number_line(node);
    link(place.parent, node, place.next);
}

void TreeBuilder::insert_comment(const Token& token, xmlNode* parent) {
    const Place place = parent ? Place{parent} : place_in(open_.current());
    xmlNode* node = xmlNewDocComment(document_, bytes(token.data));
    number_line(node);
    link(place.parent, node, place.next);
}

int TreeBuilder::position_of(const xmlNode* node) {
    if (!OpenElements::contains(node)) return -1;
    int position = open_.size() - 1;
    while (position >= 0 && open_[position].node != node) --position;
    spend(open_.size() - position);
    return position;
}

void TreeBuilder::remove_from_stack(const xmlNode* node) {
    const int position = position_of(node);
    if (position < 0) return;
    const std::vector<OpenElement> inner = open_.take_from(position + 1);
    spend(10 * inner.size());
    open_.pop();
    for (const OpenElement& element : inner) open_.push(element);
}

void TreeBuilder::generate_implied_end_tags(TagId except) {
    while (open_.current().is(Dd, Dt, Li, Optgroup, Option, P, Rb, Rp, Rt, Rtc) && !open_.current().is(except))
        open_.pop();
}

void TreeBuilder::close(TagId tag) {
    generate_implied_end_tags(tag);
    if (!open_.current().is(tag)) complain(left_open);
    open_.pop_from(open_.innermost(tag));
}

} // namespace zou::dom::html
