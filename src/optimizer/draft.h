// A function that the passes are working on.
#pragma once

#include "base/function_ref.h"
#include "bytecode/body.h"

#include <vector>

namespace zou::optimizer {

enum class Position : uint8_t { Op1, Op2 };

class Draft {
public:
    explicit Draft(const Body& compiled);
    Draft(const Draft&) = delete;

    const FunctionDef& def() const { return *body_.def; }
    /// It follows the draft, but for changes of the vectors' sizes, which `settle` takes in.
    const Body& body() const { return body_; }
    Body make_permanent() const;

    /// The value of an operand that is a literal with one; otherwise undef.
    Value literal(const Op& op, Position position) const;
    uint32_t add_literal(Value value);
    void set_literal(Op& op, Position position, Value value);

    /// Makes the instruction, and its OP_DATA, a NOP.
    void remove(uint32_t index);
    /// Makes it one with only a first operand, which it keeps, and no result.
    void reduce_to(uint32_t index, Opcode opcode);
    void replace_by_jump(uint32_t index, uint32_t target);
    /// Changes each target of `op`, those in its jump table too.
    void retarget(Op& op, FunctionRef<uint32_t(uint32_t)> new_target);
    /// For each instruction, whether control can come to it other than from the one before.
    std::vector<bool> find_targets() const;

    /// How a pass ends: if it has changed something, drops the NOPs and finds the live ranges again.
    bool settle_if(bool has_changed);
    /// Only brings `body` up to date.
    void refresh();

    std::vector<Op> ops;
    std::vector<Owned> literals; ///< Permanent, but for jump tables.
    std::vector<LiveRange> live_ranges;
    std::vector<TryRegion> try_regions;
    std::vector<LoopStart> loop_starts;
    std::vector<OpFacts> facts;
    uint32_t temporary_count;

private:
    void drop_nops();

    Body body_;
};

/// Where temporaries are set and read.
class Temporaries {
public:
    explicit Temporaries(const Draft& draft);

    /// Whether one instruction sets it, and one reads it.
    bool is_simple(uint32_t temporary) const { return all_[temporary].sets == 1 && all_[temporary].reads == 1; }
    uint32_t setter(uint32_t temporary) const { return all_[temporary].set_at; }
    uint32_t reader(uint32_t temporary) const { return all_[temporary].read_at; }

private:
    struct Mentions {
        uint32_t sets = 0, reads = 0, set_at = 0, read_at = 0;
    };

    std::vector<Mentions> all_;
};

} // namespace zou::optimizer
