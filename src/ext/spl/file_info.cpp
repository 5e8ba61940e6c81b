// SplFileInfo.
#include "ext/spl/file_info.h"

#include "ext/spl/warnings.h"
#include "ext/standard/paths.h"

#include <climits>
#include <unistd.h>

namespace zou::spl {

void FileInfo::set_pathname(std::string_view path) {
    while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
    const size_t slash = path.rfind('/');
    directory = path.substr(0, slash == path.npos ? 0 : slash);
    pathname = String::make(path);
}

String* FileInfo::checked_pathname() const {
    if (!pathname) throw_error("Object not initialized");
    return pathname;
}

std::string_view FileInfo::filename() const {
    const std::string_view path = checked_pathname()->view();
    return !directory.empty() && directory.size() < path.size() ? path.substr(directory.size() + 1) : path;
}

Rc<Object> FileInfo::make_info(String* path, Class* klass) const {
    Rc<Object> info = instantiate(klass ? klass : info_class ? info_class : builtin_class<"SplFileInfo">());
    FileInfo& state = info->native<FileInfo>();
    state.info_class = info_class;
    state.file_class = file_class;
    Function* constructor = info->klass->magic.constructor;
    constructor->scope == builtin_class<"SplFileInfo">() ? state.set_pathname(path->view())
                                                         : void(call_method(info, constructor, path));
    return info;
}

Rc<String> get_filename(FileInfo& self) { return String::make(self.filename()); }
Owned get_basename(FileInfo& self, String* suffix) { return call_builtin("basename", get_filename(self), suffix); }

Rc<String> get_extension(FileInfo& self) {
    const std::string_view name = base_name(self.filename());
    const size_t dot = name.rfind('.');
    return String::make(dot == name.npos ? std::string_view() : name.substr(dot + 1));
}

namespace {

void construct(FileInfo& self, Path path) { self.set_pathname(path); }
Rc<String> get_path(FileInfo& self) { return String::make(self.directory); }
String* get_pathname(FileInfo& self) { return self.pathname ? self.pathname.get() : String::empty(); }

/// Asks one of the functions that take a file's name.
template <StringLiteral function> Owned ask(FileInfo& self) {
    Owned answer;
    with_warnings_as("RuntimeException", [&] { answer = call_builtin(function.bytes, self.checked_pathname()); });
    return answer;
}

Rc<String> get_link_target(FileInfo& self) {
    if (self.checked_pathname()->size() == 0) throw_value_error("Filename cannot be empty");
    char target[PATH_MAX];
    const ssize_t size = readlink(self.pathname->data(), target, sizeof target);
    if (size < 0)
        throw_as("RuntimeException", "Unable to read link {}, error: {}", self.pathname->view(), std::strerror(errno));
    return String::make({target, static_cast<size_t>(size)});
}

Owned get_real_path(FileInfo& self) { return self.pathname ? call_builtin("realpath", self.pathname) : false; }

template <StringLiteral base> Class* class_argument(String* name, std::string_view or_null = {}) {
    Class* klass = name ? find_or_autoload_class(name->view()) : nullptr;
    if (name && (!klass || !klass->is_a(builtin_class<base>())))
        throw_argument_as("TypeError", 1, "must be a class name derived from {}{}, {} given", base.bytes, or_null,
                          name->view());
    return klass;
}

Rc<Object> get_file_info(FileInfo& self, String* class_name) {
    return self.make_info(self.checked_pathname(), class_argument<"SplFileInfo">(class_name, " or null"));
}

Rc<Object> get_path_info(FileInfo& self, String* class_name) {
    Class* klass = class_argument<"SplFileInfo">(class_name, " or null");
    if (get_pathname(self)->size() == 0) return nullptr;
    return self.make_info(call_builtin("dirname", self.pathname).as_string(), klass);
}

Rc<Object> open_file(FileInfo& self, String* mode, bool uses_include_path, Value context) {
    if (!context.is_null() && !context.is_resource()) throw_argument_type_error(3, "resource or null", context);
    Class* klass = self.file_class ? self.file_class : builtin_class<"SplFileObject">();
    if (klass->magic.constructor->def) return construct_object(klass, self.checked_pathname(), mode);
    Rc<Object> file = instantiate(klass);
    open_file_object(file, self.checked_pathname(), mode, uses_include_path, context);
    return file;
}

void set_file_class(FileInfo& self, String* name) { self.file_class = class_argument<"SplFileObject">(name); }
void set_info_class(FileInfo& self, String* name) { self.info_class = class_argument<"SplFileInfo">(name); }

ArrayRc debug_view(FileInfo& self) {
    const bool has_name = self.pathname && (self.pathname->size() != 0 || !self.describe);
    ArrayRc info =
        debug_info(self.object(), "SplFileInfo", {{"pathName", has_name ? Value(self.pathname) : Value(false)}});
    if (has_name) add_private(info, "SplFileInfo", "fileName", get_filename(self));
    if (self.describe) self.describe(self.object(), info);
    return info;
}

void bad_state(FileInfo&) { throw_error("The parent constructor was not called: the object is in an invalid state"); }

constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(string $filename)"),
    method<get_path>("getPath(): tentative string"),
    method<get_filename>("getFilename(): tentative string"),
    method<get_extension>("getExtension(): tentative string"),
    method<get_basename>("getBasename(string $suffix = \"\"): tentative string"),
    method<get_pathname>("getPathname(): tentative string"),
    method<ask<"fileperms">>("getPerms(): tentative int|false"),
    method<ask<"fileinode">>("getInode(): tentative int|false"),
    method<ask<"filesize">>("getSize(): tentative int|false"),
    method<ask<"fileowner">>("getOwner(): tentative int|false"),
    method<ask<"filegroup">>("getGroup(): tentative int|false"),
    method<ask<"fileatime">>("getATime(): tentative int|false"),
    method<ask<"filemtime">>("getMTime(): tentative int|false"),
    method<ask<"filectime">>("getCTime(): tentative int|false"),
    method<ask<"filetype">>("getType(): tentative string|false"),
    method<ask<"is_writable">>("isWritable(): tentative bool"),
    method<ask<"is_readable">>("isReadable(): tentative bool"),
    method<ask<"is_executable">>("isExecutable(): tentative bool"),
    method<ask<"is_file">>("isFile(): tentative bool"),
    method<ask<"is_dir">>("isDir(): tentative bool"),
    method<ask<"is_link">>("isLink(): tentative bool"),
    method<get_link_target>("getLinkTarget(): tentative string|false"),
    method<get_real_path>("getRealPath(): tentative string|false"),
    method<get_file_info>("getFileInfo(?string $class = null): tentative SplFileInfo"),
    method<get_path_info>("getPathInfo(?string $class = null): tentative ?SplFileInfo"),
    method<open_file>(
        "openFile(string $mode = \"r\", bool $useIncludePath = false, $context = null): tentative SplFileObject"),
    method<set_file_class>("setFileClass(string $class = SplFileObject::class): tentative void"),
    method<set_info_class>("setInfoClass(string $class = SplFileInfo::class): tentative void"),
    method<get_pathname>("__toString(): string"),
    method<debug_view>("__debugInfo(): tentative array"),
    method<bad_state>("final _bad_state_ex(): void").deprecated("8.2"),
};
constexpr BuiltinClass classes[] = {
    class_with_state<FileInfo>("class SplFileInfo implements Stringable")
        .with(methods)
        .with(modifier::not_serializable),
};
ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
