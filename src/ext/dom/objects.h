// The objects that stand for nodes, and DOM's errors.
#pragma once

#include "ext/libxml/tree.h"
#include "ext/native_state.h"
#include "runtime/overloads.h"

namespace zou::dom {

using namespace xml;

inline constexpr std::string_view xml_namespace = "http://www.w3.org/XML/1998/namespace";
inline constexpr std::string_view xmlns_namespace = "http://www.w3.org/2000/xmlns/";

/// The codes of DOMException.
enum class Fault : uint8_t {
    None,
    IndexSize,
    StringSize,
    HierarchyRequest,
    WrongDocument,
    InvalidCharacter,
    NoDataAllowed,
    NoModificationAllowed,
    NotFound,
    NotSupported,
    InUseAttribute,
    InvalidState,
    Syntax,
    InvalidModification,
    Namespace,
    InvalidAccess,
    Validation,
};

/// Without a message, it has the name of the fault.
[[noreturn]] void throw_fault(Fault fault, std::string_view message = {});
/// Throws, unless the node's document has `strictErrorChecking` off: then it warns, and gives false.
bool fail(Fault fault, const xmlNode* node);

/// The state of the object of any node.
class Node {
public:
    ~Node() { let_go(); }

    /// Throws if no constructor has run, or the node is gone.
    xmlNode* get() {
        if (!node_) throw_error("Couldn't fetch {}", object()->klass->display_name());
        return node_;
    }
    operator xmlNode*() { return get(); }
    xmlNode* operator->() { return get(); }
    xmlNode* get_if_alive() const { return node_; }
    Object* object() { return Object::of_native(*this); }

    /// Makes this the object of that node, which has none.
    void stand_for(const NodeRef& node);
    void copy_from(Node& other);

private:
    void let_go();

    NodeRef node_;
};

/// Throws if it is not alive. Null for null.
inline xmlNode* node_of(Object* object) { return object ? object->native<Node>().get() : nullptr; }
/// The object of a node, which is made if there is none. Null for null.
Rc<Object> object_of(xmlNode* node);
inline Owned object_or_null(xmlNode* node) { return node ? Owned(object_of(node)) : Owned(); }
/// Null unless the value is the object of a node, and that is alive.
xmlNode* node_in(Value value);

/// The defaults, for a node of no document.
const DocumentSettings& settings_of(const xmlNode* node);
inline bool is_modern(const xmlNode* node) { return node->doc && document_of(node)->settings.is_modern; }
/// The class that the program has registered in the place of a built-in one, or else that one.
Class* class_in(const xmlNode* node, Class* base);

/// A copy in `document` that has no parent. Null if libxml2 cannot copy such a node.
NodeRef copy_node(xmlNode* node, xmlDoc* document, bool is_deep);
NodeRef copy_document_type(xmlNode* node, xmlDoc* document);

/// What `var_dump` shows: objects are left out, since they would lead through the whole document.
ArrayRc debug_view(Object* object);

template <class State>
consteval Overloads overloads_for(std::span<const Accessor> accessors, MemberOverloads elements = {}) {
    return {handlers_for<State>({.debug_view = debug_view}), accessors, {}, elements};
}
template <class State, const auto& accessors> constexpr Overloads accessor_overloads = overloads_for<State>(accessors);

template <class State, const auto& accessors> consteval BuiltinClass class_with_accessors(const char* header) {
    return class_with_state<State>(header, accessor_overloads<State, accessors>).with(property_declarations<accessors>);
}
template <const auto& accessors> consteval BuiltinClass node_class(const char* header) {
    return class_with_accessors<Node, accessors>(header);
}

/// The node of an object for one of its properties, which fail in their own way.
xmlNode* node_for_property(Object* object);

/// Makes an accessor of a function of a node. It may give a node, or one of libxml2's strings, or null for either.
template <auto function> Owned get(Object* object) {
    auto result = function(node_for_property(object));
    if constexpr (std::is_same_v<decltype(result), xmlNode*>) {
        return object_or_null(result);
    } else if constexpr (std::is_convertible_v<decltype(result), const xmlChar*>) {
        return string_or_null(result);
    } else {
        return result;
    }
}
/// The function takes a node and a text, which is empty for null.
template <auto function> void set(Object* object, Value value) {
    function(node_for_property(object), value.is_null() ? "" : value.as_string()->view());
}
inline Owned get_null(Object*) { return {}; }
inline Owned get_true(Object*) { return true; }

} // namespace zou::dom
