// How a server interface runs PHP code.
#pragma once

#include "base/function_ref.h"
#include "bytecode/unit.h"

#include <optional>
#include <string>

namespace zou {

/// Runs one request, on a stack of its own, from start-up through `body` to shutdown, and returns the exit status.
/// What `body` lets out (`Unwind`) is reported as uncaught.
int run_request(FunctionRef<void()> body);

enum class SourceKind : uint8_t { MainFile, IncludedFile, Code };

/// Compiles under the current settings and raises the diagnostics. A failure is thrown, or is fatal, as in PHP.
const Unit& compile_source(std::string_view source, std::string_view path, SourceKind kind, bool is_stamped = false);
/// The same for a plain file by its real path, with `on_found` before any diagnostic. Null, with `errno` set, if it
/// cannot be read. `source` is its content, if that has been read already.
const Unit*
load_file(String* path, SourceKind kind, FunctionRef<void()> on_found = [] {}, std::optional<std::string> source = {});
/// Declares the unit's functions and classes, and runs its top-level code in the global scope.
void run_main_unit(const Unit& unit);

/// If set, it sees each unit as soon as it is compiled.
extern void (*on_unit_compiled)(const Unit& unit);

} // namespace zou
