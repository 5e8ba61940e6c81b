// Compiling a function: build, simplify, generate.
#include "jit/jit.h"

#include "base/permanent.h"
#include "jit/backend.h"
#include "jit/builder/builder.h"
#include "jit/probes.h"
#include "runtime/errors.h"
#include "runtime/output.h"
#include "runtime/settings.h"
#include "vm/tiering.h"

#include <algorithm>

namespace zou::jit {

constinit Probes probes;

namespace {

// Beyond these a function stays in the interpreter: compiling it would take longer than it is likely to repay.
constexpr size_t most_instructions = 20'000;
constexpr size_t most_slots = 4'000;
constexpr int most_attempts = 24;

bool is_stressed = false;
bool logs = false;

std::string name_of(const Function* function) {
    return function->is(modifier::top_level) ? std::string(function->def->unit->path.view())
                                             : function->qualified_name();
}

Entry compile(Function* function, const Instruction* start) {
    // Constant expressions run too seldom, and allow less than the same opcodes do elsewhere.
    if (function->is(modifier::initializer)) return nullptr;
    const Code& code = *function->code;
    if (code.instructions.size() > most_instructions || code.frame_size / sizeof(Value) > most_slots) return nullptr;
    auto* compilation = make_permanent<Compilation>(function, start);
    compilation->generation = code.profile->discards;
    compilation->surprises = code.profile->surprises;

    [[clang::no_destroy]] static Graph graph; // Kept, so that its memory is too.
    graph.notes.are_kept = probes.on_compiled || explains_failures();
    BuildContext context{.is_stressed = is_stressed, .trusts_profile = jit_hooks.threshold != 1};
    int attempts = 1;
    while (!build_graph(graph, *compilation, context))
        if (++attempts > most_attempts) return nullptr;
    simplify(graph);

    const size_t size = generate_code(graph, *compilation, name_of(function));
    if (logs)
        log_event(function, start,
                  size ? fmt::format("compiled: {} bytes, {} nodes, {} attempts", size, graph.nodes.size(), attempts)
                       : "left to the interpreter: no room for machine code");
    return size ? compilation->entry : nullptr;
}

} // namespace

bool is_logging() { return logs; }
bool explains_failures() { return logs || probes.on_failure; }

void log_event(const Function* function, const Instruction* at, std::string_view what) {
    std::string place;
    if (at) place = fmt::format(" line {} {}", function->code->op_of(at).line, describe(at->opcode).name);
    flush_output();
    fmt::print(stderr, "jit: {}{}: {}\n", name_of(function), place, what);
}

void install() {
    if (!setting_flag("zou.jit")) return;
    is_stressed = setting_flag("zou.jit_stress");
    logs = setting_flag("zou.jit_log");
    jit_hooks.threshold = static_cast<int32_t>(std::clamp<int64_t>(setting_number("zou.jit_threshold"), 0, 1 << 20));
    jit_hooks.compile = compile;
}

} // namespace zou::jit
