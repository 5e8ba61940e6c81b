// Escape analysis: the objects that no other code can see.
//
// Such an object is made by `new` straight into a variable, and all that is ever done with that variable is to read
// and write plain properties. So the variable's versions say all there is to say about the object's state.
#pragma once

#include "optimizer/analysis.h"

namespace zou::optimizer {

class Escapes {
public:
    explicit Escapes(const Analysis& analysis);

    /// Of a version of a variable, or the result of a NEW.
    bool is_confined(Name name) const { return name && is_confined_[analysis_.ssa.versions[name].variable]; }
    /// The properties that a confined NEW gives its object, by name.
    Owned initial_properties(uint32_t index) const;

private:
    /// For an ASSIGN of a plain object that has just been made, the index of its NEW.
    std::optional<uint32_t> allocation_assigned_by(uint32_t index) const;
    const ClassDef* class_made_by(uint32_t index) const;
    bool is_plain_access(uint32_t index, const ClassDef* klass) const;

    const Analysis& analysis_;
    std::vector<bool> is_confined_; ///< By variable.
};

} // namespace zou::optimizer
