// The extensions that are loaded.
#pragma once

#include "value/array.h"

namespace zou {

/// The one that PHP counts as a Zend extension too.
inline constexpr std::string_view zend_extension_name = "Zend OPcache";

/// A list of their names.
ArrayRc loaded_extensions();

} // namespace zou
