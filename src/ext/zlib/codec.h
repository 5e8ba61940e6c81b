// A stream of zlib's that compresses or uncompresses.
#pragma once

#include "value/string.h"

#define ZLIB_CONST
#include <zlib.h>

namespace zou::zlib {

/// As zlib's "window bits" name them.
enum Encoding : int8_t { Raw = -15, Deflate = 15, Gzip = 31, Either = 47 };

constexpr bool is_encoding(int64_t number) { return number == Raw || number == Deflate || number == Gzip; }

class Codec {
public:
    Codec() = default;
    Codec(const Codec&) = delete;
    Codec& operator=(const Codec&) = delete;
    ~Codec() { (compresses_ ? deflateEnd : inflateEnd)(&stream); }

    // False if zlib refuses the parameters.
    bool start_compressing(int window, int level, int memory = MAX_MEM_LEVEL, int strategy = Z_DEFAULT_STRATEGY) {
        compresses_ = true;
        return deflateInit2(&stream, level, Z_DEFLATED, window, memory, strategy) == Z_OK;
    }
    bool start_uncompressing(int window) { return inflateInit2(&stream, window) == Z_OK; }
    void restart() { (compresses_ ? deflateReset : inflateReset)(&stream); }

    void feed(std::string_view input) {
        stream.next_in = reinterpret_cast<const Bytef*>(input.data());
        stream.avail_in = static_cast<uInt>(input.size());
    }
    /// Steps until the input is used up, the stream ends or fails, or it has given more than `most` bytes.
    int pump(int flush, StringBuilder& out, size_t most = SIZE_MAX);
    int pump(std::string_view input, int flush, StringBuilder& out) { return feed(input), pump(flush, out); }

    z_stream stream{};

private:
    bool compresses_ = false;
};

/// Throws unless the argument is an `Encoding` to compress to.
int encoding_argument(int64_t encoding, uint32_t argument);

} // namespace zou::zlib
