// What the names in a file are sure to mean whenever its code runs.
#pragma once

#include "bytecode/unit.h"

#include <string>
#include <unordered_map>

namespace zou::optimizer {

class FileScope {
public:
    /// Built on first use, and kept for the process.
    static const FileScope& of(const Unit& unit);

    /// One that is declared when the file loads.
    const FunctionDef* find_function(std::string_view name) const;
    /// The class that `self` means in a function. Null in traits and closures, where it may be any.
    const ClassDef* self_of(const FunctionDef& function) const;
    /// One that is declared when the file loads, or `self`.
    const ClassDef* find_class(std::string_view name, const ClassDef* self) const;
    /// Whether every instance of the class `name` is one of `ancestor`, as far as the file and the built-ins show.
    bool is_subtype(std::string_view name, std::string_view ancestor, const ClassDef* self) const;

private:
    explicit FileScope(const Unit& unit);

    // By lower-case name.
    std::unordered_map<std::string, const FunctionDef*> functions_;
    std::unordered_map<std::string, const ClassDef*> classes_;
    std::unordered_map<const FunctionDef*, const ClassDef*> owners_;
};

/// The file's scope as one of its functions sees it.
struct Scope {
    explicit Scope(const FunctionDef& function)
        : file(FileScope::of(*function.unit)), self(file.self_of(function)),
          has_this(self && !(function.modifiers & modifier::is_static)) {}

    /// The class that an operand of the role `Class` names, if that is sure. `name` is its literal, if it has one.
    const ClassDef* class_of(OperandKind kind, uint32_t fetch, std::string_view name) const;

    const FileScope& file;
    const ClassDef* self;
    bool has_this; ///< `$this` is an instance of `self`.
};

// Members that the class itself declares.
const FunctionDef* find_method(const ClassDef& klass, std::string_view name);
const PropertyDef* find_property(const ClassDef& klass, std::string_view name);

} // namespace zou::optimizer
