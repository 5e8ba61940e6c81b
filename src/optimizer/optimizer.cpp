// The order of the passes.
#include "optimizer/optimizer.h"

#include "bytecode/verifier.h"
#include "optimizer/analysis.h"
#include "optimizer/passes.h"
#include "runtime/errors.h"

namespace zou::optimizer {

namespace {

#ifdef NDEBUG
constexpr bool always_verifies = false;
#else
constexpr bool always_verifies = true;
#endif

class Pipeline {
public:
    Pipeline(const Body& compiled, Level level, const Observer* observer)
        : draft_(compiled), level_(level), observer_(observer) {}

    Body run() {
        run(Pass::FoldConstants, fold_constants);
        run(Pass::ResolveCalls, resolve_calls);
        simplify_control_flow();
        if (level_.has(Pass::DataFlow) && is_small_enough_for_data_flow(draft_.def())) follow_data_flow();
        run(Pass::CompactTemporaries, compact_temporaries);
        run(Pass::CompactLiterals, compact_literals);
        return draft_.make_permanent();
    }

private:
    /// What one pass leaves may give another more to do, but seldom for long.
    static constexpr int most_rounds = 4;

    bool run(Pass pass, bool (*change)(Draft&)) { return level_.has(pass) && finish(pass, change(draft_)); }

    bool run(Pass pass, bool (*change)(Draft&, const Analysis&)) {
        if (!level_.has(pass)) return false;
        if (!analysis_) analysis_.emplace(draft_.body(), level_);
        return finish(pass, change(draft_, *analysis_));
    }

    bool finish(Pass pass, bool has_changed) {
        if (has_changed) analysis_.reset();
        if (has_changed && (always_verifies || observer_))
            if (const std::optional<std::string> fault = find_fault(draft_.body()))
                fatal_error("Optimizer fault after {} in {} on line {}: {}", name_of(pass),
                            draft_.def().unit->path.view(), draft_.def().line_start, *fault);
        if (observer_) (*observer_)(pass, draft_.body(), has_changed);
        return has_changed;
    }

    void simplify_control_flow() {
        constexpr auto clean_blocks = [](Draft& draft) {
            const bool has_removed = remove_unreachable_blocks(draft);
            return simplify_blocks(draft) || has_removed;
        };
        run(Pass::ControlFlow, clean_blocks);
        for (int round = 0; round < most_rounds; ++round) {
            const bool has_threaded = run(Pass::ThreadJumps, thread_jumps);
            if (!has_threaded || !run(Pass::ControlFlow, clean_blocks)) break;
        }
    }

    void follow_data_flow() {
        for (int round = 0; round < most_rounds; ++round) {
            bool has_changed = run(Pass::PropagateConstants, propagate_constants);
            has_changed |= run(Pass::RemoveDeadCode, remove_dead_code);
            const bool has_simplified = run(Pass::DataFlow, simplify_by_types);
            if (!has_changed && !has_simplified) break;
            has_changed |= run(Pass::FoldConstants, fold_constants);
            simplify_control_flow();
            if (!has_changed) break;
        }
        run(Pass::DataFlow, specialize);
    }

    Draft draft_;
    Level level_;
    const Observer* observer_;
    std::optional<Analysis> analysis_;
};

} // namespace

std::string_view name_of(Pass pass) {
    switch (pass) {
    case Pass::FoldConstants: return "constant folding";
    case Pass::ThreadJumps: return "jump threading";
    case Pass::ResolveCalls: return "call resolution";
    case Pass::ControlFlow: return "control flow";
    case Pass::DataFlow: return "data flow";
    case Pass::CallGraph: return "call graph";
    case Pass::PropagateConstants: return "constant propagation";
    case Pass::CompactTemporaries: return "compaction of temporaries";
    case Pass::CompactLiterals: return "compaction of literals";
    case Pass::RemoveDeadCode: return "dead code";
    }
    return {};
}

// The profiler knows it by its address.
[[gnu::noinline]] Body optimize(const Body& compiled, Level level, const Observer* observer) {
    return Pipeline(compiled, level, observer).run();
}

} // namespace zou::optimizer
