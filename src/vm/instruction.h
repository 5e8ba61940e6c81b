// What the interpreter runs: one `Instruction` for each opcode, with operands turned into addresses.
#pragma once

#include "bytecode/opcode.h"
#include "runtime/class.h"
#include "runtime/frame.h"

#include <type_traits>

namespace zou {

/// Runs an instruction, and then the rest of the function by tail calls.
using Handler = Entry;

/// The permanent address of a literal, the offset of a slot from the frame, the address of a jump's target, or a
/// number. A temporary that is only peeked at has the kind `Cv`, and a `Var` that is sure to be plain the kind `Tmp`.
using Operand = uint32_t;

/// A class named by a literal. The operand is the address of `name`.
struct ClassOperand {
    Value name;
    Class** slot;
};

/// What the last class seen at a site resolved to.
struct MemberCache {
    LowPointer<Class> klass;
    uint32_t offset;   ///< Of a property's slot, from the object.
    TypeMask accepted; ///< The tags that may be stored in that slot without a check.
    union {
        LowPointer<const Property> property;
        LowPointer<Function> method;
        LowPointer<Value> cell; ///< Of a class constant.
    };

    Value& slot_in(Object* object) const {
        return *reinterpret_cast<Value*>(reinterpret_cast<std::byte*>(object) + offset);
    }
};

/// The two things that an unqualified name of a function may mean in a namespace. Null until the site first runs.
struct NamespacedName {
    LowPointer<Function*> qualified, global;

    /// What a site means for the rest of the request, if it has to choose now. It may be null.
    Function* bind() const { return !qualified ? nullptr : *qualified ? *qualified : *global; }
};

/// The `extended` field of DO_FCALL and its kin, and of the SEND opcodes.
namespace call_flag {
constexpr uint32_t has_holder = 1;
/// Some arguments are unpacked or named, so all are collected in an array in the first argument's slot.
constexpr uint32_t collects_arguments = 2;
constexpr uint32_t wants_reference = 4; ///< A returned reference stays one.
} // namespace call_flag

/// How far ahead a test goes on, past the instructions that only pass its outcome along. Zero if that must be stored.
struct Exits {
    uint16_t if_false, if_true;

    explicit operator bool() const { return if_true != 0; }
};

struct Instruction {
    LowPointer<std::remove_pointer_t<Handler>> handler;
    Operand op1, op2, result;
    uint32_t extended;
    union {
        /// In the opcodes of a call, the offset of the callee's frame. It lies inside the caller's, so that arguments
        /// are sent straight to their place: a SEND's result is the argument's slot. DO_FCALL has `call_info` in `op2`.
        uint32_t callee;
        Exits exits; ///< Of a test.
    };
    union {
        uint32_t cache;            ///< The address of a `MemberCache`, a request slot or a function.
        mutable int32_t countdown; ///< On a backward jump: turns until the next look at its heat.
    };
    Opcode opcode;
    OperandKind op1_kind, op2_kind, result_kind;

    template <class T> T* cached() const { return reinterpret_cast<T*>(uintptr_t{cache}); }
    const Instruction& data() const { return this[1]; }
    bool has_result() const { return result_kind != OperandKind::Unused; }
    /// Whether it consumes this plain temporary as its first operand.
    bool takes(Operand temporary) const { return op1_kind == OperandKind::Tmp && op1 == temporary; }
    /// Where the instruction may jump, or null. Of a jump table, the default.
    const Instruction* jump_target() const;
};
static_assert(sizeof(Instruction) == 32);

template <class T> Operand address_operand(T* address) {
    return static_cast<Operand>(reinterpret_cast<uintptr_t>(address));
}
ZOU_INLINE Value& literal_at(Operand operand) { return *reinterpret_cast<Value*>(uintptr_t{operand}); }
ZOU_INLINE const ClassOperand& class_operand_at(Operand operand) {
    return *reinterpret_cast<const ClassOperand*>(uintptr_t{operand});
}
ZOU_INLINE NamespacedName& namespaced_name_at(const Instruction* at) {
    return *reinterpret_cast<NamespacedName*>(uintptr_t{at->op1});
}
ZOU_INLINE const Instruction* instruction_at(Operand operand) {
    return reinterpret_cast<const Instruction*>(uintptr_t{operand});
}
ZOU_INLINE Value& slot_at(Frame* frame, Operand operand) {
    return *reinterpret_cast<Value*>(reinterpret_cast<std::byte*>(frame) + operand);
}
ZOU_INLINE Frame* frame_at(Frame* frame, uint32_t offset) {
    return reinterpret_cast<Frame*>(reinterpret_cast<std::byte*>(frame) + offset);
}
ZOU_INLINE Value& cell_of(Frame* frame, OperandKind kind, Operand operand) {
    return kind == OperandKind::Const ? literal_at(operand) : slot_at(frame, operand);
}

constexpr Operand slot_operand(uint32_t index) { return sizeof(Frame) + index * sizeof(Value); }
constexpr uint32_t slot_index(Operand operand) { return (operand - sizeof(Frame)) / sizeof(Value); }

/// `Frame::at` of a frame whose variables are being released. Backtraces leave it out.
extern const Instruction leaving_frame;

/// A temporary that holds a class.
inline Value class_value(Class* klass) { return static_cast<int64_t>(reinterpret_cast<uintptr_t>(klass)); }
inline Class* class_in(Value value) { return reinterpret_cast<Class*>(value.bits); }

} // namespace zou
