#include "compiler/source.h"

#include <algorithm>

namespace zou::compiler {

using namespace syntax;

uint32_t class_fetch_of(std::string_view name) {
    if (name.size() != 4 && name.size() != 6) return class_fetch::by_name;
    for (const uint32_t fetch : {class_fetch::self, class_fetch::parent, class_fetch::late_static})
        if (equals_ignoring_case(name, class_fetch_keyword(fetch))) return fetch;
    return class_fetch::by_name;
}

uint32_t class_fetch_of(const Node& name) {
    if (name.is_string()) return class_fetch_of(name.string());
    return name.token == T_NAME_FULLY_QUALIFIED ? class_fetch::by_name : class_fetch_of(name.text);
}

std::string_view class_fetch_keyword(uint32_t fetch) {
    return fetch == class_fetch::self ? "self" : fetch == class_fetch::parent ? "parent" : "static";
}

bool is_reserved_class_name(std::string_view name) {
    static constexpr std::string_view reserved[] = {"array",    "bool",   "callable", "false", "float",  "int",
                                                    "iterable", "mixed",  "never",    "null",  "object", "parent",
                                                    "self",     "static", "string",   "true",  "void"};
    name = last_name(name);
    return std::any_of(std::begin(reserved), std::end(reserved), [&](std::string_view word) {
        return word.size() == name.size() && equals_ignoring_case(word, name);
    });
}

bool is_superglobal(std::string_view variable) {
    static constexpr std::string_view names[] = {"GLOBALS", "_GET",   "_POST",    "_COOKIE", "_SERVER",
                                                 "_ENV",    "_FILES", "_REQUEST", "_SESSION"};
    return variable.size() > 3 && (variable[0] == '_' || variable[0] == 'G') &&
           std::find(std::begin(names), std::end(names), variable) != std::end(names);
}

void Names::enter_namespace(std::string_view name) {
    namespace_ = name;
    for (Table& each : tables_) each = {};
}

std::string_view Names::key(TokenKind kind, std::string_view name) const {
    return kind == T_CONST ? name : source_.tree.lower(name);
}

std::string_view Names::find_import(TokenKind kind, std::string_view alias) {
    const auto& imports = table(kind).imports;
    if (imports.empty()) return {};
    const auto found = imports.find(key(kind, alias));
    return found == imports.end() ? std::string_view() : found->second;
}

bool Names::has_class_import(std::string_view alias) const { return tables_[0].imports.contains(key(T_CLASS, alias)); }

std::string_view Names::in_namespace(std::string_view name) const {
    return namespace_.empty() ? name : source_.tree.join({namespace_, "\\", name});
}

void Names::import(const Node& import) {
    const TokenKind kind = import.token;
    const std::string_view target = import.text, alias = import.part(0) ? import.part(0)->text : last_name(target);
    if (!import.part(0) && alias == target && namespace_.empty())
        source_.report(Diagnostic::Level::Warning, "The use statement with non-compound name '{}' has no effect",
                       alias);
    if (kind == T_CLASS && is_reserved_class_name(alias))
        source_.fail("Cannot use {} as {} because '{}' is a special class name", target, alias, alias);

    const std::string_view alias_key = key(kind, alias);
    const bool hides_declaration =
        table(kind).declared.contains(alias_key) && !equals_ignoring_case(target, in_namespace(alias));
    if (hides_declaration || !table(kind).imports.emplace(alias_key, target).second)
        source_.fail("Cannot use{} {} as {} because the name is already in use",
                     kind == T_CLASS   ? ""
                     : kind == T_CONST ? " const"
                                       : " function",
                     target, alias);
}

std::string_view Names::declare(TokenKind kind, std::string_view name) {
    const std::string_view full = in_namespace(name), imported = find_import(kind, name);
    if (!imported.empty() && key(kind, imported) != key(kind, full)) {
        if (kind == T_CONST) source_.fail("Cannot declare const {} because the name is already in use", full);
        source_.fail("Cannot redeclare {} {}{} (previously declared as local import)", spelling(kind), full,
                     kind == T_FUNCTION ? "()" : "");
    }
    table(kind).declared.insert(key(kind, name));
    return full;
}

std::string_view Names::resolve_qualified(const Node& name) {
    if (name.token == T_NAME_FULLY_QUALIFIED) return name.text;
    if (name.token == T_NAME_QUALIFIED) {
        const size_t separator = name.text.find('\\');
        const std::string_view imported = find_import(T_CLASS, name.text.substr(0, separator));
        if (!imported.empty()) return source_.tree.join({imported, name.text.substr(separator)});
    }
    return in_namespace(name.text);
}

std::string_view Names::resolve_class(const Node& name) {
    if (name.is(Kind::Literal)) {
        if (!name.is_string()) source_.fail("Illegal class name");
        if (!name.string().starts_with('\\')) return name.string();
        if (class_fetch_of(name.string().substr(1))) source_.fail("'{}' is an invalid class name", name.string());
        return name.string().substr(1);
    }
    if (class_fetch_of(name.text) != class_fetch::by_name) {
        if (name.token == T_STRING) return name.text;
        source_.fail("'{}\\{}' is an invalid class name", name.token == T_NAME_RELATIVE ? "namespace" : "", name.text);
    }
    const std::string_view imported = name.token == T_STRING ? find_import(T_CLASS, name.text) : std::string_view();
    return imported.empty() ? resolve_qualified(name) : imported;
}

std::string_view Names::resolve_plain_class(const Node& name, std::string_view role) {
    if (class_fetch_of(name)) source_.fail("Cannot use \"{}\" as {}, as it is reserved", name.text, role);
    return resolve_class(name);
}

ResolvedName Names::resolve_function_or_constant(TokenKind kind, const Node& name) {
    if (name.token != T_STRING) return {resolve_qualified(name), false};
    const std::string_view imported = find_import(kind, name.text);
    if (!imported.empty()) return {imported, false};
    return {in_namespace(name.text), !namespace_.empty()};
}

} // namespace zou::compiler
