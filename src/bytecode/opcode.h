// One instruction, and what the opcode table says about it.
#pragma once

#include <cstdint>
#include <string_view>

namespace zou {

enum class Opcode : uint8_t {
#define OPCODE(name, op1, op2, extended, effects, summary) name,
#include "bytecode/opcodes.def"
#undef OPCODE
};

/// How an opcode uses `op1`, `op2` or `extended`. Jumps are absolute instruction numbers.
enum class Role : uint8_t {
    None,
    Read,     ///< A value. A temporary is consumed.
    Peek,     ///< A value. A temporary stays alive.
    Write,    ///< A place that may be changed or made a reference. A temporary is consumed.
    This,     ///< A value, or `$this` if unused.
    Key,      ///< A value, or the next index if unused.
    Method,   ///< A value, or the constructor if unused.
    Class,    ///< A literal name, a fetched class, or if unused a `ClassFetch`.
    Argument, ///< A literal name, or if unused a position from 1.
    Table,    ///< A literal array from case values to jump targets.
    Jump,
    Number,
    Flags,      ///< `op_flag` bits; in `op1` of FETCH_CLASS, a `ClassFetch`.
    Operator,   ///< The `Opcode` of a binary operator.
    CastTag,    ///< The `Tag` to convert to.
    Types,      ///< A `TypeMask`.
    DimPurpose, ///< A `DimPurpose`.
    NullChain,  ///< A `NullChain`, and `op_flag::quiet`.
    FreeKind,   ///< `op_flag::free_on_return`, or nothing.
    ArrayInit,  ///< `op_flag::by_reference` and `op_flag::not_packed`, and the size from `op_flag::index_shift` up.
    Binding,    ///< `op_flag::by_reference`, `implicit` and `captured`; an index in `statics` from `index_shift` up.
    Builtin,    ///< The number of the literal that names the function.
    ClassIndex, ///< An index in the unit's classes.
    Inclusion,  ///< An `Inclusion`.
};

namespace effect {
constexpr uint8_t throws = 1;
constexpr uint8_t runs_user_code = 2; ///< Through a call, a magic method, a destructor or an error handler.
constexpr uint8_t ends_block = 4;     ///< Control never reaches the next instruction from here.
constexpr uint8_t has_data = 8;       ///< An OP_DATA follows.
constexpr uint8_t suspends = 16;
} // namespace effect

struct OpcodeInfo {
    std::string_view name;
    Role op1, op2, extended;
    uint8_t effects;
    std::string_view summary;

    bool has(uint8_t effect) const { return (effects & effect) != 0; }
};

const OpcodeInfo& describe(Opcode opcode);

namespace op_flag {
constexpr uint32_t by_reference = 1;     ///< Array elements, bindings; FETCH_OBJ_W and its kin about to be referenced.
constexpr uint32_t dim_write = 2;        ///< FETCH_OBJ_W and its kin, about to be written as an array.
constexpr uint32_t not_packed = 2;       ///< INIT_ARRAY
constexpr uint32_t implicit = 2;         ///< Captured by an arrow function: an undefined variable is no mistake.
constexpr uint32_t captured = 4;         ///< BIND_STATIC of a variable listed in `use`.
constexpr uint32_t is_empty = 1;         ///< ISSET_ISEMPTY_*
constexpr uint32_t global = 2;           ///< A variable by name is in the global scope.
constexpr uint32_t keep_name = 4;        ///< FETCH_W for `global $$name`: op1 is not consumed.
constexpr uint32_t quiet = 4;            ///< JMP_NULL does not warn about an undefined variable.
constexpr uint32_t returns_function = 1; ///< What is to be referenced is a call's result.
constexpr uint32_t returns_value = 2;    ///< What is to be referenced is no variable at all.
constexpr uint32_t last_catch = 1;
constexpr uint32_t in_expression = 1;  ///< THROW is an operand, not a statement.
constexpr uint32_t free_on_return = 1; ///< An early release on the way out of a loop; the live range goes on.
constexpr uint32_t unqualified = 1;    ///< FETCH_CONSTANT falls back on the global constant of the last name.
constexpr uint32_t index_shift = 3;
} // namespace op_flag

/// Which class an unused class operand means, plus modifiers.
namespace class_fetch {
constexpr uint32_t by_name = 0, self = 1, parent = 2, late_static = 3, kind_mask = 3;
constexpr uint32_t no_autoload = 4, silent = 8, exception = 16;
} // namespace class_fetch

/// What the result of a write fetch is for; it chooses the error when the container is a string.
enum class DimPurpose : uint32_t { Reference, Dim, Property, IncrementDecrement };
enum class NullChain : uint32_t { Expression, Isset, Empty };
enum class Inclusion : uint32_t { Eval, Include, IncludeOnce, Require, RequireOnce };

enum class OperandKind : uint8_t {
    Unused,
    Const, ///< An index in the function's literals.
    Tmp,   ///< A temporary that holds a plain value. Temporaries of both kinds are numbered together, from 0.
    Var,   ///< A temporary that may also hold a reference, the address of a value, or a class.
    Cv,    ///< A named variable.
};

struct Op {
    Opcode opcode = Opcode::NOP;
    OperandKind op1_kind = OperandKind::Unused;
    OperandKind op2_kind = OperandKind::Unused;
    OperandKind result_kind = OperandKind::Unused;
    uint32_t op1 = 0;
    uint32_t op2 = 0;
    uint32_t result = 0;
    uint32_t extended = 0;
    uint32_t line = 0;
};

constexpr bool is_temporary(OperandKind kind) { return kind == OperandKind::Tmp || kind == OperandKind::Var; }

/// Whether the opcode is one of a run in the table.
constexpr bool is_between(Opcode opcode, Opcode first, Opcode last) { return opcode >= first && opcode <= last; }
constexpr bool starts_call(Opcode opcode) { return is_between(opcode, Opcode::INIT_FCALL, Opcode::NEW); }
constexpr bool sends_argument(Opcode opcode) {
    return is_between(opcode, Opcode::SEND_VAL, Opcode::SEND_UNPACK) && opcode != Opcode::CHECK_FUNC_ARG;
}
constexpr bool is_call(Opcode opcode) { return is_between(opcode, Opcode::DO_FCALL, Opcode::DO_FCALL_BY_NAME); }
constexpr bool ends_call(Opcode opcode) { return is_call(opcode) || opcode == Opcode::CALLABLE_CONVERT; }
constexpr bool is_frameless_call(Opcode opcode) {
    return is_between(opcode, Opcode::FRAMELESS_ICALL_0, Opcode::FRAMELESS_ICALL_3);
}
/// Whether the result is an operand too, which the opcode changes in place.
constexpr bool adds_to_result(Opcode opcode) {
    return opcode == Opcode::ADD_ARRAY_ELEMENT || opcode == Opcode::ADD_ARRAY_UNPACK;
}
/// Whether op2 is where the opcode puts a value.
constexpr bool fetches_next(Opcode opcode) { return opcode == Opcode::FE_FETCH_R || opcode == Opcode::FE_FETCH_RW; }
/// Whether the result is the address of a value, or may be a reference that matters.
bool gives_place(Opcode opcode);

using JumpField = uint32_t Op::*;
/// The field that holds the target of `op`, or null. Of a jump table, the default.
JumpField jump_field(const Op& op);

} // namespace zou
