// Compressing and uncompressing strings.
#include "ext/zlib/filters.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"

#define ZLIB_CONST
#include <zlib.h>

namespace zou {

namespace {

/// As zlib's "window bits" name them.
enum Encoding { Raw = -15, Deflate = 15, Gzip = 31, Either = 47 };

z_stream stream_over(std::string_view input) {
    return {.next_in = reinterpret_cast<const Bytef*>(input.data()), .avail_in = static_cast<uInt>(input.size())};
}

/// Steps until the input is used up, the stream ends or fails, or it has given more than `most` bytes.
int pump(z_stream& stream, int (*step)(z_stream*, int), int flush, StringBuilder& out, size_t most = SIZE_MAX) {
    int status;
    do {
        stream.avail_out = static_cast<uInt>(std::max<size_t>(out.size(), 4096));
        stream.next_out = reinterpret_cast<Bytef*>(out.extend(stream.avail_out));
        status = step(&stream, flush);
        out.truncate(out.size() - stream.avail_out);
        if (out.size() > most) return Z_MEM_ERROR;
    } while ((status == Z_OK || status == Z_BUF_ERROR) && stream.avail_out == 0);
    return status;
}

/// Takes the stream to its end, and frees it.
int run(z_stream& stream, int (*step)(z_stream*, int), int (*end)(z_stream*), StringBuilder& out, size_t most) {
    const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, end);
    const int status = pump(stream, step, Z_FINISH, out, most);
    return status == Z_BUF_ERROR ? Z_DATA_ERROR : status;
}

struct ZlibFilter final : StreamFilter {
    ~ZlibFilter() override { (compresses ? deflateEnd : inflateEnd)(&stream); }

    bool transform(Stream&, std::string& bytes, bool is_closing) override {
        stream.next_in = stream_over(bytes).next_in;
        stream.avail_in = stream_over(bytes).avail_in;
        StringBuilder out;
        const int status = pump(stream, compresses ? deflate : inflate, is_closing ? Z_FINISH : Z_NO_FLUSH, out);
        bytes = out.view();
        return status >= Z_OK || status == Z_BUF_ERROR || (function_notice("zlib: {}", zError(status)), false);
    }

    bool compresses = false;
    z_stream stream{};
};

Rc<String> compress_as(std::string_view data, int64_t level, uint32_t level_argument, int64_t encoding) {
    if (level < -1 || level > 9) throw_argument_error(level_argument, "must be between -1 and 9");
    if (encoding != Raw && encoding != Deflate && encoding != Gzip) {
        throw_argument_error(5 - level_argument,
                             "must be one of ZLIB_ENCODING_RAW, ZLIB_ENCODING_GZIP, or ZLIB_ENCODING_DEFLATE");
    }
    z_stream stream = stream_over(data);
    deflateInit2(&stream, static_cast<int>(level), Z_DEFLATED, static_cast<int>(encoding), MAX_MEM_LEVEL,
                 Z_DEFAULT_STRATEGY);
    StringBuilder out;
    return run(stream, deflate, deflateEnd, out, SIZE_MAX) == Z_STREAM_END ? out.finish() : nullptr;
}

Rc<String> encode(std::string_view data, int64_t level, int64_t encoding) {
    return compress_as(data, level, 2, encoding);
}
Rc<String> zlib_encode(std::string_view data, int64_t encoding, int64_t level) {
    return compress_as(data, level, 3, encoding);
}

template <Encoding encoding> Rc<String> decode(std::string_view data, int64_t most) {
    if (most < 0) throw_argument_error(2, "must be greater than or equal to 0");
    z_stream stream = stream_over(data);
    inflateInit2(&stream, encoding);
    StringBuilder out;
    const int status = run(stream, inflate, inflateEnd, out, most ? most : SIZE_MAX);
    if (status == Z_STREAM_END) return out.finish();
    return encoding == Either && status == Z_DATA_ERROR ? decode<Raw>(data, most)
                                                        : (function_warning("{}", zError(status)), nullptr);
}

constexpr BuiltinFunction functions[] = {
    function<encode>("gzdeflate(string $data, int $level = -1, int $encoding = ZLIB_ENCODING_RAW): string|false"),
    function<encode>("gzcompress(string $data, int $level = -1, int $encoding = ZLIB_ENCODING_DEFLATE): string|false"),
    function<encode>("gzencode(string $data, int $level = -1, int $encoding = ZLIB_ENCODING_GZIP): string|false"),
    function<zlib_encode>("zlib_encode(string $data, int $encoding, int $level = -1): string|false"),
    function<decode<Raw>>("gzinflate(string $data, int $max_length = 0): string|false"),
    function<decode<Deflate>>("gzuncompress(string $data, int $max_length = 0): string|false"),
    function<decode<Gzip>>("gzdecode(string $data, int $max_length = 0): string|false"),
    function<decode<Either>>("zlib_decode(string $data, int $max_length = 0): string|false"),
};
constexpr BuiltinConstant constants[] = {
    constant("FORCE_GZIP", 31),         constant("FORCE_DEFLATE", 15),         constant("ZLIB_ENCODING_RAW", -15),
    constant("ZLIB_ENCODING_GZIP", 31), constant("ZLIB_ENCODING_DEFLATE", 15),
};
ZOU_BUILTINS("zlib", .functions = functions, .constants = constants);

} // namespace

std::shared_ptr<StreamFilter> make_zlib_filter(bool compresses, Value parameters) {
    const ArrayRc options = parameters.is_array() || parameters.is_object() ? to_array(parameters) : ArrayRc();
    const auto option = [&](String* name, int64_t usual) {
        return static_cast<int>(options->contains(name) ? to_int(options->get(name)) : usual);
    };
    auto filter = std::make_shared<ZlibFilter>();
    filter->compresses = compresses;
    const int window = option("window"_s, Raw),
              level = option("level"_s, parameters.is_int() ? parameters.as_int() : -1);
    const int status = compresses ? deflateInit2(&filter->stream, level, Z_DEFLATED, window,
                                                 option("memory"_s, MAX_MEM_LEVEL), Z_DEFAULT_STRATEGY)
                                  : inflateInit2(&filter->stream, window);
    return status == Z_OK ? filter : nullptr;
}

} // namespace zou
