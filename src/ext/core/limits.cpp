// The memory and the time that a request uses.
#include "runtime/builtin.h"

#include "runtime/settings.h"

namespace zou {

namespace {

int64_t memory_get_usage(bool real_usage) {
    return static_cast<int64_t>(real_usage ? heap::reserved_bytes() : heap::used_bytes());
}
int64_t memory_get_peak_usage(bool) { return static_cast<int64_t>(heap::peak_bytes()); }

bool set_time_limit(int64_t seconds) { return change_setting("max_execution_time", std::to_string(seconds)); }

constexpr BuiltinFunction functions[] = {
    function<memory_get_usage>("memory_get_usage(bool $real_usage = false): int"),
    function<memory_get_peak_usage>("memory_get_peak_usage(bool $real_usage = false): int"),
    function<heap::reset_peak>("memory_reset_peak_usage(): void"),
    function<set_time_limit>("set_time_limit(int $seconds): bool"),
};

ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
