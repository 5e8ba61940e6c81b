#include "ext/mysqli/objects.h"

#include "runtime/conversions.h"

namespace zou::mysqli {

void require_stage(const Object* object, Stage stage, Stage needed) {
    if (stage >= needed) return;
    throw_error("{} object is {}", object->klass->display_name(),
                stage == Stage::Closed ? "already closed" : "not fully initialized");
}

void refuse_property_read(const Object* object, Stage stage) {
    require_stage(object, stage, Stage::Initialized);
    throw_error("Property access is not allowed yet");
}

ArrayRc debug_view(Object* object) {
    return properties_with_accessors(object, [object](const Accessor& accessor) {
        const bool is_shown = !accessor.is_deprecated && (!accessor.is_available || accessor.is_available(object));
        return is_shown ? accessor.get(object) : Owned(Value::undef());
    });
}

Connection& connection_of(Object* link, Stage needed) {
    const Link& state = link->native<Link>();
    require_stage(link, state.stage(), needed);
    return *state.connection;
}

void require_not_empty(std::string_view text, uint32_t procedural_number) {
    if (text.empty()) throw_argument_error(argument(procedural_number), "must not be empty");
}

Owned count_value(uint64_t count) { return count < INT64_MAX ? Owned(count) : String::make(std::to_string(count)); }

ArrayRc error_list(const Error& error) {
    ArrayRc list, entry;
    if (!error) return list;
    entry.set("errno"_s, error.code);
    entry.set("sqlstate"_s, String::make(error.state));
    entry.set("error"_s, String::make(error.message));
    list.append(std::move(entry));
    return list;
}

Rc<Object> object_with(std::initializer_list<std::pair<String*, Owned>> properties) {
    ArrayRc all = ArrayRc::map(properties.size());
    for (const auto& [name, value] : properties) all.set(name, value);
    return to_object(all);
}

// Programs look for this name before they use what only PHP's own driver has.
Value client_info() { return mysql::client_name(); }
int64_t client_version() { return find_fixed_builtin_constant("PHP_VERSION_ID").as_int(); }

} // namespace zou::mysqli
