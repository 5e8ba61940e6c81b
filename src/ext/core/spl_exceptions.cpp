// The exception classes of the SPL.
#include "runtime/builtin.h"

namespace zou {

namespace {

constexpr BuiltinClass classes[] = {
    BuiltinClass("class LogicException extends Exception"),
    BuiltinClass("class BadFunctionCallException extends LogicException"),
    BuiltinClass("class BadMethodCallException extends BadFunctionCallException"),
    BuiltinClass("class DomainException extends LogicException"),
    BuiltinClass("class InvalidArgumentException extends LogicException"),
    BuiltinClass("class LengthException extends LogicException"),
    BuiltinClass("class OutOfRangeException extends LogicException"),
    BuiltinClass("class RuntimeException extends Exception"),
    BuiltinClass("class OutOfBoundsException extends RuntimeException"),
    BuiltinClass("class OverflowException extends RuntimeException"),
    BuiltinClass("class RangeException extends RuntimeException"),
    BuiltinClass("class UnderflowException extends RuntimeException"),
    BuiltinClass("class UnexpectedValueException extends RuntimeException"),
};

ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou
