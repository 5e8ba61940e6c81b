#include "ext/standard/streams/stream.h"

#include "ext/standard/text.h"
#include "runtime/builtin_errors.h"
#include "runtime/resources.h"
#include "runtime/settings.h"
#include "value/upcalls.h"

#include <fcntl.h>

#include <cstdio>

namespace zou {

namespace {

bool run_filters(Stream& stream, const FilterChain& chain, size_t first, std::string& bytes, bool is_closing) {
    for (size_t i = first; i < chain.size() && (is_closing || !bytes.empty()); ++i) {
        if (!std::shared_ptr(chain[i])->transform(stream, bytes, is_closing)) return false;
    }
    return true;
}

} // namespace

Stream::Size Stream::fill() {
    // PHP code that runs meanwhile may use the stream, so the bytes go to a string that is not part of it.
    if (unread_size() == 0) consumed_ = filled_ = 0;
    std::string chunk = std::move(filled_ == 0 ? buffer_ : spare_);
    size_t size = 0;
    while (size == 0 && !has_filters_ended_) {
        const size_t room = std::min<size_t>(chunk_size, 1 << 20);
        if (chunk.size() < room) chunk.resize(room);
        const Size count = read_raw(chunk.data(), room);
        if (!count) return {};
        size = *count;
        if (read_filters.empty()) break;
        has_filters_ended_ = has_ended_;
        chunk.resize(size);
        if (!run_filters(*this, read_filters, 0, chunk, has_ended_))
            return has_ended_ = has_filter_failed_ = true, Size();
        size = chunk.size();
        if (*count == 0) break;
    }
    if (unread_size() == 0) {
        buffer_ = std::move(chunk);
        consumed_ = filled_ = 0;
    } else {
        keep_only_unread().append(chunk, 0, size);
        spare_ = std::move(chunk);
    }
    filled_ += size;
    return size;
}

std::string& Stream::keep_only_unread() {
    buffer_.resize(filled_);
    filled_ -= consumed_;
    return buffer_.erase(0, std::exchange(consumed_, 0));
}

std::string_view Stream::take(size_t size) {
    const std::string_view bytes = unread().substr(0, size);
    consumed_ += bytes.size();
    position_ += static_cast<int64_t>(bytes.size());
    return bytes;
}

Stream::Size Stream::read_past_buffer(StringBuilder& out, size_t room) {
    const Size count = read_raw(out.extend(room), room);
    out.truncate(out.size() - room + count.value_or(0));
    position_ += static_cast<int64_t>(count.value_or(0));
    return count;
}

Stream::Size Stream::read(StringBuilder& out, size_t size) {
    const size_t before = out.size();
    out += take(size);
    for (size_t left; (left = size - (out.size() - before)) > 0 && (reads_fully_ || left == size);) {
        Size count;
        if (reads_fully_ && (left >= chunk_size || is_cheap_to_read_) && read_filters.empty()) {
            count = read_past_buffer(out, std::min(left, std::max<size_t>(out.size(), 64 * 1024)));
        } else {
            count = fill();
            out += take(left);
        }
        if (!count && left == size) return {};
        if (count.value_or(0) == 0) break;
    }
    return out.size() - before;
}

Rc<String> Stream::read_rest(size_t most) {
    StringBuilder out;
    read_rest(out, most);
    return out.finish();
}

bool Stream::read_rest(StringBuilder& out, size_t most) {
    // A file that gives just what it was known to hold, when asked for more, has ended.
    if (const size_t expected = expected_rest();
        expected > 0 && out.size() + expected < most && read_filters.empty() && !unread_size()) {
        const Size count = read_past_buffer(out, expected + 1);
        has_ended_ |= count == expected;
        if (!count || has_ended_) return count.has_value();
    }
    while (out.size() < most) {
        const Size count = read(out, most - out.size());
        if (!count) return false;
        if (*count == 0 || (has_ended_ && !unread_size())) break;
    }
    return true;
}

Stream::LineEnd Stream::initial_line_end() {
    static constinit uint32_t generation_without = ~0u;
    if (generation_without != settings.generation && !setting_flag("auto_detect_line_endings"))
        generation_without = settings.generation;
    return generation_without != settings.generation ? LineEnd::Unknown : LineEnd::Feed;
}

std::string_view Stream::detect_line_end() {
    while (line_end_ == LineEnd::Unknown) {
        const size_t at = unread().find_first_of("\r\n");
        if (at != not_found)
            line_end_ =
                unread()[at] == '\r' && !unread().substr(at).starts_with("\r\n") ? LineEnd::Return : LineEnd::Feed;
        if (at == not_found && fill().value_or(0) == 0) break;
    }
    return line_end_ == LineEnd::Return ? "\r" : "\n";
}

Rc<String> Stream::read_line(size_t most, std::string_view ending, bool keeps_ending) {
    if (keeps_ending && line_end_ != LineEnd::Feed) ending = detect_line_end();
    for (size_t searched = 0;;) {
        const std::string_view unread = this->unread().substr(0, most);
        if (const size_t at = ending.empty() ? not_found : find_bytes(unread, ending, searched); at != not_found) {
            return String::make(take(at + ending.size()).substr(0, keeps_ending ? not_found : at));
        }
        searched = unread.size() - std::min(unread.size(), ending.size());
        if (unread.size() > heap::largest_small_size) reserve_memory(unread.size());
        if (unread.size() == most || (has_ended_ && !reads_fully_) || fill().value_or(0) == 0) break;
    }
    // A record that is still arriving stays in the buffer.
    if (has_filter_failed_ || (!keeps_ending && !has_ended_ && unread_size() < most)) return nullptr;
    const std::string_view rest = take(most);
    return rest.empty() ? nullptr : String::make(rest);
}

Stream::Size Stream::write_unfiltered(std::string_view bytes) {
    if (is_seekable && unread_size() > 0 && !bytes.empty()) {
        consumed_ = filled_;
        seek_raw(position_, SEEK_SET);
    }
    size_t done = 0;
    while (done < bytes.size()) {
        const Size count = write_raw(bytes.substr(done));
        if (count.value_or(0) == 0) return done ? done : count;
        done += *count;
        position_ += static_cast<int64_t>(*count);
    }
    return done;
}

void Stream::flush_filters() {
    std::string bytes;
    for (const auto& filter : FilterChain(write_filters)) {
        if (!filter->transform(*this, bytes, false)) return;
    }
    write_unfiltered(bytes);
}

Stream::Size refuse_to_write() { return function_notice("Stream is not writable"), Stream::Size(); }

bool Stream::set_blocking(bool blocks) {
    const int file = descriptor();
    return file < 0 || fcntl(file, F_SETFL, (fcntl(file, F_GETFL) & ~O_NONBLOCK) | (blocks ? 0 : O_NONBLOCK)) == 0;
}

Stream::Size Stream::write(std::string_view bytes) {
    if (write_filters.empty()) return write_unfiltered(bytes);
    std::string filtered(bytes);
    const std::shared_ptr<StreamFilter> first = write_filters[0];
    return run_filters(*this, write_filters, 0, filtered, false) && write_unfiltered(filtered)
               ? first->consumed(bytes.size())
               : Size();
}

bool Stream::seek(int64_t offset, int whence) {
    if (whence == SEEK_CUR) {
        if (__builtin_add_overflow(offset, position_, &offset)) return false;
        whence = SEEK_SET;
    }
    if (whence == SEEK_SET && offset > position_ && static_cast<size_t>(offset - position_) <= unread_size()) {
        take(offset - position_);
        has_ended_ = false;
        return true;
    }
    if (!is_seekable) {
        const CallingOut guard(*this);
        const bool is_forward = whence == SEEK_SET && offset > position_;
        if (is_forward) read_rest(offset - position_);
        if (!is_forward) function_warning("Stream does not support seeking");
        return is_forward && position_ == offset;
    }
    if (!write_filters.empty()) flush_filters();
    const std::optional<int64_t> reached = seek_raw(offset, whence);
    if (!reached) return false;
    position_ = *reached;
    consumed_ = filled_;
    has_ended_ = has_filters_ended_ = has_filter_failed_ = false;
    return true;
}

bool Stream::refilter(StreamFilter& filter) {
    std::string bytes(unread());
    if (bytes.empty()) return true;
    if (!filter.transform(*this, bytes, false)) return false;
    buffer_ = std::move(bytes);
    consumed_ = 0;
    filled_ = buffer_.size();
    return true;
}

bool Stream::drain_filter(size_t index) {
    std::string rest;
    return std::shared_ptr(write_filters[index])->transform(*this, rest, true) &&
           run_filters(*this, write_filters, index + 1, rest, false) && write_unfiltered(rest);
}

void Stream::finish() {
    if (std::exchange(is_finished_, true)) return;
    if (std::string rest; !write_filters.empty() && run_filters(*this, write_filters, 0, rest, true))
        write_unfiltered(rest);
    const CallingOut guard(*this);
    for (FilterChain* chain : {&read_filters, &write_filters}) {
        if (chain->empty()) continue;
        for (const auto& filter : std::exchange(*chain, {})) filter->close();
    }
    finish_raw();
}

void Stream::finish_unreferenced() noexcept {
    resource = nullptr;
    if (is_finished_) return;
    Object* pending = std::exchange(request.exception, nullptr);
    try {
        if (!request.has_failed) finish();
    } catch (const Unwind&) {
        // It stays in the request.
    }
    if (Object* thrown = std::exchange(request.exception, pending)) set_pending_exception(Rc<Object>::adopt(thrown));
}

void Stream::describe(ArrayRc& meta) {
    meta.set("timed_out"_s, false);
    meta.set("blocked"_s, true);
    meta.set("eof"_s, is_at_end());
}

Stream& stream_argument(Resource* resource, uint32_t number) {
    // The cast walks the bases, so the latest kind that passed is remembered.
    static constinit const std::type_info* known_kind = nullptr;
    ResourceData* data = resource->data;
    if (data && &typeid(*data) == known_kind) return *static_cast<Stream*>(data);
    auto* stream = dynamic_cast<Stream*>(data);
    if (!stream) throw_argument_as("TypeError", number, "must be an open stream resource");
    known_kind = &typeid(*data);
    return *stream;
}

Rc<Resource> make_stream_resource(std::unique_ptr<Stream> stream, int64_t reserved_id) {
    Stream& made = *stream;
    Rc<Resource> resource = make_resource(std::move(stream), reserved_id);
    made.resource = resource;
    return resource;
}

bool close_stream(Resource* resource) {
    if (stream_of(resource).is_calling_out) return refuse_to_close();
    stream_of(resource).finish();
    return close_resource(resource), true;
}

bool refuse_to_close() {
    return function_warning("cannot close the provided stream, as it must not be manually closed"), false;
}

int descriptor_to_select(Stream& stream) {
    const CallingOut guard(stream);
    const int descriptor = stream.descriptor_to_select();
    if (descriptor < 0)
        function_warning("Cannot represent a stream of type {} as a select()able descriptor", stream.kind);
    return descriptor;
}

Stream::Size copy_stream(Stream& from, Stream& to, size_t most) {
    size_t total = 0;
    for (StringBuilder piece; total < most; piece.truncate(0)) {
        const Stream::Size count = from.read(piece, std::min<size_t>(most - total, 64 * 1024));
        if (count == 0u) break;
        if (!count || to.write(piece.view()) != count) return {};
        total += *count;
    }
    return total;
}

} // namespace zou
