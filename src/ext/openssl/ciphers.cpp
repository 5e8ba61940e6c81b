// Symmetric ciphers, envelopes, digests and random bytes.
#include "ext/openssl/objects.h"
#include "ext/random/random.h"
#include "ext/standard/encodings.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"

#include <set>
#include <vector>

namespace zou::openssl {

namespace {

enum Option { RawData = 1, ZeroPadding = 2, KeepsKeySize = 4 };

using CipherContext = Handle<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free>;

const EVP_CIPHER* required_cipher(std::string_view name) {
    if (const EVP_CIPHER* cipher = find_cipher(name)) return cipher;
    return fail("Unknown cipher algorithm");
}

/// Passes all the data through a context that is ready. CCM has no last step when it decrypts.
Rc<String> transform(EVP_CIPHER_CTX* context, std::string_view data, bool has_last_step = true) {
    Rc<String> out = allocate_checked(data.size(), 1, 2 * EVP_MAX_BLOCK_LENGTH);
    int size = 0, rest = 0;
    if (!EVP_CipherUpdate(context, room_in(out), &size, bytes_of(data), static_cast<int>(data.size())) ||
        (has_last_step && !EVP_CipherFinal_ex(context, room_in(out) + size, &rest)))
        return fail();
    out->truncate(size + rest);
    return out;
}

/// One use of a cipher, with PHP's leniency about the sizes of keys and vectors.
class Operation {
public:
    Operation(const EVP_CIPHER* cipher, bool encrypts) : cipher_(cipher), encrypts_(encrypts) {}

    bool is_authenticated() const { return EVP_CIPHER_get_flags(cipher_) & EVP_CIPH_FLAG_AEAD_CIPHER; }
    bool control(int what, size_t size, const void* bytes = nullptr) {
        return EVP_CIPHER_CTX_ctrl(context_.get(), what, static_cast<int>(size), const_cast<void*>(bytes)) > 0;
    }

    bool start(std::string_view key, std::string iv, int64_t options, std::string_view tag, int64_t tag_size) {
        const size_t iv_size = EVP_CIPHER_get_iv_length(cipher_);
        if (encrypts_ && iv.empty() && iv_size > 0 && !is_authenticated())
            function_warning("Using an empty Initialization Vector (iv) is potentially insecure and not recommended");
        if (!EVP_CipherInit_ex(context_.get(), cipher_, nullptr, nullptr, nullptr, encrypts_)) return fail();
        // CCM says that its vector has 12 bytes, but takes only 7 unless it is told.
        if ((iv.size() != iv_size || mode_ == EVP_CIPH_CCM_MODE) && !fit_vector(iv, iv_size)) return false;
        const bool needs_tag_size = mode_ == EVP_CIPH_OCB_MODE || (mode_ == EVP_CIPH_CCM_MODE && encrypts_);
        if (needs_tag_size && !control(EVP_CTRL_AEAD_SET_TAG, tag_size))
            return fail("Setting tag length for AEAD cipher failed");
        if (!tag.empty() && !is_authenticated())
            function_warning("The tag cannot be used because the cipher algorithm does not support AEAD");
        if (!tag.empty() && is_authenticated() && !control(EVP_CTRL_AEAD_SET_TAG, tag.size(), tag.data()))
            return fail("Setting tag for AEAD cipher decryption failed");

        const size_t key_size = EVP_CIPHER_get_key_length(cipher_);
        if ((key.size() > key_size || (key.size() < key_size && (options & KeepsKeySize))) &&
            EVP_CIPHER_CTX_set_key_length(context_.get(), static_cast<int>(key.size())) <= 0) {
            if (key.size() < key_size) return fail("Key length cannot be set for the cipher algorithm");
            keep_errors();
        }
        std::string padded(key);
        padded.resize(std::max(key.size(), key_size));
        if (!EVP_CipherInit_ex(context_.get(), nullptr, nullptr, bytes_of(padded), bytes_of(iv), encrypts_))
            return fail();
        if (options & ZeroPadding) EVP_CIPHER_CTX_set_padding(context_.get(), 0);
        return true;
    }

    Rc<String> run(std::string_view data, std::string_view additional) {
        const bool is_one_pass = mode_ == EVP_CIPH_CCM_MODE;
        int size = 0;
        if (is_one_pass && !EVP_CipherUpdate(context_.get(), nullptr, &size, nullptr, static_cast<int>(data.size())))
            return fail("Setting of data length failed");
        if (is_authenticated() && !EVP_CipherUpdate(context_.get(), nullptr, &size, bytes_of(additional),
                                                    static_cast<int>(additional.size())))
            return fail("Setting of additional application data failed");
        return transform(context_.get(), data, encrypts_ || !is_one_pass);
    }

private:
    bool fit_vector(std::string& iv, size_t wanted) {
        if (is_authenticated())
            return control(EVP_CTRL_AEAD_SET_IVLEN, iv.size()) ||
                   bool(fail("Setting of IV length for AEAD mode failed"));
        if (iv.size() > wanted) {
            function_warning(
                "IV passed is {} bytes long which is longer than the {} expected by selected cipher, truncating",
                iv.size(), wanted);
        } else if (!iv.empty()) {
            function_warning(
                "IV passed is only {} bytes long, cipher expects an IV of precisely {} bytes, padding with \\0",
                iv.size(), wanted);
        }
        iv.resize(wanted);
        return true;
    }

    const EVP_CIPHER* cipher_;
    bool encrypts_;
    int mode_ = EVP_CIPHER_get_mode(cipher_);
    CipherContext context_{EVP_CIPHER_CTX_new()};
};

Rc<String> encrypt(std::string_view data, std::string_view name, std::string_view key, int64_t options,
                   std::string_view iv, ByReference tag, std::string_view additional, int64_t tag_size) {
    int_size(data, 1, "data"), int_size(key, 3, "password"), int_size(additional, 7, "aad");
    if (tag_size > INT_MAX || tag_size < INT_MIN) throw_value_error("tag_len is too long");
    const EVP_CIPHER* cipher = required_cipher(name);
    if (!cipher) return nullptr;
    Operation operation(cipher, true);
    if (!operation.start(key, std::string(iv), options, "", tag_size)) return nullptr;
    Rc<String> out = operation.run(data, additional);
    if (!out) return nullptr;
    if (operation.is_authenticated()) {
        if (!tag) return fail("A tag should be provided when using AEAD mode");
        unsigned char made[EVP_MAX_MD_SIZE];
        if (tag_size <= 0 || tag_size > EVP_MAX_MD_SIZE || !operation.control(EVP_CTRL_AEAD_GET_TAG, tag_size, made))
            return fail("Retrieving verification tag failed");
        tag.assign(string_of(made, tag_size));
    } else {
        tag.assign(Value());
    }
    return options & RawData ? out : base64_encode(out->view());
}

Rc<String> decrypt(String* given, std::string_view name, std::string_view key, int64_t options, std::string_view iv,
                   String* given_tag, std::string_view additional) {
    const std::string_view tag = given_tag ? given_tag->view() : "";
    if (name.empty()) throw_argument_error(2, "must not be empty");
    int_size(given->view(), 1, "data"), int_size(key, 3, "password");
    int_size(tag, 6, "tag"), int_size(additional, 7, "aad");
    const EVP_CIPHER* cipher = required_cipher(name);
    if (!cipher) return nullptr;
    const Rc<String> data = options & RawData ? Rc(given) : base64_decode(given->view(), false);
    if (!data) return fail("Failed to base64 decode the input");
    Operation operation(cipher, false);
    if (!operation.start(key, std::string(iv), options, tag, static_cast<int64_t>(tag.size()))) return nullptr;
    return operation.run(data->view(), additional);
}

template <auto size_of> Owned cipher_size(std::string_view name) {
    if (name.empty()) throw_argument_error(1, "must not be empty");
    const EVP_CIPHER* cipher = required_cipher(name);
    return cipher ? Owned(size_of(cipher)) : Owned(false);
}

Owned seal(std::string_view data, ByReference sealed, ByReference sealed_keys, Array* recipients, std::string_view name,
           ByReference iv) {
    int_size(data, 1, "data");
    if (recipients->is_empty()) throw_argument_error(4, "must not be empty");
    const EVP_CIPHER* cipher = required_cipher(name);
    if (!cipher) return false;
    if (!iv && EVP_CIPHER_get_iv_length(cipher) > 0)
        throw_argument_error(6, "cannot be null for the chosen cipher algorithm");
    std::vector<KeyHandle> owners;
    std::vector<EVP_PKEY*> keys;
    std::vector<Rc<String>> secrets;
    std::vector<unsigned char*> rooms;
    for (const auto entry : *recipients) {
        keys.push_back(owners.emplace_back(public_key_from(Owned(entry.value.deref()), 4)).get());
        if (!keys.back()) return fail("Not a public key ({}th member of pubkeys)", keys.size());
        rooms.push_back(room_in(secrets.emplace_back(String::allocate(EVP_PKEY_get_size(keys.back())))));
    }
    std::vector<int> sizes(keys.size());
    unsigned char vector[EVP_MAX_IV_LENGTH];
    const CipherContext context(EVP_CIPHER_CTX_new());
    if (EVP_SealInit(context.get(), cipher, rooms.data(), sizes.data(), vector, keys.data(),
                     static_cast<int>(keys.size())) <= 0)
        return fail();
    const Rc<String> out = transform(context.get(), data);
    if (!out) return false;
    if (out->size() == 0) return 0;
    ArrayRc list;
    for (size_t i = 0; i < keys.size(); ++i) list.append(string_of(rooms[i], sizes[i]));
    sealed.assign(out);
    sealed_keys.assign(std::move(list));
    iv.assign(string_of(vector, EVP_CIPHER_get_iv_length(cipher)));
    return out->size();
}

bool open(std::string_view data, ByReference opened, std::string_view secret, Value given_key, std::string_view name,
          String* iv) {
    int_size(data, 1, "data");
    const int secret_size = int_size(secret, 3, "ekey");
    const KeyHandle key = private_key_from(given_key, 4);
    if (!key) return fail("Unable to coerce parameter 4 into a private key");
    const EVP_CIPHER* cipher = required_cipher(name);
    if (!cipher) return false;
    const size_t iv_size = EVP_CIPHER_get_iv_length(cipher);
    if (iv_size > 0 && !iv) throw_argument_error(6, "cannot be null for the chosen cipher algorithm");
    if (iv_size > 0 && iv->size() != iv_size) return fail("IV length is invalid");
    const CipherContext context(EVP_CIPHER_CTX_new());
    if (!EVP_OpenInit(context.get(), cipher, bytes_of(secret), secret_size, iv_size ? bytes_of(iv->view()) : nullptr,
                      key.get()))
        return fail();
    const Rc<String> out = transform(context.get(), data);
    return out && out->size() > 0 && (opened.assign(out), true);
}

Rc<String> digest(std::string_view data, std::string_view name, bool is_binary) {
    const EVP_MD* algorithm = find_digest(name);
    if (!algorithm) return fail("Unknown digest algorithm");
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned size = 0;
    if (!EVP_Digest(data.data(), data.size(), bytes, &size, algorithm, nullptr)) return fail();
    const Rc<String> result = string_of(bytes, size);
    return is_binary ? result : to_hex(result->view());
}

Rc<String> pbkdf2(std::string_view password, std::string_view salt, int64_t size, int64_t iterations,
                  std::string_view name) {
    const int password_size = int_size(password, 1, "password"), salt_size = int_size(salt, 2, "salt");
    if (size > INT_MAX || size < INT_MIN) throw_argument_error(3, "key is too long");
    if (iterations > INT_MAX || iterations < INT_MIN) throw_argument_error(4, "iterations is too long");
    if (size <= 0) throw_argument_error(3, "must be greater than 0");
    const EVP_MD* algorithm = find_digest(name.empty() ? "sha1" : name);
    if (!algorithm) return fail("Unknown digest algorithm");
    Rc<String> key = allocate_checked(size);
    if (!PKCS5_PBKDF2_HMAC(password.data(), password_size, bytes_of(salt), salt_size, static_cast<int>(iterations),
                           algorithm, static_cast<int>(size), room_in(key)))
        return fail();
    return key;
}

/// The system's generator is as strong as the library's, which takes a millisecond to start.
Rc<String> random_bytes(int64_t size, ByReference is_strong) {
    is_strong.assign(false);
    if (size <= 0) throw_argument_error(1, "must be greater than 0");
    if (size > INT_MAX) throw_argument_error(1, "must be less than or equal to {}", INT_MAX);
    Rc<String> bytes = allocate_checked(size);
    fill_securely(bytes->mutable_data(), size);
    is_strong.assign(true);
    return bytes;
}

struct Names {
    bool has_aliases;
    std::set<std::string> sorted;

    ArrayRc list() const {
        ArrayRc names;
        for (const std::string& name : sorted) names.append(String::make(name));
        return names;
    }
};

void add_name(const char* name, void* names) { static_cast<Names*>(names)->sorted.insert(to_lower(name)); }

ArrayRc cipher_names(bool has_aliases) {
    Names names{has_aliases};
    const auto add = [](EVP_CIPHER* cipher, void* to) {
        if (static_cast<Names*>(to)->has_aliases) EVP_CIPHER_names_do_all(cipher, add_name, to);
        add_name(EVP_CIPHER_get0_name(cipher), to);
    };
    EVP_CIPHER_do_all_provided(nullptr, add, &names);
    return names.list();
}

ArrayRc digest_names(bool has_aliases) {
    Names names{has_aliases};
    const auto add = [](const EVP_MD* algorithm, const char* name, const char*, void* to) {
        if (algorithm || static_cast<Names*>(to)->has_aliases) static_cast<Names*>(to)->sorted.insert(name);
    };
    EVP_MD_do_all(add, &names);
    return names.list();
}

constexpr BuiltinFunction functions[] = {
    function<encrypt>("openssl_encrypt(#[SensitiveParameter] string $data, string $cipher_algo, #[SensitiveParameter] "
                      "string $passphrase, int $options = 0, string $iv = '', &$tag = null, string $aad = '', int "
                      "$tag_length = 16): string|false"),
    function<decrypt>("openssl_decrypt(string $data, string $cipher_algo, #[SensitiveParameter] string $passphrase, "
                      "int $options = 0, string $iv = '', ?string $tag = null, string $aad = ''): string|false"),
    function<cipher_size<EVP_CIPHER_get_iv_length>>("openssl_cipher_iv_length(string $cipher_algo): int|false"),
    function<cipher_size<EVP_CIPHER_get_key_length>>("openssl_cipher_key_length(string $cipher_algo): int|false"),
    function<seal>("openssl_seal(#[SensitiveParameter] string $data, &$sealed_data, &$encrypted_keys, array "
                   "$public_key, string $cipher_algo, &$iv = null): int|false"),
    function<open>("openssl_open(string $data, #[SensitiveParameter] &$output, string $encrypted_key, "
                   "#[SensitiveParameter] $private_key, string $cipher_algo, ?string $iv = null): bool"),
    function<digest>("openssl_digest(string $data, string $digest_algo, bool $binary = false): string|false"),
    function<pbkdf2>("openssl_pbkdf2(#[SensitiveParameter] string $password, string $salt, int $key_length, int "
                     "$iterations, string $digest_algo = 'sha1'): string|false"),
    function<random_bytes>("openssl_random_pseudo_bytes(int $length, &$strong_result = null): string"),
    function<cipher_names>("openssl_get_cipher_methods(bool $aliases = false): array"),
    function<digest_names>("openssl_get_md_methods(bool $aliases = false): array"),
};
constexpr BuiltinConstant constants[] = {
    constant("OPENSSL_RAW_DATA", RawData),
    constant("OPENSSL_ZERO_PADDING", ZeroPadding),
    constant("OPENSSL_DONT_ZERO_PAD_KEY", KeepsKeySize),
};
ZOU_BUILTINS("openssl", .functions = functions, .constants = constants);

} // namespace

} // namespace zou::openssl
