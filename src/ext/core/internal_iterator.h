// The class InternalIterator: what `getIterator` of a built-in class returns.
#pragma once

#include "runtime/objects.h"

namespace zou {

/// `iterator` has not been rewound yet.
Rc<Object> make_internal_iterator(std::unique_ptr<ObjectIterator> iterator);

} // namespace zou
