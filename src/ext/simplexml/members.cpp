#include "ext/simplexml/members.h"

#include "ext/native_state.h"
#include "runtime/conversions.h"

namespace zou::simplexml {

namespace {

using Kind = Selection::Kind;

/// What a key asks for in a selection.
class Target {
public:
    Target(Syntax syntax, Selection& self, Value key) : self_(self) {
        if (key.is_int()) index = key.as_int();
        if (!key.is_int() && !key.is_undef()) name = to_string(key);
        is_attribute = self.kind == Kind::Attributes || (syntax == Syntax::Element && name);
        self.base();
    }

    /// The element whose children or attributes a name means, or null.
    xmlNode* owner() const {
        if (self_.kind == Kind::Children) return is_attribute ? nullptr : self_.base();
        return self_.kind == Kind::Attributes ? self_.base() : self_.first();
    }

    /// The first node that is meant, or null. An index that is too high leaves the number of nodes in `count`.
    xmlNode* find() {
        if (name) return owner() ? match_from(is_attribute ? *attributes_of(owner()) : first_child()) : nullptr;
        if (self_.kind == Kind::Node) return index.value_or(0) <= 0 ? self_.base() : nullptr;
        xmlNode* node = self_.first_member();
        for (count = 0; node && (!index || count < *index); ++count) node = self_.member_after(node);
        return node;
    }

    /// For a name: the first of `sibling` and those after it that it means.
    xmlNode* match_from(xmlNode* sibling) const {
        const bool is_excluded = self_.kind == Kind::Attributes && self_.name && !self_.name->equals(name);
        for (; sibling && !is_excluded; sibling = sibling->next) {
            if ((is_attribute || is_element(sibling)) && xmlStrEqual(sibling->name, bytes(name)) &&
                self_.filter.admits(sibling))
                return sibling;
        }
        return nullptr;
    }

    Rc<String> name; ///< Null for an index and for `[]`.
    std::optional<int64_t> index;
    bool is_attribute;
    int64_t count = 0;

private:
    xmlNode* first_child() const { return owns_children(owner()) ? owner()->children : nullptr; }

    Selection& self_;
};

/// It has the namespace of its parent unless it is given one.
xmlNode* add_element(xmlNode* parent, const xmlChar* name, xmlNs* space = nullptr) {
    xmlNode* element = xmlNewDocNode(parent->doc, space ? space : namespace_of(parent), name, nullptr);
    link(parent, element);
    return element;
}

void warn_of_gap(const xmlChar* name, int64_t index, int64_t count) {
    function_warning("Cannot add element {} number {} when only {} such elements exist", view(name), index, count);
}

/// One more of the elements of a list.
NodeRef extend_list(Selection& self, const Target& target) {
    const xmlNode* model = self.first_member();
    if (!is_element(self.base()) || (!model && !self.name)) return {};
    const bool can_share = model && model->ns && model->ns != model->nsDef;
    const NodeRef element =
        add_element(self.base(), model ? model->name : bytes(self.name),
                    can_share ? shared_namespace(*document_of(model), model->ns->prefix, model->ns->href) : nullptr);
    if (model && model->ns && !can_share) element->ns = xmlNewNs(element, model->ns->href, model->ns->prefix);
    if (target.index > target.count) warn_of_gap(element->name, *target.index, target.count);
    return element;
}

/// The owner of a name that is written to. A list of elements that is empty gets one.
xmlNode* owner_for_writing(Selection& self, const Target& target) {
    if (!target.owner() && self.kind == Kind::Named && is_element(self.base()))
        return add_element(self.base(), bytes(self.name));
    if (self.kind == Kind::Attributes) return nullptr;
    return is_element(target.owner()) ? target.owner() : nullptr;
}

/// Whether `[]` has no list of elements to add to.
bool is_unnamed(const Selection& self, const Target& target) {
    const xmlNode* node = self.kind == Kind::Node ? self.base() : nullptr;
    return !target.name && !target.index &&
           (target.is_attribute || (node && node->parent && is_document(node->parent)));
}

Rc<String> text_to_assign(Value value, bool is_attribute) {
    if (instance_of(value, builtin_class<"SimpleXMLElement">())) return text_of(selection_of(value.as_object()));
    if (value.tag > Tag::String)
        throw_type_error("It's not possible to assign a complex type to {}, {} given",
                         is_attribute ? "attributes" : "properties", value_name(value));
    return to_string(value);
}

void assign_text(xmlNode* node, const String* text) {
    text->size() ? set_text(node, text->data()) : discard_children(node);
}

bool is_empty_text(const xmlNode* node) {
    if (!node->children) return true;
    const std::string_view text = view(node->children->content);
    return node->children->type == XML_TEXT_NODE && !node->children->next && (text.empty() || text == "0");
}

} // namespace

Owned read_member(Syntax syntax, Selection& self, Value key, Access access) {
    Target target(syntax, self, key);
    if (is_unnamed(self, target)) throw_error("Cannot create unnamed attribute");
    const bool creates = access >= Access::Write;
    if (target.is_attribute) {
        xmlNode* attribute = target.find();
        return attribute ? Owned(self.derive(attribute)) : Owned();
    }
    if (target.name) {
        if (creates && !target.find()) {
            xmlNode* owner = owner_for_writing(self, target);
            return owner ? Owned(self.derive(add_element(owner, bytes(target.name)))) : Owned();
        }
        if (!target.owner() || (access == Access::Quiet && !target.find())) return {};
        return self.derive(target.owner(), Kind::Named, target.name, self.filter);
    }
    if (self.kind == Kind::Node) {
        const NodeRef node = self.base();
        if (target.index > 0) warn_of_gap(node->name, *target.index, 0);
        return self.derive(node);
    }
    NodeRef element = target.find();
    if (!element && creates) element = extend_list(self, target);
    return element ? Owned(self.derive(element)) : Owned();
}

void write_member(Syntax syntax, Selection& self, Value key, Value value) {
    Target target(syntax, self, key);
    if (target.name && !key.is_string()) target.name = call_builtin("trim", target.name).as_string();
    if (target.name && target.name->size() == 0)
        throw_value_error("Cannot create {} with an empty name", syntax == Syntax::Element ? "attribute" : "element");
    if (is_unnamed(self, target)) throw_value_error("Cannot append to an attribute list");
    const Rc<String> text = text_to_assign(value, target.is_attribute);
    if (!target.name && self.kind == Kind::Node) {
        if (is_attribute(self.base())) throw_error("Cannot create duplicate attribute");
        if (target.index > 0) warn_of_gap(self.base()->name, *target.index, 0);
        return assign_text(self.base(), text);
    }
    if (xmlNode* found = target.find()) {
        if (target.name && !target.is_attribute && target.match_from(found->next))
            return function_warning("Cannot assign to an array of nodes (duplicate subnodes or attr detected)");
        return assign_text(found, text);
    }
    if (self.kind == Kind::Attributes && !self.first_member()) return;
    if (!target.name && target.is_attribute)
        return function_warning("Cannot change attribute number {} when only {} attributes exist", *target.index,
                                target.count);
    xmlNode* owner = target.name ? owner_for_writing(self, target) : nullptr;
    if (owner && target.is_attribute) return void(xmlNewProp(owner, bytes(target.name), bytes(text)));
    const NodeRef element = !target.name ? extend_list(self, target)
                            : owner      ? NodeRef(add_element(owner, bytes(target.name)))
                                         : NodeRef();
    if (element) set_text(element, text->data());
}

bool has_member(Syntax syntax, Selection& self, Value key, bool non_empty) {
    const xmlNode* found = Target(syntax, self, key).find();
    return found && !(non_empty && is_empty_text(found));
}

void unset_member(Syntax syntax, Selection& self, Value key) {
    Target target(syntax, self, key);
    for (xmlNode* node = target.find(); node;) {
        const bool has_more = target.name && !target.is_attribute;
        discard(std::exchange(node, has_more ? target.match_from(node->next) : nullptr));
    }
}

} // namespace zou::simplexml
