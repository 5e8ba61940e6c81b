#include "vm/member_cache.h"

#include "base/ascii.h"
#include "base/permanent.h"
#include "runtime/callables.h"
#include "runtime/properties.h"
#include "runtime/symbols.h"
#include "runtime/visibility.h"

#include <algorithm>

namespace zou {

// In permanent memory, the table costs no page faults of its own.
SharedMemberCache::Line* SharedMemberCache::lines() {
    static constinit Line* table = nullptr;
    if (!table) [[unlikely]] {
        const auto room = reinterpret_cast<uintptr_t>(allocate_permanent((size + 1) * sizeof(Line)));
        table = reinterpret_cast<Line*>((room + sizeof(Line)) & -alignof(Line));
    }
    return table;
}

bool writes_property(const Instruction* at) {
    return at->opcode != Opcode::FETCH_OBJ_R && at->opcode != Opcode::FETCH_OBJ_IS &&
           at->opcode != Opcode::ISSET_ISEMPTY_PROP_OBJ && at->opcode != Opcode::FETCH_OBJ_FUNC_ARG;
}

bool resolve_direct_property(MemberCache& cache, Class* klass, String* name, Class* scope, bool for_writing) {
    const Property* property = find_direct_property(klass, name, scope, for_writing);
    if (!property) return false;
    cache.klass = klass;
    cache.offset = sizeof(Object) + property->slot * sizeof(Value);
    cache.accepted =
        (property->type.is_present() ? property->type.mask & type_mask::mixed : type_mask::mixed | may_reference) |
        (klass->magic.set || !property->default_value.is_undef() ? 0 : may_initialize) |
        (property->is(modifier::is_readonly) ? 0 : may_overwrite);
    // The fetch of an argument may turn out to be a write.
    if (!for_writing && !find_direct_property(klass, name, scope, true)) cache.accepted = 0;
    cache.property = property;
    return true;
}

Function* find_plain_method(Class* klass, String* name, Class* scope) noexcept {
    // Only a name that the class has can resolve without magic, and only a hidden method can throw.
    const Function* declared = klass->find_method(name);
    if (!declared) return nullptr;
    const bool is_visible = declared->is(modifier::is_public) || declared->scope == scope ||
                            (declared->is(modifier::is_protected) && is_related(declared->scope, scope));
    if (!is_visible) return nullptr;
    Function* method = resolve_method(klass, name, scope);
    const bool invokes_closure = method == builtin_class<"Closure">()->magic.invoke;
    return invokes_closure || method->is(modifier::is_static | modifier::trampoline) ? nullptr : method;
}

namespace {

bool resolve(MemberCache& cache, const Instruction* at, Class* klass, Class* scope, String* name) {
    if (!starts_call(at->opcode)) return resolve_direct_property(cache, klass, name, scope, writes_property(at));
    Function* method = find_plain_method(klass, name, scope);
    if (!method) return false;
    cache.klass = klass;
    cache.method = method;
    return true;
}

const MemberCache* find_in_line(uint32_t key, const Instruction* at, Class* klass, Class* scope, String* name) {
    SharedMemberCache::Line& line =
        SharedMemberCache::lines()[SharedMemberCache::index_for(key, address_operand(klass))];
    if (line.site == address_operand(at) && line.cache.klass == klass && line.name == name) [[likely]]
        return &line.cache;
    if (!resolve(line.cache, at, klass, scope, name)) return nullptr;
    line.site = address_operand(at);
    line.name = name;
    return &line.cache;
}

} // namespace

const MemberCache* find_member_at_site(const Instruction* at, Class* klass, Class* scope) noexcept {
    const Value name = literal_at(at->op2);
    if (!name.is_string()) return nullptr;
    MemberCache& own = *at->cached<MemberCache>();
    // Most sites never see a second class.
    if (!own.klass) return resolve(own, at, klass, scope, name.as_string()) ? &own : nullptr;
    const MemberCache* found = find_in_line(address_operand(at), at, klass, scope, name.as_string());
    return found ? &(own = *found) : nullptr;
}

const MemberCache* find_named_member(const Instruction* at, Class* klass, Class* scope, String* name) noexcept {
    if (!name->is_permanent()) name = find_interned(name->view());
    return name ? find_in_line(address_operand(at) + 4 * address_operand(name), at, klass, scope, name) : nullptr;
}

bool accepts_object(const Type& type, const Object* object) noexcept {
    const Class* klass = object->klass;
    if (type.mask & type_mask::object) return true;
    for (const Type::Intersection& parts : type.classes)
        if (std::all_of(parts.begin(), parts.end(),
                        [klass](auto& part) { return *part.slot && klass->is_a(*part.slot); }))
            return true;
    return ((type.mask & type_mask::callable) && klass->magic.invoke) ||
           ((type.mask & type_mask::iterable) && klass->is_a(builtin_class<"Traversable">()));
}

} // namespace zou
