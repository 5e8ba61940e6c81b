#pragma once

namespace zou {

class StreamWrapper;

/// For "zip://archive#entry".
StreamWrapper& zip_wrapper();

} // namespace zou
