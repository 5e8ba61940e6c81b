#include "ext/dom/html/parser.h"

#include "ext/dom/html/encodings.h"
#include "ext/dom/html/tree_builder.h"

namespace zou::dom::html {

namespace {

void register_ids(xmlNode* root) {
    for (xmlNode* node = root; node; node = next_within(root, node)) {
        if (xmlNode* id = find_attribute(node, bytes("id"))) register_id(as_attribute(id));
    }
}

} // namespace

std::string with_line_feeds(std::string_view text) {
    std::string result;
    result.reserve(text.size());
    for (size_t at; (at = text.find('\r')) != text.npos; text.remove_prefix(at + 1)) {
        result += text.substr(0, at);
        if (!text.substr(at + 1).starts_with('\n')) result += '\n';
    }
    result += text;
    return result;
}

void parse_document(xmlNode* document, std::string_view input, const Options& options) {
    TreeBuilder(document, input, options).build();
    register_ids(document);
}

NodeRef parse_fragment(xmlNode* context, std::string_view markup) {
    const std::string input = with_line_feeds(decode(markup, utf8_encoding())->view());
    const NodeRef fragment = xmlNewDocFragment(context->doc);
    TreeBuilder(fragment, input, {}).build_within(context);
    return register_ids(fragment), fragment;
}

} // namespace zou::dom::html
