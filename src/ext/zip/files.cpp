// Putting files into an archive, and taking them out.
#include "ext/native_state.h"
#include "ext/standard/streams/wrapper.h"
#include "ext/zip/archive.h"
#include "runtime/base_directories.h"
#include "runtime/conversions.h"

#include <filesystem>
#include <sys/stat.h>

namespace zou::zips {

namespace {

/// Adds a file under a name, or with no name replaces the entry at `index`.
bool put_file(ArchiveState& self, std::string_view path, const char* name, int64_t index, int64_t start, int64_t length,
              int64_t flags) {
    self.zip();
    if (!may_use_path(path)) return false;
    const std::string absolute = absolute_path(path);
    struct stat about{};
    if (stat(absolute.c_str(), &about) != 0) return function_warning("No such file or directory"), false;
    zip_t* zip = self.zip();
    length = std::max<int64_t>(length, 0);
    zip_source_t* source = nullptr;
    if (!(flags & open_file_now)) {
        source = zip_source_file(zip, absolute.c_str(), start, length);
    } else if (FILE* file = std::fopen(absolute.c_str(), "rbe")) {
        source = zip_source_filep(zip, file, start, length);
        if (!source) std::fclose(file);
    }
    if (!source) return false;
    const auto library_flags = static_cast<zip_flags_t>(flags & ~open_file_now);
    if (name) self.last_added = zip_file_add(zip, name, source, library_flags);
    if (name ? self.last_added < 0 : zip_file_replace(zip, index, source, library_flags) != 0)
        return zip_source_free(source), false;
    return zip_error_clear(zip), true;
}

/// The options of `addGlob` and `addPattern`.
class AddOptions {
public:
    explicit AddOptions(const Array* options) : options_(options) {
        if (const Value flag = options->get("remove_all_path"_s); !flag.is_undef()) {
            if (!flag.is_bool())
                function_warning(R"(Option "remove_all_path" must be of type bool, {} given)", type_name(flag));
            removes_folders_ = to_bool(flag);
        }
        compression_ = number("comp_method"_s, -1);
        level_ = number("comp_flags"_s, 0);
        encryption_ = number("enc_method"_s, -1);
        password_ = text("enc_password"_s);
        removed_ = not_empty("remove_path"_s);
        added_ = not_empty("add_path"_s);
        const Value flags = options->get("flags"_s);
        if (!flags.is_undef() && !flags.is_int())
            throw_type_error(R"(Option "flags" must be of type int, {} given)", type_name(flags));
        if (flags.is_int()) flags_ = flags.as_int();
    }

    bool add(ArchiveState& self, std::string_view path) const {
        std::string_view name = path;
        if (removes_folders_) {
            name.remove_prefix(name.rfind('/') + 1);
        } else if (!removed_.empty() && name.size() > removed_.size() && name.starts_with(removed_)) {
            name.remove_prefix(removed_.size() + (name[removed_.size()] == '/'));
        }
        if (!put_file(self, path, (added_ + std::string(name)).c_str(), 0, 0, 0, flags_)) return false;
        const auto index = static_cast<uint64_t>(self.last_added);
        return (compression_ < 0 || zip_set_file_compression(self.zip(), index, compression_, level_) == 0) &&
               (encryption_ < 0 ||
                zip_file_set_encryption(self.zip(), index, encryption_, password_ ? password_->c_str() : nullptr) == 0);
    }

private:
    int number(String* name, int absent) const {
        const Value value = options_->get(name);
        if (value.is_undef()) return absent;
        if (!value.is_int())
            function_warning(R"(Option "{}" must be of type int, {} given)", name->view(), type_name(value));
        return static_cast<int>(to_int(value));
    }
    std::optional<std::string> text(String* name) const {
        const Value value = options_->get(name);
        if (value.is_undef()) return {};
        if (!value.is_string())
            throw_type_error(R"(Option "{}" must be of type string, {} given)", name->view(), type_name(value));
        return std::string(value.as_string()->view());
    }
    std::string not_empty(String* name) const {
        const std::optional<std::string> value = text(name);
        if (value == "") throw_value_error(R"(Option "{}" must not be empty)", name->view());
        return value.value_or("");
    }

    const Array* options_;
    std::string removed_, added_;
    std::optional<std::string> password_;
    int64_t flags_ = ZIP_FL_OVERWRITE;
    int compression_, level_, encryption_;
    bool removes_folders_ = false;
};

Owned add_all(ArchiveState& self, const Owned& paths, const AddOptions& options) {
    if (!paths.is_array()) return false;
    for (const auto [key, path] : *paths.as_array())
        if (!options.add(self, path.as_string()->view())) return false;
    return paths;
}

bool ensure_folder(const std::string& folder) {
    std::string url = folder;
    StreamWrapper& wrapper = wrapper_for(url);
    struct stat about{};
    return wrapper.status(url, about, false, true) || wrapper.make_directory(url, 0777, true, nullptr);
}

bool extract_entry(ArchiveState& self, const std::string& folder, int64_t index) {
    zip_stat_t about;
    if (index < 0 || zip_stat_index(self.zip(), index, 0, &about) != 0) return false;
    // Nothing is above the root, so no name can lead out of the folder.
    const std::string name = std::filesystem::path(std::string("/") + about.name).lexically_normal();
    const std::string path = folder + name;
    if (!ensure_folder(path.substr(0, path.rfind('/')))) return false;
    if (name.ends_with('/')) return true;

    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(zip_fopen_index(self.zip(), index, 0), zip_fclose);
    const Rc<Resource> file = entry ? open_stream({path, "wb"}) : nullptr;
    if (!file) return false;
    char piece[16384];
    int64_t count = 0;
    while ((count = zip_fread(entry.get(), piece, sizeof piece)) > 0) {
        const auto size = static_cast<size_t>(count);
        if (!file->data || stream_of(file).write({piece, size}) != size) return false;
    }
    if (file->data && stream_of(file).descriptor() >= 0) {
        const timespec times[] = {{about.mtime, 0}, {about.mtime, 0}};
        futimens(stream_of(file).descriptor(), times);
    }
    return count == 0;
}

} // namespace

bool add_file(ArchiveState& self, Path path, std::string_view name, int64_t start, int64_t length, int64_t flags) {
    require_not_empty(path, 1);
    return put_file(self, path, name.empty() ? path.c_str() : name.data(), 0, start, length, flags);
}

bool replace_file(ArchiveState& self, Path path, int64_t index, int64_t start, int64_t length, int64_t flags) {
    require_not_empty(path, 1);
    if (index < 0) throw_argument_error(2, "must be greater than or equal to 0");
    return put_file(self, path, nullptr, index, start, length, flags);
}

Owned add_glob(ArchiveState& self, Path pattern, int64_t flags, Array* options) {
    require_not_empty(pattern, 1);
    const AddOptions parsed(options);
    return add_all(self, call_builtin("glob", String::make(pattern), flags), parsed);
}

Owned add_pattern(ArchiveState& self, String* pattern, Path folder, Array* options) {
    require_not_empty(pattern->view(), 1);
    const AddOptions parsed(options);
    const Owned names = call_builtin("scandir", String::make(folder));
    const Owned matching = names.is_array() ? call_builtin("preg_grep", pattern, names) : names;
    if (!matching.is_array()) return false;
    ArrayRc paths;
    for (const auto [key, name] : *matching.as_array()) {
        const Rc<String> path = String::make(fmt::format("{}/{}", folder.c_str(), name.as_string()->view()));
        if (struct stat about{}; stat(path->data(), &about) == 0 && !S_ISDIR(about.st_mode)) paths.append(path);
    }
    return add_all(self, paths, parsed);
}

bool extract_to(ArchiveState& self, Path path, Value names) {
    self.zip();
    const std::string folder(path);
    if (folder.empty() || !ensure_folder(folder)) return false;
    if (names.is_null()) {
        for (int64_t index = 0; index < zip_get_num_entries(self.zip(), 0); ++index)
            if (!extract_entry(self, folder, index)) return false;
        return true;
    }
    const ArrayRc list = to_array(names);
    for (const auto [key, element] : *list) {
        const Value name = element.deref();
        if (name.is_string() && !extract_entry(self, folder, zip_name_locate(self.zip(), name.as_string()->data(), 0)))
            return false;
    }
    return !list->is_empty();
}

} // namespace zou::zips
