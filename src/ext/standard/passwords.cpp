// Hashing passwords, with libxcrypt and libargon2.
#include "ext/hash/algorithms.h"
#include "ext/random/random.h"
#include "ext/standard/records.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"

#include <argon2.h>
#include <crypt.h>

#include <array>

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

enum class Algorithm { Bcrypt, Argon2i, Argon2id };
constexpr std::string_view identifiers[] = {"2y", "argon2i", "argon2id"};

std::optional<Algorithm> algorithm_named(Value name) {
    if (name.is_null()) return Algorithm::Bcrypt;
    if (name.is_int())
        return name.bits > 3 ? std::nullopt : std::optional(Algorithm(std::max<int64_t>(name.as_int() - 1, 0)));
    for (size_t i = 0; i < std::size(identifiers); ++i) {
        if (identifiers[i] == name.as_string()->view()) return Algorithm(i);
    }
    return {};
}

std::optional<Algorithm> algorithm_of(String* hash) {
    const std::string_view text = hash->view();
    if (text.starts_with("$2y$") && text.size() == 60) return Algorithm::Bcrypt;
    if (text.starts_with("$argon2i$")) return Algorithm::Argon2i;
    return text.starts_with("$argon2id$") ? std::optional(Algorithm::Argon2id) : std::nullopt;
}

argon2_type argon2_type_of(Algorithm algorithm) { return algorithm == Algorithm::Argon2i ? Argon2_i : Argon2_id; }

int64_t option(const Array* options, String* name, int64_t otherwise) {
    return options->contains(name) ? to_int(options->get(name)) : otherwise;
}

int64_t bcrypt_cost_of(String* hash) { return std::atoi(hash->data() + 4); }

struct Argon2Cost {
    int64_t memory = 65536, time = 4, threads = 1, version = ARGON2_VERSION_NUMBER;

    static Argon2Cost in(const Array* options) {
        const Argon2Cost usual;
        return {option(options, "memory_cost"_s, usual.memory), option(options, "time_cost"_s, usual.time),
                option(options, "threads"_s, usual.threads)};
    }
    static Argon2Cost of(String* hash) {
        Argon2Cost cost{.version = ARGON2_VERSION_10};
        const auto read = [&](const char* name, int64_t& field) {
            if (const char* at = std::strstr(hash->data(), name)) field = std::atoll(at + 3);
        };
        read("$v=", cost.version), read("$m=", cost.memory), read(",t=", cost.time), read(",p=", cost.threads);
        return cost;
    }
    bool operator==(const Argon2Cost&) const = default;
};

using Salt = std::array<char, 16>;

Salt make_salt(const Array* options) {
    if (options->contains("salt"_s))
        function_warning("The \"salt\" option has been ignored, since providing a custom salt is no longer supported");
    Salt salt;
    fill_securely(salt.data(), salt.size());
    return salt;
}

Rc<String> hash_with_bcrypt(String* password, const Array* options) {
    if (std::strlen(password->data()) != password->size())
        throw_value_error("Bcrypt password must not contain null character");
    const int64_t cost = option(options, "cost"_s, default_cost);
    if (cost < 4 || cost > 31) throw_value_error("Invalid bcrypt cost parameter specified: {}", cost);
    const Salt salt = make_salt(options);
    char setting[CRYPT_GENSALT_OUTPUT_SIZE];
    return hash_with_salt(
        password, String::make(crypt_gensalt_rn("$2y$", cost, salt.data(), salt.size(), setting, sizeof setting)));
}

Rc<String> hash_with_argon2(String* password, argon2_type type, const Array* options) {
    const Argon2Cost cost = Argon2Cost::in(options);
    if (cost.memory < ARGON2_MIN_MEMORY || cost.memory > UINT32_MAX)
        throw_value_error("Memory cost is outside of allowed memory range");
    if (cost.time < 1 || cost.time > UINT32_MAX) throw_value_error("Time cost is outside of allowed time range");
    if (cost.threads < 1 || cost.threads > ARGON2_MAX_LANES) throw_value_error("Invalid number of threads");
    const Salt salt = make_salt(options);
    char encoded[192];
    const int status =
        argon2_hash(cost.time, cost.memory, cost.threads, password->data(), password->size(), salt.data(), salt.size(),
                    nullptr, 32, encoded, sizeof encoded, type, ARGON2_VERSION_NUMBER);
    if (status != ARGON2_OK) throw_value_error("{}", argon2_error_message(status));
    return String::make(encoded);
}

Rc<String> password_hash(String* password, Value name, Array* options) {
    const std::optional<Algorithm> algorithm = algorithm_named(name);
    if (!algorithm) throw_argument_error(2, "must be a valid password hashing algorithm");
    return algorithm == Algorithm::Bcrypt ? hash_with_bcrypt(password, options)
                                          : hash_with_argon2(password, argon2_type_of(*algorithm), options);
}

bool password_verify(String* password, String* hash) {
    if (const Algorithm algorithm = algorithm_of(hash).value_or(Algorithm::Bcrypt); algorithm != Algorithm::Bcrypt)
        return argon2_verify(hash->data(), password->data(), password->size(), argon2_type_of(algorithm)) == ARGON2_OK;
    return hash->size() >= 13 && equals_in_constant_time(hash_with_salt(password, hash)->view(), hash->view());
}

bool password_needs_rehash(String* hash, Value name, Array* options) {
    const std::optional<Algorithm> algorithm = algorithm_named(name);
    if (!algorithm) return false;
    if (algorithm != algorithm_of(hash)) return true;
    return algorithm == Algorithm::Bcrypt ? bcrypt_cost_of(hash) != option(options, "cost"_s, default_cost)
                                          : Argon2Cost::of(hash) != Argon2Cost::in(options);
}

ArrayRc password_get_info(String* hash) {
    const std::optional<Algorithm> algorithm = algorithm_of(hash);
    if (!algorithm) return record_of({{"algo", Owned()}, {"algoName", "unknown"_s}, {"options", ArrayRc()}});
    if (algorithm == Algorithm::Bcrypt)
        return record_of(
            {{"algo", "2y"_s}, {"algoName", "bcrypt"_s}, {"options", record_of({{"cost", bcrypt_cost_of(hash)}})}});
    String* name = intern(identifiers[static_cast<int>(*algorithm)]);
    const Argon2Cost cost = Argon2Cost::of(hash);
    const ArrayRc options =
        record_of({{"memory_cost", cost.memory}, {"time_cost", cost.time}, {"threads", cost.threads}});
    return record_of({{"algo", name}, {"algoName", name}, {"options", options}});
}

ArrayRc password_algos() {
    ArrayRc names;
    for (const std::string_view name : identifiers) names.append(intern(name));
    return names;
}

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
    constant("PASSWORD_DEFAULT", "2y"),
    constant("PASSWORD_BCRYPT", "2y"),
    constant("PASSWORD_BCRYPT_DEFAULT_COST", 12),
    constant("CRYPT_SALT_LENGTH", 123),
    constant("CRYPT_STD_DES", 1),
    constant("CRYPT_EXT_DES", 1),
    constant("CRYPT_MD5", 1),
    constant("CRYPT_BLOWFISH", 1),
    constant("CRYPT_SHA256", 1),
    constant("CRYPT_SHA512", 1),
    constant("PASSWORD_ARGON2I", "argon2i"),
    constant("PASSWORD_ARGON2ID", "argon2id"),
    constant("PASSWORD_ARGON2_DEFAULT_MEMORY_COST", Argon2Cost().memory),
    constant("PASSWORD_ARGON2_DEFAULT_TIME_COST", Argon2Cost().time),
    constant("PASSWORD_ARGON2_DEFAULT_THREADS", Argon2Cost().threads),
    constant("PASSWORD_ARGON2_PROVIDER", "standard"),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
