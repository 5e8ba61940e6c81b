// gzip files, as streams over other streams.
#include "ext/zlib/codec.h"
#include "ext/zlib/filters.h"
#include "runtime/builtin.h"
#include "runtime/output.h"
#include "runtime/resources.h"

#include <algorithm>

namespace zou::zlib {

namespace {

constexpr size_t piece_size = 16384;

class GzipStream : public Stream {
public:
    GzipStream(Rc<Resource> file, std::string_view opened_as) : file_(std::move(file)) {
        kind = "ZLIB";
        mode = opened_as;
    }

    bool lock(int operation) override { return file_->data && stream_of(file_).lock(operation); }
    void describe(ArrayRc& meta) override {
        meta.set("timed_out"_s, false);
        meta.set("blocked"_s, true);
        meta.set("eof"_s, is_at_end());
    }

protected:
    /// Uncompressed.
    std::optional<int64_t> target_of(int64_t offset, int whence) const {
        if (whence == SEEK_END) return function_warning("SEEK_END is not supported"), std::nullopt;
        const int64_t target = whence == SEEK_CUR ? offset_ + offset : offset;
        return target >= 0 ? std::optional(target) : std::nullopt;
    }

    Rc<Resource> file_;
    Codec codec_;
    int64_t offset_ = 0;
};

/// It reads any number of members in a row, and a file that is not compressed as it is.
class Reader final : public GzipStream {
public:
    Reader(Rc<Resource> file, std::string_view opened_as) : GzipStream(std::move(file), opened_as) {
        codec_.start_uncompressing(Gzip);
    }
    ~Reader() override { finish_unreferenced(); }

private:
    enum class Stage : uint8_t { Start, Plain, Compressed, BetweenMembers, End };

    std::string_view waiting() const {
        return {reinterpret_cast<const char*>(codec_.stream.next_in), codec_.stream.avail_in};
    }

    /// False at the end of the file.
    bool load() {
        StringBuilder input;
        const bool has_more = file_->data && stream_of(file_).read(input += waiting(), piece_size).value_or(0) > 0;
        codec_.feed((input_ = input.finish())->view());
        return has_more;
    }

    Size read_raw(char* bytes, size_t size) override {
        z_stream& stream = codec_.stream;
        stream.next_out = reinterpret_cast<Bytef*>(bytes);
        stream.avail_out = static_cast<uInt>(size = std::min<size_t>(size, INT32_MAX));
        while (stream.avail_out > 0 && stage_ != Stage::End) {
            if (stage_ == Stage::Start || stage_ == Stage::BetweenMembers) {
                while (stream.avail_in < 2 && load()) {
                }
                stage_ = waiting().starts_with("\x1f\x8b") ? Stage::Compressed
                         : stage_ == Stage::Start          ? Stage::Plain
                                                           : Stage::End;
                codec_.restart();
            } else if (stage_ == Stage::Plain) {
                if (stream.avail_in == 0 && !load()) stage_ = Stage::End;
                const size_t count = waiting().copy(bytes + size - stream.avail_out, stream.avail_out);
                stream.avail_out -= count;
                codec_.feed(waiting().substr(count));
            } else if (const int status = inflate(&stream, Z_NO_FLUSH); status == Z_STREAM_END) {
                stage_ = Stage::BetweenMembers;
            } else if (status != Z_OK && status != Z_BUF_ERROR) {
                return has_ended_ = true, Size();
            } else if (stream.avail_out > 0 && !load()) {
                stage_ = Stage::End;
            }
        }
        has_ended_ = stream.avail_out == size;
        offset_ += static_cast<int64_t>(size - stream.avail_out);
        return size - stream.avail_out;
    }

    Size write_raw(std::string_view) override { return 0; }

    std::optional<int64_t> seek_raw(int64_t offset, int whence) override {
        const std::optional<int64_t> target = target_of(offset, whence);
        if (target && *target < offset_) {
            if (!file_->data || !stream_of(file_).seek(0, SEEK_SET)) return {};
            codec_.feed({});
            std::tie(stage_, offset_) = std::pair(Stage::Start, 0);
        }
        for (char skipped[piece_size]; target && offset_ < *target;) {
            if (read_raw(skipped, std::min<size_t>(*target - offset_, piece_size)).value_or(0) == 0) offset_ = *target;
        }
        return target;
    }

    void finish_raw() override { close_stream(file_); }

    Rc<String> input_;
    Stage stage_ = Stage::Start;
};

class Writer final : public GzipStream {
public:
    Writer(Rc<Resource> file, std::string_view opened_as, int level) : GzipStream(std::move(file), opened_as) {
        int strategy = Z_DEFAULT_STRATEGY;
        for (const char letter : opened_as) {
            if (is_digit(letter)) level = letter - '0';
            if (const size_t at = std::string_view("fhRF").find(letter); at != opened_as.npos)
                strategy = Z_FILTERED + static_cast<int>(at);
        }
        codec_.start_compressing(Gzip, level, 8, strategy);
    }
    ~Writer() override { finish_unreferenced(); }

    bool flush() override { return !std::exchange(has_unflushed_, false) || compress({}, Z_SYNC_FLUSH); }

private:
    bool compress(std::string_view bytes, int flush_mode) {
        StringBuilder out;
        codec_.pump(bytes, flush_mode, out);
        return file_->data && (out.size() == 0 || stream_of(file_).write(out.view()) == out.size());
    }

    Size read_raw(char*, size_t) override { return {}; }

    Size write_raw(std::string_view bytes) override {
        has_unflushed_ = true;
        offset_ += std::ssize(bytes);
        return compress(bytes, Z_NO_FLUSH) ? bytes.size() : 0;
    }

    std::optional<int64_t> seek_raw(int64_t offset, int whence) override {
        const std::optional<int64_t> target = target_of(offset, whence);
        if (!target || *target < offset_) return {};
        for (const char zeros[piece_size] = {}; offset_ < *target;) {
            if (write_raw({zeros, std::min<size_t>(*target - offset_, piece_size)}) == 0) return {};
        }
        return target;
    }

    void finish_raw() override {
        flush();
        compress({}, Z_FINISH);
        close_stream(file_);
    }

    bool has_unflushed_ = false;
};

/// Null after a warning.
std::unique_ptr<Stream> open_gzip(OpenRequest request) {
    if (request.mode.find('+') != request.mode.npos)
        return function_warning("Cannot open a zlib stream for reading and writing at the same time!"), nullptr;
    constexpr std::string_view scheme = "compress.zlib://";
    if (equals_ignoring_case(request.url.substr(0, scheme.size()), scheme))
        request = request.inner(request.url.substr(scheme.size()));
    Rc<Resource> file = open_stream(request);
    if (!file) return nullptr;
    if (request.mode.starts_with('r')) return std::make_unique<Reader>(std::move(file), request.mode);
    const Value options = resource_as<StreamContext>(context_argument(request.context)).options->get("zlib"_s);
    const Value level = options.is_array() ? options.as_array()->get("level"_s) : Value();
    return std::make_unique<Writer>(std::move(file), request.mode,
                                    level.is_int() ? std::clamp<int64_t>(level.as_int(), -1, 9) : -1);
}

class GzipWrapper final : public StreamWrapper {
public:
    constexpr GzipWrapper() : StreamWrapper("ZLIB") {}

    std::unique_ptr<Stream> open(const OpenRequest& request, std::string&) override {
        OpenRequest quiet = request;
        quiet.is_quiet = true;
        return open_gzip(quiet);
    }
};

Rc<Resource> gzopen(Path filename, std::string_view mode, bool uses_include_path) {
    std::unique_ptr<Stream> stream = open_gzip({std::string(filename), mode, nullptr, uses_include_path});
    return stream ? make_stream_resource(std::move(stream)) : nullptr;
}

Owned gzfile(Path filename, bool uses_include_path) {
    const Rc<Resource> file = gzopen(filename, "rb", uses_include_path);
    if (!file) return false;
    ArrayRc lines;
    while (Rc<String> line = stream_of(file).read_line()) lines.append(std::move(line));
    return lines;
}

std::optional<int64_t> readgzfile(Path filename, bool uses_include_path) {
    const Rc<Resource> file = gzopen(filename, "rb", uses_include_path);
    if (!file) return {};
    for (StringBuilder piece; stream_of(file).read(piece, piece_size).value_or(0) > 0; piece.truncate(0))
        write_output(piece.view());
    return stream_of(file).position();
}

constexpr BuiltinFunction functions[] = {
    function<gzopen>("gzopen(string $filename, string $mode, bool $use_include_path = false)"),
    function<gzfile>("gzfile(string $filename, bool $use_include_path = false): array|false"),
    function<readgzfile>("readgzfile(string $filename, bool $use_include_path = false): int|false"),
    alias("gzwrite", "fwrite"),
    alias("gzputs", "fwrite"),
    alias("gzrewind", "rewind"),
    alias("gzclose", "fclose"),
    alias("gzeof", "feof"),
    alias("gzgetc", "fgetc"),
    alias("gzgets", "fgets"),
    alias("gzread", "fread"),
    alias("gzpassthru", "fpassthru"),
    alias("gzseek", "fseek"),
    alias("gztell", "ftell"),
};
ZOU_BUILTINS("zlib", .functions = functions);

} // namespace

} // namespace zou::zlib

zou::StreamWrapper& zou::gzip_wrapper() {
    static constinit zlib::GzipWrapper wrapper;
    return wrapper;
}
