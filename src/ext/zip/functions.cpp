// The deprecated functions that read an archive entry by entry.
#include "ext/standard/streams/wrapper.h"
#include "ext/zip/archive.h"
#include "runtime/base_directories.h"
#include "runtime/resources.h"

namespace zou::zips {

namespace {

struct Directory final : ResourceData {
    std::shared_ptr<Archive> archive;
    int64_t next_index = 0;

    std::string_view type_name() const override { return "Zip Directory"; }
};

struct Entry final : ResourceData {
    std::unique_ptr<Stream> content;
    zip_stat_t about{};

    std::string_view type_name() const override { return "Zip Entry"; }
};

Owned open_directory(Path path) {
    require_not_empty(path, 1);
    if (!may_use_path(path)) return false;
    int error = 0;
    auto directory = std::make_unique<Directory>();
    directory->archive = Archive::open(path, 0, error);
    return directory->archive ? Owned(make_resource(std::move(directory))) : Owned(error);
}

void close_directory(Resource* directory) { resource_as<Directory>(directory), close_resource(directory); }

Owned next_entry(Resource* resource) {
    Directory& directory = resource_as<Directory>(resource);
    auto entry = std::make_unique<Entry>();
    entry->content = open_entry(directory.archive, directory.next_index, 0);
    if (!entry->content) return false;
    zip_stat_index(directory.archive->handle(), directory.next_index++, 0, &entry->about);
    return make_resource(std::move(entry));
}

bool check_entry(Resource* directory, Resource* entry, std::string_view) {
    return resource_as<Directory>(directory), resource_as<Entry>(entry), true;
}
bool close_entry(Resource* entry) { return resource_as<Entry>(entry), close_resource(entry), true; }

Rc<String> read_entry(Resource* entry, int64_t length) {
    return resource_as<Entry>(entry).content->read_rest(length > 0 ? length : 1024);
}

const zip_stat_t& about(Resource* entry) { return resource_as<Entry>(entry).about; }
Rc<String> name_of(Resource* entry) { return String::make(about(entry).name); }
int64_t compressed_size_of(Resource* entry) { return static_cast<int64_t>(about(entry).comp_size); }
int64_t size_of(Resource* entry) { return static_cast<int64_t>(about(entry).size); }

Rc<String> method_of(Resource* entry) {
    constexpr const char* names[] = {"stored",   "shrunk",    "reduced",  "reduced",   "reduced",  "reduced",
                                     "imploded", "tokenized", "deflated", "deflatedX", "implodedX"};
    return about(entry).comp_method < std::size(names) ? String::make(names[about(entry).comp_method]) : nullptr;
}

constexpr const char* use_stat = "use ZipArchive::statIndex() instead";
constexpr BuiltinFunction functions[] = {
    function<open_directory>("zip_open(string $filename)").deprecated("8.0", "use ZipArchive::open() instead"),
    function<close_directory>("zip_close($zip): void").deprecated("8.0", "use ZipArchive::close() instead"),
    function<next_entry>("zip_read($zip)").deprecated("8.0", use_stat),
    function<check_entry>("zip_entry_open($zip_dp, $zip_entry, string $mode = \"rb\"): bool").deprecated("8.0"),
    function<close_entry>("zip_entry_close($zip_entry): bool").deprecated("8.0"),
    function<read_entry>("zip_entry_read($zip_entry, int $len = 1024): string|false")
        .deprecated("8.0", "use ZipArchive::getFromIndex() instead"),
    function<name_of>("zip_entry_name($zip_entry): string|false").deprecated("8.0", use_stat),
    function<compressed_size_of>("zip_entry_compressedsize($zip_entry): int|false").deprecated("8.0", use_stat),
    function<size_of>("zip_entry_filesize($zip_entry): int|false").deprecated("8.0", use_stat),
    function<method_of>("zip_entry_compressionmethod($zip_entry): string|false").deprecated("8.0", use_stat),
};
ZOU_BUILTINS("zip", .functions = functions);

} // namespace

} // namespace zou::zips
