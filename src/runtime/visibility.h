// The words and the rule that the visibility of methods, properties and constants share.
#pragma once

#include "runtime/class.h"

#include <string>

namespace zou {

/// Whether code in `scope` sees a protected member that `root` introduced.
inline bool is_related(const Class* root, const Class* scope) {
    return scope && (scope->is_a(root) || root->is_a(scope));
}

inline std::string_view visibility_name(Modifiers modifiers) {
    return modifiers & modifier::is_private ? "private" : modifiers & modifier::is_protected ? "protected" : "public";
}

/// "scope Foo" or "global scope".
inline std::string describe_scope(const Class* scope) {
    return scope ? std::string("scope ").append(scope->display_name()) : "global scope";
}

} // namespace zou
