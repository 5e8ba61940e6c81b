// The state of SplFileInfo, and of the directory iterators that extend it.
#pragma once

#include "ext/spl/spl.h"

#include <string>

namespace zou::spl {

struct FileInfo {
    std::optional<std::string> path_name; ///< Of an iterator: that of its current entry, or empty at the end.
    std::string directory;
    Class* info_class = nullptr;

    // Of an iterator.
    ArrayRc entries;
    int64_t position = 0;
    int64_t flags = 0;
    std::string sub_path;

    const std::string& full_name() const {
        if (!path_name) throw_error("Object not initialized");
        return *path_name;
    }
    std::string_view file_name() const {
        const std::string_view name = full_name();
        return !directory.empty() && directory.size() < name.size() ? name.substr(directory.size() + 1) : name;
    }
    void visit(ValueVisitor) const {}
};

/// A new SplFileInfo, or an object of the class that `origin` was told to use.
Rc<Object> make_file_info(const FileInfo& origin, std::string_view path, Class* klass = nullptr);

/// Calls a function on files, and throws its warning as an exception of the given class.
Owned invoke_or_throw(const char* exception_class, std::string_view function, std::span<const Value> arguments,
                      FunctionRef<std::string()> message);

} // namespace zou::spl
