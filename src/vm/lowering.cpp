#include "vm/lowering.h"
#include "base/permanent.h"
#include "runtime/request.h"
#include "runtime/symbols.h"
#include "value/array.h"

#include "bytecode/temporaries.h"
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
    Lowering(Function* function, const Body& body, std::span<const Temporary> temporaries, uint32_t slot_count)
        : function_(function), def_(*function->def), body_(body), temporaries_(temporaries), literals_(body.literals),
          first_temporary_(def_.variables.size() + 1 + has_variable_table(function)),
          frame_size_(slot_operand(first_temporary_ + slot_count)), first_callee_(frame_size_),
          // With one more behind them, the one after any instruction can be looked at.
          instructions_(make_permanent_array<Instruction>(body_.ops.size() + 1).first(body_.ops.size())) {}

    Code* run() {
        cleanups_.reserve(instructions_.size());
        for (index_ = 0; index_ < instructions_.size(); ++index_) lower(body_.ops[index_], instructions_[index_]);

        auto* code = make_permanent<Code>(instructions_, all_cleanups(), frame_size_,
                                          function_->fixed_parameter_count(), def_.variables.size());
        code->body = body_;
        if (function_->code)
            code->statics = function_->code->statics;
        else if (!def_.statics.empty() && !function_->is(modifier::closure))
            code->statics = allocate_request_slots<Value>(def_.statics.size());
        return code;
    }

private:
    struct PendingCall {
        uint32_t start;
        uint32_t offset;
        uint32_t flags;
        uint32_t last_outer_cleanup;
        uint32_t sent = 0;

        uint32_t end_offset() const { return offset + slot_operand(flags & call_flag::collects_arguments ? 1 : sent); }
    };

    Operand temporary_operand(uint32_t number) const {
        return slot_operand(first_temporary_ + temporaries_[number].slot);
    }

    void lower_operand(Role role, OperandKind& kind, Operand& operand) {
        if (role == Role::Jump) {
            operand = address_operand(&instructions_[operand]);
        } else if (kind == OperandKind::Const) {
            operand = role == Role::Class ? class_operand(operand) : address_operand(&literals_[operand]);
        } else if (kind == OperandKind::Cv) {
            operand = slot_operand(operand);
        } else if (is_temporary(kind)) {
            const bool is_plain = !temporaries_[operand].may_be_reference;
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
        out = {nullptr,     op.op1,    op.op2,      op.result,   op.extended,   {0},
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
        case ROPE_INIT: ropes_.push_back(last_open_); [[fallthrough]];
        case ROPE_ADD:
            // Each part is a temporary of its own.
            if (op.opcode == ROPE_ADD) out.result += op.extended * sizeof(Value);
            out.op1_kind = OperandKind::Unused;
            open_cleanup(out.result);
            break;
        case ROPE_END:
            close_cleanups_after(ropes_.back());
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

    /// If the array literal that starts here has only distinct literal names as keys: the shape of its record, which
    /// each of its instructions then has as its cache.
    const Array* shape_of_literal() {
        const Op& start = body_.ops[index_];
        const uint32_t size = start.extended >> op_flag::index_shift;
        std::vector<uint32_t> parts;
        ArrayRc keys;
        for (uint32_t index = index_; index < body_.ops.size() && parts.size() < size; ++index) {
            const Op& op = body_.ops[index];
            if (op.result_kind != start.result_kind || op.result != start.result) continue;
            if (op.op2_kind != OperandKind::Const || !literals_[op.op2].is_string() || op.opcode == ADD_ARRAY_UNPACK)
                return nullptr;
            keys.set(literals_[op.op2].as_string(), {});
            parts.push_back(index);
        }
        const Array* shape = keys->size() == size ? Array::shape_like(keys) : nullptr;
        for (const uint32_t part : parts) instructions_[part].cache = address_operand(shape);
        return shape;
    }

    void add_cache(const Op& op, Instruction& out) {
        const OpcodeInfo& info = describe(op.opcode);
        switch (op.opcode) {
        case INIT_FCALL:
        case INIT_FCALL_BY_NAME: out.cache = address_operand(function_slot(body_.text(op.op2))); return;
        case JMP_FRAMELESS: out.cache = address_operand(function_slot(body_.text(op.op1))); return;
        case INIT_NS_FCALL_BY_NAME:
            out.op1 = address_operand(make_permanent<NamespacedName>());
            out.cache = address_operand(allocate_request_slots<Function*>());
            return;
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
        PendingCall call{index_, next_callee_offset(), collects_arguments() ? call_flag::collects_arguments : 0,
                         last_open_};
        if (op.opcode > INIT_NS_FCALL_BY_NAME && op.opcode != NEW) {
            call.flags |= call_flag::has_holder;
            open_cleanup(call.offset);
        }
        if (call.flags & call_flag::collects_arguments) open_cleanup(call.offset + slot_operand(0));
        out.extended = call.flags;
        calls_.push_back(call);
    }

    void send_argument(Instruction& out) {
        PendingCall& call = calls_.back();
        if (out.opcode != SEND_ARRAY) out.extended = call.flags;
        if (call.flags & call_flag::collects_arguments) return;
        out.result_kind = OperandKind::Var;
        out.result = call.offset + slot_operand(call.sent++);
        open_cleanup(out.result);
    }

    void end_call(Instruction& out) {
        PendingCall& call = calls_.back();
        const Opcode start = instructions_[call.start].opcode;
        out.op1 = address_operand(&instructions_[call.start]);
        out.op2 = call.sent | (start == INIT_DYNAMIC_CALL || start == INIT_USER_CALL ? Frame::is_dynamic_call : 0);
        out.extended = call.flags | (out.result_kind == OperandKind::Var ? call_flag::wants_reference : 0);
        frame_size_ = std::max(frame_size_, call.end_offset());
        close_cleanups_after(call.last_outer_cleanup);
        calls_.pop_back();
    }

    /// From the next instruction on, the slot holds a value. While the cleanup is open, its `end` links to the open
    /// one before it.
    void open_cleanup(Operand slot) {
        cleanups_.push_back({index_ + 1, last_open_, slot, Cleanup::Kind::Value});
        last_open_ = static_cast<uint32_t>(cleanups_.size());
    }

    void close_cleanups_after(uint32_t outer) {
        while (last_open_ > outer) last_open_ = std::exchange(cleanups_[last_open_ - 1].end, index_);
    }

    /// With those of the temporaries, sorted by start and slot.
    std::span<const Cleanup> all_cleanups() const {
        const std::span<Cleanup> all = make_permanent_array<Cleanup>(cleanups_.size() + body_.live_ranges.size());
        size_t count = 0;
        // Both lists are sorted by start, so nothing moves far.
        const auto insert = [&](const Cleanup& added) {
            size_t at = count++;
            for (; at && std::pair(added.start, added.slot) < std::pair(all[at - 1].start, all[at - 1].slot); --at)
                all[at] = all[at - 1];
            all[at] = added;
        };
        auto next = cleanups_.begin();
        for (const LiveRange& range : body_.live_ranges) {
            if (range.kind == LiveRange::Kind::Rope) continue;
            while (next != cleanups_.end() && next->start < range.start) insert(*next++);
            const auto kind = range.kind == LiveRange::Kind::Loop      ? Cleanup::Kind::Loop
                              : range.kind == LiveRange::Kind::Silence ? Cleanup::Kind::Silence
                              : range.kind == LiveRange::Kind::New     ? Cleanup::Kind::New
                                                                       : Cleanup::Kind::Value;
            insert({range.start, range.end, temporary_operand(range.temporary), kind});
        }
        std::for_each(next, cleanups_.end(), insert);
        return all.first(count);
    }

    Function* function_;
    const FunctionDef& def_;
    const Body& body_;
    std::span<const Temporary> temporaries_;
    std::span<const Value> literals_;
    uint32_t first_temporary_;
    uint32_t frame_size_;
    uint32_t first_callee_;
    std::span<Instruction> instructions_;
    uint32_t index_ = 0;
    std::vector<Cleanup> cleanups_; ///< Of calls and ropes.
    uint32_t last_open_ = 0;        ///< Counted from 1.
    std::vector<PendingCall> calls_;
    std::vector<uint32_t> ropes_; ///< For each open rope, the last open cleanup outside it.
};

} // namespace

Code* lower(Function* function, const Body& body) {
    if (body.is_as_compiled())
        return Lowering(function, body, body.def->temporaries.span(), body.def->temporary_slot_count).run();
    const TemporaryLayout layout = lay_out_temporaries(body);
    return Lowering(function, body, layout.temporaries, layout.slot_count).run();
}

} // namespace zou
