// An archive in any of Phar's three formats. It is read whole, and written whole after each change.
#pragma once

#include <fmt/core.h>

#include <ctime>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace zou::phar {

/// What this folder throws. It becomes a warning or a PHP exception, depending on who has asked.
struct Failure {
    std::string message;
};

template <class... A> [[noreturn]] void fail(fmt::format_string<A...> format, A&&... arguments) {
    throw Failure{fmt::format(format, std::forward<A>(arguments)...)};
}

/// Of an archive or of a file in it, with or without compression.
constexpr size_t largest_size = INT32_MAX;

// These have the values of Phar's constants.
enum class Format : uint8_t { Phar = 1, Tar, Zip };
enum class Compression : uint16_t { None = 0, Gzip = 0x1000, Bzip2 = 0x2000 };

/// A part of a string that it keeps alive.
struct Bytes {
    std::shared_ptr<const std::string> owner;
    std::string_view view;

    static Bytes of(std::string text) {
        auto owner = std::make_shared<const std::string>(std::move(text));
        return {owner, *owner};
    }
    Bytes part(std::string_view inside) const { return {owner, inside}; }
};

struct Entry {
    Bytes stored;
    Compression compression = Compression::None;
    uint32_t size = 0, crc = 0, permissions = 0;
    time_t time = 0;
    std::string metadata; ///< Serialised.
    std::string link;     ///< The name of the entry that it stands for.
    bool is_directory = false;
    bool is_checked = false; ///< Its content is known to fit `crc`, or the format has none.

    /// A new one, with the permissions that the umask leaves.
    static Entry of(Bytes content, bool is_directory = false);
};

struct Signature {
    uint32_t kind = 0; ///< Zero for none.
    std::string bytes;
};

struct Archive {
    std::string path; ///< Absolute.
    Format format = Format::Phar;
    Compression compression = Compression::None;
    bool is_data = false; ///< It cannot run, so `phar.readonly` does not protect it.
    std::string stub, alias, metadata;
    Signature signature;
    std::string private_key;
    /// Names have no slash at either end, and no "." or "..". A folder needs no entry.
    std::map<std::string, Entry, std::less<>> entries;
    std::map<std::string, std::string, std::less<>> mounts; ///< Paths outside, by the names that they have inside.
    time_t time = 0; ///< Of the latest entry that was read, for the folders that have no entry.
    bool is_on_disk = false, is_buffering = false, is_modified = false;

    bool is_read_only() const;
    std::string url_of(std::string_view name) const { return fmt::format("phar://{}/{}", path, name); }

    Entry* find(std::string_view name);
    bool has_children(std::string_view name) const;
    bool is_folder(std::string_view name);
    /// In order.
    std::vector<std::string> children(std::string_view folder) const;
    std::optional<std::string> mounted_path(std::string_view name) const;

    // The rest throw `Failure`.
    void read(const Bytes& file);
    /// Follows links.
    Bytes content(std::string_view name);
    /// Adds a file, or replaces the content of one.
    Entry& put(const std::string& name, std::string content);
    void recompress(std::string_view name, Compression wanted);
    /// Writes the file, unless `is_buffering`.
    void save();
};

bool write_file(const std::string& path, std::string_view bytes);

/// Resolves "." and "..", which cannot lead above the root.
std::string normal_name(std::string_view path);
/// What is wrong with a name that a program gives to a new entry, or null.
const char* flaw_of_name(std::string_view name);
/// The folder in which tar and zip keep what the manifest of a phar has.
inline bool is_magic(std::string_view name) { return name == ".phar" || name.starts_with(".phar/"); }

/// Where the `__HALT_COMPILER();` of a stub ends, or npos.
size_t end_of_halt(std::string_view stub);
std::string default_stub(std::string_view index, std::string_view web_index);
std::string default_stub(Format format);

/// What the first bytes of a file show.
Compression compression_of_file(std::string_view file);
Format format_of_file(std::string_view file);

/// Null if that is no kind of signature.
const char* signature_name(int64_t kind);

} // namespace zou::phar
