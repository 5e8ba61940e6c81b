// What the methods of Phar, PharData and PharFileInfo share.
#pragma once

#include "ext/phar/open_archives.h"
#include "ext/spl/file_info.h"

namespace zou::phar {

using Self = spl::FileInfo;

/// Runs `action`, and turns its `Failure` into an exception of that class, whose message starts with `prefix`.
auto failing_as(const char* class_name, auto action, std::string_view prefix = "") {
    try {
        return action();
    } catch (const Failure& failure) {
        throw_as(class_name, "{}{}", prefix, failure.message);
    }
}

inline void save(Archive& archive) {
    failing_as("PharException", [&] { archive.save(); });
}

/// These throw if no constructor has run.
Archive& archive_of(Self& self);
Archive& writable_archive(Self& self, const char* class_name, std::string_view refusal);

constexpr const char* bad_call = "BadMethodCallException";
constexpr const char* unexpected = "UnexpectedValueException";
constexpr std::string_view writes_disabled = "Write operations disabled by the php.ini setting phar.readonly";
constexpr std::string_view cannot_write = "Cannot write out phar archive, phar is read-only";
constexpr std::string_view cannot_recompress = "Phar is readonly, cannot change compression";

/// Nothing unless it is Phar::NONE, GZ or BZ2.
std::optional<Compression> compression_numbered(int64_t number);
/// The same, or the exception of Phar's methods.
Compression compression_argument(int64_t number, bool allows_none);
Owned read_metadata(const std::string& serialized, Array* options);

// Methods that change the files of an archive.
void add_empty_directory(Self& self, Path directory);
void add_file(Self& self, Path filename, String* name);
void add_from_string(Self& self, Path name, std::string_view content);
void set_file(Self& self, Value name, Value content);
void unset_file(Self& self, Value name);
bool delete_file(Self& self, Path name);
bool copy_file(Self& self, Path from, Path to);
ArrayRc build_from_directory(Self& self, Path directory, String* pattern);
ArrayRc build_from_iterator(Self& self, Object* iterator, String* base);
void compress_files(Self& self, int64_t compression);
bool decompress_files(Self& self);
/// The first argument of a method of ArrayAccess.
std::string name_argument(Value name);

// Methods that make other files of it.
Rc<Object> compress_archive(Self& self, int64_t compression, String* extension);
Rc<Object> decompress_archive(Self& self, String* extension);
Rc<Object> convert_to_executable(Self& self, std::optional<int64_t> format, std::optional<int64_t> compression,
                                 String* extension);
Rc<Object> convert_to_data(Self& self, std::optional<int64_t> format, std::optional<int64_t> compression,
                           String* extension);
bool extract_to(Self& self, Path directory, Value files, bool overwrites);

} // namespace zou::phar
