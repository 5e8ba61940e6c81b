// The archives that this request has opened, by their paths and their aliases. What fails throws `Failure`.
#pragma once

#include "ext/phar/archive.h"

namespace zou::phar {

using ArchivePointer = std::shared_ptr<Archive>;

constexpr std::string_view scheme = "phar://";

struct Location {
    ArchivePointer archive; ///< Null if the URL names none.
    std::string name;
};

std::string absolute_path(std::string_view path);
/// Whether a new archive may have that path: only one that can run has ".phar" among its extensions.
bool is_valid_path(std::string_view path, bool is_executable);

/// Null unless it is open already.
ArchivePointer find_archive(std::string_view path);
ArchivePointer open_archive(std::string_view path);
/// One that is not on disk yet. Its extensions choose the format.
ArchivePointer create_archive(std::string_view path, bool is_data);
void remember_archive(const ArchivePointer& archive);
void forget_archive(const Archive& archive);

/// Null if the alias is free.
ArchivePointer archive_called(std::string_view alias);
bool is_valid_alias(std::string_view alias);
/// Gives an archive an alias for this request. It may not have another of its own. An empty one does nothing.
void add_alias(const ArchivePointer& archive, std::string_view alias);
void remove_aliases(const Archive& archive);
/// Its own, or else the one for this request, or else empty.
std::string alias_of(const Archive& archive);

/// Splits what follows "phar://", and opens the archive.
Location locate(std::string_view path, bool may_create = false);
/// That of the running script.
Location running_location();

} // namespace zou::phar
