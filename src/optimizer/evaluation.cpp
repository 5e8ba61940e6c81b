#include "optimizer/evaluation.h"

#include "compiler/constant_operations.h"
#include "runtime/builtin_registry.h"
#include "runtime/conversions.h"
#include "runtime/error_state.h"
#include "runtime/symbols.h"

#include <algorithm>

namespace zou::optimizer {

namespace {

using enum Opcode;
using namespace compiler;

/// Folding must not build what the program might never have asked for.
constexpr size_t longest_string = 4096;

Owned unknown() { return Value::undef(); }

/// How a float becomes text depends on `precision`.
bool has_float(Value value) {
    if (!value.is_array()) return value.is_float();
    for (auto [key, element] : *value.as_array())
        if (has_float(element)) return true;
    return false;
}

Owned evaluate_binary(Opcode opcode, Value left, Value right) {
    const bool compares_loosely = opcode >= IS_EQUAL && (left.is_counted() || right.is_counted());
    if ((opcode == CONCAT || compares_loosely) && (has_float(left) || has_float(right))) return unknown();
    Owned result = constant_binary(opcode, left, right);
    return result.is_string() && result.as_string()->size() > longest_string ? unknown() : result;
}

Owned is_false(const Owned& truth) { return truth.is_undef() ? truth : Owned(!truth.as_bool()); }

std::optional<Key> key_of(Value value) {
    if (value.is_string()) return Key(value.as_string());
    return value.is_int() ? std::optional(Key(value.as_int())) : std::nullopt;
}

/// The element, or null if the array lacks it.
Value element_quietly(Value container, Value key) {
    if (!container.is_array() || !key_of(key)) return Value::undef();
    const Value element = container.as_array()->get(*key_of(key));
    return element.is_undef() ? Value::null() : element;
}

Owned isset_or_empty(const Op& op, Value value) {
    if (value.is_undef()) return unknown();
    return op.extended & op_flag::is_empty ? is_false(constant_cast(Tag::Bool, value)) : Owned(!value.is_null());
}

Owned is_among_keys(Value needle, const Array* keys, bool is_strict) {
    if (needle.is_string()) return keys->contains(Key::verbatim(needle.as_string()));
    return is_strict ? Owned(needle.is_int() && keys->contains(needle.as_int())) : unknown();
}

/// Whether passing it needs no conversion, and cannot ask for much time or memory.
bool is_harmless_argument(const Function* builtin, const Parameter* parameter, Value argument) {
    constexpr int64_t largest_size = 256;
    if (argument.is_undef() || !parameter || parameter->is(modifier::by_reference)) return false;
    const Type& type = parameter->type;
    if (type.is_present() && !type_mask::accepts(type.mask, argument)) return false;
    const bool may_become_text = argument.is_array() || !type.is_present() || (type.mask & type_mask::string);
    if (may_become_text && has_float(argument)) return false;
    if (!(builtin->return_type.mask & (type_mask::string | type_mask::array))) return true;
    if (argument.is_string()) return argument.as_string()->size() <= longest_string;
    return !argument.is_int() || (argument.as_int() >= -largest_size && argument.as_int() <= largest_size);
}

} // namespace

Owned evaluate_op(const Op& op, Value op1, Value op2) {
    if (op1.is_undef()) return unknown();
    if (is_between(op.opcode, ADD, POW) || is_between(op.opcode, IS_IDENTICAL, SPACESHIP) || op.opcode == BOOL_XOR)
        return evaluate_binary(op.opcode, op1, op2);
    switch (op.opcode) {
    case FAST_CONCAT: return evaluate_binary(CONCAT, op1, op2);
    case CASE: return evaluate_binary(IS_EQUAL, op1, op2);
    case CASE_STRICT: return evaluate_binary(IS_IDENTICAL, op1, op2);
    case BW_NOT: return constant_bitwise_not(op1);
    case BOOL: return constant_cast(Tag::Bool, op1);
    case BOOL_NOT: return is_false(constant_cast(Tag::Bool, op1));
    case CAST: return constant_cast(static_cast<Tag>(op.extended), op1);
    case QM_ASSIGN: return op1;
    case TYPE_CHECK: return type_mask::accepts(op.extended, op1);
    case GET_TYPE: return legacy_type_name(op1);
    case STRLEN: return op1.is_string() ? Owned(op1.as_string()->size()) : unknown();
    case COUNT: return op1.is_array() ? Owned(op1.as_array()->size()) : unknown();
    case FETCH_DIM_R: return constant_element(op1, op2);
    case FETCH_LIST_R: return op1.is_array() ? constant_element(op1, op2) : Value::undef();
    case FETCH_DIM_IS: return element_quietly(op1, op2);
    case ISSET_ISEMPTY_CV: return isset_or_empty(op, op1);
    case ISSET_ISEMPTY_DIM_OBJ: return isset_or_empty(op, element_quietly(op1, op2));
    case ARRAY_KEY_EXISTS:
        return op2.is_array() && key_of(op1) ? Owned(op2.as_array()->contains(*key_of(op1))) : unknown();
    case IN_ARRAY: return is_among_keys(op1, op2.as_array(), op.extended);
    default: return unknown();
    }
}

Owned evaluate_class_constant(const Body& body, const Scope& scope, const Op& op) {
    if (op.op2_kind != OperandKind::Const || !body.literals[op.op2].is_string()) return unknown();
    const std::string_view name = body.text(op.op2);
    const std::string_view class_name =
        op.op1_kind == OperandKind::Const && body.literals[op.op1].is_string() ? body.text(op.op1) : "";
    if (const ClassDef* klass = scope.class_of(op.op1_kind, op.op1, class_name)) {
        const auto* constant =
            std::ranges::find(klass->constants, name, [](const ConstantDef& def) { return def.name.view(); });
        if (constant == klass->constants.end() ||
            (constant->modifiers & (modifier::deprecated | modifier::enum_case)) ||
            (klass != scope.self && !(constant->modifiers & modifier::is_public)))
            return unknown();
        const Value value = constant->value.to_value();
        return !constant->type.is_present() || type_mask::accepts(constant->type.mask, value) ? value : Value::undef();
    }
    if (class_name.empty() || !find_class_declaration(class_name)) return unknown();
    const ClassConstant* constant = builtin_class(class_name)->constants.find(name);
    const bool is_plain = constant && constant->is(modifier::is_public) &&
                          !constant->is(modifier::enum_case | modifier::deprecated) && constant->builtin &&
                          !constant->builtin->compute && !constant->builtin->is_deprecated;
    return is_plain ? *constant->cell : Value::undef();
}

Owned evaluate_call(const Function* builtin, std::span<const Value> arguments) {
    // The program's own stack may hold a frame that is not linked in yet, so the call gets room of its own.
    struct {
        Frame frame;
        Value slots[8];
    } room{};
    if (!builtin->builtin->is_pure || builtin->is(modifier::deprecated) || request.exception ||
        std::max(arguments.size(), builtin->parameters.size()) >= std::size(room.slots))
        return unknown();
    for (uint32_t i = 0; i < arguments.size(); ++i)
        if (!is_harmless_argument(builtin, builtin->parameter_for(i), arguments[i])) return unknown();

    std::ranges::transform(arguments, room.slots, retained);
    room.frame.function = const_cast<Function*>(builtin);
    room.frame.call_info = static_cast<uint32_t>(arguments.size());
    bool has_complained = false;
    error_state->withheld_diagnostic = &has_complained;
    Frame* const running = request.frame;
    Owned result = Owned::adopt(builtin->entry(&room.frame, nullptr));
    const auto thrown = Rc<Object>::adopt(std::exchange(request.exception, nullptr));
    request.frame = running;
    error_state->withheld_diagnostic = nullptr;
    return has_complained || (result.is_string() && result.as_string()->size() > longest_string) ? unknown() : result;
}

std::optional<uint32_t> evaluate_jump(const Body& body, uint32_t index, Value op1) {
    const Op& op = body.ops[index];
    const JumpField field = jump_field(op);
    if (!field || op1.is_undef()) return std::nullopt;
    const auto jump_if = [&](bool condition) { return condition ? op.*field : index + 1; };
    if (op.opcode == COALESCE || op.opcode == JMP_NULL) return jump_if(op1.is_null() == (op.opcode == JMP_NULL));
    if (is_between(op.opcode, JMPZ, JMP_SET)) {
        const Owned truth = constant_cast(Tag::Bool, op1);
        if (truth.is_undef()) return std::nullopt;
        return jump_if(truth.as_bool() != (op.opcode == JMPZ || op.opcode == JMPZ_EX));
    }
    if (!is_between(op.opcode, SWITCH_LONG, MATCH)) return std::nullopt;
    if (op1.is_int() ? op.opcode == SWITCH_STRING : !op1.is_string() || op.opcode == SWITCH_LONG)
        return jump_if(op.opcode == MATCH);
    const Value target =
        body.literals[op.op2].as_array()->find(op1.is_int() ? Key(op1.as_int()) : Key::verbatim(op1.as_string()));
    return target.is_undef() ? op.*field : static_cast<uint32_t>(target.as_int());
}

bool is_same_constant(Value a, Value b) {
    if (a.tag != b.tag) return false;
    if (a.is_null_or_undef() || a.bits == b.bits) return true;
    if (a.is_string()) return a.as_string()->equals(b.as_string());
    if (!a.is_array() || a.as_array()->size() != b.as_array()->size()) return false;
    Array::Iterator other = b.as_array()->begin();
    for (auto [key, element] : *a.as_array()) {
        if (!(key == (*other).key) || !is_same_constant(element, (*other).value)) return false;
        ++other;
    }
    return true;
}

} // namespace zou::optimizer
