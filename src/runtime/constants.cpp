// Global constants. The namespace of a name ignores case, and its last part does not.
#include "base/scope_exit.h"
#include "runtime/attributes.h"
#include "runtime/builtin_registry.h"
#include "runtime/executor.h"
#include "runtime/name_lookup.h"
#include "runtime/symbols.h"

#include <deque>
#include <vector>

namespace zou {

namespace {

/// The script's constants, and the built-in ones that it has looked up.
class Constants {
public:
    struct Keyed : Constant {
        const String* key;
    };
    std::deque<Keyed> all;

    /// What literals named when they were last asked for. A name that was free stays so until a constant is added.
    struct Line {
        const String* literal = nullptr;
        const Constant* constant = nullptr;
        size_t count = 0;
    } lines[64];

    const Constant* find(std::string_view key) const { return find(key, hash_bytes(key)); }
    const Constant* find(std::string_view key, uint32_t hash) const {
        for (uint32_t i = hash; const Entry& entry = index_[i & (index_.size() - 1)]; ++i)
            if (entry.hash == hash && all[entry.number].key->view() == key) return &all[entry.number];
        return nullptr;
    }

    const Constant* add(std::string_view key, const Constant& constant) {
        if (2 * all.size() >= index_.size()) {
            for (const Entry& entry : std::exchange(index_, std::vector<Entry>(2 * index_.size())))
                if (entry) enter(entry);
        }
        const String* kept = constant.name->data() == key.data() || constant.name->view() == key
                                 ? constant.name
                                 : String::make(key).leak();
        enter({kept->hash(), static_cast<uint32_t>(all.size())});
        return &all.emplace_back(Keyed{constant, kept});
    }

private:
    struct Entry {
        uint32_t hash, number;
        explicit operator bool() const { return hash != 0; }
    };

    void enter(const Entry& entry) {
        uint32_t i = entry.hash;
        while (index_[i & (index_.size() - 1)]) ++i;
        index_[i & (index_.size() - 1)] = entry;
    }

    std::vector<Entry> index_ = std::vector<Entry>(32); ///< Open-addressed, and at most half full.
};
constexpr RequestLocal<Constants> constants;

/// `name` itself, as a rule. Another key is kept in `storage`.
std::string_view key_of(std::string_view name, std::string& storage) {
    const size_t end = name.rfind('\\');
    if (end != std::string_view::npos) return storage = to_lower(name.substr(0, end)).append(name.substr(end));
    for (const std::string_view special : {"TRUE", "FALSE", "NULL"}) {
        if (name.size() == special.size() && equals_ignoring_case(name, special)) return special;
    }
    return name;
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
    std::string storage;
    const std::string_view key = key_of(name, storage);
    if (const Constant* known = key == name ? nullptr : constants->find(key)) return known;
    if (const BuiltinConstant* builtin = find_constant_declaration(key)) {
        return constants->add(key, {intern(builtin->name), builtin->value().leak(), builtin->is_deprecated, true});
    }
    return name == halt_offset_name ? find_halt_offset() : nullptr;
}

bool differs_by_file(const String* constant_name) { return constant_name->view().ends_with(halt_offset_name); }

const Constant* constant_named(const String* name) {
    Constants::Line& line = constants->lines[reinterpret_cast<uintptr_t>(name) / 16 % std::size(constants->lines)];
    if (line.literal != name || (!line.constant && line.count != constants->all.size())) {
        const Constant* constant = find_constant(unqualified(name->view()));
        if (!name->is_permanent() || differs_by_file(name)) return constant;
        line = {name, constant, constants->all.size()};
    }
    return line.constant;
}

Value find_fixed_builtin_constant(std::string_view name) {
    const BuiltinConstant* builtin = find_constant_declaration(name);
    return builtin && !builtin->compute && !builtin->is_deprecated ? builtin->value().leak() : Value::undef();
}

bool declare_constant(String* name, Value value, const Literal* attributes) {
    std::string storage;
    const std::string_view key = key_of(name->view(), storage);
    const uint32_t hash = key.data() == name->data() ? name->hash() : hash_bytes(key);
    if (key == halt_offset_name || constants->find(key, hash) || find_constant_declaration(key)) {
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
    // The only other one with no attribute is SID, which a session declares.
    if (!constant.attributes) return report_deprecation(subject, {"8.4", "as GET/POST sessions were deprecated"});
    // The attribute's message may name the constant itself.
    bool& is_deprecated = const_cast<Constant&>(constant).is_deprecated;
    is_deprecated = false;
    const ScopeExit done([&is_deprecated] { is_deprecated = true; });
    report_deprecation(subject, constant.attributes->attributes, nullptr);
}

} // namespace zou
