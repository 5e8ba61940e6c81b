#include "optimizer/escape.h"

#include "base/ascii.h"
#include "optimizer/op_types.h"
#include "value/array.h"

#include <algorithm>

namespace zou::optimizer {

namespace {

using enum Opcode;

/// Whether making and freeing an object, and using its public properties, runs no code and cannot fail.
bool is_plain(const ClassDef& klass) {
    const auto is_magic = [](const auto& method) { return method->name.view().starts_with("__"); };
    const auto is_deferred = [](const ConstantDef& constant) { return constant.value.is_deferred(); };
    const auto is_special = [](const PropertyDef& property) {
        return property.get_hook || property.set_hook || property.default_value.is_deferred();
    };
    return klass.kind == ClassKind::Class && klass.binding == ClassDef::Binding::Hoisted &&
           !(klass.modifiers & (modifier::is_abstract | modifier::is_readonly)) &&
           std::ranges::none_of(klass.methods, is_magic) && std::ranges::none_of(klass.constants, is_deferred) &&
           std::ranges::none_of(klass.properties, is_special);
}

bool is_open(const PropertyDef& property) {
    using namespace modifier;
    return (property.modifiers & is_public) &&
           !(property.modifiers & (is_static | is_readonly | protected_set | private_set));
}

} // namespace

const ClassDef* Escapes::class_made_by(uint32_t index) const {
    return analysis_.scope.file.find_class(analysis_.body.text(analysis_.body.ops[index].op1), nullptr);
}

std::optional<uint32_t> Escapes::allocation_assigned_by(uint32_t index) const {
    const Body& body = analysis_.body;
    if (index < 2 || body.ops[index].opcode != ASSIGN || body.ops[index].result_kind != OperandKind::Unused) return {};
    const Op& made = body.ops[index - 2];
    if (made.opcode != NEW || made.op1_kind != OperandKind::Const || !body.literals[made.op1].is_string() ||
        !is_call(body.ops[index - 1].opcode) ||
        analysis_.ssa.uses[index].op2 != analysis_.ssa.definitions[index - 2].result)
        return {};
    const ClassDef* klass = class_made_by(index - 2);
    if (klass ? !is_plain(*klass) : !equals_ignoring_case(body.text(made.op1), "stdClass")) return {};
    return index - 2;
}

bool Escapes::is_plain_access(uint32_t index, const ClassDef* klass) const {
    const Op& op = analysis_.body.ops[index];
    if (op.op2_kind != OperandKind::Const || !analysis_.body.literals[op.op2].is_string()) return false;
    const std::string_view name = analysis_.body.text(op.op2);
    const PropertyDef* property = klass ? find_property(*klass, name) : nullptr;
    if (klass ? !property || !is_open(*property) : name.starts_with('\0')) return false;
    if (op.opcode != ASSIGN_OBJ) return op.opcode == FETCH_OBJ_R || op.opcode == FETCH_OBJ_IS;
    const Inferred value = analysis_.op1(index + 1);
    return value.is_inert() && !value.may_be(may::undef) &&
           (!property || passes_check(value, property->type, analysis_.scope));
}

Escapes::Escapes(const Analysis& analysis)
    : analysis_(analysis), is_confined_(analysis.body.def->variables.size() + analysis.body.temporary_count) {
    const Body& body = analysis.body;
    const uint32_t named = body.def->variables.size();
    const auto size = static_cast<uint32_t>(body.ops.size());
    std::vector<const ClassDef*> classes(named); // Null for stdClass.
    std::vector<uint32_t> assignments;
    for (uint32_t index = 0; index < size; ++index) {
        const Op& op = body.ops[index];
        // A backtrace shows parameters.
        if (!analysis.ssa.definitions[index].op1 || op.op1 < body.def->parameters.size() ||
            !allocation_assigned_by(index))
            continue;
        is_confined_[op.op1] = true;
        classes[op.op1] = class_made_by(index - 2);
        assignments.push_back(index);
    }
    if (assignments.empty()) return;

    for (uint32_t index = 0; index < size; ++index) {
        const Op& op = body.ops[index];
        if (op.op2_kind == OperandKind::Cv) is_confined_[op.op2] = false;
        if (op.result_kind == OperandKind::Cv) is_confined_[op.result] = false;
        if (op.op1_kind != OperandKind::Cv || !is_confined_[op.op1]) continue;
        const std::optional<uint32_t> made = allocation_assigned_by(index);
        is_confined_[op.op1] = made ? class_made_by(*made) == classes[op.op1] : is_plain_access(index, classes[op.op1]);
    }
    for (const uint32_t index : assignments)
        is_confined_[named + body.ops[index].op2] = is_confined_[body.ops[index].op1];
}

Owned Escapes::initial_properties(uint32_t index) const {
    ArrayRc properties;
    const ClassDef* klass = class_made_by(index);
    if (!klass) return properties;
    for (const PropertyDef& property : klass->properties) {
        const Value value = property.default_value.is_present() ? property.default_value.to_value()
                            : property.type.is_present()        ? Value::undef()
                                                                : Value::null();
        if (!value.is_undef() && passes_check(Inferred::of_value(value), property.type, analysis_.scope))
            properties.set(intern(property.name), value);
    }
    return properties;
}

} // namespace zou::optimizer
