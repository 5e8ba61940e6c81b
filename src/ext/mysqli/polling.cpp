// mysqli_poll: waiting for the answers to queries that were sent with MYSQLI_ASYNC.
#include "ext/mysqli/objects.h"
#include "runtime/conversions.h"

#include <cerrno>
#include <poll.h>

namespace zou::mysqli {

namespace {

/// The links of one argument that await an answer.
struct Watched {
    std::vector<Rc<Object>> links;
    size_t first_descriptor;
};

Watched watch(ByReference list, uint32_t number, short events, std::vector<pollfd>& descriptors, ArrayRc* idle) {
    Watched watched{{}, descriptors.size()};
    if (!list.value().is_array()) return watched;
    for (const auto [key, element] : *list.value().as_array()) {
        const Value link = element.deref();
        if (!instance_of(link, builtin_class<"mysqli">())) {
            throw_argument_as("TypeError", number, "must only contain objects of type mysqli, {} given",
                              value_name(link));
        }
        const Connection& connection = connection_of(link.as_object());
        if (connection.awaits_answer()) {
            watched.links.emplace_back(link.as_object());
            descriptors.push_back({mysql_get_socket(connection.handle()), events, 0});
        } else if (idle) {
            idle->append(link);
        }
    }
    return watched;
}

ArrayRc ready_ones(const Watched& watched, const std::vector<pollfd>& descriptors) {
    ArrayRc ready;
    for (size_t i = 0; i < watched.links.size(); ++i) {
        const pollfd& descriptor = descriptors[watched.first_descriptor + i];
        if (descriptor.revents & descriptor.events) ready.append(watched.links[i]);
    }
    return ready;
}

} // namespace

std::optional<int64_t> poll_links(ByReference read, ByReference error, ByReference reject, int64_t seconds,
                                  int64_t microseconds) {
    if (seconds < 0 || microseconds < 0)
        throw_argument_error(seconds < 0 ? 4 : 5, "must be greater than or equal to 0");
    std::vector<pollfd> descriptors;
    ArrayRc idle;
    const Watched reading = watch(read, 1, POLLIN | POLLHUP | POLLERR, descriptors, &idle);
    const Watched failing = watch(error, 2, POLLPRI, descriptors, nullptr);
    const timespec limit{std::min<int64_t>(seconds, INT32_MAX) + microseconds / 1'000'000,
                         microseconds % 1'000'000 * 1000};
    const bool has_waited = !descriptors.empty() && ppoll(descriptors.data(), descriptors.size(), &limit, nullptr) >= 0;
    if (descriptors.empty()) {
        function_warning("{}", idle->is_empty() ? "No stream arrays were passed" : "All arrays passed are clear");
    } else if (!has_waited) {
        function_warning("Unable to select [{}]: {}", errno, std::strerror(errno));
    }
    const ArrayRc readable = ready_ones(reading, descriptors), failed = ready_ones(failing, descriptors);
    reject.assign(idle);
    if (read.value().is_array()) read.assign(readable);
    if (error.value().is_array()) error.assign(failed);
    return has_waited ? std::optional<int64_t>(readable->size() + failed->size()) : std::nullopt;
}

} // namespace zou::mysqli
