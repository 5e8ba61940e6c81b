#include "ext/dom/lists.h"

#include "ext/core/internal_iterator.h"
#include "ext/dom/navigation.h"
#include "runtime/conversions.h"
#include "value/numbers.h"

#include <libxml/entities.h>

namespace zou::dom {

namespace {

using enum NodeList::Kind;

bool is_map(NodeList::Kind kind) { return kind == Attributes || kind == Entities || kind == Notations; }

/// Whether it is a Dom\HTMLCollection.
bool is_collection(const NodeList& list) {
    return list.is_modern && !is_map(list.kind) && list.kind != Fixed && list.kind != Children;
}

Class* class_of(NodeList::Kind kind, bool is_modern) {
    if (!is_modern) return is_map(kind) ? builtin_class<"DOMNamedNodeMap">() : builtin_class<"DOMNodeList">();
    if (kind == Attributes) return builtin_class<"Dom\\NamedNodeMap">();
    if (is_map(kind)) return builtin_class<"Dom\\DtdNamedNodeMap">();
    return kind == Fixed || kind == Children ? builtin_class<"Dom\\NodeList">()
                                             : builtin_class<"Dom\\HTMLCollection">();
}

Rc<Object> new_list(NodeList::Kind kind, bool is_modern) {
    Rc<Object> object = instantiate(class_of(kind, is_modern));
    object->native<NodeList>().kind = kind;
    object->native<NodeList>().is_modern = is_modern;
    return object;
}

/// The classic children and attributes are followed from node to node, so a loop that removes the current one ends
/// there.
class ListIterator final : public ObjectIterator {
public:
    explicit ListIterator(Object* list) : list_(list) {}

    void rewind() override { current_ = list().item(index_ = 0); }
    bool valid() override { return current_ != nullptr; }
    Owned current() override { return current_ ? Owned(current_) : Owned(); }

    Owned key() override {
        if (!is_map(list().kind)) return index_;
        if (!current_) return {};
        return list().is_modern ? node_name(node_of(current_)) : string_of(node_of(current_)->name);
    }

    void next() override {
        ++index_;
        if (!current_) return;
        const bool follows_nodes = !list().is_modern && (list().kind == Children || list().kind == Attributes);
        const xmlNode* node = node_in(current_);
        current_ = follows_nodes ? object_of(node ? node->next : nullptr) : list().item(index_);
    }

    void visit_values(ValueVisitor visit) override {
        visit(list_);
        visit_if_set(visit, current_);
    }

private:
    NodeList& list() { return list_->native<NodeList>(); }

    Rc<Object> list_, current_;
    int64_t index_ = 0;
};

std::unique_ptr<ObjectIterator> iterate(Object* list, bool by_reference) {
    if (list->klass->protocols.get_iterator->def) return nullptr;
    if (by_reference) throw_error("An iterator cannot be used with foreach by reference");
    return std::make_unique<ListIterator>(list);
}

Owned or_null(Rc<Object> object) { return object ? Owned(std::move(object)) : Owned(); }

Rc<Object> get_iterator(Object* self) { return make_internal_iterator(std::make_unique<ListIterator>(self)); }
int64_t count(NodeList& self) { return self.size(); }
Owned get_length(Object* self) { return self->native<NodeList>().size(); }
Owned list_item(NodeList& self, int64_t index) { return or_null(self.item(index)); }

Rc<Object> map_item(NodeList& self, int64_t index) {
    if (index < 0 || index > INT_MAX) throw_argument_error(1, "must be between 0 and {}", INT_MAX);
    return self.item(index);
}

Rc<Object> get_named_item(NodeList& self, std::string_view name) { return self.named_item(name); }
Rc<Object> get_named_item_ns(NodeList& self, String* uri, std::string_view name) {
    return self.named_item(name, self.is_modern ? bytes_unless_empty(uri) : bytes(uri));
}

/// Nothing for a name.
std::optional<int64_t> index_in(Value key) {
    if (!key.is_string()) return to_int(key);
    const NumericPrefix prefix = parse_numeric_prefix(key.as_string()->view());
    return prefix.number.is_undef() ? std::nullopt : std::optional(to_int(key));
}

Owned read_member(Object* object, Value key, Access) {
    if (key.is_undef()) throw_error("Cannot access {} without offset", object->klass->display_name());
    NodeList& self = object->native<NodeList>();
    if (self.is_modern) {
        const bool is_name =
            self.kind != Fixed && self.kind != Children && key.is_string() && Key(key.as_string()).is_string();
        return or_null(is_name ? self.named_item(key.as_string()->view()) : self.item(strict_index(object, key)));
    }
    const std::optional<int64_t> index = index_in(key);
    if (!is_map(self.kind)) return index ? list_item(self, *index) : Owned();
    if (index && (*index < 0 || *index > INT_MAX)) throw_value_error("must be between 0 and {}", INT_MAX);
    return or_null(index ? self.item(*index) : self.named_item(key.as_string()->view()));
}

bool has_member(Object* object, Value key, bool) {
    return index_in(key).value_or(0) >= 0 && !read_member(object, key, Access::Quiet).is_null();
}

constexpr Accessor accessors[] = {{"virtual int $length", get_length}};
constexpr Overloads overloads(handlers_for<NodeList>({.iterate = iterate, .debug_view = debug_view}), accessors, {},
                              {.read = read_member, .has = has_member});

consteval BuiltinClass list_class(const char* header) {
    return class_with_state<NodeList>(header, overloads).with(property_declarations<accessors>);
}

constexpr BuiltinFunction list_methods[] = {
    method<count>("count(): tentative int"),
    method<get_iterator>("getIterator(): Iterator"),
    method<list_item>("item(int $index)"),
};
constexpr BuiltinFunction map_methods[] = {
    method<get_named_item>("getNamedItem(string $qualifiedName): tentative ?DOMNode"),
    method<get_named_item_ns>("getNamedItemNS(?string $namespace, string $localName): tentative ?DOMNode"),
    method<map_item>("item(int $index): tentative ?DOMNode"),
    method<count>("count(): tentative int"),
    method<get_iterator>("getIterator(): Iterator"),
};
constexpr BuiltinFunction modern_list_methods[] = {
    method<count>("count(): int"),
    method<get_iterator>("getIterator(): Iterator"),
    method<list_item>("item(int $index): ?Dom\\Node"),
};
constexpr BuiltinFunction attribute_map_methods[] = {
    method<map_item>("item(int $index): ?Dom\\Attr"),
    method<get_named_item>("getNamedItem(string $qualifiedName): ?Dom\\Attr"),
    method<get_named_item_ns>("getNamedItemNS(?string $namespace, string $localName): ?Dom\\Attr"),
    method<count>("count(): int"),
    method<get_iterator>("getIterator(): Iterator"),
};
constexpr BuiltinFunction declaration_map_methods[] = {
    method<map_item>("item(int $index): Dom\\Entity|Dom\\Notation|null"),
    method<get_named_item>("getNamedItem(string $qualifiedName): Dom\\Entity|Dom\\Notation|null"),
    method<get_named_item_ns>("getNamedItemNS(?string $namespace, string $localName): Dom\\Entity|Dom\\Notation|null"),
    method<count>("count(): int"),
    method<get_iterator>("getIterator(): Iterator"),
};
constexpr BuiltinFunction collection_methods[] = {
    method<list_item>("item(int $index): ?Dom\\Element"),
    method<get_named_item>("namedItem(string $key): ?Dom\\Element"),
    method<count>("count(): int"),
    method<get_iterator>("getIterator(): Iterator"),
};
constexpr BuiltinClass classes[] = {
    list_class("class Dom\\NodeList implements IteratorAggregate, Countable").with(modern_list_methods),
    list_class("class Dom\\NamedNodeMap implements IteratorAggregate, Countable").with(attribute_map_methods),
    list_class("class Dom\\DtdNamedNodeMap implements IteratorAggregate, Countable").with(declaration_map_methods),
    list_class("class Dom\\HTMLCollection implements IteratorAggregate, Countable").with(collection_methods),
    list_class("class DOMNodeList implements IteratorAggregate, Countable").with(list_methods),
    list_class("class DOMNamedNodeMap implements IteratorAggregate, Countable").with(map_methods),
};
ZOU_BUILTINS("dom", .classes = classes);

} // namespace

bool NodeList::is_member(const xmlNode* node) const {
    if (!is_element(node)) return false;
    if (kind == ByClass) return modern::has_classes(node, name->view());
    const bool is_named = kind == ByName && is_modern
                              ? has_qualified_name(node, modern::folded_name(node, name->view()))
                              : name->view() == chars(node->name);
    if (!is_named && name->view() != "*") return false;
    return kind == ByName || uri->view() == "*" || uri->view() == view(uri_of(node));
}

/// The first for null.
xmlNode* NodeList::member_after(xmlNode* node) const {
    xmlNode* top = root();
    if (kind == Attributes) return node ? node->next : *attributes_of(top);
    if (kind == ChildElements) return element_from(node ? node->next : top->children);
    if (kind == Children) {
        if (top->type == XML_ENTITY_REF_NODE) return node ? nullptr : first_child(top);
        return node ? node->next : top->children;
    }
    do node = next_within(top, node ? node : top);
    while (node && !is_member(node));
    return node;
}

std::vector<void*> NodeList::declarations() const {
    const auto* type = reinterpret_cast<xmlDtd*>(root());
    std::vector<void*> found;
    const xmlHashScanner add = [](void* entry, void* list, const xmlChar*) {
        static_cast<std::vector<void*>*>(list)->push_back(entry);
    };
    xmlHashScan(static_cast<xmlHashTable*>(kind == Entities ? type->entities : type->notations), add, &found);
    return found;
}

Rc<Object> NodeList::declaration_object(void* declaration) const {
    if (kind == Entities) return object_of(as_node(declaration));
    const auto* notation = static_cast<xmlNotation*>(declaration);
    const NodeRef node = as_node(new xmlEntity{.type = XML_NOTATION_NODE,
                                               .name = xmlStrdup(notation->name),
                                               .ExternalID = xmlStrdup(notation->PublicID),
                                               .SystemID = xmlStrdup(notation->SystemID)});
    Rc<Object> object = instantiate(is_modern ? builtin_class<"Dom\\Notation">() : builtin_class<"DOMNotation">());
    object->native<Node>().stand_for(node);
    return object;
}

void NodeList::drop_stale_memory() {
    const Document* document = kind == Attributes || kind == ByClass ? nullptr : document_of(root());
    if (document && std::exchange(version_, document->version) == document->version) return;
    latest_ = nullptr;
    size_ = -1;
}

int64_t NodeList::size() {
    if (!root()) return items->size();
    if (kind == Entities || kind == Notations) return std::ssize(declarations());
    drop_stale_memory();
    if (size_ >= 0) return size_;
    size_ = 0;
    for (xmlNode* node = member_after(nullptr); node; node = member_after(node)) ++size_;
    return size_;
}

Rc<Object> NodeList::item(int64_t index) {
    if (index < 0) return nullptr;
    if (!root()) return index < items->size() ? items->get(index).as_object() : nullptr;
    if (kind == Entities || kind == Notations)
        return index < size() ? declaration_object(declarations()[index]) : nullptr;
    drop_stale_memory();
    for (; kind == Children && latest_ && latest_index_ > index && latest_index_ - index < index; --latest_index_)
        latest_ = latest_->prev;
    if (!latest_ || latest_index_ > index) latest_ = member_after(nullptr), latest_index_ = 0;
    for (; latest_ && latest_index_ < index; ++latest_index_) latest_ = member_after(latest_);
    return object_of(latest_);
}

Rc<Object> NodeList::named_item(std::string_view wanted, std::optional<const xmlChar*> wanted_uri) {
    if (!root()) return nullptr;
    if (is_collection(*this)) {
        const auto has = [wanted](const xmlNode* element, const char* attribute) {
            return modern::attribute_value(element, attribute)->view() == wanted;
        };
        xmlNode* element = wanted.empty() ? nullptr : member_after(nullptr);
        while (element && !has(element, "id") &&
               !(view(uri_of(element)) == modern::html_namespace && has(element, "name")))
            element = member_after(element);
        return object_of(element);
    }
    if (kind == Attributes) {
        if (wanted_uri) return object_of(find_attribute(root(), bytes(wanted), *wanted_uri));
        if (is_modern) return object_of(modern::attribute_named(root(), wanted));
        for (xmlNode* attribute : attributes_of(root())) {
            if (view(attribute->name) == wanted) return object_of(attribute);
        }
        return nullptr;
    }
    const auto* type = reinterpret_cast<xmlDtd*>(root());
    void* found =
        xmlHashLookup(static_cast<xmlHashTable*>(kind == Entities ? type->entities : type->notations), bytes(wanted));
    return found ? declaration_object(found) : nullptr;
}

Rc<Object> make_list(NodeList::Kind kind, Object* owner, String* name, String* uri) {
    Rc<Object> object = new_list(kind, owner->klass->is_a(builtin_class<"Dom\\Node">()));
    NodeList& list = object->native<NodeList>();
    list.owner = owner;
    list.name = name;
    list.uri = uri;
    return object;
}

Rc<Object> make_fixed_list(ArrayRc items, bool is_modern) {
    Rc<Object> object = new_list(Fixed, is_modern);
    object->native<NodeList>().items = std::move(items);
    return object;
}

int64_t strict_index(Object* list, Value key) {
    const bool is_number = key.is_number() || key.is_bool() || (key.is_string() && Key(key.as_string()).is_int());
    if (!is_number)
        throw_type_error("Cannot access offset of type {} on {}", type_name(key), list->klass->display_name());
    return to_int(key);
}

Owned get_children(Object* owner) {
    if (Object* known = modern::Companion::find(owner, class_of(ChildElements, true))) return known;
    const Rc<Object> list = make_list(ChildElements, owner);
    list->native<NodeList>().companion.attach(owner, list);
    return list;
}

Rc<Object> elements_by_class(Node& self, Path names) {
    return self.get(), make_list(ByClass, self.object(), String::make(names));
}

Rc<Object> elements_by_name(Node& self, Path name) {
    return self.get(), make_list(ByName, self.object(), String::make(name));
}

Rc<Object> elements_by_namespace(Node& self, Path uri, Path name) {
    return self.get(), make_list(ByNamespace, self.object(), String::make(name), String::make(uri));
}

} // namespace zou::dom
