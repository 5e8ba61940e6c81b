// The built-ins that tell how the command was configured.
#include "runtime/builtin.h"
#include "runtime/settings.h"

namespace zou::sapi {

namespace {

Rc<String> loaded_ini_file() {
    const std::optional<std::string_view> path = configured_value("cfg_file_path");
    return path ? String::make(*path) : nullptr;
}

/// No folder is scanned for more.
Rc<String> scanned_ini_files() { return nullptr; }

constexpr BuiltinFunction functions[] = {
    function<loaded_ini_file>("php_ini_loaded_file(): string|false"),
    function<scanned_ini_files>("php_ini_scanned_files(): string|false"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou::sapi
