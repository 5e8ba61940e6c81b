#include "base/address_space.h"

#include <algorithm>
#include <sys/resource.h>

namespace zou {

namespace {

/// Under this limit the usual ranges fit, and leave more than two thirds to the heap and to libraries.
constexpr size_t ample_megabytes = 16 << 10;

size_t limit_in_megabytes(int resource) {
    rlimit limit{};
    getrlimit(resource, &limit);
    return limit.rlim_cur >> 20;
}

} // namespace

size_t affordable(size_t bytes) {
    static const size_t megabytes =
        std::min({limit_in_megabytes(RLIMIT_AS), limit_in_megabytes(RLIMIT_DATA), ample_megabytes});
    return std::max<size_t>((bytes >> 20) * megabytes / ample_megabytes, 1) << 20;
}

} // namespace zou
