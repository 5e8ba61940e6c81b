// Arrays with fixed keys, as many built-ins return them.
#pragma once

#include "value/array.h"

#include <initializer_list>

namespace zou {

using Fields = std::initializer_list<std::pair<const char*, Owned>>;

inline ArrayRc record_of(Fields fields) {
    ArrayRc record = ArrayRc::map(fields.size());
    for (const auto& [name, value] : fields) record.set(intern(name), value);
    return record;
}

} // namespace zou
