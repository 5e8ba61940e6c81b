#include "ext/dom/objects.h"

#include "ext/dom/modern/model.h"
#include "ext/simplexml/selection.h"

namespace zou::dom {

namespace {

constexpr const char* fault_names[] = {
    "",
    "Index Size Error",
    "DOM String Size Error",
    "Hierarchy Request Error",
    "Wrong Document Error",
    "Invalid Character Error",
    "No Data Allowed Error",
    "No Modification Allowed Error",
    "Not Found Error",
    "Not Supported Error",
    "Inuse Attribute Error",
    "Invalid State Error",
    "Syntax Error",
    "Invalid Modification Error",
    "Namespace Error",
    "Invalid Access Error",
    "Validation Error",
};

const char* name_of(Fault fault) { return fault_names[static_cast<size_t>(fault)]; }

template <StringLiteral classic, StringLiteral modern> Class* either(bool is_modern) {
    return is_modern ? builtin_class<modern>() : builtin_class<classic>();
}

Class* builtin_class_of(const xmlNode* node, bool is_modern) {
    switch (node->type) {
    case XML_ELEMENT_NODE:
        if (is_modern && view(uri_of(node)) == modern::html_namespace) return builtin_class<"Dom\\HTMLElement">();
        return either<"DOMElement", "Dom\\Element">(is_modern);
    case XML_ATTRIBUTE_NODE: return either<"DOMAttr", "Dom\\Attr">(is_modern);
    case XML_TEXT_NODE: return either<"DOMText", "Dom\\Text">(is_modern);
    case XML_CDATA_SECTION_NODE: return either<"DOMCdataSection", "Dom\\CDATASection">(is_modern);
    case XML_ENTITY_REF_NODE: return either<"DOMEntityReference", "Dom\\EntityReference">(is_modern);
    case XML_PI_NODE: return either<"DOMProcessingInstruction", "Dom\\ProcessingInstruction">(is_modern);
    case XML_COMMENT_NODE: return either<"DOMComment", "Dom\\Comment">(is_modern);
    case XML_DOCUMENT_NODE: return either<"DOMDocument", "Dom\\XMLDocument">(is_modern);
    case XML_HTML_DOCUMENT_NODE: return either<"DOMDocument", "Dom\\HTMLDocument">(is_modern);
    case XML_DOCUMENT_FRAG_NODE: return either<"DOMDocumentFragment", "Dom\\DocumentFragment">(is_modern);
    case XML_NOTATION_NODE: return either<"DOMNotation", "Dom\\Notation">(is_modern);
    case XML_DTD_NODE: return either<"DOMDocumentType", "Dom\\DocumentType">(is_modern);
    case XML_ELEMENT_DECL:
    case XML_ENTITY_DECL: return either<"DOMEntity", "Dom\\Entity">(is_modern);
    default: throw_error("Unsupported node type: {}", static_cast<int>(node->type));
    }
}

/// A document that only SimpleXML has seen can become one of either kind.
template <bool wants_modern> Rc<Object> import_simplexml(Object* object) {
    xmlNode* node = object->klass->is_a(builtin_class<"SimpleXMLElement">())
                        ? object->native<simplexml::Selection>().first()
                        : node_in(object);
    if (!node || !(is_element(node) || is_attribute(node)))
        throw_argument_as("TypeError", 1, "is not a valid node type");
    if (is_modern(node) != wants_modern) {
        if (!wants_modern || !node->doc || document_of(node)->has_had_objects)
            throw_argument_as("TypeError", 1, "must not be already imported as a {}",
                              wants_modern ? "DOMNode" : "Dom\\Node");
        modern::convert_document(as_node(node->doc));
    }
    return object_of(node);
}

constexpr BuiltinFunction functions[] = {
    function<import_simplexml<false>>("dom_import_simplexml(object $node): DOMAttr|DOMElement"),
    function<import_simplexml<true>>("Dom\\import_simplexml(object $node): Dom\\Attr|Dom\\Element"),
};
constexpr const char* exception_properties[] = {"$code = 0"};
constexpr BuiltinClass classes[] = {
    BuiltinClass("final class DOMException extends Exception").with(exception_properties)};

#define NAMED(name) constant(#name, name)
constexpr BuiltinConstant constants[] = {
    NAMED(XML_ELEMENT_NODE),
    NAMED(XML_ATTRIBUTE_NODE),
    NAMED(XML_TEXT_NODE),
    NAMED(XML_CDATA_SECTION_NODE),
    NAMED(XML_ENTITY_REF_NODE),
    NAMED(XML_ENTITY_NODE),
    NAMED(XML_PI_NODE),
    NAMED(XML_COMMENT_NODE),
    NAMED(XML_DOCUMENT_NODE),
    NAMED(XML_DOCUMENT_TYPE_NODE),
    NAMED(XML_DOCUMENT_FRAG_NODE),
    NAMED(XML_NOTATION_NODE),
    NAMED(XML_HTML_DOCUMENT_NODE),
    NAMED(XML_DTD_NODE),
    constant("XML_ELEMENT_DECL_NODE", XML_ELEMENT_DECL),
    constant("XML_ATTRIBUTE_DECL_NODE", XML_ATTRIBUTE_DECL),
    constant("XML_ENTITY_DECL_NODE", XML_ENTITY_DECL),
    constant("XML_NAMESPACE_DECL_NODE", XML_NAMESPACE_DECL),
    NAMED(XML_LOCAL_NAMESPACE),
    NAMED(XML_ATTRIBUTE_CDATA),
    NAMED(XML_ATTRIBUTE_ID),
    NAMED(XML_ATTRIBUTE_IDREF),
    NAMED(XML_ATTRIBUTE_IDREFS),
    constant("XML_ATTRIBUTE_ENTITY", XML_ATTRIBUTE_ENTITIES),
    NAMED(XML_ATTRIBUTE_NMTOKEN),
    NAMED(XML_ATTRIBUTE_NMTOKENS),
    NAMED(XML_ATTRIBUTE_ENUMERATION),
    NAMED(XML_ATTRIBUTE_NOTATION),
    constant("DOM_PHP_ERR", Fault::None),
    constant("DOM_INDEX_SIZE_ERR", Fault::IndexSize),
    constant("DOMSTRING_SIZE_ERR", Fault::StringSize),
    constant("DOM_HIERARCHY_REQUEST_ERR", Fault::HierarchyRequest),
    constant("DOM_WRONG_DOCUMENT_ERR", Fault::WrongDocument),
    constant("DOM_INVALID_CHARACTER_ERR", Fault::InvalidCharacter),
    constant("DOM_NO_DATA_ALLOWED_ERR", Fault::NoDataAllowed),
    constant("DOM_NO_MODIFICATION_ALLOWED_ERR", Fault::NoModificationAllowed),
    constant("DOM_NOT_FOUND_ERR", Fault::NotFound),
    constant("DOM_NOT_SUPPORTED_ERR", Fault::NotSupported),
    constant("DOM_INUSE_ATTRIBUTE_ERR", Fault::InUseAttribute),
    constant("DOM_INVALID_STATE_ERR", Fault::InvalidState),
    constant("DOM_SYNTAX_ERR", Fault::Syntax),
    constant("DOM_INVALID_MODIFICATION_ERR", Fault::InvalidModification),
    constant("DOM_NAMESPACE_ERR", Fault::Namespace),
    constant("DOM_INVALID_ACCESS_ERR", Fault::InvalidAccess),
    constant("DOM_VALIDATION_ERR", Fault::Validation),
};
ZOU_BUILTINS("dom", .functions = functions, .classes = classes, .constants = constants);

} // namespace

void throw_fault(Fault fault, std::string_view message) {
    throw_new("DOMException", message.empty() ? name_of(fault) : message, static_cast<int64_t>(fault));
}

bool fail(Fault fault, const xmlNode* node) {
    if (settings_of(node).is_strict) throw_fault(fault);
    report_error(name_of(fault));
    return false;
}

void Node::stand_for(const NodeRef& node) {
    let_go();
    node_ = node;
    node.anchor()->dom_object = object();
    if (node->doc) document_of(node)->has_had_objects = true;
}

void Node::let_go() {
    if (Anchor* anchor = node_.anchor(); anchor && anchor->dom_object == object()) anchor->dom_object = nullptr;
}

void Node::copy_from(Node& other) {
    if (const NodeRef copy = other.node_ ? copy_node(other, other->doc, true) : NodeRef()) stand_for(copy);
}

Rc<Object> object_of(xmlNode* node) {
    if (!node) return nullptr;
    // An object that is being freed may run destructors, which must not get hold of it.
    if (const Anchor* anchor = anchor_of(node); anchor && anchor->dom_object && anchor->dom_object->refcount)
        return anchor->dom_object;
    const NodeRef kept = node;
    Rc<Object> object = instantiate(class_in(node, builtin_class_of(node, is_modern(node))));
    object->native<Node>().stand_for(kept);
    return object;
}

xmlNode* node_in(Value value) {
    const bool is_node =
        instance_of(value, builtin_class<"DOMNode">()) || instance_of(value, builtin_class<"Dom\\Node">());
    return is_node ? value.as_object()->native<Node>().get_if_alive() : nullptr;
}

const DocumentSettings& settings_of(const xmlNode* node) {
    [[clang::no_destroy]] static const DocumentSettings defaults;
    return node->doc ? document_of(node)->settings : defaults;
}

Class* class_in(const xmlNode* node, Class* base) {
    const auto& registered = settings_of(node).node_classes;
    const auto found = registered.find(base);
    return found == registered.end() ? base : found->second;
}

NodeRef copy_node(xmlNode* node, xmlDoc* document, bool is_deep) {
    if (document && is_modern(as_node(document))) return modern::copy_tree(node, document, is_deep);
    if (node->type == XML_DTD_NODE) return copy_document_type(node, document);
    if (is_deep) check_depth(node);
    const int depth = is_deep ? 1 : is_element(node) ? 2 : 0; // 2 is with attributes, but without children.
    const NodeRef copy = guarded([&] { return NodeRef(xmlDocCopyNode(node, document, depth)); });
    if (!copy) return copy;
    if (is_document(node)) document_of(copy)->settings = settings_of(node);
    if (is_attribute(node) && node->ns && document)
        copy->ns = shared_namespace(*document_of(copy), node->ns->prefix, node->ns->href);
    return copy;
}

ArrayRc debug_view(Object* object) {
    return properties_with_accessors(object, [object](const Accessor& accessor) -> Owned {
        const xmlNode* node = node_in(object);
        if (node && !node->doc && std::string_view(accessor.declaration).ends_with("$ownerDocument"))
            return Value::undef();
        const Owned value = accessor.get(object);
        return value.is_object() ? Owned("(object value omitted)"_s) : value;
    });
}

xmlNode* node_for_property(Object* object) {
    xmlNode* node = object->native<Node>().get_if_alive();
    if (!node) throw_fault(Fault::InvalidState);
    return node;
}

NodeRef copy_document_type(xmlNode* node, xmlDoc* document) {
    xmlNode* copy = as_node(xmlCopyDtd(reinterpret_cast<xmlDtd*>(node)));
    copy->doc = document;
    for (xmlNode* declaration : children_of(copy)) declaration->doc = document;
    return copy;
}

} // namespace zou::dom
