// ReflectionZendExtension.
#include "ext/core/extensions.h"
#include "ext/reflection/reflectors.h"

namespace zou::reflection {

namespace {

struct Self {
    Required<String> name;
};

void construct(Self& self, std::string_view name) {
    if (name != zend_extension_name) fail("Zend Extension \"{}\" does not exist", name);
    self.name = intern(name);
    set_names(Object::of_native(self), self.name);
}

String* get_name(Self& self) { return self.name; }
Value get_version(Self& self) { return get_name(self), find_constant("PHP_VERSION")->value; }
/// The extension is zou's own, and names no author, site or copyright.
String* get_credit(Self& self) { return get_name(self), String::empty(); }

Rc<String> as_string(Self& self) {
    return String::make(
        fmt::format("Zend Extension [ {} {} ]\n", self.name->view(), get_version(self).as_string()->view()));
}

constexpr BuiltinFunction methods[] = {
    clone_method,
    method<construct>("__construct(string $name)"),
    method<as_string>("__toString(): string"),
    method<get_name>("getName(): tentative string"),
    method<get_version>("getVersion(): tentative string"),
    method<get_credit>("getAuthor(): tentative string"),
    method<get_credit>("getURL(): tentative string"),
    method<get_credit>("getCopyright(): tentative string"),
};
constexpr BuiltinClass classes[] = {
    reflector_class<Self>("class ReflectionZendExtension implements Stringable, Reflector")
        .with(methods)
        .with(name_property),
};
ZOU_BUILTINS("Reflection", .classes = classes);

} // namespace

} // namespace zou::reflection
