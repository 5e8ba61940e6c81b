// The memory that holds machine code. No page of it is ever both writable and executable, and it
// lies near the executable, so that calls into C++ are direct.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>

namespace zou::jit {

/// Where the next code will be, or null if the host forbids executable memory.
std::byte* next_code_address();
/// Copies `code` there, and names it for `perf` if `zou.perf_map` is on. False if the memory is full.
bool install_code(std::span<const std::byte> code, std::string_view name);

} // namespace zou::jit
