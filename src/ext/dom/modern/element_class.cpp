// Dom\Element and Dom\Attr.
#include "ext/dom/children.h"
#include "ext/dom/modern/markup.h"
#include "ext/dom/modern/members.h"
#include "ext/dom/modern/model.h"
#include "ext/dom/names.h"
#include "ext/dom/node_class.h"
#include "ext/standard/object_views.h"

namespace zou::dom::modern {

namespace {

xmlNode* by_name(Node& self, std::string_view name) { return attribute_named(self, name); }
xmlNode* by_namespace(Node& self, String* uri, std::string_view name) {
    return find_attribute(self, bytes(name), bytes_unless_empty(uri));
}

Rc<String> value_of(xmlNode* attribute) { return attribute ? text_content(attribute) : nullptr; }
bool exists(xmlNode* attribute) { return attribute != nullptr; }
void remove_if_any(xmlNode* attribute) { attribute ? discard(attribute) : void(); }

template <auto action> auto with_name(Node& self, std::string_view name) { return action(by_name(self, name)); }
template <auto action> auto with_namespace(Node& self, String* uri, std::string_view name) {
    return action(by_namespace(self, uri, name));
}

ArrayRc get_attribute_names(Node& self) {
    ArrayRc names;
    for (const xmlNode* attribute : attributes_of(self)) names.append(qualified_name(attribute));
    return names;
}

void set_by_name(xmlNode* element, std::string_view name, std::string_view value) {
    xmlNode* attribute = attribute_named(element, name);
    attribute ? set_text(attribute, value.data())
              : void(set_attribute(element, nullptr, bytes(folded_name(element, name)), value));
}

void set_attribute_value(Node& self, std::string_view name, std::string_view value) {
    if (name.empty()) throw_argument_error(1, "must not be empty");
    if (!is_valid_name(name)) throw_fault(Fault::InvalidCharacter);
    set_by_name(self, name, value);
}

void set_attribute_ns(Node& self, String* uri, std::string_view qualified, std::string_view value) {
    if (qualified.empty()) throw_argument_error(2, "must not be empty");
    const Name name(self->doc, uri, qualified);
    set_attribute(self, name.space, bytes(name.local), value.data());
}

bool toggle_attribute(Node& self, std::string_view name, std::optional<bool> force) {
    if (!is_valid_name(name)) throw_fault(Fault::InvalidCharacter);
    xmlNode* attribute = by_name(self, name);
    const bool is_wanted = force.value_or(!attribute);
    if (is_wanted != exists(attribute)) is_wanted ? set_by_name(self, name, "") : discard(attribute);
    return is_wanted;
}

Rc<Object> set_attribute_node(Node& self, Object* object) {
    xmlNode* attribute = node_of(object);
    if (attribute->parent && attribute->parent != self.get()) throw_fault(Fault::InUseAttribute);
    const NodeRef replaced = find_attribute(self, attribute->name, uri_of(attribute));
    if (replaced == attribute) return nullptr;
    move_to_document(attribute, self->doc);
    link(self, attribute, replaced);
    if (replaced) detach(replaced);
    if (is_in_html_document(attribute) && has_qualified_name(attribute, "id")) register_id(as_attribute(attribute));
    return object_of(replaced);
}

xmlNode* own_attribute(Node& self, xmlNode* attribute) {
    if (!attribute || attribute->parent != self.get()) throw_fault(Fault::NotFound);
    return attribute;
}

Object* remove_attribute_node(Node& self, Object* attribute) {
    return detach(own_attribute(self, node_of(attribute))), attribute;
}

void mark_as_id(xmlNode* attribute, bool is_id) { (is_id ? register_id : forget_id)(as_attribute(attribute)); }
void set_id_attribute(Node& self, std::string_view name, bool is_id) {
    mark_as_id(own_attribute(self, by_name(self, name)), is_id);
}
void set_id_attribute_node(Node& self, Object* attribute, bool is_id) {
    mark_as_id(own_attribute(self, node_of(attribute)), is_id);
}
void set_id_attribute_ns(Node& self, String* uri, std::string_view name, bool is_id) {
    mark_as_id(own_attribute(self, by_namespace(self, uri, name)), is_id);
}

/// What a case of AdjacentPosition means. There is no parent outside an element that has none.
struct Place {
    xmlNode *parent, *next;

    Place(xmlNode* element, Object* position) {
        const std::string_view side = enum_case_value(position).as_string()->view();
        parent = side == "afterbegin" || side == "beforeend" ? element : element->parent;
        next = side == "beforebegin"  ? element
               : side == "afterend"   ? element->next
               : side == "afterbegin" ? element->children
                                      : nullptr;
    }
};

Object* insert_adjacent_element(Node& self, Object* position, Object* element) {
    const Place place(self, position);
    if (!place.parent) return nullptr;
    if (node_of(element)->doc != self->doc) adopt(node_of(element), self->doc);
    insert(place.parent, node_of(element), place.next);
    return element;
}

void insert_adjacent_text(Node& self, Object* position, std::string_view data) {
    if (const Place place(self, position); place.parent)
        insert(place.parent, NodeRef(make_text(self->doc, data)), place.next);
}

void insert_adjacent_html(Node& self, Object* position, std::string_view markup) {
    const Place place(self, position);
    if (!place.parent || is_document(place.parent)) throw_fault(Fault::NoModificationAllowed);
    const bool is_root = ignores_case(place.parent) && is_html(place.parent, "html");
    const NodeRef context = is_root ? xmlNewDocNode(self->doc, place.parent->ns, bytes("body"), nullptr) : place.parent;
    insert(place.parent, parse_fragment(context, markup), place.next);
}

void set_inner_markup(xmlNode* element, std::string_view markup) {
    const NodeRef fragment = parse_fragment(element, markup);
    if (is_html(element, "template")) {
        // An id must not lead PHP into the content.
        for (xmlNode* node = fragment; node; node = next_with_attributes(fragment, node)) {
            if (is_attribute(node)) forget_id(as_attribute(node));
        }
        element = ensure_template_content(element);
    }
    discard_children(element);
    insert(element, fragment, nullptr);
}

void set_outer_markup(xmlNode* element, std::string_view markup) {
    if (!element->parent) return;
    if (is_document(element->parent)) throw_fault(Fault::InvalidModification);
    replace(element->parent, parse_fragment(element->parent, markup), element);
}

void add_namespace_infos(ArrayRc& infos, xmlNode* element) {
    for (const auto& [prefix, uri] : namespaces_in_scope(element)) {
        if (prefix.empty() && uri->size() == 0) continue;
        const Rc<Object> info = instantiate(builtin_class<"Dom\\NamespaceInfo">());
        zou::replace(info->slots()[0], prefix.empty() ? Owned() : Owned(String::make(prefix)));
        zou::replace(info->slots()[1], uri->size() ? Owned(uri) : Owned());
        zou::replace(info->slots()[2], object_of(element));
        infos.append(info);
    }
}

template <bool descends> ArrayRc namespace_infos(Node& self) {
    ArrayRc infos;
    for (xmlNode* node = self; node; node = next_within(self, node, descends)) {
        if (is_element(node)) add_namespace_infos(infos, node);
    }
    return infos;
}

void rename_node(Node& self, String* uri, std::string_view qualified) {
    xmlNode* node = self;
    const Name name(node->doc, uri, qualified);
    const bool was_html = view(uri_of(node)) == html_namespace;
    if (is_element(node) && was_html != (view(bytes(uri)) == html_namespace)) {
        throw_fault(Fault::InvalidModification,
                    fmt::format("It is not possible to move an element {} the HTML namespace because the HTML "
                                "namespace is tied to the HTMLElement class",
                                was_html ? "out of" : "into"));
    }
    if (is_html(node, "template") && name.local != "template")
        throw_fault(Fault::InvalidModification,
                    "It is not possible to rename the template element because it hosts a document fragment");
    const xmlNode* twin =
        is_attribute(node) ? find_attribute(node->parent, bytes(name.local), bytes_unless_empty(uri)) : nullptr;
    if (twin && twin != node)
        throw_fault(Fault::InvalidModification,
                    "An attribute with the given name in the given namespace already exists");
    xmlNodeSetName(node, bytes(name.local));
    node->ns = name.space;
    document_of(node)->note_change();
}

template <StringLiteral name> Rc<String> reflected(xmlNode* element) { return attribute_value(element, name.bytes); }
template <StringLiteral name> void set_reflected(xmlNode* element, std::string_view value) {
    set_by_name(element, name.bytes, value);
}
void set_id(xmlNode* element, std::string_view id) {
    mark_as_id(set_attribute(element, nullptr, bytes("id"), id), true);
}
bool is_id(Node& self) { return as_attribute(self)->atype == XML_ATTRIBUTE_ID; }
void construct_info(Object*) {}

constexpr Accessor accessors[] = {
    {"virtual ?string $namespaceURI", get<uri_of>},
    {"virtual ?string $prefix", get<prefix_of>},
    {"virtual string $localName", get<plain_name>},
    {"virtual string $tagName", get<node_name>},
    {"virtual string $id", get<reflected<"id">>, set<set_id>},
    {"virtual string $className", get<reflected<"class">>, set<set_reflected<"class">>},
    {"virtual Dom\\TokenList $classList", get_class_list},
    {"virtual Dom\\NamedNodeMap $attributes", get_list<NodeList::Kind::Attributes>},
    ZOU_DOM_PARENT_ACCESSORS,
    {"virtual ?Dom\\Element $previousElementSibling", get<previous_element_sibling>},
    {"virtual ?Dom\\Element $nextElementSibling", get<next_element_sibling>},
    {"virtual string $innerHTML", get<inner_markup>, set<set_inner_markup>},
    {"virtual string $outerHTML", get<outer_markup>, set<set_outer_markup>},
    {"virtual string $substitutedNodeValue", get<text_content>, set<set_text_with_references>},
};
constexpr BuiltinFunction methods[] = {
    method<has_attributes>("hasAttributes(): bool"),
    method<get_attribute_names>("getAttributeNames(): array"),
    method<with_name<value_of>>("getAttribute(string $qualifiedName): ?string"),
    method<with_namespace<value_of>>("getAttributeNS(?string $namespace, string $localName): ?string"),
    method<set_attribute_value>("setAttribute(string $qualifiedName, string $value): void"),
    method<set_attribute_ns>("setAttributeNS(?string $namespace, string $qualifiedName, string $value): void"),
    method<with_name<remove_if_any>>("removeAttribute(string $qualifiedName): void"),
    method<with_namespace<remove_if_any>>("removeAttributeNS(?string $namespace, string $localName): void"),
    method<toggle_attribute>("toggleAttribute(string $qualifiedName, ?bool $force = null): bool"),
    method<with_name<exists>>("hasAttribute(string $qualifiedName): bool"),
    method<with_namespace<exists>>("hasAttributeNS(?string $namespace, string $localName): bool"),
    method<with_name<object_of>>("getAttributeNode(string $qualifiedName): ?Dom\\Attr"),
    method<with_namespace<object_of>>("getAttributeNodeNS(?string $namespace, string $localName): ?Dom\\Attr"),
    method<set_attribute_node>("setAttributeNode(Dom\\Attr $attr): ?Dom\\Attr"),
    method<set_attribute_node>("setAttributeNodeNS(Dom\\Attr $attr): ?Dom\\Attr"),
    method<remove_attribute_node>("removeAttributeNode(Dom\\Attr $attr): Dom\\Attr"),
    ZOU_DOM_SEARCH_METHODS,
    method<insert_adjacent_element>(
        "insertAdjacentElement(Dom\\AdjacentPosition $where, Dom\\Element $element): ?Dom\\Element"),
    method<insert_adjacent_text>("insertAdjacentText(Dom\\AdjacentPosition $where, string $data): void"),
    method<insert_adjacent_html>("insertAdjacentHTML(Dom\\AdjacentPosition $where, string $string): void"),
    method<set_id_attribute>("setIdAttribute(string $qualifiedName, bool $isId): void"),
    method<set_id_attribute_ns>("setIdAttributeNS(?string $namespace, string $qualifiedName, bool $isId): void"),
    method<set_id_attribute_node>("setIdAttributeNode(Dom\\Attr $attr, bool $isId): void"),
    ZOU_DOM_CHILD_METHODS,
    ZOU_DOM_PARENT_METHODS,
    method<closest>("closest(string $selectors): ?Dom\\Element"),
    method<matches>("matches(string $selectors): bool"),
    method<namespace_infos<false>>("getInScopeNamespaces(): array"),
    method<namespace_infos<true>>("getDescendantNamespaces(): array"),
    method<rename_node>("rename(?string $namespaceURI, string $qualifiedName): void"),
};

constexpr Accessor attribute_accessors[] = {
    {"virtual ?string $namespaceURI", get<uri_of>},
    {"virtual ?string $prefix", get<prefix_of>},
    {"virtual string $localName", get<plain_name>},
    {"virtual string $name", get<node_name>},
    {"virtual string $value", get<text_content>, set<set_text>},
    {"virtual ?Dom\\Element $ownerElement", get<parent_node>},
    {"virtual bool $specified", get_true},
};
constexpr BuiltinFunction attribute_methods[] = {
    method<is_id>("isId(): bool"),
    method<rename_node>("rename(?string $namespaceURI, string $qualifiedName): void"),
};

constexpr BuiltinConstant positions[] = {
    constant("BeforeBegin", "beforebegin"),
    constant("AfterBegin", "afterbegin"),
    constant("BeforeEnd", "beforeend"),
    constant("AfterEnd", "afterend"),
};
constexpr const char* info_properties[] = {"readonly ?string $prefix", "readonly ?string $namespaceURI",
                                           "readonly Dom\\Element $element"};
constexpr BuiltinFunction info_methods[] = {method<construct_info>("private __construct()")};

constexpr BuiltinClass classes[] = {
    BuiltinClass("enum Dom\\AdjacentPosition: string").with_cases(positions),
    BuiltinClass("final readonly class Dom\\NamespaceInfo")
        .with(info_properties)
        .with(info_methods)
        .with(modifier::not_serializable | modifier::forbids_dynamic_properties),
    node_class<attribute_accessors>("class Dom\\Attr extends Dom\\Node").with(attribute_methods),
    node_class<accessors>("class Dom\\Element extends Dom\\Node implements Dom\\ParentNode, Dom\\ChildNode")
        .with(methods),
    BuiltinClass("class Dom\\HTMLElement extends Dom\\Element"),
};
ZOU_BUILTINS("dom", .classes = classes);

} // namespace

} // namespace zou::dom::modern
