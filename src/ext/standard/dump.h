// Values as text, for people and for PHP to read back.
#pragma once

#include "value/string.h"

namespace zou {

/// Appends what `var_export` prints.
void export_value(StringBuilder& out, Value value, int depth = 0);
/// Appends what `print_r` prints.
void print_readably(StringBuilder& out, Value value, int indent = 0);

} // namespace zou
