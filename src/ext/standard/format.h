// The formats of `printf` and its kin.
#pragma once

#include "runtime/builtin_thunk.h"

namespace zou {

/// `leading_arguments` is how many arguments of the running built-in precede the values, for its errors.
Rc<String> format_values(std::string_view format, Arguments values, uint32_t leading_arguments);
Rc<String> format_array(std::string_view format, const Array* values);

/// A finite number that is not negative, with exactly `decimals` digits after the point.
std::string format_fixed(double number, int decimals);

} // namespace zou
