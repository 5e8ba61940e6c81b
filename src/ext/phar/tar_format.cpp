// Tar archives. It writes ustar, and also reads the long names of GNU tar and of pax.
#include "ext/phar/formats.h"

#include <charconv>
#include <numeric>

namespace zou::phar {

namespace {

constexpr size_t block_size = 512;

struct Header {
    char name[100], mode[8], owner[8], group[8], size[12], time[12], checksum[8], type;
    char link[100], magic[8], owner_name[32], group_name[32], device[16], prefix[155], padding[12];

    static Header at(std::string_view block) {
        Header header{};
        block.copy(reinterpret_cast<char*>(&header), block_size);
        return header;
    }
    std::string_view bytes() const { return {reinterpret_cast<const char*>(this), block_size}; }

    uint64_t sum() const {
        const auto add = [](uint64_t total, unsigned char byte) { return total + byte; };
        return std::accumulate(bytes().begin(), bytes().end(), sizeof checksum * ' ', add) -
               std::accumulate(checksum, std::end(checksum), uint64_t{0}, add);
    }
};
static_assert(sizeof(Header) == block_size);

template <size_t size> std::string_view text_in(const char (&field)[size]) { return {field, strnlen(field, size)}; }

template <size_t size> uint64_t number_in(const char (&field)[size]) {
    uint64_t number = 0;
    std::from_chars(field + std::min(text_in(field).find_first_not_of(' '), size), field + size, number, 8);
    return number;
}

template <size_t size> void set_number(char (&field)[size], uint64_t number) {
    fmt::format_to_n(field, size - 1, "{:0{}o}", number, size - 1);
}

size_t padding_after(size_t size) { return -size % block_size; }

/// What the headers before an entry say about it.
struct LongNames {
    std::string name, link;

    /// Each record is "length key=value\n".
    void read_pax(std::string_view records) {
        for (size_t size = 0; std::from_chars(records.begin(), records.end(), size).ec == std::errc() && size > 0 &&
                              size <= records.size();
             records.remove_prefix(size)) {
            std::string_view record = records.substr(0, size - 1);
            record.remove_prefix(record.find(' ') + 1);
            if (record.starts_with("path=")) name = record.substr(5);
            if (record.starts_with("linkpath=")) link = record.substr(9);
        }
    }
};

void add_member(Archive& archive, const Header& header, LongNames names, const Bytes& content) {
    if (names.name.empty()) {
        const std::string_view prefix = text_in(header.magic) == "ustar" ? text_in(header.prefix) : "";
        names.name = fmt::format("{}/{}", prefix, text_in(header.name));
    }
    if (names.link.empty()) names.link = text_in(header.link);
    Entry entry{.stored = content,
                .size = static_cast<uint32_t>(content.view.size()),
                .permissions = static_cast<uint32_t>(number_in(header.mode) & 0777),
                .time = static_cast<time_t>(number_in(header.time)),
                .is_directory = header.type == '5',
                .is_checked = true};
    // A hard link names its target from the root, and a symbolic one from its own folder.
    if (header.type == '1') entry.link = normal_name(names.link);
    if (header.type == '2')
        entry.link = normal_name(names.link.starts_with('/') ? names.link : names.name + "/../" + names.link);
    add_entry(archive, names.name, std::move(entry));
}

void append_member(std::string& file, const Archive& archive, std::string_view name, const Entry& entry) {
    Header header{.type = entry.is_directory ? '5' : entry.link.empty() ? '0' : '1'};
    const size_t slash = name.size() <= sizeof header.name ? 0 : name.find('/', name.size() - sizeof header.name - 1);
    if (slash > sizeof header.prefix || entry.link.size() > sizeof header.link)
        fail(R"(tar-based phar "{}" cannot be created, filename "{}" is too long for tar file format)", archive.path,
             name);
    name.copy(header.prefix, slash);
    name.copy(header.name, sizeof header.name, slash ? slash + 1 : 0);
    entry.link.copy(header.link, sizeof header.link);
    std::string_view("ustar\0"
                     "00",
                     sizeof header.magic)
        .copy(header.magic, sizeof header.magic);
    set_number(header.mode, entry.permissions);
    set_number(header.size, entry.stored.view.size());
    set_number(header.time, entry.time);
    set_number(header.checksum, header.sum());
    ((file += header.bytes()) += entry.stored.view).append(padding_after(entry.stored.view.size()), '\0');
}

} // namespace

Format format_of_file(std::string_view file) {
    if (file.starts_with("PK\3\4") || file.starts_with("PK\5\6")) return Format::Zip;
    if (file.size() < block_size || file.starts_with("<?php")) return Format::Phar;
    const Header header = Header::at(file);
    const bool is_empty = header.bytes().find_first_not_of('\0') == file.npos;
    return is_empty || header.sum() == number_in(header.checksum) ? Format::Tar : Format::Phar;
}

void read_tar(Archive& archive, const Bytes& file) {
    Fields blocks(file.view, fmt::format("phar error: \"{}\" is a corrupted tar file (truncated)", archive.path));
    LongNames names;
    while (!blocks.rest.empty()) {
        const std::string_view before = file.view.substr(0, file.view.size() - blocks.rest.size());
        const Header header = Header::at(blocks.take(block_size));
        if (header.bytes().find_first_not_of('\0') == before.npos) break;
        if (header.sum() != number_in(header.checksum))
            fail(R"(phar error: "{}" is a corrupted tar file (checksum mismatch of file "{}"))", archive.path,
                 text_in(header.name));
        if (archive.signature.kind != 0)
            fail("phar error: \"{}\" has entries after signature, invalid phar", archive.path);
        const std::string_view content = blocks.take(header.type == '5' ? 0 : number_in(header.size));
        blocks.take(padding_after(content.size()));
        if (header.type == 'L' || header.type == 'K') {
            (header.type == 'L' ? names.name : names.link) = content.substr(0, content.find('\0'));
        } else if (header.type == 'x') {
            names.read_pax(content);
        } else if (text_in(header.name) == signature_file) {
            check_signature_file(archive, content, before);
        } else if (header.type != 'g') {
            add_member(archive, header, std::exchange(names, {}), file.part(content));
        }
    }
}

std::string write_tar(Archive& archive) {
    std::string file;
    // PHP takes the metadata of a file only if it comes after that file.
    for (const bool wants_magic : {false, true}) {
        for (const auto& [name, entry] : archive.entries) {
            if (is_magic(name) == wants_magic) append_member(file, archive, name, entry);
        }
    }
    if (archive.signature.kind != 0) append_member(file, archive, signature_file, make_signature_file(archive, file));
    return file.append(2 * block_size, '\0');
}

} // namespace zou::phar
