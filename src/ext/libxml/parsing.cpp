#include "ext/libxml/parsing.h"

#include "ext/libxml/io.h"

#include <libxml/HTMLparser.h>
#include <libxml/parserInternals.h>
#include <libxml/uri.h>

#include <filesystem>

namespace zou::xml {

namespace {

xmlParserCtxt* make_parser(Source source, const Parsing& parsing) {
    if (source.is_uri) {
        const std::string uri = parsing.is_for_dom && !parsing.is_html ? locate(source.text) : std::string(source.text);
        return parsing.is_html ? htmlCreateFileParserCtxt(uri.c_str(), nullptr)
                               : xmlCreateURLParserCtxt(uri.c_str(), 0);
    }
    const int length = length_of(source.text);
    if (parsing.is_html) return htmlCreateMemoryParserCtxt(source.text.data(), length);
    return length ? xmlCreateMemoryParserCtxt(source.text.data(), length) : xmlCreateDocParserCtxt(bytes(""));
}

void prepare_for_dom(xmlParserCtxt* parser, bool is_html) {
    parser->vctxt.error = parser->sax->error = on_parser_error;
    parser->vctxt.warning = parser->sax->warning = on_parser_warning;
    if (!is_html && !parser->directory)
        parser->directory = reinterpret_cast<char*>(xmlCanonicPath(bytes(working_directory())));
}

} // namespace

NodeRef parse_document(Source source, const Parsing& parsing) {
    return guarded([&]() -> NodeRef {
        const Handle<xmlParserCtxt, xmlFreeParserCtxt> owner(make_parser(source, parsing));
        xmlParserCtxt* parser = owner.get();
        if (!parser) return {};
        if (parsing.was_opened) *parsing.was_opened = true;
        if (parsing.is_for_dom) prepare_for_dom(parser, parsing.is_html);
        (parsing.is_html ? htmlCtxtUseOptions : xmlCtxtUseOptions)(parser, parsing.options);
        if (parsing.encoding) {
            xmlSwitchToEncoding(parser, xmlFindCharEncodingHandler(parsing.encoding));
            parser->options |= XML_PARSE_IGNORE_ENC;
        }
        const EntityPolicy policy(parsing.is_html ? 0 : parsing.options);
        parsing.is_html ? htmlParseDocument(parser) : xmlParseDocument(parser);
        if (parser->input) note_parsed_bytes(parser->input->consumed + (parser->input->cur - parser->input->base));
        xmlDoc* tree = std::exchange(parser->myDoc, nullptr);
        const NodeRef document = tree;
        if (!tree || !(parsing.is_html || parser->wellFormed || parser->recovery)) return {};
        if (!tree->URL && parser->directory) tree->URL = xmlStrdup(bytes(parser->directory));
        return document;
    });
}

std::string working_directory() {
    std::error_code error;
    return (std::filesystem::current_path(error) / "").string();
}

bool is_known_encoding(const char* name) {
    start_library();
    return Handle<xmlCharEncodingHandler, xmlCharEncCloseFunc>(xmlFindCharEncodingHandler(name)) != nullptr;
}

RelaxNg parse_relax_ng(Source source) {
    return guarded([&] {
        const Handle<xmlRelaxNGParserCtxt, xmlRelaxNGFreeParserCtxt> parser(
            source.is_uri ? xmlRelaxNGNewParserCtxt(locate(source.text).c_str())
                          : xmlRelaxNGNewMemParserCtxt(source.text.data(), length_of(source.text)));
        xmlRelaxNGSetParserErrors(parser.get(), on_error, on_error, nullptr);
        return RelaxNg(xmlRelaxNGParse(parser.get()));
    });
}

} // namespace zou::xml
