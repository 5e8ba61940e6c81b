// Writing the serialised form.
#include "ext/standard/object_views.h"
#include "ext/standard/serialization.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/incomplete_class.h"
#include "runtime/lazy_objects.h"
#include "runtime/settings.h"
#include "value/numbers.h"

#include <unordered_map>

namespace zou {

namespace {

/// The numbers by which later values refer to earlier ones.
struct Numbering {
    struct Seen {
        Owned kept;
        int64_t number; ///< Zero if the object was written as null.
    };
    std::unordered_map<const Counted*, Seen> seen;
    int64_t count = 0;
};

/// That of the call whose `Serializable::serialize` is running.
struct Shared {
    Numbering* numbering = nullptr;
};
constexpr RequestLocal<Shared> shared;

class Serializer {
public:
    explicit Serializer(Numbering& numbering) : numbering_(numbering) {}

    StringBuilder out{200};

    void put(Value value) {
        value = decay(value);
        ++numbering_.count;
        if ((value.is_reference() || value.is_object()) && put_back_reference(value)) return;
        value = value.deref();
        switch (value.tag) {
        case Tag::Bool: out += value.as_bool() ? "b:1;" : "b:0;"; break;
        case Tag::Int: return put_number("i:", value.as_int(), ";");
        case Tag::Float: ((out += "d:") += format_float(value.as_float(), settings.serialize_precision)) += ';'; break;
        case Tag::String: return put_text("s:", value.as_string()->view(), "\";");
        case Tag::Array: out += "a:"; return put_entries(Rc(value.as_array()));
        case Tag::Object: return put_object(value.as_object());
        case Tag::Resource: out += "i:0;"; break;
        default: out += "N;";
        }
    }

private:
    ZOU_INLINE void put_number(std::string_view before, int64_t number, std::string_view after) {
        out += before;
        number >= 0 && number < 10 ? void(out += static_cast<char>('0' + number)) : out.append_int(number);
        out += after;
    }
    ZOU_INLINE void put_text(std::string_view before, std::string_view text, std::string_view after) {
        put_number(before, static_cast<int64_t>(text.size()), ":\"");
        (out += text) += after;
    }

    bool put_back_reference(Value value) {
        const Value identity = value.deref().is_object() ? value.deref() : value;
        const auto [entry, is_new] =
            numbering_.seen.try_emplace(identity.as_counted(), Numbering::Seen{identity, numbering_.count});
        if (is_new) return false;
        if (entry->second.number == 0) return out += "N;", true;
        numbering_.count -= value.is_reference();
        put_number(value.is_reference() ? "R:" : "r:", entry->second.number, ";");
        return true;
    }

    void put_entries(const Array* entries) {
        check_stack();
        put_number("", entries->size(), ":{");
        for (const auto [key, value] : *entries) {
            if (key.is_int()) put_number("i:", key.as_int(), ";");
            if (key.is_string()) put_text("s:", key.as_string()->view(), "\";");
            put(value);
        }
        out += '}';
    }

    static Owned call_hook(Object* object, Function* method, Numbering* visible) {
        const Temporarily sharing(shared->numbering, visible);
        return call_method(object, method);
    }

    void put_custom(Object* object) {
        const Owned data = call_hook(object, object->klass->methods.find("serialize"_s), &numbering_);
        if (data.is_null()) {
            numbering_.seen[object].number = 0;
            return static_cast<void>(out += "N;");
        }
        if (!data.is_string()) throw_as("Exception", "{}::serialize() must return a string or NULL", type_name(object));
        put_text("C:", object->klass->name->view(), "\":");
        put_number("", static_cast<int64_t>(data.as_string()->size()), ":{");
        (out += data.as_string()->view()) += '}';
    }

    static ArrayRc serialized_properties(Object* object) {
        const bool stays_lazy = is_uninitialized_lazy(object) && !lazy_options_of(object).initializes_on_serialize;
        return stays_lazy ? properties_as_they_are(object) : exported_properties(object);
    }

    /// The properties that `__sleep` names; nothing if it gives no array.
    static std::optional<ArrayRc> chosen_properties(Object* object, Function* sleep) {
        const auto warn_of_result = [&] {
            function_warning(
                "{}::__sleep() should return an array only containing the names of instance-variables to serialize",
                type_name(object));
        };
        const Owned names = call_hook(object, sleep, nullptr);
        if (!names.is_array()) return warn_of_result(), std::nullopt;
        const ArrayRc all = serialized_properties(object);
        ArrayRc chosen;
        for (const auto entry : *names.as_array()) {
            if (!entry.value.deref().is_string()) warn_of_result();
            const Rc<String> name = to_string(entry.value);
            Rc<String> key = name;
            for (const std::string_view owner : {object->klass->name->view(), std::string_view("*")}) {
                if (!all->contains(Key::verbatim(key)))
                    key = String::make(fmt::format("{0}{1}{0}{2}", '\0', owner, name->view()));
            }
            const Value value = all->find(Key::verbatim(key));
            const Property* declared = object->klass->properties.find(name);
            if (chosen->contains(Key::verbatim(key))) {
                function_warning("\"{}\" is returned from __sleep() multiple times", name->view());
            } else if (!value.is_undef()) {
                chosen.set(Key::verbatim(key),
                           value.is_reference() && value.as_counted()->refcount == 1 ? value.deref() : value);
            } else if (!declared || !declared->type.is_present() ||
                       declared->is(modifier::is_static | modifier::is_virtual)) {
                function_warning("\"{}\" returned as member variable from __sleep() but does not exist", name->view());
            }
        }
        return chosen;
    }

    void put_object(Object* object) {
        Class* klass = object->klass;
        if (is_enum_case(object)) {
            return put_text("E:", fmt::format("{}:{}", klass->name->view(), enum_case_name(object)->view()), "\";");
        }
        if (klass->is(modifier::not_serializable | modifier::anonymous)) {
            throw_as("Exception", "Serialization of '{}' is not allowed", type_name(object));
        }
        std::optional<ArrayRc> entries;
        Rc<String> name = klass->name;
        if (Function* method = klass->methods.find("__serialize"_s)) {
            const Owned data = call_hook(object, method, nullptr);
            if (!data.is_array()) throw_type_error("{}::__serialize() must return an array", type_name(object));
            entries = data.as_array();
        } else if (klass->is_a(builtin_class<"Serializable">())) {
            return put_custom(object);
        } else if (Function* sleep = klass->methods.find("__sleep"_s)) {
            entries = chosen_properties(object, sleep);
        } else {
            entries = serialized_properties(object);
            const Value original = (*entries)->get(incomplete_class_property());
            if (original.is_string() && is_incomplete(object)) {
                name = original.as_string();
                entries->remove(incomplete_class_property());
            }
        }
        if (!entries) return static_cast<void>(out += "N;");
        put_text("O:", name->view(), "\":");
        put_entries(*entries);
    }

    Numbering& numbering_;
};

constexpr BuiltinFunction functions[] = {
    function<serialize_value>("serialize(mixed $value): string"),
    function<unserialize_value>("unserialize(string $data, array $options = []): mixed"),
};
constexpr BuiltinClass classes[] = {
    BuiltinClass("final class __PHP_Incomplete_Class").with(modifier::allows_dynamic_properties),
};
ZOU_BUILTINS("standard", .functions = functions, .classes = classes);

} // namespace

void serialize_together(FunctionRef<void()> write) {
    Numbering own;
    const Temporarily sharing(shared->numbering, shared->numbering ? shared->numbering : &own);
    write();
}

Rc<String> serialize_value(Value value) {
    Numbering own;
    Serializer serializer(shared->numbering ? *shared->numbering : own);
    serializer.put(value);
    return serializer.out.finish();
}

} // namespace zou
