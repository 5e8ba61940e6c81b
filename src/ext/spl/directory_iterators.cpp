// DirectoryIterator and its subclasses. Each is also the SplFileInfo of its current entry.
#include "ext/spl/file_info.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/conversions.h"

namespace zou::spl {

namespace {

constexpr int64_t current_as_self = 0x10, current_as_pathname = 0x20, current_mask = 0xf0;
constexpr int64_t key_as_filename = 0x100, key_mask = 0xf00;
constexpr int64_t skip_dots = 0x1000, unix_paths = 0x2000, follow_symlinks = 0x4000, other_mask = 0x7000;

struct Listing {
    Rc<Resource> handle; ///< Of a directory; null for a pattern.
    Rc<String> pattern;
    ArrayRc matches;
    int64_t next_match = 0;
    int64_t flags = 0, index = 0;
    std::string sub_path;
    FileInfo info;

    Listing& checked() { return info.checked_pathname(), *this; }
    bool is_valid() const { return info.checked_pathname()->size() != 0; }
    bool is_dot() const { return info.filename() == "." || info.filename() == ".."; }
    DirectoryStream& stream() const { return static_cast<DirectoryStream&>(stream_of(handle)); }

    void read_one() {
        if (pattern) {
            const Value match = matches->get(next_match++);
            return info.set_pathname(match.is_string() ? match.as_string()->view() : "");
        }
        const Rc<String> name = handle->data ? stream().next_name() : nullptr;
        info.pathname = name ? String::concat(info.directory + '/', name->view()) : Rc<String>(String::empty());
    }

    void read() {
        do read_one();
        while ((flags & skip_dots) && is_dot());
    }

    void rewind() {
        if (checked().handle && handle->data) stream().rewind();
        index = next_match = 0;
        read();
    }

    void open(std::string_view path);

    void copy_from(Listing& original) {
        if (!original.info.pathname) throw_error("The parent constructor has not been called");
        flags = original.flags;
        sub_path = original.sub_path;
        info = original.info;
        open(original.pattern ? original.pattern->view() : original.info.directory);
        for (; index < original.index; ++index) read();
    }
};

constexpr std::string_view glob_scheme = "glob://";

void describe(Object* object, ArrayRc& info) {
    const Listing& self = object->native<Listing>();
    add_private(info, "DirectoryIterator", "glob", self.pattern ? Value(self.pattern) : Value(false));
    add_private(info, "RecursiveDirectoryIterator", "subPathName", String::make(self.sub_path));
}

void Listing::open(std::string_view path) {
    if (path.starts_with(glob_scheme)) {
        pattern = String::make(path);
        const Owned found = call_builtin("glob", String::make(path.substr(glob_scheme.size())));
        if (found.is_array()) matches = found.as_array();
    } else {
        OpenRequest request{std::string(path), "r"};
        std::string error;
        std::unique_ptr<Stream> opened = wrapper_for(request.url).open_directory(request, error);
        if (!opened)
            throw_as("UnexpectedValueException", "{}({}): Failed to open directory: {}",
                     zou::request.frame->function->qualified_name(), path, error);
        handle = make_stream_resource(std::move(opened));
        info.directory = path.substr(0, path.size() - (path.size() > 1 && path.ends_with('/')));
    }
    info.describe = describe;
    read();
}

void construct_with_flags(Listing& self, Path path, int64_t flags) {
    if (path.empty()) throw_argument_error(1, "must not be empty");
    if (self.info.pathname) throw_error("Directory object is already initialized");
    self.flags = flags;
    self.open(path);
}

void construct(Listing& self, Path path) { construct_with_flags(self, path, current_as_self); }

void construct_glob(Listing& self, Path pattern, int64_t flags) {
    const std::string url =
        fmt::format("{}{}", pattern.empty() || pattern.starts_with(glob_scheme) ? "" : glob_scheme, pattern.c_str());
    construct_with_flags(self, {url}, flags);
}

bool is_dot(Listing& self) { return self.is_dot(); }
void rewind(Listing& self) { self.rewind(); }
bool valid(Listing& self) { return self.is_valid(); }
int64_t index(Listing& self) { return self.checked().index; }
Object* itself(Listing& self) { return self.checked().info.object(); }

void next(Listing& self) {
    ++self.checked().index;
    self.read();
}

void seek(Listing& self, int64_t position) {
    Object* object = itself(self);
    if (self.index > position) call_named(object, "rewind"_s);
    while (self.index < position) {
        if (!to_bool(call_named(object, "valid"_s)))
            throw_as("OutOfBoundsException", "Seek position {} is out of range", position);
        call_named(object, "next"_s);
    }
}

Rc<String> key(Listing& self) {
    return (self.flags & key_mask) == key_as_filename ? get_filename(self.info)
                                                      : Rc<String>(self.info.checked_pathname());
}

Owned current(Listing& self) {
    if (self.flags & current_as_pathname) return self.info.checked_pathname();
    if (self.flags & current_mask) return itself(self);
    if (!self.is_valid()) throw_as("RuntimeException", "Could not open file");
    return self.info.make_info(self.info.pathname);
}

constexpr int64_t all_modes = key_mask | current_mask | other_mask;
int64_t get_flags(Listing& self) { return self.flags & all_modes; }
void set_flags(Listing& self, int64_t flags) { self.flags = flags & all_modes; }

bool has_children(Listing& self, bool allows_links) {
    if (!self.is_valid() || self.is_dot()) return false;
    if (const auto is_directory = self.handle && self.handle->data ? self.stream().is_at_directory : std::nullopt)
        return *is_directory;
    if (!call_builtin("is_dir", self.info.pathname).is_true()) return false;
    return allows_links || (self.flags & follow_symlinks) || !call_builtin("is_link", self.info.pathname).is_true();
}

Rc<String> get_sub_path(Listing& self) { return String::make(self.sub_path); }
Rc<String> get_sub_pathname(Listing& self) {
    return String::concat(self.sub_path.empty() ? "" : self.sub_path + '/', self.info.filename());
}

Rc<Object> get_children(Listing& self) {
    Rc<Object> object = construct_object(itself(self)->klass, self.info.pathname, self.flags);
    Listing& children = object->native<Listing>();
    children.sub_path = get_sub_pathname(self)->view();
    children.info.info_class = self.info.info_class;
    children.info.file_class = self.info.file_class;
    return object;
}

int64_t count_matches(Listing& self) {
    if (!self.pattern) throw_error("GlobIterator is not initialized");
    return self.matches->size();
}

constexpr BuiltinFunction directory_methods[] = {
    method<construct>("__construct(string $directory)"),
    method<get_filename>("getFilename(): tentative string"),
    method<get_extension>("getExtension(): tentative string"),
    method<get_basename>("getBasename(string $suffix = \"\"): tentative string"),
    method<is_dot>("isDot(): tentative bool"),
    method<rewind>("rewind(): tentative void"),
    method<valid>("valid(): tentative bool"),
    method<index>("key(): tentative mixed"),
    method<itself>("current(): tentative mixed"),
    method<next>("next(): tentative void"),
    method<seek>("seek(int $offset): tentative void"),
    method<get_filename>("__toString(): string"),
};
constexpr BuiltinFunction filesystem_methods[] = {
    method<construct_with_flags>("__construct(string $directory, int $flags = FilesystemIterator::KEY_AS_PATHNAME | "
                                 "FilesystemIterator::CURRENT_AS_FILEINFO | FilesystemIterator::SKIP_DOTS)"),
    method<rewind>("rewind(): tentative void"),
    method<key>("key(): tentative string"),
    method<current>("current(): tentative SplFileInfo|FilesystemIterator|string"),
    method<get_flags>("getFlags(): tentative int"),
    method<set_flags>("setFlags(int $flags): tentative void"),
};
constexpr BuiltinFunction recursive_methods[] = {
    method<construct_with_flags>("__construct(string $directory, int $flags = FilesystemIterator::KEY_AS_PATHNAME | "
                                 "FilesystemIterator::CURRENT_AS_FILEINFO)"),
    method<has_children>("hasChildren(bool $allowLinks = false): tentative bool"),
    method<get_children>("getChildren(): tentative RecursiveDirectoryIterator"),
    method<get_sub_path>("getSubPath(): tentative string"),
    method<get_sub_pathname>("getSubPathname(): tentative string"),
};
constexpr BuiltinFunction glob_methods[] = {
    method<construct_glob>("__construct(string $pattern, int $flags = FilesystemIterator::KEY_AS_PATHNAME | "
                           "FilesystemIterator::CURRENT_AS_FILEINFO)"),
    method<count_matches>("count(): tentative int"),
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
    class_with_state<Listing>("class DirectoryIterator extends SplFileInfo implements SeekableIterator")
        .with(directory_methods),
    BuiltinClass("class FilesystemIterator extends DirectoryIterator").with(filesystem_methods).with(constants),
    BuiltinClass("class RecursiveDirectoryIterator extends FilesystemIterator implements RecursiveIterator")
        .with(recursive_methods),
    BuiltinClass("class GlobIterator extends FilesystemIterator implements Countable").with(glob_methods),
};
ZOU_BUILTINS("SPL", .classes = classes);

} // namespace

} // namespace zou::spl
