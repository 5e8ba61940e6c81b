// PHP's realpath cache. It lasts for the process, and `realpath_cache_size` and `realpath_cache_ttl` bound it.
#pragma once

#include "base/descriptor.h"
#include "base/function_ref.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace zou {

struct RealPath {
    std::string path; ///< Absolute, and without links.
    bool is_directory = true;
    int64_t expiry = 0; ///< In seconds since the epoch.
};

/// What realpath(3) gives, or null with `errno` set. It is valid until the next call.
const RealPath* find_real_path(std::string_view path);

/// Opens an absolute path that the cache lacks, provided that no part of it is a link. That is one system call, where
/// finding the real path would take one for each part that is not known.
Descriptor open_unless_linked(const char* path);
/// Enters such a path, once it has proved to be that of a file.
void remember_unlinked_file(std::string_view path);

/// Grows whenever a name may have come to mean another file by this process's doing.
extern constinit uint64_t name_changes;

void forget_real_paths();
/// Forgets one absolute path, as it was written.
void forget_real_path(std::string_view path);
void for_each_real_path(FunctionRef<void(std::string_view written, const RealPath&)> visit);
/// As `realpath_cache_size` counts them.
size_t real_path_cache_bytes();

} // namespace zou
