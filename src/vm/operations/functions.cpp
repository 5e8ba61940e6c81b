// The inside of a function: parameters, static and captured variables, returning and yielding.
#include "runtime/closure.h"
#include "runtime/conversions.h"
#include "vm/generator.h"
#include "vm/operation.h"

namespace zou {

namespace {

using enum Opcode;

Frame* php_caller(const Operation& op) {
    Frame* caller = op.frame->caller;
    return caller && caller->function->def ? caller : nullptr;
}

/// Checks or coerces a value that may be in a reference. One that typed properties hold is never coerced.
bool fit(const Type& type, Value& cell, bool strict, Class* late_static) {
    Value& value = cell.deref_cell();
    if (!type.is_present() || type.accepts(value, late_static)) return true;
    return !(cell.is_reference() && cell.as_reference()->type_sources) && type.coerce(value, strict, late_static);
}

/// Lets the next object of this class through without a look at the type.
void remember_accepted_class(const Operation& op, const Type& type, Value value) {
    if (op.at->cache && value.is_object() && !(type.mask & (type_mask::late_static | type_mask::callable)))
        op.at->cached<MemberCache>()->klass = value.as_object()->klass;
}

void check_argument(Operation& op, uint32_t index, Value& cell) {
    const Function* function = op.function();
    const Parameter& parameter = *function->parameter_for(index);
    const Frame* caller = php_caller(op);
    if (fit(parameter.type, cell, caller && caller->function->is(modifier::strict_types), nullptr)) return;

    // PHP's message ends the whole name at the NUL in that of an anonymous class.
    const bool is_cut = function->scope && function->scope->is(modifier::anonymous);
    std::string message =
        fmt::format("{}(): Argument #{}{} must be of type {}, {} given",
                    is_cut ? std::string(function->scope->display_name()) : function->qualified_name(), index + 1,
                    parameter.is(modifier::variadic) ? "" : fmt::format(" (${})", parameter.name->view()),
                    parameter.type.to_string(), value_name(cell));
    if (caller) message += fmt::format(", called in {} on line {}", position_of(caller).file, position_of(caller).line);
    throw_new("TypeError", message);
}

[[noreturn]] void fail_for_missing_argument(const Operation& op, uint32_t index) {
    const Function* function = op.function();
    const uint32_t passed = op.frame->argument_count();
    if (index < passed)
        throw_as("ArgumentCountError", "{}(): Argument #{} (${}) not passed", function->qualified_name(), index + 1,
                 function->parameters[index].name->view());
    const Frame* caller = php_caller(op);
    throw_as("ArgumentCountError", "Too few arguments to function {}(), {} passed{} and {} {} expected",
             function->qualified_name(), passed,
             caller ? fmt::format(" in {} on line {}", position_of(caller).file, position_of(caller).line) : "",
             function->required_parameters == function->fixed_parameter_count() ? "exactly" : "at least",
             function->required_parameters);
}

Owned receive(Operation& op) {
    const uint32_t index = op.at->op1 - 1;
    Value& cell = op.slot(op.at->result);
    if (cell.is_undef()) {
        if (op.at->opcode == RECV) fail_for_missing_argument(op, index);
        const Value given = literal_at(op.at->op2);
        if (!given.is_indirect()) return cell = retained(given), Owned();
        cell = evaluate(*reinterpret_cast<const Literal*>(given.bits), op.scope()).leak();
    }
    check_argument(op, index, cell);
    remember_accepted_class(op, op.function()->parameters[index].type, cell);
    return {};
}

Owned receive_rest(Operation& op) {
    Value& extras = op.slot(op.function()->code->extra_arguments_slot());
    if (!extras.is_undef() && op.function()->parameters.back().type.is_present()) {
        ArrayRc& array = ArrayRc::in(extras);
        for (uint32_t i = 0; i < array->size(); ++i) check_argument(op, op.at->op1 - 1 + i, array.cell_at(i));
    }
    op.slot(op.at->result) = retained(extras.is_undef() ? Value(Array::empty()) : extras);
    return {};
}

Value& static_cell(const Operation& op) {
    Value* cells =
        op.function()->is(modifier::closure) ? op.frame->holder.as_object()->slots() : op.function()->code->statics;
    return cells[op.at->extended >> op_flag::index_shift];
}

Owned bind_static(Operation& op) {
    Value& cell = static_cell(op);
    if (cell.is_undef() && !op.has_flag(op_flag::captured | op_flag::implicit)) {
        const Literal& initial = op.function()->def->statics[op.at->extended >> op_flag::index_shift].initial_value;
        cell = retained(op.at->op2_kind != OperandKind::Unused ? op.op2()
                        : initial.is_present()                 ? Value(evaluate(initial, op.scope()))
                                                               : Value());
    }
    replace(op.place1(), op.has_flag(op_flag::by_reference) ? Value(Reference::wrap(cell)) : cell);
    return {};
}

Owned bind_static_if_set(Operation& op) {
    Value& cell = static_cell(op);
    if (cell.is_undef()) return {};
    replace(op.place1(), Reference::wrap(cell));
    op.jump();
    return {};
}

Owned capture(Operation& op) {
    Value& cell = op.slot(op.at->op1).as_object()->slots()[op.at->extended >> op_flag::index_shift];
    if (op.has_flag(op_flag::by_reference)) {
        replace(cell, Reference::wrap(op.place2()));
    } else if (!op.has_flag(op_flag::implicit) || !op.place2().is_undef()) {
        replace(cell, op.op2());
    }
    return {};
}

std::string describe_return_type(const Operation& op) {
    Type type = op.function()->return_type;
    std::string text = type.to_string();
    if (type.mask & type_mask::late_static)
        if (Class* late_static = op.frame->context().late_static())
            text.replace(text.rfind("static"), std::string_view("static").size(), late_static->name->data());
    return text;
}

Owned verify_return_type(Operation& op) {
    const Type& type = op.function()->return_type;
    Owned literal;
    std::string_view given = "none";
    if (op.at->op1_kind != OperandKind::Unused) {
        if (op.at->op1_kind == OperandKind::Const) literal = op.op1();
        Value& cell = op.at->op1_kind == OperandKind::Const ? literal : op.defined_place1();
        Class* late_static = op.frame->context().late_static();
        // Coercing what is returned by value must not change the variables that share it.
        if (cell.is_reference() && !op.function()->is(modifier::by_reference) &&
            !type.accepts(cell.deref(), late_static))
            replace(cell, cell.deref());
        if (fit(type, cell, op.is_strict(), late_static)) {
            remember_accepted_class(op, type, cell);
            return literal;
        }
        given = value_name(cell);
    }
    throw_type_error("{}(): Return value must be of type {}, {} returned", op.function()->qualified_name(),
                     describe_return_type(op), given);
}

Owned fail_never(Operation& op) {
    throw_type_error("{}(): never-returning {} must not implicitly return", op.function()->qualified_name(),
                     op.scope() ? "method" : "function");
}

/// The reference that `return` or `yield` hands out in a by-reference function.
Owned reference_to_op1(Operation& op, std::string_view verb) {
    const bool is_variable = op.at->op1_kind == OperandKind::Cv ||
                             (op.at->op1_kind == OperandKind::Var && !op.has_flag(op_flag::returns_value) &&
                              (!op.has_flag(op_flag::returns_function) || op.place1().is_reference()));
    if (is_variable) return Reference::wrap(op.place1());
    notice("Only variable references should be {} by reference", verb);
    return Reference::make(op.op1());
}

Owned yield(Operation& op) {
    Generator& generator = Generator::of(op.frame);
    if (generator.is_being_closed) throw_error("Cannot yield from finally in a force-closed generator");
    Owned value = op.at->op1_kind == OperandKind::Unused      ? Owned()
                  : op.function()->is(modifier::by_reference) ? reference_to_op1(op, "yielded")
                                                              : Owned(op.op1());
    const Value key = op.at->op2_kind == OperandKind::Unused ? Value(generator.largest_int_key + 1) : op.op2();
    if (key.is_int() && key.as_int() > generator.largest_int_key) generator.largest_int_key = key.as_int();
    replace(generator.current, std::move(value));
    replace(generator.key, key);
    op.keep_result();
    return {};
}

Owned yield_from(Operation& op) {
    Generator::of(op.frame).delegate_to(op.op1());
    op.keep_result();
    return {};
}

} // namespace

Operation::Body function_operation(Opcode opcode) {
    switch (opcode) {
    case RECV:
    case RECV_INIT: return receive;
    case RECV_VARIADIC: return receive_rest;
    case BIND_STATIC: return bind_static;
    case BIND_INIT_STATIC_OR_JMP: return bind_static_if_set;
    case BIND_LEXICAL: return capture;
    case VERIFY_RETURN_TYPE: return verify_return_type;
    case VERIFY_NEVER_TYPE: return fail_never;
    case RETURN:
    case GENERATOR_RETURN: return [](Operation& op) -> Owned { return op.op1(); };
    case RETURN_BY_REF: return [](Operation& op) { return reference_to_op1(op, "returned"); };
    case YIELD: return yield;
    case YIELD_FROM: return yield_from;
    default: return nullptr;
    }
}

} // namespace zou
