#include "ext/uri/whatwg.h"

#include "base/ascii.h"
#include "ext/standard/text.h"
#include "ext/standard/utf8.h"
#include "ext/uri/rfc3986.h"

#include <algorithm>

namespace zou::uri::whatwg {

namespace {

using enum FaultType;

/// Each with its default port.
constexpr std::pair<std::string_view, std::string_view> special_schemes[] = {
    {"http", "80"}, {"https", "443"}, {"ws", "80"}, {"wss", "443"}, {"ftp", "21"}, {"file", ""}};

void drop_default_port(Parts& url) {
    for (const auto [scheme, port] : special_schemes) {
        if (url.scheme == scheme && url.port == port) url.port.reset();
    }
}

bool is_file(const Parts& url) { return url.scheme == "file"; }
bool can_have_credentials(const Parts& url) { return url.host && !url.host->empty() && !is_file(url); }

bool starts_with_drive(std::string_view text) {
    return text.size() >= 2 && is_alpha(text[0]) && (text[1] == ':' || text[1] == '|') &&
           (text.size() == 2 || std::string_view("/\\?#").find(text[2]) != not_found);
}

/// "/C:" if the path starts with that; else empty.
std::string_view drive_of(std::string_view path) {
    return !path.empty() && starts_with_drive(path.substr(1)) && path[2] == ':' ? path.substr(0, 3) : "";
}

/// 1 for ".", 2 for "..", also if they are escaped; else 0.
int dots_in(std::string_view segment) {
    int dots = 0;
    for (; !segment.empty(); ++dots) {
        if (dots == 2 || (segment[0] != '.' && !equals_ignoring_case(segment.substr(0, 3), "%2e"))) return 0;
        segment.remove_prefix(segment[0] == '.' ? 1 : 3);
    }
    return dots;
}

/// The states of the standard's basic URL parser, each as a function that reads its whole part.
class Parser {
public:
    /// `is_setter` stands for a state override.
    Parser(Parts& url, std::string_view text, Faults& faults, bool is_setter)
        : url_(url), faults_(faults), is_setter_(is_setter) {
        const auto is_blank = [](unsigned char c) { return c <= ' '; };
        if (!is_setter && !text.empty() && (is_blank(text.front()) || is_blank(text.back()))) {
            faults_.note(InvalidUrlUnit, is_blank(text.front()) ? text : text.substr(text.size() - 1));
            while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
            while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
        }
        static constexpr ByteSet breaks("\t\n\r");
        if (const size_t at = breaks.span(text, false); at < text.size()) faults_.note(InvalidUrlUnit, text.substr(at));
        input_ = text;
        std::erase_if(input_, [](char c) { return breaks.has(c); });
        rest_ = input_;
    }

    bool read_url(const Parts* base) {
        if (rest_.find(':') == not_found || !(url_.scheme = take_scheme())) return read_without_scheme(base);
        if (is_special(url_) && !rest_.starts_with("//")) faults_.note(SpecialSchemeMissingFollowingSolidus, rest_);
        if (is_file(url_)) return read_file(base && is_file(*base) ? base : nullptr);
        if (is_special(url_) && base && base->scheme == url_.scheme && !rest_.starts_with("//"))
            return read_relative(*base);
        if (take("//") || is_special(url_)) return read_authority();
        if (take("/")) return read_path();
        const size_t size = rest_.find_first_of("?#");
        url_.path = take_encoded(size, escaped_in::opaque);
        return read_tail();
    }

    Part take_scheme() {
        const std::string_view scheme = rest_.substr(0, rest_.find(':'));
        if (!rfc3986::is_scheme(scheme)) return {};
        rest_.remove_prefix(std::min(scheme.size() + 1, rest_.size()));
        return to_lower(scheme);
    }

    bool read_host() {
        const size_t end = end_of_authority();
        size_t size = 0;
        for (bool is_in_brackets = false; size < end && (rest_[size] != ':' || is_in_brackets); ++size)
            is_in_brackets = rest_[size] == '[' || (is_in_brackets && rest_[size] != ']');
        if (size == 0 && (size < end || is_special(url_))) return faults_.fail(HostMissing, rest_);
        if (is_setter_ && (size < end || (size == 0 && (url_.username || url_.password || url_.port)))) return false;
        if (!(url_.host = parse_host(rest_, size, is_special(url_), faults_))) return false;
        rest_.remove_prefix(size);
        return is_setter_ || !take(":") || read_port();
    }

    bool read_port() {
        const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
        rest_.remove_prefix(digits.size());
        if (is_setter_ ? digits.empty() : end_of_authority() > 0)
            return !is_setter_ && faults_.fail(PortInvalid, rest_);
        int port = 0;
        for (const char digit : digits) port = std::min(port * 10 + digit - '0', UINT16_MAX + 1);
        if (port > UINT16_MAX) return faults_.fail(PortOutOfRange, rest_);
        if (!digits.empty()) url_.port = std::to_string(port);
        return drop_default_port(url_), true;
    }

    bool read_file_host() {
        const size_t size = end_of_authority();
        url_.host = size ? parse_host(rest_, size, true, faults_) : "";
        if (url_.host == "localhost") url_.host = "";
        rest_.remove_prefix(size);
        return url_.host.has_value();
    }

    bool read_path_start() {
        if (take_slash() || is_special(url_) || (is_setter_ && !(rest_.empty() && url_.host))) return read_path();
        return read_tail();
    }

    void read_query() {
        url_.query = take_encoded(is_setter_ ? not_found : rest_.find('#'),
                                  is_special(url_) ? escaped_in::special_query : escaped_in::query);
    }
    void read_fragment() { url_.fragment = take_encoded(not_found, escaped_in::fragment); }

private:
    bool take(std::string_view text) { return rest_.starts_with(text) && (rest_.remove_prefix(text.size()), true); }

    bool take_slash() {
        if (is_special(url_) && rest_.starts_with('\\')) faults_.note(InvalidReverseSoldius, rest_);
        return take("/") || (is_special(url_) && take("\\"));
    }

    std::string take_encoded(size_t size, const ByteSet& set) {
        size = std::min(size, rest_.size());
        check_units(rest_, size, faults_);
        return percent_encode(std::exchange(rest_, rest_.substr(size)).substr(0, size), set);
    }

    size_t end_of_authority() const {
        return std::min(rest_.find_first_of(is_special(url_) ? "/?#\\" : "/?#"), rest_.size());
    }
    bool is_at_tail() const { return rest_.empty() || rest_[0] == '?' || rest_[0] == '#'; }

    bool read_without_scheme(const Parts* base) {
        if (!base || (has_opaque_path(*base) && !rest_.starts_with('#')))
            return faults_.fail(MissingSchemeNonRelativeUrl, rest_);
        url_.scheme = base->scheme;
        return is_file(*base) ? read_file(base) : read_relative(*base);
    }

    void inherit(const Parts& base) {
        url_ = base;
        url_.fragment.reset();
        if (!is_at_tail()) url_.query.reset();
    }

    bool read_relative(const Parts& base) {
        if (!take_slash()) {
            inherit(base);
            return is_at_tail() ? read_tail() : (shorten_path(), read_path());
        }
        if (take_slash()) return read_authority();
        inherit(base);
        url_.path.clear();
        url_.query.reset();
        return read_path();
    }

    bool read_authority() {
        for (; is_special(url_) && (rest_.starts_with('/') || rest_.starts_with('\\')); rest_.remove_prefix(1))
            faults_.note(SpecialSchemeMissingFollowingSolidus, rest_);
        if (const size_t at = rest_.substr(0, end_of_authority()).rfind('@'); at != not_found) {
            for (size_t sign = rest_.find('@'); sign <= at; sign = rest_.find('@', sign + 1))
                faults_.note(InvalidCredentials, rest_.substr(sign));
            const std::string_view credentials = rest_.substr(0, at),
                                   name = credentials.substr(0, credentials.find(':'));
            if (!name.empty()) url_.username = percent_encode(name, escaped_in::user_info);
            if (name.size() + 1 < at)
                url_.password = percent_encode(credentials.substr(name.size() + 1), escaped_in::user_info);
            rest_.remove_prefix(at + 1);
            if (end_of_authority() == 0) return faults_.fail(HostMissing, rest_);
        }
        return read_host() && read_path_start();
    }

    /// `base` is null unless it is a file.
    bool read_file(const Parts* base) {
        url_.host = "";
        if (!take_slash()) {
            if (!base) return read_path();
            inherit(*base);
            if (is_at_tail()) return read_tail();
            if (starts_with_drive(rest_)) faults_.note(FileInvalidWindowsDriveLetter, rest_);
            starts_with_drive(rest_) ? url_.path.clear() : shorten_path();
        } else if (!take_slash()) {
            if (base) url_.host = base->host;
            if (base && !starts_with_drive(rest_)) url_.path = drive_of(base->path);
        } else if (starts_with_drive(rest_)) {
            faults_.note(FileInvalidWindowsDriveLetterHost, rest_);
        } else {
            return read_file_host() && read_path_start();
        }
        return read_path();
    }

    void shorten_path() {
        const bool is_only_drive = is_file(url_) && url_.path == drive_of(url_.path);
        if (!url_.path.empty() && !is_only_drive) url_.path.resize(url_.path.rfind('/'));
    }

    bool read_path() {
        const std::string_view ends = std::string_view("?#/\\").substr(is_setter_ ? 2 : 0);
        for (bool has_more = true; has_more;) {
            std::string segment =
                take_encoded(rest_.find_first_of(ends.substr(0, ends.size() - !is_special(url_))), escaped_in::path);
            has_more = take_slash();
            if (const int dots = dots_in(segment)) {
                if (dots == 2) shorten_path();
                if (!has_more) url_.path += '/';
                continue;
            }
            if (is_file(url_) && url_.path.empty() && starts_with_drive(segment)) segment[1] = ':';
            (url_.path += '/') += segment;
        }
        return read_tail();
    }

    bool read_tail() {
        if (take("?")) read_query();
        if (take("#")) read_fragment();
        return true;
    }

    Parts& url_;
    Faults& faults_;
    bool is_setter_;
    std::string input_;
    std::string_view rest_;
};

bool set_credential(Parts& url, Part& part, std::string_view text) {
    if (can_have_credentials(url)) part = text.empty() ? Part() : percent_encode(text, escaped_in::user_info);
    return true;
}

} // namespace

void Faults::add(FaultType type, std::string_view context, bool is_failure) {
    // Each holds the rest of the input, so a long input that is full of them would take quadratic memory.
    constexpr size_t most_bytes = size_t{1} << 20;
    context = context.substr(0, size_ < most_bytes ? context.find('\0') : 0);
    size_ += context.size() + sizeof(Fault);
    if (size_ < 2 * most_bytes || is_failure) list.push_back({type, std::string(context), is_failure});
}

std::string percent_encode(std::string_view text, const ByteSet& escaped) {
    StringBuilder out(text.size());
    for (const char byte : text)
        byte < ' ' || byte == '\x7f' || escaped.has(byte) ? append_hex_escape(out, "%", byte) : void(out += byte);
    return std::string(out.view());
}

void check_units(std::string_view rest, size_t size, Faults& faults) {
    static constexpr ByteSet marks("!$&'()*+,-./:;=?@_~");
    for (size_t at = 0, start = 0; at < size; start = at) {
        const char byte = rest[at];
        const char32_t c = read_utf8(rest, at);
        const bool is_noncharacter = (c >= 0xfdd0 && c <= 0xfdef) || (c & 0xfffe) == 0xfffe;
        const bool is_unit = byte == '%' ? hex_pair_at(rest, at) >= 0
                                         : is_alnum(byte) || marks.has(byte) || (c >= 0xa0 && !is_noncharacter);
        if (!is_unit) faults.note(InvalidUrlUnit, rest.substr(start));
    }
}

bool is_special(const Parts& url) {
    return std::any_of(std::begin(special_schemes), std::end(special_schemes),
                       [&](const auto& entry) { return url.scheme == entry.first; });
}

std::optional<Parts> parse(std::string_view text, const Parts* base, Faults& faults) {
    Parts url;
    return Parser(url, text, faults, false).read_url(base) ? std::optional(std::move(url)) : std::nullopt;
}

bool set_scheme(Parts& url, std::string_view text, Faults& faults) {
    Parts changed = url;
    if (!(changed.scheme = Parser(url, text, faults, true).take_scheme())) return false;
    const bool has_extras = url.username || url.password || url.port;
    if (is_special(changed) != is_special(url) || (is_file(changed) && has_extras) || (is_file(url) && url.host == ""))
        return true;
    drop_default_port(url = changed);
    return true;
}

bool set_username(Parts& url, std::string_view text, Faults&) { return set_credential(url, url.username, text); }
bool set_password(Parts& url, std::string_view text, Faults&) { return set_credential(url, url.password, text); }

bool set_host(Parts& url, std::string_view text, Faults& faults) {
    if (has_opaque_path(url)) return true;
    Parser parser(url, text, faults, true);
    return is_file(url) ? parser.read_file_host() : parser.read_host();
}

bool set_port(Parts& url, std::string_view text, Faults& faults) {
    if (!can_have_credentials(url)) return true;
    url.port.reset();
    return text.empty() || Parser(url, text, faults, true).read_port();
}

bool set_path(Parts& url, std::string_view text, Faults& faults) {
    if (has_opaque_path(url)) return true;
    url.path.clear();
    return Parser(url, text, faults, true).read_path_start();
}

bool set_query(Parts& url, std::string_view text, Faults& faults) {
    text.empty() ? url.query.reset() : Parser(url, text.substr(text.starts_with('?')), faults, true).read_query();
    return true;
}

bool set_fragment(Parts& url, std::string_view text, Faults& faults) {
    text.empty() ? url.fragment.reset() : Parser(url, text.substr(text.starts_with('#')), faults, true).read_fragment();
    return true;
}

} // namespace zou::uri::whatwg
