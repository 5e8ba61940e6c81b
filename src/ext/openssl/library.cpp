#include "ext/openssl/library.h"

#include "ext/standard/records.h"
#include "runtime/base_directories.h"
#include "runtime/builtin.h"
#include "runtime/settings.h"

#include <openssl/err.h>

#include <deque>
#include <map>

namespace zou::openssl {

namespace {

struct Errors {
    static constexpr size_t most = 15;
    std::deque<unsigned long> codes;

    ~Errors() { ERR_clear_error(); }
};
constexpr RequestLocal<Errors> errors;

/// Calls that succeed leave errors behind too, which the next request must not find.
void forget_errors_at_request_end() { static_cast<void>(*errors); }

/// Fetching takes longer than to encrypt a short text, so each algorithm is fetched once. One that no provider has may
/// still be known by name, and fails when it is used.
template <class Algorithm, auto fetch, auto find_by_name> const Algorithm* find_algorithm(std::string_view name) {
    [[clang::no_destroy]] static std::map<std::string, const Algorithm*> known;
    forget_errors_at_request_end();
    const std::string key = to_lower(name.substr(0, name.find('\0')));
    if (const auto found = known.find(key); found != known.end()) return found->second;
    ERR_set_mark();
    const Algorithm* algorithm = fetch(nullptr, key.c_str(), nullptr);
    ERR_pop_to_mark();
    if (!algorithm) algorithm = find_by_name(key.c_str());
    if (algorithm) known.emplace(key, algorithm);
    return algorithm;
}

const char* name_chosen_by(Value choice, std::span<const char* const> names) {
    return choice.is_string() ? choice.as_string()->data() : choice.bits < names.size() ? names[choice.bits] : "";
}

Rc<String> next_error() {
    if (errors->codes.empty()) return nullptr;
    char text[256];
    ERR_error_string_n(errors->codes.front(), text, sizeof text);
    errors->codes.pop_front();
    return String::make(text);
}

ArrayRc certificate_locations() {
    return record_of({{"default_cert_file", String::make(X509_get_default_cert_file())},
                      {"default_cert_file_env", String::make(X509_get_default_cert_file_env())},
                      {"default_cert_dir", String::make(X509_get_default_cert_dir())},
                      {"default_cert_dir_env", String::make(X509_get_default_cert_dir_env())},
                      {"default_private_dir", String::make(X509_get_default_private_dir())},
                      {"default_default_cert_area", String::make(X509_get_default_cert_area())},
                      {"ini_cafile", String::make(setting_text("openssl.cafile"))},
                      {"ini_capath", String::make(setting_text("openssl.capath"))}});
}

constexpr BuiltinFunction functions[] = {
    function<next_error>("openssl_error_string(): string|false"),
    function<certificate_locations>("openssl_get_cert_locations(): array"),
};
constexpr const char* digests_by_number[] = {"",       "sha1",   "md5",    "md4",    "",         "",
                                             "sha224", "sha256", "sha384", "sha512", "ripemd160"};
constexpr const char* ciphers_by_number[] = {"rc2-40-cbc",   "rc2-cbc",     "rc2-64-cbc",  "des-cbc",
                                             "des-ede3-cbc", "aes-128-cbc", "aes-192-cbc", "aes-256-cbc"};
constexpr BuiltinConstant constants[] = {
    constant("OPENSSL_VERSION_TEXT", OPENSSL_VERSION_TEXT),
    constant("OPENSSL_VERSION_NUMBER", OPENSSL_VERSION_NUMBER),
    constant("OPENSSL_ALGO_SHA1", 1),
    constant("OPENSSL_ALGO_MD5", 2),
    constant("OPENSSL_ALGO_MD4", 3),
    constant("OPENSSL_ALGO_SHA224", 6),
    constant("OPENSSL_ALGO_SHA256", 7),
    constant("OPENSSL_ALGO_SHA384", 8),
    constant("OPENSSL_ALGO_SHA512", 9),
    constant("OPENSSL_ALGO_RMD160", 10),
    constant("OPENSSL_CIPHER_RC2_40", 0),
    constant("OPENSSL_CIPHER_RC2_128", 1),
    constant("OPENSSL_CIPHER_RC2_64", 2),
    constant("OPENSSL_CIPHER_DES", 3),
    constant("OPENSSL_CIPHER_3DES", 4),
    constant("OPENSSL_CIPHER_AES_128_CBC", 5),
    constant("OPENSSL_CIPHER_AES_192_CBC", 6),
    constant("OPENSSL_CIPHER_AES_256_CBC", 7),
};
ZOU_BUILTINS("openssl", .functions = functions, .constants = constants);

} // namespace

void keep_errors() {
    std::deque<unsigned long>& codes = errors->codes;
    while (const unsigned long code = ERR_get_error()) {
        if (codes.size() == Errors::most) codes.pop_front();
        codes.push_back(code);
    }
}

Rc<String> string_of(const ASN1_STRING* text) {
    return string_of(ASN1_STRING_get0_data(text), ASN1_STRING_length(text));
}

int int_size(std::string_view bytes, uint32_t number, std::string_view name) {
    // The margin is for padding.
    if (bytes.size() > INT_MAX - 1024) throw_argument_error(number, "{} is too long", name);
    return static_cast<int>(bytes.size());
}

const EVP_MD* find_digest(std::string_view name) {
    return find_algorithm<EVP_MD, EVP_MD_fetch, EVP_get_digestbyname>(name);
}
const EVP_CIPHER* find_cipher(std::string_view name) {
    return find_algorithm<EVP_CIPHER, EVP_CIPHER_fetch, EVP_get_cipherbyname>(name);
}
const EVP_MD* digest_chosen_by(Value choice) { return find_digest(name_chosen_by(choice, digests_by_number)); }
const EVP_CIPHER* cipher_chosen_by(Value choice) { return find_cipher(name_chosen_by(choice, ciphers_by_number)); }

Bio reader_of(std::string_view bytes) {
    forget_errors_at_request_end();
    return Bio(BIO_new_mem_buf(bytes.data(), static_cast<int>(std::min<size_t>(bytes.size(), INT_MAX))));
}

Bio memory_writer() { return Bio(BIO_new(BIO_s_mem())); }

Rc<String> written_to(const Bio& writer) {
    char* bytes = nullptr;
    const long size = BIO_get_mem_data(writer.get(), &bytes);
    return string_of(bytes, size);
}

bool is_usable_path(std::string_view path, uint32_t number) {
    if (path.find('\0') == path.npos) return may_use_path(path);
    if (number) throw_argument_error(number, "must not contain any null bytes");
    return fail("Path for array item must not contain any null bytes");
}

Bio open_file(std::string_view path, const char* mode, uint32_t number) {
    if (!is_usable_path(path, number)) return nullptr;
    Bio file(BIO_new_file(std::string(path).c_str(), mode));
    keep_errors();
    return file;
}

int give_passphrase(char* room, int size, int, void* passphrase) {
    return passphrase ? static_cast<int>(static_cast<std::string_view*>(passphrase)->copy(room, size)) : -1;
}

} // namespace zou::openssl
