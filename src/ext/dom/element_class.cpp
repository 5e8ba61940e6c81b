// DOMElement and DOMAttr. Declarations of namespaces are no attributes to libxml2, but most methods here find them.
#include "ext/dom/children.h"
#include "ext/dom/lists.h"
#include "ext/dom/names.h"
#include "ext/dom/namespace_node.h"
#include "ext/dom/navigation.h"

namespace zou::dom {

namespace {

/// What a name of an attribute means on an element: one of these, or nothing.
struct Found {
    xmlNode* attribute = nullptr;
    xmlNs* declaration = nullptr;
    const xmlChar* default_value = nullptr; ///< From the document type.

    explicit operator bool() const { return attribute || declaration || default_value; }

    Rc<String> value() const {
        return attribute ? text_content(attribute) : string_of(declaration ? declaration->href : default_value);
    }
    Rc<Object> object(xmlNode* element) const {
        return declaration ? make_namespace_node(element, *declaration) : object_of(attribute);
    }
};

Found find_in_namespace(xmlNode* element, const xmlChar* name, const xmlChar* uri) {
    xmlNode* found = as_node(xmlHasNsProp(element, name, uri));
    if (!found && view(uri) == xmlns_namespace) return {.declaration = find_declaration(element, name)};
    if (!found || is_attribute(found)) return {.attribute = found};
    return {.default_value = reinterpret_cast<xmlAttribute*>(found)->defaultValue};
}

Found find_by_name(xmlNode* element, std::string_view name) {
    if (name == "xmlns") return {.declaration = find_declaration(element, nullptr)};
    if (name.find(':') != name.npos) {
        const QualifiedName parts(name);
        if (parts.prefix.view() == "xmlns") return {.declaration = find_declaration(element, parts.local_name.get())};
        if (const xmlNs* space = parts.prefix ? xmlSearchNs(element->doc, element, parts.prefix.get()) : nullptr)
            return find_in_namespace(element, parts.local_name.get(), space->href);
    }
    return find_in_namespace(element, bytes(name), nullptr);
}

Rc<String> get_attribute(Node& self, std::string_view name) { return find_by_name(self, name).value(); }
bool has_attribute(Node& self, std::string_view name) { return !!find_by_name(self, name); }

Owned get_attribute_node(Node& self, std::string_view name) {
    Rc<Object> object = find_by_name(self, name).object(self);
    return object ? Owned(std::move(object)) : Owned(false);
}

Rc<String> get_attribute_ns(Node& self, String* uri, std::string_view name) {
    return find_in_namespace(self, bytes(name), bytes_unless_empty(uri)).value();
}
bool has_attribute_ns(Node& self, String* uri, std::string_view name) {
    return !!find_in_namespace(self, bytes(name), bytes_unless_empty(uri));
}

Owned get_attribute_node_ns(Node& self, String* uri, std::string_view name) {
    Rc<Object> object = find_in_namespace(self, bytes(name), bytes_unless_empty(uri)).object(self);
    return object ? Owned(std::move(object)) : Owned();
}

ArrayRc get_attribute_names(Node& self) {
    ArrayRc names;
    for (const xmlNs* declaration : declarations_of(self))
        names.append(declaration->prefix ? qualified_name(bytes("xmlns"), declaration->prefix) : Rc("xmlns"_s));
    for (const xmlNode* attribute : attributes_of(self)) names.append(qualified_name(attribute));
    return names;
}

/// A prefix that is in scope gives the attribute its namespace, and any other is a part of its name.
xmlNode* set_by_name(xmlNode* element, std::string_view name, std::string_view value) {
    const size_t colon = name.find(':');
    const bool has_prefix = colon != name.npos && colon != 0;
    xmlNs* space = has_prefix ? xmlSearchNs(element->doc, element, bytes(std::string(name.substr(0, colon)))) : nullptr;
    return xml::set_attribute(element, space, bytes(space ? name.substr(colon + 1) : name), value.data());
}

Owned set_attribute_value(Node& self, std::string_view name, std::string_view value) {
    if (name.empty()) throw_argument_error(1, "must not be empty");
    if (!is_valid_name(name)) throw_fault(Fault::InvalidCharacter);
    if (name.starts_with("xmlns") && find_by_name(self, name).declaration) return false;
    if (name == "xmlns") return xmlNewNs(self, bytes(value), nullptr) != nullptr;
    return object_of(set_by_name(self, name, value));
}

void set_declaration(xmlNode* element, const xmlChar* prefix, std::string_view uri) {
    if (xmlNs* declaration = find_declaration(element, prefix)) {
        free_bytes(std::exchange(declaration->href, xmlStrdup(bytes(uri))));
        if (Document* document = document_of(element)) document->note_change();
    } else {
        xmlNewNs(element, bytes(uri), prefix);
        declare_missing_namespaces(element);
    }
}

/// One with a prefix, if there is one, since the default namespace does not apply to attributes. Null if it is
/// reserved.
xmlNs* namespace_for_attribute(xmlNode* element, const xmlChar* prefix, const xmlChar* uri) {
    for (xmlNs* space : Siblings(xmlSearchNsByHref(element->doc, element, uri))) {
        if (space->prefix && xmlStrEqual(space->href, uri)) return space;
    }
    if (!may_bind(view(prefix), view(uri))) return nullptr;
    xmlNs* space = declare_namespace(element, prefix, uri);
    declare_missing_namespaces(element);
    return space;
}

void set_attribute_ns(Node& self, String* uri, std::string_view name, std::string_view value) {
    if (name.empty()) throw_argument_error(2, "must not be empty");
    const xmlChar* href = bytes_unless_empty(uri);
    if (const Fault fault = check_qualified_name(name, href); fault != Fault::None) return void(fail(fault, self));
    const QualifiedName parts(name);
    if (view(href) == xmlns_namespace && (parts.prefix ? parts.prefix : parts.local_name).view() == "xmlns")
        return set_declaration(self, parts.prefix ? parts.local_name.get() : nullptr, value);
    xmlNs* space = href ? namespace_for_attribute(self, parts.prefix.get(), href) : nullptr;
    if (href && !space) return void(fail(Fault::Namespace, self));
    xml::set_attribute(self, space, parts.local_name.get(), value.data());
}

bool remove_found(xmlNode* element, const Found& found) {
    if (found.attribute) discard(found.attribute);
    if (found.declaration) {
        remove_declaration(element, found.declaration, !element->doc);
        xmlDOMWrapReconcileNamespaces(nullptr, element, 0);
    }
    return found.attribute || found.declaration;
}

bool remove_attribute(Node& self, std::string_view name) { return remove_found(self, find_by_name(self, name)); }

void remove_attribute_ns(Node& self, String* uri, std::string_view name) {
    xmlNode* attribute = find_attribute(self, bytes(name), bytes(uri));
    if (xmlNs* declaration = find_declaration(self, bytes(name))) {
        if (!xmlStrEqual(bytes(uri), declaration->href)) return;
        remove_declaration(self, declaration, true);
    }
    if (attribute) discard(attribute);
}

bool toggle_attribute(Node& self, std::string_view name, std::optional<bool> force) {
    if (!is_valid_name(name)) throw_fault(Fault::InvalidCharacter);
    const Found found = find_by_name(self, name);
    const bool is_wanted = force.value_or(!found);
    if (found && !is_wanted) remove_found(self, found);
    if (found || !is_wanted) return is_wanted;
    if (const QualifiedName parts(name); name == "xmlns" || parts.prefix.view() == "xmlns") {
        xmlNewNs(self, bytes(""), parts.prefix ? parts.local_name.get() : nullptr);
    } else {
        set_by_name(self, name, "");
    }
    return true;
}

Owned remove_attribute_node(Node& self, Object* object) {
    if (node_of(object)->parent != self.get()) return fail(Fault::NotFound, self);
    detach(node_of(object));
    return object;
}

/// Unless it `minds_namespace`, the attribute replaces the first with its local name.
template <bool minds_namespace> Owned set_attribute_node(Node& self, Object* object) {
    xmlNode *element = self, *attribute = node_of(object);
    if (attribute->doc && attribute->doc != element->doc) return fail(Fault::WrongDocument, element);
    NodeRef replaced = minds_namespace ? find_attribute(element, attribute->name, uri_of(attribute)) : nullptr;
    for (xmlNode* other : attributes_of(element)) {
        if (!minds_namespace && !replaced && xmlStrEqual(other->name, attribute->name)) replaced = other;
    }
    if (replaced == attribute) return {};
    if (replaced) detach(replaced);
    detach(attribute);
    move_to_document(attribute, element->doc);
    attach_attribute(element, attribute);
    return object_or_null(replaced);
}

void mark_as_id(xmlNode* element, xmlNode* attribute, bool is_id) {
    if (!attribute || attribute->parent != element) return void(fail(Fault::NotFound, element));
    is_id ? register_id(as_attribute(attribute)) : forget_id(as_attribute(attribute));
}

void set_id_attribute(Node& self, std::string_view name, bool is_id) {
    mark_as_id(self, find_attribute(self, bytes(name)), is_id);
}
void set_id_attribute_node(Node& self, Object* attribute, bool is_id) { mark_as_id(self, node_of(attribute), is_id); }
void set_id_attribute_ns(Node& self, std::string_view uri, std::string_view name, bool is_id) {
    mark_as_id(self, find_attribute(self, bytes(name), bytes(uri)), is_id);
}

Owned insert_adjacent_element(Node& self, std::string_view where, Object* element) {
    return insert_adjacent(self, where, node_of(element));
}
void insert_adjacent_text(Node& self, std::string_view where, std::string_view data) {
    insert_adjacent(self, where, make_text(self->doc, data));
}

void construct_element(Node& self, std::string_view name, String* value, std::string_view uri) {
    if (!is_valid_name(name)) throw_fault(Fault::InvalidCharacter);
    const QualifiedName parts(name);
    if (uri.empty() ? parts.prefix != nullptr
                    : check_qualified_name(name, true) != Fault::None || !may_bind(parts.prefix.view(), uri))
        throw_fault(Fault::Namespace);
    const NodeRef element = xmlNewNode(nullptr, parts.local_name.get());
    if (!uri.empty()) element->ns = declare_namespace(element, parts.prefix.get(), bytes(uri));
    if (value && value->size()) set_text_with_references(element, value->view());
    self.stand_for(element);
}

template <StringLiteral name> Rc<String> reflected(xmlNode* element) {
    return find_in_namespace(element, bytes(name.bytes), nullptr).value();
}
template <StringLiteral name> void set_reflected(xmlNode* element, std::string_view value) {
    set_by_name(element, name.bytes, value);
}

void set_id(xmlNode* element, std::string_view value) { register_id(as_attribute(set_by_name(element, "id", value))); }

void construct_attribute(Node& self, std::string_view name, std::string_view value) {
    if (!is_valid_name(name)) throw_fault(Fault::InvalidCharacter);
    self.stand_for(xmlNewProp(nullptr, bytes(name), passed_argument_count() > 1 ? bytes(value) : nullptr));
}

bool is_id(Node& self) { return as_attribute(self)->atype == XML_ATTRIBUTE_ID; }

constexpr Accessor accessors[] = {
    {"virtual string $tagName", get<node_name>},
    {"virtual string $className", get<reflected<"class">>, set<set_reflected<"class">>},
    {"virtual string $id", get<reflected<"id">>, set<set_id>},
    {"virtual mixed $schemaTypeInfo", get_null},
    {"virtual ?DOMElement $firstElementChild", get<first_element_child>},
    {"virtual ?DOMElement $lastElementChild", get<last_element_child>},
    {"virtual int $childElementCount", get<child_element_count>},
    {"virtual ?DOMElement $previousElementSibling", get<previous_element_sibling>},
    {"virtual ?DOMElement $nextElementSibling", get<next_element_sibling>},
};
constexpr BuiltinFunction methods[] = {
    method<construct_element>("__construct(string $qualifiedName, ?string $value = null, string $namespace = \"\")"),
    method<get_attribute>("getAttribute(string $qualifiedName): tentative string"),
    method<get_attribute_names>("getAttributeNames(): array"),
    method<get_attribute_ns>("getAttributeNS(?string $namespace, string $localName): tentative string"),
    method<get_attribute_node>("getAttributeNode(string $qualifiedName)"),
    method<get_attribute_node_ns>("getAttributeNodeNS(?string $namespace, string $localName)"),
    method<elements_by_name>("getElementsByTagName(string $qualifiedName): tentative DOMNodeList"),
    method<elements_by_namespace>(
        "getElementsByTagNameNS(?string $namespace, string $localName): tentative DOMNodeList"),
    method<has_attribute>("hasAttribute(string $qualifiedName): tentative bool"),
    method<has_attribute_ns>("hasAttributeNS(?string $namespace, string $localName): tentative bool"),
    method<remove_attribute>("removeAttribute(string $qualifiedName): tentative bool"),
    method<remove_attribute_ns>("removeAttributeNS(?string $namespace, string $localName): tentative void"),
    method<remove_attribute_node>("removeAttributeNode(DOMAttr $attr)"),
    method<set_attribute_value>("setAttribute(string $qualifiedName, string $value)"),
    method<set_attribute_ns>(
        "setAttributeNS(?string $namespace, string $qualifiedName, string $value): tentative void"),
    method<set_attribute_node<false>>("setAttributeNode(DOMAttr $attr)"),
    method<set_attribute_node<true>>("setAttributeNodeNS(DOMAttr $attr)"),
    method<set_id_attribute>("setIdAttribute(string $qualifiedName, bool $isId): tentative void"),
    method<set_id_attribute_ns>(
        "setIdAttributeNS(string $namespace, string $qualifiedName, bool $isId): tentative void"),
    method<set_id_attribute_node>("setIdAttributeNode(DOMAttr $attr, bool $isId): tentative void"),
    method<toggle_attribute>("toggleAttribute(string $qualifiedName, ?bool $force = null): bool"),
    method<remove_from_parent>("remove(): void"),
    method<before>("before(...$nodes): void"),
    method<after>("after(...$nodes): void"),
    method<replace_with>("replaceWith(...$nodes): void"),
    method<append>("append(...$nodes): void"),
    method<prepend>("prepend(...$nodes): void"),
    method<replace_children>("replaceChildren(...$nodes): void"),
    method<insert_adjacent_element>("insertAdjacentElement(string $where, DOMElement $element): ?DOMElement"),
    method<insert_adjacent_text>("insertAdjacentText(string $where, string $data): void"),
};

constexpr Accessor attribute_accessors[] = {
    {"virtual string $name", get<plain_name>},
    {"virtual bool $specified", get_true},
    {"virtual string $value", get<text_content>, set<set_text_with_references>},
    {"virtual ?DOMElement $ownerElement", get<parent_node>},
    {"virtual mixed $schemaTypeInfo", get_null},
};
constexpr BuiltinFunction attribute_methods[] = {
    method<construct_attribute>("__construct(string $name, string $value = \"\")"),
    method<is_id>("isId(): tentative bool"),
};

constexpr BuiltinClass classes[] = {
    node_class<attribute_accessors>("class DOMAttr extends DOMNode").with(attribute_methods),
    node_class<accessors>("class DOMElement extends DOMNode implements DOMParentNode, DOMChildNode").with(methods),
};
ZOU_BUILTINS("dom", .classes = classes);

} // namespace

} // namespace zou::dom
