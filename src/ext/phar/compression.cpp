// Gzip and bzip2, for single files and for whole archives.
#include "ext/phar/formats.h"
#include "ext/zlib/codec.h"

#include "base/scope_exit.h"

#include <bzlib.h>
#include <libdeflate.h>

namespace zou::phar {

namespace {

/// Calls `step` until it says that the stream has ended, or gives nothing. The output grows only as it is filled,
/// since a damaged archive may claim any size.
template <class Stream>
std::optional<std::string> pump(Stream& stream, std::string_view input, size_t most, int more, int end, auto step) {
    stream.next_in = reinterpret_cast<decltype(stream.next_in)>(const_cast<char*>(input.data()));
    stream.avail_in = static_cast<unsigned>(input.size());
    std::string out;
    int status = more;
    for (size_t size = 0; status == more && size <= most && size == out.size();) {
        out.resize(std::min(most + 1, std::max(2 * size, 4 * input.size() + 64)));
        stream.next_out = reinterpret_cast<decltype(stream.next_out)>(out.data() + size);
        stream.avail_out = static_cast<unsigned>(out.size() - size);
        status = step();
        size = out.size() - stream.avail_out;
    }
    out.resize(out.size() - stream.avail_out);
    return status == end && out.size() <= most ? std::optional(std::move(out)) : std::nullopt;
}

constexpr size_t largest_output = UINT32_MAX - 1;

} // namespace

uint32_t crc_of(std::string_view bytes) { return libdeflate_crc32(0, bytes.data(), bytes.size()); }

Compression compression_of_file(std::string_view file) {
    if (file.starts_with("\x1f\x8b\x08")) return Compression::Gzip;
    return file.starts_with("BZh") && format_of_file(file) != Format::Tar ? Compression::Bzip2 : Compression::None;
}

std::string compress(std::string_view bytes, Compression compression, bool is_whole_file) {
    std::optional<std::string> out;
    if (compression == Compression::Gzip) {
        zlib::Codec codec;
        codec.start_compressing(is_whole_file ? zlib::Gzip : zlib::Raw, Z_DEFAULT_COMPRESSION);
        out = pump(codec.stream, bytes, largest_output, Z_OK, Z_STREAM_END,
                   [&] { return deflate(&codec.stream, Z_FINISH); });
    } else if (bz_stream stream{}; BZ2_bzCompressInit(&stream, 9, 0, 0) == BZ_OK) {
        const ScopeExit end([&] { BZ2_bzCompressEnd(&stream); });
        out = pump(stream, bytes, largest_output, BZ_FINISH_OK, BZ_STREAM_END,
                   [&] { return BZ2_bzCompress(&stream, BZ_FINISH); });
    }
    if (!out) fail("phar error: unable to compress");
    return std::move(*out);
}

std::optional<std::string> uncompress(std::string_view bytes, Compression compression, bool is_whole_file,
                                      size_t most) {
    if (compression == Compression::Gzip) {
        zlib::Codec codec;
        codec.start_uncompressing(is_whole_file ? zlib::Gzip : zlib::Raw);
        return pump(codec.stream, bytes, most, Z_OK, Z_STREAM_END, [&] { return inflate(&codec.stream, Z_NO_FLUSH); });
    }
    bz_stream stream{};
    if (BZ2_bzDecompressInit(&stream, 0, 0) != BZ_OK) return {};
    const ScopeExit end([&] { BZ2_bzDecompressEnd(&stream); });
    return pump(stream, bytes, most, BZ_OK, BZ_STREAM_END, [&] { return BZ2_bzDecompress(&stream); });
}

} // namespace zou::phar
