// Putting constants in the place of operands and instructions.
#pragma once

#include "optimizer/draft.h"

namespace zou::optimizer {

/// It keeps track of temporaries, so it must see the instructions in order, and be the only one to change them.
class Substitution {
public:
    explicit Substitution(Draft& draft) : draft_(draft), temporaries_(draft) {}

    // Each says whether it could.
    bool replace_operand(uint32_t index, Position position, Value value);
    /// For an instruction that has no other effect than to give `value` in a temporary.
    bool replace_instruction(uint32_t index, Value value);
    /// For a conditional jump whose operand is a literal.
    bool decide_jump(uint32_t index);
    /// Makes a jump with a result always give its first operand, and jump. That takes the next instruction's place.
    bool give_and_jump(uint32_t index);

private:
    bool hand_to_reader(const Op& op, Value value);

    Draft& draft_;
    Temporaries temporaries_;
    std::vector<bool> is_target_; ///< Empty until it is needed.
};

} // namespace zou::optimizer
