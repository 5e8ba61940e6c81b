// PHP's byte strings.
#pragma once

#include "value/value.h"

#include <array>
#include <cstring>
#include <string_view>

namespace zou {

/// The hash of string keys in this process. Its top bit is always set.
uint32_t hash_bytes(std::string_view bytes);

/// The bytes follow the header, and a NUL follows them.
class String : public Counted {
public:
    static constexpr size_t max_size = UINT32_MAX - 64;

    static constexpr uint16_t interned = 1;
    static constexpr uint16_t known_utf8 = 2; ///< Set by whoever validates the string; cleared when it changes.

    /// Empty and one-byte results are shared permanent strings.
    static Rc<String> make(std::string_view text);
    /// A fresh string for the caller to fill. Check sizes that come from the program with `reserve_memory` first.
    static Rc<String> allocate(size_t size);
    static Rc<String> concat(std::string_view left, std::string_view right);
    static Rc<String> from_int(int64_t number);
    /// Changes the size of a string that the caller owns, in place if it is not shared. New bytes are the
    /// caller's to fill. Repeated growth takes amortised constant time.
    static void resize(String*& string, size_t size);
    static void append(String*& string, std::string_view tail);

    static String* empty();
    static String* of_byte(unsigned char byte);

    size_t size() const { return size_; }
    const char* data() const { return reinterpret_cast<const char*>(this + 1); }
    char* mutable_data() { return reinterpret_cast<char*>(this + 1); }
    std::string_view view() const { return {data(), size_}; }
    uint32_t hash() const { return hash_ ? hash_ : compute_hash(); }

    /// Cuts a string that is being filled down to `size`.
    void truncate(size_t size) {
        size_ = static_cast<uint32_t>(size);
        mutable_data()[size] = '\0';
    }

    bool equals(const String* other) const {
        if (this == other) return true;
        if (size_ != other->size_) return false;
        if (size_ > sizeof(uint64_t)) return std::memcmp(data(), other->data(), size_) == 0;
        // Every string has room for one word; what follows its end is shifted out.
        uint64_t mine = 0, theirs = 0;
        std::memcpy(&mine, data(), sizeof mine);
        std::memcpy(&theirs, other->data(), sizeof theirs);
        return size_ == 0 || (mine ^ theirs) << (64 - 8 * size_) == 0;
    }

private:
    friend struct Layout;
    friend String* intern(std::string_view text, uint32_t hash);

    uint32_t compute_hash() const;
    size_t capacity() const;

    uint32_t size_;
    mutable uint32_t hash_; ///< Zero until computed.
};

/// The storage of the permanent strings of one byte, in the order of that byte, and then of the empty string.
struct ShortString {
    static constexpr unsigned empty = 256, count = 257;

    Counted header;
    uint32_t size, hash;
    char bytes[16];
};

extern constinit std::array<ShortString, ShortString::count> short_strings;

inline String* String::empty() { return reinterpret_cast<String*>(&short_strings[ShortString::empty]); }
inline String* String::of_byte(unsigned char byte) { return reinterpret_cast<String*>(&short_strings[byte]); }

/// `memcpy` that makes no call for short text. Returns the end of the copy.
ZOU_INLINE char* copy_bytes(char* to, std::string_view text) {
    const char* from = text.data();
    const size_t size = text.size();
    if (size > 16) {
        std::memcpy(to, from, size);
    } else if (size >= 8) {
        std::memcpy(to, from, 8);
        std::memcpy(to + size - 8, from + size - 8, 8);
    } else if (size >= 4) {
        std::memcpy(to, from, 4);
        std::memcpy(to + size - 4, from + size - 4, 4);
    } else if (size > 0) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
    }
    return to + size;
}

/// The one permanent string with these bytes. For names in the program, never for its data.
String* intern(std::string_view text);
inline String* interned(String* name) { return name->has_flag(String::interned) ? name : intern(name->view()); }
/// The interned string with these bytes, or null.
String* find_interned(std::string_view text);

template <size_t N> struct StringLiteral {
    char bytes[N];
    consteval StringLiteral(const char (&text)[N]) {
        for (size_t i = 0; i < N; ++i) bytes[i] = text[i];
    }
};

/// `"name"_s` is an interned string, looked up once.
template <StringLiteral text> String* operator""_s() {
    static constinit String* string = nullptr;
    if (!string) [[unlikely]]
        string = intern({text.bytes, sizeof text.bytes - 1});
    return string;
}

/// Builds a string in the request's heap, with no copy at the end.
class StringBuilder {
public:
    StringBuilder() = default;
    explicit StringBuilder(size_t expected_size) { grow(expected_size); }
    StringBuilder(const StringBuilder&) = delete;
    StringBuilder& operator=(const StringBuilder&) = delete;
    ~StringBuilder() {
        if (string_) release(string_);
    }

    /// Adds `count` bytes for the caller to fill.
    char* extend(size_t count) {
        if (count > static_cast<size_t>(limit_ - end_)) [[unlikely]]
            grow(count);
        return std::exchange(end_, end_ + count);
    }
    StringBuilder& operator+=(std::string_view text) {
        copy_bytes(extend(text.size()), text);
        return *this;
    }
    StringBuilder& operator+=(char byte) {
        *extend(1) = byte;
        return *this;
    }
    void append_repeated(char byte, size_t count) {
        if (count) std::memset(extend(count), byte, count);
    }
    void append_int(int64_t number);

    size_t size() const { return string_ ? static_cast<size_t>(end_ - string_->data()) : 0; }
    std::string_view view() const { return {end_ - size(), size()}; }
    void truncate(size_t new_size) { end_ -= size() - new_size; }
    /// The result. The builder is empty afterwards.
    Rc<String> finish();

private:
    /// Ends in the memory error if the string would pass the limit.
    void grow(size_t extra);

    String* string_ = nullptr;
    char* end_ = nullptr;
    char* limit_ = nullptr;
};

} // namespace zou
