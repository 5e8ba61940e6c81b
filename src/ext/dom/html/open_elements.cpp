#include "ext/dom/html/open_elements.h"

namespace zou::dom::html {

bool OpenElement::limits_scope() const {
    if (space == Space::Svg) return is_any(tag, ForeignObject, Desc, Title);
    if (space == Space::MathMl) return is_math_text() || tag == Annotation_xml;
    return is(Applet, Caption, Html, Marquee, Object, Select, Table, Td, Template, Th);
}

bool OpenElement::is_special() const {
    return limits_scope() ||
           is(Address, Area, Article, Aside, Base, Basefont, Bgsound, Blockquote, Body, Br, Button, Center, Col,
              Colgroup, Dd, Details, Dir, Div, Dl, Dt, Embed, Fieldset, Figcaption, Figure, Footer, Form, Frame,
              Frameset, H1, H2, H3, H4, H5, H6, Head, Header, Hgroup, Hr, Iframe, Img, Input, Keygen, Li, Link, Listing,
              Main, Menu, Meta, Nav, Noembed, Noframes, Noscript, Ol, P, Param, Plaintext, Pre, Script, Search, Section,
              Source, Style, Summary, Tbody, Textarea, Tfoot, Thead, Title, Tr, Track, Ul, Wbr, Xmp);
}

void OpenElements::push(const OpenElement& element) {
    const int position = size();
    const size_t key = key_of(element);
    if (key >= last_named_.size()) last_named_.resize(key + 1, -1);
    namesakes_.push_back(std::exchange(last_named_[key], position));
    if (element.limits_scope()) groups_[ScopeLimits].push_back(position);
    if (element.is_special()) {
        groups_[Specials].push_back(position);
        if (!element.is(Address, Div, P)) groups_[ItemLimits].push_back(position);
    }
    if (element.space == Space::Html) groups_[HtmlElements].push_back(position);
    element.node->extra = 1;
    elements_.push_back(element);
}

void OpenElements::pop() {
    current().node->extra = 0;
    last_named_[key_of(current())] = namesakes_.back();
    namesakes_.pop_back();
    elements_.pop_back();
    for (std::vector<int>& group : groups_) {
        if (!group.empty() && group.back() == size()) group.pop_back();
    }
}

void OpenElements::pop_from(int position) {
    while (size() > position) pop();
}

std::vector<OpenElement> OpenElements::take_from(int position) {
    std::vector<OpenElement> taken(elements_.begin() + position, elements_.end());
    pop_from(position);
    return taken;
}

} // namespace zou::dom::html
