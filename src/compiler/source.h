// What the compilers of one source's functions and classes share.
#pragma once

#include "compiler/compiler.h"
#include "compiler/names.h"
#include "compiler/unit_writer.h"
#include "syntax/diagnostics.h"

#include <fmt/core.h>

namespace zou::compiler {

class ClassCompiler;

struct Source {
    std::string_view path;
    const CompileSettings& settings;
    syntax::Tree tree;
    UnitWriter writer;
    Names names{*this};
    std::vector<syntax::Diagnostic> diagnostics;

    const Node* statements = nullptr;
    uint32_t line = 1;              ///< Of what is being compiled: opcodes and errors take it.
    ClassCompiler* klass = nullptr; ///< The class that the code being compiled is in.
    bool strict_types = false;
    int64_t ticks = 0;
    uint32_t next_anonymous_class = settings.first_anonymous_class;
    enum class Namespaces : uint8_t { None, Unbraced, InsideBraces, OutsideBraces } namespaces = Namespaces::None;

    std::vector<const FunctionDef*> functions;
    std::vector<const ClassDef*> classes;
    /// What is declared as soon as the unit loads, by lower-case name.
    std::unordered_map<std::string_view, const FunctionDef*> hoisted_functions;
    std::unordered_set<std::string_view> hoisted_classes;

    template <class... A> [[noreturn]] void fail(fmt::format_string<A...> format, A&&... args) const {
        fail_formatted(format, fmt::make_format_args(args...));
    }
    template <class... A> void report(syntax::Diagnostic::Level level, fmt::format_string<A...> format, A&&... args) {
        report_formatted(level, format, fmt::make_format_args(args...));
    }
    template <class... A> void warn(fmt::format_string<A...> format, A&&... args) {
        report_formatted(syntax::Diagnostic::Level::CompileWarning, format, fmt::make_format_args(args...));
    }
    template <class... A> void deprecate(fmt::format_string<A...> format, A&&... args) {
        report_formatted(syntax::Diagnostic::Level::Deprecated, format, fmt::make_format_args(args...));
    }

    [[noreturn]] ZOU_COLD void fail_formatted(fmt::string_view format, fmt::format_args args) const;
    ZOU_COLD void report_formatted(syntax::Diagnostic::Level level, fmt::string_view format, fmt::format_args args);
};

/// A class name as messages show it: that of an anonymous class ends at its NUL.
constexpr std::string_view shown(std::string_view name) { return name.substr(0, name.find('\0')); }

/// The flags for modifier keywords.
Modifiers to_modifiers(syntax::ModifierSet keywords);
/// The same, but public unless they say otherwise.
Modifiers to_member_modifiers(syntax::ModifierSet keywords);

} // namespace zou::compiler
