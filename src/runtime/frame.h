// One call in progress. The arguments follow the header; in PHP code they are the first variables.
#pragma once

#include "runtime/function.h"

namespace zou {

/// `$this`, or the class of a static call, or nothing.
class Context {
public:
    Context() = default;
    Context(Object* object) : bits_(reinterpret_cast<uintptr_t>(object)) {}
    Context(Class* late_static) : bits_(late_static ? reinterpret_cast<uintptr_t>(late_static) | class_bit : 0) {}

    Object* object() const { return bits_ & class_bit ? nullptr : reinterpret_cast<Object*>(bits_); }
    /// What `static` means.
    Class* late_static() const {
        if (bits_ & class_bit) return reinterpret_cast<Class*>(bits_ - class_bit);
        return bits_ ? object()->klass.get() : nullptr;
    }
    uintptr_t bits() const { return bits_; }

    static constexpr uintptr_t class_bit = 1;

private:
    uintptr_t bits_ = 0;
};

struct Frame {
    static constexpr uint32_t count_mask = (1u << 27) - 1;
    /// See "runtime/attempt.h".
    static constexpr uint32_t is_attempt = 1u << 27;
    /// An array of named arguments that matched no parameter follows the positional ones.
    static constexpr uint32_t has_named_extras = 1u << 28;
    /// The callee was chosen at run time, which `compact` and its kin refuse.
    static constexpr uint32_t is_dynamic_call = 1u << 29;
    /// A built-in has returned, and its arguments are being freed.
    static constexpr uint32_t is_leaving_builtin = 1u << 31;

    /// Keeps the callee alive, and belongs to the caller: the closure, or else `$this` or null. For a trampoline
    /// that is no closure, a list of the method's name and `$this`. Callees read it only in closures and trampolines.
    Value holder;
    Function* function;
    Frame* caller;
    Context raw_context;              ///< Set only if the function is a closure or has a scope.
    LowPointer<const Instruction> at; ///< In PHP code, the instruction that last called out.
    uint32_t call_info;               ///< The number of positional arguments, and the flags above.

    Value* slots() { return reinterpret_cast<Value*>(this + 1); }
    uint32_t argument_count() const { return call_info & count_mask; }
    Context context() const {
        return function->scope || function->is(modifier::closure | modifier::top_level) ? raw_context : Context();
    }
};
static_assert(sizeof(Frame) == 48);

} // namespace zou
