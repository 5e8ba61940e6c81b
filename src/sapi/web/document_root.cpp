#include "sapi/web/document_root.h"

#include "base/ascii.h"

#include <climits>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <unordered_map>

namespace zou::sapi {

namespace {

namespace fs = std::filesystem;

std::string decoded(std::string_view text) {
    std::string bytes;
    for (size_t i = 0; i < text.size(); ++i) {
        const bool is_escape =
            text[i] == '%' && i + 2 < text.size() && digit_value(text[i + 1]) < 16 && digit_value(text[i + 2]) < 16;
        bytes += is_escape ? static_cast<char>(digit_value(text[i + 1]) * 16 + digit_value(text[i + 2])) : text[i];
        if (is_escape) i += 2;
    }
    return bytes;
}

fs::file_status status_of(const std::string& path) {
    std::error_code ignored;
    return fs::status(path, ignored);
}

std::string extension_of(std::string_view file) {
    const size_t dot = file.find_last_of("./");
    return dot != file.npos && file[dot] == '.' ? to_lower(file.substr(dot + 1)) : "";
}

} // namespace

bool Document::is_script() const { return extension_of(file) == "php"; }

Document find_document(const std::string& root, std::string_view encoded_path) {
    const std::string wanted = decoded(encoded_path);
    const std::string path =
        fs::path("/" + wanted.substr(std::min(wanted.find_first_not_of('/'), wanted.size()))).lexically_normal();
    if (path.find('\0') != path.npos || path.size() > PATH_MAX) return {"/"};
    std::string name = path;
    while (!name.empty() && !exists(status_of(root + name))) name.erase(name.rfind('/'));
    const std::string path_info = path.substr(name.size());
    if (is_regular_file(status_of(root + name))) return {name, root + name, path_info};
    for (const char* index : {"index.php", "index.html"}) {
        const std::string inside = name + (name.ends_with('/') ? "" : "/") + index;
        if (is_regular_file(status_of(root + inside))) return {inside, root + inside, path_info};
    }
    return {path};
}

std::string media_type_of(std::string_view file) {
    static const auto types = [] {
        std::unordered_map<std::string, std::string> by_extension;
        std::ifstream table("/etc/mime.types");
        for (std::string line; std::getline(table, line);) {
            std::istringstream words(line.substr(0, line.find('#')));
            std::string type;
            words >> type;
            for (std::string extension; words >> extension;) by_extension.try_emplace(extension, type);
        }
        return by_extension;
    }();
    const auto found = types.find(extension_of(file));
    if (found == types.end()) return {};
    return found->second.starts_with("text/") ? found->second + "; charset=UTF-8" : found->second;
}

} // namespace zou::sapi
