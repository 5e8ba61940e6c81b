// The guard of recursive walks over values.
#pragma once

#include "runtime/executor.h"

namespace zou {

/// Marks an array or object, and keeps it alive, while its parts are walked. It checks the stack too.
class Visit {
public:
    explicit Visit(Counted* container) : container_(container), is_repeated_(container->has_flag(Counted::visiting)) {
        check_stack();
        if (!container->is_permanent()) container->set_flag(Counted::visiting);
    }
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit() {
        if (!is_repeated_) container_->clear_flag(Counted::visiting);
    }

    /// Whether the walk was inside the container already.
    bool is_repeated() const { return is_repeated_; }

private:
    Rc<Counted> container_;
    bool is_repeated_;
};

} // namespace zou
