#include "inspect/ssa_text.h"

#include <fmt/core.h>

namespace zou::inspect {

using namespace optimizer;

namespace {

Name pick(Ssa::Operands names, OpField field) {
    return field == OpField::Op1 ? names.op1 : field == OpField::Op2 ? names.op2 : names.result;
}

std::string bound_text(int64_t bound) {
    return bound == INT64_MIN ? "MIN" : bound == INT64_MAX ? "MAX" : std::to_string(bound);
}

std::string types_text(const Inferred& inferred) {
    std::string list;
    for (const std::string& name : type_names(inferred.types)) {
        list.append(list.empty() ? "" : ", ").append(name);
        if (name == "array" && inferred.elements) list += " of " + types_text({inferred.elements});
        if (name == "object" && (inferred.klass.is_late_static || !inferred.klass.name.empty()))
            list +=
                fmt::format(" (instanceof {})", inferred.klass.is_late_static
                                                    ? "static"
                                                    : inferred.klass.name.substr(0, inferred.klass.name.find('\0')));
    }
    return "[" + list + "]";
}

} // namespace

std::vector<std::string> type_names(TypeMask types) {
    static constexpr std::pair<TypeMask, std::string_view> names[] = {
        {may::undef, "undef"},      {may::reference, "ref"},  {may::any_value, "any"}, {may::null, "null"},
        {may::boolean, "bool"},     {may::be_false, "false"}, {may::be_true, "true"},  {may::integer, "long"},
        {may::floating, "double"},  {may::string, "string"},  {may::array, "array"},   {may::object, "object"},
        {may::resource, "resource"}};
    std::vector<std::string> list;
    for (const auto& [mask, name] : names) {
        if ((types & mask) != mask) continue;
        list.emplace_back(name);
        types &= ~mask;
    }
    return list;
}

std::string inferred_text(const Inferred& inferred) {
    std::string text = types_text(inferred);
    if (inferred.may_be(may::integer) && (inferred.is(may::integer) || inferred.range != Range()))
        text += fmt::format(" RANGE[{}..{}]", bound_text(inferred.range.min), bound_text(inferred.range.max));
    return text;
}

SsaStyle::SsaStyle(const Analysis& analysis, bool shows_types)
    : BlockStyle(analysis.graph), analysis_(analysis), ssa_(analysis.ssa), shows_types_(shows_types),
      escapes_(analysis), pis_before_(analysis.graph.blocks.size()) {
    for (const Ssa::Pi& pi : ssa_.pis) pis_before_[pi.to].push_back(&pi);
}

std::string SsaStyle::variable(uint32_t index, OpField field, std::string plain) const {
    const Name used = pick(ssa_.uses[index], field), defined = pick(ssa_.definitions[index], field);
    if (used && defined && field != OpField::Result) return version(used, plain) + " -> " + version(defined, plain);
    return used || defined ? version(defined ? defined : used, plain) : plain;
}

std::string SsaStyle::variable_of(Name name) const {
    const uint32_t number = ssa_.versions[name].variable;
    return number < analysis_.body.def->variables.size() ? operand_text(analysis_.body, OperandKind::Cv, number)
                                                         : fmt::format("X{}", number);
}

std::string SsaStyle::version(Name name, std::string_view plain) const {
    return fmt::format("#{}.{}{}", name, plain, shows_types_ ? " " + facts_of(name) : "");
}

std::string SsaStyle::facts_of(Name name) const {
    return (is_confined(name) ? "NOESC " : "") + inferred_text(analysis_.inferred[name]);
}

bool SsaStyle::is_confined(Name name) const {
    return escapes_.is_confined(name) && analysis_.inferred[name].may_be(may::object);
}

std::string SsaStyle::phi_text(const Ssa::Phi& phi) const {
    std::string sources;
    for (const Name source : ssa_.sources_of(phi, analysis_.graph))
        sources.append(sources.empty() ? "" : ", ").append(source ? version(source) : "-");
    return fmt::format("{} = Phi({})", version(phi.name), sources);
}

std::string SsaStyle::pi_text(const Ssa::Pi& pi) const {
    return fmt::format("{} = Pi<{}>({} & {})", version(pi.name), block_name(pi.from), version(pi.source),
                       constraint_text(pi.constraint));
}

std::string SsaStyle::constraint_text(const Ssa::Constraint& constraint) const {
    using enum Ssa::Constraint::Kind;
    if (constraint.kind == Types) return "TYPE " + types_text({constraint.types});
    if (constraint.kind == Instance)
        return "TYPE " + types_text(Inferred::instance({analysis_.body.text(*constraint.bound_literal)}));
    std::string bound = constraint.bound ? version(constraint.bound)
                        : constraint.bound_literal
                            ? operand_text(analysis_.body, OperandKind::Const, *constraint.bound_literal)
                            : "?";
    if (constraint.kind == Identical) return "IDENTICAL " + bound;
    if (constraint.offset)
        bound += fmt::format(" {} {}", constraint.offset < 0 ? '-' : '+', std::abs(constraint.offset));
    return constraint.kind == AtMost ? "RANGE[-- .. " + bound + "]" : "RANGE[" + bound + " .. ++]";
}

std::vector<Name> SsaStyle::entry_names() const {
    std::vector<Name> names;
    for (Name name = 1; name < ssa_.versions.size(); ++name)
        if (ssa_.versions[name].source == Ssa::Version::Source::Entry &&
            ssa_.versions[name].variable < analysis_.body.def->variables.size())
            names.push_back(name);
    return names;
}

} // namespace zou::inspect
