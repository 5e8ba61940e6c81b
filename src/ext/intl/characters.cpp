// IntlChar.
#include "ext/c_callbacks.h"
#include "ext/intl/forms.h"

#include <unicode/uchar.h>

namespace zou::intl {

namespace {

UChar32 character_of(Value given) {
    constexpr const char* out_of_range = "Codepoint out of range";
    if (given.is_string()) {
        return only_character_of(
            given.as_string()->view(),
            "Passing a UTF-8 character for codepoint requires a string which is exactly one UTF-8 codepoint long.",
            out_of_range);
    }
    if (given.as_int() < UCHAR_MIN_VALUE || given.as_int() > UCHAR_MAX_VALUE) fail(out_of_range);
    return static_cast<UChar32>(given.as_int());
}

Rc<String> encode(UChar32 character) {
    char bytes[U8_MAX_LENGTH];
    size_t size = 0;
    U8_APPEND_UNSAFE(bytes, size, character);
    return String::make({bytes, size});
}

Rc<String> chr(Value given) { return encode(character_of(given)); }
int64_t ord(Value given) { return character_of(given); }
template <auto get, class Result = int64_t> Result about(Value given) { return get(character_of(given)); }

/// A string for a string, and a number for a number.
Owned like(Value given, UChar32 result) { return given.is_string() ? Owned(encode(result)) : Owned(result); }
template <auto map> Owned mapped(Value given) { return like(given, map(character_of(given))); }
Owned fold_case(Value given, int64_t options) {
    return like(given, u_foldCase(character_of(given), static_cast<uint32_t>(options)));
}

ArrayRc version_list(const UVersionInfo& version) {
    ArrayRc list;
    for (const uint8_t part : version) list.append(part);
    return list;
}

ArrayRc age(Value given) {
    UVersionInfo version;
    return u_charAge(character_of(given), version), version_list(version);
}

ArrayRc unicode_version() {
    UVersionInfo version;
    return u_getUnicodeVersion(version), version_list(version);
}

std::string name_of(Value given, int64_t type) {
    return filled<std::string>("Failure getting character name", u_charName, character_of(given),
                               static_cast<UCharNameChoice>(type));
}

int64_t from_name(String* name, int64_t type) {
    return checked("", u_charFromName, static_cast<UCharNameChoice>(type), name->data());
}
Text closure(Value given) { return filled("Failed getting closure", u_getFC_NFKC_Closure, character_of(given)); }

Value digit(Value given, int64_t base) {
    const int32_t value = u_digit(character_of(given), static_cast<int8_t>(base));
    return value >= 0 ? Value(value) : (report({U_ILLEGAL_ARGUMENT_ERROR, "Invalid digit"}), false);
}

int64_t for_digit(int64_t digit, int64_t base) {
    return u_forDigit(static_cast<int32_t>(digit), static_cast<int8_t>(base));
}

UProperty as_property(int64_t number) { return static_cast<UProperty>(number); }
template <auto get, class Result> Result property_of(Value given, int64_t property) {
    return get(character_of(given), as_property(property));
}
template <auto get> int64_t property_limit(int64_t property) { return get(as_property(property)); }
int64_t property_by_name(String* name) { return u_getPropertyEnum(name->data()); }
int64_t value_by_name(int64_t property, String* name) {
    return u_getPropertyValueEnum(as_property(property), name->data());
}

const char* existing(const char* name) {
    if (!name) fail("Failed to get property name");
    return name;
}
const char* property_name(int64_t property, int64_t type) {
    return existing(u_getPropertyName(as_property(property), static_cast<UPropertyNameChoice>(type)));
}
const char* value_name(int64_t property, int64_t value, int64_t type) {
    return existing(u_getPropertyValueName(as_property(property), static_cast<int32_t>(value),
                                           static_cast<UPropertyNameChoice>(type)));
}

bool enumerate_names(Value start, Value end, const Callable& callback, int64_t type) {
    const auto visit = [](void* context, UChar32 character, UCharNameChoice choice, const char* name,
                          int32_t size) -> UBool {
        return run_callback([&] {
            call(*static_cast<const Callable*>(context), character, int64_t{choice},
                 String::make({name, static_cast<size_t>(size)}));
        });
    };
    checked("", u_enumCharNames, character_of(start), character_of(end), +visit, const_cast<Callable*>(&callback),
            static_cast<UCharNameChoice>(type));
    return check_pending_exception(), true;
}

void enumerate_types(const Callable& callback) {
    const auto visit = [](const void* context, UChar32 start, UChar32 end, UCharCategory type) -> UBool {
        return run_callback([&] { call(*static_cast<const Callable*>(context), start, end, int64_t{type}); });
    };
    u_enumCharTypes(visit, &callback);
    check_pending_exception();
}

#define TEST(name) only_method<about<u_##name, bool>>("static " #name "(string|int $codepoint): tentative ?bool")
#define NUMBER(name, get) only_method<about<get>>("static " #name "(string|int $codepoint): tentative ?int")
#define MAPPING(name)                                                                                                  \
    only_method<mapped<u_##name>>("static " #name "(string|int $codepoint): tentative string|int|null")
constexpr Forms operations[] = {
    only_method<property_of<u_hasBinaryProperty, bool>>(
        "static hasBinaryProperty(string|int $codepoint, int $property): tentative ?bool"),
    only_method<age>("static charAge(string|int $codepoint): tentative ?array"),
    NUMBER(charDigitValue, u_charDigitValue),
    NUMBER(charDirection, u_charDirection),
    only_method<from_name>(
        "static charFromName(string $name, int $type = IntlChar::UNICODE_CHAR_NAME): tentative ?int"),
    MAPPING(charMirror),
    only_method<name_of>(
        "static charName(string|int $codepoint, int $type = IntlChar::UNICODE_CHAR_NAME): tentative ?string"),
    NUMBER(charType, u_charType),
    only_method<chr>("static chr(string|int $codepoint): tentative ?string"),
    only_method<digit>("static digit(string|int $codepoint, int $base = 10): tentative int|false|null"),
    only_method<enumerate_names>("static enumCharNames(string|int $start, string|int $end, callable $callback, int "
                                 "$type = IntlChar::UNICODE_CHAR_NAME): tentative bool"),
    only_method<enumerate_types>("static enumCharTypes(callable $callback): tentative void"),
    only_method<fold_case>("static foldCase(string|int $codepoint, int $options = IntlChar::FOLD_CASE_DEFAULT): "
                           "tentative string|int|null"),
    only_method<for_digit>("static forDigit(int $digit, int $base = 10): tentative int"),
    MAPPING(getBidiPairedBracket),
    NUMBER(getBlockCode, ublock_getCode),
    NUMBER(getCombiningClass, u_getCombiningClass),
    only_method<closure>("static getFC_NFKC_Closure(string|int $codepoint): tentative string|false|null"),
    only_method<property_limit<u_getIntPropertyMaxValue>>(
        "static getIntPropertyMaxValue(int $property): tentative int"),
    only_method<property_limit<u_getIntPropertyMinValue>>(
        "static getIntPropertyMinValue(int $property): tentative int"),
    only_method<property_of<u_getIntPropertyValue, int64_t>>(
        "static getIntPropertyValue(string|int $codepoint, int $property): tentative ?int"),
    only_method<about<u_getNumericValue, double>>("static getNumericValue(string|int $codepoint): tentative ?float"),
    only_method<property_by_name>("static getPropertyEnum(string $alias): tentative int"),
    only_method<property_name>(
        "static getPropertyName(int $property, int $type = IntlChar::LONG_PROPERTY_NAME): tentative string|false"),
    only_method<value_by_name>("static getPropertyValueEnum(int $property, string $name): tentative int"),
    only_method<value_name>("static getPropertyValueName(int $property, int $value, int $type = "
                            "IntlChar::LONG_PROPERTY_NAME): tentative string|false"),
    only_method<unicode_version>("static getUnicodeVersion(): tentative array"),
    TEST(isalnum),
    TEST(isalpha),
    TEST(isbase),
    TEST(isblank),
    TEST(iscntrl),
    TEST(isdefined),
    TEST(isdigit),
    TEST(isgraph),
    TEST(isIDIgnorable),
    TEST(isIDPart),
    TEST(isIDStart),
    TEST(isISOControl),
    TEST(isJavaIDPart),
    TEST(isJavaIDStart),
    TEST(isJavaSpaceChar),
    TEST(islower),
    TEST(isMirrored),
    TEST(isprint),
    TEST(ispunct),
    TEST(isspace),
    TEST(istitle),
    TEST(isUAlphabetic),
    TEST(isULowercase),
    TEST(isupper),
    TEST(isUUppercase),
    TEST(isUWhiteSpace),
    TEST(isWhitespace),
    TEST(isxdigit),
    only_method<ord>("static ord(string|int $character): tentative ?int"),
    MAPPING(tolower),
    MAPPING(totitle),
    MAPPING(toupper),
};
#undef TEST
#undef NUMBER
#undef MAPPING

#define PROPERTY(name) constant("PROPERTY_" #name, UCHAR_##name)
#define CATEGORY(name) constant("CHAR_CATEGORY_" #name, U_##name)
#define DIRECTION(name) constant("CHAR_DIRECTION_" #name, U_##name)
#define BLOCK(name) constant("BLOCK_CODE_" #name, UBLOCK_##name)
#define NAMED(name) constant(#name, U_##name)
constexpr BuiltinConstant constants[] = {
    constant("UNICODE_VERSION", U_UNICODE_VERSION),
    constant("CODEPOINT_MIN", UCHAR_MIN_VALUE),
    constant("CODEPOINT_MAX", UCHAR_MAX_VALUE),
    NAMED(NO_NUMERIC_VALUE),
#include "ext/intl/character_constants.def"
};
#undef PROPERTY
#undef CATEGORY
#undef DIRECTION
#undef BLOCK
#undef NAMED
constexpr BuiltinClass classes[] = {BuiltinClass("class IntlChar").with(methods_of<operations>).with(constants)};
ZOU_BUILTINS("intl", .classes = classes);

} // namespace

} // namespace zou::intl
