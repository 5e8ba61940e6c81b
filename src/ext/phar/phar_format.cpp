// Phar's own format: the stub, a manifest, the files in its order, and the signature of all that.
#include "ext/phar/formats.h"

namespace zou::phar {

namespace {

constexpr uint32_t has_signature = 0x10000, compression_bits = 0xf000, largest_manifest = 100 << 20;
constexpr std::string_view signature_mark = "GBMB";

std::string corruption(const Archive& archive, std::string_view what) {
    return fmt::format("internal corruption of phar \"{}\" ({})", archive.path, what);
}

size_t stub_size(const Archive& archive, std::string_view file) {
    const size_t halt = end_of_halt(file);
    if (halt == file.npos)
        throw Failure{corruption(archive, file.size() < 20 ? "truncated entry" : "__HALT_COMPILER(); not found")};
    const std::string_view rest = file.substr(halt);
    if (!rest.starts_with(" ?>") && !rest.starts_with("\n?>")) return halt;
    return halt + 3 + (rest.substr(3).starts_with("\r\n") ? 2 : rest.substr(3).starts_with('\n'));
}

/// It is read from the end backwards. Gives the size of what it signs.
size_t check_signature(Archive& archive, std::string_view file) {
    const std::string broken = fmt::format("phar \"{}\" has a broken signature", archive.path);
    const auto take_last = [&](size_t size) {
        if (size > file.size()) throw Failure{broken};
        const std::string_view last = file.substr(file.size() - size);
        return file.remove_suffix(size), last;
    };
    if (take_last(signature_mark.size()) != signature_mark) throw Failure{broken};
    const uint32_t kind = Fields(take_last(4), "").number();
    if (!signature_name(kind)) fail("phar \"{}\" has a broken or unsupported signature", archive.path);
    const size_t size = signature_size(kind);
    archive.signature = {kind, std::string(take_last(size ? size : Fields(take_last(4), "").number()))};
    if (has_valid_signature(archive, file)) return file.size();
    std::string name = size ? signature_name(kind) : "openssl";
    std::erase(name, '-');
    fail("phar \"{}\" {} signature could not be verified: broken {}signature", archive.path, name,
         size ? "" : "openssl ");
}

} // namespace

void read_phar(Archive& archive, const Bytes& file) {
    archive.stub = file.view.substr(0, stub_size(archive, file.view));
    Fields start(file.view.substr(archive.stub.size()), corruption(archive, "truncated manifest at manifest length"));
    const uint32_t size = start.number();
    if (size > largest_manifest) fail("manifest cannot be larger than 100 MB in phar \"{}\"", archive.path);
    Fields body(start.rest, corruption(archive, "truncated manifest header"));
    Fields header(body.take(size), corruption(archive, "truncated manifest header"));
    const uint32_t count = header.number();
    const unsigned version = __builtin_bswap16(header.number<uint16_t>());
    if (version < 0x1000)
        fail("phar \"{}\" is API version {}.{}.{}, and cannot be processed", archive.path, version >> 12,
             version >> 8 & 15, version >> 4 & 15);
    if (header.number() & has_signature) {
        const size_t unsigned_size = file.view.size() - check_signature(archive, file.view);
        body.rest.remove_suffix(std::min(unsigned_size, body.rest.size()));
    }
    archive.alias = header.counted();
    archive.metadata = header.counted();

    Fields manifest(header.rest, corruption(archive, "truncated manifest entry"));
    Fields contents(body.rest, corruption(archive, "truncated entry"));
    for (uint32_t index = 0; index < count; ++index) {
        const std::string_view name = manifest.counted();
        if (name.empty()) fail("zero-length filename encountered in phar \"{}\"", archive.path);
        Entry entry;
        entry.size = manifest.number();
        entry.time = manifest.number();
        entry.stored = file.part(contents.take(manifest.number()));
        entry.crc = manifest.number();
        const uint32_t flags = manifest.number();
        entry.permissions = flags & 0777;
        entry.compression = (flags & compression_bits) == 0x1000   ? Compression::Gzip
                            : (flags & compression_bits) == 0x2000 ? Compression::Bzip2
                                                                   : Compression::None;
        entry.metadata = manifest.counted();
        add_entry(archive, name, std::move(entry));
    }
}

std::string write_phar(Archive& archive) {
    std::string listing, contents;
    uint32_t flags = has_signature;
    bool has_directories = false;
    for (const auto& [name, entry] : archive.entries) {
        const auto compression = static_cast<uint32_t>(entry.compression);
        append_counted(listing, entry.is_directory ? name + '/' : name);
        append_numbers(listing, entry.size, entry.time, entry.stored.view.size(), entry.crc,
                       entry.permissions | compression);
        append_counted(listing, entry.metadata);
        contents += entry.stored.view;
        flags |= compression;
        has_directories |= entry.is_directory;
    }
    std::string manifest;
    append_numbers(manifest, archive.entries.size());
    append_numbers<uint8_t>(manifest, 0x11, has_directories ? 0x10 : 0); // Version 1.1.1 or 1.1.0.
    append_numbers(manifest, flags);
    append_counted(manifest, archive.alias);
    append_counted(manifest, archive.metadata);

    std::string file = archive.stub;
    append_counted(file, manifest + listing);
    sign(archive, file += contents);
    file += archive.signature.bytes;
    if (signature_size(archive.signature.kind) == 0) append_numbers(file, archive.signature.bytes.size());
    append_numbers(file, archive.signature.kind);
    return file += signature_mark;
}

} // namespace zou::phar
