#include "vm/profile.h"

#include "base/permanent.h"
#include "value/array.h"
#include "vm/handlers.h"

#include <algorithm>
#include <cassert>

namespace zou {

namespace {

ZOU_INLINE Value record_type(SeenTypes& types, Value value) {
    if (value.is_indirect()) value = *value.as_indirect();
    types |= value.is_reference() ? seen::reference : seen::direct;
    value = value.deref();
    types |= type_mask::of(value.tag);
    if (value.is_array()) types |= seen::layout_of(value.as_array());
    return value;
}

ZOU_INLINE void record_target(Feedback& feedback, const void* target) {
    if (feedback.is_megamorphic()) return;
    const uint32_t address = address_operand(target);
    for (uint8_t i = 0; i < feedback.target_count; ++i)
        if (feedback.targets[i] == address) return;
    if (feedback.target_count < Feedback::max_targets) feedback.targets[feedback.target_count] = address;
    ++feedback.target_count;
}

[[maybe_unused]] bool agrees_with_facts(const Code& code, const Instruction* at, const Feedback& feedback) {
    const auto agrees = [](SeenTypes types, uint16_t proved) {
        return !proved || !(types & (seen::tags | seen::reference) & ~proved);
    };
    const OpFacts facts = code.facts_of(at);
    return agrees(feedback.op1, facts.op1) && agrees(feedback.op2, facts.op2);
}

bool is_slot(OperandKind kind) { return kind >= OperandKind::Tmp; }

ZOU_INTERPRETS Value record_and_run(Frame* frame, const Instruction* at) {
    const Code& code = *frame->function->code;
    Feedback& feedback = code.profile->feedback[code.index_of(at)];
    feedback.count += feedback.count != UINT16_MAX;

    if (is_slot(at->op1_kind)) {
        const Value value = record_type(feedback.op1, slot_at(frame, at->op1));
        if (value.is_object()) record_target(feedback, value.as_object()->klass);
        if (value.is_array() && value.as_array()->shape() && names_element(at->opcode))
            record_target(feedback, value.as_array()->shape());
    } else if (is_call(at->opcode)) {
        record_target(feedback, frame_at(frame, at->callee)->function);
    } else if (at->opcode == Opcode::RECV || at->opcode == Opcode::RECV_INIT) {
        const Value value = record_type(feedback.op1, slot_at(frame, at->result));
        if (value.is_object()) record_target(feedback, value.as_object()->klass);
    } else if (frame->function->scope) {
        if (Class* late_static = frame->raw_context.late_static()) record_target(feedback, late_static);
    }
    // FE_FETCH's second operand is where the value goes, and a temporary there holds nothing yet.
    if (at->op2_kind == OperandKind::Cv ||
        (is_slot(at->op2_kind) && at->opcode != Opcode::FE_FETCH_R && at->opcode != Opcode::FE_FETCH_RW))
        record_type(feedback.op2, slot_at(frame, at->op2));
    if (at->data().opcode == Opcode::OP_DATA && is_slot(at->data().op1_kind))
        record_type((&feedback)[1].op1, slot_at(frame, at->data().op1));

    assert(agrees_with_facts(code, at, feedback));
    [[clang::musttail]] return feedback.handler.get()(frame, at);
}

} // namespace

SeenTypes seen::layout_of(const Array* array) {
    if (array->is_empty()) return 0;
    return array->is_map() ? map : array->shape() ? record : array->is_packed() ? packed : list;
}

bool names_element(Opcode opcode) {
    using enum Opcode;
    return opcode == FETCH_DIM_R || opcode == FETCH_DIM_IS || opcode == FETCH_DIM_W || opcode == FETCH_DIM_RW ||
           opcode == FETCH_DIM_FUNC_ARG || opcode == FETCH_LIST_R || opcode == ASSIGN_DIM || opcode == ASSIGN_DIM_OP ||
           opcode == ISSET_ISEMPTY_DIM_OBJ;
}

void start_profiling(Code& code) {
    code.profile = make_permanent<Profile>(make_permanent_array<Feedback>(code.instructions.size()));
    for (size_t i = 0; i < code.instructions.size(); ++i)
        code.profile->feedback[i].handler = std::exchange(code.instructions[i].handler, record_and_run);
}

} // namespace zou
