// The setting `open_basedir`, which confines a script to some directories.
#pragma once

#include <string_view>

namespace zou {

/// Whether the file, which need not exist, may be used. If not, `errno` says so, after PHP's warning unless quiet.
bool may_use_path(std::string_view path, bool is_quiet = false);
/// Whether the setting may become `directories`: a script can only tighten it.
bool is_tighter_base(std::string_view directories);

} // namespace zou
