// A server compiles a file once, and then asks at most whether it has changed, as OPcache does.
#pragma once

#include "vm/unit_cache.h"

#include <string>

namespace zou {

/// Call it before workers are forked, so that they hear of each other's `doubt_known_files`.
void start_remembering_files();
bool remembers_files();

/// `resolve_include_path`, but a server trusts the search along the include path for as long as a look at a file.
std::optional<std::string> resolve_known_file(std::string_view name);
/// The file's unit, if it is known and may be taken for unchanged.
const Unit* recall_file(const std::string& path, CompileSettings options);
/// Stamps the file before it is read, for `remember_file`.
void stamp_file(const std::string& path);
void remember_file(const std::string& path, CompileSettings options, UnitVersions* versions);
bool is_known_file(const std::string& path);
/// Makes every worker look at its files again.
void doubt_known_files();

} // namespace zou
