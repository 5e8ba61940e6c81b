// Which values the settings `session.*` take, and when.
#include "runtime/settings.h"
#include "ext/session/formats.h"
#include "ext/session/session.h"
#include "ext/setting_errors.h"
#include "runtime/base_directories.h"
#include "runtime/conversions.h"
#include "value/numbers.h"

namespace zou::session {

namespace {

template <class... A> bool refuse(fmt::format_string<A...> format, A&&... arguments) {
    raise_for_setting(E_WARNING, format, std::forward<A>(arguments)...);
    return false;
}

bool is_on(std::string_view value) {
    const std::string word = to_lower(value);
    return word == "on" || word == "yes" || word == "true" || std::atoi(word.c_str()) != 0;
}

bool accepts_name(std::string_view name) {
    if (!name.empty() && !parse_numeric_prefix(name).is_numeric() &&
        name.find_first_of(std::string_view("=,;.[ \t\r\n\v\f\0", 12)) == name.npos)
        return true;
    return refuse("session.name \"{}\" must not be numeric, empty, contain null bytes or any of the following "
                  "characters \"=,;.[ \\t\\r\\n\\013\\014\"",
                  std::string(name).c_str());
}

bool accepts_storage(std::string_view name) {
    if (equals_ignoring_case(name, "user"))
        return current->is_choosing_user_storage ||
               refuse("Session save handler \"{}\" cannot be set by ini_set()", name);
    return equals_ignoring_case(name, "files") || refuse("Session save handler \"{}\" cannot be found", name);
}

bool accepts_path(std::string_view path) {
    for (int options = 0; options < 2; ++options) path.remove_prefix(path.find(';') + 1);
    return path.find('\0') == path.npos && (path.empty() || !request.frame || may_use_path(path));
}

bool accepts_number(std::string_view name, std::string_view value) {
    const Value parsed = parse_numeric_prefix(value).number;
    const int64_t number = parsed.is_int()     ? parsed.as_int()
                           : parsed.is_float() ? float_to_int_saturating(parsed.as_float())
                                               : 0;
    const bool is_plain = parse_canonical_int(value).has_value();
    if (name == "sid_length" || name == "sid_bits_per_character") {
        const bool is_length = name == "sid_length";
        if (number != (is_length ? 32 : 4))
            raise_for_setting(E_DEPRECATED, "session.{} INI setting is deprecated", name);
        if (is_length)
            return (is_plain && number >= 22 && number <= 256) ||
                   refuse("session.configuration \"session.sid_length\" must be between 22 and 256");
        return (is_plain && number >= 4 && number <= 6) ||
               refuse("session.configuration \"session.sid_bits_per_character\" must be between 4 and 6");
    }
    if (name == "gc_probability")
        return number >= 0 || refuse("session.gc_probability must be greater than or equal to 0");
    if (name == "gc_divisor") return number > 0 || refuse("session.gc_divisor must be greater than 0");
    if (name == "cookie_lifetime")
        return number >= 0 ? number < INT64_MAX - INT32_MAX : refuse("CookieLifetime cannot be negative");
    return true;
}

bool accepts_setting(std::string_view full_name, std::string_view value) {
    if (full_name.starts_with("session.trans_sid_")) {
        if (value != (full_name.ends_with("tags") ? "a=href,area=href,frame=src,form=" : ""))
            raise_for_setting(E_DEPRECATED, "Usage of {} INI setting is deprecated", full_name);
        return true;
    }
    if (request.frame && current->is_active)
        return refuse("Session ini settings cannot be changed when a session is active{}", current->origin);
    if (const std::optional<std::string> sent = request.frame ? describe_sent_headers() : std::nullopt)
        return refuse("Session ini settings cannot be changed after headers have already been sent{}", *sent);
    const std::string_view name = full_name.substr(full_name.find('.') + 1);
    if (name == "name") return accepts_name(value);
    if (name == "save_handler") return accepts_storage(value);
    if (name == "save_path") return accepts_path(value);
    if (name == "serialize_handler")
        return is_known_format(value) || refuse("Serialization handler \"{}\" cannot be found", value);
    if (name == "use_only_cookies" && !is_on(value))
        raise_for_setting(E_DEPRECATED, "Disabling {} INI setting is deprecated", full_name);
    if (name == "use_trans_sid" && is_on(value))
        raise_for_setting(E_DEPRECATED, "Enabling {} INI setting is deprecated", full_name);
    if (name == "referer_check" && !value.empty())
        raise_for_setting(E_DEPRECATED, "Usage of {} INI setting is deprecated", full_name);
    return accepts_number(name, value);
}

ZOU_BUILTINS("session", .accepts_setting = accepts_setting);

} // namespace

} // namespace zou::session
