#pragma once

namespace zou {

/// Runs an action when its scope ends, however it ends.
template <class Action> class ScopeExit {
public:
    explicit ScopeExit(Action action) : action_(action) {}
    ScopeExit(const ScopeExit&) = delete;
    ScopeExit& operator=(const ScopeExit&) = delete;
    ~ScopeExit() { action_(); }

private:
    Action action_;
};

} // namespace zou
