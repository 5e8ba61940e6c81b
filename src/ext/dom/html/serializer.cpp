#include "ext/dom/html/serializer.h"

#include "ext/dom/html/token.h"
#include "ext/dom/modern/model.h"

namespace zou::dom::html {

namespace {

TagId tag_of(const xmlNode* node) {
    return is_element(node) && view(uri_of(node)) == modern::html_namespace ? known_tag(view(node->name)) : Other;
}

bool is_void(const xmlNode* node) {
    return is_any(tag_of(node), Area, Base, Basefont, Bgsound, Br, Col, Embed, Frame, Hr, Img, Input, Keygen, Link,
                  Meta, Param, Source, Track, Wbr);
}

/// What is written inside the node, or null.
const xmlNode* first_inside(const xmlNode* node) {
    if (const xmlNode* content = template_content(node)) return content;
    return owns_children(node) && !is_attribute(node) && node->children && !is_void(node) && tag_of(node) != Template
               ? node->children
               : nullptr;
}

class Serializer {
public:
    Rc<String> write(const xmlNode* root, bool includes_root) {
        if (includes_root) open(root);
        for (const xmlNode* node = first_inside(root); node;) {
            open(node);
            if (const xmlNode* first = first_inside(node)) {
                node = first;
                continue;
            }
            for (close(node); !node->next && node->parent != root;) close(node = node->parent);
            node = node->next;
        }
        if (includes_root) close(root);
        return out_.finish();
    }

private:
    void add(auto... parts) { ((out_ += parts), ...); }

    void add_escaped(std::string_view text, bool is_attribute) {
        size_t written = 0;
        for (size_t at = 0; at < text.size(); ++at) {
            const char c = text[at];
            const char* reference = c == '&'                                          ? "&amp;"
                                    : c == '<' && !is_attribute                       ? "&lt;"
                                    : c == '>' && !is_attribute                       ? "&gt;"
                                    : c == '"' && is_attribute                        ? "&quot;"
                                    : c == '\xc2' && text.substr(at + 1, 1) == "\xa0" ? "&nbsp;"
                                                                                      : nullptr;
            if (!reference) continue;
            add(text.substr(written, at - written), reference);
            at += c == '\xc2';
            written = at + 1;
        }
        add(text.substr(written));
    }

    void add_tag_name(const xmlNode* element) {
        const std::string_view uri = prefix_of(element) ? view(uri_of(element)) : modern::html_namespace;
        if (uri != modern::html_namespace && uri != modern::svg_namespace && uri != modern::mathml_namespace)
            add(view(prefix_of(element)), ':');
        add(view(element->name));
    }

    void add_attribute(const xmlNode* attribute) {
        const std::string_view uri = view(uri_of(attribute));
        const std::string_view prefix = uri == xml_namespace                    ? "xml"
                                        : uri == "http://www.w3.org/1999/xlink" ? "xlink"
                                                                                : view(prefix_of(attribute));
        add(' ', prefix, prefix.empty() ? "" : ":", view(attribute->name), "=\"");
        for (const xmlNode* part : children_of(attribute))
            is_text(part) ? add_escaped(view(part->content), true) : add('&', view(part->name), ';');
        add('"');
    }

    void open(const xmlNode* node) {
        switch (node->type) {
        case XML_ELEMENT_NODE:
            add('<');
            add_tag_name(node);
            for (const xmlNode* attribute : attributes_of(node)) add_attribute(attribute);
            return add('>');
        case XML_TEXT_NODE:
        case XML_CDATA_SECTION_NODE:
            return is_any(tag_of(node->parent), Style, Script, Xmp, Iframe, Noembed, Noframes, Plaintext)
                       ? add(view(node->content))
                       : add_escaped(view(node->content), false);
        case XML_COMMENT_NODE: return add("<!--", view(node->content), "-->");
        case XML_PI_NODE: return add("<?", view(node->name), ' ', view(node->content), '>');
        case XML_DTD_NODE: return add("<!DOCTYPE ", view(node->name), '>');
        case XML_ENTITY_REF_NODE: return add('&', view(node->name), ';');
        default: return;
        }
    }

    void close(const xmlNode* node) {
        if (!is_element(node) || is_void(node)) return;
        add("</");
        add_tag_name(node);
        add('>');
    }

    StringBuilder out_;
};

} // namespace

Rc<String> inner_html(const xmlNode* node) { return Serializer().write(node, false); }
Rc<String> outer_html(const xmlNode* node) { return Serializer().write(node, true); }

} // namespace zou::dom::html
