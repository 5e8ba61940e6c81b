// PharFileInfo.
#include "ext/phar/objects.h"
#include "ext/standard/serialization.h"
#include "value/upcalls.h"

namespace zou::phar {

namespace {

const Location& location_of(Self& self) {
    if (!self.attachment) throw_as(bad_call, "Cannot call method on an uninitialized PharFileInfo object");
    return *static_cast<Location*>(self.attachment.get());
}

/// A folder that is only implied, or a file that has been deleted, has a blank one.
Entry entry_of(Self& self) {
    const auto& [archive, name] = location_of(self);
    const Entry* entry = archive->find(name);
    return entry ? *entry : Entry{.is_directory = archive->is_folder(name)};
}

Archive& writable_owner(Self& self, std::string_view refusal) {
    if (location_of(self).archive->is_read_only()) throw_new(bad_call, refusal);
    return *location_of(self).archive;
}

void construct(Self& self, Path url) {
    if (self.attachment) throw_as(bad_call, "Cannot call constructor twice");
    const Location location = failing_as(
        "RuntimeException", [&] { return url.starts_with(scheme) ? locate(url.substr(scheme.size())) : Location(); },
        fmt::format("Cannot open phar file '{}': ", url.c_str()));
    const auto& [archive, name] = location;
    if (!archive)
        throw_as("RuntimeException", "'{}' is not a valid phar archive URL (must have at least phar://filename.phar)",
                 url.c_str());
    if (!archive->find(name) && !archive->is_folder(name) && !archive->mounted_path(name))
        throw_as("RuntimeException", "Cannot access phar file entry '/{}' in archive '{}'", name, archive->path);
    self.attachment = std::make_shared<Location>(location);
    self.set_pathname(url);
}

void destruct(Self&) {}

void change_mode(Self& self, int64_t permissions) {
    const auto& [archive, name] = location_of(self);
    Entry* entry = archive->find(name);
    if (!entry)
        throw_as(bad_call,
                 "Phar entry \"{}\" is a temporary directory (not an actual entry in the archive), cannot chmod", name);
    if (archive->is_read_only())
        throw_as("PharException",
                 R"(Cannot modify permissions for file "{}" in phar "{}", write operations are prohibited)", name,
                 archive->path);
    entry->permissions = permissions & 0777;
    save(*archive);
}

bool recompress(Self& self, std::optional<Compression> compression) {
    if (entry_of(self).is_directory) throw_as(bad_call, "Phar entry is a directory, cannot set compression");
    Archive& archive = writable_owner(self, cannot_recompress);
    const std::string& name = location_of(self).name;
    if (!archive.find(name)) throw_as(bad_call, "Cannot compress deleted file");
    if (!compression) throw_as(bad_call, "Unknown compression type specified");
    failing_as(bad_call, [&] { archive.recompress(name, *compression); });
    return save(archive), true;
}

bool compress(Self& self, int64_t compression) {
    if (location_of(self).archive->format == Format::Tar)
        throw_as(bad_call, "Cannot compress with Gzip compression, not possible with tar-based phar archives");
    return recompress(self, compression ? compression_numbered(compression) : std::nullopt);
}

bool decompress(Self& self) { return recompress(self, Compression::None); }

bool is_compressed(Self& self, std::optional<int64_t> kind) {
    const Compression compression = entry_of(self).compression;
    if (!kind) return compression != Compression::None;
    if (kind == 0 || !compression_numbered(*kind)) throw_as(bad_call, "Unknown compression type specified");
    return compression == compression_numbered(*kind);
}

int64_t compressed_size(Self& self) { return std::ssize(entry_of(self).stored.view); }
bool is_checked(Self& self) { return entry_of(self).is_checked || location_of(self).archive->signature.kind != 0; }
int64_t get_flags(Self& self) { return location_of(self), 0; }

int64_t get_crc(Self& self) {
    if (entry_of(self).is_directory) throw_as(bad_call, "Phar entry is a directory, does not have a CRC");
    if (!is_checked(self)) throw_as(bad_call, "Phar entry was not CRC checked");
    return entry_of(self).crc;
}

Rc<String> get_content(Self& self) {
    const auto& [archive, name] = location_of(self);
    const std::string start =
        fmt::format(R"(phar error: Cannot retrieve contents, "{}" in phar "{}")", name, archive->path);
    if (entry_of(self).is_directory) throw_as(bad_call, "{} is a directory", start);
    const Bytes content = failing_as(bad_call, [&] { return archive->content(name); }, start + ": ");
    reserve_memory(content.view.size());
    return String::make(content.view);
}

bool has_metadata(Self& self) { return !entry_of(self).metadata.empty(); }
Owned get_metadata(Self& self, Array* options) { return read_metadata(entry_of(self).metadata, options); }

void replace_metadata(Self& self, std::string_view serialized, const char* verb) {
    Archive& archive = writable_owner(self, writes_disabled);
    Entry* entry = archive.find(location_of(self).name);
    if (!entry)
        throw_as(bad_call,
                 "Phar entry is a temporary directory (not an actual entry in the archive), cannot {} metadata", verb);
    entry->metadata = serialized;
    save(archive);
}

void set_metadata(Self& self, Value metadata) { replace_metadata(self, serialize_value(metadata)->view(), "set"); }
bool delete_metadata(Self& self) { return replace_metadata(self, "", "delete"), true; }

constexpr BuiltinFunction methods[] = {
    method<construct>("__construct(string $filename)"),
    method<destruct>("__destruct()"),
    method<change_mode>("chmod(int $perms): tentative void"),
    method<compress>("compress(int $compression): tentative true"),
    method<decompress>("decompress(): tentative true"),
    method<delete_metadata>("delMetadata(): tentative true"),
    method<compressed_size>("getCompressedSize(): tentative int"),
    method<get_crc>("getCRC32(): tentative int"),
    method<get_content>("getContent(): tentative string"),
    method<get_metadata>("getMetadata(array $unserializeOptions = []): tentative mixed"),
    method<get_flags>("getPharFlags(): tentative int"),
    method<has_metadata>("hasMetadata(): tentative bool"),
    method<is_compressed>("isCompressed(?int $compression = null): tentative bool"),
    method<is_checked>("isCRCChecked(): tentative bool"),
    method<set_metadata>("setMetadata(mixed $metadata): tentative void"),
};
constexpr BuiltinClass classes[] = {BuiltinClass("class PharFileInfo extends SplFileInfo").with(methods)};
ZOU_BUILTINS("Phar", .classes = classes);

} // namespace

} // namespace zou::phar
