// From JSON to values. The NUL that ends every string stops each scan.
#include "ext/json/json.h"
#include "ext/standard/byte_blocks.h"
#include "ext/standard/text.h"
#include "ext/standard/utf8.h"
#include "runtime/executor.h"
#include "runtime/objects.h"
#include "runtime/symbols.h"
#include "value/numbers.h"

#include <vector>

namespace zou::json {

namespace {

constexpr auto is_plain = [] {
    ByteSet table;
    for (int byte = ' '; byte < 0x80; ++byte) {
        if (byte != '"' && byte != '\\') table.add(byte);
    }
    return table;
}();

/// Each step gives undef, or false, once it has set the error.
class Decoder {
public:
    Decoder(const String* text, int64_t flags, int64_t most_depth)
        : at_(text->data()), end_(at_ + text->size()), flags_(flags), depth_left_(most_depth) {}

    Error error = Error::None;

    Owned read_document() {
        Owned value = read_value();
        return value.is_undef() || (peek() == '\0' && at_ == end_) ? std::move(value) : refuse_token();
    }

private:
    Owned fail(Error reason) {
        error = reason;
        return Value::undef();
    }

    /// A token that is itself malformed is reported as such, wherever it stands.
    Owned refuse_token() {
        if (std::string_view ignored; *at_ == '"' && !read_string(ignored)) return Value::undef();
        if (at_ == end_) return fail(Error::Syntax);
        size_t size = 0;
        const char32_t codepoint = read_utf8({at_, end_}, size);
        return fail(codepoint == invalid_codepoint            ? Error::Utf8
                    : codepoint < ' ' && !is_json_space(*at_) ? Error::ControlCharacter
                                                              : Error::Syntax);
    }

    static bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; }
    /// Passes whole blocks up to the first byte whose bit `stops_in` sets, or to near the end.
    ZOU_INLINE void skip_blocks(auto stops_in) {
        for (; end_ - at_ >= ptrdiff_t{block_size}; at_ += block_size)
            if (const unsigned stops = stops_in(whole_block(at_))) return void(at_ += std::countr_zero(stops));
    }
    char peek() {
        if (*at_ == '\n') {
            ++at_;
            skip_blocks([](__m128i bytes) {
                return (equal_bytes(bytes, _mm_set1_epi8(' ')) | equal_bytes(bytes, _mm_set1_epi8('\t'))) ^ 0xffff;
            });
        }
        while (is_json_space(*at_)) ++at_;
        return *at_;
    }
    bool take(char c) { return peek() == c && (++at_, true); }

    Owned read_word(std::string_view word, Value meaning) {
        for (const char letter : word) {
            if (*at_ != letter) return fail(Error::Syntax);
            ++at_;
        }
        return meaning;
    }

    Owned read_value() {
        switch (std::string_view text; peek()) {
        case '"': return read_string(text) ? Owned(String::make(text)) : Owned(Value::undef());
        case '[': return read_container(']');
        case '{': return read_container('}');
        case 't': return read_word("true", true);
        case 'f': return read_word("false", false);
        case 'n': return read_word("null", {});
        default: return is_digit(at_[*at_ == '-']) ? read_number() : refuse_token();
        }
    }

    Owned read_number() {
        const auto skip_digits = [&] {
            while (is_digit(*at_)) ++at_;
        };
        const char* const start = at_;
        at_ += *at_ == '-';
        if (*at_++ != '0') skip_digits();
        if (*at_ == '.' && is_digit(at_[1])) ++at_, skip_digits();
        if (to_lower(*at_) == 'e' && is_digit(at_[1 + (at_[1] == '+' || at_[1] == '-')])) at_ += 2, skip_digits();
        const std::string_view text(start, at_);
        const NumericPrefix prefix = parse_numeric_prefix(text);
        return prefix.overflowed && (flags_ & BigIntAsString) ? Owned(String::make(text)) : Owned(prefix.number);
    }

    /// The four hexadecimal digits after "\u" at `at`, or -1.
    int unit_at(const char* at) const {
        if (at[0] != '\\' || at[1] != 'u') return -1;
        const int high = hex_pair_at({at, end_}, 2), low = hex_pair_at({at, end_}, 4);
        return high < 0 || low < 0 ? -1 : high << 8 | low;
    }

    Error read_escape() {
        if (const size_t letter = escape_letters.find(at_[1]); letter != not_found) {
            unescaped_ += escaped_bytes[letter];
            at_ += 2;
            return Error::None;
        }
        int codepoint = unit_at(at_);
        if (codepoint < 0) return Error::Syntax;
        at_ += 6;
        if (is_surrogate(codepoint)) {
            const int low = unit_at(at_);
            if (codepoint >= 0xdc00 || low < 0xdc00 || low > 0xdfff) return Error::Utf16;
            codepoint = 0x10000 + ((codepoint & 0x3ff) << 10 | (low & 0x3ff));
            at_ += 6;
        }
        append_utf8(unescaped_, codepoint);
        return Error::None;
    }

    /// `text` is valid until the next string is read.
    bool read_string(std::string_view& text) {
        unescaped_.truncate(0);
        for (const char* pending = ++at_; error == Error::None;) {
            skip_blocks([](__m128i bytes) {
                // As signed numbers, the bytes beyond ASCII are below a space too.
                return equal_bytes(bytes, _mm_set1_epi8('"')) | equal_bytes(bytes, _mm_set1_epi8('\\')) |
                       static_cast<unsigned>(_mm_movemask_epi8(_mm_cmplt_epi8(bytes, _mm_set1_epi8(' '))));
            });
            while (is_plain.has(*at_)) ++at_;
            if (*at_ == '"') {
                text = {pending, at_++};
                if (unescaped_.size() > 0) text = (unescaped_ += text).view();
                return true;
            }
            if (size_t size = 0; (*at_ & 0x80) && read_utf8({at_, end_}, size) != invalid_codepoint) {
                do at_ += size;
                while ((*at_ & 0x80) && read_utf8({at_, end_}, size = 0) != invalid_codepoint);
                continue;
            }
            unescaped_ += {pending, at_};
            if (*at_ == '\\') {
                error = read_escape();
            } else if (!(*at_ & 0x80)) {
                error = Error::ControlCharacter;
            } else if (flags_ & (IgnoreInvalidUtf8 | SubstituteInvalidUtf8)) {
                if (flags_ & SubstituteInvalidUtf8) append_utf8(unescaped_, 0xfffd);
                ++at_;
            } else {
                error = Error::Utf8;
            }
            pending = at_;
        }
        return false;
    }

    /// Records repeat their keys: sharing them saves memory, and hashing.
    Owned read_key() {
        std::string_view text;
        if (peek() != '"') return refuse_token();
        if (!read_string(text)) return Value::undef();
        Rc<String>& recent = recent_keys_[text.empty() ? 0 : (text.size() * 7 + text[0] * 3 + text.back()) % 64];
        if (!recent || recent->view() != text) recent = key_from_text(text);
        return take(':') ? Owned(recent) : refuse_token();
    }

    bool push(Owned value) {
        check_memory_at(pushed_++);
        return !stack_.emplace_back(std::move(value)).is_undef();
    }

    /// The members wait on a stack, so that their container is made in its final size.
    Owned read_container(char closing) {
        if (--depth_left_ == 0) return fail(Error::Depth);
        check_stack();
        ++at_;
        const size_t first = stack_.size();
        Rc<Object> object;
        const auto make_object = [&] {
            if (!object && closing == '}' && !(flags_ & ObjectAsArray))
                object = instantiate(builtin_class<"stdClass">());
        };
        if (peek() != ']' && *at_ != '}') {
            do {
                if ((closing == '}' && !push(read_key())) || !push(read_value())) return Value::undef();
                make_object(); // PHP gives it its id after its first member.
            } while (take(','));
        }
        make_object();
        if (!take(closing)) return *at_ == ']' || *at_ == '}' ? fail(Error::StateMismatch) : refuse_token();
        ++depth_left_;
        const std::span<Owned> members = std::span(stack_).subspan(first);
        Owned container = closing == ']' ? make_list(members) : make_map(members, object);
        stack_.resize(first);
        return container;
    }

    static Owned make_list(std::span<Owned> members) {
        ArrayRc list = members.empty() ? ArrayRc() : ArrayRc::list(members.size());
        for (Owned& member : members) list.append(std::move(member));
        return list;
    }

    Owned make_map(std::span<Owned> members, Object* object) {
        const bool is_array = !object;
        ArrayRc map = members.empty() ? ArrayRc() : ArrayRc::map(members.size() / 2);
        for (size_t i = 0; i < members.size(); i += 2) {
            String* name = members[i].as_string();
            if (!is_array && name->view().starts_with('\0')) return fail(Error::InvalidPropertyName);
            map.set(is_array ? Key(name) : Key::verbatim(name), std::move(members[i + 1]));
        }
        if (is_array) return map;
        if (!members.empty()) object->dynamic_properties = map.leak();
        return object;
    }

    const char* at_;
    const char* end_;
    int64_t flags_, depth_left_;
    StringBuilder unescaped_;
    std::vector<Owned> stack_;
    size_t pushed_ = 0;
    Rc<String> recent_keys_[64];
};

} // namespace

Error decode(Owned& result, const String* text, int64_t flags, int64_t most_depth) {
    Decoder decoder(text, flags, most_depth);
    result = decoder.read_document();
    if (result.is_undef()) result = {};
    return decoder.error;
}

} // namespace zou::json
