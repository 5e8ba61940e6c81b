// What a script can ask about the engine that runs it.
#include "ext/standard/ini_files.h"
#include "runtime/builtin.h"
#include "runtime/builtin_registry.h"
#include "runtime/settings.h"

namespace zou {

[[clang::no_destroy]] ScannedIni scanned_ini;

namespace {

Owned php_sapi_name() { return find_constant("PHP_SAPI")->value; }

/// The extensions are part of the engine, and have its version.
Owned phpversion(String* extension) {
    for (const BuiltinTables& tables : builtin_tables()) {
        if (!extension || equals_ignoring_case(tables.extension, extension->view()))
            return find_constant("PHP_VERSION")->value;
    }
    return false;
}

Rc<String> php_ini_loaded_file() {
    const std::optional<std::string_view> path = configured_value("cfg_file_path");
    return path ? String::make(*path) : nullptr;
}

Rc<String> php_ini_scanned_files() { return scanned_ini.files.empty() ? nullptr : String::make(scanned_ini.files); }

/// Extensions built for PHP's own engine cannot run in this one.
bool load_extension(Path filename) {
    constexpr size_t longest_path = 4096;
    if (!setting_flag("enable_dl")) {
        function_warning("Dynamically loaded extensions aren't enabled");
    } else if (filename.size() >= longest_path) {
        function_warning("Filename exceeds the maximum allowed length of {} characters", longest_path);
    } else if (filename.find('/') != filename.npos) {
        function_warning("Temporary module name should contain only filename");
    } else {
        function_warning("Unable to load dynamic library '{}' (zou has its extensions built in)", filename.c_str());
    }
    return false;
}

constexpr BuiltinFunction functions[] = {
    function<load_extension>("dl(string $extension_filename): bool"),
    function<php_sapi_name>("php_sapi_name(): string|false"),
    function<phpversion>("phpversion(?string $extension = null): string|false"),
    function<php_ini_loaded_file>("php_ini_loaded_file(): string|false"),
    function<php_ini_scanned_files>("php_ini_scanned_files(): string|false"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
