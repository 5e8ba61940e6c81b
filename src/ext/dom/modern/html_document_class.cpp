// Dom\HTMLDocument.
#include "ext/dom/html/encodings.h"
#include "ext/dom/html/parser.h"
#include "ext/dom/html/serializer.h"
#include "ext/dom/modern/document_class.h"
#include "ext/dom/modern/model.h"
#include "ext/libxml/io.h"
#include "ext/standard/streams/wrapper.h"
#include "ext/standard/utf8.h"

#include <libxml/HTMLparser.h>

namespace zou::dom::modern {

namespace {

constexpr int64_t no_default_namespace = int64_t{1} << 31;

const html::Encoding& checked_encoding(std::string_view label, uint32_t argument) {
    const html::Encoding* encoding = html::find_encoding(label);
    if (!encoding) throw_argument_error(argument, "must be a valid document encoding");
    return *encoding;
}

/// The encoding that overrides the document's own, or null.
const html::Encoding* check_arguments(int64_t options, String* label) {
    if (options & ~(XML_PARSE_NOERROR | XML_PARSE_COMPACT | HTML_PARSE_NOIMPLIED | no_default_namespace))
        throw_argument_error(2, "contains invalid flags (allowed flags: LIBXML_NOERROR, LIBXML_COMPACT, "
                                "LIBXML_HTML_NOIMPLIED, Dom\\HTML_NO_DEFAULT_NS)");
    return label ? &checked_encoding(label->view(), 3) : nullptr;
}

/// Counts lines and characters on the way through a text.
struct Cursor {
    size_t offset = 0;
    int line = 1, column = 1;

    void advance(std::string_view text, size_t target) {
        for (; offset < target; ++offset) {
            column += !is_continuation_byte(text[offset]);
            if (text[offset] == '\n') ++line, column = 1;
        }
    }
};

void report(const std::vector<html::Problem>& problems, std::string_view input, std::string_view file) {
    // PHP parses so many bytes at a time, and then reports the errors of its tokenizer before those of the tree.
    constexpr size_t chunk = 4096;
    std::multimap<std::pair<size_t, bool>, html::Problem> ordered;
    for (const html::Problem& problem : problems) ordered.insert({{problem.end / chunk, problem.is_of_tree}, problem});
    Cursor cursors[2];
    for (const auto& [place, problem] : ordered) {
        Cursor& cursor = cursors[problem.is_of_tree];
        cursor.advance(input, problem.start);
        std::string message =
            fmt::format("{} error {} in {}, line: {}, column: {}", problem.is_of_tree ? "tree" : "tokenizer",
                        problem.name, file, cursor.line, cursor.column);
        if (const size_t size = problem.end - problem.start; size > 1)
            message += fmt::format("-{}", cursor.column + size - 1);
        report_error_at(std::move(message), file, cursor.line, cursor.column);
    }
}

/// `file` is for messages.
NodeRef parse(std::string_view source, int64_t options, const html::Encoding* encoding, std::string_view file) {
    if (!encoding) encoding = &html::sniff_encoding(source);
    const std::string input = html::with_line_feeds(html::decode(source, *encoding)->view());
    const NodeRef document = make_html_document(encoding->name);
    std::vector<html::Problem> problems;
    html::parse_document(document, input,
                         {.omits_implied = (options & HTML_PARSE_NOIMPLIED) != 0,
                          .omits_namespaces = (options & no_default_namespace) != 0,
                          .problems = options & XML_PARSE_NOERROR ? nullptr : &problems});
    report(problems, input, file);
    return document;
}

Rc<Object> create_empty(Path encoding) {
    checked_encoding(encoding, 1);
    return object_of(make_html_document(encoding));
}

Rc<Object> create_from_string(std::string_view source, int64_t options, String* label) {
    return object_of(parse(source, options, check_arguments(options, label), "Entity"));
}

Rc<Object> create_from_file(Path path, int64_t options, String* label) {
    if (path.find("%00") != path.npos) throw_argument_error(1, "must not contain percent-encoded NUL bytes");
    const html::Encoding* encoding = check_arguments(options, label);
    const Rc<Resource> file = open_stream({.url = std::string(path), .mode = "rb", .context = streams_context()});
    if (!file) throw_as("Exception", "Cannot open file '{}'", std::string_view(path));
    Stream& stream = stream_of(file);
    if (!encoding) encoding = html::encoding_in_content_type(content_type(stream));
    const bool is_local = path.find("://") == path.npos || path.starts_with("file://");
    const std::string url = is_local ? "file://" + locate(path) : std::string(path);
    const NodeRef document = parse(stream.read_rest()->view(), options, encoding, path);
    document->doc->URL = xmlStrdup(bytes(url));
    return object_of(document);
}

Rc<String> save_html(Node& self, Object* object) {
    const xmlNode* node = object ? node_of(object) : self.get();
    if (node->doc != self->doc) throw_fault(Fault::WrongDocument);
    return html::encode(html::outer_html(node)->view(), *html::find_encoding(view(self->doc->encoding)));
}

std::optional<int64_t> save_html_file(Node& self, Path file) {
    if (file.empty()) throw_argument_error(1, "must not be empty");
    return write_file(file, save_html(self, nullptr)->view());
}

constexpr BuiltinFunction methods[] = {
    function<create_empty>("static createEmpty(string $encoding = \"UTF-8\"): Dom\\HTMLDocument"),
    function<create_from_file>(
        "static createFromFile(string $path, int $options = 0, ?string $overrideEncoding = null): Dom\\HTMLDocument"),
    function<create_from_string>("static createFromString(string $source, int $options = 0, ?string "
                                 "$overrideEncoding = null): Dom\\HTMLDocument"),
    method<save_xml>("saveXml(?Dom\\Node $node = null, int $options = 0): string|false"),
    method<save_xml_file>("saveXmlFile(string $filename, int $options = 0): int|false"),
    method<save_html>("saveHtml(?Dom\\Node $node = null): string"),
    method<save_html_file>("saveHtmlFile(string $filename): int|false"),
};
constexpr BuiltinClass classes[] = {BuiltinClass("final class Dom\\HTMLDocument extends Dom\\Document").with(methods)};
constexpr BuiltinConstant constants[] = {constant("Dom\\HTML_NO_DEFAULT_NS", no_default_namespace)};
ZOU_BUILTINS("dom", .classes = classes, .constants = constants);

} // namespace

} // namespace zou::dom::modern
