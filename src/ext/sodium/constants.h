// The constants of the extension, and through them the sizes that arguments must have.
#pragma once

#include "runtime/builtin.h"

#include <sodium.h>

namespace zou::sodium {

inline constexpr BuiltinConstant constants[] = {
    constant("SODIUM_LIBRARY_VERSION", SODIUM_VERSION_STRING),
    constant("SODIUM_LIBRARY_MAJOR_VERSION", SODIUM_LIBRARY_VERSION_MAJOR),
    constant("SODIUM_LIBRARY_MINOR_VERSION", SODIUM_LIBRARY_VERSION_MINOR),
    constant("SODIUM_CRYPTO_AEAD_AES256GCM_KEYBYTES", crypto_aead_aes256gcm_KEYBYTES),
    constant("SODIUM_CRYPTO_AEAD_AES256GCM_NSECBYTES", crypto_aead_aes256gcm_NSECBYTES),
    constant("SODIUM_CRYPTO_AEAD_AES256GCM_NPUBBYTES", crypto_aead_aes256gcm_NPUBBYTES),
    constant("SODIUM_CRYPTO_AEAD_AES256GCM_ABYTES", crypto_aead_aes256gcm_ABYTES),
    constant("SODIUM_CRYPTO_AEAD_CHACHA20POLY1305_KEYBYTES", crypto_aead_chacha20poly1305_KEYBYTES),
    constant("SODIUM_CRYPTO_AEAD_CHACHA20POLY1305_NSECBYTES", crypto_aead_chacha20poly1305_NSECBYTES),
    constant("SODIUM_CRYPTO_AEAD_CHACHA20POLY1305_NPUBBYTES", crypto_aead_chacha20poly1305_NPUBBYTES),
    constant("SODIUM_CRYPTO_AEAD_CHACHA20POLY1305_ABYTES", crypto_aead_chacha20poly1305_ABYTES),
    constant("SODIUM_CRYPTO_AEAD_CHACHA20POLY1305_IETF_KEYBYTES", crypto_aead_chacha20poly1305_IETF_KEYBYTES),
    constant("SODIUM_CRYPTO_AEAD_CHACHA20POLY1305_IETF_NSECBYTES", crypto_aead_chacha20poly1305_IETF_NSECBYTES),
    constant("SODIUM_CRYPTO_AEAD_CHACHA20POLY1305_IETF_NPUBBYTES", crypto_aead_chacha20poly1305_IETF_NPUBBYTES),
    constant("SODIUM_CRYPTO_AEAD_CHACHA20POLY1305_IETF_ABYTES", crypto_aead_chacha20poly1305_IETF_ABYTES),
    constant("SODIUM_CRYPTO_AEAD_XCHACHA20POLY1305_IETF_KEYBYTES", crypto_aead_xchacha20poly1305_IETF_KEYBYTES),
    constant("SODIUM_CRYPTO_AEAD_XCHACHA20POLY1305_IETF_NSECBYTES", crypto_aead_xchacha20poly1305_IETF_NSECBYTES),
    constant("SODIUM_CRYPTO_AEAD_XCHACHA20POLY1305_IETF_NPUBBYTES", crypto_aead_xchacha20poly1305_IETF_NPUBBYTES),
    constant("SODIUM_CRYPTO_AEAD_XCHACHA20POLY1305_IETF_ABYTES", crypto_aead_xchacha20poly1305_IETF_ABYTES),
    constant("SODIUM_CRYPTO_AUTH_BYTES", crypto_auth_BYTES),
    constant("SODIUM_CRYPTO_AUTH_KEYBYTES", crypto_auth_KEYBYTES),
    constant("SODIUM_CRYPTO_BOX_SEALBYTES", crypto_box_SEALBYTES),
    constant("SODIUM_CRYPTO_BOX_SECRETKEYBYTES", crypto_box_SECRETKEYBYTES),
    constant("SODIUM_CRYPTO_BOX_PUBLICKEYBYTES", crypto_box_PUBLICKEYBYTES),
    constant("SODIUM_CRYPTO_BOX_KEYPAIRBYTES", crypto_box_SECRETKEYBYTES + crypto_box_PUBLICKEYBYTES),
    constant("SODIUM_CRYPTO_BOX_MACBYTES", crypto_box_MACBYTES),
    constant("SODIUM_CRYPTO_BOX_NONCEBYTES", crypto_box_NONCEBYTES),
    constant("SODIUM_CRYPTO_BOX_SEEDBYTES", crypto_box_SEEDBYTES),
    constant("SODIUM_CRYPTO_KDF_BYTES_MIN", crypto_kdf_BYTES_MIN),
    constant("SODIUM_CRYPTO_KDF_BYTES_MAX", crypto_kdf_BYTES_MAX),
    constant("SODIUM_CRYPTO_KDF_CONTEXTBYTES", crypto_kdf_CONTEXTBYTES),
    constant("SODIUM_CRYPTO_KDF_KEYBYTES", crypto_kdf_KEYBYTES),
    constant("SODIUM_CRYPTO_KX_SEEDBYTES", crypto_kx_SEEDBYTES),
    constant("SODIUM_CRYPTO_KX_SESSIONKEYBYTES", crypto_kx_SESSIONKEYBYTES),
    constant("SODIUM_CRYPTO_KX_PUBLICKEYBYTES", crypto_kx_PUBLICKEYBYTES),
    constant("SODIUM_CRYPTO_KX_SECRETKEYBYTES", crypto_kx_SECRETKEYBYTES),
    constant("SODIUM_CRYPTO_KX_KEYPAIRBYTES", crypto_kx_SECRETKEYBYTES + crypto_kx_PUBLICKEYBYTES),
    constant("SODIUM_CRYPTO_SECRETSTREAM_XCHACHA20POLY1305_ABYTES", crypto_secretstream_xchacha20poly1305_ABYTES),
    constant("SODIUM_CRYPTO_SECRETSTREAM_XCHACHA20POLY1305_HEADERBYTES",
             crypto_secretstream_xchacha20poly1305_HEADERBYTES),
    constant("SODIUM_CRYPTO_SECRETSTREAM_XCHACHA20POLY1305_KEYBYTES", crypto_secretstream_xchacha20poly1305_KEYBYTES),
    constant("SODIUM_CRYPTO_SECRETSTREAM_XCHACHA20POLY1305_MESSAGEBYTES_MAX",
             crypto_secretstream_xchacha20poly1305_MESSAGEBYTES_MAX),
    constant("SODIUM_CRYPTO_SECRETSTREAM_XCHACHA20POLY1305_TAG_MESSAGE",
             crypto_secretstream_xchacha20poly1305_TAG_MESSAGE),
    constant("SODIUM_CRYPTO_SECRETSTREAM_XCHACHA20POLY1305_TAG_PUSH", crypto_secretstream_xchacha20poly1305_TAG_PUSH),
    constant("SODIUM_CRYPTO_SECRETSTREAM_XCHACHA20POLY1305_TAG_REKEY", crypto_secretstream_xchacha20poly1305_TAG_REKEY),
    constant("SODIUM_CRYPTO_SECRETSTREAM_XCHACHA20POLY1305_TAG_FINAL", crypto_secretstream_xchacha20poly1305_TAG_FINAL),
    constant("SODIUM_CRYPTO_GENERICHASH_BYTES", crypto_generichash_BYTES),
    constant("SODIUM_CRYPTO_GENERICHASH_BYTES_MIN", crypto_generichash_BYTES_MIN),
    constant("SODIUM_CRYPTO_GENERICHASH_BYTES_MAX", crypto_generichash_BYTES_MAX),
    constant("SODIUM_CRYPTO_GENERICHASH_KEYBYTES", crypto_generichash_KEYBYTES),
    constant("SODIUM_CRYPTO_GENERICHASH_KEYBYTES_MIN", crypto_generichash_KEYBYTES_MIN),
    constant("SODIUM_CRYPTO_GENERICHASH_KEYBYTES_MAX", crypto_generichash_KEYBYTES_MAX),
    constant("SODIUM_CRYPTO_PWHASH_ALG_ARGON2I13", crypto_pwhash_ALG_ARGON2I13),
    constant("SODIUM_CRYPTO_PWHASH_ALG_ARGON2ID13", crypto_pwhash_ALG_ARGON2ID13),
    constant("SODIUM_CRYPTO_PWHASH_ALG_DEFAULT", crypto_pwhash_ALG_DEFAULT),
    constant("SODIUM_CRYPTO_PWHASH_SALTBYTES", crypto_pwhash_SALTBYTES),
    constant("SODIUM_CRYPTO_PWHASH_STRPREFIX", crypto_pwhash_STRPREFIX),
    constant("SODIUM_CRYPTO_PWHASH_OPSLIMIT_INTERACTIVE", crypto_pwhash_OPSLIMIT_INTERACTIVE),
    constant("SODIUM_CRYPTO_PWHASH_MEMLIMIT_INTERACTIVE", crypto_pwhash_MEMLIMIT_INTERACTIVE),
    constant("SODIUM_CRYPTO_PWHASH_OPSLIMIT_MODERATE", crypto_pwhash_OPSLIMIT_MODERATE),
    constant("SODIUM_CRYPTO_PWHASH_MEMLIMIT_MODERATE", crypto_pwhash_MEMLIMIT_MODERATE),
    constant("SODIUM_CRYPTO_PWHASH_OPSLIMIT_SENSITIVE", crypto_pwhash_OPSLIMIT_SENSITIVE),
    constant("SODIUM_CRYPTO_PWHASH_MEMLIMIT_SENSITIVE", crypto_pwhash_MEMLIMIT_SENSITIVE),
    constant("SODIUM_CRYPTO_PWHASH_SCRYPTSALSA208SHA256_SALTBYTES", crypto_pwhash_scryptsalsa208sha256_SALTBYTES),
    constant("SODIUM_CRYPTO_PWHASH_SCRYPTSALSA208SHA256_STRPREFIX", crypto_pwhash_scryptsalsa208sha256_STRPREFIX),
    constant("SODIUM_CRYPTO_PWHASH_SCRYPTSALSA208SHA256_OPSLIMIT_INTERACTIVE",
             crypto_pwhash_scryptsalsa208sha256_OPSLIMIT_INTERACTIVE),
    constant("SODIUM_CRYPTO_PWHASH_SCRYPTSALSA208SHA256_MEMLIMIT_INTERACTIVE",
             crypto_pwhash_scryptsalsa208sha256_MEMLIMIT_INTERACTIVE),
    constant("SODIUM_CRYPTO_PWHASH_SCRYPTSALSA208SHA256_OPSLIMIT_SENSITIVE",
             crypto_pwhash_scryptsalsa208sha256_OPSLIMIT_SENSITIVE),
    constant("SODIUM_CRYPTO_PWHASH_SCRYPTSALSA208SHA256_MEMLIMIT_SENSITIVE",
             crypto_pwhash_scryptsalsa208sha256_MEMLIMIT_SENSITIVE),
    constant("SODIUM_CRYPTO_SCALARMULT_BYTES", crypto_scalarmult_BYTES),
    constant("SODIUM_CRYPTO_SCALARMULT_SCALARBYTES", crypto_scalarmult_SCALARBYTES),
    constant("SODIUM_CRYPTO_SHORTHASH_BYTES", crypto_shorthash_BYTES),
    constant("SODIUM_CRYPTO_SHORTHASH_KEYBYTES", crypto_shorthash_KEYBYTES),
    constant("SODIUM_CRYPTO_SECRETBOX_KEYBYTES", crypto_secretbox_KEYBYTES),
    constant("SODIUM_CRYPTO_SECRETBOX_MACBYTES", crypto_secretbox_MACBYTES),
    constant("SODIUM_CRYPTO_SECRETBOX_NONCEBYTES", crypto_secretbox_NONCEBYTES),
    constant("SODIUM_CRYPTO_SIGN_BYTES", crypto_sign_BYTES),
    constant("SODIUM_CRYPTO_SIGN_SEEDBYTES", crypto_sign_SEEDBYTES),
    constant("SODIUM_CRYPTO_SIGN_PUBLICKEYBYTES", crypto_sign_PUBLICKEYBYTES),
    constant("SODIUM_CRYPTO_SIGN_SECRETKEYBYTES", crypto_sign_SECRETKEYBYTES),
    constant("SODIUM_CRYPTO_SIGN_KEYPAIRBYTES", crypto_sign_SECRETKEYBYTES + crypto_sign_PUBLICKEYBYTES),
    constant("SODIUM_CRYPTO_STREAM_NONCEBYTES", crypto_stream_NONCEBYTES),
    constant("SODIUM_CRYPTO_STREAM_KEYBYTES", crypto_stream_KEYBYTES),
    constant("SODIUM_CRYPTO_STREAM_XCHACHA20_NONCEBYTES", crypto_stream_xchacha20_NONCEBYTES),
    constant("SODIUM_CRYPTO_STREAM_XCHACHA20_KEYBYTES", crypto_stream_xchacha20_KEYBYTES),
    constant("SODIUM_BASE64_VARIANT_ORIGINAL", sodium_base64_VARIANT_ORIGINAL),
    constant("SODIUM_BASE64_VARIANT_ORIGINAL_NO_PADDING", sodium_base64_VARIANT_ORIGINAL_NO_PADDING),
    constant("SODIUM_BASE64_VARIANT_URLSAFE", sodium_base64_VARIANT_URLSAFE),
    constant("SODIUM_BASE64_VARIANT_URLSAFE_NO_PADDING", sodium_base64_VARIANT_URLSAFE_NO_PADDING),
    constant("SODIUM_CRYPTO_SCALARMULT_RISTRETTO255_BYTES", crypto_scalarmult_ristretto255_BYTES),
    constant("SODIUM_CRYPTO_SCALARMULT_RISTRETTO255_SCALARBYTES", crypto_scalarmult_ristretto255_SCALARBYTES),
    constant("SODIUM_CRYPTO_CORE_RISTRETTO255_BYTES", crypto_core_ristretto255_BYTES),
    constant("SODIUM_CRYPTO_CORE_RISTRETTO255_HASHBYTES", crypto_core_ristretto255_HASHBYTES),
    constant("SODIUM_CRYPTO_CORE_RISTRETTO255_SCALARBYTES", crypto_core_ristretto255_SCALARBYTES),
    constant("SODIUM_CRYPTO_CORE_RISTRETTO255_NONREDUCEDSCALARBYTES", crypto_core_ristretto255_NONREDUCEDSCALARBYTES),
};

/// A number of bytes, given by the name of its constant without "SODIUM_CRYPTO_". An unknown name does not compile.
struct Size {
    const char* name;
    size_t bytes = 0;

    consteval Size(const char* name) : name(name) {
        constexpr std::string_view prefix = "SODIUM_CRYPTO_";
        const BuiltinConstant* found = constants;
        while (!std::string_view(found->name).starts_with(prefix) ||
               found->name + prefix.size() != std::string_view(name))
            ++found;
        bytes = found->bits;
    }
};

} // namespace zou::sodium
