#include "jit/emitter.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace zou::jit {

namespace {

std::optional<int64_t> fold(Ir op, int64_t a, int64_t b) {
    const auto x = static_cast<uint64_t>(a), y = static_cast<uint64_t>(b);
    switch (op) {
    case Ir::Add: return x + y;
    case Ir::Subtract: return x - y;
    case Ir::Multiply: return x * y;
    case Ir::And: return a & b;
    case Ir::Or: return a | b;
    case Ir::Xor: return a ^ b;
    case Ir::ShiftLeft: return x << (b & 63);
    case Ir::ShiftRight: return a >> (b & 63);
    case Ir::ShiftRightUnsigned: return x >> (b & 63);
    default: return std::nullopt;
    }
}

bool is_commutative(Ir op) {
    return op == Ir::Add || op == Ir::Multiply || op == Ir::And || op == Ir::Or || op == Ir::Xor ||
           op == Ir::CheckedAdd || op == Ir::CheckedMultiply;
}

bool fits_displacement(int64_t number) { return number == static_cast<int32_t>(number); }

} // namespace

Emitter::Emitter(Graph& graph) : graph_(graph) {
    graph.nodes.assign({Node{}, Node{.op = Ir::FramePointer, .rep = Rep::Word}});
    graph.blocks.clear();
    graph.order.clear();
    graph.snapshots.assign(1, {});
    graph.snapshot_frames.clear();
    graph.snapshot_values.clear();
    graph.notes.origins.assign(1, {});
    graph.notes.expectations.clear();
    graph.blocks[new_block(1)].is_entered_from_outside = true;
}

Ref Emitter::add_node(const Node& node) {
    graph_.nodes.push_back(node);
    return static_cast<Ref>(graph_.nodes.size() - 1);
}

Ref Emitter::append(const Node& node) {
    const Ref ref = add_node(node);
    if (node.is_call()) first_available_ = ref;
    Block& block = graph_.blocks[current_];
    if (!block.first) graph_.order.push_back(current_);
    (block.first ? graph_[block.last].next : block.first) = ref;
    return block.last = ref;
}

Ref Emitter::append_guard(const Node& node, const Expectation& expectation) {
    const Ref ref = append(node);
    if (graph_.notes.are_kept && expectation.is_stated()) graph_.notes.expectations.emplace_back(ref, expectation);
    return ref;
}

Ref Emitter::append_pure(const Node& node) {
    Ref& cached = pure_nodes_[(node.inputs[0] * 7 + node.inputs[1] * 3 + static_cast<uint32_t>(node.op) +
                               static_cast<uint32_t>(node.imm / 4)) %
                              pure_nodes_.size()];
    const Node& known = graph_[cached];
    if (cached < first_available_ || known.op != node.op || known.inputs != node.inputs || known.imm != node.imm)
        cached = append(node);
    return cached;
}

Ref Emitter::intern_constant(int64_t bits, Rep rep) {
    Ref& cached = constants_[(static_cast<uint64_t>(bits) + (rep == Rep::Float)) * 0x9e37'79b9'7f4a'7c15 >> 55];
    if (!cached || graph_[cached].imm != bits || graph_[cached].rep != rep)
        cached = add_node({.rep = rep, .imm = bits});
    return cached;
}

Ref Emitter::float_constant(double number) { return intern_constant(std::bit_cast<int64_t>(number), Rep::Float); }

std::optional<int64_t> Emitter::constant_of(Ref ref) const {
    return graph_.is_constant(ref) ? std::optional(graph_[ref].imm) : std::nullopt;
}

Ref Emitter::phi(Rep rep) { return add_node({.op = Ir::Phi, .rep = rep}); }

Ref Emitter::binary(Ir op, Ref a, Ref b) {
    if (is_commutative(op) && graph_.is_constant(a)) std::swap(a, b);
    const std::optional<int64_t> x = constant_of(a), y = constant_of(b);
    if (x && y)
        if (const std::optional<int64_t> folded = fold(op, *x, *y)) return constant(*folded);
    if (y == 0 && op <= Ir::ShiftRightUnsigned && op != Ir::Multiply && op != Ir::And) return a;
    return append_pure({.op = op, .rep = graph_[a].rep, .inputs = {a, b}});
}

Ref Emitter::unary(Ir op, Ref a) {
    const Node input = graph_[a];
    if (input.op == Ir::Constant) {
        if (op == Ir::IntToFloat) return float_constant(static_cast<double>(input.imm));
        if (op == Ir::BitsToFloat) return intern_constant(input.imm, Rep::Float);
        if (op == Ir::FloatToBits) return constant(input.imm);
    }
    if ((op == Ir::BitsToFloat && input.op == Ir::FloatToBits) ||
        (op == Ir::FloatToBits && input.op == Ir::BitsToFloat))
        return input.inputs[0];
    return append(
        {.op = op, .rep = op == Ir::FloatToInt || op == Ir::FloatToBits ? Rep::Word : Rep::Float, .inputs = {a}});
}

int Emitter::significant_bits(Ref value, int depth) const {
    const Node& node = graph_[value];
    if (node.op == Ir::Constant) return static_cast<int>(std::bit_width(static_cast<uint64_t>(node.imm)));
    if (node.op == Ir::Load) return 8 * node.width;
    if (depth == 0) return 64;
    const auto of = [&](int input) { return significant_bits(node.inputs[input], depth - 1); };
    switch (node.op) {
    case Ir::And: return std::min(of(0), of(1));
    case Ir::Or:
    case Ir::Xor: return std::max(of(0), of(1));
    case Ir::Add: return std::min(std::max(of(0), of(1)) + 1, 64);
    case Ir::Multiply: return std::min(of(0) + of(1), 64);
    case Ir::ShiftRight: {
        const int bits = of(0);
        return bits == 64 ? bits : std::max(bits - static_cast<int>(constant_of(node.inputs[1]).value_or(0) & 63), 0);
    }
    default: return 64;
    }
}

bool Emitter::always_fits(Ir op, Ref a, Ref b) const {
    const int x = significant_bits(a), y = significant_bits(b);
    return (op == Ir::CheckedMultiply ? x + y : std::max(x, y) + (op == Ir::CheckedAdd)) < 64;
}

Ref Emitter::checked(Ir op, Ref a, Ref b, SnapshotId on_overflow) {
    if (is_commutative(op) && graph_.is_constant(a)) std::swap(a, b);
    if (const std::optional<int64_t> x = constant_of(a), y = constant_of(b); x && y) {
        int64_t result = 0;
        const bool overflows = op == Ir::CheckedAdd        ? __builtin_add_overflow(*x, *y, &result)
                               : op == Ir::CheckedSubtract ? __builtin_sub_overflow(*x, *y, &result)
                                                           : __builtin_mul_overflow(*x, *y, &result);
        if (!overflows) return constant(result);
    }
    return append_guard({.op = op, .rep = Rep::Word, .inputs = {a, b}, .snapshot = on_overflow}, fitting_int);
}

Ref Emitter::divide(Ref a, Ref b, bool may_be_negative) {
    const int64_t divisor = constant_of(b).value_or(0);
    if (divisor <= 0) return binary(Ir::Divide, a, b);
    if (divisor == 1) return a;
    if (const std::optional<int64_t> dividend = constant_of(a)) return constant(*dividend / divisor);

    // Granlund and Montgomery's division by an invariant integer: multiply by a scaled reciprocal.
    const int bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(divisor - 1)));
    const Ref sign = may_be_negative ? binary_imm(Ir::ShiftRight, a, 63) : constant(0);
    if (std::has_single_bit(static_cast<uint64_t>(divisor)))
        return binary_imm(Ir::ShiftRight, binary(Ir::Add, a, binary_imm(Ir::And, sign, divisor - 1)), bits);
    if (const int width = significant_bits(a); width < 32 && bits < 32) {
        const int64_t short_reciprocal = (int64_t{1} << (width + bits)) / divisor + 1;
        return binary_imm(Ir::ShiftRight, binary_imm(Ir::Multiply, a, short_reciprocal), width + bits);
    }
    const auto reciprocal = static_cast<int64_t>((__uint128_t{1} << (63 + bits)) / static_cast<uint64_t>(divisor) + 1);
    const Ref scaled = binary(Ir::Add, binary_imm(Ir::MultiplyHigh, a, reciprocal), a);
    return binary(Ir::Subtract, binary_imm(Ir::ShiftRight, scaled, bits - 1), sign);
}

Ref Emitter::remainder(Ref a, Ref b, bool may_be_negative) {
    const int64_t divisor = constant_of(b).value_or(0);
    if (divisor <= 0) return binary(Ir::Remainder, a, b);
    if (!may_be_negative && std::has_single_bit(static_cast<uint64_t>(divisor)))
        return binary_imm(Ir::And, a, divisor - 1);
    return binary(Ir::Subtract, a, binary(Ir::Multiply, divide(a, b, may_be_negative), b));
}

Node Emitter::addressed(Ir op, Rep rep, Address address) {
    if (const auto base = constant_of(address.base); base && fits_displacement(*base + address.offset))
        address = {0, *base + address.offset, address.index, address.shift};
    if (const auto index = constant_of(address.index); index && *index >= 0 && *index < (1 << 20))
        address = {address.base, address.offset + (*index << address.shift)};
    // An address scales by at most 8.
    if (address.index && address.shift > 3) {
        address.index = binary_imm(Ir::ShiftLeft, address.index, address.shift - 3);
        address.shift = 3;
    }
    if (!address.base && !fits_displacement(address.offset))
        address = {constant(address.offset), 0, address.index, address.shift};
    return {
        .op = op, .rep = rep, .shift = address.shift, .inputs = {address.base, address.index}, .imm = address.offset};
}

Ref Emitter::address_of(Address address) {
    const Node node = addressed(Ir::AddressOf, Rep::Word, address);
    if (node.inputs[1]) return append(node);
    return !node.inputs[0] ? constant(node.imm) : node.imm == 0 ? node.inputs[0] : append(node);
}

Address Emitter::address_in(Ref pointer) const {
    const Node& node = graph_[pointer];
    if (node.op == Ir::Constant) return {0, node.imm};
    return node.op == Ir::AddressOf ? Address{node.inputs[0], node.imm, node.inputs[1], node.shift} : Address{pointer};
}

Ref Emitter::load(uint8_t width, Address address, Rep rep) {
    Node node = addressed(Ir::Load, rep, address);
    node.width = width;
    return append(node);
}

Ref Emitter::load_steady(uint8_t width, Address address) {
    Node node = addressed(Ir::Load, Rep::Word, address);
    node.width = width;
    return append_pure(node);
}

void Emitter::store(uint8_t width, Address address, Ref value) {
    Node node = addressed(Ir::Store, Rep::None, address);
    node.width = width;
    node.inputs[2] = value;
    append(node);
}

Condition Emitter::is_set(Ref word) {
    const Node& node = graph_[word];
    if (node.op == Ir::Compare) return {node.test, node.inputs[0], node.inputs[1]};
    if (node.op == Ir::And) return {Test::AnyBits, node.inputs[0], node.inputs[1]};
    return compare(Test::NotEqual, word, 0);
}

std::optional<bool> Emitter::outcome_of(Condition condition) const {
    const std::optional<int64_t> a = constant_of(condition.a), b = constant_of(condition.b);
    if (!a || !b || condition.test >= Test::FloatEqual) return std::nullopt;
    const auto x = static_cast<uint64_t>(*a), y = static_cast<uint64_t>(*b);
    const bool outcomes[] = {x == y, *a < *b, *a <= *b, x < y, x <= y, (x & y) != 0, (x >> (y & 63) & 1) != 0};
    const auto number = static_cast<size_t>(condition.test);
    return outcomes[number / 2] != (number % 2 == 1);
}

Ref Emitter::boolean(Condition condition) {
    if (const std::optional<bool> known = outcome_of(condition)) return constant(*known);
    return append({.op = Ir::Compare, .rep = Rep::Word, .test = condition.test, .inputs = {condition.a, condition.b}});
}

Ref Emitter::select(Condition condition, Ref if_true, Ref if_false) {
    if (const std::optional<bool> known = outcome_of(condition)) return *known ? if_true : if_false;
    if (if_true == if_false) return if_true;
    if (condition.test == Test::FloatEqual || condition.test == Test::FloatNotEqual)
        condition = compare(Test::NotEqual, boolean(condition), 0);
    return append({.op = Ir::Select,
                   .rep = Rep::Word,
                   .test = condition.test,
                   .inputs = {condition.a, condition.b, if_true, if_false}});
}

void Emitter::guard(Condition condition, SnapshotId otherwise, const Expectation& expectation) {
    if (outcome_of(condition) == true) return;
    append_guard({.op = Ir::Guard, .test = condition.test, .inputs = {condition.a, condition.b}, .snapshot = otherwise},
                 expectation);
}

BlockId Emitter::new_block(uint32_t weight) {
    graph_.blocks.push_back({.weight = weight});
    return static_cast<BlockId>(graph_.blocks.size() - 1);
}

void Emitter::end_block(const Node& terminator, std::span<const BlockId> successors) {
    append(terminator);
    graph_.blocks[current_].successors.assign(successors.begin(), successors.end());
}

void Emitter::jump(BlockId target) { end_block({.op = Ir::Jump}, {&target, 1}); }

BlockId Emitter::branch_off(Condition condition, bool is_unlikely) {
    const BlockId successors[] = {new_block(is_unlikely ? 0 : weight()), new_block(weight())};
    if (const std::optional<bool> known = outcome_of(condition)) {
        jump(successors[!*known]);
    } else {
        end_block({.op = Ir::Branch, .test = condition.test, .inputs = {condition.a, condition.b}}, successors);
    }
    current_ = successors[1];
    return successors[0];
}

void Emitter::Join::arrive(std::initializer_list<Ref> results) {
    has_arrivals_ = true;
    Ref* phi = phis_.data();
    for (Ref result : results) {
        if (!*phi) *phi = emitter_.phi(emitter_.graph_[result].rep);
        emitter_.add_move(*phi++, result);
    }
    emitter_.jump(block_);
}

void Emitter::Join::arrive_if(Condition condition, std::initializer_list<Ref> results) {
    if (emitter_.outcome_of(condition) == false) return;
    const BlockId taken = emitter_.branch_off(condition, emitter_.graph_.blocks[block_].weight == 0);
    const BlockId rest = std::exchange(emitter_.current_, taken);
    arrive(results);
    emitter_.current_ = rest;
}

Ref Emitter::Join::finish(std::initializer_list<Ref> results) {
    if (!has_arrivals_) {
        std::copy(results.begin(), results.end(), phis_.begin());
        return phis_[0];
    }
    arrive(results);
    emitter_.switch_to(block_);
    return phis_[0];
}

} // namespace zou::jit
