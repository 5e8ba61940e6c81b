#include "ext/spl/warnings.h"

#include "base/scope_exit.h"
#include "runtime/error_state.h"

namespace zou::spl {

void with_warnings_as(const char* exception_class, FunctionRef<void()> action) {
    const Function* method = request.frame->function;
    std::optional<std::string> warning;
    auto* outer = std::exchange(error_state->captured_warning, &warning);
    {
        const ScopeExit restore([&] { error_state->captured_warning = outer; });
        action();
    }
    if (!warning) return;
    const size_t name_end = warning->find('(');
    if (name_end < warning->find(' ')) warning->replace(0, name_end, method->qualified_name());
    throw_new(exception_class, *warning);
}

} // namespace zou::spl
