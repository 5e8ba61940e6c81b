#include "ext/uri/rfc3986.h"

#include "base/ascii.h"
#include "ext/standard/text.h"

#include <algorithm>
#include <arpa/inet.h>
#include <vector>

namespace zou::uri::rfc3986 {

namespace {

constexpr bool is_unreserved(char c) { return is_alnum(c) || c == '-' || c == '.' || c == '_' || c == '~'; }

/// Whether the text is of unreserved characters, sub-delimiters, escapes, and `others`.
bool consists_of(std::string_view text, std::string_view others) {
    static constexpr ByteSet sub_delimiters("!$&'()*+,;=");
    for (size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        const bool is_escape = c == '%' && hex_pair_at(text, at + 1) >= 0;
        if (!is_unreserved(c) && !sub_delimiters.has(c) && !is_escape && others.find(c) == not_found) return false;
    }
    return true;
}

bool read_ipv6(std::string_view host, in6_addr& address) {
    return host.size() > 2 && host.starts_with('[') && host.ends_with(']') && host.find('\0') == not_found &&
           inet_pton(AF_INET6, std::string(host.substr(1, host.size() - 2)).c_str(), &address) == 1;
}

/// Cuts off what follows the first `separator`, if there is one.
Part take_after(std::string_view& text, char separator) {
    const size_t at = text.find(separator);
    return at == not_found ? Part() : Part(std::exchange(text, text.substr(0, at)).substr(at + 1));
}

bool read_authority(Parts& parts, std::string_view authority) {
    if (const size_t at = authority.find('@'); at != not_found) {
        if (!is_user_info(authority.substr(0, at))) return false;
        set_user_info(parts, authority.substr(0, at));
        authority.remove_prefix(at + 1);
    }
    const size_t colon = authority.find(':', authority.starts_with('[') ? authority.find(']') : 0);
    parts.host = authority.substr(0, colon);
    if (colon != not_found) parts.port = authority.substr(colon + 1);
    return is_host(*parts.host) && (!parts.port || std::all_of(parts.port->begin(), parts.port->end(), is_digit));
}

/// A relative reference keeps the ".." that lead above its start.
std::string without_dot_segments(std::string_view path, bool keeps_leading_parents) {
    const bool is_absolute = path.starts_with('/');
    std::vector<std::string_view> kept;
    for (size_t start = is_absolute, end = 0; start <= path.size(); start = end + 1) {
        end = std::min(path.find('/', start), path.size());
        const std::string_view segment = path.substr(start, end - start);
        const bool has_parent = !kept.empty() && kept.back() != "..";
        if (segment == ".." && has_parent) kept.pop_back();
        if (segment != "." && (segment != ".." || (!has_parent && keeps_leading_parents && !is_absolute))) {
            kept.push_back(segment);
        } else if (end == path.size()) {
            kept.emplace_back();
        }
    }
    // A relative path does not become absolute.
    std::string result = is_absolute ? "/" : kept[0].empty() && (kept.size() > 1 || path == "./") ? "./" : "";
    for (size_t i = 0; i < kept.size(); ++i) (result += i ? "/" : "") += kept[i];
    return result;
}

void normalize_escapes(std::string& text, bool lowers_case = false) {
    StringBuilder out;
    for (size_t at = 0; at < text.size(); ++at) {
        const bool is_escape = text[at] == '%';
        const char c = is_escape ? static_cast<char>(hex_pair_at(text, std::exchange(at, at + 2) + 1)) : text[at];
        is_escape && !is_unreserved(c) ? append_hex_escape(out, "%", c) : void(out += lowers_case ? to_lower(c) : c);
    }
    text = out.view();
}

bool starts_like_scheme(std::string_view path) { return path.find(':') < path.find('/'); }

} // namespace

bool is_scheme(std::string_view text) {
    return !text.empty() && is_alpha(text[0]) && std::all_of(text.begin(), text.end(), [](char c) {
        return is_alnum(c) || c == '+' || c == '-' || c == '.';
    });
}

bool is_user_info(std::string_view text) { return consists_of(text, ":"); }
bool is_path(std::string_view text) { return consists_of(text, ":@/"); }
bool is_query(std::string_view text) { return consists_of(text, ":@/?"); }

bool is_host(std::string_view text) {
    if (!text.starts_with('[') || !text.ends_with(']')) return consists_of(text, "");
    if (in6_addr address{}; to_lower(text[1]) != 'v') return read_ipv6(text, address);
    const size_t dot = text.find_first_not_of("0123456789abcdefABCDEF", 2);
    const std::string_view rest = text.substr(0, text.size() - 1).substr(dot);
    return dot > 2 && rest.size() > 1 && rest[0] == '.' && rest.find('%') == not_found && consists_of(rest, ":");
}

void set_user_info(Parts& parts, std::string_view text) {
    parts.password = take_after(text, ':');
    parts.username = text;
}

std::optional<Parts> parse(std::string_view text) {
    Parts parts;
    parts.fragment = take_after(text, '#');
    parts.query = take_after(text, '?');
    if (starts_like_scheme(text)) {
        parts.scheme = text.substr(0, text.find(':'));
        text.remove_prefix(parts.scheme->size() + 1);
        if (!is_scheme(*parts.scheme)) return {};
    }
    if (text.starts_with("//")) {
        const size_t end = std::min(text.find('/', 2), text.size());
        if (!read_authority(parts, text.substr(2, end - 2))) return {};
        text.remove_prefix(end);
    }
    parts.path = text;
    if (!is_path(text) || !is_query(parts.query.value_or("")) || !is_query(parts.fragment.value_or(""))) return {};
    return parts;
}

Parts resolve(const Parts& base, Parts reference) {
    if (!reference.scheme && !reference.host) {
        Parts result = base;
        result.fragment = reference.fragment;
        if (reference.query || !reference.path.empty()) result.query = reference.query;
        if (reference.path.empty()) return result;
        const std::string folder = base.host && base.path.empty() ? "/" : base.path.substr(0, base.path.rfind('/') + 1);
        result.path = reference.path.starts_with('/') ? reference.path : folder + reference.path;
        reference = std::move(result);
    }
    if (!reference.scheme) reference.scheme = base.scheme;
    reference.path = without_dot_segments(reference.path, false);
    protect_path(reference);
    return reference;
}

Parts normalize(Parts parts) {
    for (Part* part : {&parts.scheme, &parts.username, &parts.password, &parts.host, &parts.query, &parts.fragment}) {
        if (*part) normalize_escapes(**part, part == &parts.scheme || part == &parts.host);
    }
    if (parts.port && !parts.port->empty()) parts.port = std::to_string(parts.port_number().as_int());
    normalize_escapes(parts.path);
    parts.path = without_dot_segments(parts.path, !parts.scheme && !parts.host);
    protect_path(parts);
    return parts;
}

void protect_path(Parts& parts) {
    if (!parts.host && parts.path.starts_with("//")) parts.path.insert(0, "/.");
    if (!parts.scheme && !parts.host && starts_like_scheme(parts.path)) parts.path.insert(0, "./");
}

std::string to_text(const Parts& parts) {
    in6_addr address{};
    if (!parts.host || !read_ipv6(*parts.host, address)) return parts.joined(parts.host);
    std::string host;
    for (const uint16_t piece : address.s6_addr16)
        host += fmt::format("{}{:04x}", host.empty() ? '[' : ':', ntohs(piece));
    return parts.joined(host + ']');
}

} // namespace zou::uri::rfc3986
