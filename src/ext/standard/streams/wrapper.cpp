#include "ext/standard/streams/wrapper.h"

#include "base/ascii.h"
#include "ext/phar/wrapper.h"
#include "ext/standard/serialization.h"
#include "ext/zip/wrapper.h"
#include "ext/zlib/filters.h"
#include "runtime/builtin_errors.h"
#include "runtime/error_links.h"
#include "runtime/frame.h"
#include "runtime/include_path.h"
#include "runtime/settings.h"

namespace zou {

namespace {

struct Wrappers {
    WrapperTable table = builtin_wrappers();
    bool may_have_changed = false;
    bool is_opening_code = false; ///< For `include`, which the streams that a wrapper opens are for too.
};
constexpr RequestLocal<Wrappers> wrappers;

std::string_view scheme_of(std::string_view url) {
    size_t size = 0;
    while (size < url.size() && is_scheme_character(url[size])) ++size;
    return size > 1 && (url.substr(size).starts_with("://") || url.starts_with("data:")) ? url.substr(0, size) : "";
}

StreamWrapper* find_wrapper(std::string_view scheme) {
    for (const auto& [name, wrapper] : wrappers->table) {
        if (name.size() == scheme.size() && equals_ignoring_case(name, scheme)) return wrapper;
    }
    return nullptr;
}

struct NoWrapper final : StreamWrapper {
    constexpr NoWrapper() : StreamWrapper("Wrapper") {}

    std::unique_ptr<Stream> open(const OpenRequest&, std::string& error) override {
        return error = "no suitable wrapper could be found", nullptr;
    }
    std::unique_ptr<Stream> open_directory(const OpenRequest& request, std::string& error) override {
        return open(request, error);
    }
};
constinit NoWrapper no_wrapper;

/// The setting that forbids a remote wrapper now, or null.
const char* forbidding_setting() {
    if (!setting_flag("allow_url_fopen")) return "allow_url_fopen";
    return wrappers->is_opening_code && !setting_flag("allow_url_include") ? "allow_url_include" : nullptr;
}

StreamWrapper& locate_wrapper(std::string& url, FunctionRef<void(const std::string&)> warn) {
    const std::string_view scheme = scheme_of(url);
    StreamWrapper* wrapper = find_wrapper(scheme.empty() ? "file" : scheme);
    if (!wrapper && !scheme.empty())
        warn(fmt::format("Unable to find the wrapper \"{}\" - did you forget to enable it when you configured PHP?",
                         scheme));
    const auto refuse = [&](const std::string& reason) -> StreamWrapper& { return warn(reason), no_wrapper; };
    if (wrapper == &plain_files() && !scheme.empty()) {
        const bool names_host = equals_ignoring_case(url.substr(7, 10), "localhost/");
        if (!names_host && url.size() > 7 && url[7] != '/')
            return refuse("Remote host file access not supported, " + url);
        url.erase(0, names_host ? 16 : 7);
    }
    if (const char* setting = wrapper && wrapper->is_remote ? forbidding_setting() : nullptr)
        return refuse(fmt::format("{}:// wrapper is disabled in the server configuration by {}=0", scheme, setting));
    if (!wrapper) wrapper = find_wrapper("file");
    return wrapper ? *wrapper : refuse("file:// wrapper is disabled in the server configuration");
}

} // namespace

std::unique_ptr<Stream> StreamWrapper::open_directory(const OpenRequest&, std::string& error) {
    error = "not implemented";
    return nullptr;
}

bool StreamWrapper::unlink(const std::string&, Resource*) {
    return function_warning("{} does not allow unlinking", name), false;
}

bool StreamWrapper::rename(const std::string&, const std::string&, Resource*) {
    return function_warning("{} wrapper does not support renaming", name), false;
}

bool StreamWrapper::change_metadata(const std::string&, Metadata, Value) {
    return function_warning("Cannot call {}() for a non-standard stream", request.frame->function->name->view()), false;
}

WrapperTable builtin_wrappers() {
    return {{"https", &http_wrapper()}, {"compress.zlib", &gzip_wrapper()}, {"php", &php_wrapper()},
            {"file", &plain_files()},   {"glob", &glob_wrapper()},          {"data", &data_wrapper()},
            {"http", &http_wrapper()},  {"phar", &phar_wrapper()},          {"zip", &zip_wrapper()}};
}
WrapperTable& active_wrappers() {
    wrappers->may_have_changed = true;
    return wrappers->table;
}

StreamWrapper& wrapper_for(std::string& url, bool is_quiet) {
    if (!needs_wrapper(url)) return plain_files();
    if (phar_intercepts && scheme_of(url).empty()) url = intercepted_by_phar(url).value_or(url);
    if (!wrappers->may_have_changed && url.starts_with("php://")) return php_wrapper();
    return locate_wrapper(url, [&](const std::string& message) {
        if (!is_quiet) function_warning("{}", message);
    });
}

OpenRequest OpenRequest::inner(std::string_view inner_url) const {
    constexpr int deepest = 32;
    if (depth == deepest) throw_value_error("URLs must not be nested more than {} deep", deepest);
    OpenRequest request = *this;
    request.url = inner_url;
    ++request.depth;
    return request;
}

Rc<Resource> open_stream(OpenRequest request) {
    if (request.url.empty()) throw_value_error("Path must not be empty");
    Resource* const given_context = std::exchange(request.context, context_argument(request.context));
    std::optional<std::string> written;
    if (request.uses_include_path && scheme_of(request.url).empty())
        request.url = resolve_include_path(written.emplace(request.url)).value_or(request.url);
    std::string uri = request.url;
    StreamWrapper& wrapper = wrapper_for(request.url);
    std::string error;
    std::unique_ptr<Stream> stream = wrapper.open(request, error);
    if (!stream && !request.is_quiet)
        warn_about(written.value_or(uri), "Failed to open stream: " + (error.empty() ? "operation failed" : error));
    if (!stream) return nullptr;
    stream->uri = std::move(uri);
    stream->wrapper_name = wrapper.name;
    stream->context = given_context;
    return make_stream_resource(std::move(stream));
}

std::string_view temporary_directory() {
    std::string_view directory = setting_text("sys_temp_dir");
    if (const char* variable = std::getenv("TMPDIR"); variable && directory.empty()) directory = variable;
    if (directory.size() > 1 && directory.ends_with('/')) directory.remove_suffix(1);
    return directory.empty() ? "/tmp" : directory;
}

bool warn_about(std::string_view subject, std::string_view message) {
    const std::string inclusion(running_inclusion());
    raise_from(E_WARNING, inclusion.empty() ? request.frame->function->qualified_name() : inclusion, subject, message);
    return false;
}

bool warn_unless(bool succeeded) {
    if (!succeeded) function_warning("{}", std::strerror(errno));
    return succeeded;
}

void throw_invalid_resource(std::string_view type_name) {
    throw_type_error("{}(): supplied resource is not a valid {} resource", request.frame->function->qualified_name(),
                     type_name);
}

Resource* context_argument(Resource* context) {
    if (context && !dynamic_cast<StreamContext*>(context->data)) throw_invalid_resource("Stream-Context");
    return context ? context : default_stream_context();
}

bool is_url(std::string_view name) { return !scheme_of(name).empty() && find_wrapper(scheme_of(name)); }

bool url_exists(std::string url) {
    struct stat about{};
    return wrapper_for(url).status(url, about, false, true);
}

bool needs_wrapper(std::string_view name) {
    return !scheme_of(name).empty() || (wrappers->may_have_changed && find_wrapper("file") != &plain_files()) ||
           (phar_intercepts && intercepted_by_phar(name));
}

Rc<Resource> open_through_wrapper(std::string& path) {
    OpenRequest opening{
        .url = path, .mode = "rb", .is_local_only = !setting_flag("allow_url_include"), .is_for_inclusion = true};
    std::string error = "operation failed";
    std::unique_ptr<Stream> stream;
    {
        // Code is not taken from afar, or from the URL itself, unless the settings allow it.
        const Temporarily for_code(wrappers->is_opening_code, true);
        stream = wrapper_for(opening.url).open(opening, error);
    }
    if (!stream) return warn_about(path, "Failed to open stream: " + error), nullptr;
    if (!stream->uri.empty()) path = stream->uri;
    return make_stream_resource(std::move(stream));
}

std::optional<std::string> read_included_stream(Resource* file) {
    StringBuilder source;
    const bool has_read_all = stream_of(file).read_rest(source);
    return has_read_all ? std::optional<std::string>(source.view()) : std::nullopt;
}

} // namespace zou
