// What the builder knows of the frames at one point of the code.
//
// Slots are counted in `Value`s from the outermost frame's header on, and inlined frames lie where real ones would.
// A slot's value may be only in nodes, only in memory, or in both, and the slot need not hold a count of it.
// Between instructions, and at each guard, this state can be turned into frames that the interpreter accepts.
#pragma once

#include "jit/emitter.h"
#include "runtime/class.h"

namespace zou::jit {

namespace types {
using namespace type_mask;
constexpr TypeMask undef = of(Tag::Undef), indirect = of(Tag::Indirect), reference = of(Tag::Reference);
constexpr TypeMask number = integer | floating;
constexpr TypeMask containers = array | object | resource | reference;
constexpr TypeMask counted = string | containers;
constexpr TypeMask variable = mixed | undef | reference;
/// Not a value, but a bare word of a frame's header.
constexpr TypeMask word = 1u << 15;

constexpr bool is_single(TypeMask mask) { return std::has_single_bit(mask); }
constexpr bool within(TypeMask mask, TypeMask bounds) { return (mask & ~bounds) == 0; }
constexpr Tag tag_in(TypeMask single) { return static_cast<Tag>(std::countr_zero(single)); }
} // namespace types

/// What keeps a counted value alive.
enum class Hold : uint8_t {
    Owned,    ///< A count of its own.
    Immortal, ///< It lasts for the request.
    Borrowed, ///< Some cell in the heap; it needs its own count before anything there can be freed or changed.
    CopyOf,   ///< The anchor slot, which has the same value.
    PartOf,   ///< The anchor slot, whose value holds this one unchangeably.
};

/// A PHP value in the graph.
struct Val {
    static constexpr uint8_t is_list = 1, has_no_hooks = 2;

    Ref bits = 0; ///< A float node if the type is float alone. In a slot, none until loaded.
    Ref tag = 0;  ///< May be none if there is only one type.
    uint16_t types = 0;
    uint16_t anchor = 0;
    Hold hold = Hold::Owned;
    uint8_t facts = 0;
    LowPointer<Class> klass = nullptr; ///< The exact class, if it is an object of a known one.

    bool is(TypeMask bounds) const { return types::within(types, bounds); }
    bool may_be(TypeMask some) const { return (types & some) != 0; }
    bool is_anchored() const { return hold >= Hold::CopyOf; }
    bool lacks_count() const { return hold != Hold::Owned && may_be(types::counted); }
    bool is_held_like(const Val& other) const {
        return is_anchored() ? other.is_anchored() && anchor == other.anchor : hold == other.hold;
    }

    Val held(Hold how, uint32_t slot = 0) const {
        Val copy = *this;
        copy.hold = how;
        copy.anchor = static_cast<uint16_t>(slot);
        return copy;
    }
};

inline Val typed(TypeMask types, Ref bits, Hold hold = Hold::Owned) {
    return {.bits = bits, .types = static_cast<uint16_t>(types), .hold = hold};
}

struct Slot {
    static constexpr uint8_t unknown_tag = 0xff;

    Val val;               ///< With no types, the slot is dead.
    uint32_t version = 0;  ///< Changes with each write.
    bool is_dirty = false; ///< The memory is out of date, and so the value is in nodes.
    bool may_be_anchor = false;
    uint8_t stored_tag = unknown_tag; ///< While dirty: the tag that the memory still has.

    bool is_dead() const { return val.types == 0; }
};

struct KnownCell {
    Address address;
    Val val;
};

struct State {
    std::vector<Slot> slots;
    std::vector<KnownCell> cells; ///< What some cells in the heap are known to hold.
    uint32_t linked_depth = 0;    ///< The inlined frames up to this depth have their headers in memory.
};

/// A way into a block: an unfinished block of the graph, and the state at its end.
struct Edge {
    BlockId block;
    State state;
};

} // namespace zou::jit
