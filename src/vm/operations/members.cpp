// Properties, static properties, class constants and classes.
#include "base/ascii.h"
#include "runtime/conversions.h"
#include "runtime/objects.h"
#include "runtime/operators.h"
#include "runtime/property_lookup.h"
#include "runtime/symbols.h"
#include "vm/operation.h"

namespace zou {

namespace {

using enum Opcode;

Value container_of(Operation& op, bool quiet) {
    if (op.at->op1_kind == OperandKind::Unused) return op.self();
    return quiet ? op.op1_quietly() : op.op1();
}

/// The object and the name of a property that is about to be changed.
struct Target {
    Object* object;
    Rc<String> name;

    Target(Operation& op, std::string_view action, bool quiet) {
        const Value container = container_of(op, quiet);
        name = to_string(op.op2());
        if (!container.is_object())
            throw_error("Attempt to {} property \"{}\" on {}", action, name->view(), value_name(container));
        object = container.as_object();
    }
};

Owned read(Operation& op) {
    const bool quiet = op.at->opcode == FETCH_OBJ_IS;
    const Value container = container_of(op, quiet);
    const Value name = op.op2();
    if (container.is_object()) {
        const Rc<String> text = to_string(name);
        if (op.function()->is(modifier::initializer) && container.as_object()->klass->kind != ClassKind::Enum)
            throw_error("Fetching properties on non-enums in constant expressions is not allowed");
        return read_property(container.as_object(), text, op.scope(), quiet);
    }
    if (!quiet) warning("Attempt to read property \"{}\" on {}", to_string(name)->view(), value_name(container));
    return {};
}

Owned fetch(Operation& op, Access access) {
    if (access == Access::Unset && !container_of(op, false).is_object()) return {};
    const Target target(op, "modify", access == Access::Write);
    Owned found = fetch_property_for_write(target.object, target.name, op.scope(), access, op.at->extended);
    owner_of_fetched_cell = target.object;
    return found;
}

Owned fetch_for_argument(Operation& op) {
    if (!fetches_for_reference(op.callee())) return read(op);
    if (op.at->op1_kind == OperandKind::Const) throw_error("Cannot use temporary expression in write context");
    return fetch(op, Access::Write);
}

Owned write(Operation& op) {
    const Value value = op.data();
    const Target target(op, "assign", true);
    return write_property(target.object, target.name, value, op.scope(), op.is_strict());
}

Owned bind(Operation& op) {
    const Target target(op, "modify", true);
    Value& source = op.data_place();
    const Rc<Reference> reference = reference_to_bind(op, source);
    if (!reference) return write_property(target.object, target.name, source, op.scope(), op.is_strict());
    bind_property(target.object, target.name, reference, op.scope(), op.is_strict());
    return reference;
}

Owned update(Operation& op) {
    const Value operand = op.data();
    const Target target(op, "assign", false);
    const auto binary_operator = static_cast<Opcode>(op.at->extended);
    const PropertyPlace place = find_property_place(target.object, target.name, op.scope(), Access::Update);
    if (place.cell) {
        update_place(place, binary_operator, operand, op.is_strict());
        return op.at->has_result() ? place.cell->deref() : Value();
    }
    Owned value =
        binary_operation(binary_operator, read_property(target.object, target.name, op.scope(), false), operand);
    write_property(target.object, target.name, value, op.scope(), op.is_strict());
    return value;
}

/// Each family of stepping opcodes comes in the order `++x`, `--x`, `x++`, `x--`.
struct Stepping {
    bool up, gives_old_value;

    Stepping(Opcode opcode, Opcode first)
        : up((static_cast<int>(opcode) - static_cast<int>(first)) % 2 == 0),
          gives_old_value(static_cast<int>(opcode) - static_cast<int>(first) >= 2) {}

    Owned apply(PropertyPlace place, bool strict) const {
        Owned before = place.cell->deref();
        step_place(place, up, strict);
        return gives_old_value ? before : Owned(place.cell->deref());
    }
};

Owned step_property(Operation& op) {
    const Stepping stepping(op.at->opcode, PRE_INC_OBJ);
    const Target target(op, "increment/decrement", false);
    const PropertyPlace place = find_property_place(target.object, target.name, op.scope(), Access::Update);
    if (place.cell) return stepping.apply(place, op.is_strict());
    Owned value = read_property(target.object, target.name, op.scope(), false);
    Owned result = stepping.apply({&value}, op.is_strict());
    write_property(target.object, target.name, value, op.scope(), op.is_strict());
    return result;
}

Owned test(Operation& op) {
    const bool asks_empty = op.has_flag(op_flag::is_empty);
    const Value container = container_of(op, true);
    const Value name = op.op2();
    return (container.is_object() && has_property(container.as_object(), to_string(name), op.scope(), asks_empty)) !=
           asks_empty;
}

Owned unset(Operation& op) {
    const Value container = container_of(op, false);
    const Value name = op.op2();
    if (container.is_object()) unset_property(container.as_object(), to_string(name), op.scope());
    return {};
}

PropertyPlace static_place(Operation& op, Access access) {
    Class* klass = op.class_operand(op.at->op2_kind, op.at->op2);
    const Property* property = resolve_static_property(klass, to_string(op.op1()), op.scope(), access);
    if (!property) return {};
    if (access >= Access::Write && !can_write(*property, op.scope())) {
        // An object can be changed through a property that cannot.
        const Value value = property->static_cell->deref();
        const bool is_fetch = op.at->opcode >= FETCH_STATIC_PROP_R && op.at->opcode <= FETCH_STATIC_PROP_UNSET;
        if (is_fetch && !op.has_flag(op_flag::by_reference) &&
            (value.is_object() || (value.is_undef() && access == Access::Unset)))
            return {property->static_cell};
        refuse_write(*property, op.scope(), op.at->opcode == ASSIGN_STATIC_PROP ? "modify" : "indirectly modify");
    }
    // The same site may fetch for reading and for writing, so only a reading site may learn from a read.
    if (op.at->op1_kind == OperandKind::Const && op.at->opcode != FETCH_STATIC_PROP_FUNC_ARG &&
        klass->kind != ClassKind::Trait) {
        MemberCache& cache = *op.at->cached<MemberCache>();
        cache.klass = klass;
        cache.property = property;
    }
    return {property->static_cell, property->type.is_present() ? property : nullptr};
}

Owned read_static(Operation& op) {
    const Value* cell = static_place(op, op.at->opcode == FETCH_STATIC_PROP_IS ? Access::Quiet : Access::Read).cell;
    return cell && !cell->is_undef() ? cell->deref() : Value::null();
}

Owned fetch_static(Operation& op, Access access) {
    const PropertyPlace place = static_place(op, access);
    prepare_place_for_write(place, op.at->extended);
    return Value::indirect(place.cell);
}

Owned write_static(Operation& op, PropertyPlace place, Owned value) {
    if (place.property) coerce_for_property(*place.property, value, op.is_strict());
    assign(*place.cell, value, op.is_strict());
    return value;
}

Owned bind_static_property(Operation& op) {
    const PropertyPlace place = static_place(op, Access::Write);
    Value& source = op.data_place();
    const Rc<Reference> reference = reference_to_bind(op, source);
    if (!reference) return write_static(op, place, source);
    bind_place(place, reference, op.is_strict());
    return reference;
}

Owned update_static(Operation& op) {
    const PropertyPlace place = static_place(op, Access::Update);
    update_place(place, static_cast<Opcode>(op.at->extended), op.data(), op.is_strict());
    return op.at->has_result() ? place.cell->deref() : Value();
}

Owned test_static(Operation& op) {
    const Value* cell = static_place(op, Access::Quiet).cell;
    if (op.has_flag(op_flag::is_empty)) return !cell || !to_bool(*cell);
    return cell && !cell->deref().is_null_or_undef();
}

Owned unset_static(Operation& op) {
    Class* klass = op.class_operand(op.at->op2_kind, op.at->op2);
    throw_error("Attempt to unset static property {}::${}", klass->name->view(), to_string(op.op1())->view());
}

Owned fetch_class(Operation& op) {
    if (op.at->op2_kind == OperandKind::Unused) return class_value(relative_class(op.frame, op.at->op1));
    const Value value = op.op2();
    if (value.is_object()) return class_value(value.as_object()->klass);
    if (!value.is_string()) throw_error("Class name must be a valid object or a string");
    const std::string_view name = value.as_string()->view();
    for (auto [word, fetch] :
         {std::pair{"self", class_fetch::self}, {"parent", class_fetch::parent}, {"static", class_fetch::late_static}})
        if (op.at->op2_kind == OperandKind::Const && equals_ignoring_case(name, word))
            return class_value(relative_class(op.frame, fetch));
    return class_value(op.at->op1 & class_fetch::no_autoload ? find_class(name) : require_class(name));
}

Owned fetch_class_name(Operation& op) {
    if (op.at->op1_kind != OperandKind::Unused) {
        const Value value = op.op1();
        if (!value.is_object()) throw_type_error("Cannot use \"::class\" on {}", value_name(value));
        return value.as_object()->klass->name;
    }
    const uint32_t fetch = op.at->op1 & class_fetch::kind_mask;
    constexpr const char* keywords[] = {"", "self", "parent", "static"};
    if (!op.scope())
        throw_error("Cannot use \"{}\" {}", keywords[fetch],
                    op.function()->is(modifier::top_level) ? "in the global scope" : "when no class scope is active");
    if (fetch == class_fetch::parent && !op.scope()->parent)
        throw_error("Cannot use \"parent\" when current class scope has no parent");
    return relative_class(op.frame, fetch)->name;
}

Owned fetch_class_constant(Operation& op) {
    Class* klass = op.class_operand(op.at->op1_kind, op.at->op1);
    const Value name = op.op2();
    if (!name.is_string()) throw_type_error("Cannot use value of type {} as class constant name", type_name(name));
    if (op.at->op2_kind != OperandKind::Const && equals_ignoring_case(name.as_string()->view(), "class"))
        return klass->name;
    const ClassConstant& constant = resolve_class_constant(klass, name.as_string(), op.scope());
    if (op.at->op2_kind == OperandKind::Const && !constant.is(modifier::deprecated)) {
        MemberCache& cache = *op.at->cached<MemberCache>();
        cache.klass = klass;
        cache.cell = constant.cell;
    }
    return *constant.cell;
}

Owned is_instance(Operation& op) {
    const Value value = op.op1();
    if (!value.is_object()) return false;
    const Class* klass = op.class_operand(op.at->op2_kind, op.at->op2, false);
    return klass && instance_of(value, klass);
}

Owned clone(Operation& op) {
    const Value value = container_of(op, false);
    if (!value.is_object())
        throw_type_error("clone(): Argument #1 ($object) must be of type object, {} given", value_name(value));
    return clone_object(value.as_object(), op.scope());
}

} // namespace

Operation::Body member_operation(Opcode opcode) {
    if (opcode >= PRE_INC_OBJ && opcode <= POST_DEC_OBJ) return step_property;
    if (opcode >= PRE_INC_STATIC_PROP && opcode <= POST_DEC_STATIC_PROP)
        return [](Operation& op) {
            return Stepping(op.at->opcode, PRE_INC_STATIC_PROP).apply(static_place(op, Access::Update), op.is_strict());
        };
    switch (opcode) {
    case FETCH_OBJ_R:
    case FETCH_OBJ_IS: return read;
    case FETCH_OBJ_W: return [](Operation& op) { return fetch(op, Access::Write); };
    case FETCH_OBJ_RW: return [](Operation& op) { return fetch(op, Access::Update); };
    case FETCH_OBJ_UNSET: return [](Operation& op) { return fetch(op, Access::Unset); };
    case FETCH_OBJ_FUNC_ARG: return fetch_for_argument;
    case ASSIGN_OBJ: return write;
    case ASSIGN_OBJ_REF: return bind;
    case ASSIGN_OBJ_OP: return update;
    case ISSET_ISEMPTY_PROP_OBJ: return test;
    case UNSET_OBJ: return unset;
    case FETCH_STATIC_PROP_R:
    case FETCH_STATIC_PROP_IS: return read_static;
    case FETCH_STATIC_PROP_W: return [](Operation& op) { return fetch_static(op, Access::Write); };
    case FETCH_STATIC_PROP_RW: return [](Operation& op) { return fetch_static(op, Access::Update); };
    case FETCH_STATIC_PROP_UNSET: return [](Operation& op) { return fetch_static(op, Access::Unset); };
    case FETCH_STATIC_PROP_FUNC_ARG:
        return [](Operation& op) {
            return fetches_for_reference(op.callee()) ? fetch_static(op, Access::Write) : read_static(op);
        };
    case ASSIGN_STATIC_PROP:
        return [](Operation& op) { return write_static(op, static_place(op, Access::Write), op.data()); };
    case ASSIGN_STATIC_PROP_REF: return bind_static_property;
    case ASSIGN_STATIC_PROP_OP: return update_static;
    case ISSET_ISEMPTY_STATIC_PROP: return test_static;
    case UNSET_STATIC_PROP: return unset_static;
    case FETCH_CLASS: return fetch_class;
    case FETCH_CLASS_NAME: return fetch_class_name;
    case FETCH_CLASS_CONSTANT: return fetch_class_constant;
    case INSTANCEOF: return is_instance;
    case CLONE: return clone;
    default: return nullptr;
    }
}

} // namespace zou
