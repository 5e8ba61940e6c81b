// BcMath\Number
#include "ext/bcmath/decimal.h"
#include "ext/native_state.h"
#include "ext/standard/records.h"

#include <climits>

namespace zou::bcmath {

namespace {

using Scale = std::optional<int64_t>;

/// The places that an inexact result gets beyond those of its left operand, unless a scale is given.
constexpr int64_t extra_places = 10;

struct Number : Decimal {
    bool is_set = false;
};

Class* number_class() { return builtin_class<"BcMath\\Number">(); }

void set(Object* object, Decimal value) {
    if (value.scale > INT_MAX) throw_value_error("scale of the result is too large");
    if (!value.units.sign()) object->set_flag(Object::is_false);
    object->native<Number>() = {std::move(value), true};
}

Rc<Object> make(Decimal value, Scale scale = {}) {
    if (scale) value.rescale(*scale);
    Rc<Object> object = instantiate(number_class());
    set(object, std::move(value));
    return object;
}

/// A result with `extra_places`, less the zeros at its end that `left` does not have places for.
Rc<Object> make_inexact(Decimal value, const Decimal& left, Scale scale) {
    if (!scale) value.trim(left.scale);
    return make(std::move(value));
}

/// A Number, an int or a string, as a decimal.
class Operand {
public:
    explicit Operand(Value value) {
        if (value.is_object()) {
            number_ = &value.as_object()->native<Number>();
        } else if (value.is_int()) {
            own_ = Decimal(value.as_int());
        } else if (const std::optional<DecimalText> text = DecimalText::parse(value.as_string())) {
            own_ = Decimal(*text);
        } else {
            is_malformed = true;
        }
    }
    Operand(Value value, uint32_t argument)
        : Operand(number_argument(value, number_class(), argument, "int, string, or BcMath\\Number")) {
        if (is_malformed) throw_argument_error(argument, "is not well-formed");
    }

    const Decimal& operator*() const { return number_ ? *number_ : own_; }

    bool is_malformed = false;

private:
    Decimal own_;
    const Decimal* number_ = nullptr;
};

Scale checked(Scale scale, uint32_t argument) { return scale ? Scale(scale_argument(*scale, argument)) : scale; }

Rc<Object> make_power(const Decimal& base, Decimal exponent, Scale scale, bool is_operator) {
    const char* fault = !exponent.make_integer()                 ? "exponent cannot have a fractional part"
                        : mpz_sizeinbase(exponent.units, 2) > 63 ? "exponent is too large"
                                                                 : nullptr;
    if (fault && is_operator) throw_value_error("{}", fault);
    if (fault) throw_argument_error(1, "{}", fault);
    const int64_t times = mpz_get_si(exponent.units);
    if (base.scale > 0 && std::abs(times) > INT_MAX / base.scale) throw_value_error("scale of the result is too large");
    Decimal result = power(base, times, scale.value_or(base.scale + extra_places));
    return times < 0 ? make_inexact(std::move(result), base, scale) : make(std::move(result), scale);
}

Rc<Object> calculate(Opcode opcode, const Decimal& a, const Decimal& b, Scale scale, bool is_operator) {
    switch (opcode) {
    case Opcode::ADD: return make(add(a, b), scale);
    case Opcode::SUB: return make(subtract(a, b), scale);
    case Opcode::MUL: return make(multiply(a, b), scale);
    case Opcode::MOD: return make(remainder(a, b), scale);
    case Opcode::DIV: return make_inexact(divide(a, b, scale.value_or(a.scale + extra_places)), a, scale);
    default: return make_power(a, b, scale, is_operator);
    }
}

Owned operate(Opcode opcode, Value left, Value right) {
    if (opcode > Opcode::MOD && opcode != Opcode::POW) return Value::undef();
    left = try_number_operand(left, number_class());
    right = try_number_operand(right, number_class());
    if (left.is_undef() || right.is_undef()) return Value::undef();
    const Operand a(left), b(right);
    if (a.is_malformed || b.is_malformed)
        throw_value_error("{} string operand cannot be converted to BcMath\\Number", a.is_malformed ? "Left" : "Right");
    return calculate(opcode, *a, *b, {}, true);
}

int compare_operands(Value left, Value right) {
    left = try_number_operand(left, number_class());
    right = try_number_operand(right, number_class());
    if (left.is_undef() || right.is_undef()) return 1;
    const Operand a(left), b(right);
    return a.is_malformed || b.is_malformed ? 1 : compare(*a, *b);
}

void refuse_second_value(const Number& self) {
    if (self.is_set) throw_error("Cannot modify readonly property BcMath\\Number::$value");
}

void construct(Number& self, Value number) {
    refuse_second_value(self);
    set(Object::of_native(self), *Operand(number, 1));
}

template <Opcode opcode> Rc<Object> arithmetic(Number& self, Value other, Scale scale) {
    const Operand b(other, 1);
    return calculate(opcode, self, *b, checked(scale, 2), false);
}

ArrayRc divmod(Number& self, Value other, Scale scale) {
    const Operand b(other, 1);
    scale = checked(scale, 2);
    return ArrayRc::list_of({{make(divide(self, *b, 0)), make(remainder(self, *b), scale)}});
}

Rc<Object> powmod(Number& self, Value first, Value second, Scale scale) {
    const Operand exponent(first, 1), modulus(second, 2);
    scale = checked(scale, 3);
    Decimal base = static_cast<Decimal&>(self);
    if (!base.make_integer()) throw_value_error("Base number cannot have a fractional part");
    return make(modular_power(base, *exponent, *modulus, 1), scale);
}

Rc<Object> sqrt(Number& self, Scale scale) {
    scale = checked(scale, 1);
    if (self.units.sign() < 0) throw_value_error("Base number must be greater than or equal to 0");
    return make_inexact(square_root(self, scale.value_or(self.scale + extra_places)), self, scale);
}

template <Rounding mode> Rc<Object> to_integer(Number& self) { return make(round(self, 0, mode)); }
Rc<Object> round_to(Number& self, int64_t places, Object* mode) {
    return make(round_by_arguments(self, places, mode, 1));
}

int64_t compare_with(Number& self, Value other, Scale scale) {
    Decimal a = static_cast<Decimal&>(self), b = *Operand(other, 1);
    if (checked(scale, 2)) {
        for (Decimal* number : {&a, &b}) number->rescale(std::min(number->scale, *scale));
    }
    return compare(a, b);
}

Rc<String> text_of(Number& self) { return self.to_text(self.scale); }
int64_t scale_of(Number& self) { return self.scale; }
ArrayRc serialize(Number& self) { return record_of({{"value", text_of(self)}}); }

void unserialize(Number& self, Array* data) {
    refuse_second_value(self);
    const Value text = data->get("value"_s);
    if (!text.is_string() || !text.as_string()->size() || !DecimalText::parse(text.as_string()))
        throw_new("Exception", "Invalid serialization data for BcMath\\Number object");
    set(Object::of_native(self), *Operand(text));
}

ArrayRc view(Object* object) {
    Number& self = object->native<Number>();
    return record_of({{"value", text_of(self)}, {"scale", self.scale}});
}

constexpr NumberHandlers number_handlers{.operate = operate, .compare = compare_operands};
constexpr ObjectHandlers handlers = handlers_for<Number>({
    .clone_state = [](Object* from, Object* to) { set(to, from->native<Number>()); },
    .properties_view = view,
    .number = &number_handlers,
});
#define OPERAND "#[Unchecked] BcMath\\Number|string|int "
#define SCALED "?int $scale = null): BcMath\\Number"
constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(string|int $num)"),
    method<arithmetic<Opcode::ADD>>("add(" OPERAND "$num, " SCALED),
    method<arithmetic<Opcode::SUB>>("sub(" OPERAND "$num, " SCALED),
    method<arithmetic<Opcode::MUL>>("mul(" OPERAND "$num, " SCALED),
    method<arithmetic<Opcode::DIV>>("div(" OPERAND "$num, " SCALED),
    method<arithmetic<Opcode::MOD>>("mod(" OPERAND "$num, " SCALED),
    method<divmod>("divmod(" OPERAND "$num, ?int $scale = null): array"),
    method<powmod>("powmod(" OPERAND "$exponent, " OPERAND "$modulus, " SCALED),
    method<arithmetic<Opcode::POW>>("pow(" OPERAND "$exponent, " SCALED),
    method<sqrt>("sqrt(" SCALED),
    method<to_integer<Rounding::NegativeInfinity>>("floor(): BcMath\\Number"),
    method<to_integer<Rounding::PositiveInfinity>>("ceil(): BcMath\\Number"),
    method<round_to>("round(int $precision = 0, RoundingMode $mode = RoundingMode::HalfAwayFromZero): BcMath\\Number"),
    method<compare_with>("compare(" OPERAND "$num, ?int $scale = null): int"),
    method<text_of>("__toString(): string"),
    method<serialize>("__serialize(): array"),
    method<unserialize>("__unserialize(array $data): void"),
};
#undef OPERAND
#undef SCALED
constexpr const char* properties[] = {"virtual readonly string $value", "virtual readonly int $scale"};
constexpr BuiltinFunction getters[] = {method<text_of>("value(): string"), method<scale_of>("scale(): int")};
constexpr BuiltinClass classes[] = {
    class_with_state<Number>("final readonly class BcMath\\Number implements Stringable", handlers)
        .with(methods)
        .with(properties)
        .with_getters(getters)
        .with(modifier::forbids_dynamic_properties),
};
ZOU_BUILTINS("bcmath", .classes = classes);

} // namespace

} // namespace zou::bcmath
