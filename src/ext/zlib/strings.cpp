// Compressing and uncompressing strings.
#include "ext/zlib/codec.h"
#include "runtime/builtin.h"

namespace zou::zlib {

namespace {

Rc<String> compress_as(std::string_view data, int64_t level, uint32_t level_argument, int64_t encoding) {
    if (level < -1 || level > 9) throw_argument_error(level_argument, "must be between -1 and 9");
    Codec codec;
    codec.start_compressing(encoding_argument(encoding, 5 - level_argument), static_cast<int>(level));
    StringBuilder out;
    return codec.pump(data, Z_FINISH, out) == Z_STREAM_END ? out.finish() : nullptr;
}

Rc<String> encode(std::string_view data, int64_t level, int64_t encoding) {
    return compress_as(data, level, 2, encoding);
}
Rc<String> zlib_encode(std::string_view data, int64_t encoding, int64_t level) {
    return compress_as(data, level, 3, encoding);
}

template <Encoding encoding> Rc<String> decode(std::string_view data, int64_t most) {
    if (most < 0) throw_argument_error(2, "must be greater than or equal to 0");
    Codec codec;
    codec.start_uncompressing(encoding);
    codec.feed(data);
    StringBuilder out;
    int status = codec.pump(Z_FINISH, out, most ? most : SIZE_MAX);
    if (status == Z_BUF_ERROR) status = Z_DATA_ERROR;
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
#define ZLIB(name) constant("ZLIB_" #name, Z_##name)
constexpr BuiltinConstant constants[] = {
    constant("FORCE_GZIP", Gzip),
    constant("FORCE_DEFLATE", Deflate),
    constant("ZLIB_ENCODING_RAW", Raw),
    constant("ZLIB_ENCODING_GZIP", Gzip),
    constant("ZLIB_ENCODING_DEFLATE", Deflate),
    constant("ZLIB_VERSION", ZLIB_VERSION),
    constant("ZLIB_VERNUM", ZLIB_VERNUM),
    ZLIB(NO_FLUSH),
    ZLIB(PARTIAL_FLUSH),
    ZLIB(SYNC_FLUSH),
    ZLIB(FULL_FLUSH),
    ZLIB(BLOCK),
    ZLIB(FINISH),
    ZLIB(FILTERED),
    ZLIB(HUFFMAN_ONLY),
    ZLIB(RLE),
    ZLIB(FIXED),
    ZLIB(DEFAULT_STRATEGY),
    ZLIB(OK),
    ZLIB(STREAM_END),
    ZLIB(NEED_DICT),
    ZLIB(ERRNO),
    ZLIB(STREAM_ERROR),
    ZLIB(DATA_ERROR),
    ZLIB(MEM_ERROR),
    ZLIB(BUF_ERROR),
    ZLIB(VERSION_ERROR),
};
#undef ZLIB
ZOU_BUILTINS("zlib", .functions = functions, .constants = constants);

} // namespace

} // namespace zou::zlib
