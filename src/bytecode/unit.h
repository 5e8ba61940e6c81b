// A compiled file: one block of memory that holds offsets, not pointers. It depends only on its source, its path
// and the compile settings. Names are fully qualified, without a leading backslash, in their declared case.
// Its few mutable fields are null as compiled and as stored: there a process keeps what it has made of a definition.
#pragma once

#include "base/low_pointer.h"
#include "base/relative.h"
#include "bytecode/modifiers.h"
#include "bytecode/opcode.h"
#include "bytecode/type_mask.h"

namespace zou {

struct AttributeDef;
struct ClassBuilds;
struct Function;
struct FunctionBinding;
struct FunctionDef;
struct Unit;

struct Literal {
    enum class Kind : uint8_t {
        Absent,
        Null,
        Bool,
        Int,
        Float,
        String,
        Array,
        Deferred,   ///< A constant expression that must wait for run time.
        Attributes, ///< The data of DECLARE_ATTRIBUTED_CONST.
    };

    Kind kind = Kind::Absent;
    union {
        uint32_t hash = 0;                 ///< String: of its bytes.
        Relative<FunctionDef> initializer; ///< Deferred: returns the value, when run in the declaring scope.
    };
    union {
        uint64_t bits = 0;                     ///< Bool, Int, Float: the payload of the value.
        RelativeText text;                     ///< String: the bytes. Deferred: the expression as Reflection prints it.
        RelativeList<Literal> elements;        ///< Array: keys and values in turn.
        RelativeList<AttributeDef> attributes; ///< Attributes.
    };

    /// Empty unless it is a string.
    std::string_view string() const { return kind == Kind::String ? text.view() : std::string_view(); }
    bool is_present() const { return kind != Kind::Absent; }
    bool is_deferred() const { return kind == Kind::Deferred; }
    /// A permanent value, with its strings interned; undef for the kinds that have none. Call it once and keep it.
    Value to_value() const;
};

struct AttributeDef {
    struct Argument {
        RelativeText name; ///< Empty if positional.
        Literal value;
    };

    RelativeText name;
    RelativeList<Argument> arguments;
    RelativeText validation_error; ///< Kept for Reflection under #[\DelayedTargetValidation].
    uint32_t line = 0;
};

/// A union of built-in types and of intersections of classes. `self` and `parent` stay as written where the
/// compiler cannot know them.
struct TypeDef {
    using Intersection = RelativeList<RelativeText>;

    TypeMask mask = 0;
    RelativeList<Intersection> classes;

    bool is_present() const { return mask != 0 || !classes.empty(); }
};

struct ParameterDef {
    RelativeText name;
    Modifiers modifiers = 0;
    TypeDef type;
    Literal default_value;
    RelativeList<AttributeDef> attributes;
};

/// Instructions from `start` up to `end` must clean up `temporary` if they throw.
struct LiveRange {
    enum class Kind : uint8_t { Value, Loop, Silence, Rope, New };

    uint32_t temporary;
    Kind kind;
    uint32_t start, end;
};

/// Where a temporary lies in the frame.
struct Temporary {
    uint32_t slot : 30 = 0; ///< Counted from the first temporary's.
    uint32_t is_wide : 1 = false;
    uint32_t may_be_reference : 1 = false; ///< Or the address of a value.
};

/// Instruction numbers; 0 where there is no such part. `finally_end` is the FAST_RET. Outer regions come first.
struct TryRegion {
    uint32_t try_start, catch_start, finally_start, finally_end;
};

/// A static variable, or one that a closure captures.
struct StaticDef {
    RelativeText name;
    Literal initial_value; ///< Absent if captured, or if BIND_STATIC brings the value.
    bool captured = false;
};

struct FunctionDef {
    Relative<Unit> unit;
    RelativeText name; ///< Empty for top-level code; "{closure:...}" for closures; "$name::get" for hooks.
    RelativeText doc_comment;
    Modifiers modifiers = 0;
    uint32_t line_start = 0, line_end = 0;
    uint32_t required_parameters = 0;
    uint32_t temporary_slot_count = 0;
    mutable LowPointer<Function> first_shared{}; ///< See `Function::shared`.
    RelativeList<ParameterDef> parameters;       ///< They are the first variables.
    TypeDef return_type;
    RelativeList<AttributeDef> attributes;
    RelativeList<RelativeText> variables;
    RelativeList<Temporary> temporaries;
    RelativeList<Op> ops;
    RelativeList<Literal> literals;
    RelativeList<LiveRange> live_ranges; ///< Sorted by start.
    RelativeList<TryRegion> try_regions;
    RelativeList<StaticDef> statics;
    RelativeList<Relative<FunctionDef>> nested_functions; ///< Closures and conditional declarations.
};

struct PropertyDef {
    RelativeText name;
    RelativeText doc_comment;
    Modifiers modifiers = 0;
    uint32_t line = 0;
    TypeDef type;
    Literal default_value; ///< Absent if the source gives none.
    Relative<FunctionDef> get_hook, set_hook;
    RelativeList<AttributeDef> attributes;
};

struct ConstantDef {
    RelativeText name;
    RelativeText doc_comment;
    Modifiers modifiers = 0;
    uint32_t line = 0;
    TypeDef type;
    Literal value; ///< Of an enum case: its backing value, or absent.
    RelativeList<AttributeDef> attributes;
};

/// `Trait::method as modifiers alias`; the trait and the alias may be empty.
struct TraitAliasDef {
    RelativeText trait, method, alias;
    Modifiers modifiers = 0;
};

/// `Trait::method insteadof excluded`
struct TraitPrecedenceDef {
    RelativeText trait, method;
    RelativeList<RelativeText> excluded;
};

enum class ClassKind : uint8_t { Class, Interface, Trait, Enum };

/// A class as written. The linker adds what is implied: Stringable, and an enum's interfaces, properties and methods.
struct ClassDef {
    enum class Binding : uint8_t {
        AtOpcode,     ///< When its DECLARE_* opcode runs.
        Hoisted,      ///< When the unit loads; it has no opcode.
        WhenPossible, ///< When the unit loads if it can be linked without autoloading, else by DECLARE_CLASS_DELAYED.
    };

    Relative<Unit> unit;
    RelativeText name;
    RelativeText parent;
    RelativeText doc_comment;
    ClassKind kind = ClassKind::Class;
    Binding binding = Binding::AtOpcode;
    Modifiers modifiers = 0;
    TypeMask enum_backing_type = 0;
    mutable LowPointer<ClassBuilds> builds{};
    uint32_t line_start = 0, line_end = 0;
    RelativeList<RelativeText> interfaces;
    RelativeList<RelativeText> traits;
    RelativeList<TraitAliasDef> trait_aliases;
    RelativeList<TraitPrecedenceDef> trait_precedences;
    RelativeList<ConstantDef> constants;
    RelativeList<PropertyDef> properties;
    RelativeList<Relative<FunctionDef>> methods;
    RelativeList<AttributeDef> attributes;
};

/// A warning or deprecation from compiling, raised each time the unit loads.
struct DiagnosticDef {
    int32_t level = 0; ///< One of PHP's E_* values.
    uint32_t line = 0;
    RelativeText message;
};

struct Unit {
    uint32_t size = 0;                                    ///< Of the whole block, which starts here.
    mutable LowPointer<const FunctionBinding> bindings{}; ///< For each of `functions`, once all have been declared.
    int64_t halt_offset = -1;
    RelativeText path;
    Relative<FunctionDef> main;
    RelativeList<Relative<FunctionDef>> functions; ///< Declared when the unit loads.
    RelativeList<Relative<ClassDef>> classes;
    RelativeList<DiagnosticDef> diagnostics;
};

} // namespace zou
