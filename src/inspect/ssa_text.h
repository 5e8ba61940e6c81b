// The SSA form and what was inferred of it, in the words of PHP's dumps.
#pragma once

#include "inspect/blocks.h"
#include "optimizer/escape.h"

namespace zou::inspect {

/// Such as `undef`, `long` and `false`.
std::vector<std::string> type_names(TypeMask types);
/// Such as `[long, double] RANGE[0..MAX]`.
std::string inferred_text(const optimizer::Inferred& inferred);

/// Names each variable by its version, as in `#3.CV0($i)`.
class SsaStyle : public BlockStyle {
public:
    SsaStyle(const optimizer::Analysis& analysis, bool shows_types);

    std::string variable(uint32_t index, OpField field, std::string plain) const override;

    /// `CV0($i)`, or `X5` for a temporary.
    std::string variable_of(optimizer::Name name) const;
    std::string version(optimizer::Name name) const { return version(name, variable_of(name)); }
    /// Its type and range, after `NOESC` if it is an object that no other code can see.
    std::string facts_of(optimizer::Name name) const;
    bool is_confined(optimizer::Name name) const;

    std::string phi_text(const optimizer::Ssa::Phi& phi) const;
    std::string pi_text(const optimizer::Ssa::Pi& pi) const;
    /// Those on the edges that enter a block.
    std::span<const optimizer::Ssa::Pi* const> pis_before(uint32_t block) const { return pis_before_[block]; }
    /// The versions that named variables have when the function starts.
    std::vector<optimizer::Name> entry_names() const;

private:
    std::string version(optimizer::Name name, std::string_view plain) const;
    std::string constraint_text(const optimizer::Ssa::Constraint& constraint) const;

    const optimizer::Analysis& analysis_;
    const optimizer::Ssa& ssa_;
    bool shows_types_;
    optimizer::Escapes escapes_;
    std::vector<std::vector<const optimizer::Ssa::Pi*>> pis_before_;
};

} // namespace zou::inspect
