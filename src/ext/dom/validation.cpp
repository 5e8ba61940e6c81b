#include "ext/dom/validation.h"

#include "ext/dom/modern/model.h"
#include "ext/libxml/io.h"
#include "ext/libxml/parsing.h"

#include <libxml/xinclude.h>
#include <libxml/xmlschemas.h>

namespace zou::dom {

namespace {

/// Runs something that may load entities through PHP code, and may change the document.
template <class Work> auto work_on(Node& self, Work work) {
    const NodeRef document = self.get();
    check_depth(document);
    const KeepingNodes keeping;
    const modern::LegacyView legacy(document->doc);
    return guarded([&] {
        const auto result = work(document->doc);
        document_of(document)->note_change();
        return result;
    });
}

bool validate_by_schema(Node& self, Source source, int64_t flags) {
    if (source.text.empty()) throw_argument_error(1, "must not be empty");
    const auto schema = guarded([&] {
        const Handle<xmlSchemaParserCtxt, xmlSchemaFreeParserCtxt> parser(
            source.is_uri ? xmlSchemaNewParserCtxt(locate(source.text).c_str())
                          : xmlSchemaNewMemParserCtxt(source.text.data(), length_of(source.text)));
        xmlSchemaSetParserErrors(parser.get(), on_error, on_error, nullptr);
        return Handle<xmlSchema, xmlSchemaFree>(xmlSchemaParse(parser.get()));
    });
    if (!schema) return function_warning("Invalid Schema"), false;
    return work_on(self, [&](xmlDoc* document) {
        const Handle<xmlSchemaValidCtxt, xmlSchemaFreeValidCtxt> validator(xmlSchemaNewValidCtxt(schema.get()));
        xmlSchemaSetValidOptions(validator.get(), flags & XML_SCHEMA_VAL_VC_I_CREATE ? XML_SCHEMA_VAL_VC_I_CREATE : 0);
        xmlSchemaSetValidErrors(validator.get(), on_error, on_error, nullptr);
        return xmlSchemaValidateDoc(validator.get(), document) == 0;
    });
}

bool validate_by_relax_ng(Node& self, Source source) {
    if (source.text.empty()) throw_argument_error(1, "must not be empty");
    const RelaxNg schema = parse_relax_ng(source);
    if (!schema) return function_warning("Invalid RelaxNG"), false;
    return work_on(self, [&](xmlDoc* document) {
        const Handle<xmlRelaxNGValidCtxt, xmlRelaxNGFreeValidCtxt> validator(xmlRelaxNGNewValidCtxt(schema.get()));
        xmlRelaxNGSetValidErrors(validator.get(), on_error, on_error, nullptr);
        return xmlRelaxNGValidateDoc(validator.get(), document) == 0;
    });
}

} // namespace

bool validate_by_dtd(Node& self) {
    return work_on(self, [](xmlDoc* document) {
        const Handle<xmlValidCtxt, xmlFreeValidCtxt> validator(xmlNewValidCtxt());
        validator->error = validator->warning = on_error;
        return xmlValidateDocument(validator.get(), document) != 0;
    });
}

bool validate_by_schema_file(Node& self, Path file, int64_t flags) {
    return validate_by_schema(self, {file, true}, flags);
}
bool validate_by_schema_text(Node& self, std::string_view text, int64_t flags) {
    return validate_by_schema(self, {text}, flags);
}
bool validate_by_relax_ng_file(Node& self, Path file) { return validate_by_relax_ng(self, {file, true}); }
bool validate_by_relax_ng_text(Node& self, std::string_view text) { return validate_by_relax_ng(self, {text}); }

std::optional<int64_t> process_includes(Node& self, int64_t options) {
    if (options < INT_MIN || options > INT_MAX) return function_warning("Invalid flags"), std::nullopt;
    const int count = work_on(self, [&](xmlDoc* document) {
        return xmlXIncludeProcessFlags(document, static_cast<int>(options) | XML_PARSE_NOXINCNODE);
    });
    return count ? std::optional(count) : std::nullopt;
}

} // namespace zou::dom
