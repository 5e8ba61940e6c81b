// Reading, writing and positioning open streams.
#include "ext/standard/format.h"
#include "ext/standard/streams/file_status.h"
#include "ext/standard/streams/wrapper.h"
#include "runtime/builtin.h"
#include "runtime/output.h"

#include <sys/file.h>
#include <unistd.h>

namespace zou {

namespace {

using Count = std::optional<int64_t>;

Rc<Resource> fopen(Path filename, std::string_view mode, bool uses_include_path, Resource* context) {
    return open_stream({std::string(filename), mode, context, uses_include_path});
}

bool fclose(Resource* resource) {
    return stream_argument(resource).lists_names() ? refuse_to_close() : close_stream(resource);
}

Rc<String> fread(Resource* resource, int64_t length) {
    Stream& stream = stream_argument(resource);
    if (length < 1) throw_argument_error(2, "must be greater than 0");
    StringBuilder out;
    return stream.read(out, length) ? out.finish() : nullptr;
}

Rc<String> fgetc(Resource* resource) {
    Rc<String> byte = fread(resource, 1);
    return byte && byte->size() > 0 ? byte : nullptr;
}

Rc<String> fgets(Resource* resource, Count length) {
    Stream& stream = stream_argument(resource);
    if (length && *length < 1) throw_argument_error(2, "must be greater than 0");
    return stream.read_line(length ? *length - 1 : SIZE_MAX);
}

Rc<String> stream_get_line(Resource* resource, int64_t length, std::string_view ending) {
    Stream& stream = stream_argument(resource);
    if (length < 0) throw_argument_error(2, "must be greater than or equal to 0");
    return stream.read_line(length ? length : 8192, ending, false);
}

size_t limit_of(Count length) { return length && *length >= 0 ? *length : SIZE_MAX; }

bool seek_or_warn(Stream& stream, int64_t offset) {
    if (offset == stream.position() || stream.seek(offset, SEEK_SET)) return true;
    return function_warning("Failed to seek to position {} in the stream", offset), false;
}

Rc<String> stream_get_contents(Resource* resource, Count length, int64_t offset) {
    Stream& stream = stream_argument(resource);
    if (length && *length < -1) throw_argument_error(2, "must be greater than or equal to -1");
    return offset < 0 || seek_or_warn(stream, offset) ? stream.read_rest(limit_of(length)) : nullptr;
}

Count stream_copy_to_stream(Resource* from, Resource* to, Count length, int64_t offset) {
    Stream &source = stream_argument(from), &target = stream_argument(to, 2);
    return offset <= 0 || seek_or_warn(source, offset) ? copy_stream(source, target, limit_of(length)) : std::nullopt;
}

int64_t fpassthru(Resource* resource) {
    Stream& stream = stream_argument(resource);
    int64_t total = 0;
    for (StringBuilder piece;; piece.truncate(0)) {
        const Stream::Size count = stream.read(piece, 64 * 1024);
        if (count.value_or(0) == 0) return count || total ? total : -1;
        write_output(piece.view());
        total += static_cast<int64_t>(*count);
    }
}

Count readfile(Path filename, bool uses_include_path, Resource* context) {
    const Rc<Resource> file = fopen(filename, "rb", uses_include_path, context);
    return file ? Count(fpassthru(file)) : std::nullopt;
}

Count fwrite(Resource* resource, std::string_view bytes, Count length) {
    return stream_argument(resource).write(bytes.substr(0, length ? std::max<int64_t>(*length, 0) : bytes.size()));
}

int64_t fprintf(Resource* resource, std::string_view format, Arguments values) {
    stream_argument(resource);
    const Rc<String> text = format_values(format, values, 2);
    return fwrite(resource, text->view(), {}), text->size();
}

int64_t vfprintf(Resource* resource, std::string_view format, Array* values) {
    stream_argument(resource);
    const Rc<String> text = format_array(format, values);
    return fwrite(resource, text->view(), {}), text->size();
}

bool feof(Resource* resource) { return stream_argument(resource).is_at_end(); }
bool fflush(Resource* resource) { return stream_argument(resource).flush_filters(), stream_argument(resource).flush(); }
Count ftell(Resource* resource) { return stream_argument(resource).position(); }
bool rewind(Resource* resource) { return stream_argument(resource).seek(0, SEEK_SET); }
int64_t fseek(Resource* resource, int64_t offset, int64_t whence) {
    return whence <= SEEK_END && stream_argument(resource).seek(offset, static_cast<int>(whence)) ? 0 : -1;
}

template <int (*sync)(int)> bool synchronize(Resource* resource) {
    const int descriptor = stream_argument(resource).descriptor();
    if (descriptor < 0) function_warning("Can't fsync this stream!");
    return descriptor >= 0 && sync(descriptor) == 0;
}

bool truncate_stream(Resource* resource, int64_t size) {
    Stream& stream = stream_argument(resource);
    if (size < 0) throw_argument_error(2, "must be greater than or equal to 0");
    return stream.can_truncate() ? stream.truncate(size) : (function_warning("Can't truncate this stream!"), false);
}

Owned stream_status(Resource* resource) {
    struct stat about{};
    return stream_argument(resource).status(about) ? Owned(status_to_array(about)) : false;
}

bool lock_stream(Resource* resource, int64_t operation, ByReference would_block) {
    Stream& stream = stream_argument(resource);
    if ((operation & 3) == 0) throw_argument_error(2, "must be one of LOCK_SH, LOCK_EX, or LOCK_UN");
    errno = 0;
    const bool is_done =
        stream.lock(((operation & 3) == 3 ? LOCK_UN : static_cast<int>(operation & 3)) | (operation & LOCK_NB));
    would_block.assign(int{!is_done && errno == EWOULDBLOCK});
    return is_done;
}

bool stream_supports_lock(Resource* resource) { return stream_argument(resource).lock(0); }
bool stream_isatty(Resource* resource) { return isatty(stream_argument(resource).descriptor()); }

bool stream_set_blocking(Resource* resource, bool blocks) { return stream_argument(resource).set_blocking(blocks); }

int64_t stream_set_chunk_size(Resource* resource, int64_t size) {
    Stream& stream = stream_argument(resource);
    if (size < 1) throw_argument_error(2, "must be greater than 0");
    if (size > INT32_MAX) throw_argument_error(2, "is too large");
    return std::exchange(stream.chunk_size, size);
}

template <bool for_writing> int64_t set_buffer(Resource* resource, int64_t size) {
    return stream_argument(resource).set_buffer(for_writing, size) ? 0 : -1;
}

bool stream_set_timeout(Resource* resource, int64_t seconds, int64_t microseconds) {
    return stream_argument(resource).set_timeout(seconds + microseconds / 1'000'000, microseconds % 1'000'000);
}

ArrayRc stream_get_meta_data(Resource* resource) {
    Stream& stream = stream_argument(resource);
    ArrayRc meta;
    stream.describe(meta);
    if (stream.wrapper_name) meta.set("wrapper_type"_s, intern(stream.wrapper_name));
    meta.set("stream_type"_s, intern(stream.kind));
    meta.set("mode"_s, String::make(stream.mode));
    meta.set("unread_bytes"_s, stream.unread_size());
    meta.set("seekable"_s, stream.is_seekable);
    if (!stream.uri.empty()) meta.set("uri"_s, String::make(stream.uri));
    return meta;
}

bool accepts_setting(std::string_view name, std::string_view value) {
    if (name != "auto_detect_line_endings") return true;
    const bool is_on = value.find_first_of("123456789tTyY") == 0 || equals_ignoring_case(value, "on");
    if (is_on) deprecated("auto_detect_line_endings is deprecated");
    return true;
}

constexpr BuiltinFunction functions[] = {
    function<fopen>("fopen(string $filename, string $mode, bool $use_include_path = false, $context = null)"),
    function<fclose>("fclose($stream): bool"),
    function<fread>("fread($stream, int $length): string|false"),
    function<fgetc>("fgetc($stream): string|false"),
    function<fgets>("fgets($stream, ?int $length = null): string|false"),
    function<stream_get_line>("stream_get_line($stream, int $length, string $ending = ''): string|false"),
    function<stream_get_contents>("stream_get_contents($stream, ?int $length = null, int $offset = -1): string|false"),
    function<stream_copy_to_stream>(
        "stream_copy_to_stream($from, $to, ?int $length = null, int $offset = 0): int|false"),
    function<fpassthru>("fpassthru($stream): int"),
    function<readfile>("readfile(string $filename, bool $use_include_path = false, $context = null): int|false"),
    function<fwrite>("fwrite($stream, string $data, ?int $length = null): int|false"),
    alias("fputs", "fwrite"),
    function<fprintf>("fprintf($stream, string $format, mixed ...$values): int"),
    function<vfprintf>("vfprintf($stream, string $format, array $values): int"),
    function<feof>("feof($stream): bool"),
    function<fflush>("fflush($stream): bool"),
    function<ftell>("ftell($stream): int|false"),
    function<rewind>("rewind($stream): bool"),
    function<fseek>("fseek($stream, int $offset, int $whence = SEEK_SET): int"),
    function<synchronize<fsync>>("fsync($stream): bool"),
    function<synchronize<fdatasync>>("fdatasync($stream): bool"),
    function<truncate_stream>("ftruncate($stream, int $size): bool"),
    function<stream_status>("fstat($stream): array|false"),
    function<lock_stream>("flock($stream, int $operation, &$would_block = null): bool"),
    function<stream_supports_lock>("stream_supports_lock($stream): bool"),
    function<stream_isatty>("stream_isatty($stream): bool"),
    function<stream_set_blocking>("stream_set_blocking($stream, bool $enable): bool"),
    alias("socket_set_blocking", "stream_set_blocking"),
    function<stream_set_chunk_size>("stream_set_chunk_size($stream, int $size): int"),
    function<set_buffer<true>>("stream_set_write_buffer($stream, int $size): int"),
    alias("set_file_buffer", "stream_set_write_buffer"),
    function<set_buffer<false>>("stream_set_read_buffer($stream, int $size): int"),
    function<stream_set_timeout>("stream_set_timeout($stream, int $seconds, int $microseconds = 0): bool"),
    function<stream_set_timeout>("socket_set_timeout($stream, int $seconds, int $microseconds = 0): bool")
        .deprecated("8.5", "use stream_set_timeout() instead"),
    function<stream_get_meta_data>("stream_get_meta_data($stream): array"),
    alias("socket_get_status", "stream_get_meta_data"),
};
constexpr BuiltinConstant constants[] = {
    constant("SEEK_SET", 0), constant("SEEK_CUR", 1), constant("SEEK_END", 2), constant("LOCK_SH", 1),
    constant("LOCK_EX", 2),  constant("LOCK_UN", 3),  constant("LOCK_NB", 4),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants, .accepts_setting = accepts_setting);

} // namespace

} // namespace zou
