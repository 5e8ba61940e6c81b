#pragma once

#include "value/upcalls.h"

namespace zou {

/// To be held while PHP code runs in the middle of freeing, and no longer: only PHP code checks the stack.
class FreshFreeing {
public:
    FreshFreeing() : outer_depth_(exchange_freeing_depth(0)) {}
    FreshFreeing(const FreshFreeing&) = delete;
    FreshFreeing& operator=(const FreshFreeing&) = delete;
    ~FreshFreeing() { exchange_freeing_depth(outer_depth_); }

private:
    unsigned outer_depth_;
};

} // namespace zou
