// Transliterator.
#include "ext/intl/forms.h"

#include <unicode/utrans.h>

namespace zou::intl {

namespace {

using Pointer = Handle<UTransliterator, utrans_close>;

struct Transliterator : Holder<"Transliterator", Pointer> {
    void copy_from(Transliterator& other) { handle.reset(checked("", utrans_clone, other.original_of_clone())); }
    UTransliterator* get() const {
        if (!handle) throw_error("Found unconstructed transliterator");
        return handle.get();
    }
};

Rc<Object> wrap(Pointer handle) {
    int32_t length = 0;
    const char16_t* id = utrans_getUnicodeID(handle.get(), &length);
    Rc<Object> object = instantiate(builtin_class<"Transliterator">());
    write_property(object, "id"_s, to_utf8({id, static_cast<size_t>(length)}), object->klass, true);
    object->native<Transliterator>().handle = std::move(handle);
    return object;
}

UTransDirection direction_of(int64_t direction) {
    if (direction != UTRANS_FORWARD && direction != UTRANS_REVERSE)
        throw_argument_error(2, "must be either Transliterator::FORWARD or Transliterator::REVERSE");
    return static_cast<UTransDirection>(direction);
}

Rc<Object> create(std::string_view name, int64_t direction) {
    const UTransDirection way = direction_of(direction);
    const Text id = to_utf16(name, "String conversion of id to UTF-16 failed");
    return wrap(Pointer(checked(fmt::format("unable to open ICU transliterator with id \"{}\"", name), utrans_openU,
                                id.data(), length_of(id), way, nullptr, 0, nullptr)));
}

Rc<Object> create_from_rules(std::string_view source, int64_t direction) {
    const UTransDirection way = direction_of(direction);
    const Text rules = to_utf16(source, "String conversion of rules to UTF-16 failed");
    UParseError place{.offset = -1};
    UErrorCode status = U_ZERO_ERROR;
    Pointer handle(utrans_openU(u"RulesTransPHP", -1, way, rules.data(), length_of(rules), &place, &status));
    if (U_FAILURE(status))
        fail(status, fmt::format("unable to create ICU transliterator from rules ({})", describe(place)));
    return wrap(std::move(handle));
}

Rc<Object> create_inverse(Transliterator& self) {
    return wrap(Pointer(checked("could not create inverse ICU transliterator", utrans_openInverse, self.get())));
}

ArrayRc list_ids() { return list_of(checked("Failed to obtain registered transliterators", utrans_openIDs)); }

Text transliterate(Transliterator& self, std::string_view bytes, int64_t start, int64_t end) {
    const uint32_t start_number = request.frame->function->scope ? 2 : 3;
    if (end < -1) throw_argument_error(start_number + 1, "must be greater than or equal to -1");
    if (start < 0) throw_argument_error(start_number, "must be greater than or equal to 0");
    if (end != -1 && start > end)
        throw_argument_error(start_number, "must be less than or equal to argument #{} ($end)", start_number + 1);
    const UTransliterator* handle = self.get();
    const Text source = to_utf16(bytes, "String conversion of string to UTF-16 failed");
    if (std::max(start, end) > length_of(source)) {
        fail(fmt::format("Neither \"start\" nor the \"end\" arguments can exceed the number of UTF-16 code units (in "
                         "this case, {})",
                         source.size()));
    }
    // It works in place, and must start again if it runs out of room.
    for (size_t capacity = 2 * source.size() + 16;;) {
        Text text = source;
        text.resize(capacity);
        int32_t length = length_of(source), limit = end == -1 ? length : static_cast<int32_t>(end);
        UErrorCode status = U_ZERO_ERROR;
        utrans_transUChars(handle, text.data(), &length, length_of(text), static_cast<int32_t>(start), &limit, &status);
        if (status != U_BUFFER_OVERFLOW_ERROR) return check(status, "transliteration failed"), text.substr(0, length);
        capacity = std::max<size_t>(length, capacity) + 1;
    }
}

Owned transliterate_by(Value chosen, std::string_view bytes, int64_t start, int64_t end) {
    const Owned object = chosen.is_object() ? chosen : guarded<create>(chosen.as_string()->view(), UTRANS_FORWARD);
    if (object.is_object()) return guarded<transliterate>(object.as_object(), bytes, start, end);
    function_warning("Could not create transliterator with ID \"{}\" ({})", chosen.as_string()->view(),
                     last_error().text());
    return false;
}

void refuse_construction(Object*) {
    throw_new("Exception", "An object of this type cannot be created with the new operator.");
}

constexpr Forms operations[] = {
    {method<refuse_construction>("final private __construct()")},
    both<create, "create",
         "transliterator_create(string $id, int $direction = Transliterator::FORWARD): ?Transliterator">,
    both<create_from_rules, "createFromRules",
         "transliterator_create_from_rules(string $rules, int $direction = Transliterator::FORWARD): ?Transliterator">,
    both<create_inverse, "createInverse",
         "transliterator_create_inverse(Transliterator $transliterator): ?Transliterator">,
    both<list_ids, "listIDs", "transliterator_list_ids(): array|false">,
    only_method<transliterate>("transliterate(string $string, int $start = 0, int $end = -1): tentative string|false"),
    {.function = function<transliterate_by>("transliterator_transliterate(Transliterator|string $transliterator, "
                                            "string $string, int $start = 0, int $end = -1): string|false")},
    both<error_code<Transliterator>, "getErrorCode",
         "transliterator_get_error_code(Transliterator $transliterator): int">,
    both<error_message<Transliterator>, "getErrorMessage",
         "transliterator_get_error_message(Transliterator $transliterator): string">,
};
constexpr const char* properties[] = {"readonly string $id"};
constexpr BuiltinConstant directions[] = {constant("FORWARD", UTRANS_FORWARD), constant("REVERSE", UTRANS_REVERSE)};
constexpr BuiltinClass classes[] = {
    intl_class<Transliterator>("class Transliterator").with(methods_of<operations>).with(properties).with(directions)};
ZOU_BUILTINS("intl", .functions = functions_of<operations>, .classes = classes);

} // namespace

} // namespace zou::intl
