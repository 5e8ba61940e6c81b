// Phar::webPhar, which answers a web request with the file of the archive that the rest of its path names.
#include "ext/phar/objects.h"
#include "ext/phar/running.h"
#include "runtime/conversions.h"
#include "runtime/exchange.h"
#include "runtime/output.h"

#include <algorithm>

namespace zou::phar {

namespace {

constexpr int64_t runs = 0, is_highlighted = 1; // Phar::PHP and Phar::PHPS.

constexpr std::pair<std::string_view, const char*> media_types[] = {
    {"avi", "video/avi"},   {"bmp", "image/bmp"},       {"c", "text/plain"},
    {"cc", "text/plain"},   {"cpp", "text/plain"},      {"css", "text/css"},
    {"dtd", "text/plain"},  {"gif", "image/gif"},       {"h", "text/plain"},
    {"htm", "text/html"},   {"html", "text/html"},      {"ico", "image/x-ico"},
    {"jpeg", "image/jpeg"}, {"jpg", "image/jpeg"},      {"js", "application/x-javascript"},
    {"log", "text/plain"},  {"mp3", "audio/mp3"},       {"mpeg", "video/mpeg"},
    {"mpg", "video/mpeg"},  {"pdf", "application/pdf"}, {"png", "image/png"},
    {"tif", "image/tiff"},  {"tiff", "image/tiff"},     {"txt", "text/plain"},
    {"wav", "audio/wav"},   {"xml", "text/xml"},        {"xsd", "text/plain"},
};

/// Those of `$_SERVER` that are to speak of the file in the archive.
struct ChosenVariables {
    std::vector<std::string> names;
};
constexpr RequestLocal<ChosenVariables> chosen;

void send_header(const std::string& line) { call_builtin("header", String::make(line)); }

[[noreturn]] void refuse(std::string_view status, std::string_view title, std::string_view heading) {
    send_header(fmt::format("HTTP/1.0 {}", status));
    write_output(fmt::format(
        "<html>\n <head>\n  <title>{}</title>\n </head>\n <body>\n  <h1>{}</h1>\n </body>\n</html>", title, heading));
    exit_script(0);
}

/// A media type, `runs` or `is_highlighted`.
Owned treatment_of(std::string_view name, const Array* overrides) {
    const std::string_view extension = name.substr(std::min(name.rfind('.'), name.size() - 1) + 1);
    if (const Value given = overrides->get(String::make(extension)).deref(); !given.is_undef()) {
        if (given.is_string() || (given.is_int() && (given.as_int() == runs || given.as_int() == is_highlighted)))
            return given;
        throw_as("PharException",
                 "Unknown mime type specifier used, only Phar::PHP, Phar::PHPS and a mime type string are allowed");
    }
    if (extension == "php" || extension == "inc") return runs;
    if (extension == "phps") return is_highlighted;
    for (const auto& [known, type] : media_types) {
        if (known == extension) return String::make(type);
    }
    return "application/octet-stream"_s;
}

/// The old values stay under names that start with "PHAR_".
void adapt_server_variables(const Archive& archive, const std::string& name, std::string_view script) {
    Value& slot = global_variables().cell("_SERVER"_s);
    if (!slot.deref().is_array()) return;
    ArrayRc server(slot.deref().as_array());
    const auto change = [&](const std::string& key, FunctionRef<std::string(std::string_view)> make) {
        const Owned old = server->get(String::make(key)).deref();
        if (!old.is_string()) return;
        server.set(String::concat("PHAR_", key), old);
        server.set(String::make(key), String::make(make(old.as_string()->view())));
    };
    change("PATH_TRANSLATED", [&](std::string_view) { return archive.url_of(name); });
    for (const std::string& key : chosen->names) {
        change(key, [&](std::string_view old) {
            if (key == "SCRIPT_FILENAME") return archive.url_of(name);
            return key == "SCRIPT_NAME" ? '/' + name : std::string(old.substr(old.starts_with(script) * script.size()));
        });
    }
    assign(slot, server);
}

[[noreturn]] void send_file(Archive& archive, const std::string& name, const Owned& treatment,
                            std::string_view script) {
    const Rc<String> url = String::make(archive.url_of(name));
    if (treatment.is_string()) {
        const Bytes content = failing_as("PharException", [&] { return archive.content(name); });
        send_header(fmt::format("Content-type: {}", treatment.as_string()->view()));
        send_header(fmt::format("Content-length: {}", content.view.size()));
        write_output(content.view);
    } else if (treatment.as_int() == is_highlighted) {
        call_builtin("highlight_file", url);
    } else {
        adapt_server_variables(archive, name, script);
        include_file(url, false);
    }
    exit_script(0);
}

} // namespace

void choose_server_variables(Array* names) {
    const auto complain = [](const char* what) {
        throw_as("PharException",
                 "{} passed to Phar::mungServer(), expecting an array of any of these strings: PHP_SELF, REQUEST_URI, "
                 "SCRIPT_FILENAME, SCRIPT_NAME",
                 what);
    };
    if (names->is_empty() || names->size() > 4) complain(names->is_empty() ? "No values" : "Too many values");
    for (const auto [key, value] : *names) {
        if (!value.deref().is_string()) complain("Non-string value");
        for (const char* name : {"PHP_SELF", "REQUEST_URI", "SCRIPT_FILENAME", "SCRIPT_NAME"}) {
            if (value.deref().as_string()->view() == name && std::ranges::count(chosen->names, name) == 0)
                chosen->names.emplace_back(name);
        }
    }
}

void serve_web(String* alias, String* index, String* not_found, Array* types, const Callable& rewrite) {
    map_phar(alias, 0);
    if (!web_exchange) return;
    ArchivePointer archive = running_location().archive;
    if (!archive) archive = find_archive(absolute_path(current_position().file));
    const std::string script(web_exchange->variable("SCRIPT_NAME"));
    if (!archive || !script.ends_with(archive->path.substr(archive->path.rfind('/')))) return;

    std::string path(web_exchange->variable("PATH_INFO"));
    if (rewrite) {
        const Owned result = call(rewrite, String::make(path));
        if (result.is_bool() && !result.is_true())
            refuse("403 Access Denied", "Access Denied", "403 - File Access Denied");
        if (!result.is_string())
            throw_as("PharException", "phar error: rewrite callback must return a string or false");
        path = result.as_string()->view();
    }
    const bool wants_index = normal_name(path).empty();
    const std::string name = normal_name(!wants_index ? path : index && index->size() ? index->view() : "index.php");
    const auto has_file = [&](const std::string& file) {
        return !is_magic(file) && archive->find(file) && !archive->is_folder(file);
    };
    if (!has_file(name)) {
        const std::string page = normal_name(not_found ? not_found->view() : "");
        if (has_file(page)) send_file(*archive, page, runs, script);
        refuse("404 Not Found", "File Not Found", "404 - File Not Found");
    }
    if (!wants_index) send_file(*archive, name, treatment_of(name, types), script);
    send_header("HTTP/1.1 301 Moved Permanently");
    send_header(fmt::format("Location: {}/{}", script, name));
    exit_script(0);
}

} // namespace zou::phar
