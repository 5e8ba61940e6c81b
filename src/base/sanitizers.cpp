#include "base/sanitizers.h"

#if ZOU_SANITIZED

#include "base/permanent_use.h"

#include <cstdlib>
#include <sanitizer/asan_interface.h>
#include <sanitizer/lsan_interface.h>
#include <unistd.h>

extern "C" std::byte zou_free_addresses[];

// Every finding ends on a signal, which fails a test whatever it has printed.
extern "C" const char* __asan_default_options() { return "abort_on_error=1:allocator_may_return_null=1"; }
extern "C" const char* __ubsan_default_options() { return "abort_on_error=1:halt_on_error=1:print_stacktrace=1"; }
// After `chroot` the search for leaks cannot list the threads.
extern "C" int __lsan_is_turned_off() { return access("/proc/self/task", F_OK); }

namespace zou::sanitizers {

namespace {

const void* thread_stack = nullptr;
size_t thread_stack_size = 0;

/// Permanent memory is a mapping, which the search for leaks would not look at.
void show_permanent_memory() {
    static size_t shown = 0;
    if (const size_t used = permanent_bytes_in_use(); used != shown) {
        if (shown) __lsan_unregister_root_region(zou_free_addresses, shown);
        __lsan_register_root_region(zou_free_addresses, shown = used);
    }
}

} // namespace

void forbid(const void* start, size_t size) { __asan_poison_memory_region(start, size); }
void allow(const void* start, size_t size) { __asan_unpoison_memory_region(start, size); }

void start_stack_switch(const void* lowest, size_t size) {
    __sanitizer_start_switch_fiber(nullptr, lowest ? lowest : thread_stack, lowest ? size : thread_stack_size);
}

void finish_stack_switch() {
    if (thread_stack) return __sanitizer_finish_switch_fiber(nullptr, nullptr, nullptr);
    __sanitizer_finish_switch_fiber(nullptr, &thread_stack, &thread_stack_size);
    // The search for leaks looks only at the stack that runs.
    __lsan_register_root_region(thread_stack, thread_stack_size);
    std::atexit(show_permanent_memory);
}

void check_for_leaks() {
    show_permanent_memory();
    if (__lsan_do_recoverable_leak_check()) std::abort();
}

} // namespace zou::sanitizers

#endif
