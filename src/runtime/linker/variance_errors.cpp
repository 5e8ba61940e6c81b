// What is said about members whose types do not fit.
#include "runtime/builtin_registry.h"
#include "runtime/conversions.h"
#include "runtime/linker/linking.h"

namespace zou {

namespace {

/// Only constants are spelled out.
std::string describe_expression(std::string_view text) {
    for (const char c : text) {
        if (!is_alnum(c) && c != '_' && c != '\\' && c != ':' && static_cast<unsigned char>(c) < 0x80)
            return "<expression>";
    }
    return std::string(text.starts_with('\\') ? text.substr(1) : text);
}

std::string describe_default(const Function* method, uint32_t index) {
    if (!method->def) {
        const std::string_view text = default_text_of(method, index);
        return text.empty() ? "<default>" : std::string(text);
    }
    const Literal& literal = method->def->parameters[index].default_value;
    constexpr size_t longest = 10;
    switch (literal.kind) {
    case Literal::Kind::Deferred: return describe_expression(literal.text);
    case Literal::Kind::Array: return literal.elements.empty() ? "[]" : "[...]";
    case Literal::Kind::String:
        return fmt::format("'{}{}'", literal.text.view().substr(0, longest),
                           literal.text.view().size() > longest ? "..." : "");
    case Literal::Kind::Int:
    case Literal::Kind::Float: return std::string(to_string(literal.to_value())->view());
    default: return std::string(value_name(literal.to_value()));
    }
}

std::string signature_of(const Function* method) {
    std::string text = (method->is(modifier::by_reference) ? "& " : "") + method->qualified_name() + '(';
    for (uint32_t i = 0; i < method->parameters.size(); ++i) {
        const Parameter& parameter = method->parameters[i];
        text += fmt::format("{}{}{}{}{}${}", i ? ", " : "", parameter.type.to_string(),
                            parameter.type.is_present() ? " " : "", parameter.is(modifier::by_reference) ? "&" : "",
                            parameter.is(modifier::variadic) ? "..." : "", parameter.name->view());
        if (i >= method->required_parameters && !parameter.is(modifier::variadic))
            text += " = " + describe_default(method, i);
    }
    return text + (method->return_type.is_present() ? "): " + method->return_type.to_string() : ")");
}

struct Reporter {
    Linking linking;
    const Verdict& verdict;

    void operator()(MethodObligation pair) const {
        const std::string own = signature_of(pair.own), inherited = signature_of(pair.inherited);
        if (verdict.kind == Verdict::Kind::Unknown) {
            linking.fail_at(pair.own,
                            "Could not check compatibility between {} and {}, because class {} is not available", own,
                            inherited, verdict.missing_classes[0]->view());
        }
        if (verdict.kind == Verdict::Kind::Broken) {
            linking.fail_at(pair.own, "Declaration of {} must be compatible with {}", own, inherited);
        }
        raise_at(E_DEPRECATED, position_in_class(linking.klass, pair.own),
                 fmt::format("Return type of {} should either be compatible with {}, or the #[\\ReturnTypeWillChange] "
                             "attribute should be used to temporarily suppress the notice",
                             own, inherited));
    }

    void operator()(PropertyObligation pair) const {
        const Property* inherited = pair.inherited;
        const std::string subject =
            fmt::format("Type of {}::${}", pair.own->owner->display_name(), pair.own->name->view());
        const std::string_view origin = inherited->owner->display_name();
        if (!inherited->type.is_present()) {
            linking.fail("{} must be omitted to match the parent definition in class {}", subject, origin);
        }
        const bool is_one_way = inherited->is(modifier::is_virtual) && !(inherited->get_hook && inherited->set_hook);
        linking.fail("{} must be {}{} (as in class {})", subject,
                     !is_one_way           ? ""
                     : inherited->get_hook ? "subtype of "
                                           : "supertype of ",
                     inherited->type.to_string(), origin);
    }

    void operator()(ConstantObligation pair) const {
        linking.fail("Type of {0}::{1} must be compatible with {2}::{1} of type {3}", pair.own->owner->display_name(),
                     pair.own->name->view(), pair.inherited->owner->display_name(), pair.inherited->type.to_string());
    }

    void operator()(SetHookObligation pair) const {
        const Function* hook = pair.inherited->set_hook;
        const Parameter& parameter = hook->parameters[0];
        if (pair.own == pair.inherited) {
            linking.fail("Type of parameter ${} of hook {} must be compatible with property type",
                         parameter.name->view(), hook->qualified_name());
        }
        linking.fail("Set type of {}::${} must be supertype of {} (as in {} {})", pair.own->owner->display_name(),
                     pair.own->name->view(), parameter.type.to_string(), hook->scope->kind_name(),
                     hook->scope->display_name());
    }
};

} // namespace

void report_verdict(const Class* klass, const Obligation& obligation, const Verdict& verdict) {
    if (verdict.kind != Verdict::Kind::Met) std::visit(Reporter{{const_cast<Class*>(klass)}, verdict}, obligation);
}

void Linking::require(const Obligation& obligation) {
    if (klass->builtin) return;
    const Verdict verdict = judge(obligation);
    if (verdict.kind == Verdict::Kind::Broken) report_verdict(klass, obligation, verdict);
    if (verdict.kind != Verdict::Kind::Met || verdict.consulted_classes) obligations.push_back(obligation);
}

} // namespace zou
