// Making keys, taking them apart, and exporting them.
#include "ext/openssl/configuration.h"
#include "ext/openssl/objects.h"
#include "ext/standard/records.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"

#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/param_build.h>

#include <deque>

namespace zou::openssl {

namespace {

/// A number of a key, by PHP's name and the library's.
struct Part {
    const char *name, *parameter;
};

constexpr Part public_part{"pub_key", OSSL_PKEY_PARAM_PUB_KEY}, private_part{"priv_key", OSSL_PKEY_PARAM_PRIV_KEY};
constexpr Part prime{"p", OSSL_PKEY_PARAM_FFC_P}, subprime{"q", OSSL_PKEY_PARAM_FFC_Q},
    generator{"g", OSSL_PKEY_PARAM_FFC_G};
constexpr Part rsa_parts[] = {
    {"n", OSSL_PKEY_PARAM_RSA_N},
    {"e", OSSL_PKEY_PARAM_RSA_E},
    {"d", OSSL_PKEY_PARAM_RSA_D},
    {"p", OSSL_PKEY_PARAM_RSA_FACTOR1},
    {"q", OSSL_PKEY_PARAM_RSA_FACTOR2},
    {"dmp1", OSSL_PKEY_PARAM_RSA_EXPONENT1},
    {"dmq1", OSSL_PKEY_PARAM_RSA_EXPONENT2},
    {"iqmp", OSSL_PKEY_PARAM_RSA_COEFFICIENT1},
};
constexpr Part dsa_parts[] = {prime, subprime, generator, private_part, public_part};
constexpr Part dh_parts[] = {prime, generator, private_part, public_part};
constexpr Part ec_parts[] = {
    {"x", OSSL_PKEY_PARAM_EC_PUB_X}, {"y", OSSL_PKEY_PARAM_EC_PUB_Y}, {"d", OSSL_PKEY_PARAM_PRIV_KEY}};

using Group = Handle<EC_GROUP, EC_GROUP_free>;
using Point = Handle<EC_POINT, EC_POINT_free>;
using NumberContext = Handle<BN_CTX, BN_CTX_free>;

/// Makes a key of the parts that a script has given. Each way gives an object, or null.
class KeyBuilder {
public:
    KeyBuilder(KeyType type, Array* parts) : type_(type), parts_(parts) {}

    Rc<Object> build() {
        if (type_ == KeyType::Rsa) return rsa_key();
        return type_ < KeyType::Ec ? field_key() : type_ == KeyType::Ec ? curve_key() : plain_key();
    }

private:
    String* text(const char* name) const {
        const Value value = parts_->get(intern(name));
        return value.is_string() ? value.as_string() : nullptr;
    }

    BIGNUM* number(const char* name) {
        const String* bytes = text(name);
        if (!bytes || bytes->size() > INT_MAX) return nullptr;
        return numbers_.emplace_back(BN_bin2bn(bytes_of(bytes->view()), static_cast<int>(bytes->size()), nullptr))
            .get();
    }

    /// Null if the script has not given it.
    BIGNUM* add(Part part) {
        BIGNUM* value = number(part.name);
        if (value) OSSL_PARAM_BLD_push_BN(builder_.get(), part.parameter, value);
        return value;
    }

    void add_bytes(const char* parameter, std::string_view bytes) {
        const std::string& kept = strings_.emplace_back(bytes);
        OSSL_PARAM_BLD_push_octet_string(builder_.get(), parameter, kept.data(), kept.size());
    }

    KeyContext new_context() const {
        return KeyContext(EVP_PKEY_CTX_new_from_name(nullptr, key_type_names[static_cast<int>(type_)], nullptr));
    }

    KeyHandle assemble(int selection) {
        const Handle<OSSL_PARAM, OSSL_PARAM_free> list(OSSL_PARAM_BLD_to_param(builder_.get()));
        const KeyContext context = new_context();
        EVP_PKEY* key = nullptr;
        if (list && EVP_PKEY_fromdata_init(context.get()) > 0)
            EVP_PKEY_fromdata(context.get(), &key, selection, list.get());
        return KeyHandle(key);
    }

    /// With neither half, the parts only say in which group a key is to be generated.
    Rc<Object> finish(bool has_private, bool has_public) {
        if (has_private || has_public) return make_object(assemble(EVP_PKEY_KEYPAIR), has_private);
        const KeyHandle group = assemble(EVP_PKEY_KEY_PARAMETERS);
        if (!group) return fail();
        return make_object(generate_with(KeyContext(EVP_PKEY_CTX_new(group.get(), nullptr))), true);
    }

    Rc<Object> rsa_key() {
        if (!text("n") || !text("d")) return nullptr;
        for (const Part part : rsa_parts) add(part);
        return finish(true, true);
    }

    Rc<Object> field_key() {
        const BIGNUM *p = add(prime), *q = add(subprime), *g = add(generator);
        if (!p || !g || (!q && type_ == KeyType::Dsa)) return nullptr;
        const bool has_public = add(public_part);
        // As in PHP, the private half of a DSA key is no use alone.
        const BIGNUM* secret = has_public || type_ == KeyType::Dh ? add(private_part) : nullptr;
        if (secret && !has_public) {
            BIGNUM* power = numbers_.emplace_back(BN_new()).get();
            if (!BN_mod_exp_mont_consttime(power, g, secret, p, NumberContext(BN_CTX_new()).get(), nullptr))
                return fail();
            OSSL_PARAM_BLD_push_BN(builder_.get(), public_part.parameter, power);
        }
        return finish(secret, has_public);
    }

    bool add_point(const char* parameter, const Group& group, const Point& point) {
        unsigned char* bytes = nullptr;
        const size_t size =
            EC_POINT_point2buf(group.get(), point.get(), POINT_CONVERSION_UNCOMPRESSED, &bytes, nullptr);
        const Text encoded(reinterpret_cast<char*>(bytes));
        if (size) add_bytes(parameter, {encoded.get(), size});
        return size > 0;
    }

    Group named_curve(const String* name) {
        const int curve = OBJ_sn2nid(name->data());
        if (curve == NID_undef) return fail("Unknown elliptic curve (short) name {}", name->view());
        OSSL_PARAM_BLD_push_utf8_string(builder_.get(), OSSL_PKEY_PARAM_GROUP_NAME, OBJ_nid2sn(curve), 0);
        return Group(EC_GROUP_new_by_curve_name(curve));
    }

    Group explicit_curve() {
        const BIGNUM *p = add({"p", OSSL_PKEY_PARAM_EC_P}), *a = add({"a", OSSL_PKEY_PARAM_EC_A}),
                     *b = add({"b", OSSL_PKEY_PARAM_EC_B}), *order = add({"order", OSSL_PKEY_PARAM_EC_ORDER});
        if (!p && !a && !b && !order) return fail("Missing params: curve_name");
        if (!p || !a || !b || !order) return fail("Missing params: curve_name or p, a, b, order");
        const String* encoded = text("generator");
        const BIGNUM *x = number("g_x"), *y = number("g_y"), *cofactor = add({"cofactor", OSSL_PKEY_PARAM_EC_COFACTOR});
        if (!encoded && (!x || !y)) return fail("Missing params: generator or g_x and g_y");
        OSSL_PARAM_BLD_push_utf8_string(builder_.get(), OSSL_PKEY_PARAM_EC_FIELD_TYPE, SN_X9_62_prime_field, 0);
        if (const String* seed = text("seed")) add_bytes(OSSL_PKEY_PARAM_EC_SEED, seed->view());
        Group group(EC_GROUP_new_curve_GFp(p, a, b, nullptr));
        if (!group) return nullptr;
        const Point base(EC_POINT_new(group.get()));
        const bool is_on_curve =
            encoded ? EC_POINT_oct2point(group.get(), base.get(), bytes_of(encoded->view()), encoded->size(), nullptr)
                    : EC_POINT_set_affine_coordinates(group.get(), base.get(), x, y, nullptr);
        if (!is_on_curve || !EC_GROUP_set_generator(group.get(), base.get(), order, cofactor) ||
            !add_point(OSSL_PKEY_PARAM_EC_GENERATOR, group, base))
            return nullptr;
        return group;
    }

    Rc<Object> curve_key() {
        const Rc<String> name = text("curve_name");
        const Group group = name && name->size() ? named_curve(name) : explicit_curve();
        if (!group) return fail();
        const BIGNUM *secret = add(ec_parts[2]), *x = number("x"), *y = number("y");
        if (!secret && !(x && y)) return finish(false, false);
        const Point point(EC_POINT_new(group.get()));
        const bool is_on_curve = secret ? EC_POINT_mul(group.get(), point.get(), secret, nullptr, nullptr, nullptr)
                                        : EC_POINT_set_affine_coordinates(group.get(), point.get(), x, y, nullptr);
        if (!is_on_curve || !add_point(public_part.parameter, group, point)) return fail();
        return finish(secret, true);
    }

    /// The keys of curves 25519 and 448 are strings of bytes.
    Rc<Object> plain_key() {
        const auto add_half = [&](Part part) {
            const String* bytes = text(part.name);
            return bytes && bytes->size() && (add_bytes(part.parameter, bytes->view()), true);
        };
        const bool has_private = add_half(private_part), has_public = add_half(public_part);
        return has_private || has_public ? finish(has_private, has_public)
                                         : make_object(generate_with(new_context()), true);
    }

    KeyType type_;
    ArrayRc parts_;
    Handle<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> builder_{OSSL_PARAM_BLD_new()};
    std::vector<BigNumber> numbers_; ///< The builder points to these and to the strings.
    std::deque<std::string> strings_;
};

Rc<String> section_name(size_t type) { return String::make(to_lower(key_type_names[type])); }

Rc<Object> new_key(Array* options) {
    for (size_t type = 0; options && type < std::size(key_type_names); ++type) {
        if (const Value parts = options->get(section_name(type)); parts.is_array())
            return KeyBuilder(KeyType(type), parts.as_array()).build();
    }
    Configuration configuration(options);
    return configuration.load() ? make_object(configuration.generate_key(), true) : nullptr;
}

void add_numbers(ArrayRc& to, EVP_PKEY* key, std::span<const Part> parts) {
    for (const auto [name, parameter] : parts) {
        BIGNUM* found = nullptr;
        if (!EVP_PKEY_get_bn_param(key, parameter, &found)) continue;
        const BigNumber number(found);
        Rc<String> bytes = String::allocate(BN_num_bytes(found));
        BN_bn2bin(found, room_in(bytes));
        to.set(intern(name), std::move(bytes));
    }
}

ArrayRc parts_of(EVP_PKEY* key, KeyType type) {
    ArrayRc parts;
    char text[128];
    size_t size = 0;
    if (type == KeyType::Ec && EVP_PKEY_get_group_name(key, text, sizeof text, &size)) {
        parts.set("curve_name"_s, String::make(text));
        if (const ASN1_OBJECT* curve = OBJ_nid2obj(OBJ_txt2nid(text)); OBJ_obj2txt(text, sizeof text, curve, 1) > 0)
            parts.set("curve_oid"_s, String::make(text));
    }
    constexpr std::span<const Part> numbers[] = {rsa_parts, dsa_parts, dh_parts, ec_parts};
    if (type <= KeyType::Ec) return add_numbers(parts, key, numbers[static_cast<int>(type)]), parts;
    for (const auto [name, parameter] : {private_part, public_part}) {
        if (EVP_PKEY_get_octet_string_param(key, parameter, reinterpret_cast<unsigned char*>(text), sizeof text,
                                            &size) &&
            size > 0)
            parts.set(intern(name), string_of(text, size));
    }
    return parts;
}

ArrayRc details(Object* object) {
    EVP_PKEY* key = key_of(object);
    const Rc<String> pem = pem_of(key, PEM_write_bio_PUBKEY);
    ArrayRc all = record_of({{"bits", EVP_PKEY_get_bits(key)}, {"key", pem ? pem.get() : String::empty()}});
    for (size_t type = 0; type < std::size(key_type_names); ++type) {
        if (!EVP_PKEY_is_a(key, key_type_names[type])) continue;
        all.set(section_name(type), parts_of(key, KeyType(type)));
        return all.set("type"_s, type), all;
    }
    return all.set("type"_s, -1), all;
}

/// Null after an error.
Rc<String> private_pem(Value given, String* passphrase, Array* options) {
    const std::string_view phrase = passphrase ? passphrase->view() : "";
    const int size = int_size(phrase, 3, "passphrase");
    const KeyHandle key = private_key_from(given, 1, phrase);
    if (!key) return fail("Cannot get key from parameter 1");
    Configuration configuration(options);
    if (!configuration.load()) return nullptr;
    return pem_of(key.get(), [&](BIO* out, EVP_PKEY* written) {
        const EVP_CIPHER* cipher = passphrase ? configuration.key_cipher : nullptr;
        return PEM_write_bio_PrivateKey(out, written, cipher, bytes_of(phrase), size, nullptr, nullptr);
    });
}

bool export_key(Value key, ByReference out, String* passphrase, Array* options) {
    return assign_if_made(out, private_pem(key, passphrase, options));
}

bool export_key_to_file(Value key, Path path, String* passphrase, Array* options) {
    return save_if_made(path, private_pem(key, passphrase, options), false);
}

Rc<Object> get_public(Value given) { return make_object(public_key_from(given, 1), false); }
Rc<Object> get_private(Value given, String* passphrase) {
    return make_object(private_key_from(given, 1, passphrase ? passphrase->view() : ""), true);
}
void leave_to_destructor(Object*) {}

ArrayRc curve_names() {
    std::vector<EC_builtin_curve> curves(EC_get_builtin_curves(nullptr, 0));
    EC_get_builtin_curves(curves.data(), curves.size());
    ArrayRc names;
    for (const EC_builtin_curve& curve : curves) names.append(String::make(OBJ_nid2sn(curve.nid)));
    return names;
}

constexpr BuiltinFunction functions[] = {
    function<new_key>("openssl_pkey_new(?array $options = null): OpenSSLAsymmetricKey|false"),
    function<details>("openssl_pkey_get_details(OpenSSLAsymmetricKey $key): array|false"),
    function<export_key>("openssl_pkey_export(#[SensitiveParameter] $key, &$output, #[SensitiveParameter] ?string "
                         "$passphrase = null, ?array $options = null): bool"),
    function<export_key_to_file>("openssl_pkey_export_to_file(#[SensitiveParameter] $key, string $output_filename, "
                                 "#[SensitiveParameter] ?string $passphrase = null, ?array $options = null): bool"),
    function<get_public>("openssl_pkey_get_public($public_key): OpenSSLAsymmetricKey|false"),
    function<get_private>("openssl_pkey_get_private(#[SensitiveParameter] $private_key, #[SensitiveParameter] ?string "
                          "$passphrase = null): OpenSSLAsymmetricKey|false"),
    function<leave_to_destructor>("openssl_pkey_free(OpenSSLAsymmetricKey $key): void")
        .deprecated("8.0", "as OpenSSLAsymmetricKey objects are freed automatically"),
    function<leave_to_destructor>("openssl_free_key(OpenSSLAsymmetricKey $key): void")
        .deprecated("8.0", "as OpenSSLAsymmetricKey objects are freed automatically"),
    function<curve_names>("openssl_get_curve_names(): array|false"),
    alias("openssl_get_publickey", "openssl_pkey_get_public"),
    alias("openssl_get_privatekey", "openssl_pkey_get_private"),
};
constexpr BuiltinConstant constants[] = {
    constant("OPENSSL_KEYTYPE_RSA", KeyType::Rsa),       constant("OPENSSL_KEYTYPE_DSA", KeyType::Dsa),
    constant("OPENSSL_KEYTYPE_DH", KeyType::Dh),         constant("OPENSSL_KEYTYPE_EC", KeyType::Ec),
    constant("OPENSSL_KEYTYPE_X25519", KeyType::X25519), constant("OPENSSL_KEYTYPE_ED25519", KeyType::Ed25519),
    constant("OPENSSL_KEYTYPE_X448", KeyType::X448),     constant("OPENSSL_KEYTYPE_ED448", KeyType::Ed448),
};
ZOU_BUILTINS("openssl", .functions = functions, .constants = constants);

} // namespace

} // namespace zou::openssl
