// Lists and maps of nodes. All but the results of queries are live: they show the tree as it is now.
#pragma once

#include "ext/dom/modern/model.h"

namespace zou::dom {

class NodeList {
public:
    enum class Kind : uint8_t {
        Fixed, ///< The objects in `items`.
        Children,
        ChildElements,
        Attributes,
        ByName,      ///< The elements below with that `name`, or all for "*".
        ByNamespace, ///< The same, if they have that `uri` too.
        ByClass,     ///< Those that have all the classes in `name`.
        Entities,
        Notations,
    };

    Kind kind = Kind::Fixed;
    Rc<Object> owner;
    Rc<String> name, uri;
    ArrayRc items;
    modern::Companion companion;
    bool is_modern = false;

    int64_t size();
    /// Null if there is none.
    Rc<Object> item(int64_t index);
    /// Of a map, by name, and by `uri` if there is one. Of a collection, by the attribute `id` or `name`.
    Rc<Object> named_item(std::string_view name, std::optional<const xmlChar*> uri = {});

    void visit(ValueVisitor visitor) {
        visit_if_set(visitor, owner);
        visitor(items);
    }

private:
    xmlNode* root() const { return owner ? owner->native<Node>().get_if_alive() : nullptr; }
    xmlNode* member_after(xmlNode* node) const;
    bool is_member(const xmlNode* node) const;
    std::vector<void*> declarations() const;
    Rc<Object> declaration_object(void* declaration) const;
    void drop_stale_memory();

    // The latest look-up, so that a loop over the indexes takes linear time. It holds while the version is the
    // document's.
    uint64_t version_ = 0;
    xmlNode* latest_ = nullptr;
    int64_t latest_index_ = 0, size_ = -1;
};

Rc<Object> make_list(NodeList::Kind kind, Object* owner, String* name = nullptr, String* uri = nullptr);
Rc<Object> make_fixed_list(ArrayRc items, bool is_modern);
/// The key of `$list[$key]`, for the classes that throw unless it is a number.
int64_t strict_index(Object* list, Value key);

template <NodeList::Kind kind> Owned get_list(Object* owner) {
    return node_for_property(owner), make_list(kind, owner);
}
/// `children`, which is the same object each time.
Owned get_children(Object* owner);
Rc<Object> elements_by_class(Node& self, Path names);
Rc<Object> elements_by_name(Node& self, Path name);
Rc<Object> elements_by_namespace(Node& self, Path uri, Path name);

} // namespace zou::dom
