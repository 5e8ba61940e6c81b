#include "runtime/settings.h"

#include "base/ascii.h"
#include "runtime/base_directories.h"
#include "runtime/builtin_errors.h"
#include "runtime/builtin_registry.h"
#include "runtime/disabled_functions.h"
#include "runtime/frame.h"
#include "runtime/lifecycle.h"
#include "runtime/output.h"
#include "runtime/setting_overrides.h"
#include "runtime/setting_strings.h"
#include "value/array.h"

#include <algorithm>
#include <bitset>
#include <charconv>
#include <map>
#include <vector>

namespace zou {

constinit CachedSettings settings;

namespace {

using Text = std::optional<std::string_view>;

/// Who may change a setting, in PHP's INI_* bits.
enum Access { Script = 1, Directory = 2, System = 4, Files = Directory | System, Anyone = Script | Files };

struct Setting {
    std::string_view name;
    Text default_value;
    Access access;
    std::string_view extension;
};

constexpr Text text_or_none(const char* text) { return text ? Text(text) : Text(); }

constexpr Setting all_settings[] = {
#define SETTING(name, default_value, access, extension) {name, text_or_none(default_value), access, extension},
#include "runtime/settings.def"
#undef SETTING
};
static_assert(std::is_sorted(std::begin(all_settings), std::end(all_settings),
                             [](const Setting& a, const Setting& b) { return a.name < b.name; }));

using Values = std::map<std::string, std::string, std::less<>>;

Values& configured_values() {
    static auto* values = new Values;
    return *values;
}

constexpr size_t setting_count = std::size(all_settings);
size_t number_of(const Setting& setting) { return &setting - all_settings; }

/// By the setting's number: its entry in `configured_values`, or null.
constinit const std::string* configured_texts[setting_count] = {};

/// By the setting's number: what requests start with, once a script has asked for it.
constinit String* initial_strings[setting_count] = {};

consteval size_t number_for(std::string_view name) {
    size_t number = 0;
    while (all_settings[number].name != name) ++number;
    return number;
}

/// What the running request has changed, by the setting's number; null if nothing.
using Changes = std::array<Rc<String>, setting_count>;
constinit Changes* changed_values = nullptr;

constinit std::bitset<setting_count> locked_for_process, locked;

int access_to(const Setting& setting) { return locked[number_of(setting)] ? System : setting.access; }

constexpr size_t place_of(std::string_view name) {
    return name.empty() ? 0
                        : name.size() * 47 + name[0] * size_t{131} + name[name.size() / 2] * size_t{7} +
                              name.back() * size_t{29};
}

/// Open-addressed. An entry is a setting's number plus one.
constexpr auto settings_index = [] {
    std::array<uint16_t, std::bit_ceil(4 * setting_count)> index{};
    for (size_t number = 0; number < setting_count; ++number) {
        size_t place = place_of(all_settings[number].name);
        while (index[place % index.size()]) ++place;
        index[place % index.size()] = static_cast<uint16_t>(number + 1);
    }
    return index;
}();

const Setting* find_declared(std::string_view name) {
    for (size_t place = place_of(name); const size_t entry = settings_index[place % settings_index.size()]; ++place)
        if (all_settings[entry - 1].name == name) return &all_settings[entry - 1];
    return nullptr;
}

/// A name that is a literal is remembered by its address.
const Setting* find_declared(const String* name) {
    struct Line {
        const String* literal;
        const Setting* setting;
    };
    if (!name->is_permanent()) return find_declared(name->view());
    static constinit Line lines[32]{};
    Line& line = lines[name->hash() % std::size(lines)];
    if (line.literal != name) line = {name, find_declared(name->view())};
    return line.setting;
}

ZOU_INLINE Text initial_value_of(const Setting& setting) {
    const std::string* configured = configured_texts[number_of(setting)];
    return configured ? Text(*configured) : setting.default_value;
}

ZOU_INLINE Text value_of(const Setting& setting) {
    const bool is_changed = changed_values && (*changed_values)[number_of(setting)];
    return is_changed ? Text((*changed_values)[number_of(setting)]->view()) : initial_value_of(setting);
}

String* string_of(const Setting& setting) {
    if (changed_values && (*changed_values)[number_of(setting)]) return (*changed_values)[number_of(setting)];
    String*& initial = initial_strings[number_of(setting)];
    return initial ? initial : initial = intern(initial_value_of(setting).value_or(""));
}

ZOU_INLINE SettingState state_of(const Setting& setting) {
    return {setting.name, setting.extension, value_of(setting), initial_value_of(setting), access_to(setting)};
}

int64_t leading_int(std::string_view text) {
    if (text.empty() || text[0] > '9') return 0;
    return text.size() == 1 && is_digit(text[0]) ? text[0] - '0' : std::strtoll(std::string(text).c_str(), nullptr, 10);
}

size_t as_memory_limit(int64_t bytes) { return bytes < 0 ? SIZE_MAX / 2 : static_cast<size_t>(bytes); }

/// Passes the current value of a setting on to where it is used.
void propagate(const Setting& setting) {
    ++settings.generation;
    const auto number = [&] { return leading_int(setting_text(setting.name)); };
    switch (number_of(setting)) {
    case number_for("precision"): settings.precision = static_cast<int>(number()); break;
    case number_for("serialize_precision"): settings.serialize_precision = static_cast<int>(number()); break;
    case number_for("zend.assertions"): settings.assertions = static_cast<int>(setting_number(setting.name)); break;
    case number_for("zend.exception_ignore_args"): settings.exception_ignore_args = setting_flag(setting.name); break;
    case number_for("memory_limit"): heap::set_limit(as_memory_limit(setting_number(setting.name))); break;
    case number_for("error_reporting"): request.error_reporting = value_of(setting) ? number() : int64_t{E_ALL}; break;
    default: break;
    }
}

bool accepts_memory_limit(std::string_view value) {
    std::string problem;
    const size_t limit = as_memory_limit(parse_quantity(value, problem));
    if (!problem.empty()) warning("Invalid \"memory_limit\" setting. {}", problem);
    constexpr size_t least_limit = size_t{2} << 20;
    if (limit >= heap::reserved_bytes() || (limit >= least_limit && limit >= heap::used_bytes())) return true;
    warning("Failed to set memory limit to {} bytes (Current memory usage is {} bytes)", limit, heap::reserved_bytes());
    return false;
}

std::string_view within_max_memory_limit(std::string_view value) {
    std::string ignored;
    const int64_t wanted = parse_quantity(value, ignored), most = setting_number("max_memory_limit");
    if (as_memory_limit(wanted) <= as_memory_limit(most)) return value;
    if (wanted != -1)
        warning("Failed to set memory_limit to {} bytes. Setting to max_memory_limit instead (currently: {} bytes)",
                wanted, most);
    return setting_text("max_memory_limit");
}

bool is_on(std::string_view text) {
    if (text.size() <= 1) return leading_int(text) != 0;
    return equals_ignoring_case(text, "on") || equals_ignoring_case(text, "yes") ||
           equals_ignoring_case(text, "true") || leading_int(text) != 0;
}

/// The settings of `assert` are deprecated, unless they are given their defaults.
bool is_deprecated_value(std::string_view name, std::string_view value) {
    if (!name.starts_with("assert.")) return false;
    const Text usual = find_declared(name)->default_value;
    return usual ? is_on(value) != is_on(*usual) : !value.empty();
}

bool extension_accepts(const Setting& setting, std::string_view value) {
    static constinit bool (*judges[setting_count])(std::string_view, std::string_view) = {};
    auto& judge = judges[number_of(setting)];
    if (!judge) {
        judge = [](std::string_view, std::string_view) { return true; };
        for (const BuiltinTables& tables : builtin_tables())
            if (tables.accepts_setting && tables.extension == setting.extension) judge = tables.accepts_setting;
    }
    return judge(setting.name, value);
}

bool accepts_assertions(int64_t mode) {
    if (mode == settings.assertions || (mode >= 0 && settings.assertions >= 0)) return true;
    return warning("zend.assertions may be completely enabled or disabled only in php.ini"), false;
}

bool accepts_stack_size(std::string_view value) {
    std::string problem;
    parse_quantity(value, problem);
    if (!problem.empty()) warning("Invalid \"fiber.stack_size\" setting. {}", problem);
    return leading_int(value) >= 0 || (warning("fiber.stack_size must be a positive number"), false);
}

bool accepts(const Setting& setting, std::string_view value) {
    if (is_deprecated_value(setting.name, value) &&
        !(request.frame && request.frame->function->name == "assert_options"_s)) {
        function_deprecated("{} INI setting is deprecated", setting.name);
    }
    switch (number_of(setting)) {
    case number_for("report_memleaks"):
        if (!is_on(value)) function_deprecated("Directive 'report_memleaks' is deprecated");
        return true;
    case number_for("precision"):
    case number_for("serialize_precision"): return leading_int(value) >= -1;
    case number_for("zend.exception_string_param_max_len"):
        return leading_int(value) >= 0 && leading_int(value) <= 1'000'000;
    case number_for("include_path"):
    case number_for("arg_separator.output"): return !value.empty();
    case number_for("open_basedir"): return is_tighter_base(value);
    case number_for("error_log"): return value.empty() || value == "syslog" || may_use_path(value);
    case number_for("memory_limit"): return accepts_memory_limit(value);
    case number_for("zend.assertions"): return accepts_assertions(leading_int(value));
    case number_for("fiber.stack_size"): return accepts_stack_size(value);
    default: return true;
    }
}

void undo_changes() {
    const Changes* changed = std::exchange(changed_values, nullptr);
    for (const Setting& setting : all_settings)
        if ((*changed)[number_of(setting)]) propagate(setting);
    delete changed;
}

void put(const Setting& setting, Rc<String> value) {
    const size_t number = number_of(setting);
    if (number == number_for("memory_limit")) value = String::make(within_max_memory_limit(value->view()));
    if (!changed_values) {
        changed_values = new Changes;
        at_request_end(undo_changes);
    }
    (*changed_values)[number] = std::move(value);
    propagate(setting);
    if (number == number_for("max_execution_time")) restart_time_limit(setting_number(setting.name));
}

bool change(const Setting& setting, Rc<String> value, int access = Script) {
    if (!(access_to(setting) & access) || !accepts(setting, value->view()) ||
        !extension_accepts(setting, value->view()))
        return false;
    put(setting, std::move(value));
    return true;
}

} // namespace

std::optional<SettingState> find_setting(std::string_view name) {
    const Setting* setting = find_declared(name);
    return setting ? std::optional(state_of(*setting)) : std::nullopt;
}

void for_each_setting(FunctionRef<void(const SettingState&)> visit) {
    for (const Setting& setting : all_settings) visit(state_of(setting));
}

std::optional<std::string_view> configured_value(std::string_view name) {
    const auto found = configured_values().find(name);
    return found == configured_values().end() ? Text() : found->second;
}

std::string_view setting_text(std::string_view name) {
    const Setting* setting = find_declared(name);
    return setting ? value_of(*setting).value_or("") : "";
}

bool setting_flag(std::string_view name) { return is_on(setting_text(name)); }

int64_t setting_number(std::string_view name) {
    const std::string_view text = setting_text(name);
    if (const std::optional<int64_t> plain = parse_canonical_int(text)) return *plain;
    std::string ignored;
    return parse_quantity(text, ignored);
}

void configure_setting(std::string_view name, std::string_view value) {
    const std::string& text = configured_values()[std::string(name)] = value;
    const Setting* setting = find_declared(name);
    if (!setting) return;
    configured_texts[number_of(*setting)] = &text;
    initial_strings[number_of(*setting)] = nullptr;
    propagate(*setting);
}

bool change_setting(std::string_view name, std::string_view value) {
    const Setting* setting = find_declared(name);
    return setting && change(*setting, String::make(value));
}

bool override_setting(std::string_view name, std::string_view value, Authority authority) {
    const Setting* setting = find_declared(name);
    if (!setting) return false;
    if (authority != Authority::Administrator)
        return change(*setting, String::make(value), authority == Authority::Pool ? Script | Directory : Directory);
    if (!extension_accepts(*setting, value)) return false;
    put(*setting, String::make(value));
    locked.set(number_of(*setting));
    return true;
}

void lock_setting(std::string_view name) {
    if (const Setting* setting = find_declared(name)) locked_for_process.set(number_of(*setting));
}

String* setting_string(String* name) {
    const Setting* setting = find_declared(name);
    return setting ? string_of(*setting) : nullptr;
}

Rc<String> exchange_setting(String* name, String* value) {
    const Setting* setting = find_declared(name);
    if (!setting) return nullptr;
    Rc<String> former = string_of(*setting);
    return change(*setting, value) ? std::move(former) : nullptr;
}

void restore_setting(std::string_view name) {
    const Setting* setting = changed_values && name != "open_basedir" ? find_declared(name) : nullptr;
    if (setting && (access_to(*setting) & Script) && std::exchange((*changed_values)[number_of(*setting)], nullptr))
        propagate(*setting);
}

void report_deprecated_settings() {
    for (const std::string_view name :
         {"assert.active", "assert.bail", "assert.warning", "assert.callback", "assert.exception"}) {
        const Text value = configured_value(name);
        if (value && is_deprecated_value(name, *value)) deprecated("PHP Startup: {} INI setting is deprecated", name);
    }
    std::erase_if(configured_values(), [](const auto& entry) {
        const Setting* setting = find_declared(entry.first);
        if (!setting || extension_accepts(*setting, entry.second)) return false;
        configured_texts[number_of(*setting)] = nullptr;
        initial_strings[number_of(*setting)] = nullptr;
        return true;
    });
    if (configured_value("max_memory_limit")) {
        const std::string_view limit = configured_value("memory_limit").value_or(setting_text("max_memory_limit"));
        configure_setting("memory_limit", std::string(within_max_memory_limit(limit)));
    }
    if (!setting_flag("report_memleaks")) deprecated("PHP Startup: Directive 'report_memleaks' is deprecated");
    for (const std::string_view name : {"exit", "die"})
        if (is_listed_as_disabled(name)) warning("Cannot disable function {}()", name);
    if (setting_flag("allow_url_include")) deprecated("Directive 'allow_url_include' is deprecated");
    forget_output_start();
}

void apply_settings() {
    locked = locked_for_process;
    propagate(all_settings[number_for("memory_limit")]);
    propagate(all_settings[number_for("error_reporting")]);
}

int64_t parse_quantity(std::string_view text, std::string& problem) {
    std::string_view rest = text;
    while (!rest.empty() && is_space(rest.front())) rest.remove_prefix(1);
    while (!rest.empty() && is_space(rest.back())) rest.remove_suffix(1);
    if (rest.empty()) return 0;
    const auto give_up = [&](std::string reason) {
        problem = std::move(reason) + ", interpreting as \"0\" for backwards compatibility";
        return 0;
    };
    const bool is_negative = rest[0] == '-';
    if (is_negative || rest[0] == '+') rest.remove_prefix(1);
    if (rest.empty() || !is_digit(rest[0])) {
        return give_up(fmt::format("Invalid quantity \"{}\": no valid leading digits", text));
    }

    constexpr std::string_view multipliers = "kmg";
    int base = rest[0] == '0' ? 8 : 10;
    if (base == 8 && rest.size() > 1 && !is_digit(rest[1]) && multipliers.find(to_lower(rest[1])) == text.npos) {
        const char letter = to_lower(rest[1]);
        if (letter != 'x' && letter != 'o' && letter != 'b')
            return give_up(fmt::format("Invalid prefix \"0{}\"", rest[1]));
        base = letter == 'x' ? 16 : letter == 'o' ? 8 : 2;
        rest.remove_prefix(2);
        const bool has_second_prefix = rest.size() > 1 && rest[0] == '0' &&
                                       std::string_view("xXoObB").find(rest[1]) != text.npos &&
                                       digit_value(rest[1]) >= base;
        if (rest.empty() || digit_value(rest[0]) >= base || has_second_prefix) {
            return give_up(fmt::format("Invalid quantity \"{}\": no digits after base prefix", text));
        }
    }
    uint64_t magnitude = UINT64_MAX;
    const char* end = std::from_chars(rest.begin(), rest.end(), magnitude, base).ptr;
    while (end != rest.end() && is_space(*end)) ++end;
    bool overflows = false;
    if (end != rest.end()) {
        const std::string_view number(text.begin(), end);
        const size_t multiplier = multipliers.find(to_lower(rest.back()));
        if (multiplier == text.npos) {
            problem = fmt::format("Invalid quantity \"{}\": unknown multiplier \"{}\", interpreting as \"{}\" for "
                                  "backwards compatibility",
                                  text, rest.back(), number);
        } else {
            if (end + 1 != rest.end()) {
                problem = fmt::format("Invalid quantity \"{}\", interpreting as \"{}{}\" for backwards compatibility",
                                      text, number, rest.back());
            }
            overflows = __builtin_mul_overflow(magnitude, uint64_t{1024} << (10 * multiplier), &magnitude);
        }
    }
    if (problem.empty() && (overflows || magnitude > uint64_t{INT64_MAX} + is_negative)) {
        problem = fmt::format(
            "Invalid quantity \"{}\": value is out of range, using overflow result for backwards compatibility", text);
    }
    return static_cast<int64_t>(is_negative ? 0 - magnitude : magnitude);
}

} // namespace zou
