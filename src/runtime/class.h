// A linked class. It lasts for the process; its static properties and evaluated constants sit in request slots.
#pragma once

#include "bytecode/unit.h"
#include "runtime/function.h"
#include "runtime/name_table.h"

namespace zou {

struct BuiltinClass;
struct BuiltinConstant;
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
    String* mangled_name = nullptr;       ///< Its key in `(array) $object`.
    Value default_value = Value::undef(); ///< Permanent; undef if there is none, or it is a deferred expression.
    bool shadows_private = false;         ///< An ancestor has a private property of this name.

    bool has_hooks() const { return get_hook || set_hook; }
    bool has_slot() const { return !is(modifier::is_static | modifier::is_virtual); }
    bool has_deferred_default() const { return def && def->default_value.is_deferred(); }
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
    const BuiltinConstant* builtin = nullptr;

    bool is(Modifiers modifier) const { return (modifiers & modifier) != 0; }
};

struct MagicMethods {
    Function *constructor, *destructor, *clone, *get, *set, *isset, *unset, *call, *call_static, *invoke, *to_string;
};

/// The methods of ArrayAccess, Iterator and IteratorAggregate; null unless the class implements the interface.
struct ProtocolMethods {
    Function *offset_get, *offset_set, *offset_exists, *offset_unset;
    Function *rewind, *valid, *current, *key, *next, *get_iterator;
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

    heap::SizeClass object_size_class = 0; ///< Of the native state, the header and the slots.
    bool is_instantiable = false;
    bool has_plain_objects = false; ///< Freeing one only releases its properties: no destructor, no native state.
    bool has_hooks = false;
    TypeMask enum_backing_type = 0;
    Array** cases_by_value = nullptr; ///< Of a backed enum: a request slot, set once the class is initialised.
    std::span<Class*> traits;         ///< Those that the class itself uses.
    ProtocolMethods protocols{};
    Function* trampolines[2] = {}; ///< For `__call` and `__callStatic`, made on first use.

    /// The name as messages show it: that of an anonymous class ends at its NUL.
    std::string_view display_name() const { return name->data(); }
    /// "class", "interface", "trait" or "enum".
    std::string_view kind_name(bool capitalized = false) const;
    /// The method by its name in any case, whatever its visibility.
    Function* find_method(std::string_view method_name) const;
    /// The same for a name that the program has computed, and is likely to ask for again. The class is complete.
    Function* find_method(const String* method_name) const;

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
