// What zlib adds to streams.
#pragma once

#include "ext/standard/streams/wrapper.h"

namespace zou {

/// The stream filter "zlib.deflate" or "zlib.inflate".
std::shared_ptr<StreamFilter> make_zlib_filter(bool compresses, Value parameters);
/// That of "compress.zlib://".
StreamWrapper& gzip_wrapper();
/// Starts the output buffer that `zlib.output_compression` asks for, if any.
void start_configured_compression();

} // namespace zou
