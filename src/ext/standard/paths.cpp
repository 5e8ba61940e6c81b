// Taking paths apart, without asking the file system.
#include "ext/standard/paths.h"

#include "ext/standard/text.h"
#include "runtime/builtin.h"

#include <fnmatch.h>

#include <climits>

namespace zou {

namespace {

std::string_view without_final_slashes(std::string_view path) { return path.substr(0, path.find_last_not_of('/') + 1); }

ZOU_INLINE std::string_view directory_name(std::string_view path) {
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
    size_t end = without_final_slashes(path).size();
    for (; levels > 1; --levels) {
        size_t parent = end;
        while (parent > 0 && path[parent - 1] != '/') --parent;
        while (parent > 0 && path[parent - 1] == '/') --parent;
        if (parent == 0) break;
        path = {path.data(), end = parent};
    }
    return String::make(directory_name(path));
}

Owned pathinfo(std::string_view path, int64_t parts) {
    const std::string_view name = base_name(path);
    const size_t dot = name.rfind('.');
    ArrayRc info = parts == 15 ? ArrayRc::map(4) : ArrayRc();
    Rc<String> first;
    const auto add = [&](String* key, std::string_view text) {
        if (parts == 15) info.add(Key::verbatim(key)) = String::make(text).leak();
        if (parts != 15 && !first) first = String::make(text);
    };
    if ((parts & 1) && !path.empty()) add("dirname"_s, directory_name(path));
    if (parts & 2) add("basename"_s, name);
    if ((parts & 4) && dot != not_found) add("extension"_s, name.substr(dot + 1));
    if (parts & 8) add("filename"_s, name.substr(0, dot));
    return parts == 15 ? Owned(std::move(info)) : first ? Owned(std::move(first)) : Owned(String::empty());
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
