// Finding and reading the files that `include` names.
#pragma once

#include <optional>
#include <string>

namespace zou {

/// The canonical path of `name`, looked for along `include_path`, then beside the running script.
std::optional<std::string> resolve_include_path(std::string_view name);
/// The content of a file, or nothing with `errno` set.
std::optional<std::string> read_file(const std::string& path);

/// `read_file` for `include`: it reads URLs too, and keeps to `open_basedir`.
std::optional<std::string> read_included_file(const std::string& path);

// The library's stream wrappers define these.
bool is_url(std::string_view name);
bool url_exists(std::string url);
std::optional<std::string> read_url(const std::string& url);

} // namespace zou
