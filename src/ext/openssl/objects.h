// Keys, certificates and signing requests, from whatever a script may give for them: an object, PEM text, or "file://"
// and a path. `number` is that of the argument, or zero for an element of an array. The result is null if it is none.
#pragma once

#include "ext/openssl/library.h"
#include "runtime/builtin.h"

namespace zou::openssl {

Certificate certificate_from(Value given, uint32_t number);
/// The same with PHP's warning.
Certificate required_certificate(Value given, uint32_t number);
SigningRequest request_from(Value given, uint32_t number);
/// A certificate serves too.
KeyHandle public_key_from(Value given, uint32_t number);
/// `[$key, $passphrase]` serves too.
KeyHandle private_key_from(Value given, uint32_t number, std::string_view passphrase = "");

/// Of one certificate, or an array of them. It ends before the first that is none, and then `is_whole` is false.
Certificates certificates_from(Value given, bool& is_whole);
/// All those in a PEM file. Null after a warning.
Certificates certificates_in_file(std::string_view path, uint32_t number);
/// Trusts the listed files and directories. Where there is none of either kind, it trusts the system's.
Store store_of(const Array* locations);

Rc<Object> make_object(Certificate certificate);
Rc<Object> make_object(SigningRequest request);
Rc<Object> make_object(KeyHandle key, bool is_private);
/// That of an OpenSSLAsymmetricKey.
EVP_PKEY* key_of(Object* object);

Certificate shared(X509* certificate);
/// In binary. Null after a warning.
Rc<String> fingerprint_of(const X509* certificate, std::string_view digest_name);
/// By the names of its fields. One that occurs more than once has a list.
ArrayRc describe_name(const X509_NAME* name, bool has_short_names);

// The two ends of an export, which has failed if `made` is null.
bool assign_if_made(ByReference out, Rc<String> made);
bool save_if_made(Path path, const String* made, bool warns = true);

} // namespace zou::openssl
