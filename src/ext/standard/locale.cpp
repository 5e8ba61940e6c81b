// The C library's locale.
#include "runtime/builtin.h"
#include "runtime/conversions.h"

#include <clocale>

namespace zou {

namespace {

struct ChangedLocale {
    ~ChangedLocale() { std::setlocale(LC_ALL, "C"); }
};
constexpr RequestLocal<ChangedLocale> changed_locale;

Rc<String> try_locale(int category, Value locale) {
    const Rc<String> name = to_string(locale);
    if (name->size() >= 255) return function_warning("Specified locale name is too long"), nullptr;
    *changed_locale;
    const char* result = std::setlocale(category, name->view() == "0" ? nullptr : name->data());
    return result ? String::make(result) : nullptr;
}

Rc<String> set_locale(int64_t category, Value first, Arguments rest) {
    for (uint32_t i = 0; i <= rest.size(); ++i) {
        const Value locales = i == 0 ? first : rest[i - 1];
        if (locales.is_resource() || (locales.is_object() && !locales.as_object()->klass->magic.to_string)) {
            throw_argument_type_error(i + 2, "array|string|null", locales);
        }
        const ArrayRc names = locales.is_array() ? ArrayRc(locales.as_array()) : to_array_of_one(locales);
        for (const auto entry : *names) {
            if (Rc<String> result = try_locale(static_cast<int>(category), entry.value)) return result;
        }
    }
    return nullptr;
}

ArrayRc conventions() {
    const lconv& c = *std::localeconv();
    ArrayRc all;
    const std::pair<const char*, const char*> texts[] = {
        {"decimal_point", c.decimal_point},         {"thousands_sep", c.thousands_sep},
        {"int_curr_symbol", c.int_curr_symbol},     {"currency_symbol", c.currency_symbol},
        {"mon_decimal_point", c.mon_decimal_point}, {"mon_thousands_sep", c.mon_thousands_sep},
        {"positive_sign", c.positive_sign},         {"negative_sign", c.negative_sign},
    };
    const std::pair<const char*, int> numbers[] = {
        {"int_frac_digits", c.int_frac_digits}, {"frac_digits", c.frac_digits},
        {"p_cs_precedes", c.p_cs_precedes},     {"p_sep_by_space", c.p_sep_by_space},
        {"n_cs_precedes", c.n_cs_precedes},     {"n_sep_by_space", c.n_sep_by_space},
        {"p_sign_posn", c.p_sign_posn},         {"n_sign_posn", c.n_sign_posn},
    };
    for (const auto& [name, text] : texts) all.set(intern(name), String::make(text));
    for (const auto& [name, number] : numbers) all.set(intern(name), number);
    for (const auto& [name, sizes] : {std::pair("grouping", c.grouping), std::pair("mon_grouping", c.mon_grouping)}) {
        ArrayRc list;
        for (const char size : std::string_view(sizes)) list.append(int{size});
        all.set(intern(name), std::move(list));
    }
    return all;
}

constexpr BuiltinFunction functions[] = {
    function<set_locale>("setlocale(int $category, $locales, ...$rest): string|false"),
    function<conventions>("localeconv(): array"),
};
constexpr BuiltinConstant constants[] = {
    constant("LC_CTYPE", 0),    constant("LC_NUMERIC", 1), constant("LC_TIME", 2),     constant("LC_COLLATE", 3),
    constant("LC_MONETARY", 4), constant("LC_ALL", 6),     constant("LC_MESSAGES", 5), constant("CHAR_MAX", 127),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
