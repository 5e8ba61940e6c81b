// The inside of exceptions. Exception and Error lay their properties out alike.
#pragma once

#include "runtime/objects.h"

#include <string>

namespace zou {

enum class ExceptionSlot : uint32_t { Message, Text, Code, File, Line, Trace, Previous };

inline Value& slot_of(Object* exception, ExceptionSlot slot) { return exception->slots()[static_cast<uint32_t>(slot)]; }

/// Gives a new exception the current file, line and backtrace. The backtrace stays compact until it is read.
void record_origin(Object* exception);
/// The value of the `trace` property, expanded.
Value trace_of(Object* exception);
/// The `previous` of an exception, or null.
Object* previous_of(Object* exception);

/// A backtrace as `getTraceAsString` prints it.
std::string trace_to_text(const Array* trace, bool ends_with_main);
/// A scalar or an enum case as backtraces show it; empty for other values.
std::string abbreviate_scalar(Value value);

} // namespace zou
