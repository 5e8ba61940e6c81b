// What a class has anew in each request: evaluated constants, property defaults and static properties.
#include "base/scope_exit.h"
#include "runtime/attributes.h"
#include "runtime/conversions.h"
#include "runtime/enums.h"
#include "runtime/executor.h"
#include "runtime/objects.h"
#include "runtime/property_lookup.h"
#include "runtime/visibility.h"

#include <algorithm>

namespace zou {

namespace {

// In the spare field of a constant's cell.
constexpr uint32_t is_being_evaluated = 1, is_being_reported = 2;

bool is_in_constant_expression() { return request.frame && request.frame->function->is(modifier::initializer); }

/// The errors of a constant expression say "self" where it does.
std::string_view class_as_written(const Class* klass, const String* name) {
    if (!is_in_constant_expression() || request.frame->function->scope != klass) return klass->display_name();
    const FunctionDef& def = *request.frame->function->def;
    const bool says_self = std::any_of(def.ops.begin(), def.ops.end(), [&](const Op& op) {
        return op.opcode == Opcode::FETCH_CLASS_CONSTANT && op.op1_kind == OperandKind::Unused &&
               op.op2_kind == OperandKind::Const && def.literals[op.op2].string() == name->view();
    });
    return says_self ? "self" : klass->display_name();
}

/// Evaluates a constant that another one's expression needs.
void evaluate_dependency(const Class* klass, const ClassConstant& constant) {
    uint32_t& marks = constant.cell->spare;
    if (marks & is_being_evaluated) {
        throw_error("Cannot declare self-referencing constant {}::{}", class_as_written(klass, constant.name),
                    constant.name->view());
    }
    marks |= is_being_evaluated;
    const ScopeExit done([&marks] { marks &= ~is_being_evaluated; });
    value_of_constant(constant);
}

void report_deprecated(const Class* klass, const ClassConstant& constant) {
    // The attribute's message may name the constant itself.
    uint32_t& marks = constant.cell->spare;
    if (marks & is_being_reported) return;
    marks |= is_being_reported;
    const ScopeExit done([&marks] { marks &= ~is_being_reported; });
    const std::string subject =
        fmt::format("{} {}::{}", constant.is(modifier::enum_case) ? "Enum case" : "Constant",
                    (constant.builtin ? constant.owner : klass)->display_name(), constant.name->view());
    if (constant.builtin) return report_deprecation(subject, constant.builtin->deprecation);
    report_deprecation(subject, constant.def->attributes, constant.owner);
}

} // namespace

bool can_read(const ClassConstant& constant, const Class* scope) {
    return constant.is(modifier::is_public) || constant.owner == scope ||
           (constant.is(modifier::is_protected) && is_related(constant.owner, scope));
}

Value value_of_constant(const ClassConstant& constant) {
    Value& cell = *constant.cell;
    if (!cell.is_undef()) return cell.deref();
    Owned value =
        constant.is(modifier::enum_case) ? make_enum_case(constant) : evaluate(constant.def->value, constant.owner);
    if (constant.type.is_present() && !constant.type.coerce(value, true, constant.owner)) {
        throw_type_error("Cannot assign {} to class constant {}::{} of type {}", type_name(value),
                         constant.owner->display_name(), constant.name->view(), constant.type.to_string());
    }
    if (cell.is_undef()) cell = value.leak(); // An autoloader may have asked for it meanwhile.
    return cell.deref();
}

Owned default_of_property(const Property& property) {
    if (!property.has_deferred_default()) return property.default_value;
    Owned value = evaluate(property.def->default_value, property.owner);
    coerce_for_property(property, value, true);
    return value;
}

void initialize_class_slowly(Class* klass) {
    if (klass->parent) initialize_class(klass->parent);
    for (const ClassConstant* constant : klass->constants) value_of_constant(*constant);
    if (!klass->has_literal_defaults) {
        for (const Property* property : klass->slot_properties) {
            Value& value = klass->slot_defaults[property->slot];
            if (!value.is_undef()) continue;
            replace(value, property->owner == klass ? default_of_property(*property)
                                                    : Owned(klass->parent->slot_defaults[property->slot]));
        }
    }
    for (const Property* property : klass->properties) {
        if (property->owner != klass || !property->static_cell || !property->static_cell->is_undef()) continue;
        Owned value = default_of_property(*property);
        if (property->static_cell->is_undef()) *property->static_cell = value.leak();
    }
    if (klass->enum_backing_type) index_enum_cases(klass);
    *klass->is_initialized = true;
}

const ClassConstant& resolve_class_constant(Class* klass, String* name, Class* scope) {
    const ClassConstant* constant = klass->constants.find(name);
    if (!constant) throw_error("Undefined constant {}::{}", class_as_written(klass, name), name->data());
    if (!can_read(*constant, scope)) {
        throw_error("Cannot access {} constant {}::{}", visibility_name(constant->modifiers), klass->display_name(),
                    name->view());
    }
    if (klass->kind == ClassKind::Trait) {
        throw_error("Cannot access trait constant {}::{} directly", klass->display_name(), name->view());
    }
    if (constant->is(modifier::deprecated)) report_deprecated(klass, *constant);
    if (is_in_constant_expression()) {
        if (constant->cell->is_undef()) evaluate_dependency(klass, *constant);
    } else {
        // The first use of a backed enum checks all its cases.
        if (klass->enum_backing_type && klass->def) initialize_class(klass);
        value_of_constant(*constant);
    }
    return *constant;
}

const Property* resolve_static_property(Class* klass, String* name, Class* scope, Access access) {
    const Property* property = klass->properties.find(name);
    const bool is_hidden = property && !can_read(*property, scope);
    if (is_hidden || !property || !property->is(modifier::is_static)) {
        if (access == Access::Quiet) return nullptr;
        if (is_hidden) report_lookup({PropertyLookup::Kind::Hidden, property}, klass, name);
        throw_error("Access to undeclared static property {}::${}", klass->display_name(), name->data());
    }
    initialize_class(klass);
    if ((access == Access::Read || access == Access::Update) && property->static_cell->is_undef()) {
        throw_error("Typed static property {}::${} must not be accessed before initialization",
                    property->owner->display_name(), name->view());
    }
    if (klass->kind == ClassKind::Trait) {
        deprecated("Accessing static trait property {}::${} is deprecated, it should only be accessed on a class "
                   "using the trait",
                   klass->display_name(), name->view());
    }
    return property;
}

} // namespace zou
