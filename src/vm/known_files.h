// A server compiles a file once, and then asks at most whether it has changed, as OPcache does.
#pragma once

#include "value/string.h"
#include "vm/unit_cache.h"

namespace zou {

/// Call it before workers are forked, so that they hear of each other's `doubt_known_files`.
void start_remembering_files();
bool remembers_files();

/// `resolve_include_path`, but a server trusts a path that it has found for as long as a look at a file. Null if there
/// is none.
Rc<String> resolve_known_file(String* name);
/// The file's unit, if it is known and may be taken for unchanged.
const Unit* recall_file(const String* path, CompileSettings options);
/// Stamps the file before it is read, for `remember_file`.
void stamp_file(String* path);
void remember_file(std::string_view path, CompileSettings options, UnitVersions* versions);
bool is_known_file(std::string_view path);
/// Makes every worker look at its files again.
void doubt_known_files();

} // namespace zou
