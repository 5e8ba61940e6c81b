// The SPL's functions for autoloading, and about classes and objects.
#include "ext/core/callable_values.h"
#include "runtime/autoload.h"
#include "runtime/builtin.h"
#include "runtime/callables.h"
#include "runtime/conversions.h"
#include "runtime/include_path.h"

#include <algorithm>

namespace zou {

namespace {

struct AutoloadExtensions {
    std::string list = ".inc,.php";
};
constexpr RequestLocal<AutoloadExtensions> extensions;

void spl_autoload(std::string_view name, String* given_extensions) {
    std::string stem = to_lower(name);
    std::replace(stem.begin(), stem.end(), '\\', '/');
    const std::string list = given_extensions ? std::string(given_extensions->view()) : extensions->list;
    for (size_t start = 0; start < list.size() && !find_class(name);) {
        const size_t end = std::min(list.find(',', start), list.size());
        const std::string path = stem + list.substr(start, end - start);
        if (resolve_include_path(path)) include_file(String::make(path), true);
        start = end + 1;
    }
}

Rc<String> spl_autoload_extensions(String* list) {
    if (list) extensions->list = list->view();
    return String::make(extensions->list);
}

void spl_autoload_call(String* name) { run_autoloaders(name); }

std::vector<Callable>::iterator find_autoloader(const Callable& wanted) {
    return std::find_if(autoloaders().begin(), autoloaders().end(), [&](const Callable& loader) {
        return is_same_callable(loader, wanted) &&
               (!wanted.holder.is_object() || loader.holder.bits == wanted.holder.bits);
    });
}

bool is_autoload_call(const Callable& callback) {
    return callback && callback.function->builtin && !callback.function->scope &&
           callback.function->name == "spl_autoload_call"_s;
}

bool spl_autoload_register(const Callable& given, bool throws, bool prepends) {
    if (!throws) function_notice("Argument #2 ($do_throw) has been ignored, spl_autoload_register() will always throw");
    if (is_autoload_call(given)) throw_argument_error(1, "must not be the spl_autoload_call function");
    const Callable callback = given ? given : Callable{find_builtin_function("spl_autoload")};
    std::vector<Callable>& loaders = autoloaders();
    if (find_autoloader(callback) == loaders.end())
        loaders.insert(prepends ? loaders.begin() : loaders.end(), callback);
    return true;
}

bool spl_autoload_unregister(const Callable& callback) {
    if (is_autoload_call(callback)) {
        function_deprecated(
            "Using spl_autoload_call() as a callback for spl_autoload_unregister() is deprecated, to remove all "
            "registered autoloaders, call spl_autoload_unregister() for all values returned from "
            "spl_autoload_functions()");
        const std::vector<Callable> dropped = std::exchange(autoloaders(), {});
        return true;
    }
    const auto loader = find_autoloader(callback);
    if (loader == autoloaders().end()) return false;
    const Callable dropped = std::move(*loader);
    autoloaders().erase(loader);
    return true;
}

ArrayRc spl_autoload_functions() {
    ArrayRc list;
    for (const Callable& loader : autoloaders()) list.append(callable_to_value(loader));
    return list;
}

using Relatives = std::span<Class*>;

Relatives interfaces_of(const Class* klass) { return klass->interfaces; }
Relatives traits_of(const Class* klass) { return klass->traits; }
Relatives parents_of(const Class* klass) { return {klass->ancestors, klass->depth}; }

template <Relatives (*relatives_of)(const Class*)> Owned list_relatives(Value object_or_class, bool autoloads) {
    if (!object_or_class.is_object() && !object_or_class.is_string()) {
        throw_argument_type_error(1, "object|string", object_or_class);
    }
    const Class* klass = object_or_class.is_object() ? object_or_class.as_object()->klass.get() : nullptr;
    if (!klass) {
        const std::string_view name = object_or_class.as_string()->view();
        klass = autoloads ? find_or_autoload_class(name) : find_class(name);
        if (!klass)
            return function_warning("Class {} does not exist{}", name, autoloads ? " and could not be loaded" : ""),
                   false;
    }
    const Relatives relatives = relatives_of(klass);
    ArrayRc names;
    for (size_t i = 0; i < relatives.size(); ++i) {
        String* name = relatives[relatives_of == parents_of ? relatives.size() - 1 - i : i]->name;
        names.set(name, name);
    }
    return names;
}

int64_t spl_object_id(Object* object) { return object->id; }

Rc<String> spl_object_hash(Object* object) {
    Rc<String> hash = String::allocate(32);
    std::memset(hash->mutable_data(), '0', 32);
    char* digit = hash->mutable_data() + 16;
    for (uint32_t id = object->id; id; id /= 16) *--digit = "0123456789abcdef"[id % 16];
    return hash;
}

constexpr BuiltinFunction functions[] = {
    function<list_relatives<interfaces_of>>("class_implements($object_or_class, bool $autoload = true): array|false"),
    function<list_relatives<parents_of>>("class_parents($object_or_class, bool $autoload = true): array|false"),
    function<list_relatives<traits_of>>("class_uses($object_or_class, bool $autoload = true): array|false"),
    function<spl_autoload>("spl_autoload(string $class, ?string $file_extensions = null): void"),
    function<spl_autoload_call>("spl_autoload_call(string $class): void"),
    function<spl_autoload_extensions>("spl_autoload_extensions(?string $file_extensions = null): string"),
    function<spl_autoload_functions>("spl_autoload_functions(): array"),
    function<spl_autoload_register>(
        "spl_autoload_register(?callable $callback = null, bool $throw = true, bool $prepend = false): bool"),
    function<spl_autoload_unregister>("spl_autoload_unregister(callable $callback): bool"),
    function<spl_object_hash>("spl_object_hash(object $object): string").repeatable(),
    function<spl_object_id>("spl_object_id(object $object): int").repeatable(),
};

ZOU_BUILTINS("SPL", .functions = functions);

} // namespace

} // namespace zou
