// A linked class. It lasts for the process; its static properties and evaluated constants sit in request slots.
#pragma once

#include "bytecode/unit.h"
#include "runtime/function.h"
#include "runtime/name_table.h"

namespace zou {

struct BuiltinClass;
struct ObjectHandlers;

struct Property {
    String* name;
    Class* owner; ///< The class that declares it.
    Modifiers modifiers;
    uint32_t slot = 0;            ///< Unless static or virtual: the index in an object's slots.
    Value* static_cell = nullptr; ///< If static: its request slot, valid once the class is initialised.
    Type type;
    Function* get_hook = nullptr;
    Function* set_hook = nullptr;
    const Property* prototype = nullptr;
    const PropertyDef* def = nullptr;

    bool is(Modifiers modifier) const { return (modifiers & modifier) != 0; }
};

struct ClassConstant {
    String* name;
    Class* owner;
    Modifiers modifiers;
    /// Permanent if the value is a literal; else a request slot that is undef until evaluated.
    Value* cell;
    Type type;
    const ConstantDef* def = nullptr;

    bool is(Modifiers modifier) const { return (modifiers & modifier) != 0; }
};

struct MagicMethods {
    Function *constructor, *destructor, *clone, *get, *set, *isset, *unset, *call, *call_static, *invoke, *to_string;
};

class Class {
public:
    String* name;
    Class* parent = nullptr;
    ClassKind kind = ClassKind::Class;
    Modifiers modifiers = 0;
    const ClassDef* def = nullptr;         ///< Null unless written in PHP.
    const BuiltinClass* builtin = nullptr; ///< Null unless built in.

    /// `ancestors[depth]` is this class, and the entries before it its parents from the root down.
    uint32_t depth = 0;
    Class** ancestors = nullptr;
    std::span<Class*> interfaces; ///< Inherited ones too.
    /// Interfaces are numbered. Bit `n` of a class's words tells whether it implements number `n`.
    uint32_t interface_number = 0;
    std::span<uint64_t> interface_bits;

    // Inherited members are listed too. Methods are keyed by their lower-case names.
    NameTable<Function> methods;
    NameTable<Property> properties;
    NameTable<ClassConstant> constants;
    MagicMethods magic{};

    /// Null for plain objects.
    const ObjectHandlers* handlers = nullptr;
    uint32_t native_size = 0; ///< Bytes of C++ state before the object's header.
    std::span<const Property*> slot_properties;
    /// The first content of each slot, once the class is initialised. Permanent if `has_literal_defaults`.
    Value* slot_defaults = nullptr;
    bool has_literal_defaults = true;
    /// Whether it has `__set` or a property with hooks.
    bool intercepts_properties = false;
    /// A request slot: whether constants, defaults and static properties have been evaluated.
    bool* is_initialized = nullptr;

    bool is(Modifiers modifier) const { return (modifiers & modifier) != 0; }
    bool is_interface() const { return kind == ClassKind::Interface; }

    /// `instanceof`, in constant time.
    ZOU_INLINE bool is_a(const Class* other) const {
        if (!other->is_interface()) return depth >= other->depth && ancestors[other->depth] == other;
        const uint32_t word = other->interface_number / 64;
        return word < interface_bits.size() && (interface_bits[word] >> other->interface_number % 64 & 1);
    }
};

} // namespace zou
