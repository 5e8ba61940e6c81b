// `++` and `--`.
#include "base/ascii.h"
#include "runtime/conversions.h"
#include "runtime/errors.h"
#include "runtime/objects.h"
#include "runtime/operators.h"
#include "value/numbers.h"

namespace zou {

namespace {

Owned stepped_string(String* string, bool up) {
    const NumericPrefix prefix = parse_numeric_prefix(string->view());
    if (prefix.is_numeric()) return binary_operation(Opcode::ADD, prefix.number, up ? 1 : -1);
    if (up) {
        deprecated("Increment on non-numeric string is deprecated, use str_increment() instead");
        return increment_text(string->size() == 0 ? "0" : string->view());
    }
    if (string->size() == 0) {
        deprecated("Decrement on empty string is deprecated as non-numeric");
        return -1;
    }
    deprecated("Decrement on non-numeric string has no effect and is deprecated");
    return string;
}

Owned stepped(Owned value, bool up) {
    if (value.is_number() || number_handlers_of(value)) return binary_operation(Opcode::ADD, value, up ? 1 : -1);
    if (value.is_string()) return stepped_string(value.as_string(), up);
    if (value.is_null_or_undef() && up) return 1;
    if (value.is_counted()) throw_type_error("Cannot {} {}", up ? "increment" : "decrement", type_name(value));
    warning("{} on type {} has no effect, this will change in the next major version of PHP",
            up ? "Increment" : "Decrement", type_name(value));
    return value.is_undef() ? Value::null() : value;
}

[[noreturn]] void refuse_overflow(const Property& property, bool is_by_reference, bool up) {
    throw_type_error("Cannot {} {}property {}::${} of type {} past its {} value", up ? "increment" : "decrement",
                     is_by_reference ? "a reference held by " : "", property.owner->name->data(), property.name->view(),
                     property.type.to_string(), up ? "maximal" : "minimal");
}

} // namespace

Rc<String> increment_text(std::string_view text) {
    Rc<String> result = String::allocate(text.size());
    char* bytes = result->mutable_data();
    std::memcpy(bytes, text.data(), text.size());
    for (size_t i = text.size(); i-- > 0;) {
        if (!is_alnum(bytes[i])) return result;
        if (bytes[i] != '9' && to_lower(bytes[i]) != 'z') {
            ++bytes[i];
            return result;
        }
        bytes[i] -= bytes[i] == '9' ? 9 : 25;
    }
    return String::concat(bytes[0] == '0' ? "1" : std::string_view(bytes, 1), result->view());
}

void step(Value& value, bool up) { replace(value, stepped(value, up)); }

void step_place(PropertyPlace place, bool up, bool strict) {
    const Rc<Reference> reference = place.cell->is_reference() ? place.cell->as_reference() : nullptr;
    Value& cell = place.cell->deref_cell();
    const bool was_int = cell.is_int();
    Owned result = stepped(cell, up);
    const bool has_overflowed = was_int && result.is_float();
    if (reference && reference->type_sources) {
        const Property* source = has_overflowed ? find_source_refusing_float(reference) : nullptr;
        if (source) refuse_overflow(*source, true, up);
        coerce_for_reference(reference, result, strict);
    } else if (place.property && !reference) {
        const bool takes_float = place.property->type.mask & type_mask::floating;
        if (has_overflowed && !takes_float) refuse_overflow(*place.property, false, up);
        coerce_for_property(*place.property, result, strict);
    }
    replace(cell, std::move(result));
}

} // namespace zou
