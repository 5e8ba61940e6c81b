// Waiting until streams are ready.
#include "ext/pcntl/signals.h"
#include "ext/standard/streams/socket.h"
#include "runtime/builtin.h"
#include "runtime/output.h"

#include <poll.h>

namespace zou {

namespace {

Stream* stream_in(Value value) {
    return value.deref().is_resource() ? dynamic_cast<Stream*>(value.deref().as_resource()->data) : nullptr;
}

/// Whether it has bytes that its descriptor no longer shows.
bool has_input(const Stream* stream) {
    const auto* socket = dynamic_cast<const SocketStream*>(stream);
    return (stream && stream->unread_size() > 0) || (socket && socket->has_decrypted_input());
}

std::optional<int64_t> stream_select(ByReference reading, ByReference writing, ByReference exceptional,
                                     std::optional<int64_t> seconds, std::optional<int64_t> microseconds) {
    const std::pair<ByReference, short> sets[] = {{reading, POLLIN}, {writing, POLLOUT}, {exceptional, POLLPRI}};
    ArrayRc lists[3];
    std::vector<pollfd> watched;
    bool has_buffered_input = false, has_descriptor = false;
    for (int i = 0; i < 3; ++i) {
        if (sets[i].first.value().is_array()) lists[i] = sets[i].first.value().as_array();
        for (const auto entry : *lists[i]) {
            Stream* stream = stream_in(entry.value);
            has_buffered_input |= i == 0 && has_input(stream);
            watched.push_back({stream ? descriptor_to_select(*stream) : -1, sets[i].second});
            has_descriptor |= watched.back().fd >= 0;
        }
    }
    if (!has_descriptor) throw_value_error("No stream arrays were passed");
    if (!seconds && microseconds.value_or(0) != 0)
        throw_argument_error(5, "must be null when argument #4 ($seconds) is null");
    if (seconds.value_or(0) < 0 || microseconds.value_or(0) < 0) {
        throw_argument_error(seconds.value_or(0) < 0 ? 4 : 5, "must be greater than or equal to 0");
    }
    const int64_t fraction = microseconds.value_or(0);
    const timespec limit = has_buffered_input
                               ? timespec{}
                               : timespec{seconds.value_or(0) + fraction / 1'000'000, fraction % 1'000'000 * 1000};
    flush_output();
    if (ppoll(watched.data(), watched.size(), seconds || has_buffered_input ? &limit : nullptr, nullptr) < 0) {
        function_warning("Unable to select [{}]: {}", errno + 0, std::strerror(errno));
        return attend_to_signals(), std::nullopt;
    }
    int64_t total = 0;
    const pollfd* result = watched.data();
    for (int i = 0; i < 3; ++i) {
        ArrayRc ready;
        for (const auto [key, value] : *lists[i]) {
            const Stream* stream = stream_in(value);
            const short events = result++->revents;
            if (i == 2 ? events & POLLPRI : events || (i == 0 && has_input(stream))) ready.set(key, value.deref());
        }
        total += ready->size();
        if (sets[i].first.value().is_array()) sets[i].first.assign(std::move(ready));
    }
    return total;
}

constexpr BuiltinFunction functions[] = {
    function<stream_select>("stream_select(?array &$read, ?array &$write, ?array &$except, ?int $seconds, ?int "
                            "$microseconds = null): int|false"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
