// Collator.
#include "ext/intl/forms.h"
#include "ext/intl/locale.h"
#include "ext/standard/utf8.h"
#include "ext/standard/visible_sort.h"
#include "runtime/conversions.h"
#include "runtime/operators.h"
#include "value/numbers.h"

#include <unicode/ucol.h>

namespace zou::intl {

namespace {

enum Comparison : int64_t { as_they_are, as_strings, as_numbers };

struct Collator : Holder<"Collator", Handle<UCollator, ucol_close>> {
    UCollator* get() const {
        if (!handle) throw_error("Object not initialized");
        return handle.get();
    }
    int order(const String* a, const String* b) const {
        return checked("", ucol_strcollUTF8, handle.get(), a->data(), length_of(*a), b->data(), length_of(*b));
    }
};

void construct(Collator& self, std::string_view locale) {
    self.expect_unconstructed();
    self.handle.reset(ucol_open(chosen_locale(locale).c_str(), &self.error.code));
    check(last_error().code = self.error.code, "unable to open ICU collator");
}

int64_t compare_strings(Collator& self, String* a, String* b) {
    self.get();
    if (!is_valid_utf8(a)) fail(U_INVALID_CHAR_FOUND, "Error converting first argument to UTF-16");
    if (!is_valid_utf8(b)) fail(U_INVALID_CHAR_FOUND, "Error converting second argument to UTF-16");
    return self.order(a, b);
}

void check_strings(const Collator& self, const Array* array, std::string_view message) {
    self.get();
    for (const auto entry : *array) {
        const Value value = entry.value.deref();
        if (value.is_string() && !is_valid_utf8(value.as_string())) fail(U_INVALID_CHAR_FOUND, message);
    }
}

/// Undef unless the whole string is a number.
Value number_in(const String* string) {
    const NumericPrefix prefix = parse_numeric_prefix(string->view());
    return prefix.is_numeric() ? prefix.number : Value::undef();
}

int order_values(const Collator& self, Owned a, Owned b, int64_t comparison) {
    for (Owned* value : {&a, &b}) {
        if (comparison == as_numbers) {
            if (value->is_string()) *value = number_in(value->as_string());
            if (value->is_undef()) *value = 0;
        } else if (comparison == as_strings || instance_of(*value, builtin_class<"Stringable">())) {
            *value = to_string(*value);
        }
    }
    if (!a.is_string() || !b.is_string()) return compare(a, b);
    const bool are_numbers =
        comparison != as_strings && !number_in(a.as_string()).is_undef() && !number_in(b.as_string()).is_undef();
    return are_numbers ? compare(a, b) : self.order(a.as_string(), b.as_string());
}

template <Keys keys> bool sort(Collator& self, ByReference array, int64_t comparison) {
    check_strings(self, array.value().as_array(), "Error converting hash from UTF-8 to UTF-16");
    return sort_variable(array, keys, [&](SortItems& items) {
        sort_items(items, [&](const SortItem& a, const SortItem& b) {
            return order_values(self, a.value().deref(), b.value().deref(), comparison);
        });
    });
}

/// What is no string counts as an empty one.
bool sort_as_keys_would(Collator& self, ByReference array) {
    check_strings(self, array.value().as_array(), "Sort with sort keys failed");
    const auto text_of = [](Value value) { return value.is_string() ? value.as_string() : String::empty(); };
    return sort_variable(array, Keys::Dropped, [&](SortItems& items) {
        sort_items(items, [&](const SortItem& a, const SortItem& b) {
            return self.order(text_of(a.value().deref()), text_of(b.value().deref()));
        });
    });
}

std::string sort_key(Collator& self, std::string_view bytes) {
    const Text text = to_utf16(bytes, "Error converting first argument to UTF-16");
    return filled<std::string>("", [&](char* key, int32_t capacity, UErrorCode* status) {
        const int32_t size =
            ucol_getSortKey(self.get(), text.data(), length_of(text), reinterpret_cast<uint8_t*>(key), capacity);
        if (size > capacity) *status = U_BUFFER_OVERFLOW_ERROR;
        return size - 1;
    });
}

int64_t get_attribute(Collator& self, int64_t attribute) {
    return checked("Error getting attribute value", ucol_getAttribute, self.get(),
                   static_cast<UColAttribute>(attribute));
}

bool set_attribute(Collator& self, int64_t attribute, int64_t value) {
    checked("Error setting attribute value", ucol_setAttribute, self.get(), static_cast<UColAttribute>(attribute),
            static_cast<UColAttributeValue>(value));
    return true;
}

int64_t get_strength(Collator& self) { return ucol_getStrength(self.handle.get()); }
bool set_strength(Collator& self, int64_t strength) {
    return ucol_setStrength(self.handle.get(), static_cast<UCollationStrength>(strength)), true;
}

const char* get_locale(Collator& self, int64_t type) {
    return checked("Error getting locale by type", ucol_getLocaleByType, self.get(),
                   static_cast<ULocDataLocaleType>(type));
}

constexpr Forms operations[] = {
    only_method<construct>("__construct(string $locale)"),
    both<Factory<"Collator", construct>::create, "create", "collator_create(string $locale): ?Collator">,
    both<compare_strings, "compare", "collator_compare(Collator $object, string $string1, string $string2): int|false">,
    both<sort<Keys::Dropped>, "sort",
         "collator_sort(Collator $object, array &$array, int $flags = Collator::SORT_REGULAR): bool">,
    both<sort_as_keys_would, "sortWithSortKeys", "collator_sort_with_sort_keys(Collator $object, array &$array): bool">,
    both<sort<Keys::Kept>, "asort",
         "collator_asort(Collator $object, array &$array, int $flags = Collator::SORT_REGULAR): bool">,
    both<get_attribute, "getAttribute", "collator_get_attribute(Collator $object, int $attribute): int|false">,
    both<set_attribute, "setAttribute", "collator_set_attribute(Collator $object, int $attribute, int $value): bool">,
    both<get_strength, "getStrength", "collator_get_strength(Collator $object): int">,
    both<set_strength, "setStrength", "collator_set_strength(Collator $object, int $strength): true">,
    both<get_locale, "getLocale", "collator_get_locale(Collator $object, int $type): string|false">,
    both<error_code<Collator>, "getErrorCode", "collator_get_error_code(Collator $object): int|false">,
    both<error_message<Collator>, "getErrorMessage", "collator_get_error_message(Collator $object): string|false">,
    both<sort_key, "getSortKey", "collator_get_sort_key(Collator $object, string $string): string|false">,
};
#define NAMED(name) constant(#name, UCOL_##name)
constexpr BuiltinConstant constants[] = {
    constant("DEFAULT_VALUE", UCOL_DEFAULT),
    NAMED(PRIMARY),
    NAMED(SECONDARY),
    NAMED(TERTIARY),
    NAMED(DEFAULT_STRENGTH),
    NAMED(QUATERNARY),
    NAMED(IDENTICAL),
    NAMED(OFF),
    NAMED(ON),
    NAMED(SHIFTED),
    NAMED(NON_IGNORABLE),
    NAMED(LOWER_FIRST),
    NAMED(UPPER_FIRST),
    NAMED(FRENCH_COLLATION),
    NAMED(ALTERNATE_HANDLING),
    NAMED(CASE_FIRST),
    NAMED(CASE_LEVEL),
    NAMED(NORMALIZATION_MODE),
    NAMED(STRENGTH),
    NAMED(HIRAGANA_QUATERNARY_MODE),
    NAMED(NUMERIC_COLLATION),
    constant("SORT_REGULAR", as_they_are),
    constant("SORT_STRING", as_strings),
    constant("SORT_NUMERIC", as_numbers),
};
#undef NAMED
constexpr BuiltinClass classes[] = {
    intl_class<Collator>("class Collator").with(methods_of<operations>).with(constants)};
ZOU_BUILTINS("intl", .functions = functions_of<operations>, .classes = classes);

} // namespace

} // namespace zou::intl
