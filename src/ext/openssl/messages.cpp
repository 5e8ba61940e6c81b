// Signed and encrypted messages in files, through the library's two interfaces: PKCS #7, and CMS, its successor.
#include "ext/openssl/objects.h"
#include "runtime/conversions.h"

#include <openssl/cms.h>

namespace zou::openssl {

namespace {

enum Encoding { Der, Smime, Pem };

using Pkcs7 = Handle<PKCS7, PKCS7_free>;
using Cms = Handle<CMS_ContentInfo, CMS_ContentInfo_free>;

void free_list(STACK_OF(X509) * list) { sk_X509_free(list); }
void free_revocations(STACK_OF(X509_CRL) * list) { sk_X509_CRL_pop_free(list, X509_CRL_free); }
using Signers = Handle<STACK_OF(X509), free_list>;

/// The two files that the first arguments name. It is false unless both are open.
struct Files {
    Bio in, out;

    Files(Path from, Path to, bool warns = false) {
        if (!(in = open_file(from, "rb"))) {
            if (warns) function_warning("Error opening input file {}!", from.c_str());
        } else if (!(out = open_file(to, "wb")) && warns) {
            function_warning("Error opening output file {}!", to.c_str());
        }
    }
    explicit operator bool() const { return out != nullptr; }

    /// Comes between reading the input for the first time and writing the message, which may read it again.
    void start_message(const Array* headers) const {
        static_cast<void>(BIO_reset(in.get()));
        for (const auto [key, value] : *(headers ? headers : Array::empty())) {
            if (key.is_string()) BIO_printf(out.get(), "%s: ", key.as_string()->data());
            BIO_printf(out.get(), "%s\n", to_string(value)->data());
        }
    }
    bool finish(bool is_written) const {
        if (!is_written || BIO_flush(out.get()) <= 0) return fail();
        return true;
    }
};

/// A certificate with its key, and those that are sent along. It is false after a warning.
struct Identity {
    Certificates others;
    KeyHandle key;
    Certificate certificate;

    explicit operator bool() const { return key && certificate; }
};

Identity signer_of(Value certificate, Value key, const String* others_path, uint32_t path_number) {
    Identity signer;
    if (others_path && !(signer.others = certificates_in_file(others_path->view(), path_number))) return signer;
    if (!(signer.key = private_key_from(key, 4))) return fail("Error getting private key");
    signer.certificate = required_certificate(certificate, 3);
    return signer;
}

Identity recipient_of(Value certificate, Value key) {
    Identity recipient{.certificate = required_certificate(certificate, 3)};
    if (recipient.certificate && !(recipient.key = private_key_from(key.is_null() ? certificate : key, 4)))
        return fail("Unable to get private key");
    return recipient;
}

struct Envelope {
    Certificates recipients;
    const EVP_CIPHER* cipher = nullptr; ///< Null after an error.
};

Envelope envelope_for(Value recipients, Value algorithm) {
    bool is_whole = false;
    Envelope envelope{certificates_from(recipients, is_whole)};
    if (is_whole && !(envelope.cipher = cipher_chosen_by(algorithm))) function_warning("Failed to get cipher");
    return envelope;
}

/// What both kinds of verification have around them: whom to trust, and where the results go.
class Verification {
public:
    /// False after an error. The paths may be null.
    bool prepare(const Array* trusted, const String* untrusted_path, const String* content_path,
                 const String* message_path) {
        if (untrusted_path && !(untrusted = certificates_in_file(untrusted_path->view(), 5))) return false;
        store = store_of(trusted);
        return (!content_path || (content = open_file(content_path->view(), "wb", 6))) &&
               (!message_path || (message = open_file(message_path->view(), "wb", 7)));
    }

    static bool save_signers(const String* path, const Signers& signers) {
        const Bio file = open_file(path->view(), "wb", 3);
        if (!file) return fail("Signature OK, but cannot open {} for writing", path->view());
        for (int i = 0; i < sk_X509_num(signers.get()); ++i) {
            if (!PEM_write_bio_X509(file.get(), sk_X509_value(signers.get(), i)))
                return fail("Failed to write signer {}", i);
        }
        return true;
    }

    Certificates untrusted;
    Store store;
    Bio content, message;
};

ArrayRc pems_of(const STACK_OF(X509) * certificates, const STACK_OF(X509_CRL) * revocations) {
    ArrayRc list;
    for (int i = 0; i < sk_X509_num(certificates); ++i) {
        if (const Rc<String> pem = pem_of(sk_X509_value(certificates, i), PEM_write_bio_X509)) list.append(pem);
    }
    for (int i = 0; i < sk_X509_CRL_num(revocations); ++i) {
        if (const Rc<String> pem = pem_of(sk_X509_CRL_value(revocations, i), PEM_write_bio_X509_CRL)) list.append(pem);
    }
    return list;
}

Pkcs7 read_pkcs7(const Bio& file, Bio& content) {
    BIO* detached = nullptr;
    Pkcs7 message(SMIME_read_PKCS7(file.get(), &detached));
    content.reset(detached);
    return message;
}

Owned pkcs7_verify(Path path, int64_t given_flags, String* signers_path, Array* trusted, String* untrusted_path,
                   String* content_path, String* message_path) {
    const int flags = static_cast<int>(given_flags) & ~PKCS7_DETACHED;
    const Bio file = open_file(path, "rb");
    Bio content;
    const Pkcs7 message = file ? read_pkcs7(file, content) : nullptr;
    Verification check;
    if (!message || !check.prepare(trusted, untrusted_path, content_path, message_path)) return keep_errors(), -1;
    if (!PKCS7_verify(message.get(), check.untrusted.get(), check.store.get(), content.get(), check.content.get(),
                      flags))
        return fail();
    if (signers_path &&
        !check.save_signers(signers_path, Signers(PKCS7_get0_signers(message.get(), check.untrusted.get(), flags))))
        return -1;
    if (check.message && !PEM_write_bio_PKCS7(check.message.get(), message.get()))
        return fail("Failed to write PKCS7 to file");
    return true;
}

bool write_pkcs7(const Files& files, const Pkcs7& message, const Array* headers, int flags) {
    files.start_message(headers);
    if (!SMIME_write_PKCS7(files.out.get(), message.get(), files.in.get(), flags))
        return fail("Failed to write PKCS7 to file");
    return files.finish(true);
}

bool pkcs7_encrypt(Path from, Path to, Value given, Array* headers, int64_t given_flags, int64_t algorithm) {
    const int flags = static_cast<int>(given_flags);
    const Files files(from, to);
    const auto [recipients, cipher] = files ? envelope_for(given, algorithm) : Envelope();
    if (!cipher) return false;
    const Pkcs7 message(PKCS7_encrypt(recipients.get(), files.in.get(), cipher, flags));
    return message ? write_pkcs7(files, message, headers, flags) : bool(fail());
}

bool pkcs7_sign(Path from, Path to, Value certificate, Value key, Array* headers, int64_t given_flags,
                String* others_path) {
    const int flags = static_cast<int>(given_flags);
    const Identity signer = signer_of(certificate, key, others_path, 7);
    if (!signer) return false;
    const Files files(from, to, true);
    if (!files) return false;
    const Pkcs7 message(
        PKCS7_sign(signer.certificate.get(), signer.key.get(), signer.others.get(), files.in.get(), flags));
    if (!message) return fail("Error creating PKCS7 structure!");
    return write_pkcs7(files, message, headers, flags);
}

bool pkcs7_decrypt(Path from, Path to, Value certificate, Value key) {
    const Identity recipient = recipient_of(certificate, key);
    if (!recipient) return false;
    const Files files(from, to);
    Bio content;
    const Pkcs7 message = files ? read_pkcs7(files.in, content) : nullptr;
    return files.finish(message && PKCS7_decrypt(message.get(), recipient.key.get(), recipient.certificate.get(),
                                                 files.out.get(), PKCS7_DETACHED));
}

bool pkcs7_read(std::string_view pem, ByReference out) {
    const Pkcs7 message(PEM_read_bio_PKCS7(reader_of(pem).get(), nullptr, give_passphrase, nullptr));
    if (!message) return fail();
    out.assign(ArrayRc());
    if (!message->d.ptr) return true;
    if (PKCS7_type_is_signed(message)) out.assign(pems_of(message->d.sign->cert, message->d.sign->crl));
    if (PKCS7_type_is_signedAndEnveloped(message))
        out.assign(pems_of(message->d.signed_and_enveloped->cert, message->d.signed_and_enveloped->crl));
    return true;
}

bool is_encoding(int64_t encoding) { return encoding >= Der && encoding <= Pem; }

Cms read_cms(const Bio& file, int64_t encoding, Bio& content) {
    if (encoding == Der) return Cms(d2i_CMS_bio(file.get(), nullptr));
    if (encoding == Pem) return Cms(PEM_read_bio_CMS(file.get(), nullptr, give_passphrase, nullptr));
    BIO* detached = nullptr;
    Cms message(SMIME_read_CMS(file.get(), &detached));
    content.reset(detached);
    return message;
}

bool write_cms(const Files& files, const Cms& message, const Array* headers, int flags, int64_t encoding) {
    if (!is_encoding(encoding)) return fail("Unknown OPENSSL encoding");
    if ((flags & CMS_PARTIAL) && !(flags & CMS_STREAM)) CMS_final(message.get(), files.in.get(), nullptr, flags);
    files.start_message(encoding == Smime ? headers : nullptr);
    const auto write = encoding == Smime ? SMIME_write_CMS
                       : encoding == Der ? i2d_CMS_bio_stream
                                         : PEM_write_bio_CMS_stream;
    return files.finish(write(files.out.get(), message.get(), files.in.get(), flags));
}

bool cms_verify(Path path, int64_t given_flags, String* signers_path, Array* trusted, String* untrusted_path,
                String* content_path, String* message_path, String* signature_path, int64_t encoding) {
    const int flags = static_cast<int>(given_flags);
    Bio file = open_file(path, "rb"), content;
    if (!file) return false;
    if (signature_path && (flags & CMS_DETACHED)) {
        if (encoding == Smime) return fail("Detached signatures not possible with S/MIME encoding");
        content = std::exchange(file, open_file(signature_path->view(), "rb", 8));
        if (!file) return false;
    }
    if (!is_encoding(encoding)) return fail("Unknown encoding");
    const Cms message = read_cms(file, encoding, content);
    Verification check;
    if (!message || !check.prepare(trusted, untrusted_path, content_path, message_path) ||
        !CMS_verify(message.get(), check.untrusted.get(), check.store.get(), content.get(), check.content.get(), flags))
        return fail();
    if (signers_path && !check.save_signers(signers_path, Signers(CMS_get0_signers(message.get())))) return false;
    if (check.message && !PEM_write_bio_CMS(check.message.get(), message.get()))
        return fail("Failed to write CMS to file");
    return true;
}

bool cms_encrypt(Path from, Path to, Value given, Array* headers, int64_t given_flags, int64_t encoding,
                 Value algorithm) {
    const int flags = static_cast<int>(given_flags);
    const Files files(from, to);
    const auto [recipients, cipher] = files ? envelope_for(given, algorithm) : Envelope();
    if (!cipher) return false;
    const Cms message(CMS_encrypt(recipients.get(), files.in.get(), cipher, flags));
    return message ? write_cms(files, message, headers, flags, encoding) : bool(fail());
}

bool cms_sign(Path from, Path to, Value certificate, Value key, Array* headers, int64_t given_flags, int64_t encoding,
              String* others_path) {
    const int flags = static_cast<int>(given_flags);
    const Identity signer = signer_of(certificate, key, others_path, 8);
    if (!signer) return false;
    if (encoding == Smime && (flags & CMS_DETACHED))
        return fail("Detached signatures not possible with S/MIME encoding");
    const Files files(from, to, true);
    if (!files) return false;
    const Cms message(CMS_sign(signer.certificate.get(), signer.key.get(), signer.others.get(), files.in.get(), flags));
    if (!message) return fail("Error creating CMS structure!");
    return write_cms(files, message, headers, flags, encoding);
}

bool cms_decrypt(Path from, Path to, Value certificate, Value key, int64_t encoding) {
    const Identity recipient = recipient_of(certificate, key);
    if (!recipient) return false;
    if (!is_encoding(encoding)) throw_argument_error(5, "must be an OPENSSL_ENCODING_* constant");
    const Files files(from, to);
    Bio content;
    const Cms message = files ? read_cms(files.in, encoding, content) : nullptr;
    return files.finish(message && CMS_decrypt(message.get(), recipient.key.get(), recipient.certificate.get(), nullptr,
                                               files.out.get(), 0));
}

bool cms_read(std::string_view pem, ByReference out) {
    Bio content;
    const Cms message = read_cms(reader_of(pem), Pem, content);
    if (!message) return fail();
    const Certificates certificates(CMS_get1_certs(message.get()));
    const Handle<STACK_OF(X509_CRL), free_revocations> revocations(CMS_get1_crls(message.get()));
    return out.assign(pems_of(certificates.get(), revocations.get())), true;
}

constexpr BuiltinFunction functions[] = {
    function<pkcs7_verify>(
        "openssl_pkcs7_verify(string $input_filename, int $flags, ?string $signers_certificates_filename = null, array "
        "$ca_info = [], ?string $untrusted_certificates_filename = null, ?string $content = null, ?string "
        "$output_filename = null): int|bool"),
    function<pkcs7_encrypt>("openssl_pkcs7_encrypt(string $input_filename, string $output_filename, $certificate, "
                            "?array $headers, int $flags = 0, int $cipher_algo = OPENSSL_CIPHER_AES_128_CBC): bool"),
    function<pkcs7_sign>("openssl_pkcs7_sign(string $input_filename, string $output_filename, "
                         "OpenSSLCertificate|string $certificate, #[SensitiveParameter] $private_key, ?array $headers, "
                         "int $flags = PKCS7_DETACHED, ?string $untrusted_certificates_filename = null): bool"),
    function<pkcs7_decrypt>("openssl_pkcs7_decrypt(string $input_filename, string $output_filename, "
                            "#[SensitiveParameter] $certificate, #[SensitiveParameter] $private_key = null): bool"),
    function<pkcs7_read>("openssl_pkcs7_read(string $data, &$certificates): bool"),
    function<cms_verify>(
        "openssl_cms_verify(string $input_filename, int $flags = 0, ?string $certificates = null, array $ca_info = [], "
        "?string $untrusted_certificates_filename = null, ?string $content = null, ?string $pk7 = null, ?string "
        "$sigfile = null, int $encoding = OPENSSL_ENCODING_SMIME): bool"),
    function<cms_encrypt>("openssl_cms_encrypt(string $input_filename, string $output_filename, $certificate, ?array "
                          "$headers, int $flags = 0, int $encoding = OPENSSL_ENCODING_SMIME, string|int $cipher_algo = "
                          "OPENSSL_CIPHER_AES_128_CBC): bool"),
    function<cms_sign>("openssl_cms_sign(string $input_filename, string $output_filename, OpenSSLCertificate|string "
                       "$certificate, #[SensitiveParameter] $private_key, ?array $headers, int $flags = 0, int "
                       "$encoding = OPENSSL_ENCODING_SMIME, ?string $untrusted_certificates_filename = null): bool"),
    function<cms_decrypt>(
        "openssl_cms_decrypt(string $input_filename, string $output_filename, #[SensitiveParameter] $certificate, "
        "#[SensitiveParameter] $private_key = null, int $encoding = OPENSSL_ENCODING_SMIME): bool"),
    function<cms_read>("openssl_cms_read(string $input_filename, &$certificates): bool"),
};
#define SAME(name) constant(#name, name)
#define PREFIXED(name) constant("OPENSSL_" #name, name)
constexpr BuiltinConstant constants[] = {
    SAME(PKCS7_DETACHED),
    SAME(PKCS7_TEXT),
    SAME(PKCS7_NOINTERN),
    SAME(PKCS7_NOVERIFY),
    SAME(PKCS7_NOCHAIN),
    SAME(PKCS7_NOCERTS),
    SAME(PKCS7_NOATTR),
    SAME(PKCS7_BINARY),
    SAME(PKCS7_NOSIGS),
    SAME(PKCS7_NOOLDMIMETYPE),
    SAME(PKCS7_NOSMIMECAP),
    SAME(PKCS7_CRLFEOL),
    SAME(PKCS7_NOCRL),
    SAME(PKCS7_NO_DUAL_CONTENT),
    PREFIXED(CMS_DETACHED),
    PREFIXED(CMS_TEXT),
    PREFIXED(CMS_NOINTERN),
    PREFIXED(CMS_NOVERIFY),
    PREFIXED(CMS_NOCERTS),
    PREFIXED(CMS_NOATTR),
    PREFIXED(CMS_BINARY),
    PREFIXED(CMS_NOSIGS),
    constant("OPENSSL_CMS_OLDMIMETYPE", CMS_NOOLDMIMETYPE),
    constant("OPENSSL_ENCODING_DER", Der),
    constant("OPENSSL_ENCODING_SMIME", Smime),
    constant("OPENSSL_ENCODING_PEM", Pem),
};
#undef PREFIXED
#undef SAME
ZOU_BUILTINS("openssl", .functions = functions, .constants = constants);

} // namespace

} // namespace zou::openssl
