// Dom\Node, and its subclasses other than documents, elements and attributes.
#include "ext/dom/canonical.h"
#include "ext/dom/character_data.h"
#include "ext/dom/children.h"
#include "ext/dom/comparison.h"
#include "ext/dom/document_type.h"
#include "ext/dom/modern/members.h"
#include "ext/dom/modern/model.h"
#include "ext/dom/namespace_node.h"
#include "ext/dom/node_class.h"

namespace zou::dom::modern {

namespace {

bool has_value(const xmlNode* node) {
    return is_attribute(node) || is_text(node) || node->type == XML_COMMENT_NODE || node->type == XML_PI_NODE;
}
bool has_text(const xmlNode* node) {
    return has_value(node) || is_element(node) || node->type == XML_DOCUMENT_FRAG_NODE;
}

template <auto applies> Owned text_if(xmlNode* node) { return applies(node) ? Owned(text_content(node)) : Owned(); }

template <auto applies, StringLiteral property> void set_text_if(Object* self, Value value) {
    xmlNode* node = node_for_property(self);
    if (!applies(node))
        throw_error("Cannot modify readonly property {}::${}", self->klass->display_name(), property.bytes);
    set_text(node, value.is_null() ? "" : value.as_string()->data());
}

Owned base_or_blank(xmlNode* node) {
    const Owned base = base_uri(node);
    return base.is_null() ? Owned("about:blank"_s) : base;
}

void refuse_construction(Object*) { throw_error("Cannot directly construct this class"); }
bool contains(Node& self, Object* other) { return is_inclusive_ancestor(self, node_of(other)); }
Rc<String> lookup_namespace_uri(Node& self, String* prefix) { return locate_namespace(self, view(bytes(prefix))); }
bool is_default_namespace(Node& self, String* uri) {
    return view(bytes(locate_namespace(self, ""))) == view(bytes(uri));
}

Rc<String> lookup_prefix(Node& self, String* uri) {
    const xmlNode* element = is_document(self)  ? first_element_child(self)
                             : is_element(self) ? self.get()
                                                : self->parent;
    for (; bytes_unless_empty(uri) && is_element(element); element = element->parent) {
        if (prefix_of(element) && view(uri_of(element)) == uri->view()) return string_of(prefix_of(element));
        for (const xmlNode* attribute : attributes_of(element)) {
            if (!declared_prefix(attribute).value_or("").empty() && text_content(attribute)->equals(uri))
                return string_of(attribute->name);
        }
    }
    return nullptr;
}

Owned required_path(Node& self) {
    const Owned path = node_path(self);
    if (path.is_null()) throw_fault(Fault::InvalidState);
    return path;
}

constexpr Accessor accessors[] = {
    {"virtual int $nodeType", get<node_type>},
    {"virtual string $nodeName", get<node_name>},
    {"virtual string $baseURI", get<base_or_blank>},
    {"virtual bool $isConnected", get<is_connected>},
    {"virtual ?Dom\\Document $ownerDocument", get<owner_document>},
    {"virtual ?Dom\\Node $parentNode", get<parent_node>},
    {"virtual ?Dom\\Element $parentElement", get<parent_element>},
    {"virtual Dom\\NodeList $childNodes", get_list<NodeList::Kind::Children>},
    {"virtual ?Dom\\Node $firstChild", get<first_child>},
    {"virtual ?Dom\\Node $lastChild", get<last_child>},
    {"virtual ?Dom\\Node $previousSibling", get<previous_sibling>},
    {"virtual ?Dom\\Node $nextSibling", get<next_sibling>},
    {"virtual ?string $nodeValue", get<text_if<has_value>>, set_text_if<has_value, "nodeValue">},
    {"virtual ?string $textContent", get<text_if<has_text>>, set_text_if<has_text, "textContent">},
};
constexpr BuiltinFunction methods[] = {
    method<refuse_construction>("final private __construct()"),
    method<root_node>("getRootNode(array $options = []): Dom\\Node"),
    method<has_child_nodes>("hasChildNodes(): bool"),
    method<normalize_node>("normalize(): void"),
    method<clone_node>("cloneNode(bool $deep = false): Dom\\Node"),
    method<is_equal_node>("isEqualNode(?Dom\\Node $otherNode): bool"),
    method<is_same_node>("isSameNode(?Dom\\Node $otherNode): bool"),
    method<compare_document_position>("compareDocumentPosition(Dom\\Node $other): int"),
    method<contains>("contains(?Dom\\Node $other): bool"),
    method<lookup_prefix>("lookupPrefix(?string $namespace): ?string"),
    method<lookup_namespace_uri>("lookupNamespaceURI(?string $prefix): ?string"),
    method<is_default_namespace>("isDefaultNamespace(?string $namespace): bool"),
    method<insert_before>("insertBefore(Dom\\Node $node, ?Dom\\Node $child): Dom\\Node"),
    method<append_child>("appendChild(Dom\\Node $node): Dom\\Node"),
    method<replace_child>("replaceChild(Dom\\Node $node, Dom\\Node $child): Dom\\Node"),
    method<remove_child>("removeChild(Dom\\Node $child): Dom\\Node"),
    method<line_number>("getLineNo(): int"),
    method<required_path>("getNodePath(): string"),
    method<canonicalize>("C14N(bool $exclusive = false, bool $withComments = false, ?array $xpath = null, ?array "
                         "$nsPrefixes = null): string|false"),
    method<canonicalize_to_file>("C14NFile(string $uri, bool $exclusive = false, bool $withComments = false, ?array "
                                 "$xpath = null, ?array $nsPrefixes = null): int|false"),
    method<refuse_serialization>("__sleep(): array"),
    method<refuse_unserialization>("__wakeup(): void"),
};

constexpr Accessor fragment_accessors[] = {ZOU_DOM_PARENT_ACCESSORS};
constexpr BuiltinFunction fragment_methods[] = {method<append_xml>("appendXml(string $data): bool"),
                                                ZOU_DOM_PARENT_METHODS};

constexpr Accessor data_accessors[] = {
    {"virtual ?Dom\\Element $previousElementSibling", get<previous_element_sibling>},
    {"virtual ?Dom\\Element $nextElementSibling", get<next_element_sibling>},
    {"virtual string $data", get<text_content>, set<set_text>},
    {"virtual int $length", get<data_length>},
};
constexpr BuiltinFunction data_methods[] = {
    method<substring_data>("substringData(int $offset, int $count): string"),
    method<without_result<append_data, std::string_view>>("appendData(string $data): void"),
    method<without_result<insert_data, int64_t, std::string_view>>("insertData(int $offset, string $data): void"),
    method<without_result<delete_data, int64_t, int64_t>>("deleteData(int $offset, int $count): void"),
    method<without_result<replace_data, int64_t, int64_t, std::string_view>>(
        "replaceData(int $offset, int $count, string $data): void"),
    ZOU_DOM_CHILD_METHODS,
};
constexpr Accessor text_accessors[] = {{"virtual string $wholeText", get<whole_text>}};
constexpr BuiltinFunction text_methods[] = {method<split_text>("splitText(int $offset): Dom\\Text")};
constexpr Accessor instruction_accessors[] = {{"virtual string $target", get<plain_name>}};

constexpr Accessor type_accessors[] = {
    {"virtual string $name", get<node_name>},
    {"virtual Dom\\DtdNamedNodeMap $entities", get_list<NodeList::Kind::Entities>},
    {"virtual Dom\\DtdNamedNodeMap $notations", get_list<NodeList::Kind::Notations>},
    {"virtual string $publicId", get<public_id<xmlDtd>>},
    {"virtual string $systemId", get<system_id<xmlDtd>>},
    {"virtual ?string $internalSubset", get<internal_subset>},
};
constexpr BuiltinFunction type_methods[] = {ZOU_DOM_CHILD_METHODS};
constexpr Accessor entity_accessors[] = {
    {"virtual ?string $publicId", get<of_unparsed_entity<&xmlEntity::ExternalID>>},
    {"virtual ?string $systemId", get<of_unparsed_entity<&xmlEntity::SystemID>>},
    {"virtual ?string $notationName", get<of_unparsed_entity<&xmlEntity::content>>},
};

constexpr BuiltinClass classes[] = {
    node_class<accessors>("class Dom\\Node").with(methods).with(position_constants),
    node_class<fragment_accessors>("class Dom\\DocumentFragment extends Dom\\Node implements Dom\\ParentNode")
        .with(fragment_methods),
    node_class<data_accessors>("class Dom\\CharacterData extends Dom\\Node implements Dom\\ChildNode")
        .with(data_methods),
    node_class<text_accessors>("class Dom\\Text extends Dom\\CharacterData").with(text_methods),
    BuiltinClass("class Dom\\Comment extends Dom\\CharacterData"),
    BuiltinClass("class Dom\\CDATASection extends Dom\\Text"),
    node_class<instruction_accessors>("class Dom\\ProcessingInstruction extends Dom\\CharacterData"),
    node_class<type_accessors>("class Dom\\DocumentType extends Dom\\Node implements Dom\\ChildNode")
        .with(type_methods),
    node_class<notation_accessors>("class Dom\\Notation extends Dom\\Node"),
    node_class<entity_accessors>("class Dom\\Entity extends Dom\\Node"),
    BuiltinClass("class Dom\\EntityReference extends Dom\\Node"),
};
ZOU_BUILTINS("dom", .classes = classes);

} // namespace

} // namespace zou::dom::modern
