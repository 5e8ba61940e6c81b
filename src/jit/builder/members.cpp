// Properties, static properties and class constants.
#include "jit/builder/builder.h"
#include "jit/helpers.h"
#include "runtime/object_store.h"
#include "runtime/properties.h"
#include "runtime/slot_marks.h"
#include "runtime/symbols.h"
#include "vm/member_cache.h"
#include "vm/operation.h"

#include <algorithm>

namespace zou::jit {

using enum Opcode;

TypeMask possible_types(const Type& type) {
    if (!type.is_present()) return types::mixed;
    TypeMask possible = type.mask & types::mixed;
    if (type.mask & (types::only_false | types::only_true)) possible |= types::boolean;
    if (type.mask & (types::void_type | types::never)) possible |= types::null;
    if (type.mask & (types::iterable | types::callable)) possible |= types::array | types::object;
    if (type.mask & types::callable) possible |= types::string;
    if (!type.classes.empty() || (type.mask & types::late_static)) possible |= types::object;
    return possible;
}

static TypeMask possible_types(const Property* property) {
    return property ? possible_types(property->type) : types::mixed;
}

/// `$this`, where it is sure to exist.
Val Builder::self() {
    Val object = peek(activation_->base + Activation::context_slot).held(Hold::PartOf, activation_->base);
    object.types = types::object;
    if (!object.klass && scope() && scope()->is(modifier::is_final) && !activation_->function->is(modifier::closure))
        object.klass = scope();
    return object;
}

/// Whether `$this` is sure to exist, and to be of the scope's class.
bool Builder::is_in_method() const {
    return scope() && !activation_->function->is(modifier::is_static | modifier::closure | modifier::top_level |
                                                 modifier::initializer);
}

std::optional<Val> Builder::read_object(Input input) {
    if (!input.is_used()) return self();
    if (!(expected(input) & types::object) || !input.is_slot()) return std::nullopt;
    const uint32_t index = slot_of(input.operand);
    if (!known(index).may_be(types::indirect)) return read(input, types::object);
    const std::optional<Place> place = place_of(input);
    return place ? std::optional(content(*place, types::object)) : std::nullopt;
}

Ref Builder::class_of(const Val& object) {
    return object.klass ? pointer(object.klass) : load(4, field(object.bits, offsetof(Object, klass)));
}

Val Builder::require_class(const Val& object, Class* klass) {
    require({Test::Equal, class_of(object), pointer(klass)}, klass, ExitKind::WrongType);
    return refine(object, types::object, klass);
}

Ref Builder::late_static() {
    const Val context = peek(activation_->base + Activation::context_slot);
    if (is_in_method()) return class_of(self());
    if (const std::optional<int64_t> known = constant_of(context.bits))
        return constant(*known & ~int64_t{Context::class_bit});
    Join klass(*this);
    klass.arrive_if(compare(Test::AnyBits, context.bits, Context::class_bit),
                    {binary_imm(Ir::Subtract, context.bits, Context::class_bit)});
    return klass.finish({load(4, field(context.bits, offsetof(Object, klass)))});
}

/// The class that an operand is sure to mean, or null. It may add a requirement.
Class* Builder::known_class(OperandKind kind, Operand operand, bool may_be_undeclared) {
    if (kind == OperandKind::Const) {
        Class** slot = class_operand_at(operand).slot;
        if (*slot && may_be_undeclared && differs_by_request(slot)) {
            const Ref bound = load(8, absolute(slot));
            require({Test::Equal, select(is_set(bound), bound, pointer(*slot)), pointer(*slot)}, *slot);
        } else if (*slot) {
            assume(slot, sizeof *slot);
        }
        return *slot;
    }
    if (kind != OperandKind::Unused || !scope()) return nullptr;
    const uint32_t fetch = operand & class_fetch::kind_mask;
    if (fetch != class_fetch::late_static) return fetch == class_fetch::self ? scope() : scope()->parent;
    if (activation_->function->is(modifier::closure | modifier::top_level)) return nullptr;
    const Ref klass = late_static();
    if (const std::optional<int64_t> known = constant_of(klass)) return reinterpret_cast<Class*>(*known);
    if (op1().is_slot() || feedback().target_count != 1) return nullptr;
    require({Test::Equal, klass, pointer(feedback().target<Class>(0))}, feedback().target<Class>(0),
            ExitKind::WrongType);
    return feedback().target<Class>(0);
}

/// The address of the `MemberCache` for the object's class, at a site that sees many classes.
Ref Builder::look_up_member(const Val& object) {
    using Line = SharedMemberCache::Line;
    const uint32_t site = address_operand(at());
    const Ref klass = class_of(object);
    const Ref number =
        binary_imm(Ir::Add, binary_imm(Ir::ShiftRightUnsigned, klass, 3), SharedMemberCache::index_for(site, 0));
    const Ref line =
        address_of({0, reinterpret_cast<intptr_t>(SharedMemberCache::lines()),
                    binary_imm(Ir::And, number, SharedMemberCache::size - 1), std::countr_zero(sizeof(Line))});
    Join found(*this), missed(*this, 0);
    missed.arrive_if({Test::NotEqual, load(4, field(line, offsetof(MemberCache, klass))), klass});
    missed.arrive_if(compare(Test::NotEqual, load(4, field(line, offsetof(Line, site))), site));
    found.arrive({line});
    missed.resume();
    const Ref looked_up = call(find_member_at_site, pointer(at()), klass, pointer(scope()));
    require(is_set(looked_up), "a declared member that needs no hook or magic method");
    return found.finish({looked_up});
}

std::optional<Builder::PropertySlot> Builder::find_property(Val object, bool for_writing) {
    const auto slot_in_cache = [&](Ref found) {
        return PropertySlot{{object.bits, 0, load(4, field(found, offsetof(MemberCache, offset)))},
                            nullptr,
                            load(4, field(found, offsetof(MemberCache, accepted))),
                            found};
    };
    const bool is_mostly_indirect = feedback().slow_runs > feedback().count / 2;
    if (!(expected(op2()) & types::string) || is_temporary(at()->op2_kind)) return std::nullopt;
    if (op2().is_slot()) {
        if (is_mostly_indirect) return std::nullopt;
        const Ref computed = read(op2(), types::string).bits;
        const Ref found = call(find_named_member, pointer(at()), class_of(object), pointer(scope()), computed);
        require(is_set(found), "a declared property that needs no hook or magic method");
        return slot_in_cache(found);
    }
    String* name = literal_at(at()->op2).as_string();
    MemberCache cache{};
    const auto resolve = [&](Class* klass) {
        return resolve_direct_property(cache, klass, name, scope(), for_writing);
    };
    const auto slot = [&] {
        return PropertySlot{field(object.bits, cache.offset), cache.property, constant(cache.accepted)};
    };
    if (object.klass) return resolve(object.klass) ? std::optional(slot()) : std::nullopt;

    const Feedback& seen = feedback();
    if (seen.target_count == 1 && !seen.type_failures) {
        if (!resolve(seen.target<Class>(0))) return std::nullopt;
        object = require_class(object, seen.target<Class>(0));
        return slot();
    }
    // A subclass keeps the slot and the type of an inherited property, and can only add hooks or magic to it.
    if (!op1().is_used() && is_in_method() && !seen.failures && resolve(scope())) {
        if (!(object.facts & Val::has_no_hooks)) {
            require(compare(Test::Equal, load(1, field(class_of(object), offsetof(Class, intercepts_properties))), 0),
                    "a class without property hooks or magic methods");
            refine(object, types::object, nullptr, Val::has_no_hooks);
        }
        return slot();
    }
    return is_mostly_indirect ? std::nullopt : std::optional(slot_in_cache(look_up_member(object)));
}

/// The interpreter has no handler that could tell, so this asks the classes that have been seen.
bool Builder::sees_declared_property() const {
    const Feedback& seen = feedback();
    if (op2().is_slot() || !literal_at(at()->op2).is_string() || seen.failures ||
        (op1().seen & types::mixed & ~types::object))
        return false;
    for (uint8_t i = 0; i < std::min(seen.target_count, Feedback::max_targets); ++i)
        if (!find_direct_property(seen.target<Class>(i), literal_at(at()->op2).as_string(), scope(), false))
            return false;
    return true;
}

/// Also for a property that is dynamic or missing, or of what is no object.
bool Builder::translate_any_property_read() {
    const bool is_test = at()->opcode == ISSET_ISEMPTY_PROP_OBJ, is_quiet = is_test || at()->opcode == FETCH_OBJ_IS;
    if (!(expected(op2()) & types::string) || (op1().is_slot() && known(slot_of(at()->op1)).may_be(types::indirect)))
        return false;
    step_->is_careful = true;
    const TypeMask containers =
        is_quiet && expected(op1()) != types::object ? types::mixed | types::undef : types::object;
    const Val object = op1().is_used() ? read(op1(), containers) : self();
    const Ref name = read(op2(), types::string).bits;
    Join found(*this);
    found.arrive_if(has_type(tag_of(object), object.types, ~types::object), {constant(0), constant(0)});
    const Ref bits = call(helpers::peek_at_property, word_of(object), name, pointer(scope()));
    Val value =
        typed(types::mixed | types::undef | types::indirect, found.finish({bits, second_result()}), Hold::Borrowed);
    value.tag = found[1];
    value = narrow(value, types::mixed | (is_quiet ? types::undef : 0));
    return is_test ? finish(presence_of(value)) : finish(read_found(value, types::mixed, is_quiet));
}

bool Builder::translate_property_read() {
    const Opcode opcode = at()->opcode;
    if (opcode == FETCH_THIS) {
        if (!is_in_method() && !activation_->function->is(modifier::closure)) return false;
        const Val object = self();
        if (!is_in_method() && !object.klass) {
            require(is_set(object.bits), "a closure that has $this");
            require(compare(Test::NoBits, object.bits, Context::class_bit), "a closure that has $this");
        }
        return finish(object);
    }
    if (feedback().slow_runs > feedback().count / 8 || is_temporary(at()->op2_kind) ||
        (opcode == ISSET_ISEMPTY_PROP_OBJ && !sees_declared_property()))
        return translate_any_property_read();
    const std::optional<Val> object = read_object(op1());
    const std::optional<PropertySlot> slot = object ? find_property(*object, false) : std::nullopt;
    if (!slot) return false;
    const Val found = read_found(load_cell(slot->cell), possible_types(slot->property), false);
    return opcode == ISSET_ISEMPTY_PROP_OBJ ? finish(presence_of(found)) : finish(found);
}

/// Requires that `type` accepts `val` as it is. False if that cannot be told here.
bool Builder::require_type(const Type& type, const Val& val) {
    const TypeMask accepted = (type.mask & types::mixed) | (type.mask & types::iterable ? types::array : 0);
    if (!type.is_present() || val.is(accepted)) return true;
    const bool asks_class = val.may_be(types::object & ~accepted) && (possible_types(type) & types::object);
    if (!val.may_be(accepted) && !asks_class) return false;
    const Val fitting = narrow(val, accepted | (asks_class ? types::object : 0), ExitKind::WrongGuess);
    if (!asks_class) return true;

    const bool is_static_type = (type.mask & types::late_static) && type.classes.empty() && is_in_method();
    const Ref own_class = is_static_type ? class_of(self()) : 0;
    Join checked(*this);
    checked.arrive_if(has_type(tag_of(fitting), fitting.types, ~types::object));
    Class** const only = type.classes.size() == 1 && type.classes[0].size() == 1 ? type.classes[0][0].slot : nullptr;
    if (is_static_type) {
        require({Test::Equal, class_of(fitting), own_class}, "an object of the called class");
    } else if (only && *only && !(type.mask & ~types::mixed)) {
        // Any object of the class shows that its own name means it.
        if (class_slot((*only)->name->view()) != only) assume(only, sizeof *only);
        require(is_a(class_of(fitting), *only), "an object of the declared type");
    } else if (!fitting.klass || !(type.mask & types::callable) || !fitting.klass->magic.invoke) {
        require(is_set(call(helpers::type_accepts, pointer(&type), fitting.bits)), "an object of the declared type");
    }
    checked.finish();
    return true;
}

/// For a property that depends on the class.
Condition Builder::is_accepted(const PropertySlot& slot, const Val& value) {
    const Condition by_tag{Test::HasBit, slot.accepted, tag_of(value)};
    if (!value.may_be(types::object)) return by_tag;
    Join accepted(*this);
    accepted.arrive_if(by_tag, {constant(1)});
    accepted.arrive_if(has_type(tag_of(value), value.types, ~types::object), {constant(0)});
    const Ref property = load(4, field(slot.cache, offsetof(MemberCache, property)));
    return is_set(accepted.finish(
        {call(helpers::type_accepts, address_of(field(property, offsetof(Property, type))), value.bits)}));
}

/// Does to a property what the opcode does. `first_step` is the `++x` of its family.
bool Builder::change_property(const PropertySlot& slot, Opcode opcode, Opcode first_step) {
    const Place place{.cell = slot.cell};
    const TypeMask possible = possible_types(slot.property);
    const auto require_permission = [&](TypeMask permission) {
        require(compare(Test::AnyBits, slot.accepted, permission),
                "a property that can be written without further checks");
    };
    const TypeMask accepted = static_cast<TypeMask>(constant_of(slot.accepted).value_or(0));

    if (opcode == ASSIGN_OBJ || opcode == ASSIGN_STATIC_PROP) {
        const Val value = read(data());
        if (!slot.property) {
            require(is_accepted(slot, value), "a value of the property's type");
            require_permission(may_overwrite);
        } else if (!require_type(slot.property->type, value)) {
            return false;
        }
        const TypeMask replaceable = (accepted & may_initialize ? types::undef : 0) |
                                     (!slot.property || (accepted & may_overwrite) ? possible : 0);
        if (!replaceable) return false;
        if (replaceable & types::undef)
            require(compare(Test::NoBits, load(4, slot.cell + offsetof(Value, spare)), slot_mark::lazy),
                    "a property that is not lazy");
        const bool may_follow = expects_references() && (replaceable & types::mixed);
        const Place target = may_follow ? place_behind(load_cell(slot.cell), slot.cell) : place;
        assign(target, narrow(load_cell(target.cell), replaceable, ExitKind::WrongGuess), data(), value);
        return true;
    }
    require_permission(may_overwrite);
    if (opcode == ASSIGN_OBJ_OP || opcode == ASSIGN_STATIC_PROP_OP) {
        const auto binary_operator = static_cast<Opcode>(at()->extended);
        const TypeMask like_operand = guess_updated_type();
        if (!slot.property) require_permission(like_operand);
        return update(place, types::is_single(possible) ? possible : like_operand, binary_operator, data(),
                      slot.property ? accepted & types::mixed : like_operand);
    }
    if (const int number = static_cast<int>(opcode) - static_cast<int>(first_step); number >= 0 && number < 4) {
        step_->is_careful |= feedback().type_failures > 0;
        return step(place, possible, number % 2 == 0, number >= 2);
    }
    const bool is_for_reference = at()->extended & op_flag::by_reference;
    TypeMask usable = expected_result() == types::array ? types::array : types::array | types::object;
    if (is_for_reference && slot.property && !(accepted & may_reference)) {
        // A typed property becomes a reference in the full operation, and then stays one.
        step_->is_careful = true;
        usable = types::reference;
    } else if (is_for_reference) {
        require_permission(may_reference);
        usable = types::mixed | types::reference;
    } else if (expects_references() || (seen_in_result() & seen::reference)) {
        usable |= types::reference;
    }
    narrow(load_cell(slot.cell), usable, ExitKind::WrongGuess);
    if (slot.cell.base) store(8, absolute(&owner_of_fetched_cell), slot.cell.base);
    set_result(typed(types::indirect, address_of(slot.cell)));
    return true;
}

bool Builder::translate_property_write() {
    // The address of a property must not outlive an object that only a temporary holds.
    const Val holder = op1().is_slot() ? known(slot_of(at()->op1)) : Val();
    if (is_temporary(at()->op1_kind) && at()->result_kind == OperandKind::Var && !holder.may_be(types::indirect) &&
        holder.hold == Hold::Owned)
        return false;
    const std::optional<Val> object = read_object(op1());
    const std::optional<PropertySlot> slot = object ? find_property(*object, true) : std::nullopt;
    if (!slot || !change_property(*slot, at()->opcode, PRE_INC_OBJ)) return false;
    consume(op1());
    return true;
}

bool Builder::translate_static_property() {
    const MemberCache& cache = *at()->cached<MemberCache>();
    if (!cache.klass || cache.klass != known_class(at()->op2_kind, at()->op2)) return false;
    const Property* property = cache.property;
    // The cell is undef until the class has been initialised in this request.
    const Address cell = absolute(property->static_cell);
    if (at()->opcode == FETCH_STATIC_PROP_R || at()->opcode == FETCH_STATIC_PROP_IS)
        return finish(read_found(load_cell(cell), possible_types(property), false));
    const TypeMask accepted =
        (property->type.is_present() ? property->type.mask & types::mixed : types::mixed) | may_overwrite;
    return change_property({cell, property, constant(accepted)}, at()->opcode, PRE_INC_STATIC_PROP);
}

bool Builder::translate_clone() {
    const std::optional<Val> original = read_object(op1());
    if (!original) return false;
    step_->is_careful = true;
    Val copy = typed(types::object, call(clone_if_plain, original->bits));
    require(is_set(copy.bits), "an object without __clone or native state");
    copy.klass = original->klass;
    return finish(copy);
}

bool Builder::translate_class_name() {
    if (op1().is_used()) return expected(op1()) == types::object && translate_as_builtin("get_class");
    if ((at()->op1 & class_fetch::kind_mask) != class_fetch::late_static || !scope() ||
        activation_->function->is(modifier::closure | modifier::top_level))
        return false;
    return finish(typed(types::string, load(8, field(late_static(), offsetof(Class, name))), Hold::Immortal));
}

/// Null unless the fetch is sure of its class, and has been made.
const Value* Builder::cell_of_class_constant(const Instruction* fetch) {
    const MemberCache& cache = *fetch->cached<MemberCache>();
    const bool is_known =
        cache.klass && !cache.cell->is_undef() && cache.klass == known_class(fetch->op1_kind, fetch->op1);
    return is_known ? cache.cell.get() : nullptr;
}

bool Builder::translate_class_constant() {
    const Value* cell = cell_of_class_constant(at());
    return cell && finish(constant_in(cell));
}

} // namespace zou::jit
