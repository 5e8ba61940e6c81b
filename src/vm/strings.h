// The common cases of joining and printing strings, for the interpreter and machine code. Joining runs no user code.
#pragma once

#include "value/string.h"

namespace zou {

struct Frame;

/// Whether a value is a string or an int that these functions may join. Longer strings must ask for their memory.
ZOU_INLINE bool is_joinable(Value value) {
    return value.is_string() ? value.as_string()->size() < (1u << 20) : value.is_int();
}

/// `$cell .= $tail` for a string and a joinable value. False if nothing was done.
bool try_append(Value& cell, Value tail) noexcept;

/// These take over the count of `head`, and append in place if nothing else holds it.
String* append_string(String* head, const String* tail) noexcept;
String* append_int(String* head, int64_t tail) noexcept;
/// This borrows both.
String* concatenate(String* head, String* tail) noexcept;
/// The same, with room for what is about to be appended.
String* start_chain(String* head, String* tail) noexcept;

/// Prints and consumes `text` for `frame`. This one may run an output handler, whose exception stays pending.
void echo_string(String* text, Frame* frame) noexcept;

/// The parts of an interpolated string, which are strings and ints, joined. It consumes them.
/// If that would pass the memory limit, the result is empty and the fatal error is pending.
String* join_rope(Value* parts, uint32_t count) noexcept;

} // namespace zou
