#include "ext/phar/archive.h"

#include "base/ascii.h"
#include "ext/phar/formats.h"
#include "runtime/include_path.h"
#include "runtime/settings.h"

#include <algorithm>
#include <cstdio>
#include <sys/stat.h>

namespace zou::phar {

namespace {

std::string as_prefix(std::string_view folder) { return folder.empty() ? "" : fmt::format("{}/", folder); }

/// Empty if there is none.
std::string text_of(Archive& archive, std::string_view name) {
    return archive.find(name) ? std::string(archive.content(name).view) : "";
}

void read_magic_folder(Archive& archive) {
    archive.stub = text_of(archive, stub_file);
    archive.alias = text_of(archive, alias_file);
    if (archive.format == Format::Tar) {
        archive.metadata = text_of(archive, ".phar/.metadata.bin");
        for (auto& [name, entry] : archive.entries)
            entry.metadata = text_of(archive, fmt::format(".phar/.metadata/{}/.metadata.bin", name));
    }
    archive.is_data = archive.stub.empty();
}

std::string quoted(std::string_view text) {
    std::string literal = "'";
    for (const char c : text) (literal += c == '\'' || c == '\\' ? "\\" : "") += c;
    return literal + '\'';
}

} // namespace

Entry Entry::of(Bytes content, bool is_directory) {
    const mode_t mask = umask(0);
    umask(mask);
    return {.stored = content,
            .size = static_cast<uint32_t>(content.view.size()),
            .crc = crc_of(content.view),
            .permissions = is_directory ? 0777 : 0666 & ~mask,
            .time = std::time(nullptr),
            .is_directory = is_directory,
            .is_checked = true};
}

bool write_file(const std::string& path, std::string_view bytes) {
    FILE* file = std::fopen(path.c_str(), "wbe");
    if (!file) return false;
    const bool is_whole = bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file) == 1;
    return std::fclose(file) == 0 && is_whole;
}

std::string normal_name(std::string_view path) {
    std::string name;
    while (!path.empty()) {
        const std::string_view part = path.substr(0, path.find('/'));
        path.remove_prefix(std::min(part.size() + 1, path.size()));
        if (part == "..") {
            name.resize(name.rfind('/') == name.npos ? 0 : name.rfind('/'));
        } else if (!part.empty() && part != ".") {
            (name += name.empty() ? "" : "/") += part;
        }
    }
    return name;
}

const char* flaw_of_name(std::string_view name) {
    const std::string ended = fmt::format("{}/", name);
    if (name.find("//") != name.npos) return "double slash";
    if (ended.find("/./") != name.npos) return "current directory reference";
    if (ended.find("/../") != name.npos) return "upper directory reference";
    if (name.find('\\') != name.npos) return "back-slash";
    if (name.find('*') != name.npos) return "star";
    const bool has_control = std::ranges::any_of(name, [](unsigned char c) { return c < 0x1a || c > 0xf4; });
    return has_control ? "illegal character" : nullptr;
}

size_t end_of_halt(std::string_view stub) {
    constexpr std::string_view halt = "__HALT_COMPILER();";
    for (size_t at = 0; (at = stub.find("__", at)) != stub.npos; ++at) {
        if (equals_ignoring_case(stub.substr(at, halt.size()), halt)) return at + halt.size();
    }
    return stub.npos;
}

std::string default_stub(std::string_view index, std::string_view web_index) {
    return fmt::format("<?php\n"
                       "Phar::interceptFileFuncs();\n"
                       "set_include_path('phar://' . __FILE__ . PATH_SEPARATOR . get_include_path());\n"
                       "Phar::webPhar(null, {});\n"
                       "include 'phar://' . __FILE__ . '/' . {};\n"
                       "__HALT_COMPILER(); ?>\r\n",
                       quoted(web_index), quoted(index));
}

std::string default_stub(Format format) {
    if (format == Format::Phar) return default_stub("index.php", "index.php");
    return fmt::format("<?php // {}-based phar archive stub file\n__HALT_COMPILER();",
                       format == Format::Tar ? "tar" : "zip");
}

void add_entry(Archive& archive, std::string_view name, Entry entry) {
    if (name.find('\0') != name.npos) fail("internal corruption of phar \"{}\" (NUL in a file name)", archive.path);
    archive.time = std::max(archive.time, entry.time);
    entry.is_directory |= name.ends_with('/');
    if (std::string key = normal_name(name); !key.empty()) archive.entries[std::move(key)] = std::move(entry);
}

bool Archive::is_read_only() const { return !is_data && setting_flag("phar.readonly"); }

Entry* Archive::find(std::string_view name) {
    const auto found = entries.find(name);
    return found == entries.end() ? nullptr : &found->second;
}

bool Archive::has_children(std::string_view name) const {
    const std::string prefix = as_prefix(name);
    const auto first = entries.lower_bound(prefix);
    return first != entries.end() && first->first.starts_with(prefix);
}

bool Archive::is_folder(std::string_view name) {
    const Entry* entry = find(name);
    return entry ? entry->is_directory : name.empty() || has_children(name);
}

std::vector<std::string> Archive::children(std::string_view folder) const {
    const std::string prefix = as_prefix(folder);
    std::vector<std::string> names;
    const auto collect = [&](const auto& map) {
        for (auto at = map.lower_bound(prefix); at != map.end() && at->first.starts_with(prefix);) {
            const size_t slash = at->first.find('/', prefix.size());
            const std::string child = at->first.substr(0, slash);
            if (!is_magic(child)) names.push_back(child.substr(prefix.size()));
            at = slash == child.npos ? std::next(at) : map.lower_bound(child + char{'/' + 1});
        }
    };
    collect(entries), collect(mounts);
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    return names;
}

std::optional<std::string> Archive::mounted_path(std::string_view name) const {
    for (const auto& [inside, outside] : mounts) {
        if (name == inside || name.starts_with(inside + '/')) return outside + std::string(name.substr(inside.size()));
    }
    return {};
}

void Archive::read(const Bytes& file) {
    Bytes plain = file;
    compression = compression_of_file(file.view);
    if (compression != Compression::None) {
        std::optional<std::string> bytes = uncompress(file.view, compression, true, largest_size);
        if (!bytes) fail("unable to decompress phar archive \"{}\" to temporary file", path);
        plain = Bytes::of(std::move(*bytes));
    }
    format = format_of_file(plain.view);
    (format == Format::Tar ? read_tar : format == Format::Zip ? read_zip : read_phar)(*this, plain);
    if (format != Format::Phar) read_magic_folder(*this);
    if (!is_data && signature.kind == 0 && setting_flag("phar.require_hash")) {
        const char* kind = format == Format::Tar ? "tar-based " : format == Format::Zip ? "zip-based " : "";
        fail("{}phar \"{}\" does not have a signature", kind, path);
    }
    is_on_disk = true;
}

Bytes Archive::content(std::string_view name) {
    constexpr int most_links = 40;
    Entry* entry = find(name);
    for (int links = 0; entry && !entry->link.empty(); ++links)
        entry = links < most_links ? find(entry->link) : nullptr;
    if (!entry) fail(R"(phar error: "{}" is not a file in phar "{}")", name, path);
    Bytes bytes = entry->stored;
    if (entry->compression != Compression::None && entry->size != 0) {
        const size_t most = std::min<size_t>(entry->size, largest_size);
        bytes = Bytes::of(uncompress(bytes.view, entry->compression, false, most).value_or(""));
    }
    if (entry->size == 0) bytes = {};
    if (bytes.view.size() != entry->size)
        fail(R"(phar error: internal corruption of phar "{}" (actual filesize mismatch on file "{}"))", path, name);
    if (!entry->is_checked && crc_of(bytes.view) != entry->crc)
        fail(R"(phar error: internal corruption of phar "{}" (crc32 mismatch on file "{}"))", path, name);
    entry->is_checked = true;
    return bytes;
}

Entry& Archive::put(const std::string& name, std::string content) {
    if (name.empty()) fail(R"(phar error: file "" in phar "{}" must not be empty)", path);
    const Entry* old = find(name);
    if ((old && old->is_directory) || content.size() > largest_size)
        fail(R"(phar error: unable to add new entry "{}" to phar "{}")", name, path);
    Entry entry = Entry::of(Bytes::of(std::move(content)));
    if (old) entry.permissions = old->permissions;
    return entries[name] = std::move(entry);
}

void Archive::recompress(std::string_view name, Compression wanted) {
    Entry& entry = *find(name);
    if (entry.is_directory || entry.compression == wanted) return;
    const Bytes bytes = content(name);
    entry.stored = wanted == Compression::None ? bytes : Bytes::of(compress(bytes.view, wanted, false));
    entry.compression = wanted;
}

void Archive::save() {
    forget_file_status();
    is_modified = true;
    if (!is_data && stub.empty()) stub = default_stub(format);
    if (is_buffering) return;
    if (!is_data && signature.kind == 0) signature.kind = 3; // SHA-256
    if (format != Format::Phar) {
        std::erase_if(entries, [](const auto& pair) { return is_magic(pair.first); });
        const auto add = [this](std::string_view name, const std::string& text) {
            if (!text.empty()) put(std::string(name), text);
        };
        add(stub_file, stub), add(alias_file, alias);
        if (format == Format::Tar) {
            add(".phar/.metadata.bin", metadata);
            for (const auto& [name, entry] : entries)
                add(fmt::format(".phar/.metadata/{}/.metadata.bin", name), entry.metadata);
        }
    }
    std::string bytes = (format == Format::Tar ? write_tar : format == Format::Zip ? write_zip : write_phar)(*this);
    if (bytes.size() > largest_size) fail("phar \"{}\" cannot be larger than 2 GiB", path);
    if (compression != Compression::None) bytes = compress(bytes, compression, true);
    if (!write_file(path, bytes)) fail("unable to open new phar for writing \"{}\"", path);
    is_on_disk = true;
    is_modified = false;
}

} // namespace zou::phar
