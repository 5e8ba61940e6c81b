#include "ext/session/session.h"

#include "base/scope_exit.h"
#include "ext/date/moment.h"
#include "ext/native_state.h"
#include "ext/random/random.h"
#include "ext/session/formats.h"
#include "ext/standard/encodings.h"
#include "ext/standard/headers.h"
#include "ext/standard/url_rewriter.h"
#include "runtime/lifecycle.h"
#include "runtime/output.h"
#include "runtime/settings.h"

#include <sys/stat.h>

#include <algorithm>

namespace zou::session {

namespace {

Rc<String> text_setting(std::string_view name) { return String::make(setting_text(name)); }

/// Undef if there is none.
Value element_of_global(String* name, String* key) {
    const Value* cell = global_variables().find(name);
    return cell && cell->deref().is_array() ? cell->deref().as_array()->get(key) : Value::undef();
}

std::string http_date(int64_t timestamp) {
    return fmt::format("{} GMT", date::Moment{timestamp, 0, date::TimeZone::utc()}.format("D, d M Y H:i:s")->view());
}

std::string cookie_attributes() {
    std::string text;
    if (const int64_t lifetime = setting_number("session.cookie_lifetime"); lifetime > 0)
        text = fmt::format("; expires={}; Max-Age={}", http_date(time(nullptr) + lifetime), lifetime);
    const auto add = [&text](const char* label, std::string_view value) {
        text += value.empty() ? "" : fmt::format("; {}={}", label, value);
    };
    add("path", setting_text("session.cookie_path"));
    add("domain", setting_text("session.cookie_domain"));
    if (setting_flag("session.cookie_secure")) text += "; secure";
    if (setting_flag("session.cookie_partitioned")) text += "; Partitioned";
    if (setting_flag("session.cookie_httponly")) text += "; HttpOnly";
    add("SameSite", setting_text("session.cookie_samesite"));
    return text;
}

void send_cookie(String* id) {
    if (const std::optional<std::string> sent = describe_sent_headers())
        return function_warning("Session cookies cannot be sent after headers have already been sent{}", *sent);
    const std::string start = fmt::format("Set-Cookie: {}=", setting_text("session.name"));
    remove_headers_starting_with(start);
    set_header(fmt::format("{}{}{}", start, encode_url(id)->view(), cookie_attributes()), false);
}

/// False after a warning.
bool send_cache_headers() {
    const std::string limiter = to_lower(setting_text("session.cache_limiter"));
    if (limiter.empty()) return true;
    if (const std::optional<std::string> sent = describe_sent_headers())
        return function_warning("Session cache limiter cannot be sent after headers have already been sent{}", *sent),
               false;
    const int64_t seconds = 60 * std::clamp<int64_t>(setting_number("session.cache_expire"), INT32_MIN, INT32_MAX);
    if (limiter == "nocache" || limiter == "private") set_header("Expires: Thu, 19 Nov 1981 08:52:00 GMT", true);
    if (limiter == "public") set_header("Expires: " + http_date(time(nullptr) + seconds), true);
    if (limiter == "nocache") {
        set_header("Cache-Control: no-store, no-cache, must-revalidate", true);
        set_header("Pragma: no-cache", true);
    } else if (limiter == "public" || limiter == "private" || limiter == "private_no_expire") {
        set_header(fmt::format("Cache-Control: {}, max-age={}", limiter == "public" ? "public" : "private", seconds),
                   true);
        const Value script = element_of_global("_SERVER"_s, "SCRIPT_FILENAME"_s);
        if (struct stat status{}; script.is_string() && stat(script.as_string()->data(), &status) == 0)
            set_header("Last-Modified: " + http_date(status.st_mtime), true);
    }
    return true;
}

struct SidValues {
    std::vector<Rc<String>> all;
};
constexpr RequestLocal<SidValues> sid_values;

/// The one constant that changes. Machine code may hold its old value, so that stays until the request ends.
void define_sid(Rc<String> text) {
    if (!find_constant("SID")) declare_constant("SID"_s, String::empty());
    auto* constant = const_cast<Constant*>(find_constant("SID"));
    constant->value = sid_values->all.emplace_back(std::move(text)).get();
    constant->is_deprecated = true;
}

bool uses_user_storage() { return equals_ignoring_case(setting_text("session.save_handler"), "user"); }

} // namespace

std::optional<std::string> describe_sent_headers() {
    const std::optional<SourcePosition> start = output_start();
    if (!start) return {};
    return fmt::format(" (sent from {} on line {})", start->file, start->line);
}

std::shared_ptr<Storage> Session::storage() {
    if (uses_user_storage() && user_storage) return user_storage;
    if (!files_) files_ = make_file_storage();
    return files_;
}

std::string Session::describe_storage() const {
    return fmt::format("{} (path: {})", uses_user_storage() ? "user" : "files", setting_text("session.save_path"));
}

void Session::find_id() {
    const Rc<String> name = text_setting("session.name");
    const bool takes_only_cookies = setting_flag("session.use_only_cookies");
    Value given = setting_flag("session.use_cookies") ? element_of_global("_COOKIE"_s, name) : Value::undef();
    has_cookie_ = !given.is_undef();
    for (String* source : {"_GET"_s, "_POST"_s}) {
        if (given.is_undef() && !takes_only_cookies) given = element_of_global(source, name);
    }
    if (!given.is_string()) return;
    const Value referrer = takes_only_cookies ? Value() : element_of_global("_SERVER"_s, "HTTP_REFERER"_s);
    const std::string_view from = referrer.is_string() ? referrer.as_string()->view() : "";
    if (!from.empty() && from.find(setting_text("session.referer_check")) == from.npos) return;
    id = given.as_string();
    sends_cookie_ = false;
}

void Session::announce_id() {
    const Rc<String> own_id = id, name = text_setting("session.name");
    if (setting_flag("session.use_cookies") && std::exchange(sends_cookie_, false)) send_cookie(own_id);
    const bool goes_in_links = !setting_flag("session.use_only_cookies") && !has_cookie_;
    define_sid(goes_in_links ? String::make(fmt::format("{}={}", name->view(), own_id->view())) : Rc(String::empty()));
    if (goes_in_links && setting_flag("session.use_trans_sid")) rewrite_links_for_session(name, own_id);
}

void Session::clear_variables() {
    variables = Reference::make(ArrayRc());
    replace(global_variables().cell("_SESSION"_s), variables);
}

bool Session::start() {
    if (setting_flag("session.cookie_partitioned") && !setting_flag("session.cookie_secure"))
        return function_warning("Partitioned session cookie cannot be used without also configuring it as secure"),
               false;
    sends_cookie_ = true;
    has_cookie_ = false;
    if (!id) find_id();
    // The id may be written into a page.
    if (id && id->view().find_first_of("\r\n\t <>'\"\\") != std::string_view::npos) id = nullptr;
    if (load() && send_cache_headers()) return true;
    finish(false);
    id = nullptr;
    return false;
}

bool Session::load() {
    const std::shared_ptr<Storage> place = storage();
    before_closing_resources = [] { current->finish(true); };
    is_active = true;
    bool has_loaded = false;
    const ScopeExit undo([&] { is_active = is_active && has_loaded; });
    const auto give_up = [this](const char* what) {
        close_storage();
        return function_warning("Failed to {}: {}", what, describe_storage()), false;
    };
    is_open_ = true;
    if (!place->open(text_setting("session.save_path"), text_setting("session.name")))
        return give_up("initialize storage module");
    if (!id || id->size() == 0 || (setting_flag("session.use_strict_mode") && !place->has(Rc(id)))) {
        id = place->create_id();
        sends_cookie_ = true;
    }
    const Rc<String> own_id = id;
    announce_id();
    clear_variables();
    const Rc<String> data = place->read(own_id);
    if (!data) return give_up("read session data");
    const auto draw = static_cast<int64_t>(secure_random<uint64_t>() % setting_number("session.gc_divisor"));
    if (draw < setting_number("session.gc_probability")) place->collect(setting_number("session.gc_maxlifetime"));
    stored_data_ = setting_flag("session.lazy_write") ? data : nullptr;
    import(data->view());
    if (const Frame* frame = current_user_frame())
        origin = fmt::format(" (started from {} on line {})", position_of(frame).file, position_of(frame).line);
    has_loaded = true;
    return is_active;
}

bool Session::import(std::string_view data) {
    const Rc<Reference> kept = variables;
    if (decode(data, kept->value)) return true;
    destroy();
    clear_variables();
    return function_warning("Failed to decode session object. Session has been destroyed"), false;
}

Rc<String> Session::encoded() const {
    if (variables && variables->value.is_array()) return encode(variables->value.as_array());
    return function_warning("Cannot encode non-existent session"), nullptr;
}

void Session::save() {
    if (!variables || !variables->value.is_array() || !is_open_ || !id) return;
    const std::shared_ptr<Storage> place = storage();
    const Rc<String> own_id = id, data = encoded();
    const bool is_unchanged = data && stored_data_ && data->equals(stored_data_);
    if (is_unchanged ? place->touch(own_id, data) : place->write(own_id, data ? data.get() : String::empty())) return;
    if (place == user_storage)
        return function_warning(
            "Failed to write session data using user defined save handler. (session.save_path: {}, handler: {})",
            setting_text("session.save_path"), is_unchanged ? "update_timestamp" : "write");
    function_warning("Failed to write session data (files). Please verify that the current setting of "
                     "session.save_path is correct ({})",
                     setting_text("session.save_path"));
}

void Session::close_storage() {
    if (std::exchange(is_open_, false)) storage()->close();
}

void Session::finish(bool writes) {
    if (!is_active) return;
    const ScopeExit done([this] { is_active = false; });
    if (writes) save();
    close_storage();
}

bool Session::destroy() {
    if (!is_active) return function_warning("Trying to destroy uninitialized session"), false;
    const ScopeExit done([this] { id = stored_data_ = nullptr, variables = nullptr, is_active = false; });
    const bool has_worked = !id || storage()->destroy(Rc(id));
    if (!has_worked) function_warning("Session object destruction failed");
    close_storage();
    return has_worked;
}

bool Session::change_id(bool destroys_old) {
    const std::shared_ptr<Storage> place = storage();
    bool has_changed = false;
    const ScopeExit undo([&] { is_active = is_active && has_changed; });
    const Rc<String> old_id = id, data = destroys_old ? nullptr : encoded();
    const bool has_left =
        destroys_old ? place->destroy(old_id) : place->write(old_id, data ? data.get() : String::empty());
    close_storage();
    if (!has_left)
        return function_warning("Session {} failed. ID: {}", destroys_old ? "object destruction" : "write",
                                describe_storage()),
               false;
    stored_data_ = nullptr;
    is_open_ = place->open(text_setting("session.save_path"), text_setting("session.name"));
    if (!is_open_) throw_error("Failed to open session: {}", describe_storage());
    Rc<String> new_id = place->create_id();
    for (int tries = 3;
         tries > 0 && place->can_validate() && setting_flag("session.use_strict_mode") && place->has(new_id); --tries)
        new_id = place->create_id();
    id = new_id;
    if (!place->read(new_id)) close_storage(), throw_error("Failed to create(read) session ID: {}", describe_storage());
    id = new_id;
    sends_cookie_ = has_changed = true;
    announce_id();
    return true;
}

void start_if_configured() {
    if (!setting_flag("session.auto_start")) return;
    current->start();
    current->origin = " (session started automatically)";
}

} // namespace zou::session
