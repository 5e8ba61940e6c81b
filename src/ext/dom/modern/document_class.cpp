// Dom\Document, Dom\XMLDocument and Dom\Implementation.
#include "ext/dom/modern/document_class.h"

#include "ext/dom/children.h"
#include "ext/dom/document_class.h"
#include "ext/dom/html/encodings.h"
#include "ext/dom/modern/markup.h"
#include "ext/dom/modern/members.h"
#include "ext/dom/modern/model.h"
#include "ext/dom/names.h"
#include "ext/dom/validation.h"
#include "ext/libxml/io.h"
#include "ext/libxml/parsing.h"

#include <libxml/xmlsave.h>

namespace zou::dom::modern {

namespace {

const xmlChar* checked_name(std::string_view name) {
    if (!is_valid_name(name)) throw_fault(Fault::InvalidCharacter);
    return bytes(name);
}

xmlNode* make_html_element(xmlNode* document, std::string_view name) {
    xmlNs* space = shared_namespace(*document_of(document), nullptr, bytes(html_namespace));
    return xmlNewDocNode(document->doc, space, checked_name(to_lower(name)), nullptr);
}

Rc<Object> create_element(Node& self, std::string_view name) {
    return object_of(is_in_html_document(self) ? make_html_element(self, name)
                                               : xmlNewDocNode(self->doc, nullptr, checked_name(name), nullptr));
}

Rc<Object> create_attribute(Node& self, std::string_view name) {
    const std::string folded = is_in_html_document(self) ? to_lower(name) : std::string(name);
    return object_of(as_node(xmlNewDocProp(self->doc, checked_name(folded), nullptr)));
}

xmlNode* make_element(xmlDoc* document, String* uri, std::string_view qualified) {
    const Name name(document, uri, qualified);
    return xmlNewDocNode(document, name.space, bytes(name.local), nullptr);
}

Rc<Object> create_element_ns(Node& self, String* uri, std::string_view name) {
    return object_of(make_element(self->doc, uri, name));
}

Rc<Object> create_attribute_ns(Node& self, String* uri, std::string_view qualified) {
    const Name name(self->doc, uri, qualified);
    xmlAttr* attribute = xmlNewDocProp(self->doc, bytes(name.local), nullptr);
    attribute->ns = name.space;
    return object_of(as_node(attribute));
}

Rc<Object> create_cdata(Node& self, std::string_view data) {
    if (is_in_html_document(self))
        throw_fault(Fault::NotSupported, "This operation is not supported for HTML documents");
    if (data.find("]]>") != data.npos)
        throw_fault(Fault::InvalidCharacter, "Invalid character sequence \"]]>\" in CDATA section");
    return object_of(xmlNewCDataBlock(self->doc, bytes(data), length_of(data)));
}

Rc<Object> create_instruction(Node& self, std::string_view target, std::string_view data) {
    checked_name(target);
    if (data.find("?>") != data.npos)
        throw_fault(Fault::InvalidCharacter, "Invalid character sequence \"?>\" in processing instruction");
    return object_of(xmlNewDocPI(self->doc, bytes(target), bytes(data)));
}

Rc<Object> import_node(Node& self, Object* node, bool is_deep) {
    if (!node) throw_argument_type_error(1, "Dom\\Node", {});
    if (is_document(node_of(node))) throw_fault(Fault::NotSupported);
    return node_of(node)->doc == self->doc ? Rc(node) : object_of(copy_tree(node_of(node), self->doc, is_deep));
}

Object* adopt_node(Node& self, Object* node) {
    if (!adopt(node_of(node), self->doc)) throw_fault(Fault::NotSupported);
    return node;
}

void register_node_class(Node& self, std::string_view base, String* derived) {
    register_class(self, builtin_class<"Dom\\Node">(), base, derived);
}

struct SharedImplementation {
    Rc<Object> object = instantiate(builtin_class<"Dom\\Implementation">());
};
constexpr RequestLocal<SharedImplementation> implementation;

Owned get_implementation(Object*) { return implementation->object; }
const xmlChar* document_uri(xmlNode* document) {
    return document->doc->URL ? document->doc->URL : bytes("about:blank");
}

void set_charset(xmlNode* document, std::string_view label) {
    if (!is_in_html_document(document)) return set_encoding(document, label);
    const html::Encoding* encoding = html::find_encoding(label);
    if (!encoding) throw_value_error("Invalid document encoding");
    set_document_text<&xmlDoc::encoding>(document, encoding->name);
}

void set_version(xmlNode* document, std::string_view version) {
    if (version != "1.0" && version != "1.1") throw_value_error("Invalid XML version");
    set_document_text<&xmlDoc::version>(document, version);
}

/// The first child of the `html` element that has one of the names.
xmlNode* section(xmlNode* document, std::string_view name, std::string_view other_name = {}) {
    const xmlNode* root = first_element_child(document);
    for (xmlNode* child : Siblings(is_html(root, "html") ? root->children : nullptr)) {
        if (is_html(child, name) || is_html(child, other_name)) return child;
    }
    return nullptr;
}

xmlNode* head(xmlNode* document) { return section(document, "head"); }
xmlNode* body(xmlNode* document) { return section(document, "body", "frameset"); }

void set_body(Object* self, Value value) {
    xmlNode *document = node_for_property(self), *element = node_in(value), *root = first_element_child(document);
    if (!is_html(element, "body") && !is_html(element, "frameset"))
        throw_fault(Fault::HierarchyRequest, "The new body must either be a body or a frameset tag");
    if (!root) throw_fault(Fault::HierarchyRequest, "A body can only be set if there is a document element");
    if (element->doc != document->doc) adopt(element, document->doc);
    body(document) ? replace(root, element, body(document)) : insert(root, element, nullptr);
}

bool is_svg(const xmlNode* node, std::string_view name) {
    return is_element(node) && view(node->name) == name && view(uri_of(node)) == svg_namespace;
}

xmlNode* title_element(xmlNode* document) {
    xmlNode* root = first_element_child(document);
    const bool is_image = is_svg(root, "svg");
    xmlNode* node = is_image ? root->children : root;
    while (node && !(is_image ? is_svg(node, "title") : is_html(node, "title")))
        node = is_image ? node->next : next_within(root, node);
    return node;
}

/// With its white space collapsed.
Rc<String> title(xmlNode* document) {
    const xmlNode* element = title_element(document);
    std::string text;
    for (const xmlNode* child : Siblings(element ? element->children : nullptr)) {
        for (const char c : is_text(child) ? view(child->content) : "") {
            const bool is_blank = white_space.find(c) != white_space.npos;
            if (!is_blank || (!text.empty() && text.back() != ' ')) text += is_blank ? ' ' : c;
        }
    }
    return String::make(std::string_view(text).substr(0, text.size() - text.ends_with(' ')));
}

void set_title(xmlNode* document, std::string_view text) {
    xmlNode *root = first_element_child(document), *element = title_element(document);
    const bool is_image = is_svg(root, "svg");
    if (!is_image && (!root || view(uri_of(root)) != html_namespace || !(element || head(document)))) return;
    if (!element) {
        element = make_element(document->doc, intern(is_image ? svg_namespace : html_namespace), "title");
        is_image ? link(root, element, root->children) : link(head(document), element);
    }
    set_text(element, text);
}

Rc<Object> create_empty(std::string_view version, Path encoding) {
    if (!is_known_encoding(encoding.c_str())) throw_argument_error(2, "is not a valid document encoding");
    return object_of(make_document(version, encoding));
}

constexpr int64_t allowed_options = XML_PARSE_RECOVER | XML_PARSE_NOENT | no_external_entities | XML_PARSE_DTDLOAD |
                                    XML_PARSE_DTDATTR | XML_PARSE_DTDVALID | XML_PARSE_NOERROR | XML_PARSE_NOWARNING |
                                    XML_PARSE_NOBLANKS | XML_PARSE_XINCLUDE | XML_PARSE_NSCLEAN | XML_PARSE_NOCDATA |
                                    XML_PARSE_NONET | XML_PARSE_PEDANTIC | XML_PARSE_COMPACT | XML_PARSE_HUGE |
                                    XML_PARSE_BIG_LINES;

template <class Data> Rc<Object> create_from(Data source, int64_t options, Path encoding) {
    constexpr bool is_file = std::is_same_v<Data, Path>;
    if (source.empty()) throw_argument_error(1, "must not be empty");
    if (is_file && source.find("%00") != source.npos)
        throw_argument_error(1, "must not contain percent-encoded NUL bytes");
    if (options & ~allowed_options)
        throw_argument_error(2, "contains invalid flags (allowed flags: LIBXML_RECOVER, LIBXML_NOENT, LIBXML_NO_XXE, "
                                "LIBXML_DTDLOAD, LIBXML_DTDATTR, LIBXML_DTDVALID, LIBXML_NOERROR, LIBXML_NOWARNING, "
                                "LIBXML_NOBLANKS, LIBXML_XINCLUDE, LIBXML_NSCLEAN, LIBXML_NOCDATA, LIBXML_NONET, "
                                "LIBXML_PEDANTIC, LIBXML_COMPACT, LIBXML_PARSEHUGE, LIBXML_BIGLINES)");
    if (!encoding.empty() && !is_known_encoding(encoding.c_str()))
        throw_argument_error(3, "must be a valid document encoding");
    bool was_opened = false;
    const NodeRef document = parse_document({source, is_file}, {.options = static_cast<int>(options),
                                                                .is_for_dom = true,
                                                                .encoding = chars(bytes_unless_empty(encoding)),
                                                                .was_opened = &was_opened});
    if (!was_opened) throw_as("Exception", "Cannot open file '{}'", std::string_view(source));
    if (!document) throw_fault(Fault::Syntax, "XML fragment is not well-formed");
    if (!encoding.empty()) set_document_text<&xmlDoc::encoding>(document, encoding);
    convert_document(document);
    return object_of(document);
}

int64_t include(Node& self, int64_t options) {
    if (options < INT_MIN || options > INT_MAX) throw_argument_error(1, "is too large");
    const int64_t count = process_includes(self, options).value_or(0);
    convert_declarations(self);
    if (count < 0) throw_fault(Fault::InvalidModification);
    return count;
}

Rc<Object> create_document_type(Object*, Path name, Path public_id, Path system_id) {
    if (xmlValidateQName(bytes(name), 0) != 0) throw_fault(Fault::Namespace);
    Rc<Object> object = instantiate(builtin_class<"Dom\\DocumentType">());
    object->native<Node>().stand_for(as_node(
        xmlCreateIntSubset(nullptr, bytes(name), bytes_unless_empty(public_id), bytes_unless_empty(system_id))));
    return object;
}

Rc<Object> create_document(Object*, String* uri, Path name, Object* type) {
    const NodeRef document = make_document("1.0", "UTF-8");
    const NodeRef root = name.empty() ? nullptr : make_element(document->doc, uri, name);
    if (type) insert(document, node_of(type), nullptr);
    if (root) link(document, root);
    return object_of(document);
}

Rc<Object> create_html_document(Object*, String* title) {
    const NodeRef document = make_html_document("UTF-8");
    xmlCreateIntSubset(document->doc, bytes("html"), nullptr, nullptr);
    xmlNode* root = make_html_element(document, "html");
    link(document, root);
    for (const char* name : {"head", "body"}) link(root, make_html_element(document, name));
    if (title) set_title(document, title->view());
    return object_of(document);
}

constexpr Accessor accessors[] = {
    {"virtual Dom\\Implementation $implementation", get_implementation},
    {"virtual string $URL", get<document_uri>, set<set_document_text<&xmlDoc::URL>>},
    {"virtual string $documentURI", get<document_uri>, set<set_document_text<&xmlDoc::URL>>},
    {"virtual string $characterSet", get<declared_encoding>, set<set_charset>},
    {"virtual string $charset", get<declared_encoding>, set<set_charset>},
    {"virtual string $inputEncoding", get<declared_encoding>, set<set_charset>},
    {"virtual ?Dom\\DocumentType $doctype", get<document_type>},
    {"virtual ?Dom\\Element $documentElement", get<first_element_child>},
    ZOU_DOM_PARENT_ACCESSORS,
    {"virtual ?Dom\\HTMLElement $body", get<body>, set_body},
    {"virtual ?Dom\\HTMLElement $head", get<head>},
    {"virtual string $title", get<title>, set<set_title>},
};
constexpr BuiltinFunction methods[] = {
    ZOU_DOM_SEARCH_METHODS,
    method<create_element>("createElement(string $localName): Dom\\Element"),
    method<create_element_ns>("createElementNS(?string $namespace, string $qualifiedName): Dom\\Element"),
    method<create_fragment>("createDocumentFragment(): Dom\\DocumentFragment"),
    method<create_text>("createTextNode(string $data): Dom\\Text"),
    method<create_cdata>("createCDATASection(string $data): Dom\\CDATASection"),
    method<create_comment>("createComment(string $data): Dom\\Comment"),
    method<create_instruction>("createProcessingInstruction(string $target, string $data): Dom\\ProcessingInstruction"),
    method<import_node>("importNode(?Dom\\Node $node, bool $deep = false): Dom\\Node"),
    method<adopt_node>("adoptNode(Dom\\Node $node): Dom\\Node"),
    method<create_attribute>("createAttribute(string $localName): Dom\\Attr"),
    method<create_attribute_ns>("createAttributeNS(?string $namespace, string $qualifiedName): Dom\\Attr"),
    method<element_by_id>("getElementById(string $elementId): ?Dom\\Element"),
    method<register_node_class>("registerNodeClass(string $baseClass, ?string $extendedClass): void"),
    method<validate_by_schema_file>("schemaValidate(string $filename, int $flags = 0): bool"),
    method<validate_by_schema_text>("schemaValidateSource(string $source, int $flags = 0): bool"),
    method<validate_by_relax_ng_file>("relaxNgValidate(string $filename): bool"),
    method<validate_by_relax_ng_text>("relaxNgValidateSource(string $source): bool"),
    method<import_node>("importLegacyNode(DOMNode $node, bool $deep = false): Dom\\Node"),
    ZOU_DOM_PARENT_METHODS,
};

constexpr Accessor xml_accessors[] = {
    {"virtual string $xmlEncoding", get<declared_encoding>},
    {"virtual bool $xmlStandalone", get<is_standalone>, set_standalone},
    {"virtual string $xmlVersion", get<declared_version>, set<set_version>},
    {"virtual bool $formatOutput", get_setting<&DocumentSettings::formats_output>,
     set_setting<&DocumentSettings::formats_output>},
};
constexpr BuiltinFunction xml_methods[] = {
    function<create_empty>(
        "static createEmpty(string $version = \"1.0\", string $encoding = \"UTF-8\"): Dom\\XMLDocument"),
    function<create_from<Path>>(
        "static createFromFile(string $path, int $options = 0, ?string $overrideEncoding = null): Dom\\XMLDocument"),
    function<create_from<std::string_view>>("static createFromString(string $source, int $options = 0, ?string "
                                            "$overrideEncoding = null): Dom\\XMLDocument"),
    method<create_entity_reference>("createEntityReference(string $name): Dom\\EntityReference"),
    method<validate_by_dtd>("validate(): bool"),
    method<include>("xinclude(int $options = 0): int"),
    method<save_xml>("saveXml(?Dom\\Node $node = null, int $options = 0): string|false"),
    method<save_xml_file>("saveXmlFile(string $filename, int $options = 0): int|false"),
};

constexpr BuiltinFunction implementation_methods[] = {
    method<create_document_type>(
        "createDocumentType(string $qualifiedName, string $publicId, string $systemId): Dom\\DocumentType"),
    method<create_document>("createDocument(?string $namespace, string $qualifiedName, ?Dom\\DocumentType $doctype = "
                            "null): Dom\\XMLDocument"),
    method<create_html_document>("createHTMLDocument(?string $title = null): Dom\\HTMLDocument"),
};

constexpr BuiltinClass classes[] = {
    BuiltinClass("class Dom\\Implementation")
        .with(implementation_methods)
        .with(modifier::not_cloneable | modifier::not_serializable),
    node_class<accessors>("abstract class Dom\\Document extends Dom\\Node implements Dom\\ParentNode").with(methods),
    node_class<xml_accessors>("final class Dom\\XMLDocument extends Dom\\Document").with(xml_methods),
};
constexpr BuiltinConstant constants[] = {
    constant("Dom\\INDEX_SIZE_ERR", Fault::IndexSize),
    constant("Dom\\STRING_SIZE_ERR", Fault::StringSize),
    constant("Dom\\HIERARCHY_REQUEST_ERR", Fault::HierarchyRequest),
    constant("Dom\\WRONG_DOCUMENT_ERR", Fault::WrongDocument),
    constant("Dom\\INVALID_CHARACTER_ERR", Fault::InvalidCharacter),
    constant("Dom\\NO_DATA_ALLOWED_ERR", Fault::NoDataAllowed),
    constant("Dom\\NO_MODIFICATION_ALLOWED_ERR", Fault::NoModificationAllowed),
    constant("Dom\\NOT_FOUND_ERR", Fault::NotFound),
    constant("Dom\\NOT_SUPPORTED_ERR", Fault::NotSupported),
    constant("Dom\\INUSE_ATTRIBUTE_ERR", Fault::InUseAttribute),
    constant("Dom\\INVALID_STATE_ERR", Fault::InvalidState),
    constant("Dom\\SYNTAX_ERR", Fault::Syntax),
    constant("Dom\\INVALID_MODIFICATION_ERR", Fault::InvalidModification),
    constant("Dom\\NAMESPACE_ERR", Fault::Namespace),
    constant("Dom\\VALIDATION_ERR", Fault::Validation),
};
ZOU_BUILTINS("dom", .classes = classes, .constants = constants);

} // namespace

Rc<String> save_xml(Node& self, Object* object, int64_t options) {
    xmlNode* node = object ? node_of(object) : self.get();
    if (node->doc != self->doc) throw_fault(Fault::WrongDocument);
    return to_xml(node, save_options(self, options));
}

std::optional<int64_t> save_xml_file(Node& self, Path file, int64_t options) {
    if (file.empty()) throw_argument_error(1, "must not be empty");
    return write_file(file, save_xml(self, nullptr, options)->view());
}

} // namespace zou::dom::modern
