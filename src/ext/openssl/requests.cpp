// Certificate signing requests.
#include "ext/openssl/configuration.h"
#include "ext/openssl/objects.h"
#include "runtime/conversions.h"

namespace zou::openssl {

namespace {

constexpr int64_t seconds_in_day = 86400;

SigningRequest required_request(Value given) {
    if (SigningRequest request = request_from(given, 1)) return request;
    return fail("X.509 Certificate Signing Request cannot be retrieved");
}

Rc<String> request_pem(Value given, bool has_no_text) {
    const SigningRequest request = required_request(given);
    if (!request) return nullptr;
    return pem_of(request.get(), [&](BIO* out, X509_REQ* written) {
        return (has_no_text || X509_REQ_print(out, written)) && PEM_write_bio_X509_REQ(out, written);
    });
}

bool export_request(Value given, ByReference out, bool has_no_text) {
    return assign_if_made(out, request_pem(given, has_no_text));
}
bool export_request_to_file(Value given, Path path, bool has_no_text) {
    return save_if_made(path, request_pem(given, has_no_text));
}

Owned subject_of(Value given, bool has_short_names) {
    const SigningRequest request = request_from(given, 1);
    return request ? Owned(describe_name(X509_REQ_get_subject_name(request.get()), has_short_names)) : Owned(false);
}

Rc<Object> public_key_of(Value given, bool) {
    const SigningRequest request = request_from(given, 1);
    return request ? make_object(KeyHandle(X509_REQ_get_pubkey(request.get())), false) : nullptr;
}

bool add_given_names(X509_NAME* subject, const Array* names) {
    for (const auto [key, given] : *names) {
        if (key.is_int()) continue;
        const int id = OBJ_txt2nid(key.as_string()->data());
        if (id == NID_undef) {
            function_warning("dn: {} is not a recognized name", key.as_string()->view());
            continue;
        }
        const ArrayRc values =
            given.deref().is_array() ? ArrayRc(given.deref().as_array()) : to_array_of_one(given.deref());
        for (const auto entry : *values) {
            const Rc<String> text = to_string(entry.value);
            if (!X509_NAME_add_entry_by_NID(subject, id, MBSTRING_UTF8, bytes_of(text->view()), -1, -1, 0))
                return fail("dn: add_entry_by_NID {} -> {} (failed; check error queue and value of string_mask OpenSSL "
                            "option if illegal characters are reported)",
                            id, text->data());
        }
    }
    return true;
}

/// Those that the file gives as "0.organizationName_default = Name", unless the subject has them.
bool add_default_names(X509_NAME* subject, const STACK_OF(CONF_VALUE) * section) {
    constexpr std::string_view suffix = "_default";
    for (int i = 0; i < sk_CONF_VALUE_num(section); ++i) {
        const CONF_VALUE* entry = sk_CONF_VALUE_value(section, i);
        std::string field = entry->name;
        if (!field.ends_with(suffix)) continue;
        field.resize(field.size() - suffix.size());
        if (const size_t mark = field.find_first_of(":,."); mark < field.size() - 1) field.erase(0, mark + 1);
        if (X509_NAME_get_index_by_NID(subject, OBJ_txt2nid(field.c_str()), -1) >= 0) continue;
        if (!X509_NAME_add_entry_by_txt(subject, field.c_str(), MBSTRING_UTF8, bytes_of(entry->value), -1, -1, 0))
            return fail("add_entry_by_txt {} -> {} (failed)", field, entry->value);
    }
    return true;
}

bool add_attributes(X509_REQ* request, const Array* given, const STACK_OF(CONF_VALUE) * section) {
    for (const auto [key, value] : *given) {
        const int id = key.is_int() ? NID_undef : OBJ_txt2nid(key.as_string()->data());
        if (key.is_int()) function_warning("attributes: numeric fild names are not supported");
        if (key.is_string() && id == NID_undef)
            function_warning("attributes: {} is not a recognized attribute name", key.as_string()->view());
        if (id == NID_undef) continue;
        const Rc<String> text = to_string(value);
        if (!X509_REQ_add1_attr_by_NID(request, id, MBSTRING_UTF8, bytes_of(text->view()), -1))
            return fail("attributes: add_attr_by_NID {} -> {} (failed)", id, text->data());
    }
    for (int i = 0; i < sk_CONF_VALUE_num(section); ++i) {
        const CONF_VALUE* entry = sk_CONF_VALUE_value(section, i);
        const int id = OBJ_txt2nid(entry->name);
        if (id == NID_undef || X509_REQ_get_attr_by_NID(request, id, -1) >= 0) continue;
        if (!X509_REQ_add1_attr_by_NID(request, id, MBSTRING_UTF8, bytes_of(entry->value), -1))
            return fail("add1_attr_by_txt {} -> {} (failed; check error queue and value of string_mask OpenSSL option "
                        "if illegal characters are reported)",
                        entry->name, entry->value);
    }
    return true;
}

bool fill_request(X509_REQ* request, const Configuration& configuration, const Array* names, const Array* attributes) {
    const auto section_named_by = [&](const char* name) {
        const char* section = configuration.value(name);
        return section ? NCONF_get_section(configuration.file(), section) : nullptr;
    };
    const STACK_OF(CONF_VALUE)* defaults = section_named_by("distinguished_name");
    X509_NAME* subject = X509_REQ_get_subject_name(request);
    if (!defaults || !X509_REQ_set_version(request, X509_REQ_VERSION_1)) return fail();
    if (!add_given_names(subject, names) || !add_default_names(subject, defaults)) return false;
    return !attributes || add_attributes(request, attributes, section_named_by("attributes"));
}

Owned new_request(Array* names, ByReference given_key, Array* options, Array* attributes) {
    Configuration configuration(options);
    if (!configuration.load()) return false;
    KeyHandle key = private_key_from(Owned(given_key.value()), 2);
    const bool generates = !key;
    if (generates && !(key = configuration.generate_key())) return fail("Unable to generate a private key");
    SigningRequest request(X509_REQ_new());
    if (!fill_request(request.get(), configuration, names, attributes)) return false;
    if (!X509_REQ_set_pubkey(request.get(), key.get())) return fail();
    X509V3_CTX context;
    X509V3_set_ctx(&context, nullptr, nullptr, request.get(), nullptr, 0);
    X509V3_set_nconf(&context, configuration.file());
    if (const char* section = configuration.request_extensions;
        section && !X509V3_EXT_REQ_add_nconf(configuration.file(), &context, section, request.get()))
        return fail("Error loading extension section {}", section);
    if (!X509_REQ_sign(request.get(), key.get(), configuration.digest_for(key.get())))
        return fail("Error signing request");
    Rc<Object> made = make_object(std::move(request));
    if (generates) given_key.assign(make_object(std::move(key), true));
    return made;
}

bool set_serial(X509* certificate, int64_t number, const String* hexadecimal) {
    ASN1_INTEGER* serial = X509_get_serialNumber(certificate);
    if (!hexadecimal) return ASN1_INTEGER_set_int64(serial, number);
    char line[1024];
    if (hexadecimal->size() >= sizeof line) return fail("Error parsing serial number because it is too long");
    if (!a2i_ASN1_INTEGER(reader_of(hexadecimal->view()).get(), serial, line, sizeof line))
        return fail("Error parsing serial number");
    return true;
}

Rc<Object> sign_request(Value given, Value given_issuer, Value given_key, int64_t days, Array* options, int64_t serial,
                        String* hexadecimal_serial) {
    const SigningRequest request = required_request(given);
    if (!request) return nullptr;
    const Certificate authority = given_issuer.is_null() ? nullptr : required_certificate(given_issuer, 2);
    if (!given_issuer.is_null() && !authority) return nullptr;
    const KeyHandle key = private_key_from(given_key, 3);
    if (!key) return fail("Cannot get private key from parameter 3");
    if (authority && !X509_check_private_key(authority.get(), key.get()))
        return fail("Private key does not correspond to signing cert");
    if (days < 0 || days > INT64_MAX / seconds_in_day)
        return fail("Days must be between 0 and {}", INT64_MAX / seconds_in_day);
    Configuration configuration(options);
    if (!configuration.load()) return nullptr;
    EVP_PKEY* subject_key = X509_REQ_get0_pubkey(request.get());
    if (!subject_key) return fail("Error unpacking public key");
    if (const int verdict = X509_REQ_verify(request.get(), subject_key); verdict <= 0)
        return fail("{}",
                    verdict ? "Signature verification problems" : "Signature did not match the certificate request");

    Certificate owner(X509_new());
    X509 *made = owner.get(), *issuer = authority ? authority.get() : made;
    if (!set_serial(made, serial, hexadecimal_serial)) return nullptr;
    if (!X509_set_version(made, X509_VERSION_3) ||
        !X509_set_subject_name(made, X509_REQ_get_subject_name(request.get())) ||
        !X509_set_issuer_name(made, X509_get_subject_name(issuer)) || !X509_gmtime_adj(X509_getm_notBefore(made), 0) ||
        !X509_gmtime_adj(X509_getm_notAfter(made), days * seconds_in_day) || !X509_set_pubkey(made, subject_key))
        return fail();
    X509V3_CTX context;
    X509V3_set_ctx(&context, issuer, made, nullptr, nullptr, 0);
    X509V3_set_nconf(&context, configuration.file());
    if (const char* section = configuration.certificate_extensions;
        section && !X509V3_EXT_add_nconf(configuration.file(), &context, section, made))
        return fail();
    if (!X509_sign(made, key.get(), configuration.digest_for(key.get()))) return fail("Failed to sign it");
    return make_object(std::move(owner));
}

constexpr BuiltinFunction functions[] = {
    function<new_request>("openssl_csr_new(array $distinguished_names, #[SensitiveParameter] &$private_key, ?array "
                          "$options = null, ?array $extra_attributes = null): OpenSSLCertificateSigningRequest|bool"),
    function<sign_request>(
        "openssl_csr_sign(OpenSSLCertificateSigningRequest|string $csr, OpenSSLCertificate|string|null "
        "$ca_certificate, #[SensitiveParameter] $private_key, int $days, ?array $options = null, int $serial = 0, "
        "?string $serial_hex = null): OpenSSLCertificate|false"),
    function<export_request>(
        "openssl_csr_export(OpenSSLCertificateSigningRequest|string $csr, &$output, bool $no_text = true): bool"),
    function<export_request_to_file>("openssl_csr_export_to_file(OpenSSLCertificateSigningRequest|string $csr, string "
                                     "$output_filename, bool $no_text = true): bool"),
    function<subject_of>(
        "openssl_csr_get_subject(OpenSSLCertificateSigningRequest|string $csr, bool $short_names = true): array|false"),
    function<public_key_of>("openssl_csr_get_public_key(OpenSSLCertificateSigningRequest|string $csr, bool "
                            "$short_names = true): OpenSSLAsymmetricKey|false"),
};
ZOU_BUILTINS("openssl", .functions = functions);

} // namespace

} // namespace zou::openssl
