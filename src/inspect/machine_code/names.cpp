#include "inspect/escaping.h"
#include "inspect/machine_code/compiled.h"
#include "inspect/symbols.h"
#include "runtime/builtin_declarations.h"
#include "vm/profile.h"

#include <fmt/core.h>

namespace zou::inspect {

namespace {

constexpr size_t longest_string = 32;

} // namespace

Names::Names(const Compiled& compiled) : block_numbers_(compiled.graph.blocks.size()) {
    const jit::Graph& graph = compiled.graph;
    for (uint32_t i = 0; i < graph.order.size(); ++i) block_numbers_[graph.order[i]] = i;
    for (const auto& [address, name] : jit::shared_code().names) add(address, std::string(name));
    for (const jit::Origin& origin : std::span(graph.notes.origins).subspan(1)) add_instruction(origin);
    for (const auto& [node, expectation] : graph.notes.expectations) {
        add_class(expectation.klass);
        add_function(expectation.function);
    }
}

void Names::add(const void* address, std::string name) {
    names_.try_emplace(reinterpret_cast<uintptr_t>(address), std::move(name));
}

void Names::add_function(const Function* function) {
    if (!function || !function->name || names_.contains(reinterpret_cast<uintptr_t>(function))) return;
    add(function, "function " + display_name(function));
    if (function->builtin) add(reinterpret_cast<void*>(function->entry), "built-in " + display_name(function));
    if (!function->builtin || !function->builtin->is_repeatable) return;
    add(function->builtin->target, "built-in " + display_name(function));
    if (const auto attempt = function->builtin->native->attempt) add(reinterpret_cast<const void*>(attempt), "attempt");
}

void Names::add_class(const Class* klass) {
    if (klass) add(klass, fmt::format("class {}", klass->display_name()));
}

void Names::add_literal(OperandKind kind, Operand operand, Role role) {
    if (kind != OperandKind::Const || role == Role::Jump) return;
    const Value value = literal_at(operand);
    if (value.is_array()) add(value.as_array(), "literal array");
    if (!value.is_string()) return;
    const std::string_view text = value.as_string()->view();
    add(value.as_string(), quoted(text.substr(0, longest_string)) + (text.size() > longest_string ? "..." : ""));
}

void Names::add_instruction(const jit::Origin& origin) {
    const Instruction& at = *origin.at;
    const std::string text = instruction_text({origin.function, &at});
    add_function(origin.function);
    add_class(origin.function->scope);
    add(&at, "instruction " + text.substr(0, text.find(' ')));
    add_literal(at.op1_kind, at.op1, describe(at.opcode).op1);
    add_literal(at.op2_kind, at.op2, describe(at.opcode).op2);
    if (describe(at.opcode).has(effect::has_data)) add_literal(at.data().op1_kind, at.data().op1, Role::Read);
    if (describe(at.opcode).extended == Role::Builtin) add_function(at.cached<Function>());
    if (at.opcode == Opcode::NEW || at.opcode == Opcode::INIT_STATIC_METHOD_CALL) {
        add_class(at.cached<MemberCache>()->klass);
        add_function(at.cached<MemberCache>()->method);
    }

    const Code& code = code_at(origin.function, &at);
    const Feedback& seen = code.profile->feedback[code.index_of(&at)];
    if (names_element(at.opcode) && seen.op1 & seen::record) return; // Some of its targets are shapes.
    for (uint8_t i = 0; i < std::min(seen.target_count, Feedback::max_targets); ++i)
        is_call(at.opcode) ? add_function(seen.target<Function>(i)) : add_class(seen.target<Class>(i));
}

std::string Names::of_address(uint64_t address) const {
    const auto found = names_.find(address);
    const std::string name = found != names_.end() ? found->second : symbol_name(address);
    return name.empty() ? name : "<" + name + ">";
}

} // namespace zou::inspect
