// The signatures that magic methods must have.
#include "compiler/class_compiler.h"

namespace zou::compiler {

namespace {

using namespace type_mask;

struct MagicSignature {
    static constexpr int any_count = -1;
    static constexpr TypeMask any_type = ~0u, no_type = 0;

    std::string_view name;
    int parameter_count;
    TypeMask return_type;
    TypeMask parameter_types[2] = {};
    bool is_static = false;
    bool must_be_public = true;
};

constexpr MagicSignature signatures[] = {
    {"__construct", MagicSignature::any_count, MagicSignature::no_type, {}, false, false},
    {"__destruct", 0, MagicSignature::no_type, {}, false, false},
    {"__clone", 0, void_type, {}, false, false},
    {"__get", 1, MagicSignature::any_type, {string}},
    {"__set", 2, void_type, {string}},
    {"__unset", 1, void_type, {string}},
    {"__isset", 1, boolean, {string}},
    {"__call", 2, MagicSignature::any_type, {string, array}},
    {"__callStatic", 2, MagicSignature::any_type, {string, array}, true},
    {"__toString", 0, string},
    {"__debugInfo", 0, array | null},
    {"__serialize", 0, array},
    {"__unserialize", 1, void_type, {array}},
    {"__set_state", 1, object, {array}, true},
    {"__invoke", MagicSignature::any_count, MagicSignature::any_type},
    {"__sleep", 0, array},
    {"__wakeup", 0, void_type},
};

bool fits_return_type(const DeclaredType& declared, TypeMask allowed) {
    if (declared.has(never)) return true;
    if (allowed & boolean) allowed |= only_false | only_true;
    if (allowed & object) allowed |= late_static;
    return !(declared.mask & ~allowed) && (declared.classes.empty() || (allowed & object));
}

} // namespace

void ClassCompiler::check_magic_method(const FunctionDef& method, const DeclaredType& return_type) const {
    if (!method.name.view().starts_with("__")) return;
    const MagicSignature* signature = std::begin(signatures);
    while (signature != std::end(signatures) && !equals_ignoring_case(signature->name, method.name)) ++signature;
    if (signature == std::end(signatures)) return;

    const std::string full_name = fmt::format("{}::{}", shown_name(), method.name.view());
    const auto has = [&](Modifiers modifier) { return (method.modifiers & modifier) != 0; };
    if (const int count = signature->parameter_count; count != MagicSignature::any_count) {
        if (static_cast<int>(method.parameters.size()) - has(modifier::variadic) != count) {
            if (count == 0) fail("Method {}() cannot take arguments", full_name);
            fail("Method {}() must take exactly {} argument{}", full_name, count, count == 1 ? "" : "s");
        }
        for (const ParameterDef& parameter : method.parameters)
            if (parameter.modifiers & modifier::by_reference)
                fail("Method {}() cannot take arguments by reference", full_name);
    }
    if (has(modifier::is_static) != signature->is_static)
        fail("Method {}() {} be static", full_name, signature->is_static ? "must" : "cannot");
    if (signature->must_be_public && !has(modifier::is_public))
        source_.report(syntax::Diagnostic::Level::Warning, "The magic method {}() must have public visibility",
                       full_name);

    for (uint32_t i = 0; i < 2 && signature->parameter_types[i]; ++i) {
        const TypeDef& declared = method.parameters[i].type;
        const TypeMask wanted = signature->parameter_types[i];
        if (declared.is_present() && !(declared.mask & (wanted == array ? array | iterable : wanted)))
            fail("{}(): Parameter #{} (${}) must be of type {} when declared", full_name, i + 1,
                 method.parameters[i].name.view(), DeclaredType{wanted}.to_string());
    }
    const TypeMask allowed = signature->return_type;
    if (has(modifier::no_discard) && (allowed == MagicSignature::no_type || allowed == void_type))
        fail("Method {} cannot be #[\\NoDiscard]", full_name);
    if (!return_type.is_present()) return;
    if (allowed == MagicSignature::no_type) fail("Method {}() cannot declare a return type", full_name);
    if (!fits_return_type(return_type, allowed))
        fail("{}(): Return type must be {} when declared", full_name, DeclaredType{allowed}.to_string());
}

} // namespace zou::compiler
