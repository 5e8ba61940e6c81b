#include "ext/simplexml/conversions.h"

#include "runtime/conversions.h"
#include "runtime/operators.h"
#include "value/numbers.h"

namespace zou::simplexml {

namespace {

using Kind = Selection::Kind;

bool is_blank(const xmlNode* node) { return xmlIsBlankNode(node); }

/// A node that starts with text is shown as its text.
Owned to_property(Selection& self, xmlNode* node) {
    const xmlNode* first = owns_children(node) ? node->children : nullptr;
    return first && first->type == XML_TEXT_NODE && !is_blank(first) ? Owned(own_text(node)) : Owned(self.derive(node));
}

ArrayRc attributes_to_array(const Selection& self, const xmlNode* element) {
    ArrayRc attributes;
    for (const xmlNode* attribute : attributes_of(element)) {
        const bool is_named =
            self.kind != Kind::Attributes || !self.name || xmlStrEqual(attribute->name, bytes(self.name));
        if (is_named && self.filter.admits(attribute)) attributes.set(string_of(attribute->name), own_text(attribute));
    }
    return attributes;
}

/// Whether a list of elements is shown as a list, rather than as its first element.
bool is_shown_as_list(const xmlNode* first) {
    const xmlNode* only = first->children == first->last ? first->children : nullptr;
    return only && !only->children && first->parent->children != first->parent->last;
}

bool is_lone_text(const xmlNode* node) {
    return node->type == XML_TEXT_NODE && !node->prev && !node->next && !is_blank(node);
}

bool is_shown_by_name(const Selection& self, const xmlNode* node) {
    return node->type != XML_TEXT_NODE && node->name && (!is_element(node) || self.filter.admits(node));
}

void add_children(ArrayRc& properties, Selection& self, xmlNode* first) {
    for (xmlNode* child : Siblings(first)) {
        if (is_lone_text(child)) properties.append(string_of(child->content));
        if (!is_shown_by_name(self, child)) continue;
        Owned value = to_property(self, child);
        Value& cell = properties.cell(Key::verbatim(string_of(child->name)));
        if (!cell.is_null() && !cell.is_array()) replace(cell, to_array_of_one(cell));
        cell.is_null() ? replace(cell, std::move(value)) : void(ArrayRc::in(cell).append(std::move(value)));
    }
}

bool is_simple_xml(Value value) { return number_handlers_of(value) == &number_handlers; }

Owned cast(Object* object, Tag tag) {
    if (tag == Tag::String) return to_string(call_method(object, object->klass->magic.to_string));
    const Rc<String> text = text_of(selection_of(object));
    return tag == Tag::Int ? Value(to_int(text)) : Value(to_float(text));
}

Value as_operand(Value value, Opcode opcode) {
    if (!is_simple_xml(value)) return value;
    const Value number = parse_numeric_prefix(text_of(selection_of(value.as_object()))->view()).number;
    const bool needs_int = opcode > Opcode::DIV && opcode != Opcode::POW;
    return number.is_undef() ? 0 : needs_int ? cast(value.as_object(), Tag::Int).leak() : number;
}

Owned operate(Opcode opcode, Value left, Value right) {
    if (left.is_array() || right.is_array()) return Value::undef();
    return binary_operation(opcode, as_operand(left, opcode), as_operand(right, opcode));
}

int compare_with(Value left, Value right) {
    if (left.is_object() && right.is_object()) {
        const bool are_both = is_simple_xml(left) && is_simple_xml(right);
        return are_both && selection_of(left.as_object()).node.get() == selection_of(right.as_object()).node.get() ? 0
                                                                                                                   : 1;
    }
    const Value object = left.is_object() ? left : right, other = left.is_object() ? right : left;
    if (!other.is_number() && !other.is_string()) return left.is_object() ? 1 : -1;
    const Owned converted = cast(object.as_object(), other.tag);
    return left.is_object() ? compare(converted, other) : compare(other, converted);
}

} // namespace

const NumberHandlers number_handlers{.operate = operate, .compare = compare_with, .cast = cast};

ArrayRc to_properties(Selection& self, bool is_for_debugging) {
    ArrayRc properties;
    xmlNode* first = self.first();
    if (is_for_debugging || self.kind != Kind::Children) {
        ArrayRc attributes = attributes_to_array(self, self.kind == Kind::Named ? first : self.base());
        if (!attributes->is_empty()) properties.set("@attributes"_s, std::move(attributes));
    }
    if (!first || self.kind == Kind::Attributes) return properties;
    if (is_attribute(first)) {
        properties.append(own_text(first));
    } else if (self.kind == Kind::Named && is_shown_as_list(first)) {
        for (xmlNode* member = first; member; member = self.member_after(member))
            properties.append(to_property(self, member));
    } else {
        add_children(properties, self,
                     self.kind == Kind::Children ? first
                     : owns_children(first)      ? first->children
                                                 : nullptr);
    }
    return properties;
}

bool is_true(Object* object) {
    const Selection& self = selection_of(object);
    if (!self.node) return false;
    const xmlNode* first = self.first();
    if (first && (self.kind != Kind::Node || is_attribute(first))) return true;
    if (self.kind == Kind::Named) return false;
    if (!attributes_to_array(self, self.base())->is_empty()) return true;
    for (const xmlNode* child : Siblings(first && owns_children(first) ? first->children : nullptr)) {
        if (is_lone_text(child) || is_shown_by_name(self, child)) return true;
    }
    return false;
}

} // namespace zou::simplexml
