// Mathematical functions and constants.
#include "runtime/builtin.h"
#include "runtime/operators.h"

#include <cmath>
#include <limits>

namespace zou {

namespace {

template <double (*of_float)(double) noexcept> double unary(double x) { return of_float(x); }
template <double (*of_floats)(double, double) noexcept> double binary(double x, double y) { return of_floats(x, y); }

Value abs(Value number) {
    if (number.is_float()) return std::fabs(number.as_float());
    return number.as_int() == INT64_MIN ? Value(0x1p63) : Value(std::abs(number.as_int()));
}

int64_t intdiv(int64_t dividend, int64_t divisor) {
    if (divisor == 0) throw_new("DivisionByZeroError", "Division by zero");
    if (divisor == -1 && dividend == INT64_MIN) {
        throw_new("ArithmeticError", "Division of PHP_INT_MIN by -1 is not an integer");
    }
    return dividend / divisor;
}

double logarithm(double number, double base) {
    if (base == M_E) return std::log(number);
    if (base == 2) return std::log2(number);
    if (base == 10) return std::log10(number);
    if (base <= 0) throw_argument_error(2, "must be greater than 0");
    return base == 1 ? NAN : std::log(number) / std::log(base);
}

Owned power(Value base, Value exponent) { return binary_operation(Opcode::POW, base, exponent); }
double fdiv(double dividend, double divisor) { return dividend / divisor; }
double pi() { return M_PI; }
double deg2rad(double degrees) { return degrees / 180 * M_PI; }
double rad2deg(double radians) { return radians / M_PI * 180; }
bool is_finite(double number) { return std::isfinite(number); }
bool is_infinite(double number) { return std::isinf(number); }
bool is_nan(double number) { return std::isnan(number); }

constexpr BuiltinFunction functions[] = {
    function<abs>("abs(int|float $num): int|float").pure(),
    function<intdiv>("intdiv(int $num1, int $num2): int").pure(),
    function<logarithm>("log(float $num, float $base = M_E): float").pure(),
    function<power>("pow(mixed $num, mixed $exponent): object|int|float").pure(),
    function<fdiv>("fdiv(float $num1, float $num2): float").pure(),
    function<pi>("pi(): float").pure(),
    function<deg2rad>("deg2rad(float $num): float").pure(),
    function<rad2deg>("rad2deg(float $num): float").pure(),
    function<is_finite>("is_finite(float $num): bool").pure(),
    function<is_infinite>("is_infinite(float $num): bool").pure(),
    function<is_nan>("is_nan(float $num): bool").pure(),
    function<unary<sqrt>>("sqrt(float $num): float").pure(),
    function<unary<exp>>("exp(float $num): float").pure(),
    function<unary<expm1>>("expm1(float $num): float").pure(),
    function<unary<log10>>("log10(float $num): float").pure(),
    function<unary<log1p>>("log1p(float $num): float").pure(),
    function<unary<sin>>("sin(float $num): float").pure(),
    function<unary<cos>>("cos(float $num): float").pure(),
    function<unary<tan>>("tan(float $num): float").pure(),
    function<unary<asin>>("asin(float $num): float").pure(),
    function<unary<acos>>("acos(float $num): float").pure(),
    function<unary<atan>>("atan(float $num): float").pure(),
    function<unary<sinh>>("sinh(float $num): float").pure(),
    function<unary<cosh>>("cosh(float $num): float").pure(),
    function<unary<tanh>>("tanh(float $num): float").pure(),
    function<unary<asinh>>("asinh(float $num): float").pure(),
    function<unary<acosh>>("acosh(float $num): float").pure(),
    function<unary<atanh>>("atanh(float $num): float").pure(),
    function<binary<atan2>>("atan2(float $y, float $x): float").pure(),
    function<binary<hypot>>("hypot(float $x, float $y): float").pure(),
    function<binary<fmod>>("fmod(float $num1, float $num2): float").pure(),
    function<binary<pow>>("fpow(float $num, float $exponent): float").pure(),
};
constexpr BuiltinConstant constants[] = {
    constant("M_E", 2.718281828459045),
    constant("M_LOG2E", 1.4426950408889634),
    constant("M_LOG10E", 0.4342944819032518),
    constant("M_LN2", 0.6931471805599453),
    constant("M_LN10", 2.302585092994046),
    constant("M_PI", 3.141592653589793),
    constant("M_PI_2", 1.5707963267948966),
    constant("M_PI_4", 0.7853981633974483),
    constant("M_1_PI", 0.3183098861837907),
    constant("M_2_PI", 0.6366197723675814),
    constant("M_SQRTPI", 1.772453850905516),
    constant("M_2_SQRTPI", 1.1283791670955126),
    constant("M_LNPI", 1.1447298858494002),
    constant("M_EULER", 0.5772156649015329),
    constant("M_SQRT2", 1.4142135623730951),
    constant("M_SQRT1_2", 0.7071067811865476),
    constant("M_SQRT3", 1.7320508075688772),
    constant("INF", std::numeric_limits<double>::infinity()),
    constant("NAN", std::numeric_limits<double>::quiet_NaN()),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
