#include "optimizer/draft.h"

#include "base/permanent.h"
#include "bytecode/flow_graph.h"
#include "bytecode/live_ranges.h"
#include "value/array.h"

#include <algorithm>

namespace zou::optimizer {

namespace {

template <class T> std::vector<T> copy_of(std::span<const T> items) { return {items.begin(), items.end()}; }

Value lasting(Value value) {
    if (value.is_string()) return interned(value.as_string());
    return value.is_array() ? Array::make_permanent(value.as_array()) : value;
}

} // namespace

Draft::Draft(const Body& compiled)
    : ops(copy_of(compiled.ops)), literals(compiled.literals.begin(), compiled.literals.end()),
      live_ranges(copy_of(compiled.live_ranges)), try_regions(copy_of(compiled.try_regions)),
      temporary_count(compiled.temporary_count), body_{compiled.def} {
    for (uint32_t index = 0; index < ops.size(); ++index)
        if (const JumpField field = jump_field(ops[index]); field && ops[index].*field <= index)
            loop_starts.push_back({ops[index].*field, ops[index].*field});
    refresh();
}

void Draft::refresh() {
    static_assert(sizeof(Owned) == sizeof(Value));
    body_ = {body_.def,   ops,         {static_cast<const Value*>(literals.data()), literals.size()},
             live_ranges, try_regions, temporary_count,
             facts,       loop_starts};
}

Body Draft::make_permanent() const {
    const std::span<Value> values = make_permanent_array<Value>(literals.size());
    std::transform(literals.begin(), literals.end(), values.begin(), lasting);
    return {body_.def,
            copy_to_permanent(ops),
            values,
            copy_to_permanent(live_ranges),
            copy_to_permanent(try_regions),
            temporary_count,
            copy_to_permanent(facts),
            copy_to_permanent(loop_starts)};
}

Value Draft::literal(const Op& op, Position position) const {
    const bool is_first = position == Position::Op1;
    if ((is_first ? op.op1_kind : op.op2_kind) != OperandKind::Const) return Value::undef();
    const Value value = literals[is_first ? op.op1 : op.op2];
    return valueless_literal(value) ? Value::undef() : value;
}

uint32_t Draft::add_literal(Value value) {
    literals.emplace_back(lasting(value));
    refresh();
    return static_cast<uint32_t>(literals.size() - 1);
}

void Draft::set_literal(Op& op, Position position, Value value) {
    (position == Position::Op1 ? op.op1_kind : op.op2_kind) = OperandKind::Const;
    (position == Position::Op1 ? op.op1 : op.op2) = add_literal(value);
}

void Draft::remove(uint32_t index) {
    if (describe(ops[index].opcode).has(effect::has_data)) remove(index + 1);
    ops[index] = {.line = ops[index].line};
}

void Draft::reduce_to(uint32_t index, Opcode opcode) {
    const Op old = ops[index];
    remove(index);
    ops[index] = {.opcode = opcode, .op1_kind = old.op1_kind, .op1 = old.op1, .line = old.line};
}

void Draft::replace_by_jump(uint32_t index, uint32_t target) {
    ops[index] = {.opcode = Opcode::JMP, .op1 = target, .line = ops[index].line};
}

void Draft::retarget(Op& op, FunctionRef<uint32_t(uint32_t)> new_target) {
    const JumpField field = jump_field(op);
    if (!field) return;
    op.*field = new_target(op.*field);
    if (describe(op.opcode).op2 != Role::Table) return;
    ArrayRc& table = ArrayRc::in(literals[op.op2]);
    for (auto at = table->seek(0); at != table->end_position(); at = table->seek(at + 1)) {
        const auto old = static_cast<uint32_t>(table->value_at(at).as_int());
        if (const uint32_t target = new_target(old); target != old) table.cell_at(at) = target;
    }
}

std::vector<bool> Draft::find_targets() const {
    std::vector<bool> is_target(ops.size() + 1);
    for (const Op& op : ops) for_each_jump_target(body_, op, [&](uint32_t target) { is_target[target] = true; });
    for (const TryRegion& region : try_regions)
        is_target[region.try_start] = is_target[region.catch_start] = is_target[region.finally_start] = true;
    for (const LoopStart& start : loop_starts) is_target[start.current] = true;
    return is_target;
}

void Draft::drop_nops() {
    std::vector<uint32_t> moved(ops.size());
    uint32_t kept = 0;
    for (uint32_t index = 0; index < ops.size(); ++index) {
        moved[index] = kept;
        if (ops[index].opcode == Opcode::NOP) continue;
        if (!facts.empty()) facts[kept] = facts[index];
        ops[kept++] = ops[index];
    }
    if (kept == ops.size()) return;
    ops.resize(kept);
    if (!facts.empty()) facts.resize(kept);
    for (Op& op : ops) retarget(op, [&](uint32_t target) { return moved[target]; });
    for (LoopStart& start : loop_starts) start.current = moved[start.current];
    for (TryRegion& region : try_regions)
        region = {moved[region.try_start], moved[region.catch_start], moved[region.finally_start],
                  moved[region.finally_end]};
}

bool Draft::settle_if(bool has_changed) {
    if (!has_changed) return false;
    drop_nops();
    live_ranges = find_live_ranges(ops, temporary_count);
    refresh();
    return true;
}

Temporaries::Temporaries(const Draft& draft) : all_(draft.temporary_count) {
    for (uint32_t index = 0; index < draft.ops.size(); ++index) {
        const Op& op = draft.ops[index];
        const auto note = [&](OperandKind kind, uint32_t temporary, bool is_set) {
            if (!is_temporary(kind)) return;
            Mentions& mentions = all_[temporary];
            ++(is_set ? mentions.sets : mentions.reads);
            (is_set ? mentions.set_at : mentions.read_at) = index;
        };
        note(op.op1_kind, op.op1, false);
        note(op.op2_kind, op.op2, fetches_next(op.opcode));
        note(op.result_kind, op.result, true);
    }
}

} // namespace zou::optimizer
