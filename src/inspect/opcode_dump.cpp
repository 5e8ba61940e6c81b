#include "inspect/opcode_dump.h"

#include "inspect/listing.h"
#include "inspect/optimizing.h"

#include <fmt/core.h>

namespace zou::inspect {

using namespace optimizer;

namespace {

/// The bits below these each stand for the point after a pass, as they stand for the pass in a `Level`.
enum DebugBit : uint32_t {
    before_optimizer = 1 << 16,
    after_optimizer = 1 << 17,
    before_block_pass = 1 << 18,
    after_block_pass = 1 << 19,
    before_data_flow = 1 << 21,
    after_data_flow = 1 << 22,
    data_flow_graph = 1 << 23,
    dominators = 1 << 24,
    phi_placement = 1 << 26,
    plain_ssa = 1 << 27,
    ssa_variables = 1 << 28,
};

class OptimizerLog {
public:
    OptimizerLog(std::string& out, const NamedFunction& function, uint32_t debug_level)
        : out_(out), name_(function.name), compiled_(Body::of(*function.def)), debug_level_(debug_level) {}

    /// Returns what the function becomes.
    Body run() {
        const auto observe = [&](Pass pass, const Body& body, bool) { after(pass, body); };
        const Observer observer = observe;
        const Body optimized = optimize(compiled_, level_, &observer);
        end_data_flow();
        return optimized;
    }

private:
    static constexpr uint32_t bit_of(Pass pass) { return 1u << (static_cast<int>(pass) - 1); }

    bool wants(uint32_t bits) const { return (debug_level_ & bits) != 0; }

    void list(const Body& body, std::string_view point, View view) { out_ += listing(name_, body, point, view); }

    /// A pass is listed after its first run, but data flow after its last.
    void after(Pass pass, const Body& body) {
        if (passes_seen_ & bit_of(pass)) return;
        passes_seen_ |= bit_of(pass);
        switch (pass) {
        case Pass::DataFlow:
        case Pass::PropagateConstants:
        case Pass::RemoveDeadCode:
            if (!std::exchange(is_in_data_flow_, true)) start_data_flow();
            if (pass != Pass::DataFlow && wants(bit_of(pass)))
                list(body, pass == Pass::RemoveDeadCode ? "after dce pass" : "after sccp pass", View::TypedSsa);
            return;
        case Pass::ControlFlow:
            if (wants(before_block_pass))
                list(optimize(compiled_, {level_.bits & passes_seen_ & ~bit_of(pass)}), "before block pass",
                     View::Blocks);
            if (wants(after_block_pass)) list(body, "after block pass", View::Blocks);
            break;
        case Pass::CompactTemporaries:
        case Pass::CompactLiterals: end_data_flow(); break;
        default: break;
        }
        list_plainly_after(pass, body);
    }

    void list_plainly_after(Pass pass, const Body& body) {
        if (level_.has(pass) && wants(bit_of(pass)))
            list(body, fmt::format("after pass {}", static_cast<int>(pass)), View::Plain);
    }

    void end_data_flow() {
        if (!std::exchange(is_in_data_flow_, false)) return;
        if (!wants(after_data_flow | bit_of(Pass::DataFlow) | bit_of(Pass::CallGraph))) return;
        const Body body =
            optimize(compiled_, {level_.bits & ~(bit_of(Pass::CompactTemporaries) | bit_of(Pass::CompactLiterals))});
        if (wants(after_data_flow)) list(body, "after dfa pass", View::TypedSsa);
        list_plainly_after(Pass::DataFlow, body);
        list_plainly_after(Pass::CallGraph, body);
    }

    void start_data_flow() {
        if (!wants(data_flow_graph | dominators | phi_placement | plain_ssa | ssa_variables | before_data_flow)) return;
        const Body body = body_before_data_flow(*compiled_.def);
        if (wants(data_flow_graph)) list(body, "dfa cfg", View::Blocks);
        if (wants(dominators)) out_ += dominator_listing(name_, body);
        if (wants(phi_placement)) out_ += phi_listing(name_, body);
        if (wants(plain_ssa)) list(body, "dfa ssa", View::Ssa);
        if (wants(ssa_variables)) out_ += version_listing(name_, body);
        if (wants(before_data_flow)) list(body, "before dfa pass", View::TypedSsa);
    }

    std::string& out_;
    std::string_view name_;
    Body compiled_;
    uint32_t debug_level_;
    Level level_ = configured_level();
    uint32_t passes_seen_ = 0;
    bool is_in_data_flow_ = false;
};

} // namespace

std::string dump_opcodes(const Unit& unit, uint32_t debug_level) {
    std::string before, during, after;
    for (const NamedFunction& function : functions_of(unit)) {
        if (debug_level & before_optimizer)
            before += listing(function.name, Body::of(*function.def), "before optimizer", View::Plain);
        if (debug_level == before_optimizer) continue;
        const Body optimized = OptimizerLog(during, function, debug_level).run();
        if (debug_level & after_optimizer) after += listing(function.name, optimized, "after optimizer", View::Final);
    }
    return before + during + after;
}

} // namespace zou::inspect
