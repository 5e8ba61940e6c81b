// Telling the type of a file from its content, with libmagic and the system's database.
#include "ext/native_state.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/base_directories.h"

#include <magic.h>

namespace zou::fileinfo {

namespace {

struct Detector {
    std::unique_ptr<magic_set, decltype([](magic_t magic) { magic_close(magic); })> magic;
    int64_t flags = 0;

    /// Null after a warning.
    Rc<String> describe(std::string_view bytes, int64_t flags_of_call) const {
        // With these the library would write to standard error, or run other programs.
        constexpr int unsafe = MAGIC_DEBUG | MAGIC_CHECK | MAGIC_COMPRESS;
        magic_setflags(magic.get(), static_cast<int>(flags_of_call ? flags_of_call : flags) & ~unsafe);
        if (const char* text = magic_buffer(magic.get(), bytes.data(), bytes.size())) return String::make(text);
        const char* error = magic_error(magic.get());
        return function_warning("Failed identify data {}:{}", magic_errno(magic.get()), error ? error : ""), nullptr;
    }
};

/// Its `magic` is null if the database cannot be loaded.
Detector load(int64_t flags, Path database) {
    Detector detector{.flags = flags};
    if (!database.empty() && !may_use_path(database)) return detector;
    detector.magic.reset(magic_open(MAGIC_NONE));
    if (magic_load(detector.magic.get(), database.empty() ? nullptr : database.c_str()) != 0) detector.magic.reset();
    return detector;
}

const Detector& detector_of(Object* self) {
    const Detector& detector = self->native<Detector>();
    if (!detector.magic) throw_error("Invalid finfo object");
    return detector;
}

/// The number of an argument, given its number in the procedural form.
uint32_t argument(uint32_t number) { return request.frame->function->scope ? number - 1 : number; }

/// As much as the library looks at.
Rc<String> read_start(Stream& stream) { return stream.read_rest(size_t{7} << 20); }

/// `describe` is given the start of the file, unless that is a directory.
Rc<String> describe_file(std::string_view name, uint32_t number, Resource* context,
                         FunctionRef<Rc<String>(std::string_view)> describe) {
    if (name.empty()) throw_argument_error(number, "must not be empty");
    if (name.find('\0') != std::string_view::npos) throw_argument_error(number, "must not contain any null bytes");
    const Rc<Resource> file = open_stream({std::string(name), "rb", context_argument(context)});
    if (!file) return nullptr;
    struct stat about{};
    if (stream_of(file).status(about) && S_ISDIR(about.st_mode)) return "directory"_s;
    return describe(read_start(stream_of(file))->view());
}

void construct(Detector& self, int64_t flags, Path database) {
    Detector loaded = load(flags, database);
    if (!loaded.magic)
        throw_as("Exception", "finfo::__construct(): Failed to load magic database at \"{}\"", database.c_str());
    self = std::move(loaded);
}

Rc<Object> finfo_open(int64_t flags, Path database) {
    Detector loaded = load(flags, database);
    if (!loaded.magic) return function_warning("Failed to load magic database at \"{}\"", database.c_str()), nullptr;
    Rc<Object> object = instantiate(builtin_class<"finfo">());
    object->native<Detector>() = std::move(loaded);
    return object;
}

bool finfo_close(Object*) { return true; }

bool set_flags(Object* self, int64_t flags) {
    detector_of(self);
    return self->native<Detector>().flags = flags, true;
}

Rc<String> finfo_file(Object* self, std::string_view name, int64_t flags, Resource* context) {
    const Detector& detector = detector_of(self);
    return describe_file(name, argument(2), context,
                         [&](std::string_view bytes) { return detector.describe(bytes, flags); });
}

Rc<String> finfo_buffer(Object* self, std::string_view bytes, int64_t flags, Resource*) {
    if (passed_argument_count() == argument(4))
        function_deprecated("The $context parameter has no effect for finfo_buffer()");
    return detector_of(self).describe(bytes, flags);
}

struct TypeDetector {
    Detector detector;
};
constexpr RequestLocal<TypeDetector> types;

Rc<String> type_of(std::string_view bytes) {
    Detector& detector = types->detector;
    if (!detector.magic) detector = load(MAGIC_MIME_TYPE, {});
    if (!detector.magic) return function_warning("Failed to load magic database"), nullptr;
    return detector.describe(bytes, 0);
}

Rc<String> mime_content_type(Value file) {
    if (file.is_string())
        return describe_file(file.as_string()->view(), 1, nullptr, [](auto bytes) { return type_of(bytes); });
    if (!file.is_resource()) throw_argument_type_error(1, "resource|string", file);
    Stream& stream = stream_argument(file.as_resource());
    const int64_t position = stream.position();
    stream.seek(0, SEEK_SET);
    const Rc<String> start = read_start(stream);
    stream.seek(position, SEEK_SET);
    return type_of(start->view());
}

constexpr BuiltinFunction functions[] = {
    function<finfo_open>("finfo_open(int $flags = FILEINFO_NONE, ?string $magic_database = null): finfo|false"),
    function<finfo_close>("finfo_close(finfo $finfo): true")
        .deprecated("8.5", "as finfo objects are freed automatically"),
    function<set_flags>("finfo_set_flags(finfo $finfo, int $flags): true"),
    function<finfo_file>(
        "finfo_file(finfo $finfo, string $filename, int $flags = FILEINFO_NONE, $context = null): string|false"),
    function<finfo_buffer>(
        "finfo_buffer(finfo $finfo, string $string, int $flags = FILEINFO_NONE, $context = null): string|false"),
    function<mime_content_type>("mime_content_type($filename): string|false"),
};
constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(int $flags = FILEINFO_NONE, ?string $magic_database = null)"),
    method<finfo_file>("file(string $filename, int $flags = FILEINFO_NONE, $context = null): tentative string|false"),
    method<finfo_buffer>("buffer(string $string, int $flags = FILEINFO_NONE, $context = null): tentative string|false"),
    method<set_flags>("set_flags(int $flags): tentative true"),
};
constexpr BuiltinClass classes[] = {
    class_with_state<Detector>("class finfo").with(methods).with(modifier::not_serializable),
};
constexpr BuiltinConstant constants[] = {
    constant("FILEINFO_NONE", MAGIC_NONE),
    constant("FILEINFO_SYMLINK", MAGIC_SYMLINK),
    constant("FILEINFO_MIME", MAGIC_MIME),
    constant("FILEINFO_MIME_TYPE", MAGIC_MIME_TYPE),
    constant("FILEINFO_MIME_ENCODING", MAGIC_MIME_ENCODING),
    constant("FILEINFO_DEVICES", MAGIC_DEVICES),
    constant("FILEINFO_CONTINUE", MAGIC_CONTINUE),
    constant("FILEINFO_PRESERVE_ATIME", MAGIC_PRESERVE_ATIME),
    constant("FILEINFO_RAW", MAGIC_RAW),
    constant("FILEINFO_APPLE", MAGIC_APPLE),
    constant("FILEINFO_EXTENSION", MAGIC_EXTENSION),
};
ZOU_BUILTINS("fileinfo", .functions = functions, .classes = classes, .constants = constants);

} // namespace

} // namespace zou::fileinfo
