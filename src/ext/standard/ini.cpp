// Reading and changing settings.
#include "runtime/builtin.h"
#include "runtime/builtin_registry.h"
#include "runtime/conversions.h"
#include "runtime/setting_strings.h"
#include "runtime/settings.h"

namespace zou {

namespace {

Owned text_or_null(std::optional<std::string_view> text) { return text ? Owned(String::make(*text)) : Owned(); }

Rc<String> ini_set(String* name, Value value) {
    if (value.tag > Tag::String) throw_argument_as("TypeError", 2, "must be of type string|int|float|bool|null");
    return exchange_setting(name, value.is_string() ? Rc(value.as_string()) : to_string(value));
}

Owned ini_get_all(String* extension, bool with_details) {
    bool is_known = !extension;
    for (const BuiltinTables& tables : builtin_tables())
        is_known = is_known || to_lower(tables.extension) == extension->view();
    if (!is_known) {
        function_warning("Extension \"{}\" cannot be found", extension->view());
        return false;
    }
    ArrayRc all;
    for_each_setting([&](const SettingState& setting) {
        if (extension && extension->view() != "core" && setting.extension != extension->view()) return;
        ArrayRc details;
        details.set("global_value"_s, text_or_null(setting.initial_value));
        details.set("local_value"_s, text_or_null(setting.value));
        details.set("access"_s, setting.access);
        all.set(String::make(setting.name), with_details ? Owned(details) : text_or_null(setting.value));
    });
    return all;
}

int64_t ini_parse_quantity(std::string_view shorthand) {
    std::string problem;
    const int64_t quantity = parse_quantity(shorthand, problem);
    if (!problem.empty()) warning("{}", problem);
    return quantity;
}

Rc<String> get_cfg_var(std::string_view name) {
    const std::optional<std::string_view> value = configured_value(name);
    return value ? String::make(*value) : nullptr;
}

String* get_include_path() { return setting_string("include_path"_s); }
Rc<String> set_include_path(Path path) { return exchange_setting("include_path"_s, String::make(path)); }

int64_t ignore_user_abort(std::optional<bool> enable) {
    const bool old = setting_flag("ignore_user_abort");
    if (enable) change_setting("ignore_user_abort", *enable ? "1" : "0");
    return old;
}

constexpr BuiltinFunction functions[] = {
    function<setting_string>("ini_get(string $option): string|false").repeatable(),
    function<ini_set>("ini_set(string $option, #[Unchecked] string|int|float|bool|null $value): string|false"),
    alias("ini_alter", "ini_set"),
    function<restore_setting>("ini_restore(string $option): void"),
    function<ini_get_all>("ini_get_all(?string $extension = null, bool $details = true): array|false"),
    function<ini_parse_quantity>("ini_parse_quantity(string $shorthand): int"),
    function<get_cfg_var>("get_cfg_var(string $option): array|string|false"),
    function<get_include_path>("get_include_path(): string|false"),
    function<set_include_path>("set_include_path(string $include_path): string|false"),
    function<ignore_user_abort>("ignore_user_abort(?bool $enable = null): int"),
};
constexpr BuiltinConstant constants[] = {
    constant("INI_USER", 1),
    constant("INI_PERDIR", 2),
    constant("INI_SYSTEM", 4),
    constant("INI_ALL", 7),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
