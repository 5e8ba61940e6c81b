// `Value` is a borrowed view of a PHP value, and the cell that frames, arrays and objects store.
// `Owned` is a value that holds a count. Both travel in two registers.
#pragma once

#include "value/counted.h"

#include <bit>
#include <concepts>

namespace zou {

class String;
class Array;
class Object;
class Resource;
class Reference;

template <class T> constexpr Tag tag_of = Tag::Undef;
template <> inline constexpr Tag tag_of<String> = Tag::String;
template <> inline constexpr Tag tag_of<Array> = Tag::Array;
template <> inline constexpr Tag tag_of<Object> = Tag::Object;
template <> inline constexpr Tag tag_of<Resource> = Tag::Resource;
template <> inline constexpr Tag tag_of<Reference> = Tag::Reference;

template <class T>
concept CountedType = tag_of<T> != Tag::Undef;

struct Value {
    uint64_t bits;
    Tag tag;
    /// Belongs to the cell, not to the value: assignment leaves it alone. Maps keep the key's hash here.
    uint32_t spare;

    /// Null.
    constexpr Value() : Value(Tag::Null, 0) {}
    constexpr Value(Tag tag, uint64_t bits) : bits(bits), tag(tag), spare(0) {}
    template <std::integral T>
    constexpr Value(T number) : Value(std::same_as<T, bool> ? Tag::Bool : Tag::Int, static_cast<uint64_t>(number)) {}
    constexpr Value(double number) : Value(Tag::Float, std::bit_cast<uint64_t>(number)) {}
    template <CountedType T> Value(T* counted) : Value(tag_of<T>, reinterpret_cast<uintptr_t>(counted)) {}
    template <CountedType T> Value(const Rc<T>& handle) : Value(handle.get()) {}

    Value(const Value&) = default;
    ZOU_INLINE constexpr Value& operator=(const Value& other) {
        bits = other.bits;
        tag = other.tag;
        return *this;
    }

    static constexpr Value undef() { return {Tag::Undef, 0}; }
    static constexpr Value null() { return {}; }
    static Value indirect(Value* target) { return {Tag::Indirect, reinterpret_cast<uintptr_t>(target)}; }

    bool is_undef() const { return tag == Tag::Undef; }
    bool is_null() const { return tag == Tag::Null; }
    bool is_null_or_undef() const { return tag <= Tag::Null; }
    bool is_bool() const { return tag == Tag::Bool; }
    bool is_false() const { return is_bool() && !bits; }
    bool is_true() const { return is_bool() && bits; }
    bool is_int() const { return tag == Tag::Int; }
    bool is_float() const { return tag == Tag::Float; }
    bool is_number() const { return is_int() || is_float(); }
    bool is_indirect() const { return tag == Tag::Indirect; }
    bool is_string() const { return tag == Tag::String; }
    bool is_array() const { return tag == Tag::Array; }
    bool is_object() const { return tag == Tag::Object; }
    bool is_resource() const { return tag == Tag::Resource; }
    bool is_reference() const { return tag == Tag::Reference; }
    bool is_counted() const { return tag >= Tag::String; }

    bool as_bool() const { return bits != 0; }
    int64_t as_int() const { return static_cast<int64_t>(bits); }
    double as_float() const { return std::bit_cast<double>(bits); }
    Value* as_indirect() const { return reinterpret_cast<Value*>(bits); }
    Counted* as_counted() const { return reinterpret_cast<Counted*>(bits); }
    String* as_string() const { return reinterpret_cast<String*>(bits); }
    Array* as_array() const { return reinterpret_cast<Array*>(bits); }
    Object* as_object() const { return reinterpret_cast<Object*>(bits); }
    Resource* as_resource() const { return reinterpret_cast<Resource*>(bits); }
    Reference* as_reference() const { return reinterpret_cast<Reference*>(bits); }

    /// The value inside a reference, or this one.
    Value deref() const;
    /// The cell inside a reference, or this one.
    Value& deref_cell();
};
static_assert(sizeof(Value) == 16);

ZOU_INLINE void retain(Value value) {
    if (value.is_counted()) retain(value.as_counted());
}
ZOU_INLINE void release(Value value) {
    if (value.is_counted()) release(value.as_counted());
}
/// `value` with one more count, which the caller now holds.
ZOU_INLINE Value retained(Value value) {
    retain(value);
    return value;
}

/// Converts to a borrowed `Value`, which must not outlive it.
class [[clang::trivial_abi]] Owned : public Value {
public:
    Owned() = default;
    ZOU_INLINE Owned(Value borrowed) : Value(retained(borrowed)) {}
    template <class T>
        requires std::is_arithmetic_v<T>
    Owned(T number) : Value(number) {}
    template <CountedType T> Owned(T* borrowed) : Owned(Value(borrowed)) {}
    template <CountedType T> Owned(Rc<T> handle) : Value(handle.leak()) {}
    ZOU_INLINE Owned(const Owned& other) : Value(retained(other)) {}
    ZOU_INLINE Owned(Owned&& other) noexcept : Value(other.leak()) {}
    ZOU_INLINE Owned& operator=(Owned other) noexcept {
        const Value old(tag, bits);
        Value::operator=(other.leak());
        release(old);
        return *this;
    }
    ZOU_INLINE ~Owned() { release(*this); }

    /// Takes over a count that the caller holds.
    ZOU_INLINE static Owned adopt(Value owned) {
        Owned handle;
        handle.Value::operator=(owned);
        return handle;
    }
    /// Hands the count to the caller, and becomes null.
    ZOU_INLINE Value leak() {
        const Value value(tag, bits);
        tag = Tag::Null;
        return value;
    }
};

/// Stores into a cell that owns its content, then releases what it held. References are replaced, not followed.
ZOU_INLINE void replace(Value& cell, Owned value) {
    const Value old(cell.tag, cell.bits);
    cell = value.leak();
    release(old);
}

struct TypeSources;

/// What `&` makes: a cell that several variables share.
class Reference : public Counted {
public:
    Value value;
    /// The typed properties that hold this reference and constrain its value, or null.
    TypeSources* type_sources;

    static Rc<Reference> make(Owned value);
    /// Turns `cell` into a reference unless it is one. An undefined cell becomes null.
    static Reference* wrap(Value& cell);
    static void for_each_live(FunctionRef<void(Reference*)> visit);
};

ZOU_INLINE Value Value::deref() const {
    const Value& cell = is_reference() ? as_reference()->value : *this;
    return {cell.tag, cell.bits};
}
ZOU_INLINE Value& Value::deref_cell() { return is_reference() ? as_reference()->value : *this; }

/// What copying an array element gives: a reference that nobody else holds decays to its value.
ZOU_INLINE Value decay(Value element) {
    return element.is_reference() && !element.as_reference()->is_shared() ? element.deref() : element;
}

/// Called for each value that a container owns a count of.
using ValueVisitor = FunctionRef<void(Value)>;

} // namespace zou
