// A function, method or closure body, written in PHP or built in. It lasts for the process.
#pragma once

#include "bytecode/modifiers.h"
#include "runtime/type.h"

namespace zou {

struct BuiltinFunction;
struct Code;
struct Frame;
struct FunctionDef;
struct Instruction;
struct Property;

/// Runs a frame whose header and arguments are set, and releases the arguments. It returns the result, which the
/// caller then owns and which is a reference only if the function returns one, or undef with an exception pending.
/// No C++ exception leaves it. The second parameter serves entries into the middle of a function.
using Entry = Value(ZOU_VM_CALL*)(Frame* frame, const Instruction* at);

struct Parameter {
    String* name;
    Modifiers modifiers;
    Type type;

    bool is(Modifiers modifier) const { return (modifiers & modifier) != 0; }
};

/// Its scope never changes: a trait's method or a closure has one `Function` for each class it runs in.
struct Function {
    Entry entry;
    /// Bit `i` tells whether argument `i` goes by reference. The last bit stands for all that follow.
    uint64_t reference_mask = 0;
    String* name;
    Class* scope = nullptr;
    Modifiers modifiers = 0;
    uint32_t required_parameters = 0;
    std::span<const Parameter> parameters; ///< The variadic one too.
    Type return_type;

    const FunctionDef* def = nullptr;         ///< Null unless written in PHP.
    const BuiltinFunction* builtin = nullptr; ///< Null unless built in.
    Function* prototype = nullptr;            ///< The topmost method that this one overrides.
    const Property* hooked_property = nullptr;
    Code* code = nullptr;         ///< The VM's, from the first call on.
    bool shadows_private = false; ///< An ancestor has a private method of this name.

    /// A new function for `def`.
    static Function* make(const FunctionDef& def, Class* scope);
    /// The same function each time for one `def` and `scope`: for closures and initializers.
    static Function* shared(const FunctionDef& def, Class* scope);

    bool is(Modifiers modifier) const { return (modifiers & modifier) != 0; }
    uint32_t fixed_parameter_count() const { return static_cast<uint32_t>(parameters.size()) - is(modifier::variadic); }
    bool takes_reference(uint32_t index) const { return (reference_mask >> (index < 63 ? index : 63)) & 1; }
    /// The parameter that receives argument `index`, or null.
    const Parameter* parameter_for(uint32_t index) const {
        return index < parameters.size() ? &parameters[index] : is(modifier::variadic) ? &parameters.back() : nullptr;
    }
    /// "name" or "Class::name", as error messages have it.
    std::string qualified_name() const;
};

} // namespace zou
