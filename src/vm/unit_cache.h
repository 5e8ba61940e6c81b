// Units by a hash of all that they depend on, in memory and on disk.
#pragma once

#include "compiler/compiler.h"

namespace zou {

/// The units of one source. A request that runs it again may need another, with classes and static variables of its
/// own.
struct UnitVersions;

/// One that this request may run, or null.
const Unit* take_unused(UnitVersions& versions);

/// `compile`, unless this process or, if `uses_disk`, an earlier one has done so. It numbers the anonymous classes.
std::pair<CompileResult, UnitVersions*> find_or_compile(std::string_view source, std::string_view path,
                                                        CompileSettings options, bool uses_disk);

/// What `make` gives, or has given to an earlier process under this name, which must tell all that the text depends on.
std::string cached_text(std::string_view name, FunctionRef<std::string()> make);

/// For a process that is about to become another user, who must not reach the cache of this one.
void close_disk_cache();

} // namespace zou
