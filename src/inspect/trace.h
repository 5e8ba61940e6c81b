// `--trace`: each instruction as it runs, on standard error.
#pragma once

namespace zou::inspect {

/// Call it before any code runs, and leave the JIT off.
void start_tracing();

} // namespace zou::inspect
