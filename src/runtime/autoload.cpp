#include "runtime/autoload.h"

#include "base/scope_exit.h"
#include "runtime/callables.h"
#include "runtime/linker/linker.h"
#include "runtime/lower_name.h"
#include "runtime/symbols.h"

#include <algorithm>

namespace zou {

namespace {

struct Autoloading {
    std::vector<Callable> loaders;
    ArrayRc names_in_progress;
};
constexpr RequestLocal<Autoloading> autoloading;

} // namespace

std::vector<Callable>& autoloaders() { return autoloading->loaders; }

Class* run_autoloaders(String* name) {
    const std::vector<Callable>& loaders = autoloaders();
    size_t classes_seen = SIZE_MAX;
    for (size_t next = 0; next < loaders.size();) {
        const Callable loader = loaders[next];
        call(loader, name);
        if (std::exchange(classes_seen, bound_class_count()) != bound_class_count())
            if (Class* klass = find_class(name->view())) return klass;
        // The loader may have added others, or removed itself.
        const auto is_it = [&](const Callable& other) { return is_same_callable(other, loader); };
        const bool is_in_place = next < loaders.size() && is_it(loaders[next]);
        const auto place =
            is_in_place ? loaders.begin() + static_cast<ptrdiff_t>(next) : std::ranges::find_if(loaders, is_it);
        if (place != loaders.end()) next = static_cast<size_t>(place - loaders.begin()) + 1;
    }
    return nullptr;
}

Class* autoload_class(std::string_view name) {
    if (autoloaders().empty()) return nullptr;
    const Rc<String> key = String::make(LowerName(name));
    if (autoloading->names_in_progress->contains(key)) return nullptr;
    autoloading->names_in_progress.set(key, true);
    const ScopeExit done([&] { autoloading->names_in_progress.remove(key); });
    String* const literal = find_interned(name);
    return run_autoloaders(literal ? Rc<String>(literal) : String::make(name));
}

} // namespace zou
