// Converting and checking strings, and the arrays and objects that hold them.
#include "ext/mbstring/state.h"
#include "runtime/builtin.h"
#include "runtime/type_sources.h"
#include "runtime/visiting.h"

namespace zou::mbstring {

namespace {

/// Null after a warning.
const Encoding* source_of(std::span<String* const> texts, const EncodingList& sources, const char* subject) {
    if (sources.size() == 1) return sources[0];
    const Encoding* found = detect(texts, sources, detects_strictly());
    if (!found) function_warning("Unable to detect {}", subject);
    return found;
}

Rc<String> convert_string(String* text, const EncodingList& sources, const Encoding& to) {
    const Encoding* from = source_of({&text, 1}, sources, "character encoding");
    return from ? convert(text, *from, to) : nullptr;
}

ArrayRc convert_array(Array* array, const EncodingList& sources, const Encoding& to) {
    const Visit visit(array);
    ArrayRc converted;
    if (visit.is_repeated()) return function_warning("Cannot convert recursively referenced values"), converted;
    for (const auto [key, element] : *array) {
        const Rc<String> name = key.is_string() ? convert_string(key.as_string(), sources, to) : nullptr;
        if (key.is_string() && !name) continue;
        Owned value = element.deref();
        if (value.tag > Tag::Array) {
            function_warning("Object is not supported");
            continue;
        }
        if (value.is_array()) value = convert_array(value.as_array(), sources, to);
        if (value.is_string()) {
            const Rc<String> text = convert_string(value.as_string(), sources, to);
            if (!text) continue;
            value = text;
        }
        if (const Key new_key = name ? Key(name) : key; !converted->contains(new_key)) converted.set(new_key, value);
    }
    return converted;
}

Owned mb_convert_encoding(Value value, String* to, Value from) {
    const Encoding& target = encoding_argument(to, 2);
    const EncodingList sources = from.is_null() ? EncodingList{&internal_encoding()} : list_argument(from, 3);
    if (value.is_array()) return convert_array(value.as_array(), sources, target);
    const Rc<String> text = convert_string(value.as_string(), sources, target);
    return text ? Owned(text) : Owned(false);
}

/// A cell that holds a string, or a reference to one.
struct Place {
    Value* cell;
    const Property* property;
};

/// Adds the places in and below a cell, whose arrays it makes its own. False on meeting a cycle.
bool find_strings(Place place, std::vector<Place>& found) {
    Value &cell = *place.cell, &content = cell.deref_cell();
    if (content.is_string()) found.push_back(place);
    if (!content.is_array() && !content.is_object()) return true;
    const auto in_array = [&found](ArrayRc& array) {
        for (Array::Position at = array->seek(0); at != array->end_position(); at = array->seek(at + 1)) {
            if (!find_strings({&array.cell_at(at)}, found)) return false;
        }
        return true;
    };
    if (content.is_array() && !cell.is_reference()) return check_stack(), in_array(ArrayRc::in(content));
    const Visit entered(content.is_object() ? content.as_counted() : cell.as_counted());
    if (entered.is_repeated()) return false;
    if (content.is_array()) return in_array(ArrayRc::in(content));
    Object* object = content.as_object();
    for (const Property* property : object->klass->slot_properties) {
        slot_content(object, *property); // An exception's trace must be expanded before its slot is used.
        if (!find_strings({&object->slots()[property->slot], property}, found)) return false;
    }
    return !object->dynamic_properties || in_array(reinterpret_cast<ArrayRc&>(object->dynamic_properties));
}

String* mb_convert_variables(String* to, Value from, ByReference first, Arguments others) {
    const Encoding& target = encoding_argument(to, 1);
    const EncodingList sources = list_argument(from, 2);
    std::vector<Value> variables{first.reference()};
    variables.insert(variables.end(), others.begin(), others.end());

    // All are found first, so that a string that is reached twice is converted once.
    std::vector<Place> places;
    for (Value& variable : variables) {
        if (!find_strings({variable.deref().is_string() ? &variable.deref_cell() : &variable}, places))
            return function_warning("Cannot handle recursive references"), nullptr;
    }
    std::vector<String*> texts(places.size());
    for (size_t i = 0; i < places.size(); ++i) texts[i] = places[i].cell->deref().as_string();
    const Encoding* source = source_of(texts, sources, "encoding");
    if (!source) return nullptr;
    std::vector<Rc<String>> converted(places.size());
    for (size_t i = 0; i < places.size(); ++i) converted[i] = convert(texts[i], *source, target);
    for (size_t i = 0; i < places.size(); ++i) {
        const auto [cell, property] = places[i];
        // A reference inside a variable is cut, not followed.
        if (property && cell->is_reference()) remove_type_source(cell->as_reference(), property);
        replace(*cell, std::move(converted[i]));
    }
    return intern(source->name);
}

bool check(Value value, const Encoding& encoding) {
    if (value.is_string()) return is_well_formed(value.as_string(), encoding);
    if (!value.is_array()) return !value.is_counted();
    const Visit visit(value.as_array());
    if (visit.is_repeated()) return function_warning("Cannot not handle circular references"), false;
    for (const auto [key, element] : *value.as_array()) {
        if (!check(key.to_value(), encoding) || !check(element.deref(), encoding)) return false;
    }
    return true;
}

bool mb_check_encoding(Value value, String* name) {
    const Encoding& encoding = encoding_argument(name, 2);
    if (!value.is_null()) return check(value, encoding);
    function_deprecated("Calling mb_check_encoding() without argument is deprecated");
    return current_substitution().count == 0;
}

Rc<String> mb_scrub(String* text, String* name) {
    const Encoding& encoding = encoding_argument(name, 2);
    return convert(text, encoding, encoding);
}

constexpr BuiltinFunction functions[] = {
    function<mb_convert_encoding>("mb_convert_encoding(array|string $string, string $to_encoding, array|string|null "
                                  "$from_encoding = null): array|string|false"),
    function<mb_convert_variables>(
        "mb_convert_variables(string $to_encoding, array|string $from_encoding, mixed &$var, "
        "mixed &...$vars): string|false"),
    function<mb_check_encoding>("mb_check_encoding(array|string|null $value = null, ?string $encoding = null): bool")
        .repeatable(),
    function<mb_scrub>("mb_scrub(string $string, ?string $encoding = null): string"),
};
ZOU_BUILTINS("mbstring", .functions = functions);

bool carries_bytes(const Encoding& encoding) {
    return encoding.is(Encoding::ForTransfer) && encoding.name != "HTML-ENTITIES";
}

} // namespace

Rc<String> convert(String* text, const Encoding& from, const Encoding& to) {
    if (carries_bytes(to)) return encode(decode(text, encoding_named<"8bit">()), to);
    return encode(decode(text, from), carries_bytes(from) ? encoding_named<"8bit">() : to);
}

} // namespace zou::mbstring
