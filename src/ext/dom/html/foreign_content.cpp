// SVG and MathML within HTML.
#include "ext/dom/html/tree_builder.h"

#include <algorithm>

namespace zou::dom::html {

namespace {

/// The names that are not all in lower case, by their lower case.
class Spellings {
public:
    explicit Spellings(std::string_view names) {
        for (const std::string& name : modern::tokens_of(names)) names_[to_lower(name)] = name;
    }
    void restore(std::string& name) const {
        if (const auto found = names_.find(name); found != names_.end()) name = found->second;
    }

private:
    std::unordered_map<std::string, std::string> names_;
};

void restore_svg_names(Token& token) {
    [[clang::no_destroy]] static const Spellings elements(
        "altGlyph altGlyphDef altGlyphItem animateColor animateMotion animateTransform clipPath feBlend feColorMatrix "
        "feComponentTransfer feComposite feConvolveMatrix feDiffuseLighting feDisplacementMap feDistantLight "
        "feDropShadow feFlood feFuncA feFuncB feFuncG feFuncR feGaussianBlur feImage feMerge feMergeNode feMorphology "
        "feOffset fePointLight feSpecularLighting feSpotLight feTile feTurbulence foreignObject glyphRef "
        "linearGradient radialGradient textPath");
    [[clang::no_destroy]] static const Spellings attributes(
        "attributeName attributeType baseFrequency baseProfile calcMode clipPathUnits diffuseConstant edgeMode "
        "filterUnits glyphRef gradientTransform gradientUnits kernelMatrix kernelUnitLength keyPoints keySplines "
        "keyTimes lengthAdjust limitingConeAngle markerHeight markerUnits markerWidth maskContentUnits maskUnits "
        "numOctaves pathLength patternContentUnits patternTransform patternUnits pointsAtX pointsAtY pointsAtZ "
        "preserveAlpha preserveAspectRatio primitiveUnits refX refY repeatCount repeatDur requiredExtensions "
        "requiredFeatures specularConstant specularExponent spreadMethod startOffset stdDeviation stitchTiles "
        "surfaceScale systemLanguage tableValues targetX targetY textLength viewBox viewTarget xChannelSelector "
        "yChannelSelector zoomAndPan");
    elements.restore(token.data);
    for (Attribute& attribute : token.attributes) attributes.restore(attribute.name);
}

bool breaks_out(const Token& token) {
    if (token.opens(Font)) return token.attribute("color") || token.attribute("face") || token.attribute("size");
    return token.closes(Br, P) ||
           token.opens(B, Big, Blockquote, Body, Br, Center, Code, Dd, Div, Dl, Dt, Em, Embed, H1, H2, H3, H4, H5, H6,
                       Head, Hr, I, Img, Li, Listing, Menu, Meta, Nobr, Ol, P, Pre, Ruby, S, Small, Span, Strong,
                       Strike, Sub, Sup, Table, Tt, U, Ul, Var);
}

} // namespace

bool TreeBuilder::takes_html(const OpenElement& element) {
    if (element.space == Space::Svg) return element.limits_scope();
    if (element.space != Space::MathMl || element.tag != Annotation_xml) return false;
    const std::string encoding = to_lower(modern::attribute_value(element.node, "encoding")->view());
    return encoding == "text/html" || encoding == "application/xhtml+xml";
}

xmlNs* TreeBuilder::split_namespace(std::string_view& name) {
    constexpr std::string_view known[] = {"xlink:actuate", "xlink:arcrole", "xlink:href", "xlink:role",
                                          "xlink:show",    "xlink:title",   "xlink:type", "xml:lang",
                                          "xml:space",     "xmlns",         "xmlns:xlink"};
    if (!name.starts_with('x') || std::ranges::count(known, name) == 0) return nullptr;
    const std::string_view uri = name.starts_with("xlink")   ? "http://www.w3.org/1999/xlink"
                                 : name.starts_with("xmlns") ? xmlns_namespace
                                                             : xml_namespace;
    const size_t colon = name.find(':');
    const std::string prefix(colon == name.npos ? "" : name.substr(0, colon));
    name.remove_prefix(colon + 1);
    return shared_namespace(*document_of(root_), bytes_unless_empty(prefix), bytes(uri));
}

void TreeBuilder::insert_foreign(Token& token, Space space) {
    if (space == Space::Svg) restore_svg_names(token);
    for (Attribute& attribute : token.attributes) {
        if (space == Space::MathMl && attribute.name == "definitionurl") attribute.name = "definitionURL";
    }
    OpenElement element{make_element(token, space), token.tag, space};
    element.takes_html = takes_html(element);
    insert(element);
    if (token.closes_itself) open_.pop();
}

bool TreeBuilder::is_for_foreign_content(const Token& token) const {
    if (open_.size() == 0 || token.kind == Token::End) return false;
    const OpenElement& element = adjusted_current();
    if (element.space == Space::Html) return false;
    if (token.kind != Token::StartTag && token.kind != Token::Characters) return true;
    if (element.is_math_text()) return token.opens(Mglyph, Malignmark);
    return !element.takes_html &&
           !(element.space == Space::MathMl && element.tag == Annotation_xml && token.opens(Svg));
}

void TreeBuilder::in_foreign_content(Token& token) {
    if (token.kind == Token::Comment) return insert_comment(token);
    if (token.kind == Token::Doctype) return complain("doctype-token-foreign-content-mode");
    if (token.kind == Token::Characters) {
        std::string text;
        for (const char c : token.data) {
            c ? text += c : text += replacement_character;
            if (c && !is_blank(c)) allows_frameset_ = false;
        }
        if (text.size() != token.data.size()) complain("null-character");
        insert_text(text);
    } else if (breaks_out(token)) {
        complain(unexpected);
        while (open_.current().space != Space::Html && !open_.current().takes_html && !open_.current().is_math_text())
            open_.pop();
        reprocesses_ = true;
    } else if (token.kind == Token::StartTag) {
        insert_foreign(token, adjusted_current().space);
    } else if (open_.size() > 1) {
        if (open_.current().tag != token.tag) complain(left_open);
        const int position = open_.innermost_foreign(token.tag);
        reprocesses_ = position < open_.innermost_of(OpenElements::HtmlElements);
        if (!reprocesses_) open_.pop_from(position);
    }
}

} // namespace zou::dom::html
