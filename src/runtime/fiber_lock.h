// Tick functions and signal handlers run in the middle of other code, and so may not switch fibers.
#pragma once

namespace zou {

class FiberLock {
public:
    FiberLock() { ++count_; }
    FiberLock(const FiberLock&) = delete;
    FiberLock& operator=(const FiberLock&) = delete;
    ~FiberLock() { --count_; }

    static bool is_held() { return count_ != 0; }

private:
    static inline int count_ = 0;
};

} // namespace zou
