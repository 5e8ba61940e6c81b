#include "bytecode/body.h"

#include "base/permanent.h"
#include "value/interning.h"
#include "value/string.h"

namespace zou {

Body Body::of(const FunctionDef& def) {
    for (uint32_t i = 0; i < def.ops.size(); i += 2) __builtin_prefetch(&def.ops[i]);
    for (const Literal& literal : def.literals)
        if (literal.kind == Literal::Kind::String) prepare_to_intern(literal.hash);
    const std::span<Value> literals = make_permanent_array<Value>(def.literals.size());
    for (uint32_t i = 0; i < literals.size(); ++i) {
        const Value value = def.literals[i].to_value();
        literals[i] = value.is_undef() ? Value(Tag::Indirect, reinterpret_cast<uintptr_t>(&def.literals[i])) : value;
    }
    return {&def, def.ops.span(), literals, def.live_ranges.span(), def.try_regions.span(), def.temporaries.size()};
}

std::string_view Body::text(uint32_t literal) const { return literals[literal].as_string()->view(); }

bool may_write_op1(const FunctionDef& def, const Op& op) {
    using enum Opcode;
    switch (op.opcode) {
    case VERIFY_RETURN_TYPE:
    case SEPARATE:
    case FETCH_LIST_W: return true;
    case INIT_ARRAY:
    case ADD_ARRAY_ELEMENT: return op.extended & op_flag::by_reference;
    case YIELD: return def.modifiers & modifier::by_reference;
    case OP_DATA: return (&op)[-1].opcode == ASSIGN_OBJ_REF || (&op)[-1].opcode == ASSIGN_STATIC_PROP_REF;
    default: return describe(op.opcode).op1 == Role::Write;
    }
}

bool may_write_op2(const Op& op) {
    return op.opcode == Opcode::BIND_LEXICAL ? op.extended & op_flag::by_reference
                                             : describe(op.opcode).op2 == Role::Write;
}

namespace {

void visit_with_nested(const FunctionDef& function, const ClassDef* owner,
                       FunctionRef<void(const FunctionDef&, const ClassDef*)> visit) {
    visit(function, owner);
    for (const auto& nested : function.nested_functions) visit_with_nested(*nested, nullptr, visit);
}

} // namespace

void for_each_function(const Unit& unit, FunctionRef<void(const FunctionDef&, const ClassDef*)> visit) {
    visit_with_nested(*unit.main, nullptr, visit);
    for (const auto& function : unit.functions) visit_with_nested(*function, nullptr, visit);
    for (const auto& klass : unit.classes) {
        for (const auto& method : klass->methods) visit_with_nested(*method, klass.get(), visit);
        for (const PropertyDef& property : klass->properties)
            for (const FunctionDef* hook : {property.get_hook.get(), property.set_hook.get()})
                if (hook) visit_with_nested(*hook, klass.get(), visit);
    }
}

} // namespace zou
