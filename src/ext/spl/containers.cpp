#include "ext/spl/containers.h"

#include "ext/standard/object_views.h"
#include "ext/standard/serialization.h"
#include "runtime/conversions.h"

namespace zou::spl {

bool overrides_iteration(const Class* klass) {
    const ProtocolMethods& methods = klass->protocols;
    return methods.rewind->def || methods.valid->def || methods.current->def || methods.key->def || methods.next->def;
}

void add_private(ArrayRc& info, std::string_view owner, std::string_view name, Owned value) {
    info.set(String::make(fmt::format("{0}{1}{0}{2}", '\0', owner, name)), std::move(value));
}

ArrayRc debug_info(Object* object, std::string_view owner,
                   std::initializer_list<std::pair<std::string_view, Value>> fields) {
    ArrayRc info = mangled_properties(object);
    for (const auto& [name, value] : fields) add_private(info, owner, name, value);
    return info;
}

ArrayRc list_of(std::initializer_list<Value> values) { return ArrayRc::list_of(values); }

ArrayRc saved_members(Object* object) { return with_canonical_keys(mangled_properties(object)); }

void restore_members(Object* object, const Array* members) {
    for (const auto [key, value] : *members) {
        const Rc<String> mangled = to_string(key.to_value());
        const PropertyName name(mangled->view());
        Class* owner = name.owner.size() > 1 ? find_class(name.owner) : nullptr;
        write_property(object, String::make(name.name), value, owner ? owner : object->klass.get(), false);
    }
}

bool starts_with_fields(const Array* data, std::initializer_list<Tag> tags) {
    int64_t index = 0;
    for (const Tag tag : tags) {
        const Value field = data->get(index++);
        if (field.is_undef() || (tag != Tag::Undef && field.tag != tag)) return false;
    }
    return true;
}

void throw_ill_typed_data() { throw_as("Exception", "Incomplete or ill-typed serialization data"); }

void SerializedReader::expect(std::string_view bytes) {
    for (const char byte : bytes)
        if (!accept(byte)) fail();
}

Owned SerializedReader::value(Tag tag) {
    Owned value = unserialize_next(text_, at_);
    if (value.is_undef() || (tag != Tag::Undef && value.tag != tag)) fail();
    return value;
}

void SerializedReader::fail() const {
    throw_as("UnexpectedValueException", "Error at offset {} of {} bytes", at_, text_.size());
}

} // namespace zou::spl
