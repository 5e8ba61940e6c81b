// DOMDocumentType and what it declares, and DOMImplementation.
#include "ext/dom/document_type.h"

#include "ext/dom/lists.h"
#include "ext/dom/names.h"
#include "ext/dom/navigation.h"
#include "ext/dom/node_class.h"
#include "ext/libxml/io.h"

namespace zou::dom {

namespace {

void construct_reference(Node& self, std::string_view name) {
    if (!is_valid_name(name)) throw_fault(Fault::InvalidCharacter);
    self.stand_for(xmlNewReference(nullptr, bytes(name)));
}

Owned create_document_type(Object*, std::string_view name, std::string_view public_id, std::string_view system_id) {
    if (name.empty()) throw_argument_error(1, "must not be empty");
    if (name.find("%00") != name.npos) return function_warning("URI must not contain percent-encoded NUL bytes"), false;
    return object_of(as_node(
        xmlCreateIntSubset(nullptr, bytes(name), bytes_unless_empty(public_id), bytes_unless_empty(system_id))));
}

Rc<Object> create_document(Object*, String* uri, std::string_view name, Object* type_object) {
    xmlNode* type = node_of(type_object);
    if (type && type->doc) throw_fault(Fault::WrongDocument);
    const QualifiedName parts(name);
    if (!name.empty() && check_qualified_name(name, bytes_unless_empty(uri)) != Fault::None)
        throw_fault(Fault::Namespace);
    start_library();
    const NodeRef document = xmlNewDoc(nullptr);
    if (type) {
        move_to_document(type, document->doc);
        link(document, type);
    }
    if (!name.empty()) {
        xmlNode* root = xmlNewDocNode(document->doc, nullptr, parts.local_name.get(), nullptr);
        if (bytes_unless_empty(uri)) root->ns = declare_namespace(root, parts.prefix.get(), bytes(uri));
        link(document, root);
    }
    return object_of(document);
}

constexpr Accessor type_accessors[] = {
    {"virtual string $name", get<node_name>},
    {"virtual DOMNamedNodeMap $entities", get_list<NodeList::Kind::Entities>},
    {"virtual DOMNamedNodeMap $notations", get_list<NodeList::Kind::Notations>},
    {"virtual string $publicId", get<public_id<xmlDtd>>},
    {"virtual string $systemId", get<system_id<xmlDtd>>},
    {"virtual ?string $internalSubset", get<internal_subset>},
};
constexpr Accessor entity_accessors[] = {
    {"virtual ?string $publicId", get<of_unparsed_entity<&xmlEntity::ExternalID>>},
    {"virtual ?string $systemId", get<of_unparsed_entity<&xmlEntity::SystemID>>},
    {"virtual ?string $notationName", get<of_unparsed_entity<&xmlEntity::content>>},
    {.declaration = "virtual ?string $actualEncoding", .get = get_null, .is_deprecated = true},
    {.declaration = "virtual ?string $encoding", .get = get_null, .is_deprecated = true},
    {.declaration = "virtual ?string $version", .get = get_null, .is_deprecated = true},
};
constexpr BuiltinFunction reference_methods[] = {method<construct_reference>("__construct(string $name)")};
constexpr BuiltinFunction implementation_methods[] = {
    method<has_feature>("hasFeature(string $feature, string $version): tentative bool"),
    method<create_document_type>(
        "createDocumentType(string $qualifiedName, string $publicId = \"\", string $systemId = \"\")"),
    method<create_document>("createDocument(?string $namespace = null, string $qualifiedName = \"\", ?DOMDocumentType "
                            "$doctype = null): tentative DOMDocument"),
};

constexpr BuiltinClass classes[] = {
    BuiltinClass("class DOMImplementation").with(implementation_methods),
    node_class<type_accessors>("class DOMDocumentType extends DOMNode"),
    node_class<notation_accessors>("class DOMNotation extends DOMNode"),
    node_class<entity_accessors>("class DOMEntity extends DOMNode"),
    BuiltinClass("class DOMEntityReference extends DOMNode").with(reference_methods),
};
ZOU_BUILTINS("dom", .classes = classes);

} // namespace

Owned internal_subset(xmlNode* type) {
    if (!type->doc || !type->children) return {};
    StringBuilder text;
    for (xmlNode* declaration : children_of(type)) text += node_to_xml(declaration, 0);
    return text.finish();
}

} // namespace zou::dom
