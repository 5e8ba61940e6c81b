// Appends nodes to a graph, folding constants on the way. It knows nothing of PHP.
#pragma once

#include "jit/ir.h"

#include <initializer_list>
#include <optional>

namespace zou::jit {

struct Address {
    Ref base = 0;
    int64_t offset = 0;
    Ref index = 0;
    uint8_t shift = 0;

    Address operator+(size_t bytes) const { return {base, offset + static_cast<int64_t>(bytes), index, shift}; }
    bool operator==(const Address&) const = default;
};

inline Address absolute(const volatile void* pointer) { return {0, reinterpret_cast<intptr_t>(pointer)}; }
inline Address field(Ref base, ptrdiff_t offset) { return {base, offset}; }

struct Condition {
    Test test;
    Ref a, b;

    Condition operator!() const { return {opposite(test), a, b}; }
};

class Emitter {
public:
    explicit Emitter(Graph& graph);

    Graph& graph() const { return graph_; }

    Ref constant(int64_t number) { return intern_constant(number, Rep::Word); }
    Ref pointer(const volatile void* address) { return constant(reinterpret_cast<intptr_t>(address)); }
    Ref float_constant(double number);
    Ref frame_pointer() const { return 1; }
    std::optional<int64_t> constant_of(Ref ref) const;
    Ref phi(Rep rep);

    Ref binary(Ir op, Ref a, Ref b);
    Ref binary_imm(Ir op, Ref a, int64_t b) { return binary(op, a, constant(b)); }
    Ref unary(Ir op, Ref a);
    Ref checked(Ir op, Ref a, Ref b, SnapshotId on_overflow);
    /// The value lies in [0, 2 to this power). At 64 nothing is known, not even its sign.
    int significant_bits(Ref value, int depth = 5) const;
    /// Whether a checked operation on these cannot overflow.
    bool always_fits(Ir op, Ref a, Ref b) const;
    /// Truncating division and its remainder, by a positive number. Both are shorter if `a` is not negative.
    Ref divide(Ref a, Ref b, bool may_be_negative);
    Ref remainder(Ref a, Ref b, bool may_be_negative);

    Ref address_of(Address address);
    /// The address that a node holds, in parts if it was made of some.
    Address address_in(Ref pointer) const;
    Ref load(uint8_t width, Address address, Rep rep = Rep::Word);
    /// Of memory that only a call can change.
    Ref load_steady(uint8_t width, Address address);
    void store(uint8_t width, Address address, Ref value);
    void store_imm(uint8_t width, Address address, int64_t value) { store(width, address, constant(value)); }

    Condition compare(Test test, Ref a, int64_t b) { return {test, a, constant(b)}; }
    Condition always(bool holds) { return compare(Test::Equal, constant(holds), 1); }
    /// Whether a word is not zero.
    Condition is_set(Ref word);
    std::optional<bool> outcome_of(Condition condition) const;
    Ref boolean(Condition condition);
    Ref select(Condition condition, Ref if_true, Ref if_false);
    void guard(Condition condition, SnapshotId otherwise, const Expectation& expectation = {});

    template <class Result, class... Args, class... Refs>
    Ref call(Result (*function)(Args...) noexcept, Refs... inputs) {
        static_assert(sizeof...(Refs) <= 4);
        return append(
            {.op = Ir::CallC, .rep = Rep::Word, .inputs = {inputs...}, .imm = reinterpret_cast<intptr_t>(function)});
    }
    Ref second_result() { return append({.op = Ir::SecondResult, .rep = Rep::Word}); }
    Ref append(const Node& node);

    BlockId current() const { return current_; }
    uint32_t weight() const { return graph_.blocks[current_].weight; }
    bool is_cold() const { return weight() == 0; }
    BlockId new_block(uint32_t weight);
    void switch_to(BlockId block) {
        current_ = block;
        first_available_ = static_cast<Ref>(graph_.nodes.size());
    }
    void jump(BlockId target);
    void add_move(Ref phi, Ref value) { graph_.blocks[current_].moves.push_back({phi, value}); }
    void end_block(const Node& terminator, std::span<const BlockId> successors);
    /// Goes on where the condition fails, and returns the block for where it holds.
    BlockId branch_off(Condition condition, bool is_unlikely);

    /// Where paths within one instruction meet again, each with its own results.
    class Join {
    public:
        explicit Join(Emitter& emitter) : Join(emitter, emitter.weight()) {}
        Join(Emitter& emitter, uint32_t weight) : emitter_(emitter), block_(emitter.new_block(weight)) {}

        void arrive(std::initializer_list<Ref> results = {});
        void arrive_if(Condition condition, std::initializer_list<Ref> results = {});
        /// Arrives, and goes on after the meeting. Returns the first result.
        Ref finish(std::initializer_list<Ref> results = {});
        /// Goes on after the meeting, without arriving.
        void resume() { emitter_.switch_to(block_); }
        Ref operator[](size_t index) const { return phis_[index]; }

    private:
        Emitter& emitter_;
        BlockId block_;
        std::array<Ref, 3> phis_{};
        bool has_arrivals_ = false;
    };

private:
    Ref intern_constant(int64_t bits, Rep rep);
    Ref add_node(const Node& node);
    Ref append_guard(const Node& node, const Expectation& expectation);
    /// Appends a node that depends only on its inputs, unless an equal one is at hand.
    Ref append_pure(const Node& node);
    Node addressed(Ir op, Rep rep, Address address);

    Graph& graph_;
    BlockId current_ = 0;
    /// The nodes from here on were computed on the way to the current point, with no call between.
    Ref first_available_ = 0;
    std::array<Ref, 64> pure_nodes_{}; ///< A direct-mapped cache.
    std::array<Ref, 512> constants_{}; ///< A direct-mapped cache.
};

} // namespace zou::jit
