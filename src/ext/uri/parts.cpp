#include "ext/uri/parts.h"

#include "ext/standard/object_views.h"
#include "ext/standard/records.h"

namespace zou::uri {

namespace {

constexpr BuiltinConstant modes[] = {constant("IncludeFragment", nullptr), constant("ExcludeFragment", nullptr)};
constexpr BuiltinClass classes[] = {
    BuiltinClass("enum Uri\\UriComparisonMode").with_cases(modes),
    BuiltinClass("class Uri\\UriException extends Exception"),
    BuiltinClass("class Uri\\UriError extends Error"),
    BuiltinClass("class Uri\\InvalidUriException extends Uri\\UriException"),
};
ZOU_BUILTINS("uri", .classes = classes);

} // namespace

std::string Parts::joined(const Part& shown_host) const {
    std::string text;
    const auto add = [&text](std::string_view before, const Part& part, std::string_view after = {}) {
        if (part) ((text += before) += *part) += after;
    };
    add("", scheme, ":");
    if (host) text += "//";
    add("", username);
    add(":", password);
    if (username || password) text += '@';
    add("", shown_host);
    add(":", port);
    // Else the path would be taken for an authority.
    if (!host && path.starts_with("//")) text += "/.";
    text += path;
    add("?", query);
    add("#", fragment);
    return text;
}

Owned Parts::port_number() const {
    return port && !port->empty() ? Owned(std::strtoll(port->c_str(), nullptr, 10)) : Owned();
}

Rc<Object> make_uri(Class* klass, Parts parts) {
    Rc<Object> object = instantiate(klass);
    initialize(object->native<Parts>(), std::move(parts));
    return object;
}

void initialize(Parts& self, Parts parts) {
    if (self.is_set)
        throw_error("Cannot modify readonly object of class {}", Object::of_native(self)->klass->name->view());
    self = std::move(parts);
    self.is_set = true;
}

Parts for_comparison(Parts parts, Object* mode) {
    if (!mode || enum_case_name(mode)->view() == "ExcludeFragment") parts.fragment.reset();
    return parts;
}

ArrayRc describe(Parts& self) {
    return record_of({{"scheme", value_of(self.scheme)},
                      {"username", value_of(self.username)},
                      {"password", value_of(self.password)},
                      {"host", value_of(self.host)},
                      {"port", self.port_number()},
                      {"path", String::make(self.path)},
                      {"query", value_of(self.query)},
                      {"fragment", value_of(self.fragment)}});
}

ArrayRc serialized_form(const std::string& text) {
    return ArrayRc::list_of({{record_of({{"uri", String::make(text)}}), Array::empty()}});
}

void restore(Parts& self, const Array* data, std::optional<Parts> (*parse)(std::string_view)) {
    const Value fields = data->get(0), members = data->get(1);
    const bool has_form = data->size() == 2 && fields.is_array() && fields.as_array()->size() == 1 &&
                          members.is_array() && members.as_array()->is_empty();
    const Value text = has_form ? fields.as_array()->get("uri"_s) : Value();
    std::optional<Parts> parts = text.is_string() ? parse(text.as_string()->view()) : std::nullopt;
    if (!parts)
        throw_as("Exception", "Invalid serialization data for {} object", Object::of_native(self)->klass->name->view());
    initialize(self, std::move(*parts));
}

} // namespace zou::uri
