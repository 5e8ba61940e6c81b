#include "ext/hash/functions.h"

#include "ext/hash/families.h"
#include "ext/standard/streams/wrapper.h"
#include "ext/standard/text.h"
#include "runtime/conversions.h"

namespace zou {

namespace {

Rc<String> digest_of_file(Hasher hasher, Path filename, bool is_binary) {
    return hash_file_content(hasher, filename) ? present_digest(hasher.finish(), is_binary) : nullptr;
}

Rc<String> hash(std::string_view name, std::string_view data, bool is_binary, Array* options) {
    return present_digest(start_hash(hash_algorithm_argument(name), options).update(data).finish(), is_binary);
}
Rc<String> hash_file(std::string_view name, Path filename, bool is_binary, Array* options) {
    return digest_of_file(start_hash(hash_algorithm_argument(name), options), filename, is_binary);
}
Rc<String> hash_hmac(std::string_view name, std::string_view data, std::string_view key, bool is_binary) {
    return present_digest(KeyedHasher(hash_algorithm_argument(name, true), key).update(data).finish(), is_binary);
}
Rc<String> hash_hmac_file(std::string_view name, Path filename, std::string_view key, bool is_binary) {
    KeyedHasher hasher(hash_algorithm_argument(name, true), key);
    return hash_file_content(hasher.inner, filename) ? present_digest(hasher.finish(), is_binary) : nullptr;
}

template <const HashAlgorithm& algorithm> Rc<String> hash_by(std::string_view data, bool is_binary) {
    return present_digest(Hasher(algorithm).update(data).finish(), is_binary);
}
template <const HashAlgorithm& algorithm> Rc<String> hash_file_by(Path filename, bool is_binary) {
    return digest_of_file(Hasher(algorithm), filename, is_binary);
}

int64_t checksum(std::string_view data) { return hashes::add_to_crc32(0, data); }

template <bool only_cryptographic> ArrayRc list_algorithms() {
    ArrayRc names;
    for (const HashAlgorithm* algorithm : hash_algorithms()) {
        if (algorithm->block_size || !only_cryptographic) names.append(intern(algorithm->name));
    }
    return names;
}

bool hash_equals(Value known, Value given) {
    if (!known.is_string()) throw_argument_type_error(1, "string", known);
    if (!given.is_string()) throw_argument_type_error(2, "string", given);
    return equals_in_constant_time(known.as_string()->view(), given.as_string()->view());
}

Rc<String> hash_pbkdf2(std::string_view name, std::string_view password, std::string_view salt, int64_t iterations,
                       int64_t length, bool is_binary, Array*) {
    const KeyedHasher keyed(hash_algorithm_argument(name, true), password);
    if (iterations < 1) throw_argument_error(4, "must be greater than 0");
    if (length < 0) throw_argument_error(5, "must be greater than or equal to 0");
    StringBuilder key(length);
    for (uint32_t number = 1; key.size() < std::max<size_t>(length, 1); ++number) {
        const uint32_t counter = __builtin_bswap32(number);
        Digest link = KeyedHasher(keyed).update(salt).update({reinterpret_cast<const char*>(&counter), 4}).finish(),
               block = link;
        for (int64_t round = 1; round < iterations; ++round) {
            link = KeyedHasher(keyed).update(link).finish();
            for (size_t i = 0; i < block.size; ++i) block.bytes[i] ^= link.bytes[i];
        }
        key += present_digest(block, is_binary)->view();
    }
    if (length > 0) key.truncate(length);
    return key.finish();
}

Rc<String> hash_hkdf(std::string_view name, std::string_view key, int64_t length, std::string_view info,
                     std::string_view salt) {
    const HashAlgorithm& algorithm = hash_algorithm_argument(name, true);
    if (key.empty()) throw_argument_error(2, "must not be empty");
    if (length < 0) throw_argument_error(3, "must be greater than or equal to 0");
    if (length > 255 * algorithm.digest_size)
        throw_argument_error(3, "must be less than or equal to {}", 255 * algorithm.digest_size);
    const size_t size = length ? length : algorithm.digest_size;
    const KeyedHasher keyed(algorithm, KeyedHasher(algorithm, salt).update(key).finish());
    std::string derived, block;
    for (char counter = 1; derived.size() < size; ++counter) {
        derived += block = KeyedHasher(keyed).update(block).update(info).update({&counter, 1}).finish();
    }
    return String::make(derived.substr(0, size));
}

HashOptions read_options(const HashAlgorithm& algorithm, const Array* given, Rc<String>& secret) {
    const bool takes_secret = algorithm.name == "xxh3" || algorithm.name == "xxh128";
    if (!algorithm.name.starts_with("xxh") && !algorithm.name.starts_with("murmur")) return {};
    const Value seed = given->get("seed"_s), written = takes_secret ? given->get("secret"_s) : Value::undef();
    if (!seed.is_undef() && !written.is_undef())
        throw_error("{}: Only one of seed or secret is to be passed for initialization", algorithm.name);
    if (seed.is_int()) return {seed.bits};
    if (!seed.is_undef()) {
        function_deprecated("Passing a seed of a type other than int is deprecated because it is {}",
                            takes_secret ? "ignored" : "the same as setting the seed to 0");
    }
    if (written.is_undef()) return {};
    if (!written.is_string()) {
        function_deprecated("Passing a secret of a type other than string is deprecated because it implicitly converts "
                            "to a string, potentially hiding bugs");
    }
    constexpr size_t shortest = 136, longest = 256;
    secret = to_string(given->get("secret"_s));
    if (secret->size() < shortest)
        throw_error("{}: Secret length must be >= {} bytes, {} bytes passed", algorithm.name, shortest, secret->size());
    if (secret->size() > longest)
        function_warning("{}: Secret content exceeding {} bytes discarded", algorithm.name, longest);
    return {.secret = secret->view()};
}

constexpr BuiltinFunction functions[] = {
    function<hash>("hash(string $algo, string $data, bool $binary = false, array $options = []): string").pure(),
    function<hash_file>(
        "hash_file(string $algo, string $filename, bool $binary = false, array $options = []): string|false"),
    function<hash_hmac>(
        "hash_hmac(string $algo, string $data, #[SensitiveParameter] string $key, bool $binary = false): string"),
    function<hash_hmac_file>("hash_hmac_file(string $algo, string $filename, #[SensitiveParameter] string $key, bool "
                             "$binary = false): string|false"),
    function<list_algorithms<false>>("hash_algos(): array"),
    function<list_algorithms<true>>("hash_hmac_algos(): array"),
    function<hash_equals>("hash_equals(#[SensitiveParameter] #[Unchecked] string $known_string, #[SensitiveParameter] "
                          "#[Unchecked] string $user_string): bool")
        .repeatable(),
    function<hash_pbkdf2>("hash_pbkdf2(string $algo, #[SensitiveParameter] string $password, string $salt, int "
                          "$iterations, int $length = 0, bool $binary = false, array $options = []): string"),
    function<hash_hkdf>("hash_hkdf(string $algo, #[SensitiveParameter] string $key, int $length = 0, string $info = "
                        "'', string $salt = ''): string"),
};
ZOU_BUILTINS("hash", .functions = functions);

namespace standard {

constexpr BuiltinFunction functions[] = {
    function<hash_by<hashes::md5>>("md5(string $string, bool $binary = false): string").pure(),
    function<hash_by<hashes::sha1>>("sha1(string $string, bool $binary = false): string").pure(),
    function<hash_file_by<hashes::md5>>("md5_file(string $filename, bool $binary = false): string|false"),
    function<hash_file_by<hashes::sha1>>("sha1_file(string $filename, bool $binary = false): string|false"),
    function<checksum>("crc32(string $string): int").pure(),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace standard

} // namespace

const HashAlgorithm& hash_algorithm_argument(std::string_view name, bool must_be_cryptographic) {
    const HashAlgorithm* algorithm = find_hash_algorithm(name);
    if (algorithm && (algorithm->block_size || !must_be_cryptographic)) return *algorithm;
    throw_argument_error(1, "must be a valid {}hashing algorithm", must_be_cryptographic ? "cryptographic " : "");
}

Hasher start_hash(const HashAlgorithm& algorithm, const Array* options) {
    Rc<String> secret;
    return Hasher(algorithm, options->is_empty() ? HashOptions() : read_options(algorithm, options, secret));
}

Rc<String> present_digest(std::string_view digest, bool is_binary) {
    return is_binary ? String::make(digest) : to_hex(digest);
}

int64_t hash_stream(Hasher& hasher, Stream& stream, size_t most) {
    constexpr size_t piece_size = 65536;
    size_t total = 0;
    for (StringBuilder piece; stream.read(piece, std::min(most - total, piece_size)).value_or(0) > 0;
         piece.truncate(0)) {
        hasher.update(piece.view());
        total += piece.size();
    }
    return static_cast<int64_t>(total);
}

bool hash_file_content(Hasher& hasher, Path filename, Resource* context) {
    const Rc<Resource> file = open_stream({std::string(filename), "rb", context});
    return file && (hash_stream(hasher, stream_of(file)), true);
}

} // namespace zou
