// The opcache_* functions. They reach the files that a server remembers, and otherwise answer as when OPcache is off.
#include "ext/standard/records.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/real_paths.h"
#include "runtime/settings.h"
#include "vm/known_files.h"

namespace zou {

namespace {

constexpr std::string_view extension = "Zend OPcache";

bool opcache_reset() { return remembers_files() && (doubt_known_files(), true); }
bool opcache_get_status(bool) { return false; }
bool opcache_invalidate(std::string_view, bool) { return opcache_reset(); }

bool is_cached(std::string_view path) {
    const RealPath* real = find_real_path(path);
    return real && is_known_file(real->path);
}

bool is_in_file_cache(std::string_view) { return false; }
void opcache_jit_blacklist(Object*) {}

bool opcache_compile_file(std::string_view) {
    notice("Zend OPcache has not been properly started, can't compile file");
    return false;
}

Owned typed_setting(std::string_view full_name) {
    const std::string word = fmt::format(" {} ", full_name.substr(full_name.find('.') + 1));
    const auto is_among = [&word](std::string_view words) { return words.find(word) != words.npos; };
    const Rc<String> text = String::make(setting_text(full_name));
    if (is_among(
            " enable enable_cli use_cwd validate_timestamps validate_permission validate_root dups_fix "
            "revalidate_path protect_memory save_comments record_warnings enable_file_override file_cache_read_only "
            "file_cache_only file_cache_consistency_checks huge_code_pages "))
        return setting_flag(full_name);
    if (is_among(" preferred_memory_model blacklist_filename error_log lockfile_path file_cache restrict_api preload "
                 "preload_user jit "))
        return text;
    if (is_among(" max_wasted_percentage ")) return to_float(text) / 100;
    if (is_among(" jit_prof_threshold ")) return to_float(text);
    return setting_number(full_name) << (is_among(" memory_consumption ") ? 20 : 0);
}

ArrayRc opcache_get_configuration() {
    ArrayRc directives;
    for_each_setting([&](const SettingState& setting) {
        if (setting.extension == extension) directives.set(intern(setting.name), typed_setting(setting.name));
    });
    const ArrayRc version =
        record_of({{"version", find_constant("PHP_VERSION")->value}, {"opcache_product_name", intern(extension)}});
    return record_of({{"directives", directives}, {"version", version}, {"blacklist", ArrayRc()}});
}

constexpr BuiltinFunction functions[] = {
    function<opcache_reset>("opcache_reset(): bool"),
    function<opcache_get_status>("opcache_get_status(bool $include_scripts = true): array|false"),
    function<opcache_compile_file>("opcache_compile_file(string $filename): bool"),
    function<opcache_invalidate>("opcache_invalidate(string $filename, bool $force = false): bool"),
    function<opcache_jit_blacklist>("opcache_jit_blacklist(Closure $closure): void"),
    function<opcache_get_configuration>("opcache_get_configuration(): array|false"),
    function<is_cached>("opcache_is_script_cached(string $filename): bool"),
    function<is_in_file_cache>("opcache_is_script_cached_in_file_cache(string $filename): bool"),
};
ZOU_BUILTINS(extension.data(), .functions = functions);

} // namespace

} // namespace zou
