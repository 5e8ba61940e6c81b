// The header of everything that is reference counted, and the handle that owns one count.
#pragma once

#include "value/heap.h"

#include <cstdint>
#include <utility>

namespace zou {

enum class Tag : uint32_t {
    Undef, ///< An unset variable or slot. As the result of a call: an exception is pending.
    Null,
    Bool,
    Int,
    Float,
    Indirect, ///< Only in temporaries: the address of a value that is about to be written.
    String,   ///< This tag and those after it are counted.
    Array,
    Object,
    Resource,
    Reference,
};

struct Counted {
    /// Permanent values are counted like any other, which spares a branch, but start here and are never freed.
    static constexpr uint32_t permanent_count = 1u << 30;

    // Flags that every kind has. The low byte is each kind's own.
    static constexpr uint16_t visiting = 1 << 8; ///< Guards recursive walks: comparing, dumping, encoding.
    static constexpr uint16_t collector_flags = 0xf000;

    uint32_t refcount;
    uint8_t kind; ///< A `Tag`.
    heap::SizeClass size_class;
    uint16_t flags;

    Tag tag() const { return static_cast<Tag>(kind); }
    bool is_shared() const { return refcount > 1; }
    bool is_permanent() const { return size_class == heap::permanent_class; }
    bool has_flag(uint16_t flag) const { return (flags & flag) != 0; }
    void set_flag(uint16_t flag) { flags |= flag; }
    void clear_flag(uint16_t flag) { flags &= static_cast<uint16_t>(~flag); }

    void start_life(Tag tag, heap::SizeClass in_class) {
        *this = {in_class == heap::permanent_class ? permanent_count : 1, static_cast<uint8_t>(tag), in_class, 0};
    }
};

/// Frees a value whose count has reached zero. It may run destructors; what they throw is parked in the request.
void destroy(Counted* dead) noexcept;

ZOU_INLINE void retain(Counted* counted) { ++counted->refcount; }
ZOU_INLINE void release(Counted* counted) {
    if (--counted->refcount == 0) destroy(counted);
}

/// Owns one count of a `T`, or is empty. A plain `T*` is borrowed.
template <class T> class [[clang::trivial_abi]] Rc {
public:
    Rc() = default;
    Rc(std::nullptr_t) {}
    Rc(T* borrowed) : pointer_(borrowed) {
        if (pointer_) retain(pointer_);
    }
    Rc(const Rc& other) : Rc(other.pointer_) {}
    Rc(Rc&& other) noexcept : pointer_(other.leak()) {}
    Rc& operator=(Rc other) noexcept {
        std::swap(pointer_, other.pointer_);
        return *this;
    }
    ZOU_INLINE ~Rc() {
        if (pointer_) release(pointer_);
    }

    /// Takes over a count that the caller holds.
    static Rc adopt(T* owned) {
        Rc handle;
        handle.pointer_ = owned;
        return handle;
    }
    /// Hands the count to the caller.
    T* leak() { return std::exchange(pointer_, nullptr); }

    T* get() const { return pointer_; }
    T* operator->() const { return pointer_; }
    T& operator*() const { return *pointer_; }
    operator T*() const { return pointer_; }

protected:
    T* pointer_ = nullptr;
};

} // namespace zou
