// The typed properties that hold a reference, and so constrain what may be assigned through it.
#pragma once

#include "runtime/class.h"

namespace zou {

/// Both do nothing for a property without a type.
void add_type_source(Reference* reference, const Property* property);
void remove_type_source(Reference* reference, const Property* property);

/// Makes the value of a reference fit a property that is about to hold it, or throws.
void coerce_reference_for_property(Reference* reference, const Property& property, bool strict);

} // namespace zou
