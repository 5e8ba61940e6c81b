// Hashing strings, files and streams.
#include "ext/hash/algorithms.h"
#include "ext/standard/streams/wrapper.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"

#include <zlib.h>

namespace zou {

namespace {

const HashAlgorithm& algorithm_argument(std::string_view name, bool must_be_cryptographic = false) {
    const HashAlgorithm* algorithm = find_hash_algorithm(name);
    if (algorithm && (algorithm->block_size || !must_be_cryptographic)) return *algorithm;
    throw_argument_error(1, "must be a valid {}hashing algorithm", must_be_cryptographic ? "cryptographic " : "");
}

Hasher start(std::string_view name, const Array* options) {
    const Value seed = options->get("seed"_s);
    return Hasher(algorithm_argument(name), seed.is_int() ? seed.as_int() : 0);
}

Rc<String> present(std::string_view digest, bool is_binary) {
    return is_binary ? String::make(digest) : to_hex(digest);
}

int64_t feed_stream(Hasher& hasher, Stream& stream, size_t most = SIZE_MAX) {
    size_t total = 0;
    for (StringBuilder piece; stream.read(piece, std::min<size_t>(most - total, 64 * 1024)).value_or(0) > 0;
         piece.truncate(0)) {
        hasher.update(piece.view());
        total += piece.size();
    }
    return total;
}

bool feed_file(Hasher& hasher, Path filename, Resource* context = nullptr) {
    const Rc<Resource> file = open_stream({std::string(filename), "rb", context});
    return file && (feed_stream(hasher, stream_of(file)), true);
}

Rc<String> digest_of_file(Hasher hasher, Path filename, bool is_binary) {
    return feed_file(hasher, filename) ? present(hasher.finish(), is_binary) : nullptr;
}

Rc<String> hash(std::string_view name, std::string_view data, bool is_binary, Array* options) {
    return present(start(name, options).update(data).finish(), is_binary);
}
Rc<String> hash_file(std::string_view name, Path filename, bool is_binary, Array* options) {
    return digest_of_file(start(name, options), filename, is_binary);
}
Rc<String> hash_hmac(std::string_view name, std::string_view data, std::string_view key, bool is_binary) {
    return present(Hasher::hmac(algorithm_argument(name, true), key).update(data).finish(), is_binary);
}
Rc<String> hash_hmac_file(std::string_view name, Path filename, std::string_view key, bool is_binary) {
    return digest_of_file(Hasher::hmac(algorithm_argument(name, true), key), filename, is_binary);
}

template <StringLiteral name> Rc<String> hash_by(std::string_view data, bool is_binary) {
    return hash(name.bytes, data, is_binary, Array::empty());
}
template <StringLiteral name> Rc<String> hash_file_by(Path filename, bool is_binary) {
    return hash_file(name.bytes, filename, is_binary, Array::empty());
}

int64_t checksum(std::string_view data) { return crc32_z(0, reinterpret_cast<const Bytef*>(data.data()), data.size()); }

template <bool only_cryptographic> ArrayRc list_algorithms() {
    ArrayRc names;
    for (const HashAlgorithm& algorithm : hash_algorithms()) {
        if (algorithm.block_size || !only_cryptographic) names.append(intern(algorithm.name));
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
    const Hasher keyed = Hasher::hmac(algorithm_argument(name, true), password);
    if (iterations < 1) throw_argument_error(4, "must be greater than 0");
    if (length < 0) throw_argument_error(5, "must be greater than or equal to 0");
    StringBuilder key(length);
    for (uint32_t number = 1; key.size() < std::max<size_t>(length, 1); ++number) {
        const uint32_t counter = __builtin_bswap32(number);
        std::string link = Hasher(keyed).update(salt).update({reinterpret_cast<const char*>(&counter), 4}).finish(),
                    block = link;
        for (int64_t round = 1; round < iterations; ++round) {
            link = Hasher(keyed).update(link).finish();
            for (size_t i = 0; i < block.size(); ++i) block[i] ^= link[i];
        }
        key += present(block, is_binary)->view();
    }
    if (length > 0) key.truncate(length);
    return key.finish();
}

Rc<String> hash_hkdf(std::string_view name, std::string_view key, int64_t length, std::string_view info,
                     std::string_view salt) {
    const HashAlgorithm& algorithm = algorithm_argument(name, true);
    if (key.empty()) throw_argument_error(2, "must not be empty");
    if (length < 0) throw_argument_error(3, "must be greater than or equal to 0");
    if (length > 255 * algorithm.digest_size)
        throw_argument_error(3, "must be less than or equal to {}", 255 * algorithm.digest_size);
    const size_t size = length ? length : algorithm.digest_size;
    const Hasher keyed = Hasher::hmac(algorithm, Hasher::hmac(algorithm, salt).update(key).finish());
    std::string derived, block;
    for (char counter = 1; derived.size() < size; ++counter) {
        derived += block = Hasher(keyed).update(block).update(info).update({&counter, 1}).finish();
    }
    return String::make(derived.substr(0, size));
}

struct HashContext {
    std::unique_ptr<Hasher> hasher; ///< Null once finalised.
};

Hasher& hasher_in(Object* context) {
    Hasher* hasher = context->native<HashContext>().hasher.get();
    if (!hasher) throw_argument_as("TypeError", 1, "must be a valid, non-finalized HashContext");
    return *hasher;
}

Rc<Object> make_context(const Hasher& hasher) {
    Rc<Object> context = instantiate(builtin_class<"HashContext">());
    context->native<HashContext>().hasher = std::make_unique<Hasher>(hasher);
    return context;
}

Rc<Object> hash_init(std::string_view name, int64_t flags, std::string_view key, Array* options) {
    if (!(flags & 1)) return make_context(start(name, options));
    if (!algorithm_argument(name).block_size)
        throw_argument_error(1, "must be a cryptographic hashing algorithm if HMAC is requested");
    if (key.empty()) throw_argument_error(3, "must not be empty when HMAC is requested");
    return make_context(Hasher::hmac(algorithm_argument(name), key));
}

Rc<Object> hash_copy(Object* context) { return make_context(hasher_in(context)); }
bool hash_update(Object* context, std::string_view data) { return hasher_in(context).update(data), true; }

// These feed a copy, since reading may run code that finalises the context.
bool hash_update_file(Object* context, Path filename, Resource* stream_context) {
    Hasher hasher = hasher_in(context);
    return feed_file(hasher, filename, stream_context) && (hasher_in(context) = hasher, true);
}
int64_t hash_update_stream(Object* context, Resource* stream, int64_t length) {
    Hasher hasher = hasher_in(context);
    const int64_t count = feed_stream(hasher, stream_argument(stream, 2), length < 0 ? SIZE_MAX : length);
    return hasher_in(context) = hasher, count;
}

Rc<String> hash_final(Object* context, bool is_binary) {
    const std::string digest = hasher_in(context).finish();
    context->native<HashContext>().hasher.reset();
    return present(digest, is_binary);
}

void refuse_construction(Object*) { throw_new("Exception", "Illegal call to private/final constructor"); }

ArrayRc describe_context(HashContext& self) {
    ArrayRc view;
    if (self.hasher) view.set("algo"_s, intern(self.hasher->algorithm().name));
    return view;
}

constexpr ObjectHandlers context_handlers{
    .construct_state = [](Object* object) { new (&object->native<HashContext>()) HashContext; },
    .destroy_state = [](Object* object) { object->native<HashContext>().~HashContext(); },
    .clone_state =
        [](Object* from, Object* to) {
            const Hasher* hasher = from->native<HashContext>().hasher.get();
            if (!hasher) throw_error("Cannot clone a finalized HashContext");
            to->native<HashContext>().hasher = std::make_unique<Hasher>(*hasher);
        },
};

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
    function<hash_equals>("hash_equals(#[SensitiveParameter] $known_string, #[SensitiveParameter] $user_string): bool"),
    function<hash_pbkdf2>("hash_pbkdf2(string $algo, #[SensitiveParameter] string $password, string $salt, int "
                          "$iterations, int $length = 0, bool $binary = false, array $options = []): string"),
    function<hash_hkdf>("hash_hkdf(string $algo, #[SensitiveParameter] string $key, int $length = 0, string $info = "
                        "'', string $salt = ''): string"),
    function<hash_init>("hash_init(string $algo, int $flags = 0, #[SensitiveParameter] string $key = '', array "
                        "$options = []): HashContext"),
    function<hash_copy>("hash_copy(HashContext $context): HashContext"),
    function<hash_update>("hash_update(HashContext $context, string $data): true"),
    function<hash_update_file>(
        "hash_update_file(HashContext $context, string $filename, $stream_context = null): bool"),
    function<hash_update_stream>("hash_update_stream(HashContext $context, $stream, int $length = -1): int"),
    function<hash_final>("hash_final(HashContext $context, bool $binary = false): string"),
};
constexpr BuiltinFunction context_methods[] = {
    method<refuse_construction>("private __construct()"),
    method<describe_context>("__debugInfo(): array"),
};
constexpr BuiltinClass classes[] = {
    BuiltinClass("final class HashContext")
        .with(context_methods)
        .with_state<HashContext>(context_handlers)
        .with(modifier::not_serializable),
};
constexpr BuiltinConstant constants[] = {constant("HASH_HMAC", 1)};
ZOU_BUILTINS("hash", .functions = functions, .classes = classes, .constants = constants);

namespace standard {

constexpr BuiltinFunction functions[] = {
    function<hash_by<"md5">>("md5(string $string, bool $binary = false): string").pure(),
    function<hash_by<"sha1">>("sha1(string $string, bool $binary = false): string").pure(),
    function<hash_file_by<"md5">>("md5_file(string $filename, bool $binary = false): string|false"),
    function<hash_file_by<"sha1">>("sha1_file(string $filename, bool $binary = false): string|false"),
    function<checksum>("crc32(string $string): int").pure(),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace standard

} // namespace

} // namespace zou
