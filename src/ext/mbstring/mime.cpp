// The encoded words of mail headers (RFC 2047), and sending mail with them.
#include "base/ascii.h"
#include "ext/iconv/encoded_words.h"
#include "ext/mbstring/state.h"
#include "ext/standard/mail.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"

#include <algorithm>

namespace zou::mbstring {

namespace {

bool is_plain(char c) { return c > ' ' && c <= '~' && c != '=' && c != '?' && c != '_'; }
bool is_kept_by_q(char c) { return is_alpha(c) || (c && std::strchr("!*+-/", c)); }

class HeaderWriter {
public:
    HeaderWriter(const Encoding& charset, bool is_base64, std::string_view newline, int64_t indent)
        : charset_(charset), is_base64_(is_base64),
          newline_(newline.substr(0, std::min<size_t>(newline.find('\0'), 8))),
          indent_(indent < 0 || indent >= 74 ? 0 : indent) {}

    /// Words of ASCII stay as they are, up to the first that cannot.
    Rc<String> write(String* text) {
        const Rc<String> decoded = decode(text, internal_encoding());
        std::string_view rest = decoded->view();
        if (std::all_of(rest.begin() + std::min(rest.find_first_not_of(' '), rest.size()), rest.end(), is_plain))
            return text;
        while (!rest.empty()) {
            const size_t start = std::min(rest.find_first_not_of(' '), rest.size());
            const std::string_view word = rest.substr(0, rest.find(' ', start));
            if (!std::all_of(word.begin() + start, word.end(), is_plain) || word.size() > 74) break;
            separate(column() + word.size() > 74);
            out_ += word;
            rest.remove_prefix(std::min(word.size() + 1, rest.size()));
        }
        if (!rest.empty()) separate(column() + charset_.mime_name.size() > 55);
        while (!rest.empty()) {
            rest.remove_prefix(write_encoded_word(rest));
            if (!rest.empty()) separate(true);
        }
        return out_.finish();
    }

private:
    size_t column() const { return out_.size() - line_start_ + indent_; }

    void separate(bool breaks_line) {
        if (breaks_line) out_ += newline_;
        if (breaks_line || out_.size() > 0) out_ += ' ';
        if (breaks_line) std::tie(line_start_, indent_) = std::pair(out_.size(), 0);
    }

    Rc<String> transfer_encoded(std::string_view bytes) const {
        return encode_word_text(bytes, is_base64_, is_kept_by_q);
    }

    /// Writes as much as the line takes, and returns its size.
    size_t write_encoded_word(std::string_view decoded) {
        ((out_ += "=?") += charset_.mime_name) += is_base64_ ? "?B?" : "?Q?";
        const size_t room = 73 - std::min<size_t>(column(), 73);
        const size_t size =
            std::max(size_of_characters(decoded, 1), fitting_size(decoded, charset_, room, [&](std::string_view bytes) {
                         return transfer_encoded(bytes)->size();
                     }));
        Substitution substitution;
        (out_ +=
         transfer_encoded(encode(String::make(decoded.substr(0, size)), charset_, substitution)->view())->view()) +=
            "?=";
        return size;
    }

    const Encoding& charset_;
    bool is_base64_;
    std::string_view newline_;
    size_t indent_, line_start_ = 0;
    StringBuilder out_;
};

Rc<String> mb_encode_mimeheader(String* text, String* charset_name, String* transfer, std::string_view newline,
                                int64_t indent) {
    const Language& language = current_language();
    const Encoding& charset = charset_name ? encoding_argument(charset_name, 2) : *find_encoding(language.mail_charset);
    if (charset.mime_name.empty() || charset.name == "Quoted-Printable")
        throw_argument_error(2, "\"{}\" cannot be used for MIME header encoding", charset_name->data());
    bool is_base64 = charset_name || language.header_encoding == "BASE64";
    if (const char letter = transfer ? to_upper(transfer->data()[0]) : '\0'; letter == 'B' || letter == 'Q')
        is_base64 = letter == 'B';
    return HeaderWriter(charset, is_base64, newline, indent).write(text);
}

/// Reads an encoded word from the start of `text`, if there is one whose charset is known.
bool read_encoded_word(std::string_view& text, StringBuilder& out) {
    const std::optional<EncodedWord> word = EncodedWord::at_start_of(text);
    const Encoding* charset = word ? find_encoding(word->charset) : nullptr;
    if (!charset) return false;
    out += decode(word->bytes(), *charset)->view();
    text.remove_prefix(word->size);
    return true;
}

Rc<String> mb_decode_mimeheader(std::string_view text) {
    static constexpr ByteSet blanks(" \t\r\n");
    StringBuilder out;
    for (bool follows_word = false; !text.empty();) {
        if (read_encoded_word(text, out)) {
            follows_word = true;
            continue;
        }
        const bool is_fold = text[0] == '\r' || text[0] == '\n';
        if (is_fold || (follows_word && blanks.has(text[0]))) {
            text.remove_prefix(blanks.span(text));
            if (follows_word && read_encoded_word(text, out)) continue;
            if (!text.empty()) out += ' ';
        } else {
            out += text[0] & 0x80 ? malformed_mark : text[0];
            text.remove_prefix(1);
        }
        follows_word = false;
    }
    Substitution substitution;
    return encode(out.finish(), internal_encoding(), substitution);
}

/// The value of the header in lines such as `mail` takes.
std::optional<std::string_view> find_header(std::string_view lines, std::string_view name) {
    while (!lines.empty()) {
        const std::string_view line = lines.substr(0, lines.find_first_of("\r\n"));
        lines.remove_prefix(std::min(line.size() + 1, lines.size()));
        if (line.size() > name.size() && line[name.size()] == ':' &&
            equals_ignoring_case(line.substr(0, name.size()), name))
            return line.substr(std::min(line.find_first_not_of(" \t", name.size() + 1), line.size()));
    }
    return {};
}

bool mb_send_mail(Path to, Path subject, Path message, Value given_headers, String* parameters) {
    const Language& language = current_language();
    std::string headers = mail_header_lines(given_headers, 4);
    const std::optional type = find_header(headers, "Content-Type"),
                        transfer = find_header(headers, "Content-Transfer-Encoding");
    const Encoding *charset = find_encoding(language.mail_charset), *body = find_encoding(language.body_encoding);
    if (const size_t at = type ? to_lower(*type).find("charset") : not_found; at != not_found) {
        std::string_view name = type->substr(std::min(type->find_first_not_of("= \"", at + 7), type->size()));
        name = name.substr(0, name.find_first_of("\" ;"));
        if (!(charset = find_encoding(name))) {
            function_warning("Unsupported charset \"{}\" - will be regarded as ascii", name);
            charset = &encoding_named<"ASCII">();
        }
    }
    if (transfer) {
        body = find_encoding(*transfer);
        if (!body || (body->name != "BASE64" && body->name != "7bit" && body->name != "8bit")) {
            function_warning("Unsupported transfer encoding \"{}\" - will be regarded as 8bit", *transfer);
            body = &encoding_named<"8bit">();
        }
    }

    const std::string_view newline = mail_line_end();
    const bool has_type = type.has_value(), has_transfer = transfer.has_value();
    const auto add_header = [&](const std::string& line) { (headers += headers.empty() ? "" : newline) += line; };
    if (!find_header(headers, "MIME-Version")) add_header("MIME-Version: 1.0");
    if (!has_type) add_header(fmt::format("Content-Type: text/plain; charset={}", charset->mime_name));
    if (!has_transfer) add_header(fmt::format("Content-Transfer-Encoding: {}", body->name));

    constexpr int64_t subject_indent = 32; // Leaves room for the tag of a mailing list.
    const Rc<String> title = HeaderWriter(*charset, language.header_encoding == "BASE64", newline, subject_indent)
                                 .write(String::make(subject));
    const Rc<String> content =
        convert(convert(String::make(message), internal_encoding(), *charset), encoding_named<"8bit">(), *body);
    return send_mail(to, title->view(), content->view(), headers, parameters ? parameters->view() : "");
}

constexpr BuiltinFunction functions[] = {
    function<mb_encode_mimeheader>("mb_encode_mimeheader(string $string, ?string $charset = null, ?string "
                                   "$transfer_encoding = null, string $newline = \"\\r\\n\", int $indent = 0): string"),
    function<mb_decode_mimeheader>("mb_decode_mimeheader(string $string): string"),
    function<mb_send_mail>("mb_send_mail(string $to, string $subject, string $message, array|string "
                           "$additional_headers = [], ?string $additional_params = null): bool"),
};
ZOU_BUILTINS("mbstring", .functions = functions);

} // namespace

} // namespace zou::mbstring
