#include "inspect/opcode_reference.h"

#include "bytecode/opcode.h"

#include <fmt/core.h>

namespace zou::inspect {

namespace {

constexpr Opcode all_opcodes[] = {
#define OPCODE(name, ...) Opcode::name,
#include "bytecode/opcodes.def"
#undef OPCODE
};

std::string_view explain(Role role) {
    switch (role) {
    case Role::None: return "";
    case Role::Read: return "value";
    case Role::Peek: return "value, kept alive";
    case Role::Write: return "place to write";
    case Role::This: return "value, or $this";
    case Role::Key: return "key, or the next index";
    case Role::Method: return "name, or the constructor";
    case Role::Class: return "class";
    case Role::Argument: return "argument's name or position";
    case Role::Table: return "jump table";
    case Role::Jump: return "jump target";
    case Role::Number: return "number";
    case Role::Flags: return "flags";
    case Role::Operator: return "operator";
    case Role::CastTag: return "type";
    case Role::Types: return "set of types";
    case Role::DimPurpose: return "what the element is for";
    case Role::NullChain: return "kind of chain";
    case Role::FreeKind: return "whether a loop is left early";
    case Role::ArrayInit: return "size and flags";
    case Role::Binding: return "static variable and flags";
    case Role::Builtin: return "built-in function";
    case Role::ClassIndex: return "class of this file";
    case Role::Inclusion: return "kind of inclusion";
    }
    return "";
}

std::string explain_effects(const OpcodeInfo& info) {
    static constexpr std::pair<uint8_t, std::string_view> phrases[] = {{effect::throws, "may throw"},
                                                                       {effect::runs_user_code, "may run user code"},
                                                                       {effect::suspends, "suspends"},
                                                                       {effect::ends_block, "never falls through"},
                                                                       {effect::has_data, "OP_DATA follows"}};
    std::string list;
    for (const auto& [effect, phrase] : phrases)
        if (info.has(effect)) list.append(list.empty() ? "" : ", ").append(phrase);
    return list;
}

std::string table_cell(std::string_view text) {
    std::string cell = " ";
    for (const char c : text) {
        if (std::string_view("|*<>~[$\\").find(c) != std::string_view::npos) cell += '\\';
        cell += c;
    }
    return cell + (text.empty() ? "|" : " |");
}

} // namespace

std::vector<OpcodeExplanation> explain_opcodes() {
    std::vector<OpcodeExplanation> list;
    for (const Opcode opcode : all_opcodes) {
        const OpcodeInfo& info = describe(opcode);
        list.push_back({info.name, info.summary, explain(info.op1), explain(info.op2), explain(info.extended),
                        explain_effects(info)});
    }
    return list;
}

std::string opcode_reference() {
    std::string out = R"(# Opcodes

zou's opcodes are PHP 8.5's, by name and meaning. `zou --opcodes` makes this page from `src/bytecode/opcodes.def`.

An instruction has up to two operands, a number called `extended`, and a result. An operand is a literal such as
`int(1)`, a named variable such as `CV0($i)`, or a temporary: `T2` holds a plain value, and `V3` may also hold a
reference, the address of a value, or a class. Reading a temporary uses it up, unless it is "kept alive".

"May run user code" counts error handlers, destructors and magic methods as well as calls.

| Opcode | What it does | op1 | op2 | extended | Effects |
|---|---|---|---|---|---|
)";
    for (const OpcodeExplanation& opcode : explain_opcodes()) {
        out += fmt::format("| `{}` |", opcode.name);
        for (const std::string_view text : {opcode.summary, opcode.op1, opcode.op2, opcode.extended})
            out += table_cell(text);
        out += table_cell(opcode.effects) + "\n";
    }
    return out;
}

} // namespace zou::inspect
