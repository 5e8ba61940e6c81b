// Phar and PharData. Both list the archive as a RecursiveDirectoryIterator over its URL does.
#include "ext/phar/objects.h"
#include "ext/phar/running.h"
#include "ext/standard/serialization.h"
#include "ext/standard/streams/file_status.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"

#include <unistd.h>

namespace zou::phar {

namespace {

bool is_data_object(Self& self) { return self.object()->klass->is_a(builtin_class<"PharData">()); }

Location open_or_create(std::string_view given, bool is_data, int64_t format) {
    const std::string_view path = given.substr(given.starts_with(scheme) ? scheme.size() : 0);
    if (path.find("://") != path.npos)
        fail("Cannot create a phar archive from a URL like \"{}\". Phar objects can only be created from local files",
             given);
    Location location = locate(path);
    if (!location.archive && is_valid_path(path, !is_data)) {
        location.archive = create_archive(path, is_data);
        if (is_data && format == static_cast<int64_t>(Format::Zip)) location.archive->format = Format::Zip;
    }
    Archive* archive = location.archive.get();
    if (archive && archive->is_data && !is_data && is_valid_path(archive->path, true)) archive->is_data = false;
    if (!archive || (is_data ? archive->format == Format::Phar : archive->is_data))
        fail("Cannot create phar '{}', file extension (or combination) not recognised or the directory does not exist",
             given);
    return location;
}

void construct_data(Self& self, Path filename, int64_t flags, String* alias, int64_t format) {
    if (self.attachment) throw_as(bad_call, "Cannot call constructor twice");
    const Location location = failing_as(unexpected, [&] {
        const Location opened = open_or_create(filename, is_data_object(self), format);
        Archive& archive = *opened.archive;
        if (!alias || archive.is_data) return opened;
        add_alias(opened.archive, alias->view());
        if (!archive.is_on_disk && is_valid_alias(alias->view())) archive.alias = alias->view();
        return opened;
    });
    call_method(self.object(), builtin_class<"RecursiveDirectoryIterator">()->magic.constructor,
                String::make(location.archive->url_of(location.name)), flags);
    self.attachment = location.archive;
    self.info_class = builtin_class<"PharFileInfo">();
}

void construct(Self& self, Path filename, int64_t flags, String* alias) {
    construct_data(self, filename, flags, alias, 0);
}

void destruct(Self&) {}

int64_t count(Self& self, int64_t) { return std::ssize(archive_of(self).entries); }
Rc<String> get_path(Self& self) { return String::make(archive_of(self).path); }
bool is_modified(Self& self) { return archive_of(self).is_modified; }
bool is_buffering(Self& self) { return archive_of(self).is_buffering; }
void start_buffering(Self& self) { archive_of(self).is_buffering = true; }
String* api_version() { return "1.1.1"_s; }
String* get_version(Self& self) { return archive_of(self), api_version(); }

void stop_buffering(Self& self) {
    Archive& archive = writable_archive(self, unexpected, cannot_write);
    archive.is_buffering = false;
    save(archive);
}

Owned is_compressed(Self& self) {
    const Compression compression = archive_of(self).compression;
    return compression == Compression::None ? Owned(false) : Owned(static_cast<int64_t>(compression));
}

bool has_format(Self& self, int64_t format) {
    const Archive& archive = archive_of(self);
    if (format < 1 || format > 3) throw_as("PharException", "Unknown file format specified");
    return archive.format == static_cast<Format>(format);
}

bool is_writable(Self& self) {
    const Archive& archive = archive_of(self);
    struct stat about{};
    return !archive.is_read_only() &&
           (stat(archive.path.c_str(), &about) == 0 ? (about.st_mode & 0222) != 0 : !archive.is_on_disk);
}

bool has_file(Self& self, Value given) {
    const std::string name = name_argument(given);
    Archive& archive = archive_of(self);
    return !name.empty() && !is_magic(name) && (archive.find(name) || archive.has_children(name));
}

Rc<Object> get_file(Self& self, Value given) {
    const std::string name = name_argument(given);
    if (!has_file(self, String::make(name.substr(name.starts_with('/')))))
        throw_as(bad_call, "Entry {} does not exist", name);
    return self.make_info(String::make(archive_of(self).url_of(name)));
}

bool has_metadata(Self& self) { return !archive_of(self).metadata.empty(); }
Owned get_metadata(Self& self, Array* options) { return read_metadata(archive_of(self).metadata, options); }

void set_metadata(Self& self, Value metadata) {
    Archive& archive = writable_archive(self, bad_call, writes_disabled);
    archive.metadata = serialize_value(metadata)->view();
    save(archive);
}

bool delete_metadata(Self& self) {
    Archive& archive = writable_archive(self, bad_call, writes_disabled);
    if (!std::exchange(archive.metadata, {}).empty()) save(archive);
    return true;
}

Archive& executable_archive(Self& self, const char* what, std::string_view refusal) {
    Archive& archive = writable_archive(self, unexpected, refusal);
    if (archive.is_data)
        throw_as(unexpected, "A Phar {} cannot be set in a plain {} archive", what,
                 archive.format == Format::Tar ? "tar" : "zip");
    return archive;
}

Rc<String> get_alias(Self& self) {
    const Archive& archive = archive_of(self);
    const std::string alias = alias_of(archive);
    return !alias.empty() ? String::make(alias) : archive.is_data ? nullptr : String::make(archive.path);
}

bool set_alias(Self& self, std::string_view alias) {
    Archive& archive = executable_archive(self, "alias", cannot_write);
    if (const ArchivePointer other = archive_called(alias); other && other.get() != &archive)
        throw_as("PharException",
                 R"(alias "{}" is already used for archive "{}" and cannot be used for other archives)", alias,
                 other->path);
    if (!is_valid_alias(alias))
        throw_as(unexpected, R"(Invalid alias "{}" specified for phar "{}")", alias, archive.path);
    remove_aliases(archive);
    archive.alias = alias;
    remember_archive(std::static_pointer_cast<Archive>(self.attachment));
    return save(archive), true;
}

Rc<String> get_stub(Self& self) {
    const Archive& archive = archive_of(self);
    if (archive.format == Format::Phar && archive.stub.empty()) throw_as("RuntimeException", "Unable to read stub");
    return String::make(archive.stub);
}

bool set_stub(Self& self, Value given, Value length) {
    Archive& archive = executable_archive(self, "stub", "Cannot change stub, phar is read-only");
    if (given.is_array()) throw_argument_type_error(1, "string", given);
    if (given.is_resource() && !length.is_undef())
        deprecated("Calling {}(resource $stub, int $length) is deprecated", request.frame->function->qualified_name());
    const size_t most = length.is_int() && length.as_int() > 0 ? length.as_int() : SIZE_MAX;
    const Rc<String> text =
        given.is_resource() ? stream_argument(given.as_resource()).read_rest(most) : to_string(given);
    const size_t halt = end_of_halt(text->view());
    if (halt == std::string::npos)
        throw_as("PharException", "illegal stub for phar \"{}\" (__HALT_COMPILER(); is missing)", archive.path);
    archive.stub = fmt::format("{} ?>\r\n", text->view().substr(0, halt));
    return save(archive), true;
}

Rc<String> create_default_stub(String* index, String* web_index) {
    for (const auto& [name, kind] : {std::pair{index, ""}, std::pair{web_index, "web "}}) {
        if (name && name->size() > 400)
            throw_as("PharException",
                     "Illegal {}filename passed in for stub creation, was {} characters long, and only 400 or less is "
                     "allowed",
                     kind, name->size());
    }
    return String::make(default_stub(index ? index->view() : "index.php", web_index ? web_index->view() : "index.php"));
}

bool set_default_stub(Self& self, String* index, String* web_index) {
    Archive& archive = executable_archive(self, "stub", "Cannot change stub: phar.readonly=1");
    if (archive.format != Format::Phar && (index || web_index))
        throw_argument_error(index ? 1 : 2, "must be null for a tar- or zip-based phar stub, string given");
    archive.stub = archive.format == Format::Phar ? create_default_stub(index, web_index)->view()
                                                  : std::string_view(default_stub(archive.format));
    return save(archive), true;
}

Owned get_signature(Self& self) {
    const Signature& signature = archive_of(self).signature;
    if (signature.bytes.empty()) return false;
    ArrayRc description;
    description.set("hash"_s, call_builtin("strtoupper", call_builtin("bin2hex", String::make(signature.bytes))));
    description.set("hash_type"_s, intern(signature_name(signature.kind)));
    return description;
}

void set_signature_kind(Self& self, int64_t kind, String* private_key) {
    Archive& archive = writable_archive(self, unexpected, "Cannot set signature algorithm, phar is read-only");
    if (!signature_name(kind)) throw_as(unexpected, "Unknown signature algorithm specified");
    archive.signature.kind = static_cast<uint32_t>(kind);
    archive.private_key = private_key ? private_key->view() : "";
    save(archive);
}

bool can_compress(int64_t) { return true; }
bool can_write() { return !setting_flag("phar.readonly"); }
bool is_valid_filename(Path filename, bool is_executable) { return is_valid_path(filename, is_executable); }

ArrayRc supported_compression() {
    const Value names[] = {"GZ"_s, "BZIP2"_s};
    return ArrayRc::list_of(names);
}

ArrayRc supported_signatures() {
    ArrayRc names;
    for (const int64_t kind : {1, 2, 3, 4, 16, 17, 18}) names.append(intern(signature_name(kind)));
    return names;
}

bool unlink_archive(Path filename) {
    if (filename.empty()) throw_as("PharException", "Unknown phar archive \"\"");
    const ArchivePointer archive = failing_as(
        "PharException", [&] { return open_archive(filename); },
        fmt::format("Unknown phar archive \"{}\": ", filename.c_str()));
    if (running_location().archive == archive)
        throw_as("PharException", "phar archive \"{}\" cannot be unlinked from within itself", filename.c_str());
    if (archive.use_count() > 2)
        throw_as("PharException",
                 "phar archive \"{}\" has open file handles or objects.  fclose() all file handles, and unset() all "
                 "objects prior to calling unlinkArchive()",
                 filename.c_str());
    forget_archive(*archive);
    unlink(archive->path.c_str());
    forget_file_names();
    return true;
}

/// A script may turn these on, but off only if they started so.
bool accepts_setting(std::string_view name, std::string_view value) {
    if (!request.frame) return true;
    const auto is_on = [](std::string_view text) {
        return equals_ignoring_case(text, "on") || equals_ignoring_case(text, "yes") ||
               equals_ignoring_case(text, "true") || to_int(String::make(text)) != 0;
    };
    const std::optional<SettingState> setting = find_setting(name);
    return is_on(value) || !setting || !is_on(setting->initial_value.value_or(""));
}

#define ZOU_PHAR_CONSTRUCTOR                                                                                           \
    "__construct(string $filename, int $flags = FilesystemIterator::SKIP_DOTS | FilesystemIterator::UNIX_PATHS, "      \
    "?string $alias = null"
#define ZOU_CONVERSION "(?int $format = null, ?int $compression = null, ?string $extension = null): tentative "
// The two classes have the same methods, but for the types of a few results.
#define ZOU_PHAR_METHODS(Class, changed, stub_changed)                                                                 \
    method<destruct>("__destruct()"), method<add_empty_directory>("addEmptyDir(string $directory): tentative void"),   \
        method<add_file>("addFile(string $filename, ?string $localName = null): tentative void"),                      \
        method<add_from_string>("addFromString(string $localName, string $contents): tentative void"),                 \
        method<build_from_directory>(                                                                                  \
            "buildFromDirectory(string $directory, string $pattern = \"\"): tentative array"),                         \
        method<build_from_iterator>(                                                                                   \
            "buildFromIterator(Traversable $iterator, ?string $baseDirectory = null): tentative array"),               \
        method<compress_files>("compressFiles(int $compression): tentative void"),                                     \
        method<decompress_files>("decompressFiles(): tentative true"),                                                 \
        method<compress_archive>("compress(int $compression, ?string $extension = null): tentative ?" Class),          \
        method<decompress_archive>("decompress(?string $extension = null): tentative ?" Class),                        \
        method<convert_to_executable>("convertToExecutable" ZOU_CONVERSION "?Phar"),                                   \
        method<convert_to_data>("convertToData" ZOU_CONVERSION "?PharData"),                                           \
        method<copy_file>("copy(string $from, string $to): tentative true"),                                           \
        method<count>("count(int $mode = COUNT_NORMAL): tentative int"),                                               \
        method<delete_file>("delete(string $localName): tentative true"),                                              \
        method<delete_metadata>("delMetadata(): tentative true"),                                                      \
        method<extract_to>(                                                                                            \
            "extractTo(string $directory, array|string|null $files = null, bool $overwrite = false): tentative bool"), \
        method<get_alias>("getAlias(): tentative ?string"), method<get_path>("getPath(): tentative string"),           \
        method<get_metadata>("getMetadata(array $unserializeOptions = []): tentative mixed"),                          \
        method<is_modified>("getModified(): tentative bool"),                                                          \
        method<get_signature>("getSignature(): tentative array|false"),                                                \
        method<get_stub>("getStub(): tentative string"), method<get_version>("getVersion(): tentative string"),        \
        method<has_metadata>("hasMetadata(): tentative bool"), method<is_buffering>("isBuffering(): tentative bool"),  \
        method<is_compressed>("isCompressed(): tentative int|false"),                                                  \
        method<has_format>("isFileFormat(int $format): tentative bool"),                                               \
        method<is_writable>("isWritable(): tentative bool"),                                                           \
        method<has_file>("offsetExists($localName): tentative bool"),                                                  \
        method<get_file>("offsetGet($localName): tentative SplFileInfo"),                                              \
        method<set_file>("offsetSet($localName, $value): tentative void"),                                             \
        method<unset_file>("offsetUnset($localName): tentative void"),                                                 \
        method<set_alias>("setAlias(string $alias): " changed),                                                        \
        method<set_default_stub>("setDefaultStub(?string $index = null, ?string $webIndex = null): " changed),         \
        method<set_metadata>("setMetadata(mixed $metadata): tentative void"),                                          \
        method<set_signature_kind>("setSignatureAlgorithm(int $algo, ?string $privateKey = null): tentative void"),    \
        method<set_stub>("setStub($stub, int $length = UNKNOWN): " stub_changed),                                      \
        method<start_buffering>("startBuffering(): tentative void"),                                                   \
        method<stop_buffering>("stopBuffering(): tentative void"),                                                     \
        function<api_version>("final static apiVersion(): string"),                                                    \
        function<can_compress>("final static canCompress(int $compression = 0): bool"),                                \
        function<can_write>("final static canWrite(): bool"),                                                          \
        function<create_default_stub>(                                                                                 \
            "final static createDefaultStub(?string $index = null, ?string $webIndex = null): string"),                \
        function<supported_compression>("final static getSupportedCompression(): array"),                              \
        function<supported_signatures>("final static getSupportedSignatures(): array"),                                \
        function<intercept_file_functions>("final static interceptFileFuncs(): void"),                                 \
        function<is_valid_filename>(                                                                                   \
            "final static isValidPharFilename(string $filename, bool $executable = true): bool"),                      \
        function<load_phar>("final static loadPhar(string $filename, ?string $alias = null): bool"),                   \
        function<map_phar>("final static mapPhar(?string $alias = null, int $offset = 0): bool"),                      \
        function<running>("final static running(bool $returnPhar = true): string"),                                    \
        function<mount>("final static mount(string $pharPath, string $externalPath): void"),                           \
        function<choose_server_variables>("final static mungServer(array $variables): void"),                          \
        function<unlink_archive>("final static unlinkArchive(string $filename): true"),                                \
        function<serve_web>("final static webPhar(?string $alias = null, ?string $index = null, ?string "              \
                            "$fileNotFoundScript = null, array $mimeTypes = [], ?callable $rewrite = null): void")

constexpr BuiltinFunction phar_methods[] = {method<construct>(ZOU_PHAR_CONSTRUCTOR ")"),
                                            ZOU_PHAR_METHODS("Phar", "tentative true", "tentative true")};
constexpr BuiltinFunction data_methods[] = {method<construct_data>(ZOU_PHAR_CONSTRUCTOR ", int $format = 0)"),
                                            ZOU_PHAR_METHODS("PharData", "tentative bool", "true")};
constexpr BuiltinConstant constants[] = {
    constant("BZ2", Compression::Bzip2),
    constant("GZ", Compression::Gzip),
    constant("NONE", Compression::None),
    constant("PHAR", Format::Phar),
    constant("TAR", Format::Tar),
    constant("ZIP", Format::Zip),
    constant("COMPRESSED", 0xf000),
    constant("PHP", 0),
    constant("PHPS", 1),
    constant("MD5", 1),
    constant("OPENSSL", 16),
    constant("OPENSSL_SHA256", 17),
    constant("OPENSSL_SHA512", 18),
    constant("SHA1", 2),
    constant("SHA256", 3),
    constant("SHA512", 4),
};
constexpr BuiltinClass classes[] = {
    BuiltinClass("class PharException extends Exception"),
    BuiltinClass("class Phar extends RecursiveDirectoryIterator implements Countable, ArrayAccess")
        .with(phar_methods)
        .with(constants),
    BuiltinClass("class PharData extends RecursiveDirectoryIterator implements Countable, ArrayAccess")
        .with(data_methods),
};
ZOU_BUILTINS("Phar", .classes = classes, .accepts_setting = accepts_setting);

} // namespace

Archive& archive_of(Self& self) {
    if (!self.attachment) throw_as(bad_call, "Cannot call method on an uninitialized Phar object");
    return *static_cast<Archive*>(self.attachment.get());
}

Archive& writable_archive(Self& self, const char* class_name, std::string_view refusal) {
    if (archive_of(self).is_read_only()) throw_new(class_name, refusal);
    return archive_of(self);
}

std::optional<Compression> compression_numbered(int64_t number) {
    for (const Compression known : {Compression::None, Compression::Gzip, Compression::Bzip2}) {
        if (number == static_cast<int64_t>(known)) return known;
    }
    return {};
}

Compression compression_argument(int64_t number, bool allows_none) {
    const std::optional<Compression> compression = compression_numbered(number);
    if (!compression || (number == 0 && !allows_none))
        throw_as(bad_call, "Unknown compression specified, please pass one of Phar::GZ or Phar::BZ2");
    return *compression;
}

Owned read_metadata(const std::string& serialized, Array* options) {
    // A copy, since a wake-up method may change the archive.
    return serialized.empty() ? Owned() : unserialize_value(std::string(serialized), options);
}

} // namespace zou::phar
