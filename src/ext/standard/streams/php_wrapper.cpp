// The streams of php:// and data: URLs.
#include "ext/standard/encodings.h"
#include "ext/standard/request_body.h"
#include "ext/standard/streams/wrapper.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/output.h"
#include "runtime/resources.h"
#include "value/upcalls.h"

#include <fcntl.h>
#include <unistd.h>

#include <charconv>

namespace zou {

namespace {

class MemoryStream final : public Stream {
public:
    enum Origin { Memory, Temporary, Data };

    MemoryStream(Origin origin, std::string_view open_mode, std::string_view content = {})
        : origin_(origin), content_(content), size_(content.size()) {
        static constexpr const char* kinds[] = {"MEMORY", "TEMP", "RFC2397"};
        static constexpr ByteSet for_writing("awxc+");
        kind = kinds[origin];
        is_cheap_to_read_ = true;
        is_writable_ = for_writing.span(open_mode, false) < open_mode.size();
        mode = std::string_view(!is_writable_ ? "rb" : open_mode.find('a') != not_found ? "a+b" : "w+b");
    }
    ~MemoryStream() override {
        finish_unreferenced();
        heap::charge(-charged_);
        if (file_ >= 0) close(file_);
    }

    int descriptor_to_select() override {
        return most_in_memory != SIZE_MAX && (file_ >= 0 || move_to_file()) ? file_ : -1;
    }
    bool can_truncate() override { return true; }
    bool truncate(size_t size) override { return is_writable_ && resize(size); }
    bool status(struct stat& about) override {
        about = {.st_dev = 0xc,
                 .st_nlink = 1,
                 .st_mode = S_IFREG | (is_writable_ ? 0666u : 0444u),
                 .st_rdev = ~dev_t{0},
                 .st_size = static_cast<off_t>(size_),
                 .st_blksize = -1,
                 .st_blocks = -1};
        return true;
    }
    void describe(ArrayRc& meta) override {
        if (origin_ == Memory) Stream::describe(meta);
        for (const auto [key, value] : *details) meta.set(key, value);
    }

    ArrayRc details;
    size_t most_in_memory = SIZE_MAX; ///< Past this, the content moves to a nameless file.

private:
    bool write_to_file(std::string_view bytes, size_t offset) const {
        return pwrite(file_, bytes.data(), bytes.size(), static_cast<off_t>(offset)) ==
               static_cast<ssize_t>(bytes.size());
    }

    bool move_to_file() {
        std::string path = fmt::format("{}/phpXXXXXX", temporary_directory());
        file_ = mkostemp(path.data(), O_CLOEXEC);
        if (file_ < 0) return false;
        is_cheap_to_read_ = false;
        if (unlink(path.c_str()) != 0 || !write_to_file(content_, 0)) return close(std::exchange(file_, -1)), false;
        std::string().swap(content_);
        heap::charge(-std::exchange(charged_, 0));
        return true;
    }

    bool resize(size_t size) {
        if (size > INT64_MAX || (file_ < 0 && size > most_in_memory && !move_to_file())) return false;
        if (file_ >= 0) return ftruncate(file_, static_cast<off_t>(size)) == 0 && (size_ = size, true);
        const ptrdiff_t growth = static_cast<ptrdiff_t>(size) - charged_;
        if (growth > 0) reserve_memory(growth);
        heap::charge(growth);
        charged_ += growth;
        content_.resize(size_ = size);
        return true;
    }

    Size read_raw(char* bytes, size_t size) override {
        const ssize_t count = at_ >= size_ ? 0
                              : file_ < 0  ? static_cast<ssize_t>(content_.copy(bytes, size, at_))
                                           : pread(file_, bytes, size, static_cast<off_t>(at_));
        if (count < 0) return {};
        at_ += count;
        has_ended_ = origin_ == Memory ? count == 0 : static_cast<size_t>(count) < size;
        return count;
    }

    Size write_raw(std::string_view bytes) override {
        if (origin_ == Data) return refuse_to_write();
        if (mode[0] == 'a') at_ = size_;
        if (!is_writable_ || (at_ + bytes.size() > size_ && !resize(at_ + bytes.size()))) return {};
        if (file_ < 0) bytes.copy(content_.data() + at_, bytes.size());
        if (file_ >= 0 && !write_to_file(bytes, at_)) return {};
        at_ += bytes.size();
        return bytes.size();
    }

    std::optional<int64_t> seek_raw(int64_t offset, int whence) override {
        if (whence == SEEK_END && __builtin_add_overflow(offset, size_, &offset)) return {};
        if (offset < 0 || (whence != SEEK_SET && whence != SEEK_END)) return {};
        return at_ = offset;
    }

    Origin origin_;
    std::string content_;
    size_t size_, at_ = 0;
    int file_ = -1;
    ptrdiff_t charged_ = 0;
    bool is_writable_;
};

class InputStream final : public Stream {
public:
    InputStream() {
        kind = "Input";
        mode = "rb";
    }
    ~InputStream() override { finish_unreferenced(); }

private:
    Size read_raw(char* bytes, size_t size) override {
        const size_t count = read_request_body(at_, {bytes, size});
        has_ended_ = count == 0;
        return at_ += count, count;
    }
    Size write_raw(std::string_view) override { return {}; }
    std::optional<int64_t> seek_raw(int64_t offset, int whence) override {
        if (whence == SEEK_END) {
            size_t size = 0;
            char block[1 << 14];
            for (size_t count = 1; count > 0; size += count) count = read_request_body(size, block);
            if (__builtin_add_overflow(offset, size, &offset)) return {};
        }
        if (offset < 0) return {};
        return at_ = offset;
    }

    size_t at_ = 0;
};

class OutputStream final : public Stream {
public:
    OutputStream() {
        kind = "Output";
        mode = "wb";
        is_seekable = false;
    }
    ~OutputStream() override { finish_unreferenced(); }

private:
    Size read_raw(char*, size_t) override { return has_ended_ = true, Size(); }
    Size write_raw(std::string_view bytes) override { return write_output(bytes), bytes.size(); }
};

/// Calls `visit` with each part of `text` between separators.
void for_each_part(std::string_view text, char separator, FunctionRef<void(std::string_view)> visit) {
    while (!text.empty()) {
        const std::string_view part = text.substr(0, text.find(separator));
        text.remove_prefix(std::min(part.size() + 1, text.size()));
        if (!part.empty()) visit(part);
    }
}

std::unique_ptr<Stream> open_filtered(const OpenRequest& request, std::string_view path, std::string& error) {
    const size_t split = path.find("/resource=");
    if (split == not_found) throw_error("No URL resource specified");
    OpenRequest inner = request.inner(path.substr(split + 10));
    StreamWrapper& wrapper = wrapper_for(inner.url);
    std::unique_ptr<Stream> stream = wrapper.is_remote && request.is_local_only ? nullptr : wrapper.open(inner, error);
    if (!stream) return error = "operation failed", nullptr;
    for_each_part(path.substr(0, split), '/', [&](std::string_view part) {
        const bool only_reads = part.starts_with("read="), only_writes = part.starts_with("write=");
        for_each_part(part.substr(only_reads    ? 5
                                  : only_writes ? 6
                                                : 0),
                      '|', [&](std::string_view encoded) {
                          const Rc<String> name = decode_url(encoded);
                          const auto add_to = [&](FilterChain& chain) {
                              if (auto filter = make_filter(name->view(), Value::undef()))
                                  return chain.push_back(std::move(filter));
                              function_warning("Unable to create filter ({})", name->view());
                          };
                          if (only_reads || (!only_writes && request.mode.find_first_of("r+") != not_found))
                              add_to(stream->read_filters);
                          if (only_writes || (!only_reads && request.mode.find_first_of("wa+") != not_found))
                              add_to(stream->write_filters);
                      });
    });
    return stream;
}

class PhpWrapper final : public StreamWrapper {
public:
    constexpr PhpWrapper() : StreamWrapper("PHP") {}

    std::unique_ptr<Stream> open(const OpenRequest& request, std::string& error) override {
        const std::string_view written = std::string_view(request.url).substr(6);
        if (compare_ignoring_case(written, "memory") == 0)
            return std::make_unique<MemoryStream>(MemoryStream::Memory, request.mode);
        const std::string path = to_lower(written);
        if (path.starts_with("temp")) {
            const int64_t most = path.starts_with("temp/maxmemory:") ? std::atoll(&path[15]) : 2 << 20;
            if (most < 0) throw_argument_error(2, "must be greater than or equal to 0");
            auto stream = std::make_unique<MemoryStream>(MemoryStream::Temporary, request.mode);
            stream->most_in_memory = most;
            return stream;
        }
        if (path == "input") return request.is_local_only ? nullptr : std::make_unique<InputStream>();
        if (path == "output") return std::make_unique<OutputStream>();
        if (path.starts_with("filter/")) return open_filtered(request, std::string_view(request.url).substr(12), error);

        if (request.is_local_only) return nullptr;
        int original = path == "stdin" ? 0 : path == "stdout" ? 1 : path == "stderr" ? 2 : -1;
        if (path.starts_with("fd/")) {
            const auto [end, failure] = std::from_chars(path.data() + 3, path.data() + path.size(), original);
            if (*end || failure != std::errc())
                return error = "php://fd/ stream must be specified in the form php://fd/<orig fd>", nullptr;
            if (original < 0 || original >= getdtablesize()) {
                return error = fmt::format("The file descriptors must be non-negative numbers smaller than {}",
                                           getdtablesize()),
                       nullptr;
            }
        }
        if (original < 0) return function_warning("Invalid php:// URL specified"), nullptr;
        const int descriptor = dup(original);
        if (descriptor >= 0) return stream_over_descriptor(descriptor, request.mode);
        error = fmt::format("Error duping file descriptor {}; possibly it doesn't exist: [{}]: {}", original, errno + 0,
                            std::strerror(errno));
        return nullptr;
    }
};

/// RFC 2397.
class DataWrapper final : public StreamWrapper {
public:
    constexpr DataWrapper() : StreamWrapper("RFC2397") { is_remote = true; }

    std::unique_ptr<Stream> open(const OpenRequest& request, std::string& error) override {
        const auto refuse = [&](const char* reason) { return error = std::string("rfc2397: ") + reason, nullptr; };
        const std::string_view rest = std::string_view(request.url).substr(request.url.starts_with("data://") ? 7 : 5);
        const size_t comma = rest.find(',');
        if (comma == not_found) return refuse("no comma in URL");
        std::string_view header = rest.substr(0, comma);
        const bool is_base64 = header.ends_with(";base64");
        if (is_base64) header.remove_suffix(7);
        const std::string_view type = header.substr(0, header.find(';'));
        if (!header.empty() && type.find('/') == not_found) return refuse("illegal media type");

        ArrayRc details;
        if (!type.empty()) details.set("mediatype"_s, String::make(type));
        bool is_well_formed = !header.ends_with(';');
        for_each_part(header.substr(type.size()), ';', [&](std::string_view parameter) {
            const size_t equals = parameter.find('=');
            is_well_formed = is_well_formed && equals != not_found;
            if (parameter.starts_with("mediatype=")) return;
            details.set(String::make(parameter.substr(0, equals)), String::make(parameter.substr(equals + 1)));
        });
        if (!is_well_formed) return refuse("illegal parameter");
        details.set("base64"_s, is_base64);
        const Rc<String> content =
            is_base64 ? base64_decode(rest.substr(comma + 1), true) : decode_url(rest.substr(comma + 1));
        if (!content) return refuse("unable to decode");
        auto stream = std::make_unique<MemoryStream>(MemoryStream::Data, "r", content->view());
        stream->mode = request.mode;
        stream->details = std::move(details);
        return stream;
    }
};

constinit PhpWrapper php;
constinit DataWrapper data;

struct StandardStreams {
    Rc<Resource> resources[3];

    StandardStreams() {
        for (const int descriptor : {0, 1, 2}) {
            std::unique_ptr<Stream> stream = stream_over_descriptor(descriptor, descriptor ? "w" : "r");
            stream->uri = descriptor == 0 ? "php://stdin" : descriptor == 1 ? "php://stdout" : "php://stderr";
            stream->wrapper_name = php.name;
            resources[descriptor] = make_stream_resource(std::move(stream), descriptor + 1);
        }
    }
};
constexpr RequestLocal<StandardStreams> standard_streams;

template <int descriptor> Owned standard_stream() { return standard_streams->resources[descriptor]; }

constexpr BuiltinConstant constants[] = {
    computed_constant("STDIN", standard_stream<0>),
    computed_constant("STDOUT", standard_stream<1>),
    computed_constant("STDERR", standard_stream<2>),
};
ZOU_BUILTINS("Core", .constants = constants);

} // namespace

StreamWrapper& php_wrapper() { return php; }
StreamWrapper& data_wrapper() { return data; }

} // namespace zou
