// What the runtime and the library need from the VM, which defines these functions.
#pragma once

#include "runtime/errors.h"
#include "runtime/frame.h"
#include "value/array.h"

namespace zou {

struct Literal;

/// A resolved callback. It keeps its closure or object alive.
struct Callable {
    Function* function = nullptr;
    Context context;
    Owned holder; ///< As in `Frame`.

    explicit operator bool() const { return function != nullptr; }
};

/// The first `Entry` of every function written in PHP.
ZOU_VM_CALL Value enter_for_first_time(Frame* frame, const Instruction*);
/// The `Entry` of trampolines. Their scope has the `__call` or, if they are static, the `__callStatic` to run.
ZOU_VM_CALL Value enter_trampoline(Frame* frame, const Instruction*);

/// Calls with borrowed arguments, and returns a status: undef means that an exception is pending. A by-reference
/// parameter needs a reference, or gets PHP's warning. The result is a reference only if the function returns one.
Owned try_call(Function* function, Context context, Value holder, std::span<const Value> arguments) noexcept;

/// `try_call` that unwinds on an exception, and never returns a reference.
Owned call(const Callable& callable, std::span<const Value> arguments);
Owned call_method(Object* object, Function* method, std::span<const Value> arguments);
/// As `call_user_func_array` does it: string keys are named arguments.
Owned call_with_array(const Callable& callable, const Array* arguments);

template <class... A>
    requires(std::is_convertible_v<const A&, Value> && ...)
Owned call(const Callable& callable, const A&... arguments) {
    const Value list[] = {Value(arguments)..., Value()};
    return call(callable, std::span<const Value>(list, sizeof...(A)));
}
template <class... A>
    requires(std::is_convertible_v<const A&, Value> && ...)
Owned call_method(Object* object, Function* method, const A&... arguments) {
    const Value list[] = {Value(arguments)..., Value()};
    return call_method(object, method, std::span<const Value>(list, sizeof...(A)));
}

/// The value of a constant expression, deferred or not, in the scope of a class or of none.
Owned evaluate(const Literal& literal, Class* scope);

/// Runs the `__destruct` of `object`. A pending exception is set aside meanwhile; a new one is parked.
void call_destructor(Object* object) noexcept;

/// Ends in the memory error if the stack is nearly used up. Recursive C++ calls it at each level.
void check_stack();

/// The innermost frame of PHP code, or null.
Frame* current_user_frame();
/// The class whose private members the running code may see. Built-in functions see as their caller does.
Class* current_scope();
/// The line that `frame`, which runs PHP code, is at.
SourcePosition position_of(const Frame* frame);
/// The line of `current_user_frame`, or "Unknown" and 0.
SourcePosition current_position();
/// The current values of the arguments that `frame` was passed, named extras included.
ArrayRc arguments_of(Frame* frame);

struct BacktraceOptions {
    bool with_objects = false;
    bool with_arguments = true;
    uint32_t limit = 0;           ///< No limit if 0.
    bool skips_innermost = false; ///< Leaves out the built-in that asks.
};

/// The array that `debug_backtrace` gives.
ArrayRc build_backtrace(const BacktraceOptions& options);
/// The backtrace for a new exception, in a compact form that only `expand_backtrace` reads.
ArrayRc capture_backtrace(bool with_arguments);
ArrayRc expand_backtrace(const Array* captured);

/// Variables by name.
class Variables {
public:
    /// The variable's cell, or null if it is not set.
    virtual Value* find(String* name) = 0;
    /// The variable's cell, which is undef if it is not set.
    virtual Value& cell(String* name) = 0;
    /// A copy, in which references stay references.
    virtual ArrayRc to_array() = 0;

protected:
    ~Variables() = default;
};

Variables& global_variables();
/// Those of `frame`, whose function has `modifier::dynamic_scope` or is top-level code.
Variables& variables_of(Frame* frame);
/// The cells of the static variables of a function that is no closure, in the order of its `statics`. Each is
/// undef until its declaration has run, and a reference from then on.
std::span<Value> static_variables_of(Function* function);

/// Runs a file as `include` and its kin do, with no variables of its own. For autoloaders in the library.
Owned include_file(String* path, bool once);
ArrayRc included_files();

} // namespace zou
