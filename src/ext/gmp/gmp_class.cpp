#include "ext/gmp/gmp_class.h"

#include "base/ascii.h"
#include "ext/native_state.h"
#include "ext/standard/serialization.h"
#include "runtime/conversions.h"

namespace zou::gmp {

namespace {

BigInt& number_of(Object* object) { return object->native<BigInt>(); }
bool is_gmp(Value value) { return instance_of(value, builtin_class<"GMP">()); }

/// `**`, `<<` and `>>`, whose right operand is a count.
Owned operate_with_count(Opcode opcode, Value left, Value right) {
    if (right.is_float()) right = to_int(right);
    if (!right.is_int() && !right.is_string() && !is_gmp(right)) return Value::undef();
    const int64_t count = mpz_get_si(Operand(right, 0));
    if (count < 0)
        throw_value_error("{} must be greater than or equal to 0", opcode == Opcode::POW ? "Exponent" : "Shift");
    if (!left.is_int() && !is_gmp(left)) return Value::undef();
    const Operand number(left, 0);
    if (opcode == Opcode::SL && number.sign()) reserve_bits(static_cast<double>(count));
    return make(opcode == Opcode::POW  ? raise_to_power
                : opcode == Opcode::SL ? mpz_mul_2exp
                                       : mpz_fdiv_q_2exp,
                number, count);
}

Owned operate(Opcode opcode, Value left, Value right) {
    if (opcode == Opcode::POW || opcode == Opcode::SL || opcode == Opcode::SR)
        return operate_with_count(opcode, left, right);
    const Operand a(left, 0), b(right, 0);
    switch (opcode) {
    case Opcode::ADD: return make(mpz_add, a, b);
    case Opcode::SUB: return make(mpz_sub, a, b);
    case Opcode::MUL: return make(mpz_mul, a, b);
    case Opcode::BW_OR: return make(mpz_ior, a, b);
    case Opcode::BW_AND: return make(mpz_and, a, b);
    case Opcode::BW_XOR: return make(mpz_xor, a, b);
    default:
        if (!b.sign()) throw_new("DivisionByZeroError", opcode == Opcode::DIV ? "Division by zero" : "Modulo by zero");
        return make(opcode == Opcode::DIV ? mpz_tdiv_q : mpz_mod, a, b);
    }
}

int compare(Value left, Value right) {
    const Operand a(left, 0), b(right, 0);
    const int order = mpz_cmp(a, b);
    return (order > 0) - (order < 0);
}

Owned cast(Object* object, Tag tag) {
    if (tag == Tag::String) return digits_of(number_of(object));
    return tag == Tag::Int ? Value(mpz_get_si(number_of(object))) : Value(mpz_get_d(number_of(object)));
}

ArrayRc debug_view(Object* object) {
    ArrayRc view = with_canonical_keys(mangled_properties(object));
    view.set("num"_s, digits_of(number_of(object)));
    return view;
}

ArrayRc serialize(Object* self) {
    ArrayRc data;
    data.append(digits_of(number_of(self), 16));
    if (const ArrayRc properties = with_canonical_keys(mangled_properties(self)); !properties->is_empty())
        data.append(properties);
    return data;
}

void restore_number(Object* self, Value digits, int base) {
    if (!digits.is_string() || mpz_set_str(number_of(self), digits.as_string()->data(), base) != 0)
        throw_new("Exception", "Could not unserialize number");
    update_truth(self);
}

void restore_properties(Object* self, Value properties) {
    if (!properties.is_array()) throw_new("Exception", "Could not unserialize properties");
    for (const auto [key, value] : *properties.as_array())
        write_property(self, to_string(key.to_value()), value, nullptr, false);
}

void unserialize(Object* self, Array* data) {
    restore_number(self, data->get(0), 16);
    if (data->contains(1)) restore_properties(self, data->get(1));
}

void unserialize_old_form(Object* self, std::string_view data) {
    size_t at = 0;
    restore_number(self, unserialize_next(data, at), 10);
    restore_properties(self, unserialize_next(data, at));
}

constexpr NumberHandlers number_handlers{
    .operate = operate,
    .compare = compare,
    .cast = cast,
    .bitwise_not = [](Object* object) -> Owned { return make(mpz_com, number_of(object)); },
};
constexpr ObjectHandlers handlers = handlers_for<BigInt>({
    .clone_state = [](Object* from, Object* to) { initialize(to, from, 0); },
    .debug_view = debug_view,
    .unserialize = unserialize_old_form,
    .number = &number_handlers,
});
constexpr BuiltinFunction methods[] = {
    method<initialize>("__construct(string|int $num = 0, int $base = 0)"),
    method<serialize>("__serialize(): array"),
    method<unserialize>("__unserialize(array $data): void"),
};
constexpr BuiltinClass classes[] = {class_with_state<BigInt>("final class GMP", handlers).with(methods)};
ZOU_BUILTINS("gmp", .classes = classes);

} // namespace

Value Operand::coerce(Value value, uint32_t argument) {
    if (argument) return number_argument(value, builtin_class<"GMP">(), argument, "GMP|string|int");
    const Value usable = try_number_operand(value, builtin_class<"GMP">());
    if (usable.is_undef()) throw_type_error("Number must be of type GMP|string|int, {} given", value_name(value));
    return usable;
}

void Operand::parse(const String* text, uint32_t argument, int base) {
    const char* digits = text->data();
    while (is_space(*digits)) ++digits;
    if (digits[0] == '0') {
        const char letter = to_lower(digits[1]);
        const int named = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 0;
        if (named && (base == 0 || base == named)) {
            base = named;
            digits += 2;
        }
    }
    use_heap_for_gmp();
    if (mpz_init_set_str(&own_, digits, base) == 0) return;
    mpz_clear(&own_);
    if (argument) throw_argument_error(argument, "is not an integer string");
    throw_value_error("Number is not an integer string");
}

void initialize(Object* object, Value number, int64_t base) {
    if (base != 0 && (base < 2 || base > 62)) throw_argument_error(2, "must be 0 or between 2 and 62");
    mpz_set(number_of(object), Operand(number, 1, static_cast<int>(base)));
    update_truth(object);
}

} // namespace zou::gmp
