// Operations on strings whose time does not depend on the bytes.
#include "ext/sodium/library.h"

namespace zou::sodium {

namespace {

Rc<String> copy_of(Bytes bytes, size_t size) {
    Rc<String> copy = room_for(size);
    bytes.copy(copy->mutable_data(), size);
    return copy;
}

String* string_in(ByReference variable, const char* complaint = "a PHP string is required") {
    if (!variable.value().is_string()) fail(complaint);
    return variable.value().as_string();
}

void expect_same_size(Bytes left, Bytes right) {
    if (left.size() != right.size()) refuse(1, "and argument #2 ($string_2) must have the same length");
}

void add(ByReference variable, Bytes other) {
    const Bytes old = string_in(variable, "PHP strings are required")->view();
    expect_same_size(old, other);
    Rc<String> sum = copy_of(old, old.size());
    sodium_add(writable(sum), raw(other), other.size());
    variable.assign(std::move(sum));
}

void increment(ByReference variable) {
    const Bytes old = string_in(variable)->view();
    Rc<String> sum = copy_of(old, old.size());
    sodium_increment(writable(sum), old.size());
    variable.assign(std::move(sum));
}

template <auto compare> int64_t compared(Bytes left, Bytes right) {
    expect_same_size(left, right);
    return compare(raw(left), raw(right), left.size());
}

void memzero(ByReference variable) {
    Rc<String> secret = string_in(variable);
    variable.assign(Value());
    if (!secret->is_shared()) sodium_memzero(secret->mutable_data(), secret->size());
}

Rc<String> pad(Bytes bytes, int64_t block) {
    expect_positive(2, block);
    const size_t size = (bytes.size() / block + 1) * block;
    if (size >= UINT32_MAX) fail("input is too large");
    Rc<String> padded = copy_of(bytes, size);
    std::memset(writable(padded) + bytes.size(), 0, size - bytes.size());
    sodium_pad(nullptr, writable(padded), bytes.size(), block, size);
    return padded;
}

Rc<String> unpad(Bytes bytes, int64_t block) {
    expect_positive(2, block);
    if (bytes.size() < static_cast<size_t>(block)) refuse(1, "must be at least as long as the block size");
    size_t size = 0;
    if (sodium_unpad(&size, raw(bytes), bytes.size(), block) != 0) fail("invalid padding");
    return String::make(bytes.substr(0, size));
}

Rc<String> to_hexadecimal(Bytes bytes) {
    Rc<String> text = room_for(bytes.size() * 2);
    sodium_bin2hex(text->mutable_data(), text->size() + 1, raw(bytes), bytes.size());
    return text;
}

int checked_variant(int64_t variant) {
    if ((variant & ~6) != sodium_base64_VARIANT_ORIGINAL) refuse(2, "must be a valid base64 variant identifier");
    return static_cast<int>(variant);
}

Rc<String> to_base64(Bytes bytes, int64_t given) {
    const int variant = checked_variant(given);
    Rc<String> text = room_for(sodium_base64_encoded_len(bytes.size(), variant) - 1);
    sodium_bin2base64(text->mutable_data(), text->size() + 1, raw(bytes), bytes.size(), variant);
    return text;
}

template <class Decode, class... Variant>
Rc<String> decoded(Bytes text, const String* ignored, const char* complaint, Decode decode, Variant... variant) {
    size_t size = 0;
    Rc<String> bytes = try_to_make(text.size(), decode, text.size(), text.data(), text.size(), ignored->data(), &size,
                                   nullptr, variant...);
    if (!bytes) refuse(1, complaint);
    bytes->truncate(size);
    return bytes;
}

Rc<String> from_hexadecimal(Bytes text, String* ignored) {
    return decoded(text, ignored, "must be a valid hexadecimal string", sodium_hex2bin);
}
Rc<String> from_base64(Bytes given, int64_t variant, String* ignored) {
    // Version 1.0.18 of the library takes every byte beyond ASCII for a digit, so it is shown none.
    std::string text;
    for (const char byte : given) {
        if (!(byte & 0x80)) text += byte;
        if ((byte & 0x80) && !std::strchr(ignored->data(), byte)) refuse(1, "must be a valid base64 string");
    }
    return decoded(text, ignored, "must be a valid base64 string", sodium_base642bin, checked_variant(variant));
}

constexpr BuiltinFunction functions[] = {
    function<add>("sodium_add(#[Unchecked] string &$string1, string $string2): void"),
    function<increment>("sodium_increment(#[Unchecked] string &$string): void"),
    function<compared<sodium_compare>>(
        "sodium_compare(#[SensitiveParameter] string $string1, #[SensitiveParameter] string $string2): int"),
    function<compared<sodium_memcmp>>(
        "sodium_memcmp(#[SensitiveParameter] string $string1, #[SensitiveParameter] string $string2): int"),
    function<memzero>("sodium_memzero(#[SensitiveParameter] #[Unchecked] string &$string): void"),
    function<pad>("sodium_pad(#[SensitiveParameter] string $string, int $block_size): string"),
    function<unpad>("sodium_unpad(#[SensitiveParameter] string $string, int $block_size): string"),
    function<to_hexadecimal>("sodium_bin2hex(#[SensitiveParameter] string $string): string"),
    function<from_hexadecimal>("sodium_hex2bin(#[SensitiveParameter] string $string, string $ignore = ''): string"),
    function<to_base64>("sodium_bin2base64(#[SensitiveParameter] string $string, int $id): string"),
    function<from_base64>(
        "sodium_base642bin(#[SensitiveParameter] string $string, int $id, string $ignore = ''): string"),
};
ZOU_BUILTINS("sodium", .functions = functions);

} // namespace

} // namespace zou::sodium
