// Integers of any size, on GMP. Their digits are in the request's heap.
#pragma once

#include "runtime/builtin.h"

#include <gmp.h>

namespace zou {

/// Makes GMP allocate in the request's heap. Call it before making any of its structures.
void use_heap_for_gmp();

/// Converts to the pointers that GMP's functions take.
class BigInt {
public:
    BigInt() {
        use_heap_for_gmp();
        mpz_init(value_);
    }
    explicit BigInt(int64_t number) : BigInt() { mpz_set_si(value_, number); }
    BigInt(const BigInt& other) { mpz_init_set(value_, other); }
    BigInt(BigInt&& other) noexcept : value_{*other.value_} { mpz_init(other.value_); }
    BigInt& operator=(BigInt other) noexcept {
        std::swap(*value_, *other.value_);
        return *this;
    }
    ~BigInt() {
        if (value_->_mp_alloc) mpz_clear(value_);
    }

    operator mpz_ptr() { return value_; }
    operator mpz_srcptr() const { return value_; }
    int sign() const { return mpz_sgn(value_); }

private:
    mpz_t value_;
};

/// Ends in PHP's memory error unless a number of that many bits fits. GMP itself would abort.
void reserve_bits(double bits);
/// `mpz_pow_ui` that asks for the memory first.
void raise_to_power(mpz_ptr result, mpz_srcptr base, uint64_t exponent);
/// An int, a string or an object of `klass` as it is; a bool or a float as an int; undef for anything else.
Value try_number_operand(Value value, const Class* klass);
/// The same for an argument, with PHP's rules for null and strict types. `expected` is the type in the error.
Value number_argument(Value value, const Class* klass, uint32_t argument, std::string_view expected);
/// A negative base gives upper-case digits.
Rc<String> digits_of(mpz_srcptr number, int base = 10);

} // namespace zou
