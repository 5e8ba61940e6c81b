// SplFileInfo.
#include "ext/spl/file_info.h"

#include "ext/standard/paths.h"
#include "ext/standard/serialization.h"
#include "runtime/error_state.h"

namespace zou::spl {

namespace {

void construct(FileInfo& self, Path path) {
    std::string_view name = path;
    while (name.size() > 1 && name.ends_with('/')) name.remove_suffix(1);
    self.path_name = name;
    self.directory = name.substr(0, name.find('/') == name.npos ? 0 : name.rfind('/'));
}

Rc<String> path_name(FileInfo& self) { return String::make(self.path_name.value_or("")); }
Rc<String> directory(FileInfo& self) { return String::make(self.directory); }
Rc<String> file_name(FileInfo& self) { return String::make(self.file_name()); }
Owned base(FileInfo& self, String* suffix) { return invoke("basename", file_name(self), suffix); }

Rc<String> extension(FileInfo& self) {
    const std::string_view name = base_name(self.file_name());
    const size_t dot = name.rfind('.');
    return String::make(dot == name.npos ? "" : name.substr(dot + 1));
}

template <StringLiteral function> Owned test(FileInfo& self) {
    return invoke(function.bytes, String::make(self.full_name()));
}

template <StringLiteral function> Owned status(FileInfo& self) {
    const std::string_view name = function.bytes;
    const Owned path = String::make(self.full_name());
    const std::string method = request.frame->function->qualified_name();
    return invoke_or_throw("RuntimeException", name, {static_cast<const Value*>(&path), 1}, [&] {
        if (name == "readlink")
            return fmt::format("Unable to read link {}, error: {}", self.full_name(), std::strerror(errno));
        return fmt::format("{}(): {}stat failed for {}", method, name == "filetype" ? "L" : "", self.full_name());
    });
}

Class* info_class_named(String* name) {
    Class* klass = name ? find_or_autoload_class(name->view()) : nullptr;
    if (name && (!klass || !klass->is_a(builtin_class<"SplFileInfo">())))
        throw_argument_as("TypeError", 1, "must be a class name derived from SplFileInfo{}, {} given",
                          request.frame->function->parameters[0].type.allows_null() ? " or null" : "", name->view());
    return klass;
}

Rc<Object> file_info(FileInfo& self, String* klass) {
    return make_file_info(self, self.full_name(), info_class_named(klass));
}
void set_info_class(FileInfo& self, String* name) { self.info_class = info_class_named(name); }

Rc<Object> path_info(FileInfo& self, String* class_name) {
    Class* klass = info_class_named(class_name);
    if (path_name(self)->size() == 0) return nullptr;
    return make_file_info(self, invoke("dirname", path_name(self)).as_string()->view(), klass);
}

ArrayRc debug_info(FileInfo& self) {
    ArrayRc info = mangled_properties(Object::of_native(self));
    info.set(private_name("SplFileInfo", "pathName"), self.path_name ? Owned(path_name(self)) : Owned(false));
    if (self.path_name) info.set(private_name("SplFileInfo", "fileName"), file_name(self));
    return info;
}

constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(string $filename)"),
    method<directory>("getPath(): tentative string"),
    method<file_name>("getFilename(): tentative string"),
    method<extension>("getExtension(): tentative string"),
    method<base>("getBasename(string $suffix = \"\"): tentative string"),
    method<path_name>("getPathname(): tentative string"),
    method<status<"fileperms">>("getPerms(): tentative int|false"),
    method<status<"fileinode">>("getInode(): tentative int|false"),
    method<status<"filesize">>("getSize(): tentative int|false"),
    method<status<"fileowner">>("getOwner(): tentative int|false"),
    method<status<"filegroup">>("getGroup(): tentative int|false"),
    method<status<"fileatime">>("getATime(): tentative int|false"),
    method<status<"filemtime">>("getMTime(): tentative int|false"),
    method<status<"filectime">>("getCTime(): tentative int|false"),
    method<status<"filetype">>("getType(): tentative string|false"),
    method<test<"is_writable">>("isWritable(): tentative bool"),
    method<test<"is_readable">>("isReadable(): tentative bool"),
    method<test<"is_executable">>("isExecutable(): tentative bool"),
    method<test<"is_file">>("isFile(): tentative bool"),
    method<test<"is_dir">>("isDir(): tentative bool"),
    method<test<"is_link">>("isLink(): tentative bool"),
    method<status<"readlink">>("getLinkTarget(): tentative string|false"),
    method<test<"realpath">>("getRealPath(): tentative string|false"),
    method<file_info>("getFileInfo(?string $class = null): tentative SplFileInfo"),
    method<path_info>("getPathInfo(?string $class = null): tentative ?SplFileInfo"),
    method<set_info_class>("setInfoClass(string $class = \"SplFileInfo\"): tentative void"),
    method<path_name>("__toString(): string"),
    method<debug_info>("__debugInfo(): tentative array"),
};

constexpr ObjectHandlers handlers = handlers_for<FileInfo>();

constexpr BuiltinClass classes[] = {
    BuiltinClass("class SplFileInfo implements Stringable")
        .with(methods)
        .with_state<FileInfo>(handlers)
        .with(modifier::not_serializable),
};

ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

Rc<Object> make_file_info(const FileInfo& origin, std::string_view path, Class* klass) {
    if (!klass) klass = origin.info_class ? origin.info_class : builtin_class<"SplFileInfo">();
    Rc<Object> info = construct_object(klass, String::make(path));
    info->native<FileInfo>().info_class = origin.info_class;
    return info;
}

Owned invoke_or_throw(const char* exception_class, std::string_view function, std::span<const Value> arguments,
                      FunctionRef<std::string()> message) {
    Owned result;
    {
        const Temporarily no_handler(error_state->error_handlers.current.levels, int64_t{0});
        const Temporarily silence(request.error_reporting, request.error_reporting & fatal_levels);
        result = call(Callable{find_builtin_function(function)}, arguments);
    }
    if (result.is_false()) throw_new(exception_class, message());
    return result;
}

} // namespace zou::spl
