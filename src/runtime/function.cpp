#include "runtime/function.h"

#include "base/permanent.h"
#include "runtime/class.h"
#include "runtime/executor.h"

#include <unordered_map>

namespace zou {

Function* Function::make(const FunctionDef& def, Class* scope) {
    auto* function = make_permanent<Function>();
    function->entry = enter_for_first_time;
    function->name = intern(def.name);
    function->scope = scope;
    function->modifiers = def.modifiers;
    function->required_parameters = def.required_parameters;
    function->return_type = Type::from_def(def.return_type, scope);
    function->def = &def;

    const std::span<Parameter> parameters = make_permanent_array<Parameter>(def.parameters.size());
    for (uint32_t i = 0; i < parameters.size(); ++i) {
        const ParameterDef& written = def.parameters[i];
        parameters[i] = {intern(written.name), written.modifiers, Type::from_def(written.type, scope)};
        if (!parameters[i].is(modifier::by_reference)) continue;
        function->reference_mask |= (parameters[i].is(modifier::variadic) ? ~uint64_t{0} : 1) << (i < 63 ? i : 63);
    }
    function->parameters = parameters;
    return function;
}

Function* Function::shared(const FunctionDef& def, Class* scope) {
    if (!def.first_shared) def.first_shared = make(def, scope);
    if (def.first_shared->scope == scope) return def.first_shared;

    using Identity = std::pair<const FunctionDef*, const Class*>;
    struct Hash {
        size_t operator()(Identity identity) const noexcept {
            return reinterpret_cast<uintptr_t>(identity.first) * 31 + reinterpret_cast<uintptr_t>(identity.second);
        }
    };
    [[clang::no_destroy]] static std::unordered_map<Identity, Function*, Hash> functions;
    Function*& function = functions[{&def, scope}];
    if (!function) function = make(def, scope);
    return function;
}

std::string Function::qualified_name() const {
    return scope ? fmt::format("{}::{}", scope->display_name(), name->data()) : name->data();
}

} // namespace zou
