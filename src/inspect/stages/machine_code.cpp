// The stages `ir` and `asm`: what the JIT made while the script ran, between the PHP lines that it came from.
#include "inspect/machine_code/compiled.h"
#include "inspect/stage.h"

#include <fmt/core.h>

namespace zou::inspect {

namespace {

[[clang::no_destroy]] constinit std::vector<Compiled> all_compiled;

Section section_of(const Compiled& compiled, const Subject& subject) {
    const jit::Compilation& compilation = *compiled.compilation;
    Function* function = compilation.function;
    const FunctionDef& def = *function->def;
    const bool is_method = function->scope && !function->is(modifier::closure | modifier::top_level);
    Section section =
        section_for({&def, nullptr, function_name(def, is_method ? function->scope->display_name() : "")});
    if (def.unit->path.view() != subject.unit.path.view()) section.file = display_path(function);

    section.note = fmt::format("version {}", compilation.generation + 1);
    section.fields = {{"version", int64_t{compilation.generation} + 1},
                      {"bytes", static_cast<int64_t>(compiled.code.size())}};
    if (compilation.start) {
        const uint32_t line = line_of({function, compilation.start});
        section.note += fmt::format(", entered at line {}", line);
        section.fields.push_back({"entry_line", int64_t{line}});
    }
    return section;
}

Document build(const Subject& subject, void (*write)(const Compiled&, RowWriter&)) {
    Document document;
    SourceLines sources;
    sources.add(subject.unit, std::string(subject.source));
    for (const Compiled& compiled : all_compiled) {
        RowWriter rows(compiled, sources, document.emplace_back(section_of(compiled, subject)));
        write(compiled, rows);
    }
    if (document.empty())
        document.push_back({.rows = {{.kind = Row::Kind::Comment,
                                      .text = "Nothing was compiled. With the JIT on, -d zou.jit_threshold=2 compiles "
                                              "each function at its second call."}}});
    return document;
}

} // namespace

void keep_machine_code() {
    remember_working_directory();
    jit::probes.on_compiled = [](const jit::Listing& listing) {
        all_compiled.push_back(
            {&listing.compilation, listing.graph, listing.code, {listing.marks.begin(), listing.marks.end()}});
    };
}

Document ir_stage(const Subject& subject) { return build(subject, write_ir); }
Document assembly_stage(const Subject& subject) { return build(subject, write_assembly); }

} // namespace zou::inspect
