// Finding and reading the files that `include` names.
#pragma once

#include "value/object.h"

#include <optional>
#include <string>

namespace zou {

/// The canonical path of `name`, looked for along `include_path`, then beside the running script.
std::optional<std::string> resolve_include_path(std::string_view name);
/// The content of a file, or nothing with `errno` set.
std::optional<std::string> read_file(const std::string& path);
/// The same for a name that is about to be resolved, which then takes no system call. Nothing if that is not simple.
std::optional<std::string> read_file_ahead(const String* name);

/// The VM defines this: "include" or one of its kin if that is what the innermost frame is doing, or else empty.
std::string_view running_inclusion();

// The library's stream wrappers define these.
bool is_url(std::string_view name);
bool url_exists(std::string url);
/// Whether the name has a scheme, or the script has replaced the wrapper of plain files.
bool needs_wrapper(std::string_view name);
/// The stream that `include` gets from a wrapper, which may give it another path. Null after PHP's warning.
Rc<Resource> open_through_wrapper(std::string& path);
/// All of such a stream, or nothing if a read fails.
std::optional<std::string> read_included_stream(Resource* file);
/// Empties the stat cache, which holds the latest answer for a file and the latest for a link.
void forget_file_status();

} // namespace zou
