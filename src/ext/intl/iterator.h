// IntlIterator, which shows an `ObjectIterator` to programs.
#pragma once

#include "ext/intl/icu.h"
#include "runtime/objects.h"

namespace zou::intl {

/// `klass` is IntlIterator or extends it. The iterator must not be valid before it is rewound.
Rc<Object> make_iterator(Class* klass, std::unique_ptr<ObjectIterator> iterator);
/// Throws if the object was made by `new`.
ObjectIterator& iterator_of(Object* object);
/// An IntlIterator of the strings. It closes the enumeration.
Rc<Object> make_iterator(UEnumeration* names);

} // namespace zou::intl
