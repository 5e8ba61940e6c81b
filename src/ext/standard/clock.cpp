// Reading clocks, and sleeping.
#include "ext/pcntl/signals.h"
#include "ext/random/random.h"
#include "runtime/builtin.h"
#include "runtime/output.h"

#include <cerrno>
#include <ctime>

namespace zou {

namespace {

constexpr int64_t billion = 1'000'000'000;

timespec now(clockid_t clock = CLOCK_REALTIME) {
    timespec time{};
    clock_gettime(clock, &time);
    return time;
}

Owned microtime(bool as_float) {
    const timespec time = now();
    const int64_t microseconds = time.tv_nsec / 1000;
    if (as_float) return static_cast<double>(time.tv_sec) + static_cast<double>(microseconds) / 1e6;
    return String::make(fmt::format("0.{:06}00 {}", microseconds, time.tv_sec));
}

Owned hrtime(bool as_number) {
    const timespec time = now(CLOCK_MONOTONIC);
    const Value parts[] = {time.tv_sec, time.tv_nsec};
    return as_number ? Owned(time.tv_sec * billion + time.tv_nsec) : ArrayRc::list_of(parts);
}

Rc<String> uniqid(std::string_view prefix, bool has_more_entropy) {
    static constinit int64_t latest = 0;
    int64_t microseconds;
    do {
        const timespec time = now();
        microseconds = time.tv_sec * 1'000'000 + time.tv_nsec / 1000;
    } while (microseconds == latest);
    latest = microseconds;
    std::string id = fmt::format("{}{:08x}{:05x}", prefix, microseconds / 1'000'000, microseconds % 1'000'000);
    if (uint32_t random; has_more_entropy) {
        fill_securely(&random, sizeof random);
        id += fmt::format("{}.{:08}", random / 100'000'000 % 10, random % 100'000'000);
    }
    return String::make(id);
}

/// What is left if a signal ends the sleep.
timespec pause_for(timespec duration) {
    flush_output();
    timespec left{};
    if (nanosleep(&duration, &left) == 0) return {};
    attend_to_signals();
    return left;
}

int64_t not_negative(int64_t number, uint32_t argument) {
    if (number < 0) throw_argument_error(argument, "must be greater than or equal to 0");
    return number;
}

int64_t sleep(int64_t seconds) { return pause_for({not_negative(seconds, 1)}).tv_sec; }
void usleep(int64_t microseconds) {
    pause_for({not_negative(microseconds, 1) / 1'000'000, microseconds % 1'000'000 * 1000});
}

Owned time_nanosleep(int64_t seconds, int64_t nanoseconds) {
    const timespec duration{not_negative(seconds, 1), not_negative(nanoseconds, 2)};
    if (nanoseconds >= billion)
        throw_value_error("Nanoseconds was not in the range 0 to 999 999 999 or seconds was negative");
    const timespec left = pause_for(duration);
    if (!left.tv_sec && !left.tv_nsec) return true;
    ArrayRc rest;
    rest.set("seconds"_s, left.tv_sec);
    rest.set("nanoseconds"_s, left.tv_nsec);
    return rest;
}

bool time_sleep_until(double timestamp) {
    constexpr int64_t latest = UINT64_MAX / billion;
    if (!(timestamp >= 0 && timestamp <= latest)) throw_argument_error(1, "must be between 0 and {}", latest);
    if (timestamp <= microtime(true).as_float()) {
        return warning("{} must be greater than or equal to the current time", describe_argument(1)), false;
    }
    flush_output();
    const auto seconds = static_cast<int64_t>(timestamp);
    const timespec end{seconds, static_cast<int64_t>((timestamp - static_cast<double>(seconds)) * billion)};
    while (clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &end, nullptr) == EINTR) {
    }
    return true;
}

constexpr BuiltinFunction functions[] = {
    function<microtime>("microtime(bool $as_float = false): string|float").repeatable(),
    function<hrtime>("hrtime(bool $as_number = false): array|int|float|false").repeatable(),
    function<uniqid>("uniqid(string $prefix = '', bool $more_entropy = false): string"),
    function<sleep>("sleep(int $seconds): int"),
    function<usleep>("usleep(int $microseconds): void"),
    function<time_nanosleep>("time_nanosleep(int $seconds, int $nanoseconds): array|bool"),
    function<time_sleep_until>("time_sleep_until(float $timestamp): bool"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
