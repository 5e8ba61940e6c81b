// DOMDocument.
#include "ext/dom/document_class.h"

#include "ext/dom/children.h"
#include "ext/dom/document_io.h"
#include "ext/dom/lists.h"
#include "ext/dom/names.h"
#include "ext/dom/navigation.h"
#include "ext/dom/node_class.h"
#include "ext/dom/validation.h"
#include "ext/libxml/parsing.h"

#include <libxml/valid.h>
#include <libxml/xmlsave.h>

namespace zou::dom {

namespace {

void construct(Node& self, std::string_view version, std::string_view encoding) {
    start_library();
    const NodeRef document = xmlNewDoc(bytes(version));
    document->doc->encoding = xmlStrdup(bytes_unless_empty(encoding));
    self.stand_for(document);
}

Owned create_attribute(Node& self, std::string_view name) {
    if (!is_valid_name(name)) return fail(Fault::InvalidCharacter, self);
    return object_of(as_node(xmlNewDocProp(self->doc, bytes(name), nullptr)));
}

/// The namespace is declared on the root element.
Owned create_attribute_ns(Node& self, String* uri, std::string_view name) {
    xmlNode* root = first_element_child(self);
    if (!root) return function_warning("Document Missing Root Element"), false;
    const xmlChar* href = bytes_unless_empty(uri);
    if (const Fault fault = check_qualified_name(name, href); fault != Fault::None) return fail(fault, self);
    const QualifiedName parts(name);
    const bool is_declaration = name == "xmlns" || parts.prefix.view() == "xmlns";
    if (href && (!may_bind(parts.prefix.view(), view(href)) || is_declaration != (view(href) == xmlns_namespace)))
        return fail(Fault::Namespace, self);
    const NodeRef attribute = xmlNewDocProp(self->doc, parts.local_name.get(), nullptr);
    if (!href) return object_of(attribute);
    const xmlNs* space = xmlSearchNsByHref(self->doc, root, href);
    if (!space || !space->prefix)
        space = declare_namespace(root, parts.prefix || is_declaration ? parts.prefix.get() : bytes("default"), href);
    attribute->ns = shared_namespace(*document_of(self), space->prefix, href);
    return object_of(attribute);
}

Owned create_cdata(Node& self, std::string_view data) {
    return object_of(xmlNewCDataBlock(self->doc, bytes(data), length_of(data)));
}

NodeRef make_element(xmlDoc* document, const xmlChar* name, std::string_view value) {
    const NodeRef element = xmlNewDocNode(document, nullptr, name, nullptr);
    if (!value.empty()) set_text_with_references(element, value);
    return element;
}

Owned create_element(Node& self, std::string_view name, std::string_view value) {
    if (!is_valid_name(name)) return fail(Fault::InvalidCharacter, self);
    return object_of(make_element(self->doc, bytes(name), value));
}

Owned create_element_ns(Node& self, String* uri, std::string_view name, std::string_view value) {
    if (const Fault fault = check_qualified_name(name, bytes_unless_empty(uri)); fault != Fault::None)
        return fail(fault, self);
    const QualifiedName parts(name);
    if (uri && uri->view() != xml_namespace && !may_bind(parts.prefix.view(), uri->view()))
        return fail(Fault::Namespace, self);
    const NodeRef element = make_element(self->doc, parts.local_name.get(), value);
    if (uri) element->ns = xmlSearchNsByHref(element->doc, element, bytes(uri));
    if (uri && !element->ns) element->ns = declare_namespace(element, parts.prefix.get(), bytes(uri));
    return object_of(element);
}

Owned create_instruction(Node& self, std::string_view target, std::string_view data) {
    if (!is_valid_name(target)) return fail(Fault::InvalidCharacter, self);
    return object_of(xmlNewDocPI(self->doc, bytes(target), passed_argument_count() > 1 ? bytes(data) : nullptr));
}

Owned import_node(Node& self, Object* object, bool is_deep) {
    xmlNode* node = node_of(object);
    if (is_document(node)) return function_warning("Cannot import: Node Type Not Supported"), false;
    if (node->doc == self->doc) return object;
    const NodeRef copy = copy_node(node, self->doc, is_deep);
    if (!copy) return false;
    if (xmlNode* root = first_element_child(self); root && is_attribute(copy) && copy->ns) {
        const xmlNs* space = xmlSearchNsByHref(self->doc, root, copy->ns->href);
        if (!space || !space->prefix) space = declare_namespace(root, copy->ns->prefix, copy->ns->href);
        copy->ns = shared_namespace(*document_of(self), space->prefix, space->href);
    }
    return object_of(copy);
}

Owned adopt_node(Node& self, Object* object) {
    return adopt(node_of(object), self->doc) ? Owned(object) : Owned(fail(Fault::NotSupported, self));
}

bool register_node_class(Node& self, std::string_view base, String* derived) {
    register_class(self, builtin_class<"DOMNode">(), base, derived);
    return true;
}

Owned get_implementation(Object*) { return instantiate(builtin_class<"DOMImplementation">()); }
const xmlChar* document_uri(xmlNode* document) { return document->doc->URL; }

template <bool DocumentSettings::* setting> consteval Accessor setting_accessor(const char* declaration) {
    return {declaration, get_setting<setting>, set_setting<setting>};
}

constexpr Accessor accessors[] = {
    {"virtual ?DOMDocumentType $doctype", get<document_type>},
    {"virtual DOMImplementation $implementation", get_implementation},
    {"virtual ?DOMElement $documentElement", get<first_element_child>},
    {.declaration = "virtual ?string $actualEncoding", .get = get<declared_encoding>, .is_deprecated = true},
    {"virtual ?string $encoding", get<declared_encoding>, set<set_encoding>},
    {"virtual ?string $xmlEncoding", get<declared_encoding>},
    {"virtual bool $standalone", get<is_standalone>, set_standalone},
    {"virtual bool $xmlStandalone", get<is_standalone>, set_standalone},
    {"virtual ?string $version", get<declared_version>, set<set_document_text<&xmlDoc::version>>},
    {"virtual ?string $xmlVersion", get<declared_version>, set<set_document_text<&xmlDoc::version>>},
    setting_accessor<&DocumentSettings::is_strict>("virtual bool $strictErrorChecking"),
    {"virtual ?string $documentURI", get<document_uri>, set<set_document_text<&xmlDoc::URL>>},
    {.declaration = "virtual mixed $config", .get = get_null, .is_deprecated = true},
    setting_accessor<&DocumentSettings::formats_output>("virtual bool $formatOutput"),
    setting_accessor<&DocumentSettings::validates_on_parse>("virtual bool $validateOnParse"),
    setting_accessor<&DocumentSettings::resolves_externals>("virtual bool $resolveExternals"),
    setting_accessor<&DocumentSettings::preserves_white_space>("virtual bool $preserveWhiteSpace"),
    setting_accessor<&DocumentSettings::recovers>("virtual bool $recover"),
    setting_accessor<&DocumentSettings::substitutes_entities>("virtual bool $substituteEntities"),
    {"virtual ?DOMElement $firstElementChild", get<first_element_child>},
    {"virtual ?DOMElement $lastElementChild", get<last_element_child>},
    {"virtual int $childElementCount", get<child_element_count>},
};
constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(string $version = \"1.0\", string $encoding = \"\")"),
    method<create_attribute>("createAttribute(string $localName)"),
    method<create_attribute_ns>("createAttributeNS(?string $namespace, string $qualifiedName)"),
    method<create_cdata>("createCDATASection(string $data)"),
    method<create_comment>("createComment(string $data): tentative DOMComment"),
    method<create_fragment>("createDocumentFragment(): tentative DOMDocumentFragment"),
    method<create_element>("createElement(string $localName, string $value = \"\")"),
    method<create_element_ns>("createElementNS(?string $namespace, string $qualifiedName, string $value = \"\")"),
    method<create_entity_reference>("createEntityReference(string $name)"),
    method<create_instruction>("createProcessingInstruction(string $target, string $data = \"\")"),
    method<create_text>("createTextNode(string $data): tentative DOMText"),
    method<element_by_id>("getElementById(string $elementId): tentative ?DOMElement"),
    method<elements_by_name>("getElementsByTagName(string $qualifiedName): tentative DOMNodeList"),
    method<elements_by_namespace>(
        "getElementsByTagNameNS(?string $namespace, string $localName): tentative DOMNodeList"),
    method<import_node>("importNode(DOMNode $node, bool $deep = false)"),
    method<load_xml_file>("load(string $filename, int $options = 0): tentative bool"),
    method<load_xml_text>("loadXML(string $source, int $options = 0): tentative bool"),
    method<normalize_node>("normalizeDocument(): tentative void"),
    method<register_node_class>("registerNodeClass(string $baseClass, ?string $extendedClass): tentative true"),
    method<save_xml_file>("save(string $filename, int $options = 0): tentative int|false"),
    method<load_html_text>("loadHTML(string $source, int $options = 0): tentative bool"),
    method<load_html_file>("loadHTMLFile(string $filename, int $options = 0): tentative bool"),
    method<save_html_text>("saveHTML(?DOMNode $node = null): tentative string|false"),
    method<save_html_file>("saveHTMLFile(string $filename): tentative int|false"),
    method<save_xml_text>("saveXML(?DOMNode $node = null, int $options = 0): tentative string|false"),
    method<validate_by_schema_file>("schemaValidate(string $filename, int $flags = 0): tentative bool"),
    method<validate_by_schema_text>("schemaValidateSource(string $source, int $flags = 0): tentative bool"),
    method<validate_by_relax_ng_file>("relaxNGValidate(string $filename): tentative bool"),
    method<validate_by_relax_ng_text>("relaxNGValidateSource(string $source): tentative bool"),
    method<validate_by_dtd>("validate(): tentative bool"),
    method<process_includes>("xinclude(int $options = 0): tentative int|false"),
    method<adopt_node>("adoptNode(DOMNode $node): tentative DOMNode|false"),
    method<append>("append(...$nodes): void"),
    method<prepend>("prepend(...$nodes): void"),
    method<replace_children>("replaceChildren(...$nodes): void"),
};
constexpr BuiltinClass classes[] = {
    node_class<accessors>("class DOMDocument extends DOMNode implements DOMParentNode").with(methods)};
ZOU_BUILTINS("dom", .classes = classes);

} // namespace

void set_standalone(Object* document, Value value) { node_for_property(document)->doc->standalone = value.as_bool(); }

Rc<Object> create_comment(Node& self, std::string_view data) {
    return object_of(xmlNewDocComment(self->doc, bytes(data)));
}
Rc<Object> create_fragment(Node& self) { return object_of(xmlNewDocFragment(self->doc)); }
Rc<Object> create_text(Node& self, std::string_view data) { return object_of(xmlNewDocText(self->doc, bytes(data))); }

Owned create_entity_reference(Node& self, std::string_view name) {
    if (!is_valid_name(name)) return fail(Fault::InvalidCharacter, self);
    return object_of(xmlNewReference(self->doc, bytes(name)));
}

Rc<Object> element_by_id(Node& self, std::string_view id) {
    xmlNode* registered = as_node(xmlGetID(self->doc, bytes(id)));
    if (registered && is_attribute(registered) && is_connected(registered) && text_content(registered)->view() == id)
        return object_of(registered->parent);
    if (!self->doc->ids && !is_modern(self)) return nullptr;
    // libxml2 remembers one attribute for an id, which may have left the tree or changed since.
    for (xmlNode* node = self; node; node = next_within(self, node)) {
        for (xmlNode* attribute : attributes_of(node)) {
            if (as_attribute(attribute)->atype == XML_ATTRIBUTE_ID && text_content(attribute)->view() == id)
                return object_of(node);
        }
    }
    return nullptr;
}

void register_class(xmlNode* document, Class* root, std::string_view base_name, String* derived_name) {
    const NodeRef kept = document; // An autoloader may run.
    Class* base = find_or_autoload_class(base_name);
    if (!base || !base->is_a(root))
        throw_argument_as("TypeError", 1, "must be a class name derived from {}, {} given", root->display_name(),
                          base_name);
    Class* derived = derived_name ? find_or_autoload_class(derived_name->view()) : base;
    if (!derived)
        throw_argument_as("TypeError", 2, "must be a valid class name or null, {} given", derived_name->view());
    if (base->is(modifier::is_abstract)) throw_argument_error(1, "must not be an abstract class");
    if (!derived->is_a(base))
        throw_argument_as("Error", 2, "must be a class name derived from {} or null, {} given", base->display_name(),
                          derived->display_name());
    if (derived->is(modifier::is_abstract)) throw_argument_error(2, "must not be an abstract class");
    document_of(document)->settings.node_classes[base] = derived;
}

void set_encoding(xmlNode* document, std::string_view name) {
    if (name.empty() || !is_known_encoding(name.data())) throw_value_error("Invalid document encoding");
    set_document_text<&xmlDoc::encoding>(document, name);
}

int save_options(const xmlNode* document, int64_t options) {
    return static_cast<int>(options & (XML_SAVE_NO_EMPTY | XML_SAVE_NO_DECL)) |
           (settings_of(document).formats_output ? XML_SAVE_FORMAT : 0);
}

} // namespace zou::dom
