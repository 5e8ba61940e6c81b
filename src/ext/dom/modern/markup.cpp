#include "ext/dom/modern/markup.h"

#include "ext/dom/html/encodings.h"
#include "ext/dom/html/parser.h"
#include "ext/dom/html/serializer.h"
#include "ext/dom/modern/model.h"
#include "ext/libxml/io.h"
#include "ext/libxml/parsing.h"

#include <libxml/xmlsave.h>

#include <algorithm>

namespace zou::dom::modern {

namespace {

void append_escaped(std::string& out, std::string_view text, bool is_attribute) {
    for (const char c : text) {
        if (c == '&' || c == '<' || c == '>') {
            out += c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;";
        } else if (is_attribute && (c == '"' || c == '\t' || c == '\n' || c == '\r')) {
            out += c == '"' ? "&quot;" : fmt::format("&#{};", int{c});
        } else {
            out += c;
        }
    }
}

void append_declaration(std::string& out, std::string_view prefix, std::string_view uri) {
    out += prefix.empty() ? " xmlns=\"" : fmt::format(" xmlns:{}=\"", prefix);
    append_escaped(out, uri, true);
    out += '"';
}

bool is_void_element(const xmlNode* element) {
    constexpr std::string_view names =
        " area base basefont bgsound br col embed frame hr img input keygen link menuitem meta param source track wbr ";
    return names.find(fmt::format(" {} ", view(element->name))) != names.npos;
}

/// The node whose children are written inside an element.
xmlNode* content_of(xmlNode* element) {
    xmlNode* content = template_content(element);
    return content ? content : element;
}

class Serializer {
public:
    Serializer(int options, bool is_strict) : options_(options), is_strict_(is_strict) {}

    /// `inherited` is the default namespace so far, and a negative depth turns indentation off.
    void write(xmlNode* node, std::string_view inherited, int depth) {
        const std::string_view data = owns_children(node) || node->type == XML_DTD_NODE ? "" : view(node->content);
        switch (node->type) {
        case XML_ELEMENT_NODE: return write_element(node, std::string(inherited), depth);
        case XML_HTML_DOCUMENT_NODE:
        case XML_DOCUMENT_NODE: write_declaration(*node->doc); [[fallthrough]];
        case XML_DOCUMENT_FRAG_NODE: return write_children(node, inherited, depth, false);
        case XML_ATTRIBUTE_NODE: return write_attribute(qualified_name(node)->view(), node);
        case XML_TEXT_NODE: return require(has_only_xml_characters(data)), append_escaped(text, data, false);
        case XML_COMMENT_NODE:
            require(has_only_xml_characters(data) && data.find("--") == data.npos && !data.ends_with('-'));
            return void(text += fmt::format("<!--{}-->", data));
        case XML_PI_NODE:
            require(view(node->name).find(':') == data.npos && !equals_ignoring_case(view(node->name), "xml") &&
                    data.find("?>") == data.npos);
            return void(text += fmt::format("<?{} {}?>", view(node->name), data));
        case XML_DTD_NODE: return void(text += node_to_xml(node, 0) + '\n');
        default: text += node_to_xml(node, 0);
        }
    }

    void write_children(xmlNode* parent, std::string_view inherited, int depth, bool indents) {
        for (xmlNode* child : children_of(parent)) {
            if (indents) break_line(depth);
            write(child, inherited, depth);
        }
    }

    std::string text;

private:
    struct Binding {
        std::string prefix, uri;
    };

    void require(bool is_well_formed) const {
        if (is_strict_ && !is_well_formed)
            throw_fault(Fault::Syntax, "The resulting XML serialization is not well-formed");
    }
    static bool has_only_xml_characters(std::string_view data) {
        return std::ranges::all_of(data,
                                   [](unsigned char c) { return c >= ' ' || c == '\t' || c == '\n' || c == '\r'; });
    }
    void break_line(int depth) { text.append("\n").append(2 * static_cast<size_t>(depth), ' '); }

    void write_declaration(const xmlDoc& document) {
        if (options_ & XML_SAVE_NO_DECL) return;
        text +=
            fmt::format("<?xml version=\"{}\" encoding=\"{}\"{}?>\n", document.version ? view(document.version) : "1.0",
                        view(document.encoding), document.standalone == 1 ? " standalone=\"yes\"" : "");
    }

    /// The wanted one if it stands for the URI, or else the latest that does. Empty if none does.
    std::string prefix_for(std::string_view uri, std::string_view wanted) const {
        std::string found;
        for (const Binding& binding : bindings_) {
            if (binding.prefix == found) found.clear();
            if (binding.uri == uri && (found != wanted || found.empty())) found = binding.prefix;
        }
        return found;
    }

    /// Declares the wanted prefix, or a made-up one if there is none or the element has declared it already.
    std::string bind(std::string_view wanted, std::string_view uri, size_t first_own) {
        const auto is_taken = [&](std::string_view prefix) {
            return std::any_of(bindings_.begin() + static_cast<ptrdiff_t>(first_own), bindings_.end(),
                               [&](const Binding& own) { return own.prefix == prefix; });
        };
        std::string prefix(wanted);
        while (prefix.empty() || is_taken(prefix)) prefix = fmt::format("ns{}", ++made_up_);
        bindings_.push_back({prefix, std::string(uri)});
        return prefix;
    }

    /// Notes the prefixes that the element's attributes declare, and gives its default namespace if they declare that.
    std::optional<std::string> note_declarations(const xmlNode* element) {
        std::optional<std::string> default_uri;
        for (const xmlNode* attribute : attributes_of(element)) {
            const std::optional<std::string_view> prefix = declared_prefix(attribute);
            if (!prefix) continue;
            const std::string uri(text_content(attribute)->view());
            if (prefix->empty()) default_uri = uri;
            if (!prefix->empty() && uri != xml_namespace) bindings_.push_back({std::string(*prefix), uri});
        }
        return default_uri;
    }

    void write_element(xmlNode* element, std::string inherited, int depth) {
        check_stack();
        require(xmlValidateNCName(element->name, 0) == 0 && view(prefix_of(element)) != "xmlns");
        const size_t first_own = bindings_.size();
        const std::optional<std::string> own_default = note_declarations(element);
        const std::string_view uri = view(uri_of(element)), wanted = view(prefix_of(element));
        std::string prefix = uri == inherited && uri != xml_namespace ? ""
                             : wanted == "xmlns"                      ? "xmlns"
                                                                      : prefix_for(uri, wanted);
        std::string declaration;
        if (uri != inherited && prefix.empty() && !wanted.empty())
            append_declaration(declaration, prefix = bind(wanted, uri, first_own), uri);
        const bool drops_default = prefix.empty() && own_default != uri;
        if (drops_default && uri != inherited) append_declaration(declaration, "", uri);
        if (prefix.empty() || own_default) inherited = prefix.empty() ? std::string(uri) : *own_default;

        const std::string name =
            prefix.empty() ? chars(element->name) : fmt::format("{}:{}", prefix, view(element->name));
        text.append("<").append(name).append(declaration);
        write_attributes(element, drops_default, first_own);
        write_content(element, name, inherited, depth);
        bindings_.resize(first_own);
    }

    void write_attributes(const xmlNode* element, bool drops_default, size_t first_own) {
        for (const xmlNode* attribute : attributes_of(element)) {
            const std::string_view uri = view(uri_of(attribute)), name = view(attribute->name);
            std::string prefix(view(prefix_of(attribute)));
            if (const std::optional<std::string_view> declared = declared_prefix(attribute)) {
                const Rc<String> value = text_content(attribute);
                if (value->view() == xml_namespace || (declared->empty() && drops_default)) continue;
                require(value->view() != xmlns_namespace && (declared->empty() || value->size()));
            } else if (const std::string known = prefix_for(uri, prefix); !uri.empty()) {
                known.empty() ? append_declaration(text, prefix = bind(prefix, uri, first_own), uri)
                              : void(prefix = known);
            }
            require(xmlValidateNCName(attribute->name, 0) == 0 && (name != "xmlns" || !uri.empty()));
            write_attribute(prefix.empty() ? " " + std::string(name) : fmt::format(" {}:{}", prefix, name), attribute);
        }
    }

    void write_attribute(std::string_view name, const xmlNode* attribute) {
        text.append(name).append("=\"");
        for (const xmlNode* part : children_of(attribute)) {
            part->type == XML_TEXT_NODE ? append_escaped(text, view(part->content), true)
                                        : void(text += fmt::format("&{};", view(part->name)));
        }
        text += '"';
    }

    void write_content(xmlNode* element, std::string_view name, std::string_view inherited, int depth) {
        const bool is_in_html = view(uri_of(element)) == html_namespace;
        xmlNode* content = content_of(element);
        if (!content->children && !(options_ & XML_SAVE_NO_EMPTY) && (!is_in_html || is_void_element(element)))
            return void(text += is_in_html ? " />" : "/>");
        text += '>';
        bool indents = depth >= 0 && content->children;
        for (const xmlNode* child : children_of(content))
            indents = indents && !is_text(child) && child->type != XML_ENTITY_REF_NODE;
        write_children(content, inherited, indents ? depth + 1 : -1, indents);
        if (indents) break_line(depth);
        text.append("</").append(name).append(">");
    }

    int options_;
    bool is_strict_;
    std::vector<Binding> bindings_{{"xml", std::string(xml_namespace)}};
    uint32_t made_up_ = 0;
};

} // namespace

Rc<String> to_xml(xmlNode* node, int options) {
    Serializer serializer(options, false);
    serializer.write(node, "", options & XML_SAVE_FORMAT ? 0 : -1);
    const std::string& text = serializer.text;
    const xmlChar* encoding = node->doc->encoding;
    if (equals_ignoring_case(view(encoding), "UTF-8")) return String::make(text);
    if (is_in_html_document(node) && !is_known_encoding(chars(encoding)))
        return html::encode(text, *html::find_encoding(view(encoding)));
    return String::make(collect_output(
        [&](xmlOutputBuffer* buffer) { xmlOutputBufferWrite(buffer, length_of(text), text.data()); }, encoding));
}

Rc<String> inner_markup(xmlNode* element) {
    if (is_in_html_document(element)) return html::inner_html(element);
    Serializer serializer(0, true);
    serializer.write_children(content_of(element), "", -1, false);
    return String::make(serializer.text);
}

Rc<String> outer_markup(xmlNode* element) {
    if (is_in_html_document(element)) return html::outer_html(element);
    Serializer serializer(0, true);
    serializer.write(element, "", -1);
    return String::make(serializer.text);
}

NodeRef parse_fragment(xmlNode* context, std::string_view markup) {
    if (is_in_html_document(context)) return html::parse_fragment(context, markup);
    std::string text = "<context";
    const std::string_view own_prefix = view(prefix_of(context));
    if (namespace_of(context)) append_declaration(text, own_prefix, view(uri_of(context)));
    for (const auto& [prefix, uri] : namespaces_in_scope(context)) {
        if (!namespace_of(context) || prefix != own_prefix) append_declaration(text, prefix, uri->view());
    }
    text.append(">").append(markup).append("</context>");
    const NodeRef parsed = parse_document({text}, {.options = XML_PARSE_NOERROR | XML_PARSE_NOWARNING});
    if (!parsed) throw_fault(Fault::Syntax, "XML fragment is not well-formed");
    convert_document(parsed);
    const NodeRef fragment = xmlNewDocFragment(context->doc);
    for (xmlNode* node : children_of(parsed->children)) {
        detach(node);
        move_to_document(node, context->doc);
        link(fragment, node);
    }
    return fragment;
}

} // namespace zou::dom::modern
