#pragma once

namespace zou::jit {

/// Offers the JIT to the VM, as the settings `zou.jit*` say. Call it once, before the first request.
void install();

} // namespace zou::jit
