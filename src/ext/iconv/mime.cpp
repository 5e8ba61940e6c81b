// Encoding and decoding mail headers.
#include "base/ascii.h"
#include "ext/iconv/encoded_words.h"
#include "ext/iconv/functions.h"
#include "ext/mbstring/characters.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"

namespace zou {

namespace {

enum DecodeMode { Strict = 1, ContinueOnError = 2 };

bool is_kept_by_q(char c) { return c > ' ' && c <= '~' && c != '=' && c != '?' && c != '_'; }

struct EncodeOptions {
    bool is_base64 = true;
    std::string from = charset_argument(nullptr), to = from, line_break = "\r\n";
    int64_t line_length = 76;

    explicit EncodeOptions(const Array* options) {
        const auto text_of = [options](String* name) {
            const Value value = options->get(name);
            return value.is_string() ? value.as_string()->view() : "";
        };
        if (const std::string_view scheme = text_of("scheme"_s); !scheme.empty())
            is_base64 = to_upper(scheme[0]) != 'Q';
        if (!text_of("input-charset"_s).empty()) from = text_of("input-charset"_s);
        if (!text_of("output-charset"_s).empty()) to = text_of("output-charset"_s);
        if (options->contains("line-length"_s)) line_length = to_int(options->get("line-length"_s));
        if (options->contains("line-break-chars"_s)) line_break = to_string(options->get("line-break-chars"_s))->view();
    }
};

/// Takes as many characters off the UTF-8 as give an encoded text of at most `room` bytes. Null if none fits.
Rc<String> take_word_text(std::string_view& text, const EncodeOptions& options, int64_t room) {
    constexpr int64_t reserved_for_shift = 4;
    const auto encoded = [&](std::string_view part) {
        const Rc<String> bytes = convert_charset(part, "UTF-8", options.to.c_str());
        const bool fits =
            !options.is_base64 || std::ssize(bytes->view()) <=
                                      room / 4 * 3 - reserved_for_shift + (bytes->view().ends_with("\x1b(B") ? 3 : 0);
        const Rc<String> result = encode_word_text(bytes->view(), options.is_base64, is_kept_by_q);
        return fits && std::ssize(result->view()) <= room ? result : nullptr;
    };
    const auto start = [&](size_t count) { return text.substr(0, mbstring::size_of_characters(text, count)); };
    size_t fitting = 0;
    for (size_t most = std::min<size_t>(text.size(), std::max<int64_t>(room, 0)); fitting < most;) {
        const size_t count = (fitting + most + 1) / 2;
        encoded(start(count)) ? fitting = count : most = count - 1;
    }
    const std::string_view part = start(fitting);
    text.remove_prefix(part.size());
    return part.empty() && !text.empty() ? nullptr : encoded(part);
}

Rc<String> iconv_mime_encode(std::string_view name, std::string_view value, Array* given) {
    const EncodeOptions options(given);
    if (!is_usable_charset(options.from) || !is_usable_charset(options.to)) return nullptr;
    const auto too_long = [] { return function_warning("Buffer length exceeded"), nullptr; };
    const std::string opening = fmt::format("=?{}?{}?", options.to, options.is_base64 ? 'B' : 'Q');
    const int64_t limit = std::min<int64_t>(options.line_length, INT32_MAX), frame = std::ssize(opening) + 2;
    if (std::ssize(name) + 2 >= limit || frame + 5 >= limit) return too_long();
    const Rc<String> converted = convert_or_report(value, options.from.c_str(), options.to.c_str());
    const Rc<String> text = converted ? convert_or_report(converted->view(), options.to.c_str(), "UTF-8") : nullptr;
    if (!text) return nullptr;

    StringBuilder out;
    if (const Rc<String> plain_name = convert_charset(name, options.from.c_str(), "ASCII")) out += plain_name->view();
    out += ": ";
    int64_t room = limit - std::ssize(out.view());
    std::string_view rest = text->view();
    do {
        if (room < frame + (options.is_base64 ? 8 : 7)) {
            (out += options.line_break) += ' ';
            room = limit - 1;
        }
        const Rc<String> word = take_word_text(rest, options, room - frame);
        if (!word) return too_long();
        ((out += opening) += word->view()) += "?=";
        room = 0;
    } while (!rest.empty());
    return out.finish();
}

class HeaderReader {
public:
    HeaderReader(std::string_view text, int64_t mode, String* encoding)
        : rest_(text), mode_(mode), charset_(charset_argument(encoding)) {}

    bool is_at_end() const { return rest_.empty(); }

    /// The next header, without its folds. Null after a diagnostic.
    Rc<String> read() {
        if (!is_usable_charset(charset_)) return nullptr;
        if (!convert_charset("", "ASCII", charset_.c_str())) return fail(Conversion::Unsupported), nullptr;
        std::string_view blanks;
        for (bool follows_word = false; !rest_.empty();) {
            if (const size_t size = rest_.starts_with("\r\n") ? 2 : rest_.starts_with('\n')) {
                rest_.remove_prefix(size);
                if (take_blanks().empty()) break;
                blanks = follows_word ? "" : " ";
            } else if (const std::string_view taken = take_blanks(); !taken.empty()) {
                blanks = taken;
            } else {
                const bool is_word = rest_.starts_with("=?");
                if (!(std::exchange(follows_word, is_word) && is_word)) append(blanks, "ASCII");
                blanks = {};
                if (!(is_word ? read_word() : read_plain())) return nullptr;
            }
        }
        return out_.finish();
    }

private:
    std::string_view take(size_t size) {
        return std::exchange(rest_, rest_.substr(std::min(size, rest_.size()))).substr(0, size);
    }
    std::string_view take_blanks() { return take(rest_.find_first_not_of(" \t")); }
    bool fail(Conversion result) const { return report_conversion(result, "???", charset_), false; }

    Conversion append(std::string_view text, const char* from) {
        const size_t size = out_.size();
        const Conversion result = convert_charset(out_, text, from, charset_.c_str());
        if (result != Conversion::Complete) out_.truncate(size);
        return result;
    }

    bool read_plain() {
        const size_t size = rest_[0] & 0x80 ? 1 : rest_.find_first_of(mode_ & Strict ? " \t\r\n" : " \t\r\n=", 1);
        const std::string_view text =
            take(std::max<size_t>(std::min(size, ascii_prefix_size(rest_.substr(0, size))), 1));
        const Conversion result = append(text, "ASCII");
        return result == Conversion::Complete || mode_ & ContinueOnError || fail(result);
    }

    bool read_word() {
        const std::optional<EncodedWord> word = EncodedWord::at_start_of(rest_);
        if (!word || !word->is_closed) {
            if (!(mode_ & ContinueOnError)) return function_warning("Malformed string"), false;
            return read_plain();
        }
        const bool is_joined = word->size < rest_.size() && !is_space(rest_[word->size]);
        if (mode_ & Strict && is_joined) return read_plain();
        const std::string from(word->charset.substr(0, word->charset.find('*'))); // A language may follow.
        const Conversion result = append(word->bytes()->view(), from.c_str());
        const std::string_view whole = take(word->size);
        if (result == Conversion::Complete) return true;
        return mode_ & ContinueOnError ? (append(whole, "ASCII"), true) : fail(result);
    }

    std::string_view rest_;
    int64_t mode_;
    std::string charset_;
    StringBuilder out_;
};

Rc<String> iconv_mime_decode(std::string_view text, int64_t mode, String* encoding) {
    return HeaderReader(text, mode, encoding).read();
}

Owned iconv_mime_decode_headers(std::string_view text, int64_t mode, String* encoding) {
    ArrayRc headers;
    for (HeaderReader reader(text, mode, encoding); !reader.is_at_end();) {
        const Rc<String> header = reader.read();
        if (!header) return false;
        if (header->size() == 0) break;
        const std::string_view line = header->view();
        const size_t colon = line.find(':');
        if (colon == not_found) continue;
        const Rc<String> value =
            String::make(line.substr(std::min(line.find_first_not_of(" \t", colon + 1), line.size())));
        Value& cell = headers.cell(String::make(line.substr(0, colon)));
        if (cell.is_string()) replace(cell, to_array_of_one(cell));
        cell.is_array() ? void(ArrayRc::in(cell).append(value)) : replace(cell, value);
    }
    return headers;
}

constexpr BuiltinFunction functions[] = {
    function<iconv_mime_encode>(
        "iconv_mime_encode(string $field_name, string $field_value, array $options = []): string|false"),
    function<iconv_mime_decode>(
        "iconv_mime_decode(string $string, int $mode = 0, ?string $encoding = null): string|false"),
    function<iconv_mime_decode_headers>(
        "iconv_mime_decode_headers(string $headers, int $mode = 0, ?string $encoding = null): array|false"),
};
constexpr BuiltinConstant constants[] = {
    constant("ICONV_MIME_DECODE_STRICT", Strict),
    constant("ICONV_MIME_DECODE_CONTINUE_ON_ERROR", ContinueOnError),
};
ZOU_BUILTINS("iconv", .functions = functions, .constants = constants);

} // namespace

} // namespace zou
