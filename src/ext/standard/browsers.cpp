// What a browser can do, by the file that the setting `browscap` names.
#include "ext/standard/ini_files.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/include_path.h"
#include "runtime/settings.h"

#include <fnmatch.h>

#include <algorithm>

namespace zou {

namespace {

struct Browsers {
    ArrayRc by_pattern;

    Browsers() {
        const std::string path(setting_text("browscap"));
        const Owned sections = parse_ini(read_file(path).value_or(""), path, true, IniMode::Raw);
        if (sections.is_array()) by_pattern = sections.as_array();
    }
};
constexpr RequestLocal<Browsers> browsers;

/// `pattern`, in which only * and ? have a meaning, for fnmatch(3).
bool matches(String* pattern, String* agent) {
    static constexpr ByteSet brackets("[");
    const Rc<String> escaped = escape_bytes(pattern, brackets, [](StringBuilder& out, char) { out += "[[]"; });
    return fnmatch(escaped->data(), agent->data(), FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}

/// Of the patterns that match, the one that spells out the most.
Rc<String> best_pattern(String* agent) {
    Rc<String> best;
    ptrdiff_t most = -1;
    for (const auto [key, section] : *browsers->by_pattern) {
        const Rc<String> pattern = to_string(key.to_value());
        const ptrdiff_t spelled =
            std::count_if(pattern->view().begin(), pattern->view().end(), [](char c) { return c != '*' && c != '?'; });
        if (section.is_array() && spelled > most && matches(pattern, agent)) best = pattern, most = spelled;
    }
    return best ? best : Rc("Default Browser Capability Settings"_s);
}

Rc<String> as_regex(String* pattern) {
    static constexpr ByteSet special("?*.\\()~+");
    const Rc<String> body = escape_bytes(lowercase(pattern), special, [](StringBuilder& out, char c) {
        out += c == '?' ? "." : c == '*' ? ".*" : std::string{'\\', c};
    });
    return String::make(fmt::format("~^{}$~", body->view()));
}

Value with_plain_flags(String* value) {
    const std::string word = to_lower(value->view());
    if (word == "on" || word == "yes" || word == "true") return "1"_s;
    return word == "no" || word == "off" || word == "none" || word == "false" ? String::empty() : value;
}

Owned get_browser(String* agent, bool gives_array) {
    if (setting_text("browscap").empty()) return function_warning("browscap ini directive not set"), false;
    if (const Value* server = agent ? nullptr : global_variables().find("_SERVER"_s);
        server && server->deref().is_array()) {
        const Value sent = server->deref().as_array()->get("HTTP_USER_AGENT"_s);
        if (sent.is_string()) agent = sent.as_string();
    }
    if (!agent) return function_warning("HTTP_USER_AGENT variable is not set, cannot determine user agent name"), false;
    const Array* sections = browsers->by_pattern;
    const Rc<String> pattern = best_pattern(agent);
    Value section = sections->get(pattern);
    if (!section.is_array()) return false;
    ArrayRc fields;
    fields.set("browser_name_regex"_s, as_regex(pattern));
    fields.set("browser_name_pattern"_s, pattern);
    for (uint32_t depth = 0; section.is_array() && depth < sections->size(); ++depth) {
        Value parent;
        for (const auto [key, value] : *section.as_array()) {
            const Rc<String> name = lowercase(to_string(key.to_value()));
            if (name->view() == "parent" && value.is_string()) parent = sections->get(value.as_string());
            if (value.is_string() && !fields->contains(name)) fields.set(name, with_plain_flags(value.as_string()));
        }
        section = parent;
    }
    return gives_array ? Owned(fields) : Owned(to_object(fields));
}

constexpr BuiltinFunction functions[] = {
    function<get_browser>("get_browser(?string $user_agent = null, bool $return_array = false): object|array|false"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
