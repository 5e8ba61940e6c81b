// What all users of OpenSSL share: owning its structures, its errors, its algorithms, and its input and output.
#pragma once

#include "runtime/builtin_errors.h"
#include "value/array.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include <memory>

namespace zou::openssl {

template <auto release> struct Releaser {
    template <class T> void operator()(T* pointer) const { release(pointer); }
};
template <class T, auto release> using Handle = std::unique_ptr<T, Releaser<release>>;

inline void free_certificates(STACK_OF(X509) * list) { sk_X509_pop_free(list, X509_free); }
inline void free_entries(STACK_OF(X509_INFO) * list) { sk_X509_INFO_pop_free(list, X509_INFO_free); }
inline void free_bytes(void* bytes) { OPENSSL_free(bytes); }

using Bio = Handle<BIO, BIO_free_all>;
using BigNumber = Handle<BIGNUM, BN_clear_free>;
using Certificate = Handle<X509, X509_free>;
using Certificates = Handle<STACK_OF(X509), free_certificates>;
using KeyContext = Handle<EVP_PKEY_CTX, EVP_PKEY_CTX_free>;
using KeyHandle = Handle<EVP_PKEY, EVP_PKEY_free>;
using PemEntries = Handle<STACK_OF(X509_INFO), free_entries>;
using SigningRequest = Handle<X509_REQ, X509_REQ_free>;
using Store = Handle<X509_STORE, X509_STORE_free>;
using Text = Handle<char, free_bytes>;

/// Moves the library's errors to the queue of `openssl_error_string`. Both are emptied when the request ends.
void keep_errors();

/// Converts to false, or to an empty handle.
struct Failure {
    template <class T> operator T() const {
        if constexpr (std::same_as<T, Owned>) return false;
        return T{};
    }
};
inline Failure fail() { return keep_errors(), Failure(); }
template <class... A> Failure fail(fmt::format_string<A...> format, A&&... args) {
    keep_errors();
    function_warning(format, std::forward<A>(args)...);
    return {};
}

inline const unsigned char* bytes_of(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}
inline unsigned char* room_in(String* string) { return reinterpret_cast<unsigned char*>(string->mutable_data()); }
inline Rc<String> string_of(const void* bytes, size_t size) {
    return String::make({static_cast<const char*>(bytes), size});
}
Rc<String> string_of(const ASN1_STRING* text);
/// The size of an argument, which the library takes as an int. Throws if it is too long for that.
int int_size(std::string_view bytes, uint32_t number, std::string_view name);

// These last as long as the process, and are null if there is no such algorithm.
const EVP_MD* find_digest(std::string_view name);
const EVP_CIPHER* find_cipher(std::string_view name);
/// By a name, or by one of OPENSSL_ALGO_* or OPENSSL_CIPHER_*.
const EVP_MD* digest_chosen_by(Value choice);
const EVP_CIPHER* cipher_chosen_by(Value choice);

/// It borrows the bytes.
Bio reader_of(std::string_view bytes);
Bio memory_writer();
Rc<String> written_to(const Bio& writer);
/// Whether the script may name this file in argument `number`. Throws for a NUL byte, unless the number is zero.
bool is_usable_path(std::string_view path, uint32_t number);
/// Null if it cannot be opened, or is out of bounds.
Bio open_file(std::string_view path, const char* mode, uint32_t number = 0);

/// The PEM form that `write` gives. Null after an error.
template <class T, class Writer> Rc<String> pem_of(T* structure, Writer write) {
    const Bio out = memory_writer();
    if (!write(out.get(), structure)) return fail();
    return written_to(out);
}

/// A `pem_password_cb` whose data is a `std::string_view`. The library's own would ask at the terminal.
int give_passphrase(char* room, int size, int, void* passphrase);
/// The certificates and revocation lists. Null after an error.
inline PemEntries read_pem_entries(const Bio& source) {
    return PemEntries(PEM_X509_INFO_read_bio(source.get(), nullptr, give_passphrase, nullptr));
}

} // namespace zou::openssl
