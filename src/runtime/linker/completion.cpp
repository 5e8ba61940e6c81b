// The last step of building a class: the checks of the whole, and the summaries that hot paths read.
#include "base/permanent.h"
#include "runtime/builtin_registry.h"
#include "runtime/linker/linking.h"
#include "runtime/objects.h"
#include "runtime/overloads.h"

#include <algorithm>

namespace zou {

namespace {

bool always_true = true;

/// Asks by name, so that no interface is linked only to be asked about.
bool implements(const Class* klass, std::string_view builtin_interface) {
    return std::any_of(klass->interfaces.begin(), klass->interfaces.end(), [&](const Class* interface) {
        return interface->builtin && interface->name->view() == builtin_interface;
    });
}

void find_special_methods(Class* klass) {
    const auto find = [klass](String* name) { return klass->methods.find(name); };
    klass->magic = {find("__construct"_s),  find("__destruct"_s), find("__clone"_s),   find("__get"_s),
                    find("__set"_s),        find("__isset"_s),    find("__unset"_s),   find("__call"_s),
                    find("__callstatic"_s), find("__invoke"_s),   find("__tostring"_s)};
    if (!klass->magic.call && klass->handlers && klass->handlers->missing_method)
        klass->magic.call =
            klass->builtin ? make_builtin_function(*klass->handlers->missing_method, klass) : klass->parent->magic.call;
    ProtocolMethods& methods = klass->protocols;
    if (implements(klass, "ArrayAccess")) {
        methods = {find("offsetget"_s), find("offsetset"_s), find("offsetexists"_s), find("offsetunset"_s)};
    }
    if (implements(klass, "IteratorAggregate")) methods.get_iterator = find("getiterator"_s);
    if (!implements(klass, "Iterator")) return;
    methods.rewind = find("rewind"_s);
    methods.valid = find("valid"_s);
    methods.current = find("current"_s);
    methods.key = find("key"_s);
    methods.next = find("next"_s);
}

void check_builtin_interfaces(const Linking& linking) {
    const Class* klass = linking.klass;
    const std::string_view kind = klass->kind_name(true), name = klass->display_name();
    const bool is_enum = klass->kind == ClassKind::Enum;
    const bool is_iterator = implements(klass, "Iterator"), is_aggregate = implements(klass, "IteratorAggregate");
    if (is_iterator && is_aggregate) {
        linking.fail("Class {} cannot implement both Iterator and IteratorAggregate at the same time", name);
    }
    if (implements(klass, "Traversable") && !is_iterator && !is_aggregate && !klass->is(modifier::is_abstract)) {
        fatal_error_at(E_CORE_ERROR, {"Unknown", 0},
                       fmt::format("{} {} must implement interface Traversable as part of either Iterator or "
                                   "IteratorAggregate",
                                   kind, name));
    }
    if (implements(klass, "Throwable") && !klass->ancestors[0]->builtin) {
        linking.fail("{} {} cannot implement interface Throwable{}", kind, name,
                     is_enum ? "" : ", extend Exception or Error instead");
    }
    if (implements(klass, "DateTimeInterface") && !klass->ancestors[0]->builtin) {
        linking.fail("DateTimeInterface can't be implemented by user classes");
    }
    for (const std::string_view interface : {"BackedEnum", "UnitEnum"}) {
        if (!is_enum && implements(klass, interface)) {
            linking.fail("Non-enum class {} cannot implement interface {}", name, interface);
        }
    }
    if (is_enum && !klass->enum_backing_type && implements(klass, "BackedEnum")) {
        linking.fail("Non-backed enum {} cannot implement interface BackedEnum", name);
    }
}

void check_enum(const Linking& linking) {
    const Class* klass = linking.klass;
    for (const std::string_view method :
         {"__construct", "__destruct", "__clone", "__get", "__set", "__unset", "__isset", "__toString", "__debugInfo",
          "__serialize", "__unserialize", "__sleep", "__wakeup", "__set_state"}) {
        if (klass->find_method(method))
            linking.fail("Enum {} cannot include magic method {}", klass->display_name(), method);
    }
    if (implements(klass, "Serializable")) {
        report_old_serialization(klass);
        linking.fail("Enum {} cannot implement the Serializable interface", klass->display_name());
    }
}

void check_abstract_methods(const Linking& linking) {
    const Class* klass = linking.klass;
    const bool is_abstract = klass->is(modifier::is_abstract);
    constexpr size_t most_listed = 3;
    size_t count = 0;
    std::string list;
    const auto consider = [&](const Function* method) {
        // Nothing else can implement a private one, which only traits bring.
        if (!method || !method->is(modifier::is_abstract) || (is_abstract && !method->is(modifier::is_private))) return;
        if (count <= most_listed)
            list += (count ? ", " : "") + (count < most_listed ? method->qualified_name() : "...");
        ++count;
    };
    for (const Function* method : klass->methods) consider(method);
    for (const Property* property : klass->properties) {
        consider(property->get_hook);
        consider(property->set_hook);
    }
    if (count == 0) return;
    const char* plural = count == 1 ? "" : "s";
    if (is_abstract || klass->kind == ClassKind::Enum || klass->is(modifier::anonymous)) {
        linking.fail("{} {} must implement {} abstract method{} ({})", klass->kind_name(true), klass->display_name(),
                     count, plural, list);
    }
    linking.fail("Class {0} contains {1} abstract method{2} and must therefore be declared abstract or implement the "
                 "remaining method{2} ({3})",
                 klass->display_name(), count, plural, list);
}

void check_override_attributes(const Linking& linking) {
    const Class* klass = linking.klass;
    const auto lacks_counterpart = [&linking](const auto* member) {
        return member->is(modifier::overrides) &&
               std::find(linking.overriding.begin(), linking.overriding.end(), member) == linking.overriding.end();
    };
    const auto check_method = [&](const Function* method) {
        if (!method || method->scope != klass || !lacks_counterpart(method)) return;
        linking.fail_at(method, "{}() has #[\\Override] attribute, but no matching parent method exists",
                        method->qualified_name());
    };
    for (const Function* method : klass->methods) check_method(method);
    for (const Property* property : klass->properties) {
        if (property->owner != klass) continue;
        if (lacks_counterpart(property)) {
            linking.fail("{}::${} has #[\\Override] attribute, but no matching parent property exists",
                         klass->display_name(), property->name->view());
        }
        check_method(property->get_hook);
        check_method(property->set_hook);
    }
}

/// Whether a request must do anything before the class's first use.
bool has_request_state(const Class* klass) {
    if (!klass->has_literal_defaults || (klass->parent && klass->parent->is_initialized != &always_true)) return true;
    return std::any_of(klass->properties.begin(), klass->properties.end(),
                       [](const Property* property) { return property->is(modifier::is_static); }) ||
           std::any_of(klass->constants.begin(), klass->constants.end(), [](const ClassConstant* constant) {
               return constant->is(modifier::enum_case) || (constant->def && constant->def->value.is_deferred());
           });
}

void prepare_for_objects(Class* klass) {
    const std::span<const Property*> slots = klass->slot_properties;
    klass->has_literal_defaults = std::none_of(
        slots.begin(), slots.end(), [](const Property* property) { return property->has_deferred_default(); });
    if (klass->has_literal_defaults) {
        klass->slot_defaults = make_permanent_array<Value>(slots.size()).data();
        for (const Property* property : slots) klass->slot_defaults[property->slot] = property->default_value;
    } else {
        klass->slot_defaults = allocate_request_slots<Value>(slots.size());
    }
    if (klass->enum_backing_type) klass->cases_by_value = allocate_request_slots<Array*>();
    klass->is_initialized =
        klass->enum_backing_type || has_request_state(klass) ? allocate_request_slots<bool>() : &always_true;

    klass->object_size_class = heap::size_class_for(klass->native_size + sizeof(Object) + slots.size() * sizeof(Value));
    klass->is_instantiable = klass->kind == ClassKind::Class && !klass->is(modifier::is_abstract);
    const ObjectHandlers* handlers = klass->handlers;
    klass->intercepts_properties = klass->magic.set || klass->has_hooks || overloads_of(klass);
    klass->has_plain_objects = !klass->magic.destructor && klass->native_size == 0 &&
                               !(handlers && (handlers->destroy_state || handlers->finalize));
}

} // namespace

void complete_class(Linking& linking) {
    Class* klass = linking.klass;
    find_special_methods(klass);
    prepare_for_objects(klass);
    if (klass->builtin || klass->kind == ClassKind::Trait) return;
    if (!klass->is_interface()) {
        check_builtin_interfaces(linking);
        check_abstract_methods(linking);
    }
    if (klass->kind == ClassKind::Enum) check_enum(linking);
    check_override_attributes(linking);
}

} // namespace zou
