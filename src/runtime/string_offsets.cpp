#include "runtime/string_offsets.h"

#include "runtime/conversions.h"
#include "runtime/errors.h"
#include "value/numbers.h"
#include "value/upcalls.h"

namespace zou {

namespace {

/// Empty only if `quiet`, for a string that is no integer.
std::optional<int64_t> to_offset(Value key, bool quiet) {
    if (key.is_int()) [[likely]]
        return key.as_int();
    if (key.is_undef()) throw_error("[] operator not supported for strings");
    if (key.is_string()) {
        const NumericPrefix prefix = parse_numeric_prefix(key.as_string()->view());
        if (prefix.number.is_int()) {
            if (prefix.has_trailing_text) warning("Illegal string offset \"{}\"", key.as_string()->data());
            return prefix.number.as_int();
        }
        if (quiet) return std::nullopt;
    } else if (!key.is_counted()) {
        if (!quiet) warning("String offset cast occurred");
        return key.is_float() ? float_to_int(key.as_float()) : to_int(key);
    }
    throw_type_error("Cannot access offset of type {} on string", type_name(key));
}

/// The byte at an offset, which counts from the end if it is negative; or null.
const char* byte_at(const String* string, int64_t offset) {
    const uint64_t index = static_cast<uint64_t>(offset) + (offset < 0 ? string->size() : 0);
    return index < string->size() ? string->data() + index : nullptr;
}

char byte_to_assign(Value value) {
    const Rc<String> text = to_string(value);
    if (text->size() == 0) throw_error("Cannot assign an empty string to a string offset");
    if (text->size() > 1) warning("Only the first byte will be assigned to the string offset");
    return text->data()[0];
}

} // namespace

Owned read_string_offset(String* string, Value key, bool quiet) {
    const Rc<String> kept = string;
    const std::optional<int64_t> offset = to_offset(key, quiet);
    if (const char* byte = offset ? byte_at(string, *offset) : nullptr) {
        return String::of_byte(static_cast<unsigned char>(*byte));
    }
    if (quiet) return {};
    warning("Uninitialized string offset {}", *offset);
    return String::empty();
}

bool has_string_offset(String* string, Value key, bool non_empty) {
    const Rc<String> kept = string;
    if (key.is_string()) {
        const NumericPrefix prefix = parse_numeric_prefix(key.as_string()->view());
        if (!prefix.is_numeric() || !prefix.number.is_int()) return false;
    } else if (key.is_counted()) {
        return false;
    }
    const char* byte = byte_at(string, key.is_float() ? to_int_implicitly(key.as_float()) : to_int(key));
    return byte && (!non_empty || *byte != '0');
}

Owned write_string_offset(Value& container, Value key, Value value) {
    Rc<String> original = container.deref().as_string();
    const int64_t offset = *to_offset(key, false);
    if (offset < 0 && !byte_at(original, offset)) {
        warning("Illegal string offset {}", offset);
        return {};
    }
    const char byte = byte_to_assign(value);
    Value& cell = container.deref_cell();
    if (!cell.is_string() || cell.as_string() != original) return {}; // A handler has replaced the string.
    original = nullptr;

    String* string = cell.as_string();
    const size_t size = string->size(), index = static_cast<size_t>(offset) + (offset < 0 ? size : 0);
    if (index >= size) reserve_memory(index < String::max_size ? index + 1 : SIZE_MAX);
    String::resize(string, index < size ? size : index + 1);
    if (index > size) std::memset(string->mutable_data() + size, ' ', index - size);
    string->mutable_data()[index] = byte;
    cell = string;
    return String::of_byte(static_cast<unsigned char>(byte));
}

void refuse_string_offset(Value key, std::string_view message) {
    to_offset(key, false);
    throw_new("Error", message);
}

void refuse_string_offset(Value key, DimPurpose purpose) {
    constexpr std::string_view messages[] = {
        "Cannot create references to/from string offsets",
        "Cannot use string offset as an array",
        "Cannot use string offset as an object",
        "Cannot increment/decrement string offsets",
    };
    refuse_string_offset(key, messages[static_cast<size_t>(purpose)]);
}

} // namespace zou
