// Uri\Rfc3986\Uri
#include "ext/uri/rfc3986.h"

#include <charconv>

namespace zou::uri::rfc3986 {

namespace {

Class* uri_class() { return builtin_class<"Uri\\Rfc3986\\Uri">(); }
Rc<Object> make(Parts parts) { return make_uri(uri_class(), std::move(parts)); }

[[noreturn]] void refuse(std::string_view message) { throw_new("Uri\\InvalidUriException", message); }

/// Empty, with the reason in `fault`, if the text is no URI.
std::optional<Parts> read(std::string_view text, Object* base, const char*& fault) {
    std::optional<Parts> parts = parse(text);
    const std::string port = parts ? parts->port.value_or("") : "";
    int64_t number = 0;
    fault = !parts                                  ? "The specified URI is malformed"
            : base && !base->native<Parts>().scheme ? "The specified base URI must be absolute"
            : std::from_chars(port.data(), port.data() + port.size(), number).ec == std::errc::result_out_of_range
                ? "The port is out of range"
                : nullptr;
    if (fault) return {};
    return base ? resolve(base->native<Parts>(), std::move(*parts)) : parts;
}

std::optional<Parts> try_read(std::string_view text, Object* base) {
    const char* fault = nullptr;
    return read(text, base, fault);
}

Parts read_or_throw(std::string_view text, Object* base) {
    const char* fault = nullptr;
    std::optional<Parts> parts = read(text, base, fault);
    if (!parts) refuse(fault);
    return std::move(*parts);
}

Rc<Object> parse_quietly(std::string_view text, Object* base) {
    std::optional<Parts> parts = try_read(text, base);
    return parts ? make(std::move(*parts)) : nullptr;
}

void construct(Parts& self, std::string_view text, Object* base) { initialize(self, read_or_throw(text, base)); }
Rc<Object> resolve_against(Object* self, std::string_view text) { return make(read_or_throw(text, self)); }

template <auto member> Owned raw(Parts& self) { return value_of(self.*member); }
Owned raw_user_info(Parts& self) {
    return value_of(self.password ? *self.username + ':' + *self.password : self.username);
}
Owned raw_text(Parts& self) { return String::make(to_text(self)); }
Owned port(Parts& self) { return self.port_number(); }

template <Owned (*get)(Parts&)> Owned normal(Parts& self) {
    Parts normalized = normalize(self);
    return get(normalized);
}

void check(const String* text, bool (*is_valid)(std::string_view), const char* name) {
    if (text && !is_valid(text->view())) refuse(fmt::format("The specified {} is malformed", name));
}

Rc<Object> changed(Parts parts, FunctionRef<void(Parts&)> change) {
    change(parts);
    protect_path(parts);
    return make(std::move(parts));
}

template <Part Parts::* member, auto is_valid, StringLiteral name> Rc<Object> with(Parts& self, String* text) {
    check(text, is_valid, name.bytes);
    return changed(self, [&](Parts& parts) { parts.*member = part_of(text); });
}

Rc<Object> with_user_info(Parts& self, String* text) {
    if (text && !self.host) refuse("Cannot set a userinfo without having a host");
    check(text, is_user_info, "userinfo");
    return changed(self, [&](Parts& parts) {
        parts.username = parts.password = {};
        if (text) set_user_info(parts, text->view());
    });
}

Rc<Object> with_host(Parts& self, String* text) {
    if (!text && (self.username || self.port))
        refuse(fmt::format("Cannot remove the host from a URI that has a {}", self.username ? "userinfo" : "port"));
    check(text, is_host, "host");
    return changed(self, [&](Parts& parts) {
        parts.host = part_of(text);
        if (text && !parts.path.empty() && !parts.path.starts_with('/')) parts.path.insert(0, "/");
    });
}

Rc<Object> with_port(Parts& self, std::optional<int64_t> number) {
    if (number && !self.host) refuse("Cannot set a port without having a host");
    if (number < 0 && number) refuse("The specified port is malformed");
    return changed(self, [&](Parts& parts) { parts.port = number ? Part(std::to_string(*number)) : Part(); });
}

Rc<Object> with_path(Parts& self, String* text) {
    if (self.host) check(text, [](std::string_view path) { return path.empty() || path.starts_with('/'); }, "path");
    check(text, is_path, "path");
    return changed(self, [&](Parts& parts) { parts.path = text->view(); });
}

bool equals(Parts& self, Object* other, Object* mode) {
    const auto text_of = [mode](const Parts& parts) { return to_text(normalize(for_comparison(parts, mode))); };
    return text_of(self) == text_of(other->native<Parts>());
}

ArrayRc serialize(Parts& self) { return serialized_form(to_text(self)); }
void unserialize(Parts& self, Array* data) {
    restore(self, data, [](std::string_view text) { return try_read(text, nullptr); });
}

#define GETTERS(name, get, type) method<normal<get>>("get" name "(): " type), method<get>("getRaw" name "(): " type)
constexpr BuiltinFunction methods[] = {
    function<parse_quietly>("static parse(string $uri, ?Uri\\Rfc3986\\Uri $baseUrl = null): ?static"),
    method<construct>("__construct(string $uri, ?Uri\\Rfc3986\\Uri $baseUrl = null)"),
    GETTERS("Scheme", raw<&Parts::scheme>, "?string"),
    method<with<&Parts::scheme, is_scheme, "scheme">>("withScheme(?string $scheme): static"),
    GETTERS("UserInfo", raw_user_info, "?string"),
    method<with_user_info>("withUserInfo(#[SensitiveParameter] ?string $userinfo): static"),
    GETTERS("Username", raw<&Parts::username>, "?string"),
    GETTERS("Password", raw<&Parts::password>, "?string"),
    GETTERS("Host", raw<&Parts::host>, "?string"),
    method<with_host>("withHost(?string $host): static"),
    method<port>("getPort(): ?int"),
    method<with_port>("withPort(?int $port): static"),
    GETTERS("Path", raw<&Parts::path>, "string"),
    method<with_path>("withPath(string $path): static"),
    GETTERS("Query", raw<&Parts::query>, "?string"),
    method<with<&Parts::query, is_query, "query">>("withQuery(?string $query): static"),
    GETTERS("Fragment", raw<&Parts::fragment>, "?string"),
    method<with<&Parts::fragment, is_query, "fragment">>("withFragment(?string $fragment): static"),
    method<equals>("equals(Uri\\Rfc3986\\Uri $uri, Uri\\UriComparisonMode $comparisonMode = "
                   "Uri\\UriComparisonMode::ExcludeFragment): bool"),
    method<normal<raw_text>>("toString(): string"),
    method<raw_text>("toRawString(): string"),
    method<resolve_against>("resolve(string $uri): static"),
    method<serialize>("__serialize(): array"),
    method<unserialize>("__unserialize(array $data): void"),
    method<describe>("__debugInfo(): array"),
};
#undef GETTERS
constexpr BuiltinClass classes[] = {
    class_with_state<Parts>("final readonly class Uri\\Rfc3986\\Uri")
        .with(methods)
        .with(modifier::forbids_dynamic_properties),
};
ZOU_BUILTINS("uri", .classes = classes);

} // namespace

} // namespace zou::uri::rfc3986
