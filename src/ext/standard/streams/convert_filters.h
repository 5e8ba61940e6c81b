// The stream filters for transfer encodings.
#pragma once

#include "ext/standard/streams/stream.h"

namespace zou {

/// `name` is what follows "convert.". Null if there is no such filter.
std::shared_ptr<StreamFilter> make_convert_filter(std::string_view name, Value parameters);
/// Undoes HTTP's chunked encoding.
std::shared_ptr<StreamFilter> make_dechunk_filter();

} // namespace zou
