#include "ext/gmp/integer.h"

#include "runtime/conversions.h"
#include "value/numbers.h"
#include "value/upcalls.h"

#include <algorithm>
#include <cmath>

namespace zou {

namespace {

void* allocate(size_t size) { return heap::allocate(std::max<size_t>(size, 1)); }
void release_block(void* block, size_t size) { heap::free(block, std::max<size_t>(size, 1)); }

void* reallocate(void* block, size_t old_size, size_t new_size) {
    void* moved = std::memcpy(allocate(new_size), block, std::min(old_size, new_size));
    release_block(block, old_size);
    return moved;
}

} // namespace

void use_heap_for_gmp() {
    static constinit bool is_done = false;
    if (!std::exchange(is_done, true)) mp_set_memory_functions(allocate, reallocate, release_block);
}

void reserve_bits(double bits) {
    constexpr double most_bits = 0x1p36; // GMP counts limbs in an int.
    if (bits > 0x1p16) reserve_memory(static_cast<size_t>(bits < most_bits ? bits / 8 : 0x1p63));
}

void raise_to_power(mpz_ptr result, mpz_srcptr base, uint64_t exponent) {
    if (mpz_cmpabs_ui(base, 1) > 0) {
        long scale = 0;
        const double fraction = std::fabs(mpz_get_d_2exp(&scale, base));
        reserve_bits((static_cast<double>(scale) + std::log2(fraction)) * static_cast<double>(exponent));
    }
    mpz_pow_ui(result, base, exponent);
}

Value try_number_operand(Value value, const Class* klass) {
    if (value.is_int() || value.is_string() || instance_of(value, klass)) return value;
    if (value.is_bool()) return value.as_int();
    return value.is_float() && float_fits_int(value.as_float()) ? to_int_implicitly(value.as_float()) : Value::undef();
}

Value number_argument(Value value, const Class* klass, uint32_t argument, std::string_view expected) {
    const bool is_refused = !value.is_int() && !value.is_counted() && has_strict_caller();
    if (value.is_null() && !is_refused) {
        const Parameter& parameter = request.frame->function->parameters[argument - 1];
        function_deprecated("Passing null to parameter #{} (${}) of type {} is deprecated", argument,
                            parameter.name->view(), parameter.type.to_string());
        return 0;
    }
    const Value number = is_refused ? Value::undef() : try_number_operand(value, klass);
    if (number.is_undef()) throw_argument_type_error(argument, expected, value);
    return number;
}

Rc<String> digits_of(mpz_srcptr number, int base) {
    if (base == 10 && mpz_fits_slong_p(number)) return String::from_int(mpz_get_si(number));
    const size_t most = mpz_sizeinbase(number, std::abs(base)) + (mpz_sgn(number) < 0);
    reserve_memory(most);
    Rc<String> text = String::allocate(most);
    mpz_get_str(text->mutable_data(), base, number);
    if (!text->data()[most - 1]) text->truncate(most - 1);
    return text;
}

} // namespace zou
