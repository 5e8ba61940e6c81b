#include "vm/lowering.h"
#include "base/permanent.h"
#include "runtime/request.h"
#include "runtime/symbols.h"
#include "value/array.h"

#include "bytecode/temporaries.h"
#include "vm/handlers.h"
#include "vm/tiering.h"

#include <algorithm>

namespace zou {

const Instruction leaving_frame{};

const Instruction* Instruction::jump_target() const {
    const OpcodeInfo& info = describe(opcode);
    if (info.op1 == Role::Jump) return instruction_at(op1);
    if (info.op2 == Role::Jump) return instruction_at(op2);
    return info.extended == Role::Jump ? instruction_at(extended) : nullptr;
}

namespace {

using enum Opcode;

TypeMask accepted_tags(const Type& type) {
    return type.mask | (type.mask & type_mask::iterable ? type_mask::array : 0);
}

class Lowering {
public:
    Lowering(Function* function, const Body& body)
        : function_(function), def_(*function->def), body_(body), layout_(lay_out_temporaries(body)),
          literals_(body.literals), first_temporary_(def_.variables.size() + 1 + has_variable_table(function)),
          frame_size_(slot_operand(first_temporary_ + layout_.slot_count)), first_callee_(frame_size_),
          // With one more behind them, the one after any instruction can be looked at.
          instructions_(make_permanent_array<Instruction>(body_.ops.size() + 1).first(body_.ops.size())) {}

    Code* run() {
        for (index_ = 0; index_ < instructions_.size(); ++index_) lower(body_.ops[index_], instructions_[index_]);
        add_cleanups_of_temporaries();
        std::sort(cleanups_.begin(), cleanups_.end(),
                  [](auto& a, auto& b) { return std::pair(a.start, a.slot) < std::pair(b.start, b.slot); });

        auto* code = make_permanent<Code>(instructions_, copy_to_permanent(cleanups_), frame_size_,
                                          function_->fixed_parameter_count(), def_.variables.size());
        code->body = body_;
        if (function_->code)
            code->statics = function_->code->statics;
        else if (!def_.statics.empty() && !function_->is(modifier::closure))
            code->statics = allocate_request_slots<Value>(def_.statics.size());
        choose_handlers(*code, function_);
        return code;
    }

private:
    struct PendingCall {
        uint32_t start;
        uint32_t offset;
        uint32_t flags;
        uint32_t sent = 0;
        std::vector<Cleanup> cleanups;

        uint32_t end_offset() const { return offset + slot_operand(flags & call_flag::collects_arguments ? 1 : sent); }
    };

    Operand temporary_operand(uint32_t number) const {
        return slot_operand(first_temporary_ + layout_.temporaries[number].slot);
    }

    void lower_operand(Role role, OperandKind& kind, Operand& operand) {
        if (role == Role::Jump) {
            operand = address_operand(&instructions_[operand]);
        } else if (kind == OperandKind::Const) {
            operand = role == Role::Class ? class_operand(operand) : address_operand(&literals_[operand]);
        } else if (kind == OperandKind::Cv) {
            operand = slot_operand(operand);
        } else if (is_temporary(kind)) {
            const bool is_plain = !layout_.temporaries[operand].may_be_reference;
            kind = role == Role::Peek ? OperandKind::Cv : is_plain ? OperandKind::Tmp : OperandKind::Var;
            operand = temporary_operand(operand);
        }
    }

    Operand class_operand(uint32_t literal) {
        const Value name = literals_[literal];
        Class** slot = name.is_string() ? class_slot(name.as_string()->view()) : nullptr;
        // Objects of a built-in class can exist before its name is bound. So for `instanceof` an empty slot means no.
        if (slot && body_.ops[index_].opcode == INSTANCEOF)
            if (Class* builtin = builtin_class(name.as_string()->view())) slot = make_permanent<Class*>(builtin);
        return address_operand(make_permanent<ClassOperand>(name, slot));
    }

    void lower(const Op& op, Instruction& out) {
        const OpcodeInfo& info = describe(op.opcode);
        out = {nullptr,     op.op1,    op.op2,      op.result,   op.extended,   0,
               {out.cache}, op.opcode, op.op1_kind, op.op2_kind, op.result_kind};
        lower_operand(op.opcode == CATCH ? Role::Class : info.op1, out.op1_kind, out.op1);
        lower_operand(info.op2, out.op2_kind, out.op2);
        lower_operand(Role::Write, out.result_kind, out.result);
        // The optimizer makes a variable the result only if that holds nothing to release.
        if (out.result_kind == OperandKind::Cv && !is_between(op.opcode, RECV, RECV_VARIADIC) && op.opcode != CATCH)
            out.result_kind = OperandKind::Tmp;
        if (info.extended == Role::Jump) out.extended = address_operand(&instructions_[op.extended]);

        if (starts_call(op.opcode)) start_call(op, out);
        if (!calls_.empty()) out.callee = calls_.back().offset;
        if (sends_argument(op.opcode)) send_argument(out);
        if (ends_call(op.opcode)) end_call(out);
        lower_special_operands(op, out);
        add_cache(op, out);
    }

    void lower_special_operands(const Op& op, Instruction& out) {
        switch (op.opcode) {
        case ROPE_INIT: ropes_.push_back(cleanups_.size()); [[fallthrough]];
        case ROPE_ADD:
            // Each part is a temporary of its own.
            if (op.opcode == ROPE_ADD) out.result += op.extended * sizeof(Value);
            out.op1_kind = OperandKind::Unused;
            cleanups_.push_back({index_ + 1, 0, out.result, Cleanup::Kind::Value});
            break;
        case ROPE_END:
            for (Cleanup& part : std::span(cleanups_).subspan(ropes_.back()))
                if (part.end == 0) part.end = index_;
            ropes_.pop_back();
            break;
        case INIT_ARRAY: out.cache = address_operand(shape_of_literal()); break;
        case ADD_ARRAY_ELEMENT:
        case ADD_ARRAY_UNPACK: out.result_kind = OperandKind::Unused; break; // Changed in place.
        case RECV:
        case RECV_INIT: {
            const Type& type = function_->parameters[op.op1 - 1].type;
            out.extended = type.is_present() ? accepted_tags(type) : type_mask::mixed;
            break;
        }
        case FAST_RET: // Its cache is the start of its block, where the FAST_CALLs that it returns to jump.
            for (const TryRegion& region : body_.try_regions)
                if (region.finally_end == index_) out.cache = address_operand(&instructions_[region.finally_start]);
            break;
        case VERIFY_RETURN_TYPE: out.extended = accepted_tags(function_->return_type); break;
        case FRAMELESS_ICALL_0:
        case FRAMELESS_ICALL_1:
        case FRAMELESS_ICALL_2:
        case FRAMELESS_ICALL_3:
            out.callee = next_callee_offset();
            frame_size_ = std::max(frame_size_, out.callee + slot_operand(3));
            out.cache = address_operand(find_builtin_function(body_.text(op.extended)));
            break;
        default: break;
        }
    }

    /// If the array literal that starts here has only distinct literal keys: a map of them, for INIT_ARRAY to copy.
    /// Each ADD_ARRAY_ELEMENT then has the position of its element, plus one, as its cache.
    Array* shape_of_literal() {
        const Op& start = body_.ops[index_];
        const uint32_t size = start.extended >> op_flag::index_shift;
        std::vector<uint32_t> parts;
        ArrayRc shape;
        for (uint32_t index = index_; index < body_.ops.size() && parts.size() < size; ++index) {
            const Op& op = body_.ops[index];
            if (op.result_kind != start.result_kind || op.result != start.result) continue;
            if (op.op2_kind != OperandKind::Const || !literals_[op.op2].is_string() || op.opcode == ADD_ARRAY_UNPACK)
                return nullptr;
            shape.set(literals_[op.op2].as_string(), {});
            parts.push_back(index);
        }
        if (shape->size() != size || shape->is_list()) return nullptr;
        for (uint32_t position = 1; position < size; ++position) instructions_[parts[position]].cache = position + 1;
        return Array::make_permanent(shape);
    }

    void add_cache(const Op& op, Instruction& out) {
        const OpcodeInfo& info = describe(op.opcode);
        switch (op.opcode) {
        case INIT_FCALL:
        case INIT_FCALL_BY_NAME: out.cache = address_operand(function_slot(body_.text(op.op2))); return;
        case JMP_FRAMELESS: out.cache = address_operand(function_slot(body_.text(op.op1))); return;
        case INIT_NS_FCALL_BY_NAME: out.cache = address_operand(allocate_request_slots<Function*>()); return;
        case FETCH_CONSTANT: out.cache = address_operand(allocate_request_slots<Value>()); return;
        case JMP:
        case JMPZ:
        case JMPNZ: out.countdown = turns_per_loop_tick(); return;
        case RECV:
        case RECV_INIT:
            if (function_->parameters[op.op1 - 1].type.classes.empty()) return;
            break;
        case VERIFY_RETURN_TYPE:
            if (function_->return_type.classes.empty()) return;
            break;
        case DECLARE_LAMBDA_FUNCTION: break;
        default:
            if (info.op1 != Role::This && info.op1 != Role::Class && info.op2 != Role::Class) return;
        }
        out.cache = address_operand(make_permanent<MemberCache>());
    }

    uint32_t next_callee_offset() const { return calls_.empty() ? first_callee_ : calls_.back().end_offset(); }

    /// Whether the call that starts here has unpacked or named arguments.
    bool collects_arguments() const {
        uint32_t depth = 0;
        for (const Op& op : body_.ops.subspan(index_)) {
            depth += starts_call(op.opcode) - ends_call(op.opcode);
            if (depth == 0) break;
            if (depth == 1 && sends_argument(op.opcode) &&
                (op.opcode == SEND_UNPACK || op.opcode == SEND_ARRAY || op.op2_kind == OperandKind::Const))
                return true;
        }
        return false;
    }

    void start_call(const Op& op, Instruction& out) {
        PendingCall call{index_, next_callee_offset(), collects_arguments() ? call_flag::collects_arguments : 0};
        if (op.opcode > INIT_NS_FCALL_BY_NAME && op.opcode != NEW) {
            call.flags |= call_flag::has_holder;
            call.cleanups.push_back({index_ + 1, 0, call.offset, Cleanup::Kind::Value});
        }
        if (call.flags & call_flag::collects_arguments)
            call.cleanups.push_back({index_ + 1, 0, call.offset + slot_operand(0), Cleanup::Kind::Value});
        out.extended = call.flags;
        calls_.push_back(std::move(call));
    }

    void send_argument(Instruction& out) {
        PendingCall& call = calls_.back();
        if (out.opcode != SEND_ARRAY) out.extended = call.flags;
        if (call.flags & call_flag::collects_arguments) return;
        out.result_kind = OperandKind::Var;
        out.result = call.offset + slot_operand(call.sent++);
        call.cleanups.push_back({index_ + 1, 0, out.result, Cleanup::Kind::Value});
    }

    void end_call(Instruction& out) {
        PendingCall& call = calls_.back();
        const Opcode start = instructions_[call.start].opcode;
        out.op1 = address_operand(&instructions_[call.start]);
        out.op2 = call.sent | (start == INIT_DYNAMIC_CALL || start == INIT_USER_CALL ? Frame::is_dynamic_call : 0);
        out.extended = call.flags | (out.result_kind == OperandKind::Var ? call_flag::wants_reference : 0);
        frame_size_ = std::max(frame_size_, call.end_offset());
        for (Cleanup& cleanup : call.cleanups) cleanup.end = index_;
        cleanups_.insert(cleanups_.end(), call.cleanups.begin(), call.cleanups.end());
        calls_.pop_back();
    }

    void add_cleanups_of_temporaries() {
        for (const LiveRange& range : body_.live_ranges) {
            if (range.kind == LiveRange::Kind::Rope) continue;
            const auto kind = range.kind == LiveRange::Kind::Loop      ? Cleanup::Kind::Loop
                              : range.kind == LiveRange::Kind::Silence ? Cleanup::Kind::Silence
                              : range.kind == LiveRange::Kind::New     ? Cleanup::Kind::New
                                                                       : Cleanup::Kind::Value;
            cleanups_.push_back({range.start, range.end, temporary_operand(range.temporary), kind});
        }
    }

    Function* function_;
    const FunctionDef& def_;
    const Body& body_;
    TemporaryLayout layout_;
    std::span<const Value> literals_;
    uint32_t first_temporary_;
    uint32_t frame_size_;
    uint32_t first_callee_;
    std::span<Instruction> instructions_;
    uint32_t index_ = 0;
    std::vector<Cleanup> cleanups_;
    std::vector<PendingCall> calls_;
    std::vector<size_t> ropes_; ///< For each open rope, where its cleanups start.
};

} // namespace

Code* lower(Function* function, const Body& body) { return Lowering(function, body).run(); }

} // namespace zou
