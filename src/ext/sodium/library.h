// Calling libsodium, most of whose functions fill the buffer that is their first argument, and return zero.
#pragma once

#include "ext/sodium/constants.h"

namespace zou::sodium {

using Bytes = std::string_view;

/// These throw a SodiumException.
[[noreturn]] void fail(std::string_view message);
[[noreturn]] void refuse(uint32_t number, std::string_view reason);
/// Unless argument `number` has that size.
void expect(uint32_t number, Bytes bytes, Size size);
void expect_positive(uint32_t number, int64_t value);

/// Starts the library, so that it picks the code that suits the processor.
void start();
/// A string for the library to fill.
Rc<String> room_for(size_t size);

inline unsigned char* writable(String* string) { return reinterpret_cast<unsigned char*>(string->mutable_data()); }
inline const unsigned char* raw(Bytes bytes) { return reinterpret_cast<const unsigned char*>(bytes.data()); }
template <class T> T raw(T other) { return other; }

/// The `size` bytes that `fill` makes of the arguments, or null if it fails.
template <class Fill, class... A> Rc<String> try_to_make(size_t size, Fill fill, A... arguments) {
    Rc<String> out = room_for(size);
    if constexpr (std::is_void_v<decltype(fill(writable(out), raw(arguments)...))>) {
        return fill(writable(out), raw(arguments)...), out;
    } else {
        return fill(writable(out), raw(arguments)...) == 0 ? out : nullptr;
    }
}
template <class Fill, class... A> Rc<String> make(size_t size, Fill fill, A... arguments) {
    if (Rc<String> out = try_to_make(size, fill, arguments...)) return out;
    fail("internal error");
}
/// For a message that is `overhead` bytes shorter than its ciphertext.
template <class Fill, class... A> Rc<String> try_to_open(Bytes ciphertext, size_t overhead, Fill fill, A... arguments) {
    return ciphertext.size() < overhead ? nullptr : try_to_make(ciphertext.size() - overhead, fill, arguments...);
}

/// The state of an operation in several steps, which the script keeps in a string between them.
template <class State> struct KeptState {
    State value{};

    KeptState() { start(); }
    ~KeptState() { sodium_memzero(&value, sizeof value); }
    /// From argument 1. False if its size is wrong.
    bool load(ByReference kept) {
        if (!kept.value().is_string()) refuse(1, "must be a reference to a state");
        const Bytes bytes = kept.value().as_string()->view();
        return bytes.size() == sizeof value && std::memcpy(&value, bytes.data(), sizeof value);
    }
    Rc<String> saved() const { return String::make({reinterpret_cast<const char*>(&value), sizeof value}); }
};

template <size_t size> Rc<String> random_key() { return make(size, randombytes_buf, size); }

} // namespace zou::sodium
