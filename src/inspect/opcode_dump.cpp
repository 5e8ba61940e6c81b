#include "inspect/opcode_dump.h"

#include "inspect/op_text.h"

#include <fmt/core.h>

namespace zou::inspect {

namespace {

std::string position_or_dash(uint32_t op) { return op ? fmt::format("{:04}", op) : "-"; }

void dump_tables(std::string& out, const Body& body) {
    constexpr std::string_view range_kinds[] = {"tmp/var", "loop", "silence", "rope", "new"};
    if (!body.live_ranges.empty()) out += "LIVE RANGES:\n";
    for (const LiveRange& range : body.live_ranges)
        out += fmt::format("     {}: {:04} - {:04} ({})\n", body.def->variables.size() + range.temporary, range.start,
                           range.end, range_kinds[static_cast<size_t>(range.kind)]);
    if (!body.try_regions.empty()) out += "EXCEPTION TABLE:\n";
    for (const TryRegion& region : body.try_regions)
        out += fmt::format("     {:04}, {}, {}, {}\n", region.try_start, position_or_dash(region.catch_start),
                           position_or_dash(region.finally_start), position_or_dash(region.finally_end));
}

void dump_function(std::string& out, const FunctionDef& function, const ClassDef* owner = nullptr) {
    const auto up_to_nul = [](std::string_view name) { return name.substr(0, name.find('\0')); };
    out += fmt::format("\n{}{}{}:\n", owner ? up_to_nul(owner->name) : "", owner ? "::" : "",
                       function.name.empty() ? "$_main" : function.name.view());
    out += fmt::format("     ; (lines={}, args={}, vars={}, tmps={})\n", function.ops.size(),
                       function.parameters.size() - ((function.modifiers & modifier::variadic) != 0),
                       function.variables.size(), function.temporary_count);
    out += fmt::format("     ; (before optimizer)\n     ; {}:{}-{}\n     ; return  [] RANGE[0..0]\n",
                       function.unit->path.view(), function.line_start, function.line_end);
    const Body body = Body::of(function);
    for (uint32_t i = 0; i < body.ops.size(); ++i) out += fmt::format("{:04} {}\n", i, op_text(body, i));
    dump_tables(out, body);
    for (const Relative<FunctionDef>& nested : function.nested_functions) dump_function(out, *nested);
}

} // namespace

std::string dump_opcodes(const Unit& unit) {
    std::string out;
    dump_function(out, *unit.main);
    for (const Relative<FunctionDef>& function : unit.functions) dump_function(out, *function);
    for (const Relative<ClassDef>& klass : unit.classes) {
        for (const Relative<FunctionDef>& method : klass->methods) dump_function(out, *method, klass.get());
        for (const PropertyDef& property : klass->properties)
            for (const FunctionDef* hook : {property.get_hook.get(), property.set_hook.get()})
                if (hook) dump_function(out, *hook, klass.get());
    }
    return out;
}

} // namespace zou::inspect
