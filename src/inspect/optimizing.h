// The optimizer as the dumps run it. All of it needs a running request.
#pragma once

#include "inspect/functions.h"
#include "optimizer/optimizer.h"
#include "runtime/settings.h"

namespace zou::inspect {

inline optimizer::Level configured_level() {
    return {static_cast<uint32_t>(setting_number("opcache.optimization_level"))};
}

/// What the control-flow graph and the SSA form are shown of: later passes leave too little of the source.
inline Body body_before_data_flow(const FunctionDef& function) {
    return optimizer::optimize(Body::of(function), configured_level().before_data_flow());
}

} // namespace zou::inspect
