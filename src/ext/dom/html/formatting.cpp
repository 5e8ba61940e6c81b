// The list of active formatting elements, and the adoption agency algorithm, which mends their misnesting.
#include "ext/dom/html/tree_builder.h"

namespace zou::dom::html {

namespace {

size_t likeness_of(const Token& token) {
    const std::hash<std::string> hash;
    size_t sum = 0;
    for (const auto& [name, value] : token.attributes) sum += (hash(name) | 1) * (hash(value) + 1);
    return sum;
}

void move_to(xmlNode* parent, xmlNode* node, xmlNode* next = nullptr) {
    xmlUnlinkNode(node);
    link(parent, node, next);
}

} // namespace

void TreeBuilder::start_formatting(Token& token) {
    if (const int entry = token.tag == A ? find_formatting(A) : -1; entry >= 0) {
        complain("unexpected-element-in-active-formatting-stack");
        const xmlNode* unclosed = formatting_[entry].node;
        run_adoption_agency(A);
        if (const int left = find_formatting(A); left >= 0 && formatting_[left].node == unclosed)
            formatting_.erase(formatting_.begin() + left);
        remove_from_stack(unclosed);
    }
    reconstruct_formatting();
    if (token.tag == Nobr && open_.has_in_scope(Nobr)) {
        complain("unexpected-element-in-scope");
        run_adoption_agency(Nobr);
        reconstruct_formatting();
    }
    const Formatting added{insert(token), token.tag, likeness_of(token)};
    // At most three alike stay active.
    auto entry = formatting_.end();
    int alike = 0;
    while (alike < 3 && entry != formatting_.begin() && (--entry)->node)
        alike += entry->tag == added.tag && entry->likeness == added.likeness;
    spend(formatting_.end() - entry);
    if (alike == 3) formatting_.erase(entry);
    formatting_.push_back(added);
}

int TreeBuilder::find_formatting(TagId tag) {
    int entry = static_cast<int>(formatting_.size()) - 1;
    while (entry >= 0 && formatting_[entry].node && formatting_[entry].tag != tag) --entry;
    spend(formatting_.size() - entry);
    return entry >= 0 && formatting_[entry].node ? entry : -1;
}

int TreeBuilder::find_formatting(const xmlNode* node) {
    int entry = static_cast<int>(formatting_.size()) - 1;
    while (entry >= 0 && formatting_[entry].node != node) --entry;
    spend(formatting_.size() - entry);
    return entry;
}

void TreeBuilder::clear_formatting_to_marker() {
    for (bool is_marker = false; !is_marker && !formatting_.empty(); formatting_.pop_back())
        is_marker = !formatting_.back().node;
}

xmlNode* TreeBuilder::clone(const xmlNode* element) {
    constexpr size_t steps_for_node = 150; // About its bytes, so that the limit bounds memory too.
    Token token{.data = chars(element->name)};
    spend(steps_for_node);
    for (const xmlNode* attribute : attributes_of(element)) {
        token.attributes.push_back({chars(attribute->name), chars(attribute->children->content)});
        spend(2 * steps_for_node + token.attributes.back().name.size() + token.attributes.back().value.size());
    }
    return make_element(token, Space::Html);
}

void TreeBuilder::reconstruct_formatting() {
    auto entry = formatting_.end();
    while (entry != formatting_.begin() && entry[-1].node && !OpenElements::contains(entry[-1].node)) --entry;
    for (; entry != formatting_.end(); ++entry) {
        entry->node = clone(entry->node);
        insert(OpenElement{entry->node, entry->tag});
    }
}

void TreeBuilder::run_adoption_agency(TagId tag) {
    if (open_.current().is(tag) && find_formatting(open_.current().node) < 0) return open_.pop();
    for (int round = 0; round < 8; ++round) {
        const int entry = find_formatting(tag);
        if (entry < 0) return; // As PHP does. The standard goes on as for any other end tag.
        const int position = position_of(formatting_[entry].node);
        if (!open_.is_in_scope(position)) {
            if (position < 0) formatting_.erase(formatting_.begin() + entry);
            return complain(position < 0 ? not_open : "missing-element-in-scope");
        }
        if (position != open_.size() - 1) complain(left_open);
        if (position > open_.innermost_of(OpenElements::Specials)) {
            open_.pop_from(position);
            formatting_.erase(formatting_.begin() + entry);
            return;
        }
        adopt_block(entry, position);
    }
}

/// Moves the outermost special element out of a formatting element, and wraps its children in a copy of that.
void TreeBuilder::adopt_block(int entry, int position) {
    const Formatting misnested = formatting_[entry];
    int furthest = position + 1;
    while (!open_[furthest].is_special()) ++furthest;
    spend(10 * static_cast<size_t>(open_.size() - position));
    const OpenElement block = open_[furthest];
    const Place place = place_in(open_[position - 1]);

    // Of the elements between the two, the active ones among the innermost three are copied around the block.
    std::vector<OpenElement> copies;
    for (int between = furthest - 1; between > position; --between) {
        const int own_entry = find_formatting(open_[between].node);
        if (own_entry < 0) continue;
        if (furthest - between > 3) {
            formatting_.erase(formatting_.begin() + own_entry);
            continue;
        }
        xmlNode* copy = formatting_[own_entry].node = clone(open_[between].node);
        link(place.parent, copy, place.next); // So that it is freed if the next copy passes the limit.
        move_to(copy, copies.empty() ? block.node : copies.back().node);
        copies.push_back({copy, open_[between].tag});
    }
    if (copies.empty()) move_to(place.parent, block.node, place.next);

    xmlNode* wrapper = clone(misnested.node);
    for (xmlNode* child : children_of(block.node)) move_to(wrapper, child);
    link(block.node, wrapper);

    entry = find_formatting(misnested.node);
    formatting_.erase(formatting_.begin() + entry);
    if (!copies.empty()) entry = find_formatting(copies[0].node) + 1;
    formatting_.insert(formatting_.begin() + entry, {wrapper, misnested.tag, misnested.likeness});

    const std::vector<OpenElement> inner = open_.take_from(furthest + 1);
    open_.pop_from(position);
    for (; !copies.empty(); copies.pop_back()) open_.push(copies.back());
    open_.push(block);
    open_.push({wrapper, misnested.tag});
    for (const OpenElement& element : inner) open_.push(element);
}

} // namespace zou::dom::html
