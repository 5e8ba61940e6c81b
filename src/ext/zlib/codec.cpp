#include "ext/zlib/codec.h"

#include "runtime/builtin_errors.h"

namespace zou::zlib {

int Codec::pump(int flush, StringBuilder& out, size_t most) {
    int status = Z_OK;
    do {
        stream.avail_out = static_cast<uInt>(std::max<size_t>(out.size(), 4000));
        stream.next_out = reinterpret_cast<Bytef*>(out.extend(stream.avail_out));
        status = (compresses_ ? deflate : inflate)(&stream, flush);
        out.truncate(out.size() - stream.avail_out);
        if (out.size() > most) return Z_MEM_ERROR;
    } while ((status == Z_OK || status == Z_BUF_ERROR) && stream.avail_out == 0);
    return status;
}

int encoding_argument(int64_t encoding, uint32_t argument) {
    if (is_encoding(encoding)) return static_cast<int>(encoding);
    throw_argument_error(argument, "must be one of ZLIB_ENCODING_RAW, ZLIB_ENCODING_GZIP, or ZLIB_ENCODING_DEFLATE");
}

} // namespace zou::zlib
