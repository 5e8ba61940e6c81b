// Taking paths apart, without asking the file system.
#include "ext/standard/paths.h"

#include "ext/standard/text.h"
#include "runtime/builtin.h"

#include <fnmatch.h>

#include <climits>

namespace zou {

namespace {

std::string_view without_final_slashes(std::string_view path) { return path.substr(0, path.find_last_not_of('/') + 1); }

std::string_view directory_name(std::string_view path) {
    if (path.empty()) return path;
    const std::string_view trimmed = without_final_slashes(path);
    const size_t slash = trimmed.rfind('/');
    if (slash == not_found) return trimmed.empty() ? "/" : ".";
    const std::string_view parent = without_final_slashes(trimmed.substr(0, slash));
    return parent.empty() ? "/" : parent;
}

Rc<String> basename_of(std::string_view path, std::string_view suffix) {
    std::string_view name = base_name(path);
    if (name.size() > suffix.size() && name.ends_with(suffix)) name.remove_suffix(suffix.size());
    return String::make(name);
}

Rc<String> dirname(std::string_view path, int64_t levels) {
    if (levels < 1) throw_argument_error(2, "must be greater than or equal to 1");
    for (; levels > 0 && directory_name(path) != path; --levels) path = directory_name(path);
    return String::make(path);
}

Owned pathinfo(std::string_view path, int64_t parts) {
    const std::string_view name = base_name(path);
    const size_t dot = name.rfind('.');
    ArrayRc info;
    if ((parts & 1) && !path.empty()) info.set("dirname"_s, String::make(directory_name(path)));
    if (parts & 2) info.set("basename"_s, String::make(name));
    if ((parts & 4) && dot != not_found) info.set("extension"_s, String::make(name.substr(dot + 1)));
    if (parts & 8) info.set("filename"_s, String::make(name.substr(0, dot)));
    if (parts == 15) return info;
    return info->is_empty() ? Value(String::empty()) : (*info->begin()).value;
}

bool matches_pattern(Path pattern, Path filename, int64_t flags) {
    if (filename.size() < PATH_MAX && pattern.size() < PATH_MAX) {
        return fnmatch(pattern.c_str(), filename.c_str(), static_cast<int>(flags)) == 0;
    }
    function_warning("{} exceeds the maximum allowed length of {} characters",
                     filename.size() < PATH_MAX ? "Pattern" : "Filename", PATH_MAX);
    return false;
}

constexpr BuiltinFunction functions[] = {
    function<basename_of>("basename(string $path, string $suffix = ''): string").pure(),
    function<dirname>("dirname(string $path, int $levels = 1): string").pure(),
    function<pathinfo>("pathinfo(string $path, int $flags = PATHINFO_ALL): array|string").pure(),
    function<matches_pattern>("fnmatch(string $pattern, string $filename, int $flags = 0): bool"),
};
constexpr BuiltinConstant constants[] = {
    constant("PATHINFO_DIRNAME", 1),      constant("PATHINFO_BASENAME", 2), constant("PATHINFO_EXTENSION", 4),
    constant("PATHINFO_FILENAME", 8),     constant("PATHINFO_ALL", 15),     constant("FNM_NOESCAPE", 2),
    constant("FNM_PATHNAME", 1),          constant("FNM_PERIOD", 4),        constant("FNM_CASEFOLD", 16),
    constant("DIRECTORY_SEPARATOR", "/"), constant("PATH_SEPARATOR", ":"),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

std::string_view base_name(std::string_view path) {
    path = without_final_slashes(path);
    return path.substr(path.rfind('/') + 1);
}

} // namespace zou
