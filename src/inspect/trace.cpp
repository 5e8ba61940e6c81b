#include "inspect/trace.h"

#include "inspect/escaping.h"
#include "inspect/places.h"
#include "runtime/output.h"
#include "runtime/request.h"
#include "value/array.h"
#include "value/numbers.h"
#include "vm/generator.h"
#include "vm/handlers.h"

#include <fmt/core.h>
#include <unordered_map>
#include <unordered_set>

namespace zou::inspect {

namespace {

using enum Opcode;

constexpr size_t longest_string = 24, most_elements = 4, values_column = 56;
constexpr uint32_t deepest_indent = 20;

std::string value_text(Value value, bool is_element = false);

std::string string_text(std::string_view text) {
    return text.size() <= longest_string ? quoted(text) : quoted(text.substr(0, longest_string)) + "...";
}

std::string array_text(const Array* array) {
    std::string text;
    size_t shown = 0;
    for (auto [key, element] : *array) {
        if (shown) text += ", ";
        if (shown == most_elements) return fmt::format("[{}... {} more]", text, array->size() - shown);
        if (!key.is_int() || key.as_int() != static_cast<int64_t>(shown)) text += value_text(key.to_value()) + " => ";
        text += value_text(element, true);
        ++shown;
    }
    return "[" + text + "]";
}

/// Short, and without running any PHP code.
std::string value_text(Value value, bool is_element) {
    switch (value.tag) {
    case Tag::Undef: return "undefined";
    case Tag::Null: return "null";
    case Tag::Bool: return value.as_bool() ? "true" : "false";
    case Tag::Int: return std::to_string(value.as_int());
    case Tag::Float: {
        const std::string digits = format_float(value.as_float(), -1);
        return digits.find_first_not_of("-0123456789") == digits.npos ? digits + ".0" : digits;
    }
    case Tag::Indirect: return value_text(*value.as_indirect(), is_element);
    case Tag::String: return string_text(value.as_string()->view());
    case Tag::Array: return is_element && !value.as_array()->is_empty() ? "[...]" : array_text(value.as_array());
    case Tag::Object: return fmt::format("{}#{}", value.as_object()->klass->display_name(), value.as_object()->id);
    case Tag::Resource: return fmt::format("resource#{}", value.as_resource()->id);
    case Tag::Reference: return "&" + value_text(value.deref(), is_element);
    }
    return {};
}

/// The values that an instruction is about to use, as `$i = 3, T2 = "a"`.
class OperandValues {
public:
    OperandValues(Frame* frame, const Instruction* at) : frame_(frame), def_(*frame->function->def) {
        const Op* op = &code_at(frame->function, at).op_of(at);
        const OpcodeInfo& info = describe(op->opcode);
        if (op->opcode == CATCH && request.exception) add("exception", request.exception);
        if (op->opcode == RECV || op->opcode == RECV_INIT) add_operand(op->result_kind, op->result, at->result);
        if (info.op1 == Role::This && op->op1_kind == OperandKind::Unused && frame->context().object())
            add("$this", frame->context().object());
        if (holds_value(*op, info.op1, op->op1_kind) && !keeps_state_in_op1(op->opcode))
            add_operand(op->op1_kind, op->op1, at->op1);
        const bool is_op1_again = op->op2_kind == op->op1_kind && op->op2 == op->op1;
        if (holds_value(*op, info.op2, op->op2_kind) && !is_op1_again && op->opcode != FE_FETCH_R &&
            op->opcode != FE_FETCH_RW)
            add_operand(op->op2_kind, op->op2, at->op2);
        if (info.has(effect::has_data)) add_operand(op[1].op1_kind, op[1].op1, at->data().op1);
    }

    std::string text;

private:
    /// Whether the slot is the engine's own bookkeeping.
    static bool keeps_state_in_op1(Opcode opcode) {
        return opcode == ROPE_ADD || opcode == ROPE_END || opcode == FAST_RET || opcode == DISCARD_EXCEPTION ||
               opcode == END_SILENCE;
    }

    /// A temporary that stands for a class holds its address.
    static bool holds_value(const Op& op, Role role, OperandKind kind) {
        return role != Role::Class || kind == OperandKind::Cv || op.opcode == FETCH_CLASS ||
               op.opcode == FETCH_CLASS_NAME;
    }

    void add_operand(OperandKind kind, uint32_t number, Operand slot) {
        if (kind == OperandKind::Cv) add(fmt::format("${}", def_.variables[number].view()), slot_at(frame_, slot));
        if (is_temporary(kind))
            add(fmt::format("{}{}", kind == OperandKind::Tmp ? 'T' : 'V', def_.variables.size() + number),
                slot_at(frame_, slot));
    }

    void add(std::string_view name, Value value) {
        text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", name, value_text(value));
    }

    Frame* frame_;
    const FunctionDef& def_;
};

class Tracer {
public:
    void note_instruction(Frame* frame, const Instruction* at) {
        const Place place{frame->function, at};
        const bool is_loop_turn = frame == frame_ && last_->jump_target() == at;
        const Code& code = code_at(frame->function, at);
        const bool starts = code.index_of(at) == 0 && !is_loop_turn;
        const bool resumes = Generator::owns(frame) && suspended_.erase(frame);
        if (frame != frame_ || starts || resumes) {
            enter(frame);
            const std::string event = resumes ? "resume " + generator_name(frame)
                                              : (starts ? "enter " : "back in ") + display_name(frame->function);
            const bool is_optimized = code.body.ops.data() != frame->function->def->ops.begin();
            write_event(is_optimized ? event + ", optimised" : event);
        } else if (!code.contains(last_)) {
            write_event("go on in the optimised code");
        }
        last_ = at;
        std::string line = fmt::format("{}{:4}  {}", indent_, line_of(place), instruction_text(place));
        if (const std::string values = OperandValues(frame, at).text; !values.empty())
            line = fmt::format("{:{}}  ; {}", line, indent_.size() + values_column, values);
        write_standard_error(printable(line) + "\n");
    }

    void note_creation(Frame* frame) {
        suspended_.insert(frame);
        write_event("create " + generator_name(frame));
    }

    /// After the handler of a `yield` has returned. If the `yield` threw, the generator has gone on meanwhile.
    void note_suspension(Frame* frame) {
        const Generator& generator = Generator::of(frame);
        if (generator.state == Generator::State::Finished || !suspended_.insert(frame).second) return;
        enter(frame);
        write_event(
            fmt::format("suspend {}, {}", generator_name(frame),
                        generator.state == Generator::State::Suspended
                            ? fmt::format("yielding {} => {}", value_text(generator.key), value_text(generator.current))
                            : "delegating to " + value_text(generator.delegate)));
    }

private:
    static std::string generator_name(Frame* frame) {
        return fmt::format("{} of {}", value_text(Generator::of(frame).object()), display_name(frame->function));
    }

    void enter(Frame* frame) {
        const Frame* caller = frame->caller;
        while (caller && !caller->function->def) caller = caller->caller;
        const uint32_t depth = caller ? depths_[caller] + 1 : 0;
        depths_[frame] = depth;
        frame_ = frame;
        indent_.assign(size_t{2} * std::min(depth, deepest_indent), ' ');
    }

    void write_event(std::string_view text) const {
        write_standard_error(fmt::format("{}-- {}\n", indent_, printable(text)));
    }

    const Frame* frame_ = nullptr;
    const Instruction* last_ = nullptr;
    std::string indent_;
    std::unordered_map<const Frame*, uint32_t> depths_;
    std::unordered_set<const Frame*> suspended_;
};

Tracer& tracer() {
    [[clang::no_destroy]] static Tracer instance;
    return instance;
}

ZOU_VM_CALL Value trace_and_run(Frame* frame, const Instruction* at) {
    tracer().note_instruction(frame, at);
    const Handler handler = single_step_handler(at, frame->function);
    if (!describe(at->opcode).has(effect::suspends)) [[clang::musttail]]
        return handler(frame, at);
    const Value result = handler(frame, at);
    if (at->opcode == GENERATOR_CREATE) {
        tracer().note_creation(Generator::of(result.as_object()).frame());
    } else {
        tracer().note_suspension(frame);
    }
    return result;
}

} // namespace

void start_tracing() {
    remember_working_directory();
    handler_of_all = trace_and_run;
}

} // namespace zou::inspect
