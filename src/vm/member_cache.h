// Remembering what a property or method name resolves to for a class, at each site that names one.
#pragma once

#include "vm/instruction.h"

namespace zou {

/// Whether the property opcode `at` changes the property.
bool writes_property(const Instruction* at);

/// Fills `cache` if the property can be reached straight in its slot. A write may then initialise an undef slot only
/// if `accepted` has the bit of `Tag::Undef`, and replace a value only if it has the bit of `Tag::Reference`.
bool resolve_direct_property(MemberCache& cache, Class* klass, String* name, Class* scope, bool for_writing);

constexpr TypeMask may_initialize = type_mask::of(Tag::Undef);
constexpr TypeMask may_overwrite = type_mask::of(Tag::Reference);
/// The property has no type, so a reference to it needs no bookkeeping.
constexpr TypeMask may_reference = type_mask::of(Tag::Indirect);

/// What sites that see many classes share: a direct-mapped table by site and class.
struct SharedMemberCache {
    static constexpr uint32_t size = 4096;

    struct alignas(32) Line {
        MemberCache cache;
        uint32_t site;
        LowPointer<const String> name;
    };

    static uint32_t index_for(uint32_t site, uint32_t klass) { return ((site >> 5) * 31 + (klass >> 3)) & (size - 1); }
    static Line* lines();
};

/// The entry for `klass` at a property or method opcode with a literal name, or null if it needs the full operation.
/// It also becomes the site's own cache. Runs no user code.
const MemberCache* find_member_at_site(const Instruction* at, Class* klass, Class* scope) noexcept;

/// The same for a name that is computed.
const MemberCache* find_named_member(const Instruction* at, Class* klass, Class* scope, String* name) noexcept;

/// Either of those, for an object that may be null.
ZOU_INLINE const MemberCache* member_at_site(Frame* frame, const Instruction* at, const Object* object) {
    if (!object) [[unlikely]]
        return nullptr;
    if (at->cached<MemberCache>()->klass == object->klass) [[likely]]
        return at->cached<MemberCache>();
    if (at->op2_kind == OperandKind::Const) return find_member_at_site(at, object->klass, frame->function->scope);
    const Value name = slot_at(frame, at->op2).deref();
    return name.is_string() ? find_named_member(at, object->klass, frame->function->scope, name.as_string()) : nullptr;
}

/// The non-static method that `$object->name()` calls without any magic, or null. Raises nothing.
Function* find_plain_method(Class* klass, String* name, Class* scope) noexcept;

/// Whether `type` is sure to accept every object of this one's class. It looks only at classes already bound.
bool accepts_object(const Type& type, const Object* object) noexcept;

} // namespace zou
