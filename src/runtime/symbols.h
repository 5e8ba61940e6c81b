// Which function, class or constant a name is bound to in this request. A binding, once made, never changes.
// Names may be in any case that PHP accepts, but have no leading backslash unless a function says so.
#pragma once

#include "bytecode/unit.h"
#include "runtime/function.h"
#include "value/string.h"

namespace zou {

// The request slot of a name in the program. It is empty until the name is declared or, for a built-in, looked up.
Function** function_slot(std::string_view name);
Class** class_slot(std::string_view name);

Function* find_function(std::string_view name);
/// A built-in function by its lower-case name. It needs no request, so the compiler can ask.
Function* find_builtin_function(std::string_view lower_name);
/// Whether `disable_functions` hides the built-in.
bool is_disabled_function(std::string_view lower_name);
/// Ends in PHP's fatal error if the name is taken. Returns its slot.
Function** declare_function(const FunctionDef& def);
/// Those that exist from the start of the unit's run.
void declare_functions(const Unit& unit);

/// `name` without its leading backslash, if it has one.
inline std::string_view unqualified(std::string_view name) { return name.starts_with('\\') ? name.substr(1) : name; }

/// These two accept a leading backslash.
Class* find_class(std::string_view name);
Class* find_or_autoload_class(std::string_view name);
/// Autoloads, and throws `Class "name" not found`.
Class* require_class(std::string_view name);
/// A built-in class, which must exist. It is the same in every request.
Class* builtin_class(std::string_view name);

/// `builtin_class<"Countable">()` looks the class up once.
template <StringLiteral name> Class* builtin_class() {
    static constinit Class* klass = nullptr;
    if (!klass) [[unlikely]]
        klass = builtin_class(name.bytes);
    return klass;
}

/// Links the class, autoloading what it needs, and binds its name. An anonymous class is declared only once.
Class* declare_class(const ClassDef& def);
/// `declare_class` if that needs no class that is not yet declared and the name is free; otherwise null.
Class* try_declare_class_early(const ClassDef& def);

/// Binds another name to a class. False if the name is taken.
bool declare_class_alias(std::string_view alias, Class* klass);
/// What the script has declared, in order. An alias comes with its own name, in lower case.
void for_each_user_class(FunctionRef<void(String* name, Class* klass)> visit);
void for_each_user_function(FunctionRef<void(Function*)> visit);

struct Constant {
    String* name;
    Value value;
    bool is_deprecated = false;
    bool is_builtin = false;
    const Literal* attributes = nullptr;
    std::string_view file; ///< Where the script declared it.
};

const Constant* find_constant(std::string_view name);
/// A built-in constant that is the same in every process and not deprecated, or undef. The compiler may inline it.
Value find_fixed_builtin_constant(std::string_view name);
/// Warns, and returns false, if the name is taken.
bool declare_constant(String* name, Value value, const Literal* attributes = nullptr);
void for_each_user_constant(FunctionRef<void(const Constant&)> visit);
void report_deprecated_constant(const Constant& constant);

} // namespace zou
