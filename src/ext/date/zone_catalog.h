// What tzdata says of all its zones.
#pragma once

#include "value/array.h"

namespace zou::date {

// These are the functions of the same meaning in PHP.
ArrayRc list_identifiers(int64_t groups, String* country);
ArrayRc list_abbreviations();
Owned location_of(Object* zone);

} // namespace zou::date
