// The SSA form of each function. What was inferred of a version is noted where it is defined.
#include "inspect/optimizing.h"
#include "inspect/ssa_text.h"
#include "inspect/stage.h"
#include "inspect/stages/cfg.h"
#include "inspect/stages/op_rows.h"

#include <fmt/core.h>

namespace zou::inspect {

using namespace optimizer;

namespace {

Fields inferred_fields(const Inferred& inferred) {
    Fields fields = {{"types", type_names(inferred.types)}};
    if (inferred.may_be(may::integer)) fields.push_back({"range", std::vector{inferred.range.min, inferred.range.max}});
    if (inferred.may_be(may::array)) fields.push_back({"elements", type_names(inferred.elements)});
    if (inferred.may_be(may::object) && !inferred.klass.name.empty())
        fields.push_back({"class", std::string(inferred.klass.name)});
    return fields;
}

class SsaRows {
public:
    SsaRows(Section& section, const Analysis& analysis)
        : section_(section), analysis_(analysis), style_(analysis, false) {}

    void add_block(uint32_t block) {
        const Ssa& ssa = analysis_.ssa;
        for (const Ssa::Pi* pi : style_.pis_before(block))
            add({.text = style_.pi_text(*pi), .fields = {{"pi", pi->from}}}, {{pi->name}},
                {{pi->source, pi->constraint.bound}});
        for (const Ssa::Phi& phi : ssa.phis_of(block))
            add({.text = style_.phi_text(phi), .fields = {{"phi", true}}}, {{phi.name}},
                ssa.sources_of(phi, analysis_.graph));
        for (uint32_t index = analysis_.graph.blocks[block].first; index < analysis_.graph.blocks[block].end; ++index) {
            const Ssa::Operands defined = ssa.definitions[index], used = ssa.uses[index];
            add(op_row(analysis_.body, index, style_), {{defined.result, defined.op1, defined.op2}},
                {{used.op1, used.op2, used.result}});
        }
    }

private:
    void add(Row row, std::span<const Name> defined, std::span<const Name> used) {
        std::vector<Fields> definitions;
        for (const Name name : defined) {
            if (!name) continue;
            row.note += fmt::format("{}#{} {}", row.note.empty() ? "" : ", ", name, style_.facts_of(name));
            Fields& fields = definitions.emplace_back(inferred_fields(analysis_.inferred[name]));
            fields.insert(fields.begin(), {{"version", name}, {"variable", style_.variable_of(name)}});
            if (style_.is_confined(name)) fields.push_back({"confined", true});
        }
        std::vector<int64_t> uses(used.begin(), used.end());
        std::erase(uses, 0);
        row.fields.push_back({"defines", std::move(definitions)});
        row.fields.push_back({"uses", std::move(uses)});
        section_.rows.push_back(std::move(row));
    }

    Section& section_;
    const Analysis& analysis_;
    SsaStyle style_;
};

} // namespace

Document ssa_stage(const Subject& subject) {
    Document document;
    for (const NamedFunction& function : subject.functions) {
        const Body body = body_before_data_flow(*function.def);
        Section& section = document.emplace_back(section_for(function));
        if (!is_small_enough_for_data_flow(*function.def)) {
            section.note = "too large for data flow";
            add_plain_blocks(section, body);
            continue;
        }
        const Analysis analysis(body, configured_level());
        section.note = "returns " + inferred_text(analysis.returned());
        section.fields = {{"returns", inferred_fields(analysis.returned())}};
        SsaRows rows(section, analysis);
        add_blocks(section, analysis.body, analysis.graph, [&](uint32_t block) { rows.add_block(block); });
    }
    return document;
}

} // namespace zou::inspect
