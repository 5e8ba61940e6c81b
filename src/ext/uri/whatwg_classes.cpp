// The classes in Uri\WhatWg.
#include "ext/uri/whatwg.h"

namespace zou::uri::whatwg {

namespace {

constexpr BuiltinConstant fault_types[] = {
#define FAULT(name) constant(#name, nullptr),
#include "ext/uri/whatwg_faults.def"
#undef FAULT
};

Class* error_class() { return builtin_class<"Uri\\WhatWg\\UrlValidationError">(); }
Class* exception_class() { return builtin_class<"Uri\\WhatWg\\InvalidUrlException">(); }
Rc<Object> make(Parts parts) { return make_uri(builtin_class<"Uri\\WhatWg\\Url">(), std::move(parts)); }
const char* name_of(const Fault& fault) { return fault_types[static_cast<size_t>(fault.type)].name; }

void construct_error(Object* self, String* context, Object* type, bool is_failure) {
    write_property(self, "context"_s, context, error_class(), true);
    write_property(self, "type"_s, type, error_class(), true);
    write_property(self, "failure"_s, is_failure, error_class(), true);
}

/// The latest comes first.
ArrayRc errors_of(const Faults& faults) {
    ArrayRc errors;
    for (auto fault = faults.list.rbegin(); fault != faults.list.rend(); ++fault) {
        const Rc<Object> error = instantiate(error_class());
        const ClassConstant& type = resolve_class_constant(builtin_class<"Uri\\WhatWg\\UrlValidationErrorType">(),
                                                           intern(name_of(*fault)), nullptr);
        construct_error(error, String::make(fault->context), type.cell->as_object(), fault->is_failure);
        errors.append(error);
    }
    return errors;
}

void construct_exception(Object* self, String* message, Array* errors, int64_t code, Object* previous) {
    call_method(self, builtin_class<"Exception">()->magic.constructor, message, code,
                previous ? Value(previous) : Value());
    bool are_errors = errors->is_list();
    for (const auto entry : *errors) are_errors &= instance_of(entry.value.deref(), error_class());
    if (!are_errors) throw_argument_error(2, "must be a list of Uri\\WhatWg\\UrlValidationError");
    write_property(self, "errors"_s, errors, exception_class(), true);
}

[[noreturn]] void refuse(std::string_view part, const Faults& faults) {
    std::string message = fmt::format("The specified {} is malformed", part);
    if (!faults.list.empty() && faults.list.back().is_failure)
        message += fmt::format(" ({})", name_of(faults.list.back()));
    const Rc<Object> exception = make_exception(exception_class(), message);
    write_property(exception, "errors"_s, errors_of(faults), exception_class(), true);
    throw_object(exception);
}

const Parts* parts_of(Object* url) { return url ? &url->native<Parts>() : nullptr; }

Parts read_or_throw(std::string_view text, Object* base, ByReference errors) {
    Faults faults;
    std::optional<Parts> parts = parse(text, parts_of(base), faults);
    if (!parts) refuse("URI", faults);
    if (errors) errors.assign(errors_of(faults));
    return std::move(*parts);
}

Rc<Object> parse_quietly(std::string_view text, Object* base, ByReference errors) {
    Faults faults;
    std::optional<Parts> parts = parse(text, parts_of(base), faults);
    if (errors) errors.assign(errors_of(faults));
    return parts ? make(std::move(*parts)) : nullptr;
}

void construct(Parts& self, std::string_view text, Object* base, ByReference errors) {
    initialize(self, read_or_throw(text, base, errors));
}
Rc<Object> resolve(Object* self, std::string_view text, ByReference errors) {
    return make(read_or_throw(text, self, errors));
}

template <auto member> Owned get(Parts& self) { return value_of(self.*member); }
Owned port(Parts& self) { return self.port_number(); }
Part unicode_host_of(const Parts& url) { return url.host && is_special(url) ? host_to_unicode(*url.host) : url.host; }
Owned unicode_host(Parts& self) { return value_of(unicode_host_of(self)); }
Rc<String> to_ascii(Parts& self) { return String::make(self.joined(self.host)); }
Rc<String> to_unicode(Parts& self) { return String::make(self.joined(unicode_host_of(self))); }

template <Setter set, StringLiteral name> Rc<Object> with(Parts& self, String* text) {
    Parts changed = self;
    if (Faults faults; !set(changed, text ? text->view() : "", faults)) refuse(name.bytes, faults);
    return make(std::move(changed));
}

Rc<Object> with_port(Parts& self, std::optional<int64_t> number) {
    return with<set_port, "port">(self, number ? String::from_int(*number) : nullptr);
}

bool equals(Parts& self, Object* other, Object* mode) {
    return for_comparison(self, mode).joined(self.host) ==
           for_comparison(*parts_of(other), mode).joined(parts_of(other)->host);
}

ArrayRc serialize(Parts& self) { return serialized_form(self.joined(self.host)); }
void unserialize(Parts& self, Array* data) {
    restore(self, data, [](std::string_view text) {
        Faults ignored;
        return parse(text, nullptr, ignored);
    });
}

constexpr BuiltinFunction methods[] = {
    function<parse_quietly>("static parse(string $uri, ?Uri\\WhatWg\\Url $baseUrl = null, &$errors = null): ?static"),
    method<construct>("__construct(string $uri, ?Uri\\WhatWg\\Url $baseUrl = null, &$softErrors = null)"),
    method<get<&Parts::scheme>>("getScheme(): string"),
    method<with<set_scheme, "scheme">>("withScheme(string $scheme): static"),
    method<get<&Parts::username>>("getUsername(): ?string"),
    method<with<set_username, "username">>("withUsername(?string $username): static"),
    method<get<&Parts::password>>("getPassword(): ?string"),
    method<with<set_password, "password">>("withPassword(#[SensitiveParameter] ?string $password): static"),
    method<get<&Parts::host>>("getAsciiHost(): ?string"),
    method<unicode_host>("getUnicodeHost(): ?string"),
    method<with<set_host, "host">>("withHost(?string $host): static"),
    method<port>("getPort(): ?int"),
    method<with_port>("withPort(?int $port): static"),
    method<get<&Parts::path>>("getPath(): string"),
    method<with<set_path, "path">>("withPath(string $path): static"),
    method<get<&Parts::query>>("getQuery(): ?string"),
    method<with<set_query, "query string">>("withQuery(?string $query): static"),
    method<get<&Parts::fragment>>("getFragment(): ?string"),
    method<with<set_fragment, "fragment">>("withFragment(?string $fragment): static"),
    method<equals>("equals(Uri\\WhatWg\\Url $url, Uri\\UriComparisonMode $comparisonMode = "
                   "Uri\\UriComparisonMode::ExcludeFragment): bool"),
    method<to_ascii>("toAsciiString(): string"),
    method<to_unicode>("toUnicodeString(): string"),
    method<resolve>("resolve(string $uri, &$softErrors = null): static"),
    method<serialize>("__serialize(): array"),
    method<unserialize>("__unserialize(array $data): void"),
    method<describe>("__debugInfo(): array"),
};
constexpr BuiltinFunction exception_methods[] = {
    method<construct_exception>(
        "__construct(string $message = \"\", array $errors = [], int $code = 0, ?Throwable $previous = null)"),
};
constexpr const char* exception_properties[] = {"readonly array $errors"};
constexpr BuiltinFunction error_methods[] = {
    method<construct_error>("__construct(string $context, Uri\\WhatWg\\UrlValidationErrorType $type, bool $failure)"),
};
constexpr const char* error_properties[] = {
    "readonly string $context", "readonly Uri\\WhatWg\\UrlValidationErrorType $type", "readonly bool $failure"};
constexpr BuiltinClass classes[] = {
    class_with_state<Parts>("final readonly class Uri\\WhatWg\\Url")
        .with(methods)
        .with(modifier::forbids_dynamic_properties),
    BuiltinClass("class Uri\\WhatWg\\InvalidUrlException extends Uri\\InvalidUriException")
        .with(exception_methods)
        .with(exception_properties),
    BuiltinClass("final readonly class Uri\\WhatWg\\UrlValidationError")
        .with(error_methods)
        .with(error_properties)
        .with(modifier::forbids_dynamic_properties),
    BuiltinClass("enum Uri\\WhatWg\\UrlValidationErrorType").with_cases(fault_types),
};
ZOU_BUILTINS("uri", .classes = classes);

} // namespace

} // namespace zou::uri::whatwg
