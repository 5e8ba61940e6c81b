#include "ext/openssl/objects.h"

#include "ext/opaque_class.h"
#include "runtime/conversions.h"

#include <sys/stat.h>

namespace zou::openssl {

namespace {

struct KeyState {
    KeyHandle key;
    bool is_private = false;
};

template <class State, StringLiteral class_name> State* state_in(Value value) {
    return instance_of(value, builtin_class<class_name>()) ? &value.as_object()->native<State>() : nullptr;
}

template <StringLiteral class_name, class State> Rc<Object> object_with(State state) {
    Rc<Object> object = instantiate(builtin_class<class_name>());
    object->native<State>() = std::move(state);
    return object;
}

/// Reads one structure from the text, or from the file that it names.
template <class Result, class Reader>
Result read_pem(Value given, uint32_t number, Reader read, std::string_view passphrase = "") {
    if (!given.is_string() && !given.is_object()) return nullptr;
    const Rc<String> text = to_string(given);
    const bool names_file = text->size() > 7 && text->view().starts_with("file://");
    const Bio source = names_file ? open_file(text->view().substr(7), "rb", number) : reader_of(text->view());
    Result result(source ? read(source.get(), nullptr, give_passphrase, &passphrase) : nullptr);
    if (!result) keep_errors();
    return result;
}

/// The key of `[$key, $passphrase]`, or else `given` itself.
Owned without_passphrase(Value given, Rc<String>& passphrase) {
    if (!given.is_array()) return given;
    const ArrayRc pair = given.as_array();
    if (!pair->contains(0) || !pair->contains(1))
        throw_value_error("Key array must be of the form array(0 => key, 1 => phrase)");
    passphrase = to_string(pair->get(1));
    return pair->get(0);
}

KeyHandle shared(EVP_PKEY* key) { return EVP_PKEY_up_ref(key), KeyHandle(key); }

/// Gives whether it has worked.
bool add_location(X509_STORE* store, bool is_file, const char* path) {
    X509_LOOKUP* lookup = X509_STORE_add_lookup(store, is_file ? X509_LOOKUP_file() : X509_LOOKUP_hash_dir());
    const long type = path ? X509_FILETYPE_PEM : X509_FILETYPE_DEFAULT;
    if (X509_LOOKUP_ctrl(lookup, is_file ? X509_L_FILE_LOAD : X509_L_ADD_DIR, path, type, nullptr)) return true;
    return path ? fail("Error loading {} {}", is_file ? "file" : "directory", path) : fail();
}

constexpr ObjectHandlers certificate_handlers =
    opaque_handlers<Certificate>("Cannot directly construct OpenSSLCertificate, use openssl_x509_read() instead");
constexpr ObjectHandlers request_handlers = opaque_handlers<SigningRequest>(
    "Cannot directly construct OpenSSLCertificateSigningRequest, use openssl_csr_new() instead");
constexpr ObjectHandlers key_handlers =
    opaque_handlers<KeyState>("Cannot directly construct OpenSSLAsymmetricKey, use openssl_pkey_new() instead");

constexpr BuiltinClass classes[] = {
    opaque_class<Certificate>("final class OpenSSLCertificate", certificate_handlers),
    opaque_class<SigningRequest>("final class OpenSSLCertificateSigningRequest", request_handlers),
    opaque_class<KeyState>("final class OpenSSLAsymmetricKey", key_handlers),
};
ZOU_BUILTINS("openssl", .classes = classes);

} // namespace

Certificate shared(X509* certificate) { return X509_up_ref(certificate), Certificate(certificate); }

Certificate certificate_from(Value given, uint32_t number) {
    if (const auto* state = state_in<Certificate, "OpenSSLCertificate">(given)) return shared(state->get());
    return read_pem<Certificate>(given, number, PEM_read_bio_X509);
}

Certificate required_certificate(Value given, uint32_t number) {
    if (Certificate certificate = certificate_from(given, number)) return certificate;
    return fail("X.509 Certificate cannot be retrieved");
}

SigningRequest request_from(Value given, uint32_t number) {
    if (const auto* state = state_in<SigningRequest, "OpenSSLCertificateSigningRequest">(given))
        return SigningRequest(X509_REQ_dup(state->get()));
    return read_pem<SigningRequest>(given, number, PEM_read_bio_X509_REQ);
}

KeyHandle public_key_from(Value given, uint32_t number) {
    Rc<String> unused;
    const Owned key = without_passphrase(given, unused);
    if (const auto* state = state_in<KeyState, "OpenSSLAsymmetricKey">(key)) {
        if (state->is_private) return fail("Don't know how to get public key from this private key");
        return shared(state->key.get());
    }
    if (const Certificate certificate = certificate_from(key, number))
        return KeyHandle(X509_get_pubkey(certificate.get()));
    return read_pem<KeyHandle>(key, number, PEM_read_bio_PUBKEY);
}

KeyHandle private_key_from(Value given, uint32_t number, std::string_view passphrase) {
    Rc<String> own_passphrase;
    const Owned key = without_passphrase(given, own_passphrase);
    if (const auto* state = state_in<KeyState, "OpenSSLAsymmetricKey">(key)) {
        if (!state->is_private) return fail("Supplied key param is a public key");
        return shared(state->key.get());
    }
    if (state_in<Certificate, "OpenSSLCertificate">(key)) return nullptr;
    return read_pem<KeyHandle>(key, number, PEM_read_bio_PrivateKey,
                               own_passphrase ? own_passphrase->view() : passphrase);
}

Certificates certificates_from(Value given, bool& is_whole) {
    Certificates list(sk_X509_new_null());
    const ArrayRc all = given.is_array() ? ArrayRc(given.as_array()) : to_array_of_one(given);
    for (const auto entry : *all) {
        Certificate certificate = certificate_from(Owned(entry.value.deref()), 0);
        if (!certificate) return is_whole = false, std::move(list);
        sk_X509_push(list.get(), certificate.release());
    }
    return is_whole = true, std::move(list);
}

Certificates certificates_in_file(std::string_view path, uint32_t number) {
    if (!is_usable_path(path, number)) return nullptr;
    const Bio file = open_file(path, "rb");
    if (!file) return fail("Error opening the file, {}", path);
    const PemEntries infos = read_pem_entries(file);
    if (!infos) return fail("Error reading the file, {}", path);
    Certificates list(sk_X509_new_null());
    for (int i = 0; i < sk_X509_INFO_num(infos.get()); ++i) {
        if (X509*& certificate = sk_X509_INFO_value(infos.get(), i)->x509)
            sk_X509_push(list.get(), std::exchange(certificate, nullptr));
    }
    if (sk_X509_num(list.get()) == 0) return fail("No certificates in file, {}", path);
    return list;
}

Store store_of(const Array* locations) {
    Store store(X509_STORE_new());
    bool has_file = false, has_directory = false;
    for (const auto entry : *locations) {
        const Rc<String> path = to_string(entry.value);
        struct stat about;
        if (!is_usable_path(path->view(), 0)) continue;
        if (stat(path->data(), &about) != 0) {
            function_warning("Unable to stat {}", path->view());
            continue;
        }
        const bool is_file = S_ISREG(about.st_mode);
        (is_file ? has_file : has_directory) |= add_location(store.get(), is_file, path->data());
    }
    if (!has_file) add_location(store.get(), true, nullptr);
    if (!has_directory) add_location(store.get(), false, nullptr);
    return store;
}

Rc<Object> make_object(Certificate certificate) { return object_with<"OpenSSLCertificate">(std::move(certificate)); }
Rc<Object> make_object(SigningRequest request) {
    return object_with<"OpenSSLCertificateSigningRequest">(std::move(request));
}
Rc<Object> make_object(KeyHandle key, bool is_private) {
    if (!key) return fail();
    return object_with<"OpenSSLAsymmetricKey">(KeyState{std::move(key), is_private});
}

EVP_PKEY* key_of(Object* object) { return object->native<KeyState>().key.get(); }

ArrayRc describe_name(const X509_NAME* name, bool has_short_names) {
    ArrayRc fields;
    for (int i = 0; i < X509_NAME_entry_count(name); ++i) {
        const X509_NAME_ENTRY* entry = X509_NAME_get_entry(name, i);
        unsigned char* bytes = nullptr;
        const int size = ASN1_STRING_to_UTF8(&bytes, X509_NAME_ENTRY_get_data(entry));
        const Text owner(reinterpret_cast<char*>(bytes));
        if (size < 0) continue;
        const int id = OBJ_obj2nid(X509_NAME_ENTRY_get_object(entry));
        Value& known = fields.cell(String::make(has_short_names ? OBJ_nid2sn(id) : OBJ_nid2ln(id)));
        if (known.is_string()) replace(known, to_array_of_one(known));
        if (known.is_array()) ArrayRc::in(known).append(string_of(bytes, size));
        if (known.is_null()) replace(known, string_of(bytes, size));
    }
    return fields;
}

bool assign_if_made(ByReference out, Rc<String> made) { return made && (out.assign(std::move(made)), true); }

bool save_if_made(Path path, const String* made, bool warns) {
    if (!made || !is_usable_path(path, 2)) return false;
    const Bio file = open_file(path, "wb");
    if (!file) return warns ? fail("Error opening file {}", path.c_str()) : fail();
    size_t written = 0;
    if (!BIO_write_ex(file.get(), made->data(), made->size(), &written) || BIO_flush(file.get()) <= 0)
        return fail("Error writing to file {}", path.c_str());
    return true;
}

} // namespace zou::openssl
