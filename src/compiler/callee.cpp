#include "compiler/callee.h"

#include "runtime/function.h"
#include "value/string.h"

namespace zou::compiler {

bool Callee::may_complain() const {
    return ((user ? user->modifiers : builtin->modifiers) & (modifier::deprecated | modifier::no_discard)) != 0;
}

Passing Callee::passing(uint32_t index) const {
    if (!*this) return Passing::Unknown;
    Modifiers modifiers = 0;
    if (builtin) {
        if (const Parameter* parameter = builtin->parameter_for(index)) modifiers = parameter->modifiers;
    } else if (index < user->parameters.size() || (user->modifiers & modifier::variadic)) {
        modifiers = user->parameters[std::min(index, user->parameters.size() - 1)].modifiers;
    }
    if (modifiers & modifier::prefers_reference) return Passing::PreferablyReference;
    return modifiers & modifier::by_reference ? Passing::Reference : Passing::Value;
}

std::optional<uint32_t> Callee::index_of(std::string_view parameter) const {
    if (!*this) return std::nullopt;
    const uint32_t count = builtin ? builtin->fixed_parameter_count()
                                   : user->parameters.size() - ((user->modifiers & modifier::variadic) != 0);
    for (uint32_t i = 0; i < count; ++i)
        if (parameter == (builtin ? builtin->parameters[i].name->view() : user->parameters[i].name.view())) return i;
    return std::nullopt;
}

} // namespace zou::compiler
