// Objects of the class GMP, and reading the values that stand for one.
#pragma once

#include "ext/gmp/integer.h"
#include "runtime/builtin.h"

namespace zou::gmp {

/// A GMP object, an int or a string of digits, as a number that GMP can read.
class Operand {
public:
    /// `argument` numbers the value in errors; it is 0 for the operand of an operator. Base 0 follows a prefix.
    ZOU_INLINE Operand(Value value, uint32_t argument, int base = 0) {
        const bool is_usable = value.is_object() ? value.as_object()->klass == builtin_class<"GMP">()
                                                 : value.is_int() || value.is_string();
        if (!is_usable) [[unlikely]]
            value = coerce(value, argument);
        if (value.is_object()) {
            number_ = value.as_object()->native<BigInt>();
        } else if (value.is_int()) {
            limb_ = value.as_int() < 0 ? 0 - value.bits : value.bits;
            own_ = {0, (value.as_int() > 0) - (value.as_int() < 0), &limb_};
        } else {
            parse(value.as_string(), argument, base);
        }
    }
    Operand(const Operand&) = delete;
    Operand& operator=(const Operand&) = delete;
    ZOU_INLINE ~Operand() {
        if (own_._mp_alloc) mpz_clear(&own_);
    }

    operator mpz_srcptr() const { return number_; }
    int sign() const { return mpz_sgn(number_); }

private:
    static Value coerce(Value value, uint32_t argument);
    void parse(const String* text, uint32_t argument, int base);

    mp_limb_t limb_ = 0;
    __mpz_struct own_{};
    mpz_srcptr number_ = &own_;
};

/// To be called whenever the number of an object has changed.
inline void update_truth(Object* object) {
    object->clear_flag(Object::is_false);
    if (object->native<BigInt>().sign() == 0) object->set_flag(Object::is_false);
}

/// A new object that holds what `compute(result, arguments...)` gives.
template <class Compute, class... A> Rc<Object> make(Compute compute, const A&... arguments) {
    Rc<Object> object = instantiate(builtin_class<"GMP">());
    compute(object->native<BigInt>(), arguments...);
    update_truth(object);
    return object;
}

/// Sets an object as `gmp_init` does.
void initialize(Object* object, Value number, int64_t base);

} // namespace zou::gmp
