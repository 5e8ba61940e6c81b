// Global constants. The namespace of a name ignores case, and its last part does not.
#include "base/scope_exit.h"
#include "runtime/attributes.h"
#include "runtime/builtin_registry.h"
#include "runtime/executor.h"
#include "runtime/symbols.h"

#include <deque>
#include <vector>

namespace zou {

namespace {

/// The script's constants, and the built-in ones that it has looked up.
class Constants {
public:
    std::deque<Constant> all;

    const Constant* find(std::string_view key) const {
        const uint32_t hash = hash_bytes(key);
        for (uint32_t i = hash; const Entry& entry = index_[i & (index_.size() - 1)]; ++i)
            if (entry.hash == hash && entry.key->view() == key) return &all[entry.number];
        return nullptr;
    }

    const Constant* add(std::string_view key, const Constant& constant) {
        if (2 * all.size() >= index_.size()) {
            for (const Entry& entry : std::exchange(index_, std::vector<Entry>(2 * index_.size())))
                if (entry) enter(entry);
        }
        const String* kept = constant.name->view() == key ? constant.name : String::make(key).leak();
        enter({kept->hash(), static_cast<uint32_t>(all.size()), kept});
        return &all.emplace_back(constant);
    }

private:
    struct Entry {
        uint32_t hash, number;
        const String* key;
        explicit operator bool() const { return key != nullptr; }
    };

    void enter(const Entry& entry) {
        uint32_t i = entry.hash;
        while (index_[i & (index_.size() - 1)]) ++i;
        index_[i & (index_.size() - 1)] = entry;
    }

    std::vector<Entry> index_ = std::vector<Entry>(32); ///< Open-addressed, and at most half full.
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
    if (const Constant* known = constants->find(key)) return known;
    return constants->add(key, {intern(halt_offset_name), unit.halt_offset, false, true});
}

} // namespace

const Constant* find_constant(std::string_view name) {
    if (const Constant* known = constants->find(name)) return known;
    const std::string key = key_of(name);
    if (const Constant* known = key == name ? nullptr : constants->find(key)) return known;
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
