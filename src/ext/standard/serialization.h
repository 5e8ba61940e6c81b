// PHP's serialised form of values. A call made inside `Serializable`'s methods shares its back references with the
// call that runs them.
#pragma once

#include "value/array.h"

namespace zou {

Rc<String> serialize_value(Value value);
/// The values that `write` serialises share their back references, as the parts of one object do.
void serialize_together(FunctionRef<void()> write);
/// False after PHP's warning if the text is malformed. `options` are those of `unserialize`.
Owned unserialize_value(std::string_view text, Array* options);
/// The values that `read` takes with `unserialize_next` share their back references.
void unserialize_together(FunctionRef<void()> read);
/// The value that starts at `at`, which moves past it; undef if it is malformed.
Owned unserialize_next(std::string_view text, size_t& at);
/// The same, but a reference if a later value is one to it.
Owned unserialize_next_variable(std::string_view text, size_t& at);

/// Gives a variable another value until the end of the scope.
template <class T> class Temporarily {
public:
    Temporarily(T& variable, T value) : variable_(variable), saved_(std::exchange(variable, value)) {}
    Temporarily(const Temporarily&) = delete;
    Temporarily& operator=(const Temporarily&) = delete;
    ~Temporarily() { variable_ = saved_; }

private:
    T& variable_;
    T saved_;
};

} // namespace zou
