#include "ext/standard/streams/convert_filters.h"

#include "ext/standard/encodings.h"
#include "ext/standard/text.h"
#include "runtime/builtin_errors.h"
#include "runtime/conversions.h"

#include <charconv>

namespace zou {

namespace {

/// It holds back the bytes that it cannot convert until more have come.
class Converter : public StreamFilter {
public:
    bool transform(Stream&, std::string& bytes, bool is_closing) final {
        std::string_view rest = held_ += bytes;
        bytes.clear();
        const bool is_valid = convert(rest, bytes, is_closing);
        held_.erase(0, held_.size() - rest.size());
        if (!is_valid) function_warning("Stream filter (convert.{}): invalid byte sequence", name);
        return is_valid;
    }

    void configure(const Array* options) {
        const auto flag = [&](String* key) { return options->contains(key) && to_bool(options->get(key)); };
        is_binary_ = flag("binary"_s);
        encodes_first_ = flag("force-encode-first"_s);
        if (options->contains("line-length"_s)) room_ = line_length_ = to_int(options->get("line-length"_s));
        if (options->contains("line-break-chars"_s)) {
            line_break_ = to_string(options->get("line-break-chars"_s))->view();
        } else if (breaks_lines()) {
            line_break_ = "\r\n";
        }
    }

    std::string name;

protected:
    /// Takes what it can off `in`. False if that is malformed.
    virtual bool convert(std::string_view& in, std::string& out, bool is_closing) = 0;

    bool breaks_lines() const { return line_length_ >= 4; }
    /// Appends `piece`, on a new line after `mark` if both would not fit on this one.
    void put(std::string& out, std::string_view piece, std::string_view mark) {
        if (breaks_lines() && room_ < std::ssize(piece) + std::ssize(mark)) end_line(out += mark);
        out += piece;
        room_ -= std::ssize(piece);
    }
    void end_line(std::string& out) { out += line_break_, room_ = line_length_; }

    std::string line_break_;
    int64_t line_length_ = 0, room_ = 0;
    bool is_binary_ = false, encodes_first_ = false;

private:
    std::string held_;
};

class Base64Encoder final : public Converter {
    bool convert(std::string_view& in, std::string& out, bool is_closing) override {
        const size_t ready = in.size() - (is_closing ? 0 : in.size() % 3);
        const Rc<String> text = base64_encode(in.substr(0, ready));
        in.remove_prefix(ready);
        if (!breaks_lines()) return out = text->view(), true;
        for (size_t at = 0; at < text->size(); at += 4) put(out, text->view().substr(at, 4), "");
        return true;
    }
};

class Base64Decoder final : public Converter {
    bool convert(std::string_view& in, std::string& out, bool) override {
        for (const char c : std::exchange(in, {})) {
            const int digit = is_upper(c)   ? c - 'A'
                              : is_alpha(c) ? c - 'a' + 26
                              : is_digit(c) ? c - '0' + 52
                              : c == '+'    ? 62
                              : c == '/'    ? 63
                                            : -1;
            is_padded_ |= c == '=';
            if (is_padded_ && (digit >= 0 || bit_count_ % 6 == 0)) return false;
            if (digit < 0) continue;
            bits_ = bits_ << 6 | digit;
            if ((bit_count_ += 6) >= 8) out += static_cast<char>(bits_ >> (bit_count_ -= 8));
        }
        return true;
    }

    unsigned bits_ = 0, bit_count_ = 0;
    bool is_padded_ = false;
};

class QuotedPrintableEncoder final : public Converter {
    bool convert(std::string_view& in, std::string& out, bool is_closing) override {
        const bool keeps_breaks = !is_binary_ && breaks_lines() && !line_break_.empty();
        while (!in.empty()) {
            const std::string_view after_blanks = in.substr(std::min(in.find_first_not_of(" \t"), in.size()));
            const size_t blanks = is_binary_ ? 0 : in.size() - after_blanks.size();
            const bool ends_line = keeps_breaks && after_blanks.starts_with(line_break_);
            if (keeps_breaks && !ends_line && !is_closing && line_break_.starts_with(after_blanks)) break;
            if (ends_line && blanks == 0) {
                end_line(out);
                in.remove_prefix(line_break_.size());
                continue;
            }
            for (size_t count = std::max<size_t>(blanks, 1); count > 0; --count, in.remove_prefix(1)) {
                const bool is_first = encodes_first_ && room_ >= line_length_;
                const bool is_plain = blanks ? !ends_line : in[0] > ' ' && in[0] <= '~' && in[0] != '=' && !is_first;
                put(out, is_plain ? std::string(1, in[0]) : fmt::format("={:02X}", static_cast<uint8_t>(in[0])), "=");
            }
        }
        return true;
    }
};

class QuotedPrintableDecoder final : public Converter {
    bool convert(std::string_view& in, std::string& out, bool is_closing) override {
        for (size_t plain;
             out += in.substr(0, plain = std::min(in.find('='), in.size())), in.remove_prefix(plain), !in.empty();) {
            const std::string_view rest = in.substr(std::min(in.find_first_not_of(" \t", 1), in.size()));
            const std::string_view soft_break = !line_break_.empty()                 ? std::string_view(line_break_)
                                                : rest.starts_with('\n')             ? "\n"
                                                : rest.size() > 1 && rest[1] != '\n' ? "\r"
                                                                                     : "\r\n";
            if (const int byte = hex_pair_at(in, 1); byte >= 0) {
                out += static_cast<char>(byte);
                in.remove_prefix(3);
            } else if (rest.starts_with(soft_break)) {
                in = rest.substr(soft_break.size());
            } else {
                return !is_closing && (in.size() < 3 || soft_break.starts_with(rest));
            }
        }
        return true;
    }
};

/// What is not well formed passes as it is.
class Dechunker final : public StreamFilter {
    bool transform(Stream&, std::string& bytes, bool) override {
        std::string_view in = held_ += bytes;
        bytes.clear();
        while (!in.empty() && step(in, bytes)) {
        }
        held_.erase(0, held_.size() - in.size());
        return true;
    }

    /// False if it needs more input.
    bool step(std::string_view& in, std::string& out) {
        if (left_ > 0) {
            const std::string_view data = in.substr(0, left_);
            if (!has_ended_) out += data;
            return left_ -= data.size(), in.remove_prefix(data.size()), true;
        }
        const size_t line_end = in.find('\n');
        size_t size = 0;
        const bool has_size = std::from_chars(in.begin(), in.end(), size, 16).ec == std::errc();
        if (is_after_data_ ? in[0] != '\r' && in[0] != '\n' : !has_size) return left_ = SIZE_MAX, true;
        if (line_end == not_found) return false;
        in.remove_prefix(line_end + 1);
        is_after_data_ = !is_after_data_;
        has_ended_ = is_after_data_ && size == 0;
        left_ = has_ended_ ? SIZE_MAX : size;
        return true;
    }

    std::string held_;
    size_t left_ = 0;
    bool is_after_data_ = false, has_ended_ = false;
};

} // namespace

std::shared_ptr<StreamFilter> make_convert_filter(std::string_view name, Value parameters) {
    if (!parameters.is_undef() && !parameters.is_array())
        return function_warning("Stream filter (convert.{}): invalid filter parameter", name), nullptr;
    std::shared_ptr<Converter> filter;
    if (equals_ignoring_case(name, "base64-encode")) filter = std::make_shared<Base64Encoder>();
    if (equals_ignoring_case(name, "base64-decode")) filter = std::make_shared<Base64Decoder>();
    if (equals_ignoring_case(name, "quoted-printable-encode")) filter = std::make_shared<QuotedPrintableEncoder>();
    if (equals_ignoring_case(name, "quoted-printable-decode")) filter = std::make_shared<QuotedPrintableDecoder>();
    if (!filter) return nullptr;
    filter->name = name;
    if (parameters.is_array()) filter->configure(parameters.as_array());
    return filter;
}

std::shared_ptr<StreamFilter> make_dechunk_filter() { return std::make_shared<Dechunker>(); }

} // namespace zou
