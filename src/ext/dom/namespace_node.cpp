#include "ext/dom/namespace_node.h"

#include "ext/dom/navigation.h"

namespace zou::dom {

namespace {

const NamespaceNode& state_of(Object* object) {
    const NamespaceNode& state = object->native<NamespaceNode>();
    if (!state.element) throw_fault(Fault::InvalidState);
    return state;
}

Owned get_name(Object* self) {
    const Value prefix = state_of(self).prefix;
    return prefix.is_null() ? Owned("xmlns"_s) : Owned(String::concat("xmlns:", prefix.as_string()->view()));
}
Owned get_uri(Object* self) { return state_of(self).uri; }
Owned get_type(Object* self) { return state_of(self), int64_t{XML_NAMESPACE_DECL}; }
Owned get_prefix(Object* self) {
    return state_of(self).prefix.is_null() ? Owned(String::empty()) : state_of(self).prefix;
}
Owned get_local_name(Object* self) {
    return state_of(self).prefix.is_null() ? Owned("xmlns"_s) : state_of(self).prefix;
}
Owned get_element(Object* self) { return state_of(self).element; }
template <auto function> Owned get_of_element(Object* self) { return get<function>(state_of(self).element); }

constexpr Accessor accessors[] = {
    {"virtual string $nodeName", get_name},
    {"virtual ?string $nodeValue", get_uri},
    {"virtual int $nodeType", get_type},
    {"virtual string $prefix", get_prefix},
    {"virtual ?string $localName", get_local_name},
    {"virtual ?string $namespaceURI", get_uri},
    {"virtual bool $isConnected", get_of_element<is_connected>},
    {"virtual ?DOMDocument $ownerDocument", get_of_element<owner_document>},
    {"virtual ?DOMNode $parentNode", get_element},
    {"virtual ?DOMElement $parentElement", get_element},
};
constexpr BuiltinFunction methods[] = {
    method<refuse_serialization>("__sleep(): array"),
    method<refuse_unserialization>("__wakeup(): void"),
};
constexpr BuiltinClass classes[] = {
    class_with_accessors<NamespaceNode, accessors>("class DOMNameSpaceNode").with(methods)};
ZOU_BUILTINS("dom", .classes = classes);

} // namespace

Rc<Object> make_namespace_node(xmlNode* element, const xmlNs& declaration) {
    NamespaceNode state{object_of(element), string_or_null(declaration.prefix), string_or_null(declaration.href)};
    Rc<Object> object = instantiate(builtin_class<"DOMNameSpaceNode">());
    object->native<NamespaceNode>() = std::move(state);
    return object;
}

ArrayRc refuse_serialization(Object* self) {
    throw_as("Exception",
             "Serialization of '{}' is not allowed, unless serialization methods are implemented in a subclass",
             self->klass->display_name());
}

void refuse_unserialization(Object* self) {
    throw_as("Exception",
             "Unserialization of '{}' is not allowed, unless unserialization methods are implemented in a subclass",
             self->klass->display_name());
}

} // namespace zou::dom
