// All the properties of an object: as an array, and one after another.
#include "runtime/conversions.h"
#include "runtime/executor.h"
#include "runtime/lazy_objects.h"
#include "runtime/magic_properties.h"
#include "runtime/objects.h"
#include "runtime/overloads.h"
#include "runtime/property_lookup.h"

#include <algorithm>
#include <vector>

namespace zou {

namespace {

/// The keys of the objects that have all their declared properties, and no others.
struct ClassShape {
    const Class* klass;
    const Array* shape;
};
constinit std::array<ClassShape, 251> shapes_of_classes{};

/// In the order of their first declarations, virtual ones included.
std::vector<const Property*> properties_of_hooked_class(const Class* klass) {
    std::vector<const Property*> list;
    for (const Class* ancestor : std::span(klass->ancestors, klass->depth + 1)) {
        for (const Property* declared : ancestor->properties) {
            if (declared->owner != ancestor || declared->is(modifier::is_static)) continue;
            const Property* property =
                declared->is(modifier::is_private) ? declared : klass->properties.find(declared->name);
            if (std::find(list.begin(), list.end(), property) == list.end()) list.push_back(property);
        }
    }
    return list;
}

class PropertyIterator final : public ObjectIterator {
public:
    PropertyIterator(Object* object, Class* scope, bool by_reference)
        : object_(realized(object)), scope_(scope), by_reference_(by_reference),
          declared_(object_->klass->slot_properties) {
        if (!object_->klass->has_hooks) return;
        hooked_list_ = properties_of_hooked_class(object_->klass);
        declared_ = hooked_list_;
    }

    void rewind() override { next(); }
    bool valid() override { return name_ != nullptr; }
    Owned key() override { return name_; }
    void visit_values(ValueVisitor visit) override { visit(object_); }

    Owned current() override {
        if (by_reference_) return current_reference();
        return current_element().deref();
    }

    /// What an array of the properties holds, which may be a reference.
    Owned current_element() {
        if (!property_) return decay(object_->dynamic_properties->find(Key::verbatim(name_)));
        if (property_->get_hook) return decay(call_keeping_reference(object_, property_->get_hook, {}));
        return decay(slot_content(object_, *property_));
    }

    /// The positions are those after the current property, so that the loop's body may remove it.
    void next() override {
        name_ = nullptr;
        while (!name_ && next_declared_ < declared_.size()) {
            property_ = declared_[next_declared_++];
            if (is_listed(*property_)) name_ = property_->name;
        }
        if (!name_) next_dynamic();
    }

private:
    bool is_listed(const Property& property) {
        if (!property.get_hook && (!property.has_slot() || object_->slots()[property.slot].is_undef())) return false;
        return find_visible_property(object_->klass, property.name, scope_) == &property;
    }

    void next_dynamic() {
        property_ = nullptr;
        if (!object_->dynamic_properties) return;
        ArrayRc& table = dynamic_properties_of(object_);
        Array::Position& position = cursor_.position_in(table);
        while (!name_ && (position = table->seek(position)) != table->end_position()) {
            String* name = table->key_at(position++).as_string();
            if (!find_visible_property(object_->klass, name, scope_)) name_ = name;
        }
    }

    Owned current_reference() {
        if (!property_) return Reference::wrap(dynamic_properties_of(object_).cell(Key::verbatim(name_)));
        const std::string_view name = property_->name->view();
        if (property_->has_hooks()) {
            if (!property_->get_hook || !property_->get_hook->is(modifier::by_reference)) {
                throw_error("Cannot create reference to property {}::${}", object_->klass->display_name(), name);
            }
            Owned result = call_keeping_reference(object_, property_->get_hook, {});
            return Reference::wrap(result);
        }
        slot_content(object_, *property_); // An exception's trace must be expanded before its slot is used.
        Value& slot = object_->slots()[property_->slot];
        if (property_->is(modifier::is_readonly)) {
            throw_error("Cannot acquire reference to readonly property {}::${}", property_->owner->display_name(),
                        name);
        }
        prepare_place_for_write({&slot, property_->type.is_present() ? property_ : nullptr}, op_flag::by_reference);
        return Reference::wrap(slot);
    }

    Rc<Object> object_;
    Class* scope_;
    bool by_reference_;
    std::vector<const Property*> hooked_list_;
    std::span<const Property*> declared_;
    size_t next_declared_ = 0;
    ArrayCursor cursor_;

    Rc<String> name_;                    ///< Null at the end.
    const Property* property_ = nullptr; ///< Null for a dynamic one.
};

/// Of an object that has only plain, declared properties.
ArrayRc visible_slots(Object* object, Class* scope) {
    Class* klass = object->klass;
    ArrayRc all = ArrayRc::map(klass->slot_properties.size());
    for (const Property* property : klass->slot_properties) {
        const bool is_plainly_visible =
            property->owner == scope || (property->is(modifier::is_public) && (!scope || scope == klass));
        if (!is_plainly_visible && find_visible_property(klass, property->name, scope) != property) continue;
        const Value value = slot_content(object, *property);
        if (!value.is_undef()) all.set(Key::verbatim(property->name), decay(value));
    }
    return all;
}

} // namespace

ArrayRc mangled_properties(Object* object) { return properties_as_they_are(realized(object)); }

ArrayRc properties_as_they_are(Object* object) {
    if (is_lazy(object)) [[unlikely]]
        object = behind_proxies(object);
    const std::span<const Property*> declared = object->klass->slot_properties;
    Array* dynamic = object->dynamic_properties;
    if (declared.empty()) return dynamic ? dynamic : Array::empty();
    const bool is_regular =
        !dynamic && std::ranges::none_of(std::span(object->slots(), declared.size()), &Value::is_undef);
    ClassShape& known =
        shapes_of_classes[reinterpret_cast<uintptr_t>(object->klass.get()) / 8 % shapes_of_classes.size()];
    if (is_regular && known.klass == object->klass && known.shape) {
        ArrayRc record = ArrayRc::record(known.shape);
        for (const Property* property : declared) record.fill(decay(slot_content(object, *property)));
        return record;
    }
    ArrayRc all = ArrayRc::map(declared.size() + (dynamic ? dynamic->size() : 0));
    for (const Property* property : declared) {
        const Value value = slot_content(object, *property);
        if (!value.is_undef()) all.add(Key::verbatim(property->mangled_name)) = retained(decay(value));
    }
    if (is_regular && known.klass != object->klass) known = {object->klass, Array::shape_like(all)};
    if (dynamic) {
        for (const auto [name, value] : *dynamic) all.set(name, decay(value));
    }
    return all;
}

ArrayRc properties_through_hooks(Object* object) {
    const Rc<Object> kept = object = realized(object);
    if (!object->klass->has_hooks) return mangled_properties(object);
    ArrayRc all;
    for (const Property* property : properties_of_hooked_class(object->klass)) {
        if (!property->get_hook && !property->has_slot()) continue;
        Owned value = property->get_hook ? call_method(object, property->get_hook)
                                         : Owned(decay(slot_content(object, *property)));
        if (!value.is_undef()) all.set(Key::verbatim(property->mangled_name), std::move(value));
    }
    if (const Array* dynamic = object->dynamic_properties) {
        for (const auto [name, value] : *dynamic) all.set(name, decay(value));
    }
    return all;
}

std::unique_ptr<ObjectIterator> iterate_properties(Object* object, Class* scope, bool by_reference) {
    return std::make_unique<PropertyIterator>(object, scope, by_reference);
}

ArrayRc visible_properties(Object* object, Class* scope) {
    if (overloaded_properties_of(object->klass)) return to_array(object);
    if (const Class* klass = object->klass; !is_lazy(object) && !klass->has_hooks) {
        if (!object->dynamic_properties) return visible_slots(object, scope);
        if (klass->slot_properties.empty() && klass->properties.size() == 0)
            return with_canonical_keys(object->dynamic_properties);
    }
    const size_t dynamic_count = object->dynamic_properties ? object->dynamic_properties->size() : 0;
    ArrayRc all = ArrayRc::map(object->klass->slot_properties.size() + dynamic_count);
    PropertyIterator iterator(object, scope, false);
    for (iterator.rewind(); iterator.valid(); iterator.next()) {
        const Owned name = iterator.key();
        if (!all->contains(name.as_string())) all.set(name.as_string(), iterator.current_element());
    }
    return all;
}

} // namespace zou
