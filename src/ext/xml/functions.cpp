#include "base/scope_exit.h"
#include "ext/native_state.h"
#include "ext/xml/parser.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"

namespace zou::xml {

namespace {

/// By libxml2's code.
constexpr const char* error_texts[] = {
    "No error",
    "No memory",
    "Invalid document start",
    "Empty document",
    "Not well-formed (invalid token)",
    "Invalid document end",
    "Invalid hexadecimal character reference",
    "Invalid decimal character reference",
    "Invalid character reference",
    "Invalid character",
    "XML_ERR_CHARREF_AT_EOF",
    "XML_ERR_CHARREF_IN_PROLOG",
    "XML_ERR_CHARREF_IN_EPILOG",
    "XML_ERR_CHARREF_IN_DTD",
    "XML_ERR_ENTITYREF_AT_EOF",
    "XML_ERR_ENTITYREF_IN_PROLOG",
    "XML_ERR_ENTITYREF_IN_EPILOG",
    "XML_ERR_ENTITYREF_IN_DTD",
    "PEReference at end of document",
    "PEReference in prolog",
    "PEReference in epilog",
    "PEReference: forbidden within markup decl in internal subset",
    "XML_ERR_ENTITYREF_NO_NAME",
    "EntityRef: expecting ';'",
    "PEReference: no name",
    "PEReference: expecting ';'",
    "Undeclared entity error",
    "Undeclared entity warning",
    "Unparsed Entity",
    "XML_ERR_ENTITY_IS_EXTERNAL",
    "XML_ERR_ENTITY_IS_PARAMETER",
    "Unknown encoding",
    "Unsupported encoding",
    "String not started expecting ' or \"",
    "String not closed expecting \" or '",
    "Namespace declaration error",
    "EntityValue: \" or ' expected",
    "EntityValue: \" or ' expected",
    "< in attribute",
    "Attribute not started",
    "Attribute not finished",
    "Attribute without value",
    "Attribute redefined",
    "SystemLiteral \" or ' expected",
    "SystemLiteral \" or ' expected",
    "Comment not finished",
    "Processing Instruction not started",
    "Processing Instruction not finished",
    "NOTATION: Name expected here",
    "'>' required to close NOTATION declaration",
    "'(' required to start ATTLIST enumeration",
    "'(' required to start ATTLIST enumeration",
    "MixedContentDecl : '|' or ')*' expected",
    "XML_ERR_MIXED_NOT_FINISHED",
    "ELEMENT in DTD not started",
    "ELEMENT in DTD not finished",
    "XML declaration not started",
    "XML declaration not finished",
    "XML_ERR_CONDSEC_NOT_STARTED",
    "XML conditional section not closed",
    "Content error in the external subset",
    "DOCTYPE not finished",
    "Sequence ']]>' not allowed in content",
    "CDATA not finished",
    "Reserved XML Name",
    "Space required",
    "XML_ERR_SEPARATOR_REQUIRED",
    "NmToken expected in ATTLIST enumeration",
    "XML_ERR_NAME_REQUIRED",
    "MixedContentDecl : '#PCDATA' expected",
    "SYSTEM or PUBLIC, the URI is missing",
    "PUBLIC, the Public Identifier is missing",
    "< required",
    "> required",
    "</ required",
    "= required",
    "Mismatched tag",
    "Tag not finished",
    "standalone accepts only 'yes' or 'no'",
    "Invalid XML encoding name",
    "Comment must not contain '--' (double-hyphen)",
    "Invalid encoding",
    "external parsed entities cannot be standalone",
    "XML conditional section '[' expected",
    "Entity value required",
    "chunk is not well balanced",
    "extra content at the end of well balanced chunk",
    "XML_ERR_ENTITY_CHAR_ERROR",
    "PEReferences forbidden in internal subset",
    "Detected an entity reference loop",
    "XML_ERR_ENTITY_BOUNDARY",
    "Invalid URI",
    "Fragment not allowed",
    "XML_WAR_CATALOG_PI",
    "XML_ERR_NO_DTD",
    "conditional section INCLUDE or IGNORE keyword expected",
    "Version in XML Declaration missing",
    "XML_WAR_UNKNOWN_VERSION",
    "XML_WAR_LANG_VALUE",
    "XML_WAR_NS_URI",
    "XML_WAR_NS_URI_RELATIVE",
    "Missing encoding in text declaration",
};

/// By `Event`.
constexpr const char* setter_names[] = {
    "element",
    "element",
    "character_data",
    "processing_instruction",
    "default",
    "unparsed_entity_decl",
    "notation_decl",
    "external_entity_ref",
    "start_namespace_decl",
    "end_namespace_decl",
};

enum Option : int64_t { case_folding = 1, target_encoding, skip_tag_start, skip_white, parse_huge };

Parser& parser_of(Object* object) { return object->native<Parser>(); }

const Charset* find_charset(std::string_view name) {
    for (const Charset& charset : charsets) {
        if (equals_ignoring_case(name, charset.name)) return &charset;
    }
    return nullptr;
}

Rc<Object> create(String* encoding, std::optional<char> separator) {
    const Charset* charset = encoding && encoding->size() ? find_charset(encoding->view()) : charsets;
    if (!charset) throw_argument_error(1, "is not a supported source encoding");
    Rc<Object> object = instantiate(builtin_class<"XMLParser">());
    parser_of(object).charset = charset;
    parser_of(object).start(separator);
    return object;
}

Rc<Object> xml_parser_create(String* encoding) { return create(encoding, {}); }
Rc<Object> xml_parser_create_ns(String* encoding, String* separator) { return create(encoding, separator->data()[0]); }

/// Empty if the object has no such method.
Callable method_of(Object* receiver, String* name) {
    Function* method = receiver->klass->find_method(name->view());
    return method ? bind_method(method, name, receiver) : Callable();
}

bool xml_set_object(Object* object, Object* receiver) {
    Parser& parser = parser_of(object);
    for (size_t event = 0; event < parser.handlers.size(); ++event) {
        const Rc<String> name = parser.handlers[event].method_name;
        if (!name) continue;
        const Callable method = method_of(receiver, name);
        if (!method) {
            throw_argument_error(2,
                                 "cannot safely swap to object of class {} as method \"{}\" does not exist, which was "
                                 "set via xml_set_{}_handler()",
                                 receiver->klass->display_name(), name->view(), setter_names[event]);
        }
        parser.handlers[event].callback = method;
    }
    parser.receiver = receiver;
    return true;
}

Parser::Handler to_handler(const Parser& parser, Value given, uint32_t number) {
    if (given.is_null()) return {};
    if (const Callable callback = resolve_callback(given)) return {callback};
    if (given.tag > Tag::String) throw_argument_as("TypeError", number, "must be of type callable|string|null");
    function_deprecated("Passing non-callable strings is deprecated since 8.4");
    const Rc<String> name = to_string(given);
    if (name->size() == 0) return {};
    if (!parser.receiver)
        throw_argument_error(number, "an object must be set via xml_set_object() to be able to lookup method");
    const Callable method = method_of(parser.receiver, name);
    if (!method)
        throw_argument_error(number, "method {}::{}() does not exist", parser.receiver->klass->display_name(),
                             name->view());
    return {method, name};
}

template <Event event> bool set_handler(Object* object, Value handler) {
    parser_of(object).handler(event) = to_handler(parser_of(object), handler, 2);
    return true;
}

bool xml_set_element_handler(Object* object, Value start, Value end) {
    Parser& parser = parser_of(object);
    const Parser::Handler on_start = to_handler(parser, start, 2), on_end = to_handler(parser, end, 3);
    parser.handler(Event::Start) = on_start;
    parser.handler(Event::End) = on_end;
    return true;
}

int64_t xml_parse(Object* object, std::string_view data, bool is_final) {
    if (parser_of(object).is_parsing) throw_error("Parser must not be called recursively");
    return parser_of(object).parse(data, is_final);
}

std::optional<int64_t> xml_parse_into_struct(Object* object, std::string_view data, ByReference values,
                                             ByReference index) {
    Parser& parser = parser_of(object);
    if (parser.is_parsing) return function_warning("Parser must not be called recursively"), std::nullopt;
    Outline outline;
    parser.outline = &outline;
    const ScopeExit done([&] { parser.outline = nullptr; });
    const bool is_well_formed = parser.parse(data, true);
    index.assign(outline.index);
    values.assign(outline.entries);
    return is_well_formed;
}

int64_t xml_get_error_code(Object* object) { return parser_of(object).context->errNo; }
String* xml_error_string(int64_t code) {
    return intern(code >= 0 && code < std::ssize(error_texts) ? error_texts[code] : "Unknown");
}

const xmlParserInput& input_of(Object* object) { return *parser_of(object).context->input; }
int64_t xml_get_current_line_number(Object* object) { return input_of(object).line; }
int64_t xml_get_current_column_number(Object* object) { return input_of(object).col; }

int64_t xml_get_current_byte_index(Object* object) {
    const xmlParserInput& input = input_of(object);
    return static_cast<int64_t>(input.consumed) + (input.cur - input.base);
}

bool xml_parser_free(Object* object) {
    if (parser_of(object).is_parsing) function_warning("Parser cannot be freed while it is parsing");
    return !parser_of(object).is_parsing;
}

bool xml_parser_set_option(Object* object, int64_t option, Value value) {
    Parser& parser = parser_of(object);
    if (!value.is_bool() && !value.is_int() && !value.is_string())
        function_warning("Argument #3 ($value) must be of type string|int|bool, {} given", type_name(value));
    switch (option) {
    case case_folding: parser.folds_case = to_bool(value); return true;
    case skip_white: parser.skips_white_space = to_bool(value); return true;
    case parse_huge:
        if (parser.is_parsing) throw_error("Cannot change option XML_OPTION_PARSE_HUGE while parsing");
        parser.is_huge = to_bool(value);
        return true;
    case skip_tag_start:
        if (const int64_t count = to_int(value); count >= 0 && count <= INT_MAX)
            return parser.skipped_bytes = count, true;
        function_warning("Argument #3 ($value) must be between 0 and {} for option XML_OPTION_SKIP_TAGSTART", INT_MAX);
        return false;
    case target_encoding:
        if (const Charset* charset = find_charset(to_string(value)->view())) return parser.charset = charset, true;
        throw_argument_error(3, "is not a supported target encoding");
    default: throw_argument_error(2, "must be a XML_OPTION_* constant");
    }
}

Owned xml_parser_get_option(Object* object, int64_t option) {
    const Parser& parser = parser_of(object);
    switch (option) {
    case case_folding: return parser.folds_case;
    case skip_white: return parser.skips_white_space;
    case parse_huge: return parser.is_huge;
    case skip_tag_start: return parser.skipped_bytes;
    case target_encoding: return intern(parser.charset->name);
    default: throw_argument_error(2, "must be a XML_OPTION_* constant");
    }
}

#define SETTER(name, event)                                                                                            \
    function<set_handler<Event::event>>(                                                                               \
        "xml_set_" #name "_handler(XMLParser $parser, #[Unchecked] callable|string|null $handler): true")

constexpr BuiltinFunction functions[] = {
    function<xml_parser_create>("xml_parser_create(?string $encoding = null): XMLParser"),
    function<xml_parser_create_ns>(
        "xml_parser_create_ns(?string $encoding = null, string $separator = \":\"): XMLParser"),
    function<xml_set_object>("xml_set_object(XMLParser $parser, object $object): true")
        .deprecated("8.4", "provide a proper method callable to xml_set_*_handler() functions"),
    function<xml_set_element_handler>("xml_set_element_handler(XMLParser $parser, #[Unchecked] callable|string|null "
                                      "$start_handler, #[Unchecked] callable|string|null $end_handler): true"),
    SETTER(character_data, Text),
    SETTER(processing_instruction, Instruction),
    SETTER(default, Other),
    SETTER(unparsed_entity_decl, UnparsedEntity),
    SETTER(notation_decl, Notation),
    SETTER(external_entity_ref, ExternalEntity),
    SETTER(start_namespace_decl, StartNamespace),
    SETTER(end_namespace_decl, EndNamespace),
    function<xml_parse>("xml_parse(XMLParser $parser, string $data, bool $is_final = false): int"),
    function<xml_parse_into_struct>(
        "xml_parse_into_struct(XMLParser $parser, string $data, &$values, &$index = null): int|false"),
    function<xml_get_error_code>("xml_get_error_code(XMLParser $parser): int"),
    function<xml_error_string>("xml_error_string(int $error_code): ?string"),
    function<xml_get_current_line_number>("xml_get_current_line_number(XMLParser $parser): int"),
    function<xml_get_current_column_number>("xml_get_current_column_number(XMLParser $parser): int"),
    function<xml_get_current_byte_index>("xml_get_current_byte_index(XMLParser $parser): int"),
    function<xml_parser_free>("xml_parser_free(XMLParser $parser): bool")
        .deprecated("8.5", "as it has no effect since PHP 8.0"),
    function<xml_parser_set_option>("xml_parser_set_option(XMLParser $parser, int $option, $value): bool"),
    function<xml_parser_get_option>("xml_parser_get_option(XMLParser $parser, int $option): string|int|bool"),
};

constexpr ObjectHandlers handlers = handlers_for<Parser>(
    {.refuses_new = "Cannot directly construct XMLParser, use xml_parser_create() or xml_parser_create_ns() instead"});
constexpr BuiltinClass classes[] = {
    class_with_state<Parser>("final class XMLParser", handlers)
        .with(modifier::not_serializable | modifier::forbids_dynamic_properties),
};

constexpr BuiltinConstant constants[] = {
    constant("XML_ERROR_NONE", 0),
    constant("XML_ERROR_NO_MEMORY", 1),
    constant("XML_ERROR_SYNTAX", 2),
    constant("XML_ERROR_NO_ELEMENTS", 3),
    constant("XML_ERROR_INVALID_TOKEN", 4),
    constant("XML_ERROR_UNCLOSED_TOKEN", 5),
    constant("XML_ERROR_PARTIAL_CHAR", 6),
    constant("XML_ERROR_TAG_MISMATCH", 7),
    constant("XML_ERROR_DUPLICATE_ATTRIBUTE", 8),
    constant("XML_ERROR_JUNK_AFTER_DOC_ELEMENT", 9),
    constant("XML_ERROR_PARAM_ENTITY_REF", 10),
    constant("XML_ERROR_UNDEFINED_ENTITY", 11),
    constant("XML_ERROR_RECURSIVE_ENTITY_REF", 12),
    constant("XML_ERROR_ASYNC_ENTITY", 13),
    constant("XML_ERROR_BAD_CHAR_REF", 14),
    constant("XML_ERROR_BINARY_ENTITY_REF", 15),
    constant("XML_ERROR_ATTRIBUTE_EXTERNAL_ENTITY_REF", 16),
    constant("XML_ERROR_MISPLACED_XML_PI", 17),
    constant("XML_ERROR_UNKNOWN_ENCODING", 18),
    constant("XML_ERROR_INCORRECT_ENCODING", 19),
    constant("XML_ERROR_UNCLOSED_CDATA_SECTION", 20),
    constant("XML_ERROR_EXTERNAL_ENTITY_HANDLING", 21),
    constant("XML_OPTION_CASE_FOLDING", case_folding),
    constant("XML_OPTION_TARGET_ENCODING", target_encoding),
    constant("XML_OPTION_SKIP_TAGSTART", skip_tag_start),
    constant("XML_OPTION_SKIP_WHITE", skip_white),
    constant("XML_OPTION_PARSE_HUGE", parse_huge),
    constant("XML_SAX_IMPL", "libxml"),
};
ZOU_BUILTINS("xml", .functions = functions, .classes = classes, .constants = constants);

} // namespace

} // namespace zou::xml
