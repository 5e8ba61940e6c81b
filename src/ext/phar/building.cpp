// Putting files into an archive, and changing them.
#include "ext/phar/objects.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/conversions.h"
#include "runtime/include_path.h"

#include <filesystem>

namespace zou::phar {

namespace {

/// The name for a new entry.
std::string checked_name(const Archive& archive, std::string_view name) {
    if (archive.is_read_only())
        fail(R"(phar error: file "{}" in phar "{}" cannot be opened for writing, disabled by ini setting)", name,
             archive.path);
    if (const char* flaw = flaw_of_name(name)) fail("phar error: invalid path \"{}\" contains {}", name, flaw);
    return normal_name(name);
}

Entry& put(Archive& archive, std::string_view name, std::string content) {
    if (is_magic(normal_name(name))) throw_as(bad_call, "Cannot create any files in magic \".phar\" directory");
    return *failing_as(
        bad_call, [&] { return &archive.put(checked_name(archive, name), std::move(content)); },
        fmt::format("Entry {} does not exist and cannot be created: ", name));
}

/// A piece at a time, since a file may be larger than `memory_limit`.
void put_stream(Archive& archive, std::string_view name, Resource* file) {
    std::string content;
    for (StringBuilder piece; file->data && content.size() <= largest_size; piece.truncate(0)) {
        if (stream_of(file).read(piece, 1 << 16).value_or(0) == 0) break;
        content += piece.view();
    }
    struct stat about{};
    const bool has_mode = file->data && stream_of(file).descriptor() >= 0 && stream_of(file).status(about);
    Entry& entry = put(archive, name, std::move(content));
    if (has_mode) entry.permissions = about.st_mode & 0777;
}

Rc<Resource> open_quietly(std::string_view path) {
    if (path.empty() || path.find('\0') != path.npos) return nullptr;
    return open_stream({.url = std::string(path), .mode = "rb", .is_quiet = true});
}

/// Unlike `absolute_path` it follows no link, since the name in the archive comes from it.
std::string expanded(std::string_view path) {
    std::error_code ignored;
    return is_url(path) ? std::string(path) : '/' + normal_name(std::filesystem::absolute(path, ignored).string());
}

class Builder {
public:
    Builder(Archive& archive, Object* source, String* base) : archive_(archive), source_(source) {
        if (base && base->size() != 0) base_ = expanded(base->view());
    }

    ArrayRc build() {
        const std::unique_ptr<ObjectIterator> iterator = make_iterator(source_, false);
        for (iterator->rewind(); iterator->valid(); iterator->next())
            add(Owned(iterator->current().deref()), *iterator);
        save(archive_);
        return added_;
    }

private:
    [[noreturn]] void refuse(std::string_view what, const char* class_name = unexpected) const {
        throw_as(class_name, "Iterator {} {}", source_->klass->display_name(), what);
    }

    std::string key_of(ObjectIterator& iterator) const {
        const Owned key = iterator.key();
        if (!key.is_string()) refuse("returned an invalid key (must return a string)");
        return std::string(key.as_string()->view());
    }

    std::string name_below_base(const std::string& path) const {
        const std::string prefix = base_.ends_with('/') ? base_ : base_ + '/';
        if (!path.starts_with(prefix))
            refuse(fmt::format(R"(returned a path "{}" that is not in the base directory "{}")", path, base_));
        return path.substr(prefix.size());
    }

    void add(const Owned& value, ObjectIterator& iterator) {
        if (value.is_resource()) {
            if (!dynamic_cast<Stream*>(value.as_resource()->data))
                refuse("returned an invalid stream handle", bad_call);
            return add_stream(key_of(iterator), value.as_resource(), "[stream]");
        }
        const bool is_info = value.is_object() && value.as_object()->klass->is_a(builtin_class<"SplFileInfo">());
        if (!is_info && !value.is_string())
            refuse("returned an invalid value (must return a string, a stream, or an SplFileInfo object)");
        if (is_info && base_.empty())
            refuse("returns an SplFileInfo object, so base directory must be specified", bad_call);
        const Rc<String> given = is_info ? value.as_object()->native<Self>().checked_pathname() : value.as_string();
        if (is_info && call_builtin("is_dir", given).is_true()) return;
        const std::string path = expanded(given->view());
        if (path == base_) return;
        const std::string name = base_.empty() ? key_of(iterator) : name_below_base(path);
        const Rc<Resource> file = open_quietly(given->view());
        if (!file) refuse(fmt::format("returned a file that could not be opened \"{}\"", given->view()));
        add_stream(name, file, path);
    }

    void add_stream(const std::string& name, Resource* file, std::string_view origin) {
        if (is_magic(normal_name(name))) return;
        put_stream(archive_, name, file);
        added_.set(String::make(name), String::make(origin));
    }

    Archive& archive_;
    Object* source_;
    std::string base_;
    ArrayRc added_;
};

void recompress_all(Archive& archive, Compression compression) {
    failing_as(bad_call, [&] {
        for (const auto& [name, entry] : archive.entries) archive.recompress(name, compression);
    });
    save(archive);
}

} // namespace

std::string name_argument(Value name) {
    if (name.is_array() || name.is_resource()) throw_argument_type_error(1, "string", name);
    std::string text(to_string(name)->view());
    if (text.find('\0') != text.npos) throw_argument_error(1, "must not contain any null bytes");
    return text;
}

void add_empty_directory(Self& self, Path directory) {
    Archive& archive = archive_of(self);
    if (is_magic(normal_name(directory))) throw_as(bad_call, "Cannot create a directory in magic \".phar\" directory");
    const auto add = [&] {
        const std::string name = checked_name(archive, directory);
        if (archive.find(name) && !archive.is_folder(name))
            fail("phar error: path \"{}\" exists and is a not a directory", name);
        if (!name.empty()) archive.entries.emplace(name, Entry::of({}, true));
    };
    failing_as(bad_call, add, fmt::format("Directory {} does not exist and cannot be created: ", directory.c_str()));
    save(archive);
}

void add_file(Self& self, Path filename, String* name) {
    Archive& archive = archive_of(self);
    const Rc<Resource> file = open_quietly(filename);
    if (!file)
        throw_as("RuntimeException", "phar error: unable to open file \"{}\" to add to phar archive", filename.c_str());
    put_stream(archive, name ? name->view() : filename, file);
    save(archive);
}

void add_from_string(Self& self, Path name, std::string_view content) {
    put(archive_of(self), name, std::string(content));
    save(archive_of(self));
}

void set_file(Self& self, Value given, Value content) {
    const std::string name = name_argument(given);
    if (content.is_array()) throw_argument_type_error(2, "string", content);
    Archive& archive = writable_archive(self, bad_call, writes_disabled);
    if (name == ".phar/stub.php")
        throw_as(bad_call, R"(Cannot set stub "{}" directly in phar "{}", use setStub)", name, archive.path);
    if (name == ".phar/alias.txt")
        throw_as(bad_call, R"(Cannot set alias "{}" directly in phar "{}", use setAlias)", name, archive.path);
    if (is_magic(name)) throw_as(bad_call, "Cannot set any files or directories in magic \".phar\" directory");
    if (content.is_resource()) {
        put_stream(archive, name, stream_argument(content.as_resource(), 2).resource);
    } else {
        put(archive, name, std::string(to_string(content)->view()));
    }
    save(archive);
}

void unset_file(Self& self, Value given) {
    const std::string name = name_argument(given);
    Archive& archive = writable_archive(self, bad_call, writes_disabled);
    if (archive.entries.erase(name)) save(archive);
}

bool delete_file(Self& self, Path name) {
    Archive& archive = writable_archive(self, unexpected, cannot_write);
    if (!archive.entries.erase(std::string(name)))
        throw_as(bad_call, "Entry {} does not exist and cannot be deleted", name.c_str());
    return save(archive), true;
}

bool copy_file(Self& self, Path from, Path to) {
    Archive& archive = writable_archive(
        self, unexpected, fmt::format(R"(Cannot copy "{}" to "{}", phar is read-only)", from.c_str(), to.c_str()));
    const std::string name = normal_name(to);
    const char* objection = is_magic(from)        ? "cannot copy Phar meta-file in"
                            : is_magic(name)      ? "cannot copy to Phar meta-file in"
                            : !archive.find(from) ? "file does not exist in"
                            : archive.find(name)  ? "file must not already exist in phar"
                                                  : nullptr;
    if (objection)
        throw_as(unexpected, R"(file "{}" cannot be copied to file "{}", {} {})", from.c_str(), to.c_str(), objection,
                 archive.path);
    if (const char* flaw = name.empty() ? "empty" : flaw_of_name(to))
        throw_as(unexpected, R"(file "{}" contains invalid characters {}, cannot be copied from "{}" in phar {})",
                 to.c_str(), flaw, from.c_str(), archive.path);
    archive.entries.emplace(name, *archive.find(from));
    return save(archive), true;
}

ArrayRc build_from_directory(Self& self, Path directory, String* pattern) {
    Archive& archive =
        writable_archive(self, unexpected, "Cannot write to archive - write operations restricted by INI setting");
    const Rc<String> base = String::make(directory);
    constexpr int64_t skips_dots = 0x1000;
    Rc<Object> files = construct_object(builtin_class<"RecursiveDirectoryIterator">(), base, skips_dots);
    files = construct_object(builtin_class<"RecursiveIteratorIterator">(), files);
    if (pattern->size() != 0) files = construct_object(builtin_class<"RegexIterator">(), files, pattern);
    return Builder(archive, files, base).build();
}

ArrayRc build_from_iterator(Self& self, Object* iterator, String* base) {
    return Builder(writable_archive(self, unexpected, cannot_write), iterator, base).build();
}

void compress_files(Self& self, int64_t number) {
    Archive& archive = writable_archive(self, bad_call, cannot_recompress);
    const Compression compression = compression_argument(number, false);
    if (archive.format == Format::Tar)
        throw_as(bad_call, "Cannot compress with Gzip compression, tar archives cannot compress individual files, use "
                           "compress() to compress the whole archive");
    recompress_all(archive, compression);
}

bool decompress_files(Self& self) {
    return recompress_all(writable_archive(self, bad_call, cannot_recompress), Compression::None), true;
}

} // namespace zou::phar
