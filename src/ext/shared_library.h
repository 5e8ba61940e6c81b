// Libraries that are loaded when they are first used, so that they cost nothing at start-up.
//
// Name the library in `zou_load_on_first_use` in CMakeLists.txt, include its header, and call its functions as usual.
// The first call of each loads the library and binds the function, or throws an `Error` if either is missing. So the
// first call into a library must come from where C++ may throw. Only a library's variables need this header.
#pragma once

namespace zou {

/// The address of a symbol of the library with that file name. Throws an `Error` if there is none.
void* find_in_shared_library(const char* file, const char* name);

} // namespace zou
