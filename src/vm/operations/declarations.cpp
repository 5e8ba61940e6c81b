// Declaring functions, classes and constants, making closures, and including files.
#include "runtime/closure.h"
#include "runtime/conversions.h"
#include "runtime/symbols.h"
#include "vm/loader.h"
#include "vm/operation.h"
#include "vm/variable_table.h"

namespace zou {

namespace {

using enum Opcode;

const FunctionDef& nested_function(const Operation& op) { return *op.function()->def->nested_functions[op.at->op2]; }
const ClassDef& class_def(const Operation& op) { return *op.function()->def->unit->classes[op.at->extended]; }

Owned make_lambda(Operation& op) {
    MemberCache& cache = *op.at->cached<MemberCache>();
    if (!cache.method) cache.method = Function::shared(nested_function(op), op.scope());
    return make_closure(cache.method, op.frame->context());
}

Owned declare_class_unless_bound(Operation& op) {
    const ClassDef& def = class_def(op);
    const Class* bound = find_class(def.name);
    if (!bound || bound->def != &def) declare_class(def);
    return {};
}

Owned declare_global_constant(Operation& op) {
    const Value given = literal_at(op.at->op2);
    const Owned value =
        given.is_indirect() ? evaluate(*reinterpret_cast<const Literal*>(given.bits), op.scope()) : Owned(given);
    const bool has_attributes = op.at->opcode == DECLARE_ATTRIBUTED_CONST;
    declare_constant(op.op1().as_string(), value,
                     has_attributes ? reinterpret_cast<const Literal*>(literal_at(op.at->data().op1).bits) : nullptr);
    return {};
}

Owned include(Operation& op) {
    const Rc<String> operand = to_string(op.op1());
    const Surroundings surroundings{nullptr, op.scope(), op.frame->context()};
    const auto inclusion = static_cast<Inclusion>(op.at->extended);
    return inclusion == Inclusion::Eval ? run_eval(operand, surroundings) : run_file(operand, inclusion, surroundings);
}

} // namespace

Operation::Body declaration_operation(Opcode opcode) {
    switch (opcode) {
    case DECLARE_FUNCTION: return [](Operation& op) { return declare_function(nested_function(op)), Owned(); };
    case DECLARE_LAMBDA_FUNCTION: return make_lambda;
    case DECLARE_CLASS:
    case DECLARE_ANON_CLASS: return [](Operation& op) -> Owned { return class_value(declare_class(class_def(op))); };
    case DECLARE_CLASS_DELAYED: return declare_class_unless_bound;
    case DECLARE_CONST:
    case DECLARE_ATTRIBUTED_CONST: return declare_global_constant;
    case INCLUDE_OR_EVAL: return include;
    default: return nullptr;
    }
}

} // namespace zou
