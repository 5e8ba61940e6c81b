// Checks each instruction against the opcode table, and then follows the temporaries through the control-flow graph.
#include "bytecode/verifier.h"

#include "bytecode/flow_graph.h"

#include <algorithm>
#include <fmt/core.h>

namespace zou {

namespace {

using enum Opcode;

/// The temporaries that are sure to hold something, in ascending order.
using Held = std::vector<uint32_t>;

class Verifier {
public:
    explicit Verifier(const Body& body) : body_(body) {}

    std::optional<std::string> run() {
        check_instructions();
        if (!fault_) check_temporaries();
        return fault_;
    }

private:
    void require(bool holds, uint32_t index, std::string_view complaint) {
        if (!holds && !fault_)
            fault_ = fmt::format("{:04} {} {}", index, describe(body_.ops[index].opcode).name, complaint);
    }

    bool is_in_range(OperandKind kind, uint32_t number) const {
        return kind == OperandKind::Unused || number < (kind == OperandKind::Const ? body_.literals.size()
                                                        : kind == OperandKind::Cv  ? body_.def->variables.size()
                                                                                   : body_.temporary_count);
    }

    void check_instructions() {
        int open_calls = 0;
        bool wants_data = false;
        for (uint32_t index = 0; index < body_.ops.size(); ++index) {
            const Op& op = body_.ops[index];
            const OpcodeInfo& info = describe(op.opcode);
            require(is_in_range(op.op1_kind, op.op1) && is_in_range(op.op2_kind, op.op2) &&
                        is_in_range(op.result_kind, op.result),
                    index, "has an operand out of range");
            require((info.op1 != Role::None || op.op1_kind == OperandKind::Unused) &&
                        (info.op2 != Role::None || op.op2_kind == OperandKind::Unused),
                    index, "has an operand too many");
            require(std::exchange(wants_data, info.has(effect::has_data)) == (op.opcode == OP_DATA), index,
                    "is out of step with OP_DATA");
            open_calls += starts_call(op.opcode);
            require(open_calls > 0 || !(sends_argument(op.opcode) || ends_call(op.opcode)), index, "is outside a call");
            open_calls -= ends_call(op.opcode);
            if (fault_) return;
            for_each_jump_target(body_, op, [&](uint32_t target) {
                require(target < body_.ops.size() && body_.ops[target].opcode != OP_DATA, index,
                        "jumps to no instruction");
                require(target > index || is_between(op.opcode, JMP, JMPNZ), index, "jumps backward");
            });
        }
        require(open_calls == 0, static_cast<uint32_t>(body_.ops.size() - 1), "leaves a call open");
    }

    static void add(Held& held, uint32_t temporary) {
        if (const auto at = std::ranges::lower_bound(held, temporary); at == held.end() || *at != temporary)
            held.insert(at, temporary);
    }

    /// What is held after the instruction, but for a result that only its jump gives.
    void step(uint32_t index, Held& held) {
        const Op& op = body_.ops[index];
        const OpcodeInfo& info = describe(op.opcode);
        const auto read = [&](uint32_t temporary, bool keeps) {
            require(std::ranges::binary_search(held, temporary), index, "reads a temporary that may not be set");
            if (!keeps) std::erase(held, temporary);
        };
        const bool is_kept = (info.extended == Role::FreeKind && op.extended) ||
                             (op.opcode == FETCH_W && (op.extended & op_flag::keep_name));
        const bool ends_finally = op.opcode == FAST_RET || op.opcode == DISCARD_EXCEPTION; // An exception sets theirs.
        if (is_temporary(op.op1_kind) && !ends_finally) read(op.op1, info.op1 == Role::Peek || is_kept);
        if (is_temporary(op.op2_kind))
            fetches_next(op.opcode) ? add(held, op.op2) : read(op.op2, info.op2 == Role::Peek);
        if (adds_to_result(op.opcode)) read(op.result, true);
        if (is_temporary(op.result_kind) && !gives_only_on_jump(op.opcode)) add(held, op.result);
    }

    void check_cleanups(uint32_t index, const Held& held) {
        if (!describe(body_.ops[index].opcode).has(effect::throws)) return;
        for (const LiveRange& range : body_.live_ranges)
            if (range.start <= index && index < range.end && range.kind != LiveRange::Kind::Rope)
                require(std::ranges::binary_search(held, range.temporary), index,
                        "would clean up a temporary that may not be set");
    }

    void check_temporaries() {
        const FlowGraph graph(body_);
        std::vector<std::optional<Held>> incoming(graph.blocks.size());
        const auto arrive = [&](uint32_t block, const Held& held) {
            if (!incoming[block]) return void(incoming[block] = held);
            std::erase_if(*incoming[block], [&](uint32_t each) { return !std::ranges::binary_search(held, each); });
        };
        // No temporary is set or lost on the way round a loop, so one pass is enough.
        incoming[0].emplace();
        for (const uint32_t block : graph.order) {
            const auto [first, end, handler, is_reachable] = graph.blocks[block];
            Held held = *incoming[block];
            if (handler != Digraph::none && !incoming[handler]) incoming[handler] = held;
            for (uint32_t index = first; index < end; ++index) {
                check_cleanups(index, held);
                step(index, held);
            }
            const Op& last = body_.ops[end - 1];
            require(!continues_after(last) || end < body_.ops.size(), end - 1, "runs off the end");
            if (fault_) return;
            if (continues_after(last)) arrive(block + 1, held);
            if (is_temporary(last.result_kind)) add(held, last.result);
            for_each_jump_target(body_, last, [&](uint32_t target) { arrive(graph.block_of[target], held); });
        }
    }

    const Body& body_;
    std::optional<std::string> fault_;
};

} // namespace

std::optional<std::string> find_fault(const Body& body) { return Verifier(body).run(); }

} // namespace zou
