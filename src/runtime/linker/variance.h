// Whether the types of a member fit those of the member that it replaces. That may depend on classes not yet loaded.
#pragma once

#include "runtime/class.h"

#include <string>
#include <variant>
#include <vector>

namespace zou {

struct MethodObligation {
    const Function *own, *inherited;
};
struct PropertyObligation {
    const Property *own, *inherited;
};
struct ConstantObligation {
    const ClassConstant *own, *inherited;
};
/// For one property: its set hook takes all of its type. For two: `own` takes all that the other's set hook does.
struct SetHookObligation {
    const Property *own, *inherited;
};
using Obligation = std::variant<MethodObligation, PropertyObligation, ConstantObligation, SetHookObligation>;

struct Verdict {
    enum class Kind : uint8_t {
        Met,
        Deprecated, ///< Only a tentative return type is not met.
        Unknown,
        Broken,
    };

    Kind kind = Kind::Met;
    bool consulted_classes = false;
    std::vector<String*> missing_classes;
};

Verdict judge(const Obligation& obligation);
/// Raises what a verdict other than `Met` calls for: the deprecation, or the fatal error.
void report_verdict(const Class* klass, const Obligation& obligation, const Verdict& verdict);
bool is_same_type(const Type& left, const Type& right, const Class* scope);

/// A class as far as it is known: linked, being linked, or waiting for its parent and interfaces to load.
struct KnownClass {
    const Class* klass = nullptr;
    const ClassDef* def = nullptr;

    explicit operator bool() const { return klass || def; }
};

/// It never autoloads.
KnownClass find_known_class(std::string_view name);

} // namespace zou
