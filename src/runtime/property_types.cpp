// The types of properties, also as they reach through references.
#include "runtime/conversions.h"
#include "runtime/errors.h"
#include "runtime/operators.h"
#include "runtime/type_sources.h"

#include <algorithm>

namespace zou {

/// A list in the request's heap, with one entry for each slot that holds the reference. The entries follow.
struct TypeSources {
    uint32_t size, capacity;

    static size_t bytes_for(uint32_t capacity) { return sizeof(TypeSources) + capacity * sizeof(void*); }
    const Property** begin() { return reinterpret_cast<const Property**>(this + 1); }
    const Property** end() { return begin() + size; }
};

namespace {

std::span<const Property*> sources_of(const Reference* reference) {
    TypeSources* sources = reference->type_sources;
    return sources ? std::span(sources->begin(), sources->end()) : std::span<const Property*>();
}

/// "property A::$x of type int"
std::string describe(const Property& property) {
    return fmt::format("property {}::${} of type {}", property.owner->display_name(), property.name->view(),
                       property.type.to_string(false));
}

bool allows_array(const Property& property) { return property.type.mask & (type_mask::array | type_mask::iterable); }

} // namespace

void add_type_source(Reference* reference, const Property* property) {
    if (!property->type.is_present()) return;
    TypeSources*& sources = reference->type_sources;
    if (!sources || sources->size == sources->capacity) {
        const std::span<const Property*> old = sources_of(reference);
        const auto size = static_cast<uint32_t>(old.size()), capacity = size * 2 + 1;
        auto* grown = new (heap::allocate(TypeSources::bytes_for(capacity))) TypeSources{size, capacity};
        std::copy(old.begin(), old.end(), grown->begin());
        if (sources) heap::free(sources, TypeSources::bytes_for(sources->capacity));
        sources = grown;
    }
    sources->begin()[sources->size++] = property;
}

void remove_type_source(Reference* reference, const Property* property) {
    const std::span<const Property*> list = sources_of(reference);
    const auto entry = std::find(list.begin(), list.end(), property);
    if (entry == list.end()) return;
    *entry = list.back();
    TypeSources*& sources = reference->type_sources;
    if (--sources->size != 0) return;
    heap::free(sources, TypeSources::bytes_for(sources->capacity));
    sources = nullptr;
}

void coerce_for_property(const Property& property, Value& value, bool strict) {
    if (!property.type.is_present() || property.type.coerce(value, strict)) return;
    throw_type_error("Cannot assign {} to {}", value_name(value), describe(property));
}

void coerce_for_reference(Reference* reference, Value& value, bool strict) {
    const Rc<Reference> kept = reference;
    const Property* first = nullptr;
    Owned agreed;
    // A conversion may run code that changes the list.
    for (size_t i = 0; i < sources_of(reference).size(); ++i) {
        const Property* property = sources_of(reference)[i];
        Owned converted = value;
        if (!property->type.coerce(converted, strict)) {
            throw_type_error("Cannot assign {} to reference held by {}", value_name(value), describe(*property));
        }
        if (!first) {
            first = property;
            agreed = std::move(converted);
        } else if (converted.tag != agreed.tag || (converted.tag != value.tag && !is_identical(converted, agreed))) {
            throw_type_error("Cannot assign {} to reference held by {} and {}, as this would result in an "
                             "inconsistent type conversion",
                             value_name(value), describe(*first), describe(*property));
        }
    }
    if (first) replace(value, std::move(agreed));
}

void coerce_reference_for_property(Reference* reference, const Property& property, bool strict) {
    if (!property.type.is_present() || property.type.accepts(reference->value)) return;
    Owned converted = reference->value;
    coerce_for_property(property, converted, strict);
    if (reference->type_sources) {
        throw_type_error("Reference with value of type {} held by {} is not compatible with {}",
                         type_name(reference->value), describe(*sources_of(reference)[0]), describe(property));
    }
    replace(reference->value, std::move(converted));
}

void check_array_autovivification(Reference* reference) {
    for (const Property* property : sources_of(reference)) {
        if (allows_array(*property)) continue;
        throw_type_error("Cannot auto-initialize an array inside a reference held by {}", describe(*property));
    }
}

const Property* find_source_refusing_float(Reference* reference) {
    for (const Property* property : sources_of(reference)) {
        if (!(property->type.mask & type_mask::floating)) return property;
    }
    return nullptr;
}

void prepare_place_for_write(PropertyPlace place, uint32_t flags) {
    const Property* property = place.property;
    if (!property || place.cell->is_reference()) return;
    if (flags & op_flag::by_reference) {
        if (place.cell->is_undef() && !property->type.allows_null()) {
            throw_error("Cannot access uninitialized non-nullable property {}::${} by reference",
                        property->owner->display_name(), property->name->view());
        }
        add_type_source(Reference::wrap(*place.cell), property);
    } else if ((flags & op_flag::dim_write) && (place.cell->is_null_or_undef() || place.cell->is_false())) {
        if (!allows_array(*property))
            throw_type_error("Cannot auto-initialize an array inside {}", describe(*property));
    }
}

void bind_place(PropertyPlace place, Reference* reference, bool strict) {
    if (place.property) {
        coerce_reference_for_property(reference, *place.property, strict);
        add_type_source(reference, place.property);
        if (place.cell->is_reference()) remove_type_source(place.cell->as_reference(), place.property);
    }
    replace(*place.cell, reference);
}

} // namespace zou
