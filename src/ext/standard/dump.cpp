#include "ext/standard/dump.h"

#include "base/scope_exit.h"
#include "ext/standard/object_views.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/lazy_objects.h"
#include "runtime/output.h"
#include "runtime/settings.h"
#include "runtime/visiting.h"
#include "value/numbers.h"

#include <algorithm>
#include <vector>

namespace zou {

namespace {

/// Writes as it goes, since `__debugInfo` may print too.
class Dumper {
public:
    explicit Dumper(bool shows_counts) : shows_counts_(shows_counts) {}

    void dump(Value value, int indent) {
        if (value.is_reference() && shows_counts_) {
            line(indent, "reference refcount({}) {{", value.as_counted()->refcount);
            dump(value.deref(), indent + 2);
            return line(indent, "}}");
        }
        const char* mark = decay(value).is_reference() ? "&" : "";
        value = value.deref();
        switch (value.tag) {
        case Tag::Bool: return line(indent, "{}bool({})", mark, value.as_bool());
        case Tag::Int: return line(indent, "{}int({})", mark, value.as_int());
        case Tag::Float:
            return line(indent, "{}float({})", mark, format_float(value.as_float(), settings.serialize_precision));
        case Tag::String:
            return line(indent, "{}string({}) \"{}\"{}", mark, value.as_string()->size(), value.as_string()->view(),
                        count_of(value));
        case Tag::Array: return dump_array(value.as_array(), mark, indent);
        case Tag::Object: return dump_object(value.as_object(), mark, indent);
        case Tag::Resource: {
            const ResourceData* data = value.as_resource()->data;
            return line(indent, "{}resource({}) of type ({}){}", mark, value.as_resource()->id,
                        data ? data->type_name() : "Unknown", count_of(value));
        }
        default: return line(indent, "{}NULL", mark);
        }
    }

private:
    static void write_line(int indent, fmt::string_view format, fmt::format_args arguments) {
        std::string text(indent, ' ');
        write_output((text += fmt::vformat(format, arguments)) += '\n');
    }
    template <class... A> static void line(int indent, fmt::format_string<A...> format, A&&... arguments) {
        write_line(indent, format, fmt::make_format_args(arguments...));
    }

    std::string count_of(Value value) const {
        if (!shows_counts_) return "";
        // PHP counts its literal arrays, but for the empty one.
        if (value.is_array() && value.as_counted()->is_permanent() && !value.as_array()->is_empty())
            return " refcount(2)";
        return value.as_counted()->is_permanent() ? " interned"
                                                  : fmt::format(" refcount({})", value.as_counted()->refcount);
    }

    void dump_array(Array* array, const char* mark, int indent) {
        const std::string count = count_of(array);
        const Visit visit(array);
        if (visit.is_repeated()) return line(indent, "*RECURSION*");
        const bool is_packed = shows_counts_ && array->is_list() && !array->is_empty();
        line(indent, "{}array({}){}{}{}{{", mark, array->size(), is_packed ? " packed" : "", count,
             count.ends_with(')') ? "" : " ");
        for (const auto [key, value] : *array) {
            if (key.is_int()) line(indent + 2, "[{}]=>", key.as_int());
            if (key.is_string()) line(indent + 2, "[\"{}\"]=>", key.as_string()->view());
            dump(value, indent + 2);
        }
        line(indent, "}}");
    }

    static void write_label(std::string_view name, std::string_view owner, int indent) {
        if (owner.empty()) return line(indent, "[\"{}\"]=>", name);
        if (owner == "*") return line(indent, "[\"{}\":protected]=>", name);
        line(indent, "[\"{}\":\"{}\":private]=>", name, owner);
    }

    void dump_properties(const Array* properties, int indent) {
        for (const auto [key, value] : *properties) {
            if (key.is_int()) {
                line(indent, "[{}]=>", key.as_int());
            } else {
                const PropertyName property(key.as_string()->view());
                write_label(property.name, property.owner, indent);
            }
            dump(value, indent);
        }
    }

    /// Unlike any view, the slots show typed properties that have no value.
    void dump_slots(Object* object, int indent) {
        for (const Property* property : object->klass->slot_properties) {
            const Value value = property ? slot_content(object, *property) : Value::undef();
            if (value.is_undef() && (!property || !property->type.is_present())) continue;
            const char* owner = property->is(modifier::is_private) ? property->owner->name->data() : "*";
            write_label(property->name->view(), property->is(modifier::is_public) ? "" : owner, indent);
            if (value.is_undef()) line(indent, "uninitialized({})", property->type.to_string(false));
            if (!value.is_undef()) dump(value, indent);
        }
        if (const Rc<Array> dynamic = object->dynamic_properties) dump_properties(dynamic, indent);
    }

    void dump_object(Object* object, const char* mark, int indent) {
        const std::string_view name = object->klass->name->data();
        if (is_enum_case(object) && !shows_counts_)
            return line(indent, "{}enum({}::{})", mark, name, enum_case_name(object)->view());
        const std::string count = count_of(object);
        const Visit visit(object);
        if (visit.is_repeated()) return line(indent, "*RECURSION*");
        const std::optional<ArrayRc> view = debug_view(object);
        const uint32_t size = view ? (*view)->size() : properties_as_they_are(object)->size();
        const char* laziness = !is_lazy(object)                       ? ""
                               : object->has_flag(Object::lazy_proxy) ? "lazy proxy "
                                                                      : "lazy ghost ";
        line(indent, "{}{}object({})#{} ({}){}{{", mark, laziness, name, object->id, size, shows_counts_ ? count : " ");
        if (view) dump_properties(*view, indent + 2);
        if (!view) dump_slots(object, indent + 2);
        line(indent, "}}");
    }

    bool shows_counts_;
};

template <bool shows_counts> void dump_all(Value first, Arguments others) {
    Dumper dumper(shows_counts);
    dumper.dump(first, 0);
    for (const Value value : others) dumper.dump(value, 0);
}

void print_entries(StringBuilder& out, const Array* entries, bool are_properties, int indent) {
    out.append_repeated(' ', indent);
    out += "(\n";
    for (const auto [key, value] : *entries) {
        out.append_repeated(' ', indent + 4);
        out += '[';
        if (are_properties && key.is_string()) {
            const PropertyName property(key.as_string()->view());
            out += property.name;
            if (property.owner == "*") out += ":protected";
            if (property.owner != "*" && !property.owner.empty()) ((out += ':') += property.owner) += ":private";
        } else {
            out += to_string(key.to_value())->view();
        }
        print_readably(out += "] => ", value, indent + 8);
        out += '\n';
    }
    out.append_repeated(' ', indent);
    out += ")\n";
}

void export_string(StringBuilder& out, std::string_view text) {
    out += '\'';
    for (const char byte : text) {
        if (byte == '\'' || byte == '\\') out += '\\';
        if (byte == '\0') out += "' . \"\\0\" . '";
        if (byte != '\0') out += byte;
    }
    out += '\'';
}

void export_entries(StringBuilder& out, const Array* entries, bool are_properties, int depth) {
    for (const auto [key, value] : *entries) {
        out.append_repeated(' ', 2 * depth + 2 + are_properties);
        if (key.is_int()) {
            out.append_int(key.as_int());
        } else {
            export_string(out, are_properties ? PropertyName(key.as_string()->view()).name : key.as_string()->view());
        }
        export_value(out += " => ", value, depth + 1);
        out += ",\n";
    }
    out.append_repeated(' ', 2 * depth);
}

/// The mark of a visit may be that of a `var_dump` whose `__debugInfo` exports the object.
struct Exporting {
    std::vector<Counted*> containers;
};
constexpr RequestLocal<Exporting> exporting;

void export_container(StringBuilder& out, Value value, int depth) {
    const Visit visit(value.as_counted());
    std::vector<Counted*>& open = exporting->containers;
    const bool is_circular =
        visit.is_repeated() && std::find(open.begin(), open.end(), value.as_counted()) != open.end();
    open.push_back(value.as_counted());
    const ScopeExit done([&open] { open.pop_back(); });
    if (is_circular) {
        warning("var_export does not handle circular references");
        return static_cast<void>(out += "NULL");
    }
    if (depth > 0) (out += '\n').append_repeated(' ', 2 * depth);
    if (value.is_array()) {
        export_entries(out += "array (\n", value.as_array(), false, depth);
        return static_cast<void>(out += ')');
    }
    Object* object = value.as_object();
    const bool is_plain = object->klass == builtin_class<"stdClass">();
    if (!is_plain) ((out += '\\') += object->klass->name->view()) += "::";
    if (is_enum_case(object)) return static_cast<void>(out += enum_case_name(object)->view());
    out += is_plain ? "(object) array(\n" : "__set_state(array(\n";
    export_entries(out, object->klass->has_hooks ? properties_through_hooks(object) : exported_properties(object), true,
                   depth);
    out += is_plain ? ")" : "))";
}

Owned print_r(Value value, bool returns) {
    StringBuilder out;
    print_readably(out, value);
    if (returns) return out.finish();
    write_output(out.view());
    return true;
}

Rc<String> var_export(Value value, bool returns) {
    StringBuilder out;
    export_value(out, value);
    if (returns) return out.finish();
    write_output(out.view());
    return nullptr;
}

constexpr BuiltinFunction functions[] = {
    function<dump_all<false>>("var_dump(mixed $value, mixed ...$values): void"),
    function<dump_all<true>>("debug_zval_dump(mixed $value, mixed ...$values): void"),
    function<print_r>("print_r(mixed $value, bool $return = false): string|true"),
    function<var_export>("var_export(mixed $value, bool $return = false): ?string"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

void print_readably(StringBuilder& out, Value value, int indent) {
    value = value.deref();
    if (!value.is_array() && !value.is_object()) return static_cast<void>(out += to_string(value)->view());
    Object* object = value.is_object() ? value.as_object() : nullptr;
    if (!object) {
        out += "Array";
    } else if (!is_enum_case(object)) {
        (out += object->klass->name->data()) += " Object";
    } else {
        (out += object->klass->name->view()) += " Enum";
        if (const Value backing = enum_case_value(object); !backing.is_undef()) (out += ':') += type_name(backing);
    }
    out += '\n';
    const Visit visit(value.as_counted());
    if (visit.is_repeated()) return static_cast<void>(out += " *RECURSION*");
    if (!object) return print_entries(out, value.as_array(), false, indent);
    const std::optional<ArrayRc> view = debug_view(object);
    print_entries(out, view ? *view : properties_as_they_are(object), true, indent);
}

void export_value(StringBuilder& out, Value value, int depth) {
    value = value.deref();
    switch (value.tag) {
    case Tag::Bool: out += value_name(value); break;
    case Tag::Int:
        if (value.as_int() == INT64_MIN) out += "-9223372036854775807-1";
        if (value.as_int() != INT64_MIN) out.append_int(value.as_int());
        break;
    case Tag::Float: {
        const std::string text = format_float(value.as_float(), settings.serialize_precision);
        (out += text) += text.find_first_of(".N") == text.npos ? ".0" : "";
        break;
    }
    case Tag::String: return export_string(out, value.as_string()->view());
    case Tag::Array:
    case Tag::Object: return export_container(out, value, depth);
    default: out += "NULL";
    }
}

} // namespace zou
