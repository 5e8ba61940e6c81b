#pragma once

#include <type_traits>

namespace zou {

/// A borrowed callable, for callbacks that do not outlive the call they are passed to.
template <class Signature> class FunctionRef;

template <class Result, class... Args> class FunctionRef<Result(Args...)> {
public:
    template <class F>
        requires(!std::is_same_v<std::remove_cvref_t<F>, FunctionRef>)
    FunctionRef(const F& function)
        : function_(&function), invoke_([](const void* erased, Args... args) -> Result {
              return (*static_cast<const F*>(erased))(static_cast<Args&&>(args)...);
          }) {}

    Result operator()(Args... args) const { return invoke_(function_, static_cast<Args&&>(args)...); }

private:
    const void* function_;
    Result (*invoke_)(const void*, Args...);
};

} // namespace zou
