// The declarations that the linker gathered, indexed by name on first use.
#include "base/permanent.h"
#include "runtime/builtin_registry.h"
#include "runtime/exchange.h"

extern "C" const zou::BuiltinTables __start_zou_builtins[], __stop_zou_builtins[];

namespace zou {

namespace {

bool has_name(const BuiltinConstant& constant, std::string_view name) { return name == constant.name; }
bool has_name(const auto& declaration, std::string_view name) { return equals_ignoring_case(declaration.name(), name); }

/// An open-addressed table of the declarations of one kind.
template <class Declaration, std::span<const Declaration> BuiltinTables::* list> class Index {
public:
    const Declaration* find(std::string_view name) {
        if (!entries_) build();
        const uint32_t hash = hash_builtin_name(name);
        for (uint32_t i = hash; entries_[i & mask_]; ++i) {
            const Declaration* candidate = entries_[i & mask_];
            if (candidate->hash == hash && has_name(*candidate, name)) return candidate;
        }
        return nullptr;
    }

private:
    void build() {
        size_t count = 0;
        for (const BuiltinTables& tables : builtin_tables()) count += (tables.*list).size();
        mask_ = static_cast<uint32_t>(std::bit_ceil(count + count / 2 + 1) - 1);
        entries_ = static_cast<Entry*>(allocate_permanent((size_t{mask_} + 1) * sizeof(Entry)));
        for (const BuiltinTables& tables : builtin_tables()) {
            for (const Declaration& declaration : tables.*list) {
                uint32_t i = declaration.hash;
                while (entries_[i & mask_]) ++i;
                entries_[i & mask_] = &declaration;
            }
        }
    }

    using Entry = LowPointer<const Declaration>;

    Entry* entries_ = nullptr;
    uint32_t mask_ = 0;
};

constinit Index<BuiltinFunction, &BuiltinTables::functions> functions;
constinit Index<BuiltinClass, &BuiltinTables::classes> classes;
constinit Index<BuiltinConstant, &BuiltinTables::constants> constants;

template <class Declaration>
std::string_view extension_with(const Declaration* declaration, std::span<const Declaration> BuiltinTables::* list) {
    for (const BuiltinTables& tables : builtin_tables()) {
        for (const Declaration& candidate : tables.*list) {
            if (&candidate == declaration) return tables.extension;
        }
    }
    return {};
}

} // namespace

std::span<const BuiltinTables> builtin_tables() { return {__start_zou_builtins, __stop_zou_builtins}; }

const BuiltinFunction* find_function_declaration(std::string_view name) { return functions.find(name); }
const BuiltinClass* find_class_declaration(std::string_view name) { return classes.find(name); }
const BuiltinConstant* find_constant_declaration(std::string_view name) {
    const BuiltinConstant* found = constants.find(name);
    return found && found->compute && !is_offered_by_interface(name) ? nullptr : found;
}

std::string_view extension_of(const Function* function) {
    if (function->scope && function->scope->builtin) return extension_of(*function->scope->builtin);
    return extension_with(find_function_declaration(function->name->view()), &BuiltinTables::functions);
}

std::string_view extension_of(const BuiltinClass& declaration) {
    return extension_with(&declaration, &BuiltinTables::classes);
}

Owned BuiltinConstant::value() const {
    if (compute) return compute();
    return text ? Value(intern(text)) : Value(static_cast<Tag>(tag), bits);
}

} // namespace zou
