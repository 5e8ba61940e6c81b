#include "ext/session/formats.h"

#include "ext/standard/serialization.h"
#include "runtime/settings.h"

namespace zou::session {

namespace {

/// "name|value" for each variable; "length name value"; or the serialised array.
enum class Format : uint8_t { Unknown, Text, Binary, Array };

Format format_named(std::string_view name) {
    if (equals_ignoring_case(name, "php")) return Format::Text;
    if (equals_ignoring_case(name, "php_binary")) return Format::Binary;
    return equals_ignoring_case(name, "php_serialize") ? Format::Array : Format::Unknown;
}

Format chosen_format() { return format_named(setting_text("session.serialize_handler")); }

constexpr size_t longest_binary_name = 127;

/// Null if the data ends too soon.
Rc<String> read_name(std::string_view data, size_t& at, Format format) {
    const size_t start = at + (format == Format::Binary);
    const size_t end = format == Format::Binary ? start + (data[at] & longest_binary_name) : data.find('|', at);
    if (end >= data.size()) return nullptr;
    at = end + (format == Format::Text);
    return String::make(data.substr(start, end - start));
}

} // namespace

bool is_known_format(std::string_view name) { return format_named(name) != Format::Unknown; }

Rc<String> encode(ArrayRc variables) {
    const Format format = chosen_format();
    if (format == Format::Array) return serialize_value(variables);
    StringBuilder data;
    bool has_failed = false;
    serialize_together([&] {
        for (const auto [key, value] : *variables) {
            if (key.is_int()) {
                function_warning("Skipping numeric key {}", key.as_int());
                continue;
            }
            const std::string_view name = key.as_string()->view();
            if (format == Format::Binary && name.size() > longest_binary_name) continue;
            if ((has_failed = format == Format::Text && name.find('|') != name.npos))
                return function_warning("Failed to write session data. Data contains invalid key \"{}\"", name);
            if (format == Format::Binary) data += static_cast<char>(name.size());
            data += name;
            if (format == Format::Text) data += '|';
            data += serialize_value(value)->view();
        }
    });
    return has_failed || data.size() == 0 ? nullptr : data.finish();
}

bool decode(std::string_view data, Value& variables) {
    const Format format = chosen_format();
    size_t at = 0;
    if (format == Format::Array) {
        const Owned all = data.empty() ? Owned() : unserialize_next(data, at);
        replace(variables, all.is_null_or_undef() ? Owned(ArrayRc()) : Owned(all.deref()));
        return !all.is_undef();
    }
    bool is_whole = true;
    ArrayRc decoded;
    unserialize_together([&] {
        while (is_whole && at < data.size()) {
            const Rc<String> name = read_name(data, at, format);
            Owned value = name ? unserialize_next_variable(data, at) : Owned(Value::undef());
            if ((is_whole = !value.is_undef())) decoded.set(Key::verbatim(name), std::move(value));
        }
    });
    for (const auto [name, value] : *decoded) {
        if (variables.is_array()) ArrayRc::in(variables).set(name, decay(value));
    }
    return is_whole;
}

} // namespace zou::session
