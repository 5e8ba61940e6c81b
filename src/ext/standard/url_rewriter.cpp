#include "ext/standard/url_rewriter.h"

#include "ext/native_state.h"
#include "ext/standard/encodings.h"
#include "ext/standard/text.h"
#include "runtime/output_buffers.h"
#include "runtime/settings.h"

namespace zou {

namespace {

/// Whether a list that commas separate has the item, in any case.
bool lists(std::string_view list, std::string_view item) {
    return to_lower(fmt::format(",{},", list)).find(to_lower(fmt::format(",{},", item))) != not_found;
}

/// That of the request, without its port.
std::string own_host() {
    const Value* server = global_variables().find("_SERVER"_s);
    const Value host = server && server->deref().is_array() ? server->deref().as_array()->get("HTTP_HOST"_s) : Value();
    return host.is_string() ? std::string(host.as_string()->view().substr(0, host.as_string()->view().find(':'))) : "";
}

/// Whether the URL is relative, or names one of the hosts.
bool leads_to(std::string_view url, std::string_view hosts) {
    const Owned parts = call_builtin("parse_url", String::make(url));
    if (!parts.is_array()) return false;
    const Value scheme = parts.as_array()->get("scheme"_s), host = parts.as_array()->get("host"_s);
    return (scheme.is_undef() || lists("http,https", scheme.as_string()->view())) &&
           (host.is_undef() || lists(hosts, host.as_string()->view()));
}

struct Rewriter {
    const char *tags_setting, *hosts_setting;
    std::string query, hidden_fields;
    std::string held; ///< A tag that is not complete yet.
    bool has_started = false;
    bool has_foreign_action = false; ///< Of the latest form that has one. As in PHP, it holds for forms without.

    void add(String* name, String* value) {
        const auto for_html = [](String* text) {
            return std::string(call_builtin("htmlspecialchars", text).as_string()->view());
        };
        if (!query.empty()) query += setting_text("arg_separator.output");
        query += fmt::format("{}={}", encode_url(name)->view(), encode_url(value)->view());
        hidden_fields +=
            fmt::format(R"(<input type="hidden" name="{}" value="{}" />)", for_html(name), for_html(value));
    }

    void clear() { query.clear(), hidden_fields.clear(); }

    /// Without a list of hosts, a form may lead to the request's own, though a link may not.
    bool is_own_form(std::string_view action) const {
        const std::string_view hosts = setting_text(hosts_setting);
        return leads_to(action, hosts.empty() ? own_host() : hosts);
    }

    std::string with_query(std::string_view url) const {
        if (url.starts_with('#') || !leads_to(url, setting_text(hosts_setting))) return std::string(url);
        const std::string_view page = url.substr(0, url.find('#'));
        const size_t slashes = page.find("//");
        const bool is_bare_host = slashes != not_found && page.find_first_of("/?", slashes + 2) == not_found;
        const std::string_view joint = page.find('?') == not_found ? "?"
                                       : page.ends_with('?')       ? ""
                                                                   : setting_text("arg_separator.output");
        return fmt::format("{}{}{}{}{}", page, is_bare_host ? "/" : "", joint, query, url.substr(page.size()));
    }

    /// `tag` runs from "<" to ">".
    void rewrite_tag(StringBuilder& out, std::string_view tag) {
        const auto copy = [&](size_t size) {
            const std::string_view part = tag.substr(0, size);
            return out += part, tag.remove_prefix(part.size()), part;
        };
        const auto copy_name = [&] { return copy(tag.find_first_of(" \t\r\n/=>")); };
        copy(1);
        const std::string name = to_lower(copy_name()), tags(setting_text(tags_setting));
        bool takes_fields = name == "form" && to_lower(',' + tags).find(",form=") != not_found;
        while (copy(ByteSet(" \t\r\n/>").span(tag)), !tag.empty()) {
            const std::string attribute = to_lower(copy_name());
            if (copy(ByteSet(" ").span(tag)), !tag.starts_with('=')) continue;
            copy(1 + ByteSet(" ").span(tag.substr(1)));
            const std::string_view quote = copy(tag.starts_with('"') || tag.starts_with('\''));
            const std::string_view value =
                tag.substr(0, tag.find_first_of(quote.empty() ? " \t\r\n>" : std::string(quote) + '>'));
            if (takes_fields && attribute == "action") has_foreign_action = !is_own_form(value);
            out += lists(tags, fmt::format("{}={}", name, attribute)) ? with_query(value) : std::string(value);
            tag.remove_prefix(value.size());
            copy(quote.size());
        }
        if (takes_fields && !has_foreign_action) out += hidden_fields;
    }

    Rc<String> rewrite(std::string_view text, bool is_last) {
        std::string_view rest = held += text;
        StringBuilder out;
        while (!rest.empty()) {
            const size_t end = query.empty() ? not_found : rest.find('>'), start = rest.rfind('<', end);
            const size_t plain =
                start != not_found && (end != not_found || !is_last) ? start : std::min(end, rest.size() - 1) + 1;
            out += rest.substr(0, plain);
            if (plain == start && end != not_found) rewrite_tag(out, rest.substr(start, end + 1 - start));
            rest.remove_prefix(end == not_found ? plain : end + 1);
            if (end == not_found) break;
        }
        held.erase(0, held.size() - rest.size());
        return out.finish();
    }
};

struct Rewriters {
    Rewriter of_program{"url_rewriter.tags", "url_rewriter.hosts"};
    Rewriter of_session{"session.trans_sid_tags", "session.trans_sid_hosts"};
};
constexpr RequestLocal<Rewriters> rewriters;

template <Rewriter Rewriters::* which> bool add_variable(String* name, String* value) {
    Rewriter& rewriter = *rewriters.*which;
    if (!std::exchange(rewriter.has_started, true)) {
        auto buffer = std::make_unique<OutputBuffer>();
        buffer->name = "URL-Rewriter"_s;
        buffer->flags = OutputBuffer::StandardFlags;
        buffer->builtin_handler = [](std::string_view text, int phase) {
            return (*rewriters.*which).rewrite(text, phase & (OutputBuffer::Flush | OutputBuffer::Final));
        };
        push_output_buffer(std::move(buffer));
    }
    rewriter.add(name, value);
    return true;
}

bool output_reset_rewrite_vars() { return rewriters->of_program.clear(), true; }

constexpr BuiltinFunction functions[] = {
    function<add_variable<&Rewriters::of_program>>("output_add_rewrite_var(string $name, string $value): bool"),
    function<output_reset_rewrite_vars>("output_reset_rewrite_vars(): bool"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

void rewrite_links_for_session(String* name, String* id) {
    rewriters->of_session.clear();
    add_variable<&Rewriters::of_session>(name, id);
}

} // namespace zou
