// Libraries that are loaded when they are first used, so that they cost nothing at start-up.
#pragma once

#include "runtime/errors.h"

#include <dlfcn.h>

namespace zou {

class SharedLibrary {
public:
    explicit SharedLibrary(const char* file) : handle_(dlopen(file, RTLD_LAZY)) {
        if (!handle_) throw_error("Cannot load {}", dlerror());
    }

    template <class T> T* find(const char* name) const { return reinterpret_cast<T*>(dlsym(handle_, name)); }

private:
    void* handle_;
};

#define ZOU_QUOTE(name) #name
/// In a struct derived from `SharedLibrary`: a member with the name and the type of one of the library's functions.
#define ZOU_IMPORT(name) decltype(&::name) name = find<decltype(::name)>(ZOU_QUOTE(name))

} // namespace zou
