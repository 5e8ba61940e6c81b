// Finding the declarations of built-ins, and making the runtime's structures from them.
#pragma once

#include "runtime/builtin_declarations.h"
#include "runtime/class.h"

#include <vector>

namespace zou {

/// All declarations, a file at a time.
std::span<const BuiltinTables> builtin_tables();

// Null if there is none. Only the names of constants are case-sensitive.
const BuiltinFunction* find_function_declaration(std::string_view name);
const BuiltinClass* find_class_declaration(std::string_view name);
const BuiltinConstant* find_constant_declaration(std::string_view name);

/// The PHP extension that declares a function, or the class of a method.
std::string_view extension_of(const Function* function);
std::string_view extension_of(const BuiltinClass& declaration);

/// A new permanent function; `scope` is the class of a method, with its `builtin` and `kind` set. It looks up no class
/// but for defaults that name a constant of another one.
Function* make_builtin_function(const BuiltinFunction& declaration, Class* scope = nullptr);
/// The default of a built-in's parameter as written; empty if it has none.
std::string_view default_text_of(const Function* function, uint32_t index);
/// Its value, or undef.
Owned default_value_of(const Function* function, uint32_t index);

struct BuiltinClassHeader {
    ClassKind kind = ClassKind::Class;
    Modifiers modifiers = 0;
    TypeMask enum_backing_type = 0;
    std::string_view parent;
    std::vector<std::string_view> interfaces; ///< For an interface, those it extends.
};

BuiltinClassHeader parse_class_header(const BuiltinClass& declaration);

/// The members that a class itself declares, all permanent, for the linker to lay out and to enter in its tables.
struct BuiltinMembers {
    struct DeclaredProperty {
        Property* property;  ///< Without its slot or static cell.
        Value default_value; ///< Permanent; undef if it is typed and has none.
    };
    struct DeclaredConstant {
        ClassConstant* constant; ///< An enum case has `modifier::enum_case`, and no cell yet.
        const BuiltinConstant* declaration;
    };

    std::vector<Function*> methods;
    std::vector<DeclaredProperty> properties;
    std::vector<DeclaredConstant> constants;
};

/// `klass` has its `name`, `kind`, `parent` and `builtin` set.
BuiltinMembers make_builtin_members(Class* klass);

} // namespace zou
