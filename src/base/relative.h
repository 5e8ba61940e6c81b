// Pointers stored as distances from themselves, so that a block of them can be mapped at any address.
// They cannot be copied: build the holder in its final place.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace zou {

template <class T> class Relative {
public:
    Relative() = default;
    Relative(const Relative&) = delete;
    Relative& operator=(const Relative&) = delete;

    Relative& operator=(const T* target) {
        distance_ = target ? static_cast<int32_t>(reinterpret_cast<const char*>(target) - self()) : 0;
        return *this;
    }
    const T* get() const { return distance_ ? reinterpret_cast<const T*>(self() + distance_) : nullptr; }
    const T* operator->() const { return get(); }
    const T& operator*() const { return *get(); }
    explicit operator bool() const { return distance_ != 0; }

private:
    const char* self() const { return reinterpret_cast<const char*>(this); }

    int32_t distance_ = 0;
};

template <class T> class RelativeList {
public:
    RelativeList& operator=(std::span<const T> items) {
        first_ = items.data();
        size_ = static_cast<uint32_t>(items.size());
        return *this;
    }
    const T* begin() const { return first_.get(); }
    const T* end() const { return begin() + size_; }
    uint32_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    const T& operator[](size_t index) const { return begin()[index]; }
    std::span<const T> span() const { return {begin(), size_}; }

private:
    Relative<T> first_;
    uint32_t size_ = 0;
};

class RelativeText {
public:
    RelativeText& operator=(std::string_view text) {
        bytes_ = std::span<const char>(text);
        return *this;
    }
    std::string_view view() const { return {bytes_.begin(), bytes_.size()}; }
    operator std::string_view() const { return view(); }
    bool empty() const { return bytes_.empty(); }

private:
    RelativeList<char> bytes_;
};

} // namespace zou
