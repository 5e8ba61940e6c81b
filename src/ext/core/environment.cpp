// What the engine has loaded: functions, extensions, files and resources.
#include "ext/core/extensions.h"
#include "ext/standard/information.h"
#include "runtime/builtin.h"
#include "runtime/builtin_registry.h"
#include "runtime/name_lookup.h"
#include "runtime/resources.h"

namespace zou {

namespace {

String* zend_version() { return "4.5.9"_s; }

bool function_exists(String* name) { return function_named(name) != nullptr; }

ArrayRc builtin_function_names(FunctionRef<bool(const char* extension)> is_wanted) {
    ArrayRc names;
    for (const BuiltinTables& tables : builtin_tables()) {
        if (!is_wanted(tables.extension)) continue;
        for (const BuiltinFunction& function : tables.functions) {
            if (!is_disabled_function(function.name())) names.append(String::make(function.name()));
        }
    }
    return names;
}

ArrayRc get_defined_functions(bool) {
    if (passed_argument_count() > 0) function_deprecated("The $exclude_disabled parameter has no effect since PHP 8.0");
    ArrayRc user, all;
    for_each_user_function(
        [&](const Function* function) { user.append(String::make(to_lower(function->name->view()))); });
    all.set("internal"_s, builtin_function_names([](const char*) { return true; }));
    all.set("user"_s, std::move(user));
    return all;
}

bool extension_loaded(std::string_view name) {
    [[clang::no_destroy]] static const std::vector<std::string_view> names = extension_names();
    for (const std::string_view known : names)
        if (known.size() == name.size() && equals_ignoring_case(known, name)) return true;
    return false;
}

ArrayRc get_loaded_extensions(bool wants_zend_extensions) {
    return wants_zend_extensions ? ArrayRc::list_of({{intern(zend_extension_name)}}) : loaded_extensions();
}

Owned get_extension_funcs(std::string_view name) {
    if (equals_ignoring_case(name, "zend")) name = "Core";
    ArrayRc names =
        builtin_function_names([name](const char* extension) { return equals_ignoring_case(extension, name); });
    return names->is_empty() ? Owned(false) : Owned(std::move(names));
}

std::string_view type_of(const Resource* resource) { return resource->data ? resource->data->type_name() : "Unknown"; }

Rc<String> get_resource_type(Resource* resource) { return String::make(type_of(resource)); }
int64_t get_resource_id(Resource* resource) { return resource->id; }

ArrayRc get_resources(String* type) {
    find_constant("STDIN"); // The standard streams are made on first use.
    ArrayRc found;
    for_each_resource([&](Resource* resource) {
        if (!type || type->view() == type_of(resource)) found.set(resource->id, resource);
    });
    return found;
}

constexpr BuiltinFunction functions[] = {
    function<zend_version>("zend_version(): string"),
    function<function_exists>("function_exists(string $function): bool").repeatable(),
    function<get_defined_functions>("get_defined_functions(bool $exclude_disabled = true): array"),
    function<included_files>("get_included_files(): array"),
    alias("get_required_files", "get_included_files"),
    function<extension_loaded>("extension_loaded(string $extension): bool").repeatable(),
    function<get_loaded_extensions>("get_loaded_extensions(bool $zend_extensions = false): array"),
    function<get_extension_funcs>("get_extension_funcs(string $extension): array|false"),
    function<get_resource_type>("get_resource_type($resource): string"),
    function<get_resource_id>("get_resource_id($resource): int"),
    function<get_resources>("get_resources(?string $type = null): array"),
};

ZOU_BUILTINS("Core", .functions = functions);

} // namespace

ArrayRc loaded_extensions() {
    ArrayRc seen, names;
    seen.set("Core"_s, true);
    for (const BuiltinTables& tables : builtin_tables()) seen.set(intern(tables.extension), true);
    for (const auto [name, unused] : *seen) names.append(name.to_value());
    return names;
}

} // namespace zou
