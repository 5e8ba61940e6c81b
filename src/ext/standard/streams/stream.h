// Streams: a buffer, a position and filters over a source or sink of bytes that a subclass provides.
#pragma once

#include "value/array.h"
#include "value/object.h"

#include <sys/stat.h>

#include <memory>
#include <string>
#include <vector>

namespace zou {

class Stream;

class StreamFilter {
public:
    virtual ~StreamFilter() = default;
    /// Replaces `bytes` with what is to be passed on. False on a fatal error.
    virtual bool transform(Stream& stream, std::string& bytes, bool is_closing) = 0;
    /// How many of the `given` bytes the latest `transform` says it took.
    virtual size_t consumed(size_t given) const { return given; }
    virtual void close() {}
};

using FilterChain = std::vector<std::shared_ptr<StreamFilter>>;

class Stream : public ResourceData {
public:
    using Size = std::optional<size_t>; ///< Nothing after an error.

    std::string_view type_name() const override { return "stream"; }

    /// Appends up to `size` bytes, and gives their number.
    Size read(StringBuilder& out, size_t size);
    /// Up to `most` bytes, or all that are left.
    Rc<String> read_rest(size_t most = SIZE_MAX);
    /// The same into an empty `out`. False if a read has failed.
    bool read_rest(StringBuilder& out, size_t most = SIZE_MAX);
    /// Up to and with `ending`, or `most` bytes, or the end. Null if nothing is left.
    Rc<String> read_line(size_t most = SIZE_MAX, std::string_view ending = "\n", bool keeps_ending = true);
    Size write(std::string_view bytes);
    /// Lets the write filters run with no input. Then comes `flush`, if all is to be handed on.
    void flush_filters();
    bool seek(int64_t offset, int whence);
    int64_t position() const { return position_; }
    bool is_at_end() { return unread_size() == 0 && (has_ended_ || probe_end()); }
    size_t unread_size() const { return filled_ - consumed_; }
    /// Passes what is already buffered through a filter that is about to be appended.
    bool refilter(StreamFilter& filter);
    /// Lets a write filter that is about to be removed give what it holds back.
    bool drain_filter(size_t index);
    /// The last step before closing that may run PHP code.
    void finish();

    virtual bool lists_names() const { return false; }
    virtual bool flush() { return true; }
    virtual bool can_truncate() { return false; }
    virtual bool truncate(size_t) { return false; }
    virtual bool status(struct stat&) { return false; }
    /// Takes flock(2)'s operations, or 0 to ask whether it can.
    virtual bool lock(int) { return false; }
    virtual int descriptor() const { return -1; }
    virtual int descriptor_to_select() { return descriptor(); }
    virtual bool set_blocking(bool blocks);
    virtual bool set_timeout(int64_t /*seconds*/, int64_t /*microseconds*/) { return false; }
    /// Writes are never buffered, and reads need no setting.
    virtual bool set_buffer(bool for_writing, int64_t /*size*/) { return !for_writing; }
    /// Adds what `stream_get_meta_data` shows first.
    virtual void describe(ArrayRc& meta);

    std::string mode, uri;
    const char* kind = "STDIO";
    const char* wrapper_name = nullptr;
    bool is_seekable = true;
    bool is_calling_out = false; ///< PHP code is running on its behalf, and must not close it.
    size_t chunk_size = 8192;
    Resource* resource = nullptr;
    Rc<Resource> context;
    FilterChain read_filters, write_filters;
    std::shared_ptr<void> attachment; ///< Ends after the stream has closed.

protected:
    /// Each sets `has_ended_` when it meets the end.
    virtual Size read_raw(char* bytes, size_t size) = 0;
    virtual Size write_raw(std::string_view bytes) = 0;
    /// The new position.
    virtual std::optional<int64_t> seek_raw(int64_t, int) { return {}; }
    /// How much of a regular file was left when it was opened, or else zero.
    virtual size_t expected_rest() const { return 0; }
    virtual bool probe_end() { return false; }
    virtual void finish_raw() {}
    /// For the destructor of the last subclass. What is thrown stays pending.
    void finish_unreferenced() noexcept;

    int64_t position_ = 0;
    bool has_ended_ = false;
    /// Whether a read goes on until it has all that was asked for, rather than stop at what is there now.
    bool reads_fully_ = true;
    bool is_cheap_to_read_ = false; ///< Then only lines are read through the buffer.
    /// What `auto_detect_line_endings` has found, or is still to find.
    enum class LineEnd : uint8_t { Feed, Return, Unknown } line_end_ = initial_line_end();

private:
    static LineEnd initial_line_end();
    std::string_view detect_line_end();
    Size fill();
    Size read_past_buffer(StringBuilder& out, size_t room);
    std::string_view unread() const { return {buffer_.data() + consumed_, unread_size()}; }
    std::string& keep_only_unread();
    std::string_view take(size_t size);
    Size write_unfiltered(std::string_view bytes);

    std::string buffer_, spare_;
    size_t consumed_ = 0, filled_ = 0; ///< Places in the buffer.
    bool has_filters_ended_ = false, has_filter_failed_ = false;
    bool is_finished_ = false;
};

/// Lasts while PHP code runs on behalf of a stream.
class CallingOut {
public:
    explicit CallingOut(Stream& stream)
        : stream_(stream), was_calling_out_(std::exchange(stream.is_calling_out, true)) {}
    CallingOut(const CallingOut&) = delete;
    CallingOut& operator=(const CallingOut&) = delete;
    ~CallingOut() { stream_.is_calling_out = was_calling_out_; }

private:
    Stream& stream_;
    bool was_calling_out_;
};

/// Raises PHP's notice for a stream that takes no bytes.
Stream::Size refuse_to_write();

/// It lists names, and has no bytes.
class DirectoryStream : public Stream {
public:
    DirectoryStream() {
        kind = "dir";
        mode = "r";
    }

    bool lists_names() const override { return true; }
    /// Null at the end.
    virtual Rc<String> next_name() = 0;
    virtual void rewind() = 0;

    /// Whether the latest name is that of a directory, if the listing has told and it is no link.
    std::optional<bool> is_at_directory;

private:
    Size read_raw(char*, size_t) override { return {}; }
    Size write_raw(std::string_view) override { return refuse_to_write(); }
    std::optional<int64_t> seek_raw(int64_t, int) override { return rewind(), 0; }
};

/// Throws unless argument `number` is an open stream.
Stream& stream_argument(Resource* resource, uint32_t number = 1);
Rc<Resource> make_stream_resource(std::unique_ptr<Stream> stream, int64_t reserved_id = 0);
/// False, after the warning of `refuse_to_close`, if the stream is in use.
bool close_stream(Resource* resource);
bool refuse_to_close();
/// The stream of a resource that `make_stream_resource` made and that is open.
inline Stream& stream_of(Resource* resource) { return *static_cast<Stream*>(resource->data); }
/// -1 after a warning.
int descriptor_to_select(Stream& stream);
/// Gives the number of bytes copied.
Stream::Size copy_stream(Stream& from, Stream& to, size_t most = SIZE_MAX);

} // namespace zou
