#include "bytecode/unit.h"

#include "value/array.h"
#include "value/interning.h"

namespace zou {

Value Literal::to_value() const {
    switch (kind) {
    case Kind::Null: return Value::null();
    case Kind::Bool: return {Tag::Bool, bits};
    case Kind::Int: return {Tag::Int, bits};
    case Kind::Float: return {Tag::Float, bits};
    case Kind::String: return intern(text, hash);
    case Kind::Array: break;
    default: return Value::undef();
    }
    if (elements.empty()) return Array::empty();
    for (const Literal& element : elements)
        if (element.kind == Kind::String) prepare_to_intern(element.hash);
    ArrayRc array = (elements[0].kind == Kind::Int ? ArrayRc::list : ArrayRc::map)(elements.size() / 2);
    for (uint32_t i = 0; i < elements.size(); i += 2) {
        const Value key = elements[i].to_value();
        array.set(key.is_int() ? Key(key.as_int()) : Key::verbatim(key.as_string()), elements[i + 1].to_value());
    }
    return Array::make_permanent(array);
}

} // namespace zou
