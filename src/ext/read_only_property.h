// The setter of an `Accessor` in the extensions that word the refusal in this way.
#pragma once

#include "runtime/class.h"
#include "runtime/errors.h"

namespace zou {

template <StringLiteral declaration> void refuse_to_write_property(Object* object, Value) {
    const std::string_view text = declaration.bytes;
    throw_error("Cannot write read-only property {}::{}", object->klass->display_name(), text.substr(text.find('$')));
}

} // namespace zou
