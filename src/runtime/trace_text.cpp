// Backtraces as text. The trace of an exception is a property, which scripts can fill with anything.
#include "runtime/conversions.h"
#include "runtime/errors.h"
#include "runtime/exceptions.h"
#include "runtime/settings.h"
#include "value/numbers.h"

namespace zou {

namespace {

std::string abbreviate_string(std::string_view text) {
    constexpr std::string_view controls = "\n\r\t\f\v\\\033", letters = "nrtfv\\e";
    const auto most = static_cast<size_t>(setting_number("zend.exception_string_param_max_len"));
    std::string quoted = "'";
    for (const char c : text.substr(0, most)) {
        if (const size_t control = controls.find(c); control != std::string_view::npos) {
            quoted += {'\\', letters[control]};
        } else if (c < ' ' || c > '~') {
            quoted += fmt::format("\\x{:02X}", static_cast<unsigned char>(c));
        } else {
            quoted += c;
        }
    }
    return quoted + (text.size() > most ? "...'" : "'");
}

std::string abbreviate(Value value) {
    if (std::string text = abbreviate_scalar(value); !text.empty()) return text;
    if (value.is_resource()) return fmt::format("Resource id #{}", value.as_resource()->id);
    return value.is_object() ? fmt::format("Object({})", type_name(value)) : "Array";
}

void append_position(std::string& text, const Array* frame) {
    const Value file = frame->get("file"_s), line = frame->get("line"_s);
    if (file.is_undef()) {
        text += "[internal function]: ";
    } else if (!file.is_string()) {
        warning("File name is not a string");
        text += "[unknown file]: ";
    } else {
        if (!line.is_undef() && !line.is_int()) warning("Line is not an int");
        text += fmt::format("{}({}): ", file.as_string()->view(), line.is_int() ? line.as_int() : 0);
    }
}

void append_call(std::string& text, const Array* frame) {
    for (String* key : {"class"_s, "type"_s, "function"_s}) {
        const Value part = frame->get(key);
        if (part.is_undef()) continue;
        if (!part.is_string()) warning("Value for {} is not a string", key->view());
        text += part.is_string() ? part.as_string()->data() : "[unknown]";
    }
    text += '(';
    const Value arguments = frame->get("args"_s);
    if (arguments.is_array()) {
        const char* separator = "";
        for (const auto [name, argument] : *arguments.as_array()) {
            text += std::exchange(separator, ", ");
            if (name.is_string()) text.append(name.as_string()->view()).append(": ");
            text += abbreviate(argument.deref());
        }
    } else if (!arguments.is_undef()) {
        warning("args element is not an array");
    }
    text += ")\n";
}

} // namespace

std::string abbreviate_scalar(Value value) {
    switch (value.tag) {
    case Tag::Undef:
    case Tag::Null: return "NULL";
    case Tag::Bool: return value.as_bool() ? "true" : "false";
    case Tag::Int: return std::to_string(value.as_int());
    case Tag::Float: {
        const std::string text = format_float(value.as_float(), settings.precision);
        return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
    }
    case Tag::String: return abbreviate_string(value.as_string()->view());
    default:
        if (!value.is_object() || value.as_object()->klass->kind != ClassKind::Enum) return {};
        return fmt::format("{}::{}", type_name(value), value.as_object()->slots()[0].as_string()->view());
    }
}

std::string trace_to_text(const Array* trace, bool ends_with_main) {
    std::string text;
    size_t number = 0;
    for (const auto [key, frame] : *trace) {
        if (!frame.deref().is_array()) {
            warning("Expected array for frame {}", key.as_int());
            continue;
        }
        text += fmt::format("#{} ", number++);
        append_position(text, frame.deref().as_array());
        append_call(text, frame.deref().as_array());
    }
    return ends_with_main ? text + fmt::format("#{} {{main}}", number) : text;
}

} // namespace zou
