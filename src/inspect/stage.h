// The stages between source and machine code that `--dump` and `--explore` can show.
#pragma once

#include "inspect/document.h"
#include "inspect/functions.h"
#include "syntax/lexer.h"

#include <span>

namespace zou::inspect {

/// The file that is inspected. It compiles.
struct Subject {
    std::string_view source; ///< A NUL follows it.
    syntax::SourceOptions source_options;
    const Unit& unit;
    std::vector<NamedFunction> functions; ///< Those to show.
    bool is_whole_file = true;            ///< False if `--function` chose them.
    bool wants_all_context = false;       ///< Whether a difference also shows what is far from any change.
};

struct Stage {
    std::string_view name;
    std::string_view title; ///< Of its pane in the explorer, which has none for a stage without a title.
    /// Runs in a request of its own.
    Document (*build)(const Subject& subject);
    bool has_graphs = false;
    bool is_drawn_in_pane = false; ///< The explorer shows its graphs rather than its rows.
    /// If set, the script runs between this and `build`, which may then show functions of any file. `--function`
    /// chooses among its sections afterwards. Several stages may share it; it is called once for each.
    void (*before_run)() = nullptr;
};

std::span<const Stage> stages();

/// An empty section about a function.
Section section_for(const NamedFunction& function);

Document token_stage(const Subject& subject);
Document ast_stage(const Subject& subject);
Document opcode_stage(const Subject& subject);
Document optimized_stage(const Subject& subject);
Document pass_stage(const Subject& subject);
Document cfg_stage(const Subject& subject);
Document ssa_stage(const Subject& subject);
Document call_graph_stage(const Subject& subject);
Document handler_stage(const Subject& subject);
void keep_machine_code();
Document ir_stage(const Subject& subject);
Document assembly_stage(const Subject& subject);

/// Thrown with a message for the user, when what was asked for cannot be shown.
struct InspectionError {
    std::string message;
};

} // namespace zou::inspect
