// The headers of objects and resources. What they mean is the runtime's business.
#pragma once

#include "base/low_pointer.h"
#include "value/value.h"

#include <string_view>

namespace zou {

class Class;

/// Declared properties follow the header. The C++ state of a built-in class, if any, precedes it.
class Object : public Counted {
public:
    static constexpr uint16_t destructor_ran = 1;
    static constexpr uint16_t weakly_referenced = 2;
    static constexpr uint16_t in_magic_access = 4; ///< One of its `__get`, `__set`, `__isset` and `__unset` is running.
    static constexpr uint16_t in_chain = 8;        ///< Marks exceptions while their chain is walked.
    static constexpr uint16_t is_false = 16;       ///< It counts as false, as an object that holds the number 0 does.
    // A ghost has neither of these once it is initialised, and a proxy keeps the second.
    static constexpr uint16_t lazy_uninitialized = 32, lazy_proxy = 64, lazy = lazy_uninitialized | lazy_proxy;

    LowPointer<Class> klass;
    uint32_t id;
    Array* dynamic_properties; ///< Null until there is one. Its keys are verbatim strings.

    Value* slots() { return reinterpret_cast<Value*>(this + 1); }

    template <class State> State& native() {
        static_assert(sizeof(State) % 8 == 0 && alignof(State) <= 8);
        return reinterpret_cast<State*>(this)[-1];
    }
    template <class State> static Object* of_native(State& state) { return reinterpret_cast<Object*>(&state + 1); }
};

/// What a resource holds: a stream, a context, a process. Closing the resource deletes it.
class ResourceData {
public:
    virtual ~ResourceData() = default;
    virtual std::string_view type_name() const = 0;
};

class Resource : public Counted {
public:
    int64_t id;
    ResourceData* data; ///< Null once closed.
};

} // namespace zou
