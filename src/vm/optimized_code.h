// When a function gets its optimised code. Most code runs too seldom to repay the optimizer, so a function starts in
// its opcodes as compiled, and is lowered a second time when it warms up.
#pragma once

#include "vm/code.h"

namespace zou {

/// Optimises the function unless that is done or turned off. Its frames go on in the code that they are in.
Code& optimized_code_of(Function* function);

/// For a frame in the unoptimised code that is about to start a turn of a loop at `start`: moves it to the optimised
/// code if it can. Returns where it is to go on.
const Instruction* move_to_optimized_code(Frame* frame, const Instruction* start);

} // namespace zou
