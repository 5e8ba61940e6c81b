#pragma once

#include "ext/standard/streams/stream.h"

namespace zou {

/// The stream filter "zlib.deflate" or "zlib.inflate".
std::shared_ptr<StreamFilter> make_zlib_filter(bool compresses, Value parameters);

} // namespace zou
