// DirectoryIterator, FilesystemIterator and RecursiveDirectoryIterator.
#include "ext/spl/file_info.h"

namespace zou::spl {

namespace {

constexpr int64_t current_as_self = 0x10, current_as_pathname = 0x20, current_mask = 0xf0;
constexpr int64_t key_as_filename = 0x100, key_mask = 0xf00;
constexpr int64_t skip_dots = 0x1000, unix_paths = 0x2000, follow_symlinks = 0x4000, other_mask = 0x7000;
constexpr int64_t unsorted = 2;

bool is_dot_name(std::string_view name) { return name == "." || name == ".."; }

bool valid(FileInfo& self) { return self.full_name(), self.position < self.entries->size(); }
String* entry(FileInfo& self) { return valid(self) ? self.entries->get(self.position).as_string() : String::empty(); }
bool is_dot(FileInfo& self) { return is_dot_name(entry(self)->view()); }

void move_to(FileInfo& self, int64_t position) {
    self.position = position;
    self.path_name = valid(self) ? fmt::format("{}/{}", self.directory, entry(self)->view()) : "";
}

void read_entries(FileInfo& self, std::string_view path) {
    const Owned name = String::make(path);
    const Value arguments[] = {name, unsorted};
    const std::string method = request.frame->function->qualified_name();
    const Owned names = invoke_or_throw("UnexpectedValueException", "scandir", arguments, [&] {
        return fmt::format("{}({}): Failed to open directory: {}", method, path, std::strerror(errno));
    });
    self.entries = {};
    for (auto [index, each] : *names.as_array())
        if (!(self.flags & skip_dots) || !is_dot_name(each.as_string()->view())) self.entries.append(each);
    self.path_name = "";
    move_to(self, 0);
}

void open_with_flags(FileInfo& self, Path path, int64_t flags) {
    if (path.empty()) throw_argument_error(1, "must not be empty");
    if (self.path_name) throw_error("Directory object is already initialized");
    self.flags = flags;
    self.directory = path.substr(0, path.size() - (path.size() > 1 && path.ends_with('/')));
    read_entries(self, path);
}

void open_directory(FileInfo& self, Path path) { open_with_flags(self, path, current_as_self); }
void rewind_directory(FileInfo& self) { self.full_name(), read_entries(self, self.directory); }
void next(FileInfo& self) { move_to(self, self.position + 1); }
int64_t position(FileInfo& self) { return self.full_name(), self.position; }
Object* itself(FileInfo& self) { return self.full_name(), Object::of_native(self); }

void seek(FileInfo& self, int64_t offset) {
    if (self.position > offset) invoke(itself(self), "rewind");
    while (self.position < offset) {
        if (!to_bool(invoke(itself(self), "valid")))
            throw_as("OutOfBoundsException", "Seek position {} is out of range", offset);
        invoke(itself(self), "next");
    }
}

Rc<String> key(FileInfo& self) {
    return self.flags & key_as_filename ? Rc<String>(entry(self)) : String::make(self.full_name());
}

Owned current(FileInfo& self) {
    if (self.flags & current_as_pathname) return String::make(self.full_name());
    return self.flags & current_mask ? Rc<Object>(itself(self)) : make_file_info(self, self.full_name());
}

int64_t flags(FileInfo& self) { return self.flags & (current_mask | key_mask | other_mask); }
void set_flags(FileInfo& self, int64_t flags) { self.flags = flags; }

bool has_children(FileInfo& self, bool allows_links) {
    if (!valid(self) || is_dot(self)) return false;
    const Rc<String> path = String::make(self.full_name());
    return (allows_links || (self.flags & follow_symlinks) || !to_bool(invoke("is_link", path))) &&
           to_bool(invoke("is_dir", path));
}

Rc<String> sub_path(FileInfo& self) { return String::make(self.sub_path); }
Rc<String> sub_path_name(FileInfo& self) {
    return self.sub_path.empty() ? Rc<String>(entry(self))
                                 : String::make(fmt::format("{}/{}", self.sub_path, entry(self)->view()));
}

Rc<Object> children(FileInfo& self) {
    Rc<Object> child = construct_object(itself(self)->klass, String::make(self.full_name()), self.flags);
    child->native<FileInfo>().sub_path = sub_path_name(self)->view();
    child->native<FileInfo>().info_class = self.info_class;
    return child;
}

constexpr BuiltinFunction directory_methods[] = {
    method<open_directory>("__construct(string $directory)"),
    method<entry>("getFilename(): tentative string"),
    method<is_dot>("isDot(): tentative bool"),
    method<rewind_directory>("rewind(): tentative void"),
    method<valid>("valid(): tentative bool"),
    method<position>("key(): tentative mixed"),
    method<itself>("current(): tentative mixed"),
    method<next>("next(): tentative void"),
    method<seek>("seek(int $offset): tentative void"),
    method<entry>("__toString(): string"),
};
constexpr BuiltinFunction filesystem_methods[] = {
    method<open_with_flags>("__construct(string $directory, int $flags = FilesystemIterator::KEY_AS_PATHNAME | "
                            "FilesystemIterator::CURRENT_AS_FILEINFO | FilesystemIterator::SKIP_DOTS)"),
    method<rewind_directory>("rewind(): tentative void"),
    method<key>("key(): tentative string"),
    method<current>("current(): tentative SplFileInfo|FilesystemIterator|string"),
    method<flags>("getFlags(): tentative int"),
    method<set_flags>("setFlags(int $flags): tentative void"),
};
constexpr BuiltinFunction recursive_methods[] = {
    method<open_with_flags>("__construct(string $directory, int $flags = FilesystemIterator::KEY_AS_PATHNAME | "
                            "FilesystemIterator::CURRENT_AS_FILEINFO)"),
    method<has_children>("hasChildren(bool $allowLinks = false): tentative bool"),
    method<children>("getChildren(): tentative RecursiveDirectoryIterator"),
    method<sub_path>("getSubPath(): tentative string"),
    method<sub_path_name>("getSubPathname(): tentative string"),
};

constexpr BuiltinConstant constants[] = {
    constant("CURRENT_MODE_MASK", current_mask),
    constant("CURRENT_AS_PATHNAME", current_as_pathname),
    constant("CURRENT_AS_FILEINFO", 0),
    constant("CURRENT_AS_SELF", current_as_self),
    constant("KEY_MODE_MASK", key_mask),
    constant("KEY_AS_PATHNAME", 0),
    constant("FOLLOW_SYMLINKS", follow_symlinks),
    constant("KEY_AS_FILENAME", key_as_filename),
    constant("NEW_CURRENT_AND_KEY", key_as_filename),
    constant("OTHER_MODE_MASK", other_mask),
    constant("SKIP_DOTS", skip_dots),
    constant("UNIX_PATHS", unix_paths),
};

constexpr BuiltinClass classes[] = {
    BuiltinClass("class DirectoryIterator extends SplFileInfo implements SeekableIterator").with(directory_methods),
    BuiltinClass("class FilesystemIterator extends DirectoryIterator").with(filesystem_methods).with(constants),
    BuiltinClass("class RecursiveDirectoryIterator extends FilesystemIterator implements RecursiveIterator")
        .with(recursive_methods),
};

ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
