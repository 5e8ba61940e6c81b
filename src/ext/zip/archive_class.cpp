// The class ZipArchive. Most methods have a form that takes an entry's index, and one that takes its name.
#include "ext/native_state.h"
#include "ext/read_only_property.h"
#include "ext/zip/archive.h"
#include "runtime/base_directories.h"
#include "runtime/overloads.h"

#include <sys/stat.h>

namespace zou::zips {

namespace {

using Self = ArchiveState;
using Index = int64_t;
using Name = std::string_view;

/// Negative if there is no such entry.
int64_t find(Self& self, Index index, int64_t flags = 0) {
    zip_stat_t about;
    return zip_stat_index(self.zip(), index, flags, &about) == 0 ? index : -1;
}
int64_t find(Self& self, Name name, int64_t flags = 0) {
    zip_t* zip = self.zip();
    require_not_empty(name, 1);
    return zip_name_locate(zip, name.data(), flags);
}

/// Calls a function of the library on an entry.
template <auto change, class Key, class... A> bool change_entry(Self& self, Key key, A... arguments) {
    const int64_t index = find(self, key);
    return index >= 0 && change(self.zip(), index, arguments...) == 0;
}

/// C++ must not unwind through the library. What the callback throws stays pending, and cancels the writing.
Owned call_back(const Callable& callback, std::span<const Value> arguments) {
    return callback && !request.exception ? try_call(callback.function, callback.context, callback.holder, arguments)
                                          : Owned();
}
void report_progress(zip_t*, double share, void* callback) {
    call_back(*static_cast<Callable*>(callback), {{Value(share)}});
}
int ask_to_cancel(zip_t*, void* callback) {
    const Owned answer = call_back(*static_cast<Callable*>(callback), {});
    return request.exception || (answer.is_int() && answer.as_int() != 0);
}

bool close(Self& self) {
    zip_t* zip = self.zip();
    // The callbacks find the object closed, and so cannot change the archive under the library.
    const std::shared_ptr<Archive> archive = std::move(self.archive);
    Callable on_progress = std::exchange(self.on_progress, {}), on_cancel = std::exchange(self.on_cancel, {});
    if (on_progress)
        zip_register_progress_callback_with_state(zip, self.progress_step, report_progress, nullptr, &on_progress);
    if (on_cancel) zip_register_cancel_callback_with_state(zip, ask_to_cancel, nullptr, &on_cancel);
    self.status_of_closed = archive->close();
    check_pending_exception();
    if (self.status_of_closed.code == ZIP_ER_OK) return true;
    return function_warning("{}", self.status_of_closed.text()), false;
}

Owned open(Self& self, Path path, int64_t flags) {
    require_not_empty(path, 1);
    if (!may_use_path(path) || (self.archive && !close(self))) return false;
    struct stat about{};
    if (!(flags & (ZIP_TRUNCATE | ZIP_RDONLY)) && stat(path.c_str(), &about) == 0 && about.st_size == 0) {
        function_deprecated("Using empty file as ZipArchive is deprecated");
        flags |= ZIP_TRUNCATE;
    }
    int error = 0;
    self.archive = Archive::open(path, static_cast<int>(flags), error);
    return self.archive ? Owned(true) : Owned(error);
}

bool on_progress(Self& self, double step, const Callable& callback) {
    return self.zip(), self.progress_step = step, self.on_progress = callback, true;
}
bool on_cancel(Self& self, const Callable& callback) { return self.zip(), self.on_cancel = callback, true; }

Status status_of(const Self& self) { return self.archive ? self.archive->status() : self.status_of_closed; }
Rc<String> status_text(Self& self) { return String::make(status_of(self).text()); }
int64_t count(Self& self) { return zip_get_num_entries(self.zip(), 0); }

void clear_error(Self& self) {
    if (self.archive) zip_error_clear(self.zip());
    self.status_of_closed = {};
}

bool set_password(Self& self, std::string_view password) {
    zip_t* zip = self.zip();
    return !password.empty() && zip_set_default_password(zip, password.data()) == 0;
}

bool has_added(Self& self, int64_t index) {
    self.last_added = index;
    if (index >= 0) zip_error_clear(self.zip());
    return index >= 0;
}

bool add_folder(Self& self, Name name, int64_t flags) {
    zip_t* zip = self.zip();
    return !name.empty() && has_added(self, zip_dir_add(zip, name.data(), flags));
}

bool add_string(Self& self, Name name, String* content, int64_t flags) {
    zip_t* zip = self.zip();
    zip_source_t* source = self.archive->source_of(content);
    if (!source || has_added(self, zip_file_add(zip, name.data(), source, flags))) return source != nullptr;
    return zip_source_free(source), false;
}

template <class Key> bool rename(Self& self, Key key, Name name) {
    require_not_empty(name, 2);
    return change_entry<zip_file_rename>(self, key, name.data(), 0);
}

uint16_t comment_size(std::string_view comment, uint32_t number) {
    if (comment.size() > UINT16_MAX) throw_argument_error(number, "must be less than 65535 bytes");
    return static_cast<uint16_t>(comment.size());
}

bool set_archive_comment(Self& self, std::string_view comment) {
    return zip_set_archive_comment(self.zip(), comment.data(), comment_size(comment, 1)) == 0;
}

Rc<String> get_archive_comment(Self& self, int64_t flags) {
    int size = 0;
    const char* comment = zip_get_archive_comment(self.zip(), &size, flags);
    return comment ? String::make({comment, static_cast<size_t>(size)}) : nullptr;
}

bool set_archive_flag(Self& self, int64_t flag, int64_t value) {
    return zip_set_archive_flag(self.zip(), flag, static_cast<int>(value)) == 0;
}
int64_t get_archive_flag(Self& self, int64_t flag, int64_t flags) {
    return zip_get_archive_flag(self.zip(), flag, flags);
}

template <class Key> bool set_comment(Self& self, Key key, std::string_view comment) {
    return change_entry<zip_file_set_comment>(self, key, comment.data(), comment_size(comment, 2), 0);
}

template <class Key> Rc<String> get_comment(Self& self, Key key, int64_t flags) {
    const int64_t index = find(self, key);
    uint32_t size = 0;
    const char* comment = index < 0 ? nullptr : zip_file_get_comment(self.zip(), index, &size, flags);
    return comment ? String::make({comment, size}) : nullptr;
}

template <class Key> bool set_time(Self& self, Key key, int64_t time, int64_t flags) {
    return change_entry<zip_file_set_mtime>(self, key, time, flags);
}
template <class Key> bool set_compression(Self& self, Key key, int64_t method, int64_t level) {
    return change_entry<zip_set_file_compression>(self, key, method, level);
}
template <class Key> bool set_encryption(Self& self, Key key, int64_t method, String* password) {
    return change_entry<zip_file_set_encryption>(self, key, method, password ? password->data() : nullptr);
}
template <class Key> bool set_attributes(Self& self, Key key, int64_t system, int64_t attributes, int64_t flags) {
    return change_entry<zip_file_set_external_attributes>(self, key, flags, system, attributes);
}

template <class Key>
bool get_attributes(Self& self, Key key, ByReference system, ByReference attributes, int64_t flags) {
    uint8_t found_system = 0;
    uint32_t found_attributes = 0;
    if (!change_entry<zip_file_get_external_attributes>(self, key, flags, &found_system, &found_attributes))
        return false;
    system.assign(found_system);
    attributes.assign(found_attributes);
    return true;
}

std::optional<int64_t> locate(Self& self, Name name, int64_t flags) {
    const int64_t index = name.empty() ? (self.zip(), -1) : find(self, name, flags);
    return index < 0 ? std::nullopt : std::optional(index);
}

template <auto change> bool change_by_index(Self& self, Index index) { return change(self.zip(), index) == 0; }
template <auto change> bool change_by_name(Self& self, Name name) {
    const std::optional<int64_t> index = locate(self, name, 0);
    return index && change(self.zip(), *index) == 0;
}
template <auto change> bool change_archive(Self& self) { return change(self.zip()) == 0; }

Rc<String> name_of(Self& self, Index index, int64_t flags) {
    const char* name = zip_get_name(self.zip(), index, flags);
    return name ? String::make(name) : nullptr;
}

template <class Key> Rc<Array> describe(Self& self, Key key, int64_t flags) {
    const int64_t index = find(self, key, flags);
    zip_stat_t about;
    if (index < 0 || zip_stat_index(self.zip(), index, flags, &about) != 0) return nullptr;
    ArrayRc facts = ArrayRc::map(8);
    facts.set("name"_s, String::make(about.name));
    facts.set("index"_s, about.index);
    facts.set("crc"_s, about.crc);
    facts.set("size"_s, about.size);
    facts.set("mtime"_s, about.mtime);
    facts.set("comp_size"_s, about.comp_size);
    facts.set("comp_method"_s, about.comp_method);
    facts.set("encryption_method"_s, about.encryption_method);
    return facts;
}

template <class Key> std::unique_ptr<Stream> content_of(Self& self, Key key, int64_t flags) {
    const int64_t index = find(self, key, flags);
    return open_entry(self.archive, index, flags);
}

template <class Key> Rc<String> read(Self& self, Key key, int64_t length, int64_t flags) {
    const std::unique_ptr<Stream> content = content_of(self, key, flags);
    return content ? content->read_rest(length > 0 ? length : SIZE_MAX) : nullptr;
}

template <class Key> Owned get_stream(Self& self, Key key, int64_t flags) {
    std::unique_ptr<Stream> content = content_of(self, key, flags);
    return content ? Owned(make_stream_resource(std::move(content))) : Owned(false);
}
Owned get_plain_stream(Self& self, Name name) { return get_stream(self, name, 0); }

bool can_compress(int64_t method, bool encodes) { return zip_compression_method_supported(method, encodes); }
bool can_encrypt(int64_t method, bool encodes) { return zip_encryption_method_supported(method, encodes); }

template <StringLiteral declaration, auto get> consteval Accessor property() {
    return {declaration.bytes, [](Object* object) { return Owned(get(object->native<Self>())); },
            refuse_to_write_property<declaration>};
}

int64_t last_added(Self& self) { return self.last_added; }
int64_t status_code(Self& self) { return status_of(self).code; }
int64_t system_code(Self& self) { return status_of(self).system_code; }
int64_t count_or_zero(Self& self) { return self.archive ? count(self) : 0; }
Rc<String> path_of(Self& self) { return String::make(self.archive ? self.archive->path() : ""); }

Rc<String> comment_or_empty(Self& self) {
    const Rc<String> comment = self.archive ? get_archive_comment(self, 0) : nullptr;
    return comment ? comment.get() : String::empty();
}

ArrayRc all_properties(Object* self) {
    return properties_with_accessors(self, [self](const Accessor& accessor) { return accessor.get(self); });
}

constexpr Accessor properties[] = {
    property<"virtual int $lastId", last_added>(),     property<"virtual int $status", status_code>(),
    property<"virtual int $statusSys", system_code>(), property<"virtual int $numFiles", count_or_zero>(),
    property<"virtual string $filename", path_of>(),   property<"virtual string $comment", comment_or_empty>(),
};
constexpr BuiltinFunction methods[] = {
    method<open>("open(string $filename, int $flags = 0): tentative int|bool"),
    method<set_password>("setPassword(#[SensitiveParameter] string $password): tentative bool"),
    method<close>("close(): tentative bool"),
    method<count>("count(): tentative int"),
    method<status_text>("getStatusString(): tentative string"),
    method<clear_error>("clearError(): void"),
    method<add_folder>("addEmptyDir(string $dirname, int $flags = 0): tentative bool"),
    method<add_string>(
        "addFromString(string $name, string $content, int $flags = ZipArchive::FL_OVERWRITE): tentative bool"),
    method<add_file>("addFile(string $filepath, string $entryname = \"\", int $start = 0, int $length = "
                     "ZipArchive::LENGTH_TO_END, int $flags = ZipArchive::FL_OVERWRITE): tentative bool"),
    method<replace_file>(
        "replaceFile(string $filepath, int $index, int $start = 0, int $length = ZipArchive::LENGTH_TO_END, "
        "int $flags = 0): tentative bool"),
    method<add_glob>("addGlob(string $pattern, int $flags = 0, array $options = []): tentative array|false"),
    method<add_pattern>(
        "addPattern(string $pattern, string $path = \".\", array $options = []): tentative array|false"),
    method<rename<Index>>("renameIndex(int $index, string $new_name): tentative bool"),
    method<rename<Name>>("renameName(string $name, string $new_name): tentative bool"),
    method<set_archive_comment>("setArchiveComment(string $comment): tentative bool"),
    method<get_archive_comment>("getArchiveComment(int $flags = 0): tentative string|false"),
    method<set_archive_flag>("setArchiveFlag(int $flag, int $value): bool"),
    method<get_archive_flag>("getArchiveFlag(int $flag, int $flags = 0): int"),
    method<set_comment<Index>>("setCommentIndex(int $index, string $comment): tentative bool"),
    method<set_comment<Name>>("setCommentName(string $name, string $comment): tentative bool"),
    method<set_time<Index>>("setMtimeIndex(int $index, int $timestamp, int $flags = 0): tentative bool"),
    method<set_time<Name>>("setMtimeName(string $name, int $timestamp, int $flags = 0): tentative bool"),
    method<get_comment<Index>>("getCommentIndex(int $index, int $flags = 0): tentative string|false"),
    method<get_comment<Name>>("getCommentName(string $name, int $flags = 0): tentative string|false"),
    method<change_by_index<zip_delete>>("deleteIndex(int $index): tentative bool"),
    method<change_by_name<zip_delete>>("deleteName(string $name): tentative bool"),
    method<describe<Name>>("statName(string $name, int $flags = 0): tentative array|false"),
    method<describe<Index>>("statIndex(int $index, int $flags = 0): tentative array|false"),
    method<locate>("locateName(string $name, int $flags = 0): tentative int|false"),
    method<name_of>("getNameIndex(int $index, int $flags = 0): tentative string|false"),
    method<change_archive<zip_unchange_archive>>("unchangeArchive(): tentative bool"),
    method<change_archive<zip_unchange_all>>("unchangeAll(): tentative bool"),
    method<change_by_index<zip_unchange>>("unchangeIndex(int $index): tentative bool"),
    method<change_by_name<zip_unchange>>("unchangeName(string $name): tentative bool"),
    method<extract_to>("extractTo(string $pathto, array|string|null $files = null): tentative bool"),
    method<read<Name>>("getFromName(string $name, int $len = 0, int $flags = 0): tentative string|false"),
    method<read<Index>>("getFromIndex(int $index, int $len = 0, int $flags = 0): tentative string|false"),
    method<get_stream<Index>>("getStreamIndex(int $index, int $flags = 0)"),
    method<get_stream<Name>>("getStreamName(string $name, int $flags = 0)"),
    method<get_plain_stream>("getStream(string $name)"),
    method<set_attributes<Name>>(
        "setExternalAttributesName(string $name, int $opsys, int $attr, int $flags = 0): tentative bool"),
    method<set_attributes<Index>>(
        "setExternalAttributesIndex(int $index, int $opsys, int $attr, int $flags = 0): tentative bool"),
    method<get_attributes<Name>>(
        "getExternalAttributesName(string $name, &$opsys, &$attr, int $flags = 0): tentative bool"),
    method<get_attributes<Index>>(
        "getExternalAttributesIndex(int $index, &$opsys, &$attr, int $flags = 0): tentative bool"),
    method<set_compression<Name>>("setCompressionName(string $name, int $method, int $compflags = 0): tentative bool"),
    method<set_compression<Index>>("setCompressionIndex(int $index, int $method, int $compflags = 0): tentative bool"),
    method<set_encryption<Name>>(
        "setEncryptionName(string $name, int $method, #[SensitiveParameter] ?string $password = null): "
        "tentative bool"),
    method<set_encryption<Index>>(
        "setEncryptionIndex(int $index, int $method, #[SensitiveParameter] ?string $password = null): "
        "tentative bool"),
    method<on_progress>("registerProgressCallback(float $rate, callable $callback): tentative bool"),
    method<on_cancel>("registerCancelCallback(callable $callback): tentative bool"),
    function<can_compress>("static isCompressionMethodSupported(int $method, bool $enc = true): bool"),
    function<can_encrypt>("static isEncryptionMethodSupported(int $method, bool $enc = true): bool"),
};
constexpr BuiltinConstant constants[] = {
    constant("CREATE", ZIP_CREATE),
    constant("EXCL", ZIP_EXCL),
    constant("CHECKCONS", ZIP_CHECKCONS),
    constant("OVERWRITE", ZIP_TRUNCATE),
    constant("RDONLY", ZIP_RDONLY),
    constant("FL_NOCASE", ZIP_FL_NOCASE),
    constant("FL_NODIR", ZIP_FL_NODIR),
    constant("FL_COMPRESSED", ZIP_FL_COMPRESSED),
    constant("FL_UNCHANGED", ZIP_FL_UNCHANGED),
    constant("FL_RECOMPRESS", ZIP_FL_RECOMPRESS),
    constant("FL_ENCRYPTED", ZIP_FL_ENCRYPTED),
    constant("FL_OVERWRITE", ZIP_FL_OVERWRITE),
    constant("FL_LOCAL", ZIP_FL_LOCAL),
    constant("FL_CENTRAL", ZIP_FL_CENTRAL),
    constant("FL_ENC_GUESS", ZIP_FL_ENC_GUESS),
    constant("FL_ENC_RAW", ZIP_FL_ENC_RAW),
    constant("FL_ENC_STRICT", ZIP_FL_ENC_STRICT),
    constant("FL_ENC_UTF_8", ZIP_FL_ENC_UTF_8),
    constant("FL_ENC_CP437", ZIP_FL_ENC_CP437),
    constant("FL_OPEN_FILE_NOW", open_file_now),
    constant("CM_DEFAULT", ZIP_CM_DEFAULT),
    constant("CM_STORE", ZIP_CM_STORE),
    constant("CM_SHRINK", ZIP_CM_SHRINK),
    constant("CM_REDUCE_1", ZIP_CM_REDUCE_1),
    constant("CM_REDUCE_2", ZIP_CM_REDUCE_2),
    constant("CM_REDUCE_3", ZIP_CM_REDUCE_3),
    constant("CM_REDUCE_4", ZIP_CM_REDUCE_4),
    constant("CM_IMPLODE", ZIP_CM_IMPLODE),
    constant("CM_DEFLATE", ZIP_CM_DEFLATE),
    constant("CM_DEFLATE64", ZIP_CM_DEFLATE64),
    constant("CM_PKWARE_IMPLODE", ZIP_CM_PKWARE_IMPLODE),
    constant("CM_BZIP2", ZIP_CM_BZIP2),
    constant("CM_LZMA", ZIP_CM_LZMA),
    constant("CM_LZMA2", ZIP_CM_LZMA2),
    constant("CM_XZ", ZIP_CM_XZ),
    constant("CM_TERSE", ZIP_CM_TERSE),
    constant("CM_LZ77", ZIP_CM_LZ77),
    constant("CM_WAVPACK", ZIP_CM_WAVPACK),
    constant("CM_PPMD", ZIP_CM_PPMD),
    constant("ER_OK", ZIP_ER_OK),
    constant("ER_MULTIDISK", ZIP_ER_MULTIDISK),
    constant("ER_RENAME", ZIP_ER_RENAME),
    constant("ER_CLOSE", ZIP_ER_CLOSE),
    constant("ER_SEEK", ZIP_ER_SEEK),
    constant("ER_READ", ZIP_ER_READ),
    constant("ER_WRITE", ZIP_ER_WRITE),
    constant("ER_CRC", ZIP_ER_CRC),
    constant("ER_ZIPCLOSED", ZIP_ER_ZIPCLOSED),
    constant("ER_NOENT", ZIP_ER_NOENT),
    constant("ER_EXISTS", ZIP_ER_EXISTS),
    constant("ER_OPEN", ZIP_ER_OPEN),
    constant("ER_TMPOPEN", ZIP_ER_TMPOPEN),
    constant("ER_ZLIB", ZIP_ER_ZLIB),
    constant("ER_MEMORY", ZIP_ER_MEMORY),
    constant("ER_CHANGED", ZIP_ER_CHANGED),
    constant("ER_COMPNOTSUPP", ZIP_ER_COMPNOTSUPP),
    constant("ER_EOF", ZIP_ER_EOF),
    constant("ER_INVAL", ZIP_ER_INVAL),
    constant("ER_NOZIP", ZIP_ER_NOZIP),
    constant("ER_INTERNAL", ZIP_ER_INTERNAL),
    constant("ER_INCONS", ZIP_ER_INCONS),
    constant("ER_REMOVE", ZIP_ER_REMOVE),
    constant("ER_DELETED", ZIP_ER_DELETED),
    constant("ER_ENCRNOTSUPP", ZIP_ER_ENCRNOTSUPP),
    constant("ER_RDONLY", ZIP_ER_RDONLY),
    constant("ER_NOPASSWD", ZIP_ER_NOPASSWD),
    constant("ER_WRONGPASSWD", ZIP_ER_WRONGPASSWD),
    constant("ER_OPNOTSUPP", ZIP_ER_OPNOTSUPP),
    constant("ER_INUSE", ZIP_ER_INUSE),
    constant("ER_TELL", ZIP_ER_TELL),
    constant("ER_COMPRESSED_DATA", ZIP_ER_COMPRESSED_DATA),
    constant("ER_CANCELLED", ZIP_ER_CANCELLED),
    constant("AFL_RDONLY", ZIP_AFL_RDONLY),
    constant("OPSYS_DOS", ZIP_OPSYS_DOS),
    constant("OPSYS_AMIGA", ZIP_OPSYS_AMIGA),
    constant("OPSYS_OPENVMS", ZIP_OPSYS_OPENVMS),
    constant("OPSYS_UNIX", ZIP_OPSYS_UNIX),
    constant("OPSYS_VM_CMS", ZIP_OPSYS_VM_CMS),
    constant("OPSYS_ATARI_ST", ZIP_OPSYS_ATARI_ST),
    constant("OPSYS_OS_2", ZIP_OPSYS_OS_2),
    constant("OPSYS_MACINTOSH", ZIP_OPSYS_MACINTOSH),
    constant("OPSYS_Z_SYSTEM", ZIP_OPSYS_Z_SYSTEM),
    constant("OPSYS_CPM", ZIP_OPSYS_CPM),
    constant("OPSYS_WINDOWS_NTFS", ZIP_OPSYS_WINDOWS_NTFS),
    constant("OPSYS_MVS", ZIP_OPSYS_MVS),
    constant("OPSYS_VSE", ZIP_OPSYS_VSE),
    constant("OPSYS_ACORN_RISC", ZIP_OPSYS_ACORN_RISC),
    constant("OPSYS_VFAT", ZIP_OPSYS_VFAT),
    constant("OPSYS_ALTERNATE_MVS", ZIP_OPSYS_ALTERNATE_MVS),
    constant("OPSYS_BEOS", ZIP_OPSYS_BEOS),
    constant("OPSYS_TANDEM", ZIP_OPSYS_TANDEM),
    constant("OPSYS_OS_400", ZIP_OPSYS_OS_400),
    constant("OPSYS_OS_X", ZIP_OPSYS_OS_X),
    constant("OPSYS_DEFAULT", ZIP_OPSYS_DEFAULT),
    constant("EM_NONE", ZIP_EM_NONE),
    constant("EM_TRAD_PKWARE", ZIP_EM_TRAD_PKWARE),
    constant("EM_AES_128", ZIP_EM_AES_128),
    constant("EM_AES_192", ZIP_EM_AES_192),
    constant("EM_AES_256", ZIP_EM_AES_256),
    constant("EM_UNKNOWN", ZIP_EM_UNKNOWN),
    constant("LIBZIP_VERSION", LIBZIP_VERSION),
    constant("LENGTH_TO_END", 0),
};
constexpr Overloads overloads(handlers_for<Self>({.properties_view = all_properties}), properties);
constexpr BuiltinClass classes[] = {
    class_with_state<Self>("class ZipArchive implements Countable", overloads)
        .with(property_declarations<properties>)
        .with(methods)
        .with(constants),
};
ZOU_BUILTINS("zip", .classes = classes);

} // namespace

} // namespace zou::zips
