// A SimpleXMLElement as an array, a number or a truth value.
#pragma once

#include "ext/simplexml/selection.h"

namespace zou::simplexml {

/// The attributes under "@attributes", and the children by name.
ArrayRc to_properties(Selection& self, bool is_for_debugging);
bool is_true(Object* object);
extern const NumberHandlers number_handlers;

} // namespace zou::simplexml
