// Which property a name means, and who may touch it.
#pragma once

#include "runtime/properties.h"

namespace zou {

struct PropertyLookup {
    enum class Kind : uint8_t {
        Declared,
        Dynamic,
        Static, ///< It is reached as a dynamic one, with a notice.
        Hidden, ///< The scope may not see it, or the name is not valid.
    };

    Kind kind;
    const Property* property = nullptr;

    bool is_declared() const { return kind == Kind::Declared; }
    bool is_hidden() const { return kind == Kind::Hidden; }
    bool is_dynamic() const { return !is_declared() && !is_hidden(); }
};

PropertyLookup look_up_property(const Class* klass, const String* name, const Class* scope);
/// Throws for a hidden property, and raises the notice for a static one.
void report_lookup(PropertyLookup found, const Class* klass, const String* name);

/// What reading the property gives, borrowed, if that raises nothing and runs no code; undef if it is plainly missing.
std::optional<Value> peek_at_property(Object* object, String* name, const Class* scope);

/// Whether the property's set visibility lets `scope` change it.
bool can_write(const Property& property, const Class* scope);
/// `action` is "modify", "indirectly modify" or "unset".
[[noreturn]] void refuse_write(const Property& property, const Class* scope, std::string_view action);

/// Whether an access goes through hooks, as it does unless one of that property's hooks is running on that object.
bool uses_hooks(Object* object, const Property& property);

/// The table of dynamic properties, to write to. It is made if there is none.
ArrayRc& dynamic_properties_of(Object* object);

} // namespace zou
