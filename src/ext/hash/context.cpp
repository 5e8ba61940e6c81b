// HashContext: hashing in steps.
#include "ext/hash/functions.h"
#include "ext/spl/containers.h"
#include "ext/standard/records.h"
#include "ext/standard/streams/stream.h"

namespace zou {

namespace {

constexpr int64_t hmac_flag = 1;

struct HashContext {
    const HashAlgorithm* algorithm = nullptr;
    std::unique_ptr<Hasher> hasher; ///< Null once finalised.
    std::unique_ptr<Hasher> outer;  ///< Null unless this is an HMAC.

    void start(const Hasher& first, const Hasher* second = nullptr) {
        algorithm = first.algorithm().name == "snefru256" ? find_hash_algorithm("snefru") : &first.algorithm();
        hasher = std::make_unique<Hasher>(first);
        if (second) outer = std::make_unique<Hasher>(*second);
    }

    void copy_from(const HashContext& other) {
        if (!other.hasher) throw_error("Cannot clone a finalized HashContext");
        start(*other.hasher, other.outer.get());
    }
};

Hasher& hasher_in(Object* context) {
    Hasher* hasher = context->native<HashContext>().hasher.get();
    if (!hasher) throw_argument_as("TypeError", 1, "must be a valid, non-finalized HashContext");
    return *hasher;
}

Rc<Object> make_context(const Hasher& hasher, const Hasher* outer = nullptr) {
    Rc<Object> context = instantiate(builtin_class<"HashContext">());
    context->native<HashContext>().start(hasher, outer);
    return context;
}

Rc<Object> hash_init(std::string_view name, int64_t flags, std::string_view key, Array* options) {
    const HashAlgorithm& algorithm = hash_algorithm_argument(name);
    if (!(flags & hmac_flag)) return make_context(start_hash(algorithm, options));
    if (!algorithm.block_size)
        throw_argument_error(1, "must be a cryptographic hashing algorithm if HMAC is requested");
    if (key.empty()) throw_argument_error(3, "must not be empty when HMAC is requested");
    const KeyedHasher keyed(algorithm, key);
    return make_context(keyed.inner, &keyed.outer);
}

Rc<Object> hash_copy(Object* context) {
    return make_context(hasher_in(context), context->native<HashContext>().outer.get());
}
bool hash_update(Object* context, std::string_view data) { return hasher_in(context).update(data), true; }

// These feed a copy, since reading may run code that finalises the context.
bool hash_update_file(Object* context, Path filename, Resource* stream_context) {
    Hasher hasher = hasher_in(context);
    return hash_file_content(hasher, filename, stream_context) && (hasher_in(context) = hasher, true);
}
int64_t hash_update_stream(Object* context, Resource* stream, int64_t length) {
    Hasher hasher = hasher_in(context);
    const int64_t count = hash_stream(hasher, stream_argument(stream, 2), length < 0 ? SIZE_MAX : length);
    return hasher_in(context) = hasher, count;
}

Rc<String> hash_final(Object* context, bool is_binary) {
    HashContext& self = context->native<HashContext>();
    const Digest digest = hasher_in(context).finish();
    self.hasher.reset();
    return present_digest(self.outer ? self.outer->update(digest).finish() : digest, is_binary);
}

void refuse_construction(Object*) { throw_new("Exception", "Illegal call to private/final constructor"); }

ArrayRc describe(HashContext& self) {
    return self.algorithm ? record_of({{"algo", intern(self.algorithm->name)}}) : ArrayRc();
}

/// The number by which PHP tells the layouts of states apart.
int64_t layout_of(const HashAlgorithm& algorithm) { return algorithm.name.starts_with("sha3-") ? 100 : 2; }

struct FieldWriter final : HashFields {
    ArrayRc fields;

    void word(uint32_t& word) override { fields.append(static_cast<int32_t>(word)); }
    void bytes(void* bytes, size_t size) override { fields.append(String::make({static_cast<char*>(bytes), size})); }
    void index(uint32_t& index, size_t) override { word(index); }
};

[[noreturn]] void refuse_state(const HashAlgorithm& algorithm, int64_t code) {
    throw_as("Exception", "Incomplete or ill-formed serialization data (\"{}\" code {})", algorithm.name, code);
}

class FieldReader final : public HashFields {
public:
    FieldReader(const HashAlgorithm& algorithm, const Array* fields) : algorithm_(algorithm), fields_(fields) {}

    void word(uint32_t& word) override { word = static_cast<uint32_t>(next(Tag::Int, sizeof word).bits); }
    void bytes(void* bytes, size_t size) override {
        std::memcpy(bytes, next(Tag::String, size).as_string()->data(), size);
    }
    void index(uint32_t& index, size_t size) override {
        word(index);
        if (index >= size) refuse_state(algorithm_, -2000);
    }

private:
    Value next(Tag tag, size_t size) {
        const Value field = fields_->get(count_++);
        if (field.tag != tag || (field.is_string() && field.as_string()->size() != size))
            refuse_state(algorithm_, -1000 - offset_);
        offset_ += static_cast<int64_t>(size);
        return field;
    }

    const HashAlgorithm& algorithm_;
    const Array* fields_;
    int64_t count_ = 0, offset_ = 0;
};

[[noreturn]] void refuse_hmac() { throw_new("Exception", "HashContext with HASH_HMAC option cannot be serialized"); }

ArrayRc serialize(HashContext& self) {
    if (self.outer) refuse_hmac();
    if (!self.hasher || !self.algorithm->exchange)
        throw_as("Exception", "HashContext for algorithm \"{}\" cannot be serialized",
                 self.algorithm ? self.algorithm->name : "");
    FieldWriter writer;
    self.hasher->exchange(writer);
    return ArrayRc::list_of({{intern(self.algorithm->name), 0, writer.fields, layout_of(*self.algorithm),
                              mangled_properties(Object::of_native(self))}});
}

void unserialize(HashContext& self, Array* data) {
    if (self.hasher) throw_new("Exception", "HashContext::__unserialize called on initialized object");
    const Value name = data->get(0), flags = data->get(1), fields = data->get(2), layout = data->get(3),
                members = data->get(4);
    if (!name.is_string() || !flags.is_int() || fields.is_undef() || !layout.is_int() || !members.is_array())
        throw_new("Exception", "Incomplete or ill-formed serialization data");
    if (flags.as_int() & hmac_flag) refuse_hmac();
    const HashAlgorithm* algorithm = find_hash_algorithm(name.as_string()->view());
    if (!algorithm) throw_new("Exception", "Unknown hash algorithm");
    if (!algorithm->exchange) throw_as("Exception", "Hash algorithm \"{}\" cannot be unserialized", algorithm->name);
    if (!fields.is_array() || layout.as_int() != layout_of(*algorithm)) refuse_state(*algorithm, -1);
    Hasher hasher(*algorithm);
    FieldReader reader(*algorithm, fields.as_array());
    hasher.exchange(reader);
    self.outer.reset();
    self.start(hasher);
    spl::restore_members(Object::of_native(self), members.as_array());
}

constexpr BuiltinFunction functions[] = {
    function<hash_init>("hash_init(string $algo, int $flags = 0, #[SensitiveParameter] string $key = '', array "
                        "$options = []): HashContext"),
    function<hash_copy>("hash_copy(HashContext $context): HashContext"),
    function<hash_update>("hash_update(HashContext $context, string $data): true"),
    function<hash_update_file>(
        "hash_update_file(HashContext $context, string $filename, $stream_context = null): bool"),
    function<hash_update_stream>("hash_update_stream(HashContext $context, $stream, int $length = -1): int"),
    function<hash_final>("hash_final(HashContext $context, bool $binary = false): string"),
};
constexpr BuiltinFunction methods[] = {
    method<refuse_construction>("private __construct()"),
    method<serialize>("__serialize(): array"),
    method<unserialize>("__unserialize(array $data): void"),
    method<describe>("__debugInfo(): array"),
};
constexpr BuiltinClass classes[] = {class_with_state<HashContext>("final class HashContext").with(methods)};
constexpr BuiltinConstant constants[] = {constant("HASH_HMAC", hmac_flag)};
ZOU_BUILTINS("hash", .functions = functions, .classes = classes, .constants = constants);

} // namespace

} // namespace zou
