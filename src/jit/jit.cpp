// Compiling a function: build, simplify, generate. And keeping its code honest from one request to the next.
#include "jit/jit.h"

#include "base/permanent.h"
#include "jit/backend.h"
#include "jit/builder/builder.h"
#include "jit/probes.h"
#include "runtime/errors.h"
#include "runtime/output.h"
#include "runtime/settings.h"
#include "vm/handlers.h"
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

/// The compilations that have assumptions, and have been checked in this request.
[[clang::no_destroy]] constinit std::vector<Compilation*> checked;
/// Those that the next request must check before it enters them.
[[clang::no_destroy]] constinit std::vector<Compilation*> unchecked;

/// Where the VM keeps the compilation's entry, or null if it has been discarded.
Entry* place_of(const Compilation& compilation) {
    Profile& profile = *compilation.function->code->profile;
    if (compilation.generation != profile.discards) return nullptr;
    if (!compilation.start) return &compilation.function->entry;
    return &std::ranges::find(profile.side_entries, compilation.start, &Profile::SideEntry::at)->code;
}

void note_checked(Compilation* compilation);

/// Stands in for machine code until the names that it relies on are bound as they were.
template <bool is_side_entry> ZOU_VM_CALL Value check_and_enter(Frame* frame, const Instruction* at) {
    const auto found = std::ranges::find_if(unchecked, [&](const Compilation* each) {
        return each->function == frame->function && each->start == (is_side_entry ? at : nullptr) && place_of(*each);
    });
    Entry entry = is_side_entry ? at->handler.get() : start_interpreting;
    if (Compilation* compilation = *found; std::ranges::all_of(compilation->assumptions, &Assumption::holds)) {
        unchecked.erase(found);
        note_checked(compilation);
        entry = *place_of(*compilation) = compilation->entry;
    }
    [[clang::musttail]] return entry(frame, at);
}

void require_checks() {
    for (Compilation* compilation : checked) {
        Entry* place = place_of(*compilation);
        if (!place) continue;
        *place = compilation->start ? check_and_enter<true> : check_and_enter<false>;
        unchecked.push_back(compilation);
    }
    checked.clear();
}

void note_checked(Compilation* compilation) {
    if (checked.empty()) at_request_end(require_checks);
    checked.push_back(compilation);
}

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
                  fmt::format("compiled: {} bytes, {} nodes, {} attempts", size, graph.nodes.size(), attempts));
    if (size == 0) return nullptr;
    compilation->assumptions = copy_to_permanent(context.assumptions);
    if (!context.assumptions.empty()) note_checked(compilation);
    return compilation->entry;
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
