// Zip archives. libzip cannot serve here, since the signature covers the bytes of the headers as they are written.
// Metadata is kept in the comments.
#include "ext/phar/formats.h"

#include <sys/stat.h>

namespace zou::phar {

namespace {

constexpr std::string_view local_mark = "PK\3\4", central_mark = "PK\1\2", end_mark = "PK\5\6";
enum Method : uint16_t { stored = 0, deflated = 8, bzipped = 12 };
constexpr uint16_t unix_field = 0x756e, from_unix = 3, is_encrypted = 1, is_utf8 = 0x800;

time_t from_dos_time(uint32_t bits) {
    const auto field = [bits](int shift, int mask) { return static_cast<int>(bits >> shift) & mask; };
    std::tm local{field(0, 31) * 2, field(5, 63), field(11, 31), field(16, 31), field(21, 15) - 1, field(25, 127) + 80};
    local.tm_isdst = -1;
    return std::mktime(&local);
}

uint32_t to_dos_time(time_t time) {
    std::tm local{};
    localtime_r(&time, &local);
    return static_cast<uint32_t>(std::max(local.tm_year - 80, 0)) << 25 | (local.tm_mon + 1) << 21 |
           local.tm_mday << 16 | local.tm_hour << 11 | local.tm_min << 5 | local.tm_sec / 2;
}

/// PHP keeps them in an extra field.
std::optional<uint32_t> permissions_in(std::string_view extra) {
    for (Fields fields(extra, ""); fields.rest.size() >= 4;) {
        const auto kind = fields.number<uint16_t>();
        const size_t size = fields.number<uint16_t>();
        const std::string_view data = fields.take(std::min(size, fields.rest.size()));
        if (kind == unix_field && data.size() >= 6) return Fields(data.substr(4), "").number<uint16_t>();
    }
    return {};
}

class Reader {
public:
    Reader(Archive& archive, const Bytes& file)
        : archive_(archive), file_(file),
          complaint_(fmt::format("phar error: corrupted central directory in zip-based phar \"{}\"", archive.path)) {}

    void read() {
        const size_t end = file_.view.rfind(end_mark);
        if (end == std::string::npos)
            fail("phar error: end of central directory not found in zip-based phar \"{}\"", archive_.path);
        Fields last = fields_at(end + 10);
        const auto count = last.number<uint16_t>();
        last.take(4);
        Fields directory = fields_at(last.number());
        archive_.metadata = last.take(last.number<uint16_t>());
        const char* start = directory.rest.data();
        for (unsigned index = 0; index < count; ++index) read_entry(directory, {start, directory.rest.data()});
    }

private:
    Fields fields_at(size_t offset) const {
        Fields fields(file_.view, complaint_);
        fields.take(offset);
        return fields;
    }

    void read_entry(Fields& record, std::string_view earlier_records) {
        if (record.take(4) != central_mark || archive_.signature.kind != 0) throw Failure{complaint_};
        const bool has_unix_mode = (record.number() >> 8 & 0xff) == from_unix;
        if (record.number<uint16_t>() & is_encrypted)
            fail("phar error: Cannot process encrypted zip files in zip-based phar \"{}\"", archive_.path);
        const auto method = record.number<uint16_t>();
        if (method != stored && method != deflated && method != bzipped)
            fail("phar error: unsupported compression method used in this zip in zip-based phar \"{}\"", archive_.path);
        Entry entry;
        entry.compression = method == deflated  ? Compression::Gzip
                            : method == bzipped ? Compression::Bzip2
                                                : Compression::None;
        entry.time = from_dos_time(record.number());
        entry.crc = record.number();
        const uint32_t stored_size = record.number();
        entry.size = record.number();
        const size_t name_size = record.number<uint16_t>(), extra_size = record.number<uint16_t>(),
                     comment_size = record.number<uint16_t>();
        record.take(4);
        const uint32_t mode = record.number() >> 16, offset = record.number();
        const std::string_view name = record.take(name_size);
        entry.permissions =
            permissions_in(record.take(extra_size)).value_or(has_unix_mode && mode ? mode : 0777) & 0777;
        entry.metadata = record.take(comment_size);

        Fields local = fields_at(offset);
        if (!local.take(26).starts_with(local_mark)) throw Failure{complaint_};
        const size_t local_name_size = local.number<uint16_t>();
        local.take(local_name_size + local.number<uint16_t>());
        entry.stored = file_.part(local.take(stored_size));
        if (name != signature_file) return add_entry(archive_, name, std::move(entry));
        // What the signature does not cover may not be used.
        for (const auto& [other_name, other] : archive_.entries) {
            if (other.stored.view.end() > file_.view.begin() + offset) throw Failure{complaint_};
        }
        check_signature_file(archive_, entry.stored.view,
                             fmt::format("{}{}{}", file_.view.substr(0, offset), earlier_records, archive_.metadata));
    }

    Archive& archive_;
    const Bytes& file_;
    std::string complaint_;
};

struct Writer {
    std::string members, directory;
    size_t count = 0;

    void add(const Archive& archive, std::string name, const Entry& entry) {
        if (entry.is_directory) name += '/';
        if (++count > UINT16_MAX || name.size() > UINT16_MAX || entry.metadata.size() > UINT16_MAX)
            fail(R"(unable to write file "{}" to zip-based phar "{}", it does not fit the format)", name, archive.path);
        std::string mode, extra, common;
        append_numbers<uint16_t>(mode, entry.permissions, 0, 0, 0, 0);
        append_numbers<uint16_t>(extra, unix_field, 4 + mode.size());
        append_numbers(extra, crc_of(mode.substr(0, 2)));
        extra += mode;
        const Method method = entry.compression == Compression::Gzip    ? deflated
                              : entry.compression == Compression::Bzip2 ? bzipped
                                                                        : stored;
        append_numbers<uint16_t>(common, method == bzipped ? 46 : 20, is_utf8, method);
        append_numbers(common, to_dos_time(entry.time), entry.crc, entry.stored.view.size(), entry.size);
        append_numbers<uint16_t>(common, name.size(), extra.size());

        append_numbers<uint8_t>(directory += central_mark, 20, from_unix);
        append_numbers<uint16_t>(directory += common, entry.metadata.size(), 0, 0);
        append_numbers(directory, (entry.permissions | (entry.is_directory ? S_IFDIR : S_IFREG)) << 16, members.size());
        directory += name + extra + entry.metadata;
        (members += fmt::format("{}{}{}{}", local_mark, common, name, extra)) += entry.stored.view;
    }
};

} // namespace

void read_zip(Archive& archive, const Bytes& file) { Reader(archive, file).read(); }

std::string write_zip(Archive& archive) {
    if (archive.metadata.size() > UINT16_MAX)
        fail("unable to write the metadata of zip-based phar \"{}\", it does not fit the format", archive.path);
    Writer writer;
    for (const auto& [name, entry] : archive.entries) writer.add(archive, name, entry);
    if (archive.signature.kind != 0) {
        writer.add(archive, std::string(signature_file),
                   make_signature_file(archive, writer.members + writer.directory + archive.metadata));
    }
    std::string file = writer.members + writer.directory;
    append_numbers<uint16_t>(file += end_mark, 0, 0, writer.count, writer.count);
    append_numbers(file, writer.directory.size(), writer.members.size());
    append_numbers<uint16_t>(file, archive.metadata.size());
    return file += archive.metadata;
}

} // namespace zou::phar
