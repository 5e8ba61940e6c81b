// Listing directories, and the working directory.
#include "ext/native_state.h"
#include "ext/standard/streams/file_status.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/base_directories.h"
#include "runtime/builtin.h"
#include "runtime/real_paths.h"

#include <glob.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

namespace zou {

namespace {

struct LastOpened {
    Rc<Resource> directory;
};
constexpr RequestLocal<LastOpened> last_opened;

Rc<Resource> open_listing(Path path, Resource* context) {
    if (path.empty()) return nullptr;
    OpenRequest request{std::string(path), "r", context_argument(context)};
    StreamWrapper& wrapper = wrapper_for(request.url);
    std::string error;
    std::unique_ptr<Stream> stream = wrapper.open_directory(request, error);
    if (!stream) {
        const int reason = errno;
        warn_about(path, "Failed to open directory: " + error);
        errno = reason;
        return nullptr;
    }
    stream->wrapper_name = wrapper.name;
    return make_stream_resource(std::move(stream));
}

Rc<Resource> opendir(Path path, Resource* context) {
    Rc<Resource> directory = open_listing(path, context);
    if (directory) last_opened->directory = directory;
    return directory;
}

DirectoryStream& directory_argument(Resource* resource) {
    if (!resource) {
        function_deprecated("Passing null is deprecated, instead the last opened directory stream should be provided");
        resource = last_opened->directory;
        if (!resource) throw_type_error("No resource supplied");
    }
    auto* directory = dynamic_cast<DirectoryStream*>(&stream_argument(resource));
    if (!directory) throw_argument_as("TypeError", 1, "must be a valid Directory resource");
    return *directory;
}

Rc<String> readdir(Resource* resource) { return directory_argument(resource).next_name(); }
void rewinddir(Resource* resource) { directory_argument(resource).rewind(); }

void closedir(Resource* handle) {
    const Rc<Resource> resource = directory_argument(handle).resource;
    if (resource.get() == last_opened->directory.get()) last_opened->directory = nullptr;
    close_stream(resource);
}

Rc<Object> dir(Path path, Resource* context) {
    const Rc<Resource> handle = opendir(path, context);
    if (!handle) return nullptr;
    Class* klass = builtin_class<"Directory">();
    initialize_class(klass);
    Object* object = instantiate_plain(klass);
    object->slots()[0] = String::make(path).leak();
    object->slots()[1] = retained(handle);
    return Rc<Object>::adopt(object);
}

template <auto operation> auto on_handle(Object* self) {
    const Value handle = self->slots()[1].deref();
    if (!handle.is_resource() ||
        (handle.as_resource()->data && !dynamic_cast<DirectoryStream*>(handle.as_resource()->data)))
        throw_error("Internal directory stream has been altered");
    if (!handle.as_resource()->data) {
        throw_type_error("{}(): cannot use Directory resource after it has been closed",
                         request.frame->function->qualified_name());
    }
    return operation(handle.as_resource());
}

Owned scandir(Path path, int64_t order, Resource* context) {
    if (path.empty()) throw_argument_error(1, "must not be empty");
    const Rc<Resource> directory = open_listing(path, context);
    if (!directory) return function_warning("(errno {}): {}", errno + 0, std::strerror(errno)), false;
    std::vector<Rc<String>> names;
    while (Rc<String> name = readdir(directory)) names.push_back(std::move(name));
    if (order != 2) {
        std::sort(names.begin(), names.end(), [&](String* a, String* b) {
            return order == 0 ? std::strcoll(a->data(), b->data()) < 0 : std::strcoll(b->data(), a->data()) < 0;
        });
    }
    ArrayRc list = ArrayRc::list(names.size());
    for (Rc<String>& name : names) list.append(std::move(name));
    return list;
}

/// PHP's GLOB_* values, and the C library's.
constexpr std::pair<int64_t, int> glob_flags[] = {
    {128, GLOB_BRACE}, {8, GLOB_MARK}, {16, GLOB_NOCHECK},         {4096, GLOB_NOESCAPE},
    {32, GLOB_NOSORT}, {4, GLOB_ERR},  {1073741824, GLOB_ONLYDIR},
};

Owned find_paths(Path pattern, int64_t flags) {
    if (pattern.size() >= PATH_MAX) {
        return function_warning("Pattern exceeds the maximum allowed length of {} characters", PATH_MAX), false;
    }
    int native = 0;
    for (const auto& [ours, theirs] : glob_flags) {
        if (flags & ours) native |= theirs;
        flags &= ~ours;
    }
    if (flags)
        return function_warning("At least one of the passed flags is invalid or not supported on this platform"), false;
    glob_t found{};
    const int status = glob(pattern.c_str(), native, nullptr, &found);
    ArrayRc paths;
    for (const char* path : std::span(found.gl_pathv, found.gl_pathc)) {
        struct stat about{};
        if (!may_use_path(path, true)) continue;
        if (!(native & GLOB_ONLYDIR) || (stat(path, &about) == 0 && S_ISDIR(about.st_mode)))
            paths.append(String::make(path));
    }
    globfree(&found);
    return status == 0 || status == GLOB_NOMATCH ? Owned(paths) : false;
}

/// The last parts of the paths that match a pattern.
class GlobStream final : public DirectoryStream {
public:
    explicit GlobStream(ArrayRc paths) : paths_(std::move(paths)) { kind = "glob"; }

    Rc<String> next_name() override {
        if (next_ == paths_->size()) return nullptr;
        const std::string_view path = paths_->get(next_++).as_string()->view();
        return String::make(path.substr(path.rfind('/') + 1));
    }
    void rewind() override { next_ = 0; }

private:
    ArrayRc paths_;
    uint32_t next_ = 0;
};

struct GlobWrapper final : StreamWrapper {
    constexpr GlobWrapper() : StreamWrapper("glob") {}

    std::unique_ptr<Stream> open(const OpenRequest&, std::string& error) override {
        return error = "wrapper does not support stream open", nullptr;
    }
    std::unique_ptr<Stream> open_directory(const OpenRequest& request, std::string& error) override {
        const Owned paths = call_builtin("glob", String::make(request.url.substr(7)));
        if (!paths.is_array()) return error = "operation failed", nullptr;
        return std::make_unique<GlobStream>(paths.as_array());
    }
};
constinit GlobWrapper globs;

bool change_directory(Path path) {
    if (!may_use_path(path)) return false;
    if (chdir(path.c_str()) == 0) return ++name_changes, forget_relative_file_status(), true;
    return function_warning("{} (errno {})", std::strerror(errno), errno + 0), false;
}

Rc<String> working_directory() {
    char path[PATH_MAX];
    return getcwd(path, sizeof path) ? String::make(path) : nullptr;
}

constexpr BuiltinFunction functions[] = {
    function<opendir>("opendir(string $directory, $context = null)"),
    function<readdir>("readdir($dir_handle = null): string|false"),
    function<rewinddir>("rewinddir($dir_handle = null): void"),
    function<closedir>("closedir($dir_handle = null): void"),
    function<dir>("dir(string $directory, $context = null): Directory|false"),
    function<scandir>(
        "scandir(string $directory, int $sorting_order = SCANDIR_SORT_ASCENDING, $context = null): array|false"),
    function<find_paths>("glob(string $pattern, int $flags = 0): array|false"),
    function<change_directory>("chdir(string $directory): bool"),
    function<working_directory>("getcwd(): string|false"),
};
constexpr BuiltinFunction directory_methods[] = {
    method<on_handle<closedir>>("close(): void"),
    method<on_handle<rewinddir>>("rewind(): void"),
    method<on_handle<readdir>>("read(): string|false"),
};
constexpr const char* directory_properties[] = {"public readonly string $path", "public readonly mixed $handle"};
constexpr ObjectHandlers directory_handlers{.refuses_new = "Cannot directly construct Directory, use dir() instead"};
constexpr BuiltinClass classes[] = {
    BuiltinClass("final class Directory")
        .with(directory_methods)
        .with(directory_properties)
        .with(directory_handlers)
        .with(modifier::not_serializable | modifier::not_cloneable | modifier::forbids_dynamic_properties),
};
constexpr BuiltinConstant constants[] = {
    constant("SCANDIR_SORT_ASCENDING", 0),
    constant("SCANDIR_SORT_DESCENDING", 1),
    constant("SCANDIR_SORT_NONE", 2),
    constant("GLOB_BRACE", 128),
    constant("GLOB_ERR", 4),
    constant("GLOB_MARK", 8),
    constant("GLOB_NOCHECK", 16),
    constant("GLOB_NOESCAPE", 4096),
    constant("GLOB_NOSORT", 32),
    constant("GLOB_ONLYDIR", 1073741824),
    constant("GLOB_AVAILABLE_FLAGS", 1073746108),
};
ZOU_BUILTINS("standard", .functions = functions, .classes = classes, .constants = constants);

} // namespace

StreamWrapper& glob_wrapper() { return globs; }

} // namespace zou
