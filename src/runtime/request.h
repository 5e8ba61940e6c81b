// The state of the running request. All of it is dropped when the request ends.
#pragma once

#include "value/object.h"

namespace zou {

struct Frame;

struct Request {
    /// The innermost PHP or built-in frame. Valid whenever C++ runs, and null outside any script.
    Frame* frame = nullptr;
    /// What is being thrown, if anything; the request owns a count of it. `exit` and fatal errors unwind too, as an
    /// object that no `catch` matches and no `finally` sees.
    Object* exception = nullptr;
    int64_t error_reporting = 30719;
    /// While a fatal error unwinds, no destructor runs.
    bool has_failed = false;
    int exit_status = 0;
};

extern constinit Request request;

/// Room in the request table: the address is fixed for the process, and the content is zero when a request starts.
/// Whatever lasts for the process reaches its per-request state this way.
void* allocate_request_bytes(size_t bytes);

template <class T> T* allocate_request_slots(size_t count = 1) {
    return static_cast<T*>(allocate_request_bytes(count * sizeof(T)));
}

/// Runs the clean-ups and zeroes the request table.
void clear_request_state();

/// Runs `cleanup` once, when this request ends: after all PHP code, and before the heap is dropped.
void at_request_end(void (*cleanup)());

/// A global of the library that is built on first use in each request, and destroyed at its end.
template <class T> class RequestLocal {
public:
    T& operator*() const {
        if (!instance_) [[unlikely]] {
            instance_ = new T();
            at_request_end([] { delete std::exchange(instance_, nullptr); });
        }
        return *instance_;
    }
    T* operator->() const { return &**this; }

private:
    static inline T* instance_ = nullptr; // One for each type: wrap the state in a struct of its own.
};

} // namespace zou
