#include "jit/notes.h"

#include "jit/builder/state.h"
#include "runtime/function.h"

#include <algorithm>
#include <fmt/core.h>

namespace zou::jit {

namespace {

std::string types_text(TypeMask mask) {
    static constexpr std::pair<TypeMask, std::string_view> names[] = {
        {types::mixed, "a plain value"}, {types::boolean, "bool"},  {types::only_false, "false"},
        {types::only_true, "true"},      {types::integer, "int"},   {types::floating, "float"},
        {types::string, "string"},       {types::array, "array"},   {types::object, "object"},
        {types::resource, "resource"},   {types::null, "null"},     {types::reference, "a reference"},
        {types::indirect, "a variable"}, {types::undef, "no value"}};
    std::string text;
    for (const auto& [some, name] : names) {
        if (!types::within(some, mask)) continue;
        mask &= ~some;
        text.append(text.empty() ? "" : " or ").append(name);
    }
    return text;
}

std::string wanted_text(TypeMask mask) {
    const TypeMask refused = types::mixed & ~mask;
    return refused && std::popcount(refused) <= 2 ? "anything but " + types_text(refused) : types_text(mask);
}

/// The name of an anonymous class goes on after a NUL.
std::string class_text(const Class* klass) { return fmt::format("class {}", klass->name->view().data()); }

std::string function_text(const Function* function) { return function->qualified_name() + "()"; }

} // namespace

std::string Expectation::text() const {
    if (words) return words;
    if (klass) return class_text(klass);
    if (function) return function_text(function);
    return variable.empty() ? wanted_text(types) : fmt::format("${} to be {}", variable, wanted_text(types));
}

std::string Expectation::text_of_witness(uint64_t word) const {
    switch (witness) {
    case Witness::Nothing: break;
    case Witness::Number: return std::to_string(static_cast<int64_t>(word));
    case Witness::Tag: return types_text(types::of(static_cast<Tag>(word)));
    case Witness::Class: return word ? class_text(reinterpret_cast<const Class*>(word)) : "no class";
    case Witness::Function: return function_text(reinterpret_cast<const Function*>(word));
    }
    return {};
}

std::vector<uint32_t> Notes::origins_of_nodes(size_t node_count) const {
    std::vector<uint32_t> numbers;
    numbers.reserve(node_count);
    for (uint32_t i = 0; i < origins.size(); ++i)
        numbers.resize(i + 1 < origins.size() ? origins[i + 1].first_node : node_count, i);
    return numbers;
}

const Expectation* Notes::expectation_of(uint32_t node) const {
    const auto found = std::ranges::lower_bound(expectations, node, {}, [](const auto& each) { return each.first; });
    return found != expectations.end() && found->first == node ? &found->second : nullptr;
}

} // namespace zou::jit
