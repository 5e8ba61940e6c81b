// X.509 certificates, and the PKCS #12 bundles that hold them with their keys.
#include "ext/openssl/objects.h"
#include "ext/standard/records.h"
#include "ext/standard/text.h"

#include <openssl/pkcs12.h>

namespace zou::openssl {

namespace {

Rc<String> certificate_pem(Value given, bool has_no_text) {
    const Certificate certificate = required_certificate(given, 1);
    if (!certificate) return nullptr;
    return pem_of(certificate.get(), [&](BIO* out, X509* written) {
        return (has_no_text || X509_print(out, written)) && PEM_write_bio_X509(out, written);
    });
}

bool export_certificate(Value given, ByReference out, bool has_no_text) {
    return assign_if_made(out, certificate_pem(given, has_no_text));
}
bool export_certificate_to_file(Value given, Path path, bool has_no_text) {
    return save_if_made(path, certificate_pem(given, has_no_text));
}

Rc<Object> read_certificate(Value given) {
    Certificate certificate = required_certificate(given, 1);
    return certificate ? make_object(std::move(certificate)) : nullptr;
}
void leave_to_destructor(Object*) {}

Rc<String> fingerprint(Value given, std::string_view digest, bool is_binary) {
    const Certificate certificate = required_certificate(given, 1);
    const Rc<String> bytes = certificate ? fingerprint_of(certificate.get(), digest) : nullptr;
    return !bytes || is_binary ? bytes : to_hex(bytes->view());
}

bool check_private_key(Value given, Value given_key) {
    const Certificate certificate = certificate_from(given, 1);
    const KeyHandle key = certificate ? private_key_from(given_key, 2) : nullptr;
    return key && X509_check_private_key(certificate.get(), key.get());
}

int64_t verify(Value given, Value given_key) {
    const Certificate certificate = certificate_from(given, 1);
    const KeyHandle key = certificate ? public_key_from(given_key, 2) : nullptr;
    const int verdict = key ? X509_verify(certificate.get(), key.get()) : -1;
    if (verdict < 0) keep_errors();
    return verdict;
}

Owned check_purpose(Value given, int64_t purpose, Array* trusted, String* untrusted_path) {
    const Certificates untrusted = untrusted_path ? certificates_in_file(untrusted_path->view(), 4) : nullptr;
    if (untrusted_path && !untrusted) return -1;
    const Store store = store_of(trusted);
    const Certificate certificate = certificate_from(given, 1);
    if (!certificate) return -1;
    const Handle<X509_STORE_CTX, X509_STORE_CTX_free> context(X509_STORE_CTX_new());
    if (!X509_STORE_CTX_init(context.get(), store.get(), certificate.get(), untrusted.get()))
        return fail("Certificate store initialization failed");
    if (purpose >= 0 && !X509_STORE_CTX_set_purpose(context.get(), static_cast<int>(purpose))) keep_errors();
    const int verdict = X509_verify_cert(context.get());
    if (verdict < 0) return keep_errors(), verdict;
    return verdict == 1;
}

int64_t seconds_of(const ASN1_TIME* time) {
    tm fields{};
    if (ASN1_TIME_to_tm(time, &fields)) return timegm(&fields);
    return function_warning("Unable to parse time string {} correctly", string_of(time)->view()), -1;
}

ArrayRc purposes_of(X509* certificate, bool has_short_names) {
    ArrayRc purposes;
    for (int i = 0; i < X509_PURPOSE_get_count(); ++i) {
        const X509_PURPOSE* purpose = X509_PURPOSE_get0(i);
        const int id = X509_PURPOSE_get_id(purpose);
        const Rc<String> name =
            String::make((has_short_names ? X509_PURPOSE_get0_sname : X509_PURPOSE_get0_name)(purpose));
        purposes.set(id, ArrayRc::list_of({{X509_check_purpose(certificate, id, 0) != 0,
                                            X509_check_purpose(certificate, id, 1) != 0, name}}));
    }
    return purposes;
}

/// The library's own text would end a name at a NUL byte, and so show one that the certificate does not have.
bool print_alternative_names(BIO* out, X509_EXTENSION* extension) {
    const Handle<GENERAL_NAMES, GENERAL_NAMES_free> names(static_cast<GENERAL_NAMES*>(X509V3_EXT_d2i(extension)));
    for (int i = 0; i < sk_GENERAL_NAME_num(names.get()); ++i) {
        GENERAL_NAME* name = sk_GENERAL_NAME_value(names.get(), i);
        if (i > 0) BIO_puts(out, ", ");
        if (name->type != GEN_EMAIL && name->type != GEN_DNS && name->type != GEN_URI) {
            GENERAL_NAME_print(out, name);
            continue;
        }
        BIO_puts(out, name->type == GEN_EMAIL ? "email:" : name->type == GEN_DNS ? "DNS:" : "URI:");
        BIO_write(out, ASN1_STRING_get0_data(name->d.ia5), ASN1_STRING_length(name->d.ia5));
    }
    return names != nullptr;
}

ArrayRc extensions_of(X509* certificate) {
    ArrayRc extensions;
    for (int i = 0; i < X509_get_ext_count(certificate); ++i) {
        X509_EXTENSION* extension = X509_get_ext(certificate, i);
        const ASN1_OBJECT* kind = X509_EXTENSION_get_object(extension);
        const int id = OBJ_obj2nid(kind);
        char digits[256];
        OBJ_obj2txt(digits, sizeof digits, kind, 1);
        const Bio out = memory_writer();
        const bool is_printed = id == NID_subject_alt_name ? print_alternative_names(out.get(), extension)
                                                           : X509V3_EXT_print(out.get(), extension, 0, 0);
        extensions.set(String::make(id == NID_undef ? digits : OBJ_nid2sn(id)),
                       is_printed ? written_to(out) : string_of(X509_EXTENSION_get_data(extension)));
    }
    return extensions;
}

Rc<String> adopt_text(char* text) { return String::make(text ? Text(text).get() : ""); }

Owned parse(Value given, bool has_short_names) {
    const Certificate owner = certificate_from(given, 1);
    if (!owner) return false;
    X509* certificate = owner.get();
    const X509_NAME* subject = X509_get_subject_name(certificate);
    const ASN1_INTEGER* serial = X509_get0_serialNumber(certificate);
    const ASN1_TIME *start = X509_get0_notBefore(certificate), *end = X509_get0_notAfter(certificate);
    ArrayRc all = record_of({
        {"name", adopt_text(X509_NAME_oneline(subject, nullptr, 0))},
        {"subject", describe_name(subject, has_short_names)},
        {"hash", String::make(fmt::format("{:08x}", X509_subject_name_hash(certificate)))},
        {"issuer", describe_name(X509_get_issuer_name(certificate), has_short_names)},
        {"version", X509_get_version(certificate)},
        {"serialNumber", adopt_text(i2s_ASN1_INTEGER(nullptr, serial))},
        {"serialNumberHex", adopt_text(BN_bn2hex(BigNumber(ASN1_INTEGER_to_BN(serial, nullptr)).get()))},
        {"validFrom", string_of(start)},
        {"validTo", string_of(end)},
        {"validFrom_time_t", seconds_of(start)},
        {"validTo_time_t", seconds_of(end)},
    });
    int size = 0;
    if (const unsigned char* alias = X509_alias_get0(certificate, &size)) all.set("alias"_s, string_of(alias, size));
    const int signature = X509_get_signature_nid(certificate);
    all.set("signatureTypeSN"_s, String::make(OBJ_nid2sn(signature)));
    all.set("signatureTypeLN"_s, String::make(OBJ_nid2ln(signature)));
    all.set("signatureTypeNID"_s, signature);
    all.set("purposes"_s, purposes_of(certificate, has_short_names));
    all.set("extensions"_s, extensions_of(certificate));
    return all;
}

using Bundle = Handle<PKCS12, PKCS12_free>;

Rc<String> make_bundle(Value given, Value given_key, String* passphrase, Array* options) {
    const Certificate certificate = required_certificate(given, 1);
    if (!certificate) return nullptr;
    const KeyHandle key = private_key_from(given_key, 3);
    if (!key) return fail("Cannot get private key from parameter 3");
    if (!X509_check_private_key(certificate.get(), key.get())) return fail("Private key does not correspond to cert");
    const Owned name = options->get("friendly_name"_s), extra = options->get("extracerts"_s);
    bool is_whole = true;
    const Certificates others = extra.is_undef() ? nullptr : certificates_from(extra, is_whole);
    const Bundle bundle(PKCS12_create(passphrase->data(), name.is_string() ? name.as_string()->data() : nullptr,
                                      key.get(), certificate.get(), others.get(), 0, 0, 0, 0, 0));
    if (!bundle) return fail();
    return pem_of(bundle.get(), i2d_PKCS12_bio);
}

bool export_bundle(Value given, ByReference out, Value key, String* passphrase, Array* options) {
    return assign_if_made(out, make_bundle(given, key, passphrase, options));
}
bool export_bundle_to_file(Value given, Path path, Value key, String* passphrase, Array* options) {
    return save_if_made(path, make_bundle(given, key, passphrase, options));
}

bool read_bundle(std::string_view bytes, ByReference out, String* passphrase) {
    int_size(bytes, 1, "pkcs12");
    const Bundle bundle(d2i_PKCS12_bio(reader_of(bytes).get(), nullptr));
    EVP_PKEY* found_key = nullptr;
    X509* found_certificate = nullptr;
    STACK_OF(X509)* found_others = nullptr;
    if (!bundle || !PKCS12_parse(bundle.get(), passphrase->data(), &found_key, &found_certificate, &found_others))
        return fail();
    const KeyHandle key(found_key);
    const Certificate certificate(found_certificate);
    const Certificates others(found_others);
    ArrayRc parts, extra;
    const auto write_key = [](BIO* to, EVP_PKEY* written) {
        return PEM_write_bio_PrivateKey(to, written, nullptr, nullptr, 0, nullptr, nullptr);
    };
    if (const Rc<String> pem = certificate ? pem_of(found_certificate, PEM_write_bio_X509) : nullptr)
        parts.set("cert"_s, pem);
    if (const Rc<String> pem = key ? pem_of(found_key, write_key) : nullptr) parts.set("pkey"_s, pem);
    while (const Certificate other{sk_X509_pop(found_others)}) {
        if (const Rc<String> pem = pem_of(other.get(), PEM_write_bio_X509)) extra.append(pem);
    }
    if (!extra->is_empty()) parts.set("extracerts"_s, extra);
    return out.assign(parts), true;
}

constexpr BuiltinFunction functions[] = {
    function<export_certificate>(
        "openssl_x509_export(OpenSSLCertificate|string $certificate, &$output, bool $no_text = true): bool"),
    function<export_certificate_to_file>("openssl_x509_export_to_file(OpenSSLCertificate|string $certificate, string "
                                         "$output_filename, bool $no_text = true): bool"),
    function<read_certificate>("openssl_x509_read(OpenSSLCertificate|string $certificate): OpenSSLCertificate|false"),
    function<leave_to_destructor>("openssl_x509_free(OpenSSLCertificate $certificate): void")
        .deprecated("8.0", "as OpenSSLCertificate objects are freed automatically"),
    function<fingerprint>("openssl_x509_fingerprint(OpenSSLCertificate|string $certificate, string $digest_algo = "
                          "'sha1', bool $binary = false): string|false"),
    function<check_private_key>("openssl_x509_check_private_key(OpenSSLCertificate|string $certificate, "
                                "#[SensitiveParameter] $private_key): bool"),
    function<verify>("openssl_x509_verify(OpenSSLCertificate|string $certificate, $public_key): int"),
    function<check_purpose>("openssl_x509_checkpurpose(OpenSSLCertificate|string $certificate, int $purpose, array "
                            "$ca_info = [], ?string $untrusted_certificates_file = null): int|bool"),
    function<parse>(
        "openssl_x509_parse(OpenSSLCertificate|string $certificate, bool $short_names = true): array|false"),
    function<export_bundle>(
        "openssl_pkcs12_export(OpenSSLCertificate|string $certificate, &$output, #[SensitiveParameter] $private_key, "
        "#[SensitiveParameter] string $passphrase, array $options = []): bool"),
    function<export_bundle_to_file>(
        "openssl_pkcs12_export_to_file(OpenSSLCertificate|string $certificate, string $output_filename, "
        "#[SensitiveParameter] $private_key, #[SensitiveParameter] string $passphrase, array $options = []): bool"),
    function<read_bundle>(
        "openssl_pkcs12_read(string $pkcs12, &$certificates, #[SensitiveParameter] string $passphrase): bool"),
};
#define SAME(name) constant(#name, name)
constexpr BuiltinConstant constants[] = {
    SAME(X509_PURPOSE_SSL_CLIENT), SAME(X509_PURPOSE_SSL_SERVER),    SAME(X509_PURPOSE_NS_SSL_SERVER),
    SAME(X509_PURPOSE_SMIME_SIGN), SAME(X509_PURPOSE_SMIME_ENCRYPT), SAME(X509_PURPOSE_CRL_SIGN),
    SAME(X509_PURPOSE_ANY),        SAME(X509_PURPOSE_OCSP_HELPER),   SAME(X509_PURPOSE_TIMESTAMP_SIGN),
};
#undef SAME
ZOU_BUILTINS("openssl", .functions = functions, .constants = constants);

} // namespace

Rc<String> fingerprint_of(const X509* certificate, std::string_view digest_name) {
    const EVP_MD* digest = find_digest(digest_name);
    if (!digest) return fail("Unknown digest algorithm");
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    if (!X509_digest(certificate, digest, bytes, &size)) return fail("Could not generate signature");
    return string_of(bytes, size);
}

} // namespace zou::openssl
