// The state of SplFileInfo, which directory iterators and file objects build on.
#pragma once

#include "ext/spl/containers.h"

namespace zou::spl {

struct FileInfo {
    Rc<String> pathname;         ///< Null until a constructor runs. Empty past the end of a directory.
    std::string directory;       ///< What `getPath` gives.
    Class* info_class = nullptr; ///< Null for the default.
    Class* file_class = nullptr;
    /// What a subclass adds to `var_dump`.
    void (*describe)(Object*, ArrayRc& info) = nullptr;
    std::shared_ptr<void> attachment; ///< The state of a subclass in another extension.

    Object* object() { return Object::of_native(*this); }
    void copy_from(FileInfo& original) { *this = original; }
    void set_pathname(std::string_view path);
    String* checked_pathname() const;
    std::string_view filename() const;
    /// An object of `klass`, or else of the info class, for `path`.
    Rc<Object> make_info(String* path, Class* klass = nullptr) const;
};

/// What the constructor of SplFileObject does.
void open_file_object(Object* file, String* path, String* mode, bool uses_include_path, Value context);

// Methods that DirectoryIterator declares again.
Rc<String> get_filename(FileInfo& self);
Rc<String> get_extension(FileInfo& self);
Owned get_basename(FileInfo& self, String* suffix);

} // namespace zou::spl
