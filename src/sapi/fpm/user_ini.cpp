#include "sapi/fpm/user_ini.h"

#include "runtime/include_path.h"
#include "runtime/setting_overrides.h"
#include "runtime/settings.h"
#include "sapi/configuration.h"

#include <ctime>
#include <map>

namespace zou::sapi::fpm {

namespace {

struct Folder {
    IniEntries entries;
    int64_t expiry = 0;
};

const IniEntries& entries_in(std::string_view path) {
    [[clang::no_destroy]] static std::map<std::string, Folder, std::less<>> folders;
    const auto known = folders.find(path);
    Folder& folder = known != folders.end() ? known->second : folders[std::string(path)];
    if (const int64_t now = time(nullptr); now >= folder.expiry) {
        const std::string file = std::string(path).append("/").append(setting_text("user_ini.filename"));
        folder = {entries_of_ini(read_file(file).value_or(""), file), now + setting_number("user_ini.cache_ttl")};
    }
    return folder.entries;
}

void override_all(const IniEntries& entries, Authority authority) {
    for (const auto& [name, value] : entries) override_setting(name, value, authority);
}

} // namespace

void apply_request_settings(const Exchange& exchange, std::string_view script) {
    if (const std::string* text = exchange.find_variable("PHP_VALUE"))
        override_all(entries_of_ini(*text, "Unknown"), Authority::Pool);
    if (const std::string* text = exchange.find_variable("PHP_ADMIN_VALUE"))
        override_all(entries_of_ini(*text, "Unknown"), Authority::Administrator);
    if (setting_text("user_ini.filename").empty() || !script.starts_with('/')) return;

    // Each folder from the document root down to the script's has its say.
    std::string_view root = exchange.variable("DOCUMENT_ROOT");
    if (root.ends_with('/')) root.remove_suffix(1);
    const bool is_below_root = !root.empty() && script.starts_with(root) && script.substr(root.size()).starts_with('/');
    for (size_t end = is_below_root ? root.size() : script.rfind('/'); end != script.npos;
         end = script.find('/', end + 1))
        override_all(entries_in(script.substr(0, end)), Authority::Directory);
}

} // namespace zou::sapi::fpm
