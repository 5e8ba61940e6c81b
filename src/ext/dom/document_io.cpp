#include "ext/dom/document_io.h"

#include "ext/dom/document_class.h"
#include "ext/libxml/io.h"
#include "ext/libxml/parsing.h"

#include <libxml/HTMLtree.h>
#include <libxml/xmlsave.h>

namespace zou::dom {

namespace {

int parser_options(const DocumentSettings& settings) {
    return (settings.validates_on_parse ? XML_PARSE_DTDVALID : 0) |
           (settings.resolves_externals ? XML_PARSE_DTDATTR : 0) |
           (settings.substitutes_entities ? XML_PARSE_NOENT : 0) |
           (settings.preserves_white_space ? 0 : XML_PARSE_NOBLANKS) | (settings.recovers ? XML_PARSE_RECOVER : 0);
}

/// The object goes on to stand for the new document. Nodes of the old one keep that alive.
bool load(Node& self, Source source, int64_t options, bool is_html) {
    if (source.text.empty()) throw_argument_error(1, "must not be empty");
    if (options < INT_MIN || options > INT_MAX) return function_warning("Invalid options"), false;
    const DocumentSettings settings = self.get_if_alive() ? settings_of(self) : DocumentSettings();
    const int all_options = static_cast<int>(options) | (is_html ? 0 : parser_options(settings));
    const NodeRef document = parse_document(source, {.options = all_options, .is_html = is_html, .is_for_dom = true});
    if (!document) return false;
    if (self.get_if_alive()) document_of(self)->settings = {};
    document_of(document)->settings = settings;
    self.stand_for(document);
    return true;
}

} // namespace

bool load_xml_text(Node& self, std::string_view source, int64_t options) {
    return load(self, {source}, options, false);
}
bool load_xml_file(Node& self, Path file, int64_t options) { return load(self, {file, true}, options, false); }
bool load_html_text(Node& self, std::string_view source, int64_t options) {
    return load(self, {source}, options, true);
}
bool load_html_file(Node& self, Path file, int64_t options) { return load(self, {file, true}, options, true); }

Rc<String> save_xml_text(Node& self, Object* object, int64_t options) {
    if (xmlNode* node = node_of(object)) {
        if (node->doc != self->doc) return fail(Fault::WrongDocument, self), nullptr;
        return String::make(node_to_xml(node, save_options(self, options)));
    }
    const std::optional<std::string> text = document_to_xml(self->doc, save_options(self, options));
    if (!text) function_warning("Could not save document");
    return text ? String::make(*text) : nullptr;
}

std::optional<int64_t> save_xml_file(Node& self, Path file, int64_t options) {
    if (file.empty()) throw_argument_error(1, "must not be empty");
    const std::optional<std::string> text = document_to_xml(self->doc, save_options(self, options & XML_SAVE_NO_EMPTY));
    return text ? write_file(file, *text) : std::nullopt;
}

Rc<String> save_html_text(Node& self, Object* object) {
    xmlDoc* document = self->doc;
    const bool formats = settings_of(self).formats_output;
    xmlNode* node = node_of(object);
    if (!node) {
        return guarded([&] {
            xmlChar* text = nullptr;
            int size = 0;
            htmlDocDumpMemoryFormat(document, &text, &size, formats);
            const Text owner(text);
            return size ? String::make({chars(text), static_cast<size_t>(size)}) : nullptr;
        });
    }
    if (node->doc != document) return fail(Fault::WrongDocument, self), nullptr;
    return String::make(collect_output([&](xmlOutputBuffer* buffer) {
        if (node->type != XML_DOCUMENT_FRAG_NODE)
            return htmlNodeDumpFormatOutput(buffer, document, node, nullptr, formats);
        for (xmlNode* child : children_of(node)) htmlNodeDumpFormatOutput(buffer, document, child, nullptr, formats);
    }));
}

std::optional<int64_t> save_html_file(Node& self, Path file) {
    if (file.empty()) throw_argument_error(1, "must not be empty");
    const Rc<String> text = save_html_text(self, nullptr);
    return text ? write_file(file, text->view()) : std::nullopt;
}

} // namespace zou::dom
