// URLs and query strings.
#include "base/scope_exit.h"
#include "ext/standard/byte_blocks.h"
#include "ext/standard/encodings.h"
#include "ext/standard/form_data.h"
#include "ext/standard/object_views.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/overloads.h"
#include "runtime/settings.h"
#include "runtime/visiting.h"
#include "value/numbers.h"

#include <algorithm>
#include <charconv>

namespace zou {

namespace {

template <bool is_raw> Rc<String> url_encode(String* string) {
    struct Spelling {
        char bytes[3];
        uint8_t size;
    };
    static constexpr auto spellings = [] {
        std::array<Spelling, 256> table{};
        for (int byte = 0; byte < 256; ++byte) {
            const auto c = static_cast<char>(byte);
            const bool is_plain = is_alnum(c) || c == '-' || c == '_' || c == '.' || (is_raw && c == '~');
            table[byte] = is_plain ? Spelling{{c}, 1}
                                   : Spelling{{'%', "0123456789ABCDEF"[byte / 16], "0123456789ABCDEF"[byte % 16]}, 3};
        }
        if (!is_raw) table[' '] = {{'+'}, 1};
        return table;
    }();
    const std::string_view text = string->view();
    const auto escapes_in = [text](size_t start) __attribute__((always_inline)) {
        const __m128i bytes = first_block(text.substr(start));
        const auto is = [bytes](char c) { return _mm_cmpeq_epi8(bytes, _mm_set1_epi8(c)); };
        const __m128i is_short = is_between(bytes | _mm_set1_epi8(' '), 'a', 'z') | is_between(bytes, '0', '9') |
                                 is_between(bytes, '-', '.') | is('_') | is(is_raw ? '~' : ' ');
        return ~_mm_movemask_epi8(is_short) & first_places(text.size() - start);
    };
    size_t size = text.size();
    for (size_t start = 0; start < text.size(); start += block_size)
        size += 2 * size_t(std::popcount(escapes_in(start)));
    if (size == text.size()) return is_raw ? Rc(string) : exchange_byte(string, ' ', '+');
    // Each spelling or block is written whole, and the next one overwrites what was too much.
    Rc<String> result = allocate_checked(size + sizeof(Spelling));
    char* out = result->mutable_data();
    for (size_t start = 0; start < text.size(); start += block_size) {
        unsigned escapes = escapes_in(start);
        if (start + 2 * block_size <= text.size() && std::popcount(escapes) <= 3) {
            size_t done = start;
            const auto copy_up_to = [&](size_t end) {
                const __m128i bytes = whole_block(text.data() + done);
                store_block(std::exchange(out, out + (end - done)), is_raw ? bytes : exchanged(bytes, ' ', '+'));
                done = end + 1;
            };
            for (; escapes; escapes &= escapes - 1) {
                copy_up_to(start + std::countr_zero(escapes));
                std::memcpy(std::exchange(out, out + 3), &spellings[static_cast<uint8_t>(text[done - 1])],
                            sizeof(Spelling));
            }
            copy_up_to(start + block_size);
            continue;
        }
        for (const unsigned char byte : text.substr(start, block_size)) {
            std::memcpy(out, &spellings[byte], sizeof(Spelling));
            out += spellings[byte].size;
        }
    }
    result->truncate(size);
    return result;
}

template <bool is_raw> Rc<String> url_decode(std::string_view text) {
    Rc<String> result = String::allocate(text.size());
    char* out = result->mutable_data();
    for (size_t at = 0; at < text.size(); ++at) {
        const int byte = text[at] == '%' ? hex_pair_at(text, at + 1) : -1;
        *out++ = byte >= 0 ? static_cast<char>(byte) : !is_raw && text[at] == '+' ? ' ' : text[at];
        if (byte >= 0) at += 2;
    }
    result->truncate(out - result->data());
    return result;
}

enum Component { Scheme, Host, Port, User, Password, UrlPath, Query, Fragment, ComponentCount };

/// Takes URLs apart as leniently as `parse_url` does.
class UrlParts {
public:
    std::optional<std::string_view> parts[ComponentCount];
    int port = 0;

    bool read(std::string_view url) {
        const size_t colon = url.find(':');
        const bool has_slashes = url.starts_with("//");
        const auto without_scheme = [&] { return has_slashes ? read_authority(url.substr(2)) : read_path(url); };
        if (colon == not_found) return without_scheme();

        const std::string_view before = url.substr(0, colon), after = url.substr(colon + 1);
        static constexpr ByteSet decimal("0123456789");
        const size_t digits = decimal.span(after);
        const bool is_like_port = digits > 0 && digits < 6 && (digits == after.size() || after[digits] == '/');
        const bool is_scheme = colon > 0 && std::all_of(before.begin(), before.end(), [](char c) {
                                   return is_alnum(c) || c == '+' || c == '.' || c == '-';
                               });
        if (is_scheme && !is_like_port) return read_after_scheme(*(parts[Scheme] = before), after);
        if (colon > 0 && !is_scheme && (after.empty() || colon > url.find_first_of("?#"))) return without_scheme();
        if (!is_like_port) return !after.empty() && without_scheme();
        return read_port(after.substr(0, digits)) && read_authority(url.substr(has_slashes ? 2 : 0));
    }

private:
    bool read_after_scheme(std::string_view scheme, std::string_view rest) {
        if (!rest.starts_with("//")) return rest.empty() || read_path(rest);
        if (!rest.starts_with("///") || !equals_ignoring_case(scheme, "file")) return read_authority(rest.substr(2));
        return read_path(rest.substr(rest.size() > 4 && rest[4] == ':' ? 3 : 2));
    }

    bool read_port(std::string_view text) {
        const std::string terminated(text);
        char* end;
        port = static_cast<int>(std::strtol(terminated.c_str(), &end, 10));
        parts[Port] = text;
        return text.size() <= 5 && end != terminated.c_str() && port >= 0 && port <= 65535;
    }

    bool read_authority(std::string_view rest) {
        static constexpr ByteSet ends("/?#");
        std::string_view host = rest.substr(0, ends.span(rest, false));
        rest.remove_prefix(host.size());
        if (const size_t at = host.rfind('@'); at != not_found) {
            const size_t colon = std::min(host.find(':'), at);
            parts[User] = host.substr(0, colon);
            if (colon < at) parts[Password] = host.substr(colon + 1, at - colon - 1);
            host.remove_prefix(at + 1);
        }
        const size_t colon = host.starts_with('[') && host.ends_with(']') ? not_found : host.rfind(':');
        if (colon != not_found && !parts[Port] && colon + 1 < host.size() && !read_port(host.substr(colon + 1)))
            return false;
        parts[Host] = host.substr(0, colon);
        return !parts[Host]->empty() && (rest.empty() || read_path(rest));
    }

    bool read_path(std::string_view rest) {
        if (rest.empty()) parts[UrlPath] = rest;
        for (const auto& [mark, component] : {std::pair('#', Fragment), std::pair('?', Query)}) {
            const size_t at = rest.find(mark);
            if (at != not_found) parts[component] = rest.substr(at + 1);
            rest = rest.substr(0, at);
        }
        if (!rest.empty()) parts[UrlPath] = rest;
        return true;
    }
};

Rc<String> without_controls(std::string_view text) {
    const auto cleaned = [](__m128i bytes) {
        return exchanged(_mm_blendv_epi8(bytes, _mm_set1_epi8('_'), is_between(bytes, 0, ' ' - 1)), '\x7f', '_');
    };
    return map_blocks(text, cleaned);
}

Owned parse_url(std::string_view url, int64_t wanted) {
    UrlParts parsed;
    if (!parsed.read(url)) return false;
    const auto value_of = [&](int64_t component) -> Owned {
        if (!parsed.parts[component]) return {};
        if (component == Port) return parsed.port;
        return without_controls(*parsed.parts[component]);
    };
    if (wanted >= ComponentCount) throw_argument_error(2, "must be a valid URL component identifier, {} given", wanted);
    if (wanted >= 0) return value_of(wanted);
    String* const names[] = {"scheme"_s, "host"_s, "port"_s, "user"_s, "pass"_s, "path"_s, "query"_s, "fragment"_s};
    ArrayRc all = ArrayRc::map(std::ranges::count_if(parsed.parts, [](const auto& part) { return part.has_value(); }));
    for (int component = 0; component < ComponentCount; ++component) {
        if (parsed.parts[component]) all.add(Key::verbatim(names[component])) = value_of(component).leak();
    }
    return all;
}

struct QueryWriter {
    std::string_view numeric_prefix, separator;
    Rc<String> (*encode)(String*);
    StringBuilder out;
    std::string name; ///< Of the entry that is being written.

    void write_entry(bool is_inner, Value key, Value value) {
        const ScopeExit shorten([this, size = name.size()] { name.resize(size); });
        name.append(is_inner ? "%5B" : key.is_int() ? numeric_prefix : "");
        name.append(encode(to_string(key))->view()).append(is_inner ? "%5D" : "");
        if (value.is_object() && is_enum_case(value.as_object())) {
            if (enum_case_value(value.as_object()).is_undef()) {
                throw_value_error("Unbacked enum {} cannot be converted to a string", type_name(value));
            }
            value = enum_case_value(value.as_object());
        }
        if (value.is_array() || value.is_object()) return write_all(true, value);
        if (value.is_null() || value.is_resource()) return;
        if (out.size() > 0) out += separator;
        ((out += name) += '=') += value.is_false() ? "0" : encode(to_string(value))->view();
    }

    void write_all(bool is_inner, Value container) {
        const Visit visit(container.as_counted());
        if (visit.is_repeated()) return;
        if (container.is_array()) {
            for (const auto [key, value] : *container.as_array()) write_entry(is_inner, key.to_value(), value.deref());
            return;
        }
        if (overloaded_properties_of(container.as_object()->klass)) return write_all(is_inner, to_array(container));
        const std::unique_ptr<ObjectIterator> iterator =
            iterate_properties(container.as_object(), current_scope(), false);
        for (iterator->rewind(); iterator->valid(); iterator->next()) {
            write_entry(is_inner, to_string(iterator->key()), iterator->current().deref());
        }
    }
};

Rc<String> http_build_query(Value data, std::string_view numeric_prefix, String* separator, int64_t encoding) {
    if (data.is_object() && is_enum_case(data.as_object())) {
        throw_argument_as("TypeError", 1, "must not be an enum, {} given", type_name(data));
    }
    QueryWriter writer{numeric_prefix, separator ? separator->view() : setting_text("arg_separator.output"),
                       encoding == 2 ? url_encode<true> : url_encode<false>};
    writer.write_all(false, data);
    return writer.out.finish();
}

void parse_str(String* query, ByReference result) {
    FormData form(setting_number("max_input_vars"), "");
    form.read_query(query->data(), setting_text("arg_separator.input"));
    result.assign(std::move(form.variables));
}

constexpr BuiltinFunction functions[] = {
    function<url_encode<false>>("urlencode(string $string): string").pure(),
    function<url_encode<true>>("rawurlencode(string $string): string").pure(),
    function<url_decode<false>>("urldecode(string $string): string").pure(),
    function<url_decode<true>>("rawurldecode(string $string): string").pure(),
    function<parse_url>("parse_url(string $url, int $component = -1): array|string|int|false|null").pure(),
    function<http_build_query>("http_build_query(object|array $data, string $numeric_prefix = '', ?string "
                               "$arg_separator = null, int $encoding_type = PHP_QUERY_RFC1738): string"),
    function<parse_str>("parse_str(string $string, &$result): void"),
};
constexpr BuiltinConstant constants[] = {
    constant("PHP_URL_SCHEME", 0),    constant("PHP_URL_HOST", 1),     constant("PHP_URL_PORT", 2),
    constant("PHP_URL_USER", 3),      constant("PHP_URL_PASS", 4),     constant("PHP_URL_PATH", 5),
    constant("PHP_URL_QUERY", 6),     constant("PHP_URL_FRAGMENT", 7), constant("PHP_QUERY_RFC1738", 1),
    constant("PHP_QUERY_RFC3986", 2),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

Rc<String> encode_url(String* text) { return url_encode<true>(text); }
Rc<String> decode_url(std::string_view text) { return url_decode<false>(text); }
Rc<String> decode_raw_url(std::string_view text) { return url_decode<true>(text); }

} // namespace zou
