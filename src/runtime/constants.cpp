// Global constants. The namespace of a name ignores case, and its last part does not.
#include "base/scope_exit.h"
#include "runtime/attributes.h"
#include "runtime/builtin_registry.h"
#include "runtime/executor.h"
#include "runtime/symbols.h"

#include <deque>
#include <unordered_map>

namespace zou {

namespace {

/// The script's constants, and the built-in ones that it has looked up.
struct Constants {
    std::deque<Constant> all;
    std::unordered_map<std::string_view, const Constant*> by_key;

    const Constant* add(std::string_view key, const Constant& constant) {
        return by_key[String::make(key).leak()->view()] = &all.emplace_back(constant);
    }
};
constexpr RequestLocal<Constants> constants;

std::string key_of(std::string_view name) {
    const size_t end = name.rfind('\\');
    if (end != std::string_view::npos) return to_lower(name.substr(0, end)).append(name.substr(end));
    for (const char* special : {"TRUE", "FALSE", "NULL"}) {
        if (equals_ignoring_case(name, special)) return special;
    }
    return std::string(name);
}

constexpr std::string_view halt_offset_name = "__COMPILER_HALT_OFFSET__";

/// Each file has its own.
const Constant* find_halt_offset() {
    const Frame* frame = current_user_frame();
    if (!frame || frame->function->def->unit->halt_offset < 0) return nullptr;
    const Unit& unit = *frame->function->def->unit;
    const std::string key = std::string(1, '\0').append(unit.path);
    const auto known = constants->by_key.find(key);
    if (known != constants->by_key.end()) return known->second;
    return constants->add(key, {intern(halt_offset_name), unit.halt_offset, false, true});
}

} // namespace

const Constant* find_constant(std::string_view name) {
    const auto& by_key = constants->by_key;
    if (const auto known = by_key.find(name); known != by_key.end()) return known->second;
    const std::string key = key_of(name);
    if (const auto known = by_key.find(key); known != by_key.end()) return known->second;
    if (const BuiltinConstant* builtin = find_constant_declaration(key)) {
        return constants->add(key, {intern(builtin->name), builtin->value().leak(), builtin->is_deprecated, true});
    }
    return name == halt_offset_name ? find_halt_offset() : nullptr;
}

Value find_fixed_builtin_constant(std::string_view name) {
    const BuiltinConstant* builtin = find_constant_declaration(name);
    return builtin && !builtin->compute && !builtin->is_deprecated ? builtin->value().leak() : Value::undef();
}

bool declare_constant(String* name, Value value, const Literal* attributes) {
    const std::string key = key_of(name->view());
    if (key == halt_offset_name || find_constant(key)) {
        const bool is_namespaced = key.find('\\') != std::string::npos;
        warning("Constant {} already defined, this will be an error in PHP 9", is_namespaced ? key : name->view());
        return false;
    }
    retain(name);
    const bool is_deprecated = attributes && find_attribute(attributes->attributes, "Deprecated");
    constants->add(key, {name, retained(value), is_deprecated, false, attributes, current_position().file});
    return true;
}

void for_each_user_constant(FunctionRef<void(const Constant&)> visit) {
    for (const Constant& constant : constants->all) {
        if (!constant.is_builtin) visit(constant);
    }
}

void report_deprecated_constant(const Constant& constant) {
    const std::string subject = fmt::format("Constant {}", constant.name->view());
    if (constant.is_builtin) {
        return report_deprecation(subject, find_constant_declaration(constant.name->view())->deprecation);
    }
    // The attribute's message may name the constant itself.
    bool& is_deprecated = const_cast<Constant&>(constant).is_deprecated;
    is_deprecated = false;
    const ScopeExit done([&is_deprecated] { is_deprecated = true; });
    report_deprecation(subject, constant.attributes->attributes, nullptr);
}

} // namespace zou
