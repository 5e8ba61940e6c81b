#include "optimizer/callees.h"

#include "runtime/builtin_registry.h"
#include "runtime/symbols.h"

namespace zou::optimizer {

namespace {

using enum Opcode;

constexpr std::string_view constructor = "__construct";

Target named_function(const Scope& scope, Opcode opcode, std::string_view name) {
    if (const FunctionDef* function = scope.file.find_function(name)) return {{function}, nullptr, true};
    return {{nullptr, opcode == INIT_FCALL ? find_builtin_function(name) : nullptr}, nullptr, true};
}

/// The method as `klass` itself has it, if the scope may call it. Otherwise `__call` might run.
Target exact_method(const Scope& scope, const ClassDef& klass, std::string_view name) {
    const FunctionDef* method = find_method(klass, name);
    if (!method || (&klass != scope.self && !(method->modifiers & modifier::is_public))) return {};
    return {{method}, &klass, !(method->modifiers & modifier::is_abstract)};
}

/// A method of `$this` or of `static`, which may be of a subclass.
Target late_method(const Scope& scope, std::string_view name, bool is_on_this) {
    Target target = exact_method(scope, *scope.self, name);
    if (!target.callee) return {};
    const Modifiers modifiers = target.callee.user->modifiers;
    if ((modifiers & modifier::is_private) && !is_on_this) return {};
    target.is_exact =
        (modifiers & (modifier::is_private | modifier::is_final)) || (scope.self->modifiers & modifier::is_final);
    target.keeps_late_static = true;
    // Nothing binds a constructor to the signature of its parent's.
    return target.is_exact || !equals_ignoring_case(name, constructor) ? target : Target();
}

} // namespace

Target find_target(const Scope& scope, const Op& start, FunctionRef<std::string_view(uint32_t)> text) {
    const std::string_view first = start.op1_kind == OperandKind::Const ? text(start.op1) : "";
    const std::string_view name = start.op2_kind == OperandKind::Const ? text(start.op2) : "";
    const bool is_relative = start.op1_kind == OperandKind::Unused;
    switch (start.opcode) {
    case INIT_FCALL:
    case INIT_FCALL_BY_NAME:
    case INIT_NS_FCALL_BY_NAME: return named_function(scope, start.opcode, name);
    case INIT_METHOD_CALL: return is_relative && scope.has_this ? late_method(scope, name, true) : Target();
    case INIT_STATIC_METHOD_CALL:
        if (const ClassDef* klass = scope.class_of(start.op1_kind, start.op1, first)) {
            Target target = exact_method(scope, *klass, name);
            target.keeps_late_static = is_relative;
            return target;
        }
        return is_relative && scope.self && (start.op1 & class_fetch::kind_mask) == class_fetch::late_static
                   ? late_method(scope, name, false)
                   : Target();
    case NEW:
        if (const ClassDef* klass = scope.class_of(start.op1_kind, start.op1, first))
            return exact_method(scope, *klass, constructor);
        if (first.empty() || !find_class_declaration(first)) return {};
        return {{nullptr, builtin_class(first)->magic.constructor}, nullptr, true};
    default: return {};
    }
}

Calls::Calls(const Body& body, const Scope& scope) : site_of_(body.ops.size()) {
    const auto text = [&](uint32_t literal) { return body.literals[literal].is_string() ? body.text(literal) : ""; };
    std::vector<uint32_t> open;
    for (uint32_t index = 0; index < body.ops.size(); ++index) {
        const Op& op = body.ops[index];
        if (starts_call(op.opcode)) {
            open.push_back(static_cast<uint32_t>(sites_.size()));
            sites_.push_back({find_target(scope, op, text), index, index});
        }
        if (open.empty()) continue;
        site_of_[index] = open.back();
        if (!ends_call(op.opcode)) continue;
        sites_[open.back()].end = index;
        open.pop_back();
    }
}

} // namespace zou::optimizer
