// Sending arguments: by value, by reference, by name and unpacked.
#include "runtime/conversions.h"
#include "runtime/objects.h"
#include "runtime/symbols.h"
#include "value/array_passes.h"
#include "vm/calls.h"
#include "vm/operation.h"

namespace zou {

namespace {

using enum Opcode;

ArrayRc& collected(const Operation& op) { return ArrayRc::in(op.callee()->slots()[0]); }

Key key_of_argument(const Operation& op) {
    return op.at->op2_kind == OperandKind::Const ? Key::verbatim(literal_at(op.at->op2).as_string())
                                                 : Key(op.at->op2 - 1);
}

Owned argument_to_send(Operation& op, const Function* function, Key key) {
    const Opcode opcode = op.at->opcode;
    if (opcode == SEND_VAR || !takes_reference(function, key)) return op.op1();
    switch (opcode) {
    case SEND_VAL:
    case SEND_VAL_EX:
        if (accepts_value_too(function, key)) return op.op1();
        throw_error("{}(): Argument {} could not be passed by reference", function->qualified_name(),
                    describe_argument(function, key));
    case SEND_USER: return argument_for_callback(function, key, op.op1());
    case SEND_VAR_NO_REF:
    case SEND_VAR_NO_REF_EX:
        if (op.place1().is_reference() || accepts_value_too(function, key)) return op.place1();
        notice("Only variables should be passed by reference");
        [[fallthrough]];
    default: return Reference::wrap(op.place1());
    }
}

Owned send(Operation& op) {
    const Function* function = op.callee()->function;
    const Key key = key_of_argument(op);
    if (key.is_string()) check_named_argument(function, collected(op), key.as_string());
    Owned argument = argument_to_send(op, function, key);
    if (!op.has_flag(call_flag::collects_arguments)) return argument;
    collected(op).set(key, std::move(argument));
    return {};
}

Owned check_function_argument(Operation& op) {
    op.callee()->call_info = takes_reference(op.callee()->function, key_of_argument(op));
    return {};
}

/// Gives the keys under which the elements of one unpacked value join the arguments.
class KeyMaker {
public:
    explicit KeyMaker(const Operation& op) : op_(op) {}

    Key operator()(Key source_key) {
        if (source_key.is_string()) {
            check_named_argument(op_.callee()->function, collected(op_), source_key.as_string());
            has_names_ = true;
            return source_key;
        }
        if (has_names_)
            throw_error("Cannot use positional argument after named argument{}",
                        op_.at->opcode == SEND_UNPACK ? " during unpacking" : "");
        return collected(op_)->size();
    }

private:
    const Operation& op_;
    bool has_names_ = false;
};

void unpack_array(Operation& op, Value& place) {
    const Function* function = op.callee()->function;
    KeyMaker next_key(op);
    if (!function->reference_mask && collected(op)->is_empty() && is_plain_list(place.as_array())) {
        collected(op) = place.as_array();
        return;
    }
    if (const Array *sent = collected(op), *more = place.as_array();
        !function->reference_mask && sent->is_list() && more->is_list() && more->size() > sent->size()) {
        ListWriter all(size_t{sent->size()} + more->size());
        for (const Array* part : {sent, more})
            for_each_element(part, [&](Key, Value element) { all.append(element.deref()); });
        collected(op) = all.finish();
        return;
    }
    if (!function->reference_mask || op.at->op1_kind == OperandKind::Const) {
        for (auto [source_key, element] : *ArrayRc(place.as_array())) {
            const Key key = next_key(source_key);
            collected(op).set(key, takes_reference(function, key) ? Owned(Reference::make(element))
                                                                  : Owned(element.deref()));
        }
        return;
    }
    ArrayRc& array = ArrayRc::in(place);
    for (auto at = array->seek(0); at != array->end_position(); at = array->seek(at + 1)) {
        const Key key = next_key(array->key_at(at));
        collected(op).set(key, takes_reference(function, key) ? Value(Reference::wrap(array.cell_at(at)))
                                                              : array->value_at(at).deref());
    }
}

Owned unpack(Operation& op) {
    if (Value& place = op.place1().deref_cell(); place.is_array()) return unpack_array(op, place), Owned();
    const Value source = op.op1();
    if (!instance_of(source, builtin_class<"Traversable">()))
        throw_type_error("Only arrays and Traversables can be unpacked, {} given", value_name(source));
    const Function* function = op.callee()->function;
    KeyMaker next_key(op);
    for_each_in_iterable(source, [&](Value source_key, Value element) {
        if (!source_key.is_int() && !source_key.is_string())
            throw_error("Keys must be of type int|string during argument unpacking");
        const Key key = next_key(source_key.is_int() ? Key(0) : Key(source_key.as_string()));
        Owned argument = element.deref();
        if (takes_reference(function, key) && !accepts_value_too(function, key)) {
            warning("Cannot pass by-reference argument {} of {}() by unpacking a Traversable, passing by-value instead",
                    position_of_argument(function, key) + 1, function->qualified_name());
            Reference::wrap(argument);
        }
        collected(op).set(key, std::move(argument));
        return true;
    });
    return {};
}

Owned send_array(Operation& op) {
    const Value source = op.op1();
    if (!source.is_array())
        throw_type_error("call_user_func_array(): Argument #2 ($args) must be of type array, {} given",
                         value_name(source));
    const Array* array = source.as_array();
    const bool is_slice = op.at->op2_kind != OperandKind::Unused;
    int64_t skipped = is_slice ? op.at->extended : 0;
    int64_t remaining = INT64_MAX;
    if (Owned length = op.op2(); is_slice && !length.is_null()) {
        if (!Type{type_mask::integer}.coerce(length, op.is_strict()))
            throw_type_error("array_slice(): Argument #3 ($length) must be of type ?int, {} given", value_name(length));
        remaining = length.as_int() < 0 ? length.as_int() + array->size() - skipped : length.as_int();
    }
    const Function* function = op.callee()->function;
    if (!function->reference_mask && collected(op)->is_empty() && is_plain_list(array)) {
        if (!is_slice) return collected(op) = source.as_array(), Owned();
        if (array->has_list_layout() && skipped <= array->size() && remaining >= 0) {
            const std::span<const Value> rest = ArrayStorage::list_elements(array).subspan(skipped);
            return collected(op) = ArrayRc::list_of(rest.first(std::min<size_t>(remaining, rest.size()))), Owned();
        }
    }
    KeyMaker next_key(op);
    for (auto [source_key, element] : *array) {
        if (skipped-- > 0) continue;
        if (remaining-- <= 0) break;
        const Key key = next_key(source_key);
        collected(op).set(key, argument_for_callback(function, key, element));
    }
    return {};
}

} // namespace

Operation::Body argument_operation(Opcode opcode) {
    switch (opcode) {
    case CHECK_FUNC_ARG: return check_function_argument;
    case SEND_UNPACK: return unpack;
    case SEND_ARRAY: return send_array;
    default: return opcode >= SEND_VAL && opcode <= SEND_USER ? send : nullptr;
    }
}

} // namespace zou
