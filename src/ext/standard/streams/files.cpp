// Whole files: reading, writing, making, moving and linking them.
#include "ext/random/random.h"
#include "ext/standard/paths.h"
#include "ext/standard/streams/wrapper.h"
#include "ext/standard/text.h"
#include "runtime/base_directories.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/real_paths.h"
#include "runtime/settings.h"
#include "value/interning.h"
#include "vm/known_files.h"

#include <sys/file.h>
#include <unistd.h>

#include <climits>

namespace zou {

namespace {

enum FileFlag { UseIncludePath = 1, IgnoreNewLines = 2, SkipEmptyLines = 4, Append = 8, NoDefaultContext = 16 };

Rc<String> file_get_contents(Path filename, bool uses_include_path, Resource* context, int64_t offset,
                             std::optional<int64_t> length) {
    if (length && *length < 0) throw_argument_error(5, "must be greater than or equal to 0");
    const Rc<Resource> file = open_stream({std::string(filename), "rb", context, uses_include_path});
    if (!file) return nullptr;
    if (offset != 0 && !stream_of(file).seek(offset, offset > 0 ? SEEK_SET : SEEK_END)) {
        return function_warning("Failed to seek to position {} in the stream", offset), nullptr;
    }
    return stream_of(file).read_rest(length.value_or(-1));
}

Owned file(Path filename, int64_t flags, Resource* context) {
    if (flags & ~(UseIncludePath | IgnoreNewLines | SkipEmptyLines | NoDefaultContext)) {
        throw_argument_error(2, "must be a valid flag value");
    }
    const Rc<String> content = file_get_contents(filename, flags & UseIncludePath, context, 0, {});
    if (!content) return false;
    const std::string_view text = content->view();
    const std::string_view first_end = text.substr(std::min(text.find_first_of("\r\n"), text.size()), 2);
    const bool ends_with_return = first_end.starts_with('\r') && first_end != "\r\n";
    const char end = ends_with_return && setting_flag("auto_detect_line_endings") ? '\r' : '\n';
    ArrayRc lines;
    for (std::string_view rest = content->view(); !rest.empty();) {
        std::string_view line = rest.substr(0, std::min(rest.find(end), rest.size()) + 1);
        rest.remove_prefix(line.size());
        check_memory_at(lines->size());
        if ((flags & IgnoreNewLines) && line.ends_with(end)) line.remove_suffix(line.ends_with("\r\n") ? 2 : 1);
        if (!line.empty() || !(flags & SkipEmptyLines)) lines.append(String::make(line));
    }
    return lines;
}

std::optional<int64_t> file_put_contents(Path filename, Value data, int64_t flags, Resource* context) {
    if (data.is_resource() && !dynamic_cast<Stream*>(data.as_resource()->data)) throw_invalid_resource("stream");
    const bool locks = flags & LOCK_EX, appends = flags & Append;
    if (locks && !appends && filename.find("://") != filename.npos && !filename.starts_with("file://")) {
        return function_warning("Exclusive locks may only be set for regular files"), std::nullopt;
    }
    const char* mode = appends ? "ab" : locks ? "cb" : "wb";
    const Rc<Resource> file = open_stream({std::string(filename), mode, context, (flags & UseIncludePath) != 0});
    if (!file) return {};
    Stream& stream = stream_of(file);
    if (locks && !stream.lock(LOCK_EX))
        return function_warning("Exclusive locks are not supported for this stream"), std::nullopt;
    if (locks && !appends) stream.truncate(0);
    if (data.is_resource()) return copy_stream(stream_argument(data.as_resource(), 2), stream);
    if (data.is_object() && !data.as_object()->klass->magic.to_string) return {};

    Rc<String> bytes;
    if (data.is_array()) {
        StringBuilder joined;
        for (const auto entry : *data.as_array()) joined += to_string(entry.value)->view();
        bytes = joined.finish();
    } else {
        bytes = to_string(data);
    }
    const Stream::Size written = stream.write(bytes->view());
    if (!written || written == bytes->size()) return written;
    function_warning("Only {} of {} bytes written, possibly out of free disk space", *written, bytes->size());
    return {};
}

bool copy(Path from, Path to, Resource* context) {
    std::string source_url(from), target_url(to);
    struct stat source{}, target{};
    if (wrapper_for(source_url, true).status(source_url, source, false, false)) {
        const bool exists = wrapper_for(target_url, true).status(target_url, target, false, true);
        if (S_ISDIR(source.st_mode) || (exists && S_ISDIR(target.st_mode))) {
            function_warning("The {} argument to copy() function cannot be a directory",
                             S_ISDIR(source.st_mode) ? "first" : "second");
            return false;
        }
        if (exists && source.st_ino && source.st_ino == target.st_ino && source.st_dev == target.st_dev) return false;
    }
    const Rc<Resource> input = open_stream({std::string(from), "rb", context});
    const Rc<Resource> output = input ? open_stream({std::string(to), "wb", context}) : nullptr;
    return output && copy_stream(stream_of(input), stream_of(output));
}

bool rename_file(Path from, Path to, Resource* context) {
    std::string source(from), target(to);
    StreamWrapper& wrapper = wrapper_for(source);
    if (&wrapper != &wrapper_for(target)) return function_warning("Cannot rename a file across wrapper types"), false;
    return wrapper.rename(source, target, context_argument(context));
}

template <auto remove> bool remove_entry(Path filename, Resource* context) {
    std::string url(filename);
    return (wrapper_for(url).*remove)(url, context_argument(context));
}

bool make_directory(Path directory, int64_t permissions, bool is_recursive, Resource* context) {
    std::string url(directory);
    return wrapper_for(url).make_directory(url, permissions, is_recursive, context_argument(context));
}

template <auto create> bool make_link(Path target, Path link) {
    // A symbolic link's target is seen from the link.
    const bool is_relative = create == symlink && !target.starts_with('/');
    const std::string reached = std::string(link.substr(0, is_relative ? link.rfind('/') + 1 : 0)) + target.c_str();
    return may_use_path(reached) && may_use_path(link) && warn_unless(create(target.c_str(), link.c_str()) == 0);
}

Rc<String> read_link(Path path) {
    if (!may_use_path(path)) return nullptr;
    char target[PATH_MAX];
    const ssize_t size = readlink(path.c_str(), target, sizeof target);
    return warn_unless(size >= 0) ? String::make({target, static_cast<size_t>(size)}) : nullptr;
}

int64_t linkinfo(Path path) {
    struct stat about{};
    return may_use_path(path) && warn_unless(lstat(path.c_str(), &about) == 0) ? static_cast<int64_t>(about.st_dev)
                                                                               : -1;
}

Rc<String> real_path(Path path) {
    const RealPath* real = find_real_path(path);
    Rc<String> resolved = real ? String::make(real->path) : nullptr;
    return resolved && may_use_path(resolved->view()) ? resolved : nullptr;
}

ArrayRc realpath_cache_get() {
    ArrayRc all;
    for_each_real_path([&](std::string_view written, const RealPath& real) {
        ArrayRc entry;
        // PHP shows its hash of the path, as a float if that is too large for an int.
        entry.set("key"_s, static_cast<double>(interning_hash(written)));
        entry.set("is_dir"_s, real.is_directory);
        entry.set("realpath"_s, String::make(real.path));
        entry.set("expires"_s, real.expiry);
        all.set(String::make(written), std::move(entry));
    });
    return all;
}

int64_t realpath_cache_size() { return static_cast<int64_t>(real_path_cache_bytes()); }

Rc<String> stream_resolve_include_path(Path filename) {
    return resolve_known_file(String::make(filename.empty() ? "." : filename.c_str()));
}

Rc<String> sys_get_temp_dir() { return String::make(temporary_directory()); }

/// The descriptor of a new file, whose name goes to `path`, or -1.
int create_unique(std::string_view directory, std::string_view prefix, std::string& path) {
    char resolved[PATH_MAX];
    if (!realpath(directory.data(), resolved)) return -1;
    uint64_t random;
    fill_securely(&random, sizeof random);
    path = fmt::format("{}/{}{:013x}XXXXXX", resolved[1] ? resolved : "", prefix, random >> 12);
    return mkstemp(path.data());
}

Rc<String> tempnam(Path directory, Path prefix) {
    const std::string_view name = base_name(prefix).substr(0, 63);
    if (!directory.empty() && !may_use_path(directory)) return nullptr;
    std::string path;
    int descriptor = directory.empty() ? -1 : create_unique(directory, name, path);
    if (descriptor < 0 && !directory.empty()) function_notice("file created in the system's temporary directory");
    if (descriptor < 0 && may_use_path(sys_get_temp_dir()->view()))
        descriptor = create_unique(sys_get_temp_dir()->view(), name, path);
    return descriptor >= 0 && close(descriptor) == 0 ? String::make(path) : nullptr;
}

Rc<Resource> tmpfile() {
    std::string path;
    const int descriptor = create_unique(sys_get_temp_dir()->view(), "php", path);
    if (descriptor < 0) return nullptr;
    std::unique_ptr<Stream> stream = stream_over_descriptor(descriptor, "r+b", true);
    stream->uri = path;
    stream->wrapper_name = plain_files().name;
    return make_stream_resource(std::move(stream));
}

constexpr BuiltinFunction functions[] = {
    function<file_get_contents>("file_get_contents(string $filename, bool $use_include_path = false, $context = null, "
                                "int $offset = 0, ?int $length = null): string|false"),
    function<file>("file(string $filename, int $flags = 0, $context = null): array|false"),
    function<file_put_contents>(
        "file_put_contents(string $filename, mixed $data, int $flags = 0, $context = null): int|false"),
    function<copy>("copy(string $from, string $to, $context = null): bool"),
    function<rename_file>("rename(string $from, string $to, $context = null): bool"),
    function<remove_entry<&StreamWrapper::unlink>>("unlink(string $filename, $context = null): bool"),
    function<remove_entry<&StreamWrapper::remove_directory>>("rmdir(string $directory, $context = null): bool"),
    function<make_directory>(
        "mkdir(string $directory, int $permissions = 0777, bool $recursive = false, $context = null): bool"),
    function<make_link<link>>("link(string $target, string $link): bool"),
    function<make_link<symlink>>("symlink(string $target, string $link): bool"),
    function<read_link>("readlink(string $path): string|false"),
    function<linkinfo>("linkinfo(string $path): int|false"),
    function<real_path>("realpath(string $path): string|false"),
    function<realpath_cache_get>("realpath_cache_get(): array"),
    function<realpath_cache_size>("realpath_cache_size(): int"),
    function<stream_resolve_include_path>("stream_resolve_include_path(string $filename): string|false"),
    function<sys_get_temp_dir>("sys_get_temp_dir(): string"),
    function<tempnam>("tempnam(string $directory, string $prefix): string|false"),
    function<tmpfile>("tmpfile()"),
};
constexpr BuiltinConstant constants[] = {
    constant("FILE_USE_INCLUDE_PATH", 1),
    constant("FILE_IGNORE_NEW_LINES", 2),
    constant("FILE_SKIP_EMPTY_LINES", 4),
    constant("FILE_APPEND", 8),
    constant("FILE_NO_DEFAULT_CONTEXT", 16),
    constant("FILE_TEXT", 0).deprecated("8.1", "as the constant has no effect"),
    constant("FILE_BINARY", 0).deprecated("8.1", "as the constant has no effect"),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
