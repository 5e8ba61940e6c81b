// ResourceBundle.
#include "ext/core/internal_iterator.h"
#include "ext/intl/forms.h"
#include "ext/intl/locale.h"
#include "runtime/conversions.h"
#include "runtime/overloads.h"

#include <unicode/ures.h>

namespace zou::intl {

namespace {

using Pointer = Handle<UResourceBundle, ures_close>;
using Bundle = Holder<"ResourceBundle", Pointer>;

bool is_substitute(UErrorCode status) {
    return status == U_USING_DEFAULT_WARNING || status == U_USING_FALLBACK_WARNING;
}

void construct(Bundle& self, String* locale, String* package, bool falls_back) {
    self.expect_unconstructed();
    const std::string name = locale ? std::string(locale->view()) : default_locale();
    chosen_locale(name);
    self.handle.reset((falls_back ? ures_open : ures_openDirect)(package ? package->data() : nullptr, name.c_str(),
                                                                 &self.error.code));
    check(last_error().code = self.error.code, "Cannot load libICU resource bundle");
}

Owned value_of(Pointer resource) {
    constexpr const char* failure = "Failed to retrieve value";
    int32_t length = 0;
    switch (ures_getType(resource.get())) {
    case URES_STRING: {
        const char16_t* text = checked(failure, ures_getString, resource.get(), &length);
        return to_utf8({text, static_cast<size_t>(length)});
    }
    case URES_BINARY: {
        const uint8_t* bytes = checked(failure, ures_getBinary, resource.get(), &length);
        return String::make({reinterpret_cast<const char*>(bytes), static_cast<size_t>(length)});
    }
    case URES_INT: return checked(failure, ures_getInt, resource.get());
    case URES_INT_VECTOR: {
        const int32_t* numbers = checked(failure, ures_getIntVector, resource.get(), &length);
        ArrayRc list;
        for (const int32_t number : std::span(numbers, length)) list.append(number);
        return list;
    }
    default:
        Rc<Object> child = instantiate(builtin_class<"ResourceBundle">());
        child->native<Bundle>().handle = std::move(resource);
        return child;
    }
}

Owned find(Bundle& self, Value key, bool falls_back) {
    UErrorCode status = U_ZERO_ERROR;
    Pointer found(key.is_int()
                      ? ures_getByIndex(self.handle.get(), static_cast<int32_t>(key.as_int()), nullptr, &status)
                      : ures_getByKey(self.handle.get(), key.as_string()->data(), nullptr, &status));
    const auto shown_key = [&] { return fmt::format("{0}{1}{0}", key.is_int() ? "" : "'", to_string(key)->view()); };
    if (U_FAILURE(status)) fail(status, "Cannot load resource element " + shown_key());
    if (!falls_back && is_substitute(status)) {
        fail(status, fmt::format("Cannot load element {} without fallback from to {}", shown_key(),
                                 checked("", ures_getLocaleByType, self.get(), ULOC_ACTUAL_LOCALE)));
    }
    last_error().code = self.error.code = status;
    return value_of(std::move(found));
}

Owned get(Bundle& self, Value key, bool falls_back) {
    if (key.is_int() && !std::in_range<int32_t>(key.as_int()))
        throw_argument_error(argument_number(1), "index must be between {} and {}", INT32_MIN, INT32_MAX);
    if (key.is_string() && key.as_string()->size() == 0) throw_argument_error(argument_number(1), "must not be empty");
    return find(self, key, falls_back);
}

int64_t count(Bundle& self) { return ures_getSize(self.get()); }

ArrayRc locales(Path package) {
    return list_of(
        checked("Cannot fetch locales list", ures_openAvailableLocales, package.empty() ? nullptr : package.c_str()));
}

[[noreturn]] void refuse_element(Object* object) {
    throw_error("Cannot use object of type {} as array", object->klass->display_name());
}

Owned read_element(Object* object, Value key, Access) {
    if (key.is_undef()) throw_error("Cannot apply [] to ResourceBundle object");
    if (!key.is_int() && !key.is_string())
        throw_type_error("Cannot access offset of type {} on {}", type_name(key), object->klass->display_name());
    if (key.is_int() && !std::in_range<int32_t>(key.as_int()))
        throw_value_error("Index must be between {} and {}", INT32_MIN, INT32_MAX);
    if (key.is_string() && key.as_string()->size() == 0) throw_value_error("Offset must not be empty");
    return guarded<find>(object, key, true);
}

class Children final : public ObjectIterator {
public:
    explicit Children(Object* bundle) : bundle_(bundle) {}

    void rewind() override { index_ = 0; }
    bool valid() override { return bundle_ && index_ < ures_getSize(parent()); }
    Owned current() override { return valid() ? guarded<find>(bundle_, index_, true) : Owned(); }
    Owned key() override {
        if (!valid() || ures_getType(parent()) != URES_TABLE) return index_;
        UErrorCode status = U_ZERO_ERROR;
        const Pointer child(ures_getByIndex(parent(), index_, nullptr, &status));
        const char* name = ures_getKey(child.get());
        return name ? String::make(name) : Owned(index_);
    }
    void next() override { ++index_; }
    void visit_values(ValueVisitor visitor) override { visitor(bundle_); }

private:
    UResourceBundle* parent() const { return bundle_->native<Bundle>().handle.get(); }

    Rc<Object> bundle_;
    int32_t index_ = 0;
};

Rc<Object> get_iterator(Object* bundle) { return make_internal_iterator(std::make_unique<Children>(bundle)); }

constexpr Forms operations[] = {
    only_method<construct>("__construct(?string $locale, ?string $bundle, bool $fallback = true)"),
    both<Factory<"ResourceBundle", construct>::create, "create",
         "resourcebundle_create(?string $locale, ?string $bundle, bool $fallback = true): ?ResourceBundle">,
    both<get, "get",
         "resourcebundle_get(ResourceBundle $bundle, string|int $index, bool $fallback = true): "
         "ResourceBundle|array|string|int|null">,
    both<count, "count", "resourcebundle_count(ResourceBundle $bundle): int">,
    both<locales, "getLocales", "resourcebundle_locales(string $bundle): array|false">,
    both<error_code<Bundle>, "getErrorCode", "resourcebundle_get_error_code(ResourceBundle $bundle): int">,
    both<error_message<Bundle>, "getErrorMessage", "resourcebundle_get_error_message(ResourceBundle $bundle): string">,
    {method<get_iterator>("getIterator(): Iterator")},
};
constexpr Overloads handlers(handlers_for<Bundle>(), {}, {},
                             {.read = read_element,
                              .write = [](Object* object, Value, Value) { refuse_element(object); },
                              .has = [](Object* object, Value, bool) -> bool { refuse_element(object); },
                              .unset = [](Object* object, Value) { refuse_element(object); }});
constexpr BuiltinClass classes[] = {
    intl_class<Bundle>("class ResourceBundle implements IteratorAggregate, Countable", handlers)
        .with(methods_of<operations>)};
ZOU_BUILTINS("intl", .functions = functions_of<operations>, .classes = classes);

} // namespace

} // namespace zou::intl
