// Copying the members of traits into the class that uses them.
#include "base/ascii.h"
#include "runtime/executor.h"
#include "runtime/linker/linking.h"
#include "runtime/operators.h"
#include "runtime/symbols.h"

#include <algorithm>

namespace zou {

namespace {

/// What `insteadof` and `as` say, with their traits looked up.
class TraitRules {
public:
    explicit TraitRules(const Linking& linking) : linking_(linking), klass_(linking.klass) {
        for (const TraitPrecedenceDef& rule : klass_->def->trait_precedences) add_precedence(rule);
        for (const TraitAliasDef& rule : klass_->def->trait_aliases) aliased_.push_back(method_for(rule));
    }

    /// Calls `add` with each name and set of modifiers under which the class takes a method of a trait.
    void for_each_use(const Function* method, FunctionRef<void(String*, Modifiers)> add) const {
        const auto with = [method](Modifiers given) {
            return (given & modifier::visibility ? method->modifiers & ~modifier::visibility : method->modifiers) |
                   given;
        };
        Modifiers modifiers = method->modifiers;
        for (size_t i = 0; i < aliased_.size(); ++i) {
            const TraitAliasDef& rule = klass_->def->trait_aliases[i];
            if (aliased_[i] != method) continue;
            if (rule.alias.empty()) {
                modifiers = with(rule.modifiers);
            } else {
                add(intern(rule.alias), with(rule.modifiers));
            }
        }
        if (!is_excluded(method)) add(method->name, modifiers);
    }

private:
    bool is_excluded(const Function* method) const {
        return std::find(excluded_.begin(), excluded_.end(), method) != excluded_.end();
    }

    const Class* trait_named(std::string_view name) const {
        const Class* trait = find_class(name);
        if (!trait) linking_.fail("Could not find trait {}", name);
        if (trait->kind != ClassKind::Trait) {
            linking_.fail("Class {} is not a trait, Only traits may be used in 'as' and 'insteadof' statements",
                          trait->display_name());
        }
        if (std::find(klass_->traits.begin(), klass_->traits.end(), trait) == klass_->traits.end()) {
            linking_.fail("Required Trait {} wasn't added to {}", trait->display_name(), klass_->display_name());
        }
        return trait;
    }

    void add_precedence(const TraitPrecedenceDef& rule) {
        const Class* trait = trait_named(rule.trait);
        const std::string_view name = rule.method;
        if (!trait->find_method(name)) {
            linking_.fail("A precedence rule was defined for {}::{} but this method does not exist",
                          trait->display_name(), name);
        }
        for (const RelativeText& other_name : rule.excluded) {
            const Class* other = trait_named(other_name);
            const Function* method = other->find_method(name);
            if (method && is_excluded(method)) {
                linking_.fail("Failed to evaluate a trait precedence ({}). Method of trait {} was defined to be "
                              "excluded multiple times",
                              name, other->display_name());
            }
            if (other == trait) {
                linking_.fail("Inconsistent insteadof definition. The method {0} is to be used from {1}, but {1} is "
                              "also on the exclude list",
                              name, trait->display_name());
            }
            excluded_.push_back(method);
        }
    }

    const Function* method_for(const TraitAliasDef& rule) const {
        const std::string_view name = rule.method;
        if (!rule.trait.empty()) {
            const Class* trait = trait_named(rule.trait);
            if (const Function* method = trait->find_method(name)) return method;
            linking_.fail("An alias was defined for {}::{} but this method does not exist", trait->display_name(),
                          name);
        }
        const Function* found = nullptr;
        for (const Class* trait : klass_->traits) {
            const Function* method = trait->find_method(name);
            if (method && found) {
                linking_.fail("An alias was defined for method {0}(), which exists in both {1} and {2}. Use {1}::{0} "
                              "or {2}::{0} to resolve the ambiguity",
                              name, found->scope->display_name(), trait->display_name());
            }
            if (method) found = method;
        }
        if (found) return found;
        if (!rule.alias.empty())
            linking_.fail("An alias ({}) was defined for method {}(), but this method does not exist",
                          rule.alias.view(), name);
        linking_.fail("The modifiers of the trait method {}() are changed, but this method does not exist. Error",
                      name);
    }

    const Linking& linking_;
    const Class* klass_;
    std::vector<const Function*> excluded_;
    std::vector<const Function*> aliased_; ///< For each alias of the class.
};

Function* copy_method(const Function* method, Class* klass, String* name, Modifiers modifiers) {
    Function* copy = Function::make(*method->def, klass);
    copy->name = name;
    copy->modifiers = modifiers;
    return copy;
}

void warn_if_made_final(const Class* klass, const Function* method, const String* name, Modifiers modifiers) {
    const bool is_made_final = modifiers & ~method->modifiers & modifier::is_final;
    if (!is_made_final || !(modifiers & modifier::is_private) || equals_ignoring_case(name->view(), "__construct"))
        return;
    raise_at(E_COMPILE_WARNING, position_in_class(klass),
             "Private methods cannot be final as they are never overridden by other classes");
}

void use_concrete_methods(const Linking& linking) {
    Class* klass = linking.klass;
    const TraitRules rules(linking);
    const uint32_t own_count = klass->methods.size();
    std::vector<const Class*> origins; // Of the methods after the class's own.
    for (const Class* trait : klass->traits) {
        for (const Function* method : trait->methods) {
            if (method->is(modifier::is_abstract)) continue;
            rules.for_each_use(method, [&](String* name, Modifiers modifiers) {
                const Function* taken = klass->find_method(name->view());
                if (!taken) {
                    origins.push_back(trait);
                    warn_if_made_final(klass, method, name, modifiers);
                    return add_method(klass, copy_method(method, klass, name, modifiers));
                }
                const auto place =
                    std::find(klass->methods.begin(), klass->methods.end(), taken) - klass->methods.begin();
                const bool is_same =
                    taken->def == method->def && !((taken->modifiers ^ modifiers) & modifier::visibility);
                if (place < own_count || is_same) return;
                linking.fail("Trait method {} has not been applied as {}::{}, because of collision with {}::{}",
                             method->qualified_name(), klass->display_name(), name->view(),
                             origins[static_cast<size_t>(place - own_count)]->display_name(), taken->name->view());
            });
        }
    }
}

bool have_same_value(const Literal& left, Class* left_scope, const Literal& right, Class* right_scope) {
    if (&left == &right) return true;
    if (left.is_deferred() && right.is_deferred() && left.text.view() == right.text.view()) return true;
    return is_identical(evaluate(left, left_scope), evaluate(right, right_scope));
}

bool are_compatible(const Property& own, const Property& other) {
    constexpr Modifiers compared = modifier::visibility | modifier::is_static | modifier::is_readonly;
    if ((own.modifiers ^ other.modifiers) & compared) return false;
    if (!is_same_type(own.type, Type::from_def(other.def->type, own.owner), own.owner)) return false;
    if (own.has_deferred_default() || other.has_deferred_default()) {
        return have_same_value(own.def->default_value, own.owner, other.def->default_value, own.owner);
    }
    return own.default_value.tag == other.default_value.tag && is_identical(own.default_value, other.default_value);
}

bool are_compatible(const ClassConstant& own, const ClassConstant& other) {
    return !((own.modifiers ^ other.modifiers) & (modifier::visibility | modifier::is_final | modifier::enum_case)) &&
           is_same_type(own.type, Type::from_def(other.def->type, own.owner), own.owner) &&
           have_same_value(own.def->value, own.owner, other.def->value, own.owner);
}

/// The class or trait from which the class got a property or constant.
template <class Member> std::string_view origin_of(const Member* member, NameTable<Member> Class::* table) {
    for (const Class* trait : member->owner->traits) {
        const Member* candidate = (trait->*table).find(member->name);
        if (candidate && candidate->def == member->def) return trait->display_name();
    }
    return member->owner->display_name();
}

[[noreturn]] void fail_for_difference(const Linking& linking, std::string_view first, const Class* trait,
                                      std::string_view member) {
    linking.fail("{} and {} define the same {} in the composition of {}. However, the definition differs and is "
                 "considered incompatible. Class was composed",
                 first, trait->display_name(), member, linking.klass->display_name());
}

void use_constant(const Linking& linking, const ClassConstant* constant) {
    const ClassConstant* own = linking.klass->constants.find(constant->name);
    if (!own) {
        add_constant(linking.klass, *constant->def);
    } else if (!are_compatible(*own, *constant)) {
        fail_for_difference(linking, origin_of(own, &Class::constants), constant->owner,
                            fmt::format("constant ({})", own->name->view()));
    }
}

void use_property(const Linking& linking, const Property* property) {
    Class* klass = linking.klass;
    const std::string_view name = property->name->view(), trait_name = property->owner->display_name();
    if (klass->kind == ClassKind::Enum) linking.fail("Enum {} cannot include properties", klass->display_name());
    const Property* own = klass->properties.find(property->name);
    if (!own) {
        if (klass->is(modifier::is_readonly) && !property->is(modifier::is_readonly)) {
            linking.fail("Readonly class {} cannot use trait with a non-readonly property {}::${}",
                         klass->display_name(), trait_name, name);
        }
        add_property(klass, *property->def);
    } else if (own->has_hooks() || property->has_hooks()) {
        linking.fail("{} and {} define the same hooked property (${}) in the composition of {}. Conflict resolution "
                     "between hooked properties is currently not supported. Class was composed",
                     origin_of(own, &Class::properties), trait_name, name, klass->display_name());
    } else if (!are_compatible(*own, *property)) {
        fail_for_difference(linking, origin_of(own, &Class::properties), property->owner,
                            fmt::format("property (${})", name));
    }
}

} // namespace

void use_traits(Linking& linking) {
    const std::span<Class*> traits = linking.klass->traits;
    if (traits.empty()) return;
    use_concrete_methods(linking);
    for (const Class* trait : traits) {
        for (const ClassConstant* constant : trait->constants) use_constant(linking, constant);
    }
    for (const Class* trait : traits) {
        for (const Property* property : trait->properties) use_property(linking, property);
    }
}

void use_abstract_trait_methods(Linking& linking) {
    Class* klass = linking.klass;
    if (klass->traits.empty()) return;
    const TraitRules rules(linking);
    for (Class* trait : klass->traits) {
        for (const Function* method : trait->methods) {
            if (!method->is(modifier::is_abstract)) continue;
            rules.for_each_use(method, [&](String* name, Modifiers modifiers) {
                Function* copy = copy_method(method, klass, name, modifiers);
                Function* implementation = klass->find_method(name->view());
                if (!implementation) return add_method(klass, copy);
                copy->scope = trait; // Messages name the trait, but `self` in its types is the class.
                check_override(linking, implementation, copy, false);
            });
        }
    }
}

} // namespace zou
