// DOMNode and DOMDocumentFragment.
#include "ext/dom/node_class.h"

#include "ext/dom/canonical.h"
#include "ext/dom/children.h"
#include "ext/dom/comparison.h"
#include "ext/dom/lists.h"
#include "ext/dom/modern/model.h"
#include "ext/dom/names.h"
#include "ext/dom/namespace_node.h"
#include "ext/dom/navigation.h"

#include <libxml/parser.h>

namespace zou::dom {

namespace {

bool has_value(const xmlNode* node) {
    return is_element(node) || is_attribute(node) || is_text(node) || node->type == XML_COMMENT_NODE ||
           node->type == XML_PI_NODE;
}

Owned node_value(xmlNode* node) { return has_value(node) ? Owned(text_content(node)) : Owned(); }

void set_node_value(xmlNode* node, std::string_view text) {
    if (has_value(node)) set_text_with_references(node, text);
}

void set_text_content(xmlNode* node, std::string_view text) {
    if (has_value(node) || node->type == XML_DOCUMENT_FRAG_NODE) set_text(node, text.data());
}

Owned get_attributes(Object* self) {
    return is_element(node_for_property(self)) ? get_list<NodeList::Kind::Attributes>(self) : Owned();
}

const xmlChar* local_name(xmlNode* node) { return is_element(node) || is_attribute(node) ? node->name : nullptr; }
Rc<String> prefix(xmlNode* node) { return string_of(prefix_of(node)); }

void set_prefix(xmlNode* node, std::string_view text) {
    if (!namespace_of(node) || view(node->ns->prefix) == text) return;
    xmlNode* element = is_element(node) ? node : node->parent ? node->parent : xmlDocGetRootElement(node->doc);
    if (!element) return;
    const std::string_view uri = view(node->ns->href);
    const bool is_reserved =
        (text == "xml" && uri != xml_namespace) ||
        (is_attribute(node) && ((text == "xmlns" && uri != xmlns_namespace) || view(node->name) == "xmlns"));
    xmlNs* space = find_declaration(element, bytes(text));
    if (is_reserved || (space && view(space->href) != uri)) return void(fail(Fault::Namespace, node));
    if (!space) space = xmlNewNs(element, node->ns->href, bytes_unless_empty(text));
    if (!space) return void(fail(Fault::Namespace, node));
    node->ns =
        is_inclusive_ancestor(element, node) ? space : shared_namespace(*document_of(node), space->prefix, space->href);
}

/// Where to look for the namespaces that are in scope at a node, or null.
xmlNode* scope_of(xmlNode* node) {
    if (is_document(node)) return element_from(node->children);
    return node->type == XML_DTD_NODE || node->type == XML_NOTATION_NODE ? nullptr : node;
}

const xmlChar* find_uri(xmlNode* node, const xmlChar* prefix) {
    const xmlNs* space = scope_of(node) ? xmlSearchNs(node->doc, scope_of(node), prefix) : nullptr;
    return space ? space->href : nullptr;
}

Owned lookup_namespace_uri(Node& self, String* prefix) { return string_or_null(find_uri(self, bytes(prefix))); }
bool is_default_namespace(Node& self, std::string_view uri) {
    return view(find_uri(self, nullptr)) == uri && !uri.empty();
}

Owned lookup_prefix(Node& self, std::string_view uri) {
    const xmlNs* space =
        scope_of(self) && !uri.empty() ? xmlSearchNsByHref(self->doc, scope_of(self), bytes(uri)) : nullptr;
    return string_or_null(space ? space->prefix : nullptr);
}

bool contains(Node& self, Object* other) {
    if (other && other->klass->is_a(builtin_class<"DOMNameSpaceNode">()))
        other = other->native<NamespaceNode>().element;
    return is_inclusive_ancestor(self, node_of(other));
}

void construct_fragment(Node& self) { self.stand_for(xmlNewDocFragment(nullptr)); }

constexpr Accessor accessors[] = {
    {"virtual string $nodeName", get<node_name>},
    {"virtual ?string $nodeValue", get<node_value>, set<set_node_value>},
    {"virtual int $nodeType", get<node_type>},
    {"virtual ?DOMNode $parentNode", get<parent_node>},
    {"virtual ?DOMElement $parentElement", get<parent_element>},
    {"virtual DOMNodeList $childNodes", get_list<NodeList::Kind::Children>},
    {"virtual ?DOMNode $firstChild", get<first_child>},
    {"virtual ?DOMNode $lastChild", get<last_child>},
    {"virtual ?DOMNode $previousSibling", get<previous_sibling>},
    {"virtual ?DOMNode $nextSibling", get<next_sibling>},
    {"virtual ?DOMNamedNodeMap $attributes", get_attributes},
    {"virtual bool $isConnected", get<is_connected>},
    {"virtual ?DOMDocument $ownerDocument", get<owner_document>},
    {"virtual ?string $namespaceURI", get<uri_of>},
    {"virtual string $prefix", get<prefix>, set<set_prefix>},
    {"virtual ?string $localName", get<local_name>},
    {"virtual ?string $baseURI", get<base_uri>},
    {"virtual string $textContent", get<text_content>, set<set_text_content>},
};
constexpr BuiltinFunction methods[] = {
    method<append_child>("appendChild(DOMNode $node)"),
    method<canonicalize>("C14N(bool $exclusive = false, bool $withComments = false, ?array $xpath = null, ?array "
                         "$nsPrefixes = null): tentative string|false"),
    method<canonicalize_to_file>("C14NFile(string $uri, bool $exclusive = false, bool $withComments = false, ?array "
                                 "$xpath = null, ?array $nsPrefixes = null): tentative int|false"),
    method<clone_node>("cloneNode(bool $deep = false)"),
    method<line_number>("getLineNo(): tentative int"),
    method<node_path>("getNodePath(): tentative ?string"),
    method<has_attributes>("hasAttributes(): tentative bool"),
    method<has_child_nodes>("hasChildNodes(): tentative bool"),
    method<insert_before>("insertBefore(DOMNode $node, ?DOMNode $child = null)"),
    method<is_default_namespace>("isDefaultNamespace(string $namespace): tentative bool"),
    method<is_same_node>("isSameNode(DOMNode $otherNode): tentative bool"),
    method<is_equal_node>("isEqualNode(?DOMNode $otherNode): bool"),
    method<has_feature>("isSupported(string $feature, string $version): tentative bool"),
    method<lookup_namespace_uri>("lookupNamespaceURI(?string $prefix): tentative ?string"),
    method<lookup_prefix>("lookupPrefix(string $namespace): tentative ?string"),
    method<normalize_node>("normalize(): tentative void"),
    method<remove_child>("removeChild(DOMNode $child)"),
    method<replace_child>("replaceChild(DOMNode $node, DOMNode $child)"),
    method<contains>("contains(DOMNode|DOMNameSpaceNode|null $other): bool"),
    method<root_node>("getRootNode(?array $options = null): DOMNode"),
    method<compare_document_position>("compareDocumentPosition(DOMNode $other): int"),
    method<refuse_serialization>("__sleep(): array"),
    method<refuse_unserialization>("__wakeup(): void"),
};

constexpr Accessor fragment_accessors[] = {
    {"virtual ?DOMElement $firstElementChild", get<first_element_child>},
    {"virtual ?DOMElement $lastElementChild", get<last_element_child>},
    {"virtual int $childElementCount", get<child_element_count>},
};
constexpr BuiltinFunction fragment_methods[] = {
    method<construct_fragment>("__construct()"),
    method<append_xml>("appendXML(string $data): tentative bool"),
    method<append>("append(...$nodes): void"),
    method<prepend>("prepend(...$nodes): void"),
    method<replace_children>("replaceChildren(...$nodes): void"),
};

constexpr BuiltinClass classes[] = {
    node_class<accessors>("class DOMNode").with(methods).with(position_constants),
    node_class<fragment_accessors>("class DOMDocumentFragment extends DOMNode implements DOMParentNode")
        .with(fragment_methods),
};
ZOU_BUILTINS("dom", .classes = classes);

} // namespace

bool has_feature(Object*, std::string_view feature, std::string_view version) {
    if (equals_ignoring_case(feature, "Core")) return version == "1.0";
    return equals_ignoring_case(feature, "XML") && (version == "1.0" || version == "2.0" || version.empty());
}

Owned clone_node(Node& self, bool is_deep) {
    const NodeRef copy = copy_node(self, self->doc, is_deep);
    return copy ? Owned(object_of(copy)) : Owned(false);
}

int64_t line_number(Node& self) { return xmlGetLineNo(self); }
Owned node_path(Node& self) { return Text(xmlGetNodePath(self)).string_or_null(); }
bool has_attributes(Node& self) { return *attributes_of(self) != nullptr; }
bool has_child_nodes(Node& self) { return may_have_children(self) && self->children; }
void normalize_node(Node& self) { normalize(self); }
Rc<Object> root_node(Node& self, Array*) { return object_of(root_of(self)); }

bool append_xml(Node& self, std::string_view text) {
    const NodeRef fragment = self.get();
    if (is_read_only(fragment)) return fail(Fault::NoModificationAllowed, fragment);
    return text.empty() || guarded([&] {
               xmlNode* first = nullptr;
               const NodeRef document = fragment->doc;
               if (xmlParseBalancedChunkMemory(fragment->doc, nullptr, nullptr, 0, bytes(text), &first) != 0)
                   return false;
               for (xmlNode* node : Siblings(first)) link(fragment, node);
               if (is_modern(fragment)) modern::convert_declarations(fragment);
               return true;
           });
}

} // namespace zou::dom
