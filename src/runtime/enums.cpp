#include "runtime/enums.h"

#include "runtime/builtin.h"
#include "runtime/conversions.h"

namespace zou {

namespace {

ArrayRc cases(Class* klass) {
    ArrayRc list = ArrayRc::list(klass->constants.size());
    for (const ClassConstant* constant : klass->constants) {
        if (constant->is(modifier::enum_case)) list.append(value_of_constant(*constant));
    }
    return list;
}

/// The argument of `from`, as the backing type.
Owned as_backing_value(const Class* klass, Value given) {
    if (type_mask::accepts(klass->enum_backing_type, given)) [[likely]]
        return given;
    const Frame* caller = request.frame->caller;
    const Type type{klass->enum_backing_type};
    Owned value = given;
    if (!type.coerce(value, caller && caller->function->is(modifier::strict_types))) {
        throw_argument_type_error(1, type.to_string(), given);
    }
    return value;
}

Key key_for(Value value) { return value.is_int() ? Key(value.as_int()) : Key::verbatim(value.as_string()); }

template <bool must_exist> Value from(Class* klass, Value given) {
    const Owned value = as_backing_value(klass, given);
    initialize_class(klass);
    const Value found = (*klass->cases_by_value)->get(key_for(value));
    if (!found.is_undef()) return found;
    if (!must_exist) return {};
    const char* quote = value.is_string() ? "\"" : "";
    throw_value_error("{}{}{} is not a valid backing value for enum {}", quote, to_string(value)->data(), quote,
                      klass->display_name());
}

constexpr BuiltinFunction methods[] = {
    method<cases>("static cases(): array"),
    method<from<true>>("static from(string|int $value): static"),
    method<from<false>>("static tryFrom(string|int $value): ?static"),
};

} // namespace

std::span<const BuiltinFunction> enum_methods(bool is_backed) { return std::span(methods).first(is_backed ? 3 : 1); }

Owned make_enum_case(const ClassConstant& constant) {
    Class* klass = constant.owner;
    const bool is_backed = klass->enum_backing_type != 0;
    Owned value;
    if (is_backed) value = constant.builtin ? constant.builtin->value() : evaluate(constant.def->value, klass);
    Rc<Object> object = Rc<Object>::adopt(allocate_object(klass, 1 + is_backed));
    new (object->slots() + enum_name_slot) Value(retained(constant.name));
    if (is_backed) new (object->slots() + enum_value_slot) Value(value.leak());
    return object;
}

void index_enum_cases(Class* klass) {
    ArrayRc index = ArrayRc::map(klass->constants.size());
    for (const ClassConstant* constant : klass->constants) {
        if (!constant->is(modifier::enum_case)) continue;
        Object* object = constant->cell->as_object();
        const Value value = object->slots()[enum_value_slot];
        if (!type_mask::accepts(klass->enum_backing_type, value)) {
            throw_type_error("Enum case type {} does not match enum backing type {}", type_name(value),
                             Type{klass->enum_backing_type}.to_string());
        }
        if (const Value other = index->get(key_for(value)); other.is_object()) {
            throw_error("Duplicate value in enum {} for cases {} and {}", klass->display_name(),
                        other.as_object()->slots()[enum_name_slot].as_string()->view(), constant->name->view());
        }
        index.set(key_for(value), object);
    }
    *klass->cases_by_value = index.leak();
}

} // namespace zou
