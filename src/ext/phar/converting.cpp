// Writing an archive again in another format, and extracting its files.
#include "ext/phar/objects.h"
#include "runtime/base_directories.h"
#include "runtime/conversions.h"
#include "runtime/include_path.h"
#include "runtime/settings.h"

#include <filesystem>
#include <sys/stat.h>

namespace zou::phar {

namespace {

std::string usual_extension(const Archive& archive) {
    return fmt::format("{}{}{}", archive.is_data ? "" : ".phar",
                       archive.format == Format::Tar   ? ".tar"
                       : archive.format == Format::Zip ? ".zip"
                                                       : "",
                       archive.compression == Compression::Gzip    ? ".gz"
                       : archive.compression == Compression::Bzip2 ? ".bz2"
                                                                   : "");
}

/// Without the extensions of archives, or else without its last one.
std::string_view stem_of(std::string_view path) {
    const size_t name = path.rfind('/') + 1, size = path.size();
    for (const std::string_view extension : {".gz", ".bz2", ".tar", ".zip", ".phar"}) {
        if (path.ends_with(extension) && path.size() - name > extension.size()) path.remove_suffix(extension.size());
    }
    return path.size() == size && path.find('.', name + 1) != path.npos ? path.substr(0, path.rfind('.')) : path;
}

Rc<Object> convert(const Archive& original, bool is_data, Format format, Compression compression, String* extension) {
    if (format == Format::Zip && compression != Compression::None)
        throw_as(bad_call,
                 "Cannot compress entire archive with {}, zip archives do not support whole-archive compression",
                 compression == Compression::Gzip ? "gzip" : "bz2");
    const auto archive = std::make_shared<Archive>(Archive{.format = format,
                                                           .compression = compression,
                                                           .is_data = is_data,
                                                           .stub = is_data ? "" : original.stub,
                                                           .metadata = original.metadata,
                                                           .entries = original.entries});
    if (!is_data) archive->alias = original.alias;
    if (const size_t halt = end_of_halt(archive->stub); halt != std::string::npos)
        archive->stub = archive->stub.substr(0, halt) + " ?>\r\n";
    const std::string_view given = extension ? extension->view() : "";
    const std::string& path = archive->path =
        std::string(stem_of(original.path)) +
        (extension ? fmt::format("{}{}", given.starts_with('.') ? "" : ".", given) : usual_extension(*archive));
    if (given.find_first_of(std::string_view("/\0", 2)) != given.npos || !is_valid_path(path, !is_data))
        throw_as(bad_call, "{}phar \"{}\" has invalid extension {}", is_data ? "data " : "", path, given);
    if (const ArchivePointer open = find_archive(path); open.use_count() > 2)
        throw_as(bad_call,
                 "Unable to add newly converted phar \"{}\" to the list of phars, a phar with that name already exists",
                 path);
    if (std::error_code ignored; !may_use_path(path) || std::filesystem::exists(path, ignored))
        throw_as(bad_call, "phar \"{}\" exists and must be unlinked prior to conversion", path);

    failing_as(unexpected, [&] {
        std::erase_if(archive->entries, [](const auto& pair) { return is_magic(pair.first); });
        for (auto& [name, entry] : archive->entries) {
            if (format == Format::Tar) archive->recompress(name, Compression::None);
            if (format == Format::Tar || original.format != Format::Tar || entry.is_directory) continue;
            // Only tar has links, and it has no checksums.
            const Entry plain = Entry::of(archive->content(name));
            entry.stored = plain.stored, entry.size = plain.size, entry.crc = plain.crc, entry.link.clear();
        }
        archive->save();
    });
    remember_archive(archive);
    return construct_object(builtin_class(is_data ? "PharData" : "Phar"), String::make(path));
}

void extract_entry(Archive& archive, const std::string& name, const std::string& directory, bool overwrites) {
    if (is_magic(name) || !archive.find(name)) return;
    // Names cannot lead upwards, and a link becomes a copy, so nothing is written outside the folder.
    const std::filesystem::path path = fmt::format("{}/{}", directory, name);
    const Entry entry = *archive.find(name);
    const std::string start = fmt::format(R"(Cannot extract "{}")", name);
    if (!may_use_path(path.native()))
        fail(R"({} to "{}", openbasedir/safe mode restrictions in effect)", start, path.native());
    std::error_code error;
    const bool is_folder = entry.is_directory || (!entry.link.empty() && archive.is_folder(entry.link));
    if (!overwrites && !is_folder && exists(symlink_status(path, error)))
        fail(R"({} to "{}", path already exists)", start, path.native());
    const std::filesystem::path folder = is_folder ? path : path.parent_path();
    if (create_directories(folder, error), error)
        fail(R"({}, could not create directory "{}")", start, folder.native());
    if (is_folder) return;
    const Bytes content = entry.link.empty() || archive.find(entry.link) ? archive.content(name) : Bytes();
    if (is_symlink(path, error)) remove(path, error);
    if (!write_file(path, content.view)) fail(R"({}, could not open for writing "{}")", start, path.native());
    if (entry.link.empty() && chmod(path.c_str(), entry.permissions) != 0)
        fail(R"({} to "{}", setting file permissions failed)", start, path.native());
}

/// A name that ends in a slash stands for all below it, and an empty one for everything.
void extract_named(Archive& archive, std::string_view wanted, const std::string& directory, bool overwrites) {
    std::vector<std::string> names;
    const bool is_prefix = wanted.empty() || wanted.ends_with('/');
    if (!is_prefix && archive.find(wanted)) names.emplace_back(wanted);
    for (auto at = archive.entries.lower_bound(wanted);
         is_prefix && at != archive.entries.end() && at->first.starts_with(wanted); ++at)
        names.push_back(at->first);
    if (names.empty() && !wanted.empty())
        throw_as("PharException",
                 R"(phar error: attempted to extract non-existent file or directory "{}" from phar "{}")", wanted,
                 archive.path);
    forget_file_status();
    const auto extract = [&] {
        for (const std::string& name : names) extract_entry(archive, name, directory, overwrites);
    };
    failing_as("PharException", extract, fmt::format("Extraction from phar \"{}\" failed: ", archive.path));
}

} // namespace

Rc<Object> compress_archive(Self& self, int64_t compression, String* extension) {
    const Archive& archive = writable_archive(self, unexpected, "Cannot compress phar archive, phar is read-only");
    if (archive.format == Format::Zip)
        throw_as(unexpected, "Cannot compress zip-based archives with whole-archive compression");
    return convert(archive, archive.is_data, archive.format, compression_argument(compression, true), extension);
}

Rc<Object> decompress_archive(Self& self, String* extension) {
    const Archive& archive = writable_archive(self, unexpected, "Cannot decompress phar archive, phar is read-only");
    if (archive.format == Format::Zip)
        throw_as(unexpected, "Cannot decompress zip-based archives with whole-archive compression");
    return convert(archive, archive.is_data, archive.format, Compression::None, extension);
}

Rc<Object> convert_to_executable(Self& self, std::optional<int64_t> format, std::optional<int64_t> compression,
                                 String* extension) {
    const Archive& archive = archive_of(self);
    if (setting_flag("phar.readonly"))
        throw_as(unexpected, "Cannot write out executable phar archive, phar is read-only");
    if (format && (format < 0 || format > 3))
        throw_as(bad_call, "Unknown file format specified, please pass one of Phar::PHAR, Phar::TAR or Phar::ZIP");
    return convert(archive, false, format > 0 ? static_cast<Format>(*format) : archive.format,
                   compression ? compression_argument(*compression, true) : archive.compression, extension);
}

Rc<Object> convert_to_data(Self& self, std::optional<int64_t> number, std::optional<int64_t> compression,
                           String* extension) {
    const Archive& archive = archive_of(self);
    if (number && (number < 0 || number > 3))
        throw_as(bad_call, "Unknown file format specified, please pass one of Phar::TAR or Phar::ZIP");
    const Format format = number > 0 ? static_cast<Format>(*number) : archive.format;
    if (format == Format::Phar) throw_as(unexpected, "Cannot write out data phar archive, use Phar::TAR or Phar::ZIP");
    return convert(archive, true, format, compression ? compression_argument(*compression, true) : archive.compression,
                   extension);
}

bool extract_to(Self& self, Path path, Value files, bool overwrites) {
    Archive& archive = archive_of(self);
    if (path.empty()) throw_as("InvalidArgumentException", "Invalid argument, extraction path must be non-zero length");
    const std::string directory(path);
    std::error_code error;
    if (const auto status = std::filesystem::status(directory, error); exists(status) && !is_directory(status))
        throw_as("RuntimeException", "Unable to use path \"{}\" for extraction, it is a file, must be a directory",
                 directory);
    if (is_url(directory) || !may_use_path(directory) || (std::filesystem::create_directories(directory, error), error))
        throw_as("RuntimeException", "Unable to create path to extract files to: {}", directory);
    if (files.is_null()) return extract_named(archive, "", directory, overwrites), true;
    const ArrayRc names = to_array(files);
    for (const auto [key, name] : *names) {
        if (!name.deref().is_string())
            throw_as("InvalidArgumentException",
                     "Invalid argument, array of filenames to extract contains non-string value");
        extract_named(archive, name.deref().as_string()->view(), directory, overwrites);
    }
    return !names->is_empty();
}

} // namespace zou::phar
