#include "ext/phar/open_archives.h"

#include "runtime/base_directories.h"
#include "runtime/executor.h"
#include "runtime/include_path.h"
#include "runtime/settings.h"

#include <filesystem>

namespace zou::phar {

namespace {

struct OpenArchives {
    std::map<std::string, ArchivePointer, std::less<>> by_path;
    std::map<std::string, std::string, std::less<>> paths_by_alias;
};
constexpr RequestLocal<OpenArchives> archives;

std::string_view file_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool has_extension(std::string_view path, std::string_view extension) {
    return fmt::format("{}.", file_name(path)).find(fmt::format(".{}.", extension), 1) != path.npos;
}

/// The first part of `path`, up to a slash or the end, for which `find` gives an archive.
Location first_archive(std::string_view path, auto find) {
    for (size_t end = 0; end < path.size();) {
        end = std::min(path.find('/', end + 1), path.size());
        if (ArchivePointer archive = find(path.substr(0, end))) return {archive, normal_name(path.substr(end))};
    }
    return {};
}

/// A stub may use the alias in its manifest without calling `mapPhar`. False if the script is no such stub.
bool open_running_file() {
    const std::string_view script = current_position().file;
    if (script.starts_with(scheme) || !has_extension(script, "phar")) return false;
    try {
        return open_archive(script) != nullptr;
    } catch (const Failure&) {
        return false;
    }
}

} // namespace

std::string absolute_path(std::string_view path) {
    std::error_code ignored;
    const std::filesystem::path absolute = std::filesystem::absolute(path, ignored);
    const std::filesystem::path real = std::filesystem::weakly_canonical(absolute, ignored);
    return real.empty() ? absolute : real;
}

bool is_valid_path(std::string_view path, bool is_executable) {
    const size_t dot = file_name(path).find('.', 1);
    std::error_code ignored;
    return dot < file_name(path).size() - 1 && has_extension(path, "phar") == is_executable &&
           std::filesystem::is_directory(std::filesystem::absolute(path, ignored).parent_path(), ignored);
}

ArchivePointer find_archive(std::string_view path) {
    const auto found = archives->by_path.find(path);
    if (found == archives->by_path.end()) return nullptr;
    if (found->second->is_on_disk || found->second.use_count() > 1) return found->second;
    return forget_archive(*ArchivePointer(found->second)), nullptr; // It was never written, and nothing uses it.
}

ArchivePointer open_archive(std::string_view given) {
    const std::string path = absolute_path(given);
    if (ArchivePointer known = find_archive(path)) return known;
    std::error_code error;
    const bool may_read = may_use_path(path) && std::filesystem::is_regular_file(path, error);
    if (may_read && std::filesystem::file_size(path, error) > largest_size)
        fail("phar \"{}\" cannot be larger than 2 GiB", path);
    std::optional<std::string> bytes = may_read ? read_file(path) : std::nullopt;
    if (!bytes) fail("unable to open phar for reading \"{}\"", given);
    auto archive = std::make_shared<Archive>();
    archive->path = path;
    archive->read(Bytes::of(std::move(*bytes)));
    if (archive_called(archive->alias))
        fail("Cannot open archive \"{}\", alias is already in use by existing archive", path);
    remember_archive(archive);
    return archive;
}

ArchivePointer create_archive(std::string_view path, bool is_data) {
    if (!is_data && setting_flag("phar.readonly"))
        fail("creating archive \"{}\" disabled by the php.ini setting phar.readonly", path);
    auto archive = std::make_shared<Archive>();
    archive->path = absolute_path(path);
    if (!may_use_path(archive->path)) fail("Phar creation or opening failed");
    archive->is_data = is_data;
    archive->format = has_extension(path, "zip")              ? Format::Zip
                      : is_data || has_extension(path, "tar") ? Format::Tar
                                                              : Format::Phar;
    remember_archive(archive);
    return archive;
}

void remember_archive(const ArchivePointer& archive) {
    archives->by_path[archive->path] = archive;
    if (!archive->alias.empty()) archives->paths_by_alias.emplace(archive->alias, archive->path);
}

void forget_archive(const Archive& archive) {
    remove_aliases(archive);
    archives->by_path.erase(archive.path);
}

ArchivePointer archive_called(std::string_view alias) {
    const auto found = archives->paths_by_alias.find(alias);
    return found == archives->paths_by_alias.end() ? nullptr : find_archive(found->second);
}

bool is_valid_alias(std::string_view alias) { return alias.find_first_of("/\\:;\r\n") == alias.npos; }

void add_alias(const ArchivePointer& archive, std::string_view alias) {
    if (alias.empty()) return;
    if (!archive->alias.empty() && archive->alias != alias)
        fail(R"(cannot load phar "{}" with implicit alias "{}" under different alias "{}")", archive->path,
             archive->alias, alias);
    if (const ArchivePointer other = archive_called(alias); other && other != archive)
        fail(R"(alias "{}" is already used for archive "{}" cannot be overloaded with "{}")", alias, other->path,
             archive->path);
    archives->paths_by_alias[std::string(alias)] = archive->path;
}

void remove_aliases(const Archive& archive) {
    std::erase_if(archives->paths_by_alias, [&](const auto& pair) { return pair.second == archive.path; });
}

std::string alias_of(const Archive& archive) {
    for (const auto& [alias, path] : archives->paths_by_alias) {
        if (path == archive.path && archive.alias.empty()) return alias;
    }
    return archive.alias;
}

Location locate(std::string_view path, bool may_create) {
    const std::string_view first = path.substr(0, path.find('/'));
    if (ArchivePointer archive = archive_called(first)) return {archive, normal_name(path.substr(first.size()))};
    if (Location known = first_archive(path, find_archive); known.archive) return known;
    if (!first.empty() && open_running_file() && archive_called(first)) return locate(path);
    return first_archive(path, [&](std::string_view prefix) -> ArchivePointer {
        std::error_code ignored;
        const std::filesystem::file_status status = std::filesystem::status(prefix, ignored);
        if (is_regular_file(status)) return open_archive(prefix);
        if (exists(status)) return nullptr;
        if (ArchivePointer unwritten = find_archive(absolute_path(prefix))) return unwritten;
        return may_create && is_valid_path(prefix, true) ? create_archive(prefix, false) : nullptr;
    });
}

Location running_location() {
    const std::string_view script = current_position().file;
    return script.starts_with(scheme) ? first_archive(script.substr(scheme.size()), find_archive) : Location();
}

} // namespace zou::phar
