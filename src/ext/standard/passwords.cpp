// Hashing passwords, with libxcrypt.
#include "ext/hash/algorithms.h"
#include "ext/random/random.h"
#include "ext/standard/records.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"

#include <crypt.h>

namespace zou {

namespace {

constexpr int64_t default_cost = 12;

/// "*0" or "*1", which match no hash, if the salt is not understood.
Rc<String> hash_with_salt(String* password, String* salt) {
    const auto work = std::make_unique<crypt_data>();
    // The library refuses long passwords, of which bcrypt reads only the start anyway.
    const std::string phrase(password->view().substr(0, salt->view().starts_with("$2") ? 72 : password->size()));
    const char* hash = crypt_rn(phrase.c_str(), salt->data(), work.get(), sizeof *work);
    return String::make(hash ? hash : salt->view().starts_with("*0") ? "*1" : "*0");
}

bool is_bcrypt(Value algorithm) {
    return algorithm.is_null() || (algorithm.is_int() ? algorithm.bits <= 1 : algorithm.as_string()->view() == "2y");
}

int64_t cost_in(const Array* options) {
    return options->contains("cost"_s) ? to_int(options->get("cost"_s)) : default_cost;
}

std::optional<int64_t> cost_of(String* hash) {
    return hash->size() == 60 && hash->view().starts_with("$2y$") ? std::optional(std::atoi(hash->data() + 4))
                                                                  : std::nullopt;
}

Rc<String> password_hash(String* password, Value algorithm, Array* options) {
    if (!is_bcrypt(algorithm)) throw_argument_error(2, "must be a valid password hashing algorithm");
    if (std::strlen(password->data()) != password->size())
        throw_value_error("Bcrypt password must not contain null character");
    const int64_t cost = cost_in(options);
    if (cost < 4 || cost > 31) throw_value_error("Invalid bcrypt cost parameter specified: {}", cost);
    if (options->contains("salt"_s))
        function_warning("The \"salt\" option has been ignored, since providing a custom salt is no longer supported");
    char random[16], salt[CRYPT_GENSALT_OUTPUT_SIZE];
    fill_securely(random, sizeof random);
    return hash_with_salt(password,
                          String::make(crypt_gensalt_rn("$2y$", cost, random, sizeof random, salt, sizeof salt)));
}

bool password_verify(String* password, String* hash) {
    return hash->size() >= 13 && equals_in_constant_time(hash_with_salt(password, hash)->view(), hash->view());
}

bool password_needs_rehash(String* hash, Value algorithm, Array* options) {
    if (!is_bcrypt(algorithm))
        return function_warning("Unknown password hashing algorithm: {}", to_string(algorithm)->view()), false;
    return cost_of(hash) != cost_in(options);
}

ArrayRc password_get_info(String* hash) {
    const std::optional<int64_t> cost = cost_of(hash);
    if (!cost) return record_of({{"algo", Owned()}, {"algoName", "unknown"_s}, {"options", ArrayRc()}});
    return record_of({{"algo", "2y"_s}, {"algoName", "bcrypt"_s}, {"options", record_of({{"cost", *cost}})}});
}

ArrayRc password_algos() { return to_array_of_one("2y"_s); }

constexpr BuiltinFunction functions[] = {
    function<hash_with_salt>("crypt(#[SensitiveParameter] string $string, string $salt): string"),
    function<password_hash>(
        "password_hash(#[SensitiveParameter] string $password, string|int|null $algo, array $options = []): string"),
    function<password_verify>("password_verify(#[SensitiveParameter] string $password, string $hash): bool"),
    function<password_needs_rehash>(
        "password_needs_rehash(string $hash, string|int|null $algo, array $options = []): bool"),
    function<password_get_info>("password_get_info(string $hash): array"),
    function<password_algos>("password_algos(): array"),
};
constexpr BuiltinConstant constants[] = {
    constant("PASSWORD_DEFAULT", "2y"), constant("PASSWORD_BCRYPT", "2y"), constant("PASSWORD_BCRYPT_DEFAULT_COST", 12),
    constant("CRYPT_SALT_LENGTH", 123), constant("CRYPT_STD_DES", 1),      constant("CRYPT_EXT_DES", 1),
    constant("CRYPT_MD5", 1),           constant("CRYPT_BLOWFISH", 1),     constant("CRYPT_SHA256", 1),
    constant("CRYPT_SHA512", 1),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
