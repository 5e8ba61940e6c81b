#include "ext/phar/running.h"

#include "ext/phar/objects.h"
#include "ext/phar/wrapper.h"
#include "runtime/base_directories.h"
#include "runtime/frame.h"
#include "runtime/include_path.h"
#include "runtime/phar_scripts.h"

#include <algorithm>

namespace zou::phar {

namespace {

struct WorkingFolder {
    std::optional<std::string> name;
};
constexpr RequestLocal<WorkingFolder> working_folder;

std::string resolve_name(std::string_view path) {
    const bool is_in_folder = path.starts_with("./") || path.starts_with("../");
    return normal_name(fmt::format("{}/{}", is_in_folder ? working_folder->name.value_or("") : "", path));
}

bool has_file(Archive& archive, const std::string& name) {
    return archive.mounted_path(name) ? url_exists(archive.url_of(name)) : archive.find(name) != nullptr;
}

/// The archive whose stub is running.
ArchivePointer open_running_stub() {
    if (const Location location = running_location(); location.archive) return location.archive;
    const std::string path(current_position().file);
    try {
        return open_archive(path);
    } catch (const Failure& failure) {
        if (failure.message.ends_with("(__HALT_COMPILER(); not found)") ||
            failure.message.starts_with("unable to open"))
            fail("__HALT_COMPILER(); must be declared in a phar");
        throw;
    }
}

} // namespace

void note_inclusion(std::string_view name) {
    if (!working_folder->name) working_folder->name = normal_name(fmt::format("{}/..", name));
}

void intercept_file_functions() {
    if (!std::exchange(phar_intercepts, true)) at_request_end([] { phar_intercepts = false; });
}

bool load_phar(Path filename, String* alias) {
    failing_as("PharException", [&] { add_alias(open_archive(filename), alias ? alias->view() : ""); });
    return true;
}

bool map_phar(String* alias, int64_t) {
    failing_as("PharException", [&] { add_alias(open_running_stub(), alias ? alias->view() : ""); });
    return true;
}

Rc<String> running(bool as_url) {
    const ArchivePointer archive = running_location().archive;
    return String::concat(archive && as_url ? scheme : "", archive ? archive->path : "");
}

void mount(Path inside, Path outside) {
    Location location{running_location().archive, normal_name(inside)};
    if (!location.archive) location.archive = find_archive(current_position().file);
    if (location.archive && inside.starts_with(scheme))
        throw_as("PharException",
                 "Can only mount internal paths within a phar archive, use a relative path instead of \"{}\"",
                 inside.c_str());
    if (inside.starts_with(scheme))
        location = failing_as("PharException", [&] { return locate(inside.substr(scheme.size())); });
    const auto& [archive, name] = location;
    if (!archive) throw_as("PharException", "Mounting of {} to {} failed", inside.c_str(), outside.c_str());
    std::string target = absolute_path(outside);
    if (outside.starts_with(scheme)) {
        // A mount may not lead to a mount, so that there is no circle of them.
        const Location other = failing_as("PharException", [&] { return locate(outside.substr(scheme.size())); });
        const bool is_plain = other.archive && other.archive != archive && other.archive->mounts.empty();
        target = is_plain ? other.archive->url_of(other.name) : "";
    }
    if (name.empty() || is_magic(name) || archive->find(name) || target.empty() || !url_exists(target) ||
        !archive->mounts.emplace(name, target).second)
        throw_as("PharException", "Mounting of {} to {} within phar {} failed", inside.c_str(), outside.c_str(),
                 archive->path);
}

} // namespace zou::phar

namespace zou {

constinit bool phar_intercepts = false;

std::optional<std::string> intercepted_by_phar(std::string_view path) {
    constexpr std::string_view readers[] = {"file_get_contents", "fopen", "readfile"};
    constexpr std::string_view askers[] = {"file_exists",   "fileatime", "filectime",   "filegroup", "fileinode",
                                           "filemtime",     "fileowner", "fileperms",   "filesize",  "filetype",
                                           "is_executable", "is_dir",    "is_file",     "is_link",   "is_readable",
                                           "lstat",         "opendir",   "is_writable", "stat"};
    if (path.starts_with('/') || !request.frame || !request.frame->function->name) return {};
    const std::string_view function = request.frame->function->name->view();
    const bool reads = std::ranges::count(readers, function) != 0;
    if (!reads && std::ranges::count(askers, function) == 0) return {};
    const phar::ArchivePointer archive = phar::running_location().archive;
    if (!archive) return {};
    // Only what reads a file goes on to look outside.
    const std::string name = phar::resolve_name(path);
    return !reads || phar::has_file(*archive, name) ? std::optional(archive->url_of(name)) : std::nullopt;
}

std::optional<std::string> resolve_in_running_phar(std::string_view name) {
    const phar::ArchivePointer archive = phar::running_location().archive;
    if (!archive) return {};
    for (const std::string& inside : {phar::resolve_name(fmt::format("./{}", name)), phar::resolve_name(name)}) {
        if (phar::has_file(*archive, inside)) return archive->url_of(inside);
    }
    return {};
}

std::optional<std::string> packed_phar_stub(std::string_view path, std::string_view content) {
    using namespace phar;
    if (path.find(".phar") == path.npos || is_url(path) ||
        (compression_of_file(content) == Compression::None && format_of_file(content) == Format::Phar))
        return {};
    try {
        return open_archive(path)->stub;
    } catch (const Failure& failure) {
        fatal_error("{}", failure.message);
    }
}

} // namespace zou
