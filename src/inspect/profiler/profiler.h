// `--profile`: samples the running program by a timer of its CPU time, and notes the guards that fail.
#pragma once

#include <string>

namespace zou::inspect {

/// Call it before the JIT has compiled anything.
void start_profiling();
void stop_profiling();

// What was found.
std::string profile_report();
std::string flame_graph(std::string_view title);
std::string collapsed_stacks();

} // namespace zou::inspect
