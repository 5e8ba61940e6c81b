#pragma once

#include <cstdint>

namespace zou {

/// A four-byte pointer to permanent or static memory.
template <class T> class LowPointer {
public:
    LowPointer() = default;
    LowPointer(T* pointer) : address_(static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer))) {}

    T* get() const { return reinterpret_cast<T*>(uintptr_t{address_}); }
    operator T*() const { return get(); }
    T* operator->() const { return get(); }

private:
    uint32_t address_;
};

} // namespace zou
