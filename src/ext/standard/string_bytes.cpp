// Functions on the single bytes of strings: case, codes, escapes.
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/operators.h"

#include <algorithm>

namespace zou {

namespace {

Rc<String> copy_of(std::string_view text) {
    Rc<String> copy = String::allocate(text.size());
    copy_bytes(copy->mutable_data(), text);
    return copy;
}

template <char (*convert)(char)> Rc<String> convert_first(String* string) {
    const char first = convert(string->data()[0]);
    if (first == string->data()[0]) return string;
    Rc<String> copy = copy_of(string->view());
    copy->mutable_data()[0] = first;
    return copy;
}

Rc<String> ucwords(std::string_view string, String* separators) {
    const ByteSet& set = ByteSet::listed_by(separators, true);
    Rc<String> result = copy_of(string);
    char* bytes = result->mutable_data();
    for (size_t i = 0; i < string.size(); ++i) {
        if (i == 0 || set.has(bytes[i - 1])) bytes[i] = to_upper(bytes[i]);
    }
    return result;
}

Rc<String> strrev(std::string_view string) {
    Rc<String> result = String::allocate(string.size());
    std::reverse_copy(string.begin(), string.end(), result->mutable_data());
    return result;
}

int64_t ord(String* character) {
    if (character->size() == 0) function_deprecated("Providing an empty string is deprecated");
    if (character->size() > 1) {
        function_deprecated("Providing a string that is not one byte long is deprecated. Use ord($str[0]) instead");
    }
    return static_cast<unsigned char>(character->data()[0]);
}

String* chr(int64_t codepoint) {
    if (codepoint < 0 || codepoint > 255) {
        function_deprecated(
            "Providing a value not in-between 0 and 255 is deprecated, this is because a byte value must "
            "be in the [0, 255] interval. The value used will be constrained using % 256");
    }
    return String::of_byte(static_cast<unsigned char>(codepoint));
}

void require_alphanumeric(std::string_view string) {
    if (string.empty()) throw_argument_error(1, "must not be empty");
    if (!std::all_of(string.begin(), string.end(), is_alnum)) {
        throw_argument_error(1, "must be composed only of alphanumeric ASCII characters");
    }
}

Rc<String> str_increment(std::string_view string) {
    require_alphanumeric(string);
    return increment_text(string);
}

Rc<String> str_decrement(std::string_view string) {
    require_alphanumeric(string);
    if (string[0] == '0' || string == "a" || string == "A")
        throw_argument_error(1, "\"{}\" is out of decrement range", string);
    std::string text(string);
    bool borrows = true;
    for (size_t i = text.size(); borrows && i-- > 0;) {
        borrows = text[i] == '0' || to_lower(text[i]) == 'a';
        text[i] += !borrows ? -1 : text[i] == '0' ? 9 : 25;
    }
    return String::make(std::string_view(text).substr(borrows || (text[0] == '0' && text.size() > 1)));
}

void put_backslash(StringBuilder& out, char byte) { (out += '\\') += byte ? byte : '0'; }

constexpr ByteSet slashed({"'\"\\\0", 4}), special_in_patterns(".\\+*?[^$()]");

Rc<String> addslashes(String* string) { return escape_bytes(string, slashed, put_backslash); }
Rc<String> quotemeta(String* string) { return escape_bytes(string, special_in_patterns, put_backslash); }

constexpr std::string_view control_letters = "abtnvfr"; // From '\a' on.

Rc<String> addcslashes(String* string, String* characters) {
    if (string->size() == 0) return string;
    return escape_bytes(string, ByteSet::listed_by(characters, true), [](StringBuilder& out, unsigned char byte) {
        out += '\\';
        if (byte >= ' ' && byte <= '~') {
            out += static_cast<char>(byte);
        } else if (byte >= '\a' && byte <= '\r') {
            out += control_letters[byte - '\a'];
        } else {
            for (const int shift : {6, 3, 0}) out += static_cast<char>('0' + (byte >> shift & 7));
        }
    });
}

Rc<String> stripslashes(String* string) {
    const std::string_view text = string->view();
    if (text.find('\\') == not_found) return string;
    StringBuilder out(text.size());
    for (size_t i = 0; i < text.size(); ++i) {
        if (text[i] != '\\') {
            out += text[i];
        } else if (++i < text.size()) {
            out += text[i] == '0' ? '\0' : text[i];
        }
    }
    return out.finish();
}

Rc<String> stripcslashes(String* string) {
    const std::string_view text = string->view();
    if (text.find('\\') == not_found) return string;
    StringBuilder out(text.size());
    for (size_t i = 0; i < text.size();) {
        const auto read_number = [&](int base, int most_digits) {
            int number = 0;
            while (most_digits-- > 0 && digit_value(text.data()[i]) < base)
                number = number * base + digit_value(text[i++]);
            return static_cast<char>(number);
        };
        if (text[i] != '\\' || i + 1 == text.size()) {
            out += text[i++];
        } else if (digit_value(text[++i]) < 8) {
            out += read_number(8, 3);
        } else if (const char letter = text[i++]; letter == 'x' && digit_value(text.data()[i]) < 16) {
            out += read_number(16, 2);
        } else {
            const size_t control = control_letters.find(letter);
            out += control == not_found ? letter : static_cast<char>('\a' + control);
        }
    }
    return out.finish();
}

Rc<String> nl2br(String* string, bool use_xhtml) {
    const std::string_view text = string->view();
    static constexpr ByteSet newlines("\r\n");
    if (newlines.span(text, false) == text.size()) return string;
    StringBuilder out(text.size() + 32);
    for (size_t i = 0; i < text.size(); ++i) {
        if (newlines.has(text[i])) {
            out += use_xhtml ? "<br />" : "<br>";
            if (newlines.has(text.data()[i + 1]) && text[i + 1] != text[i]) out += text[i++];
        }
        out += text[i];
    }
    return out.finish();
}

constexpr BuiltinFunction functions[] = {
    function<lowercase>("strtolower(string $string): string").pure(),
    function<uppercase>("strtoupper(string $string): string").pure(),
    function<convert_first<to_upper>>("ucfirst(string $string): string").pure(),
    function<convert_first<to_lower>>("lcfirst(string $string): string").pure(),
    function<ucwords>("ucwords(string $string, string $separators = \" \\t\\r\\n\\f\\v\"): string").pure(),
    function<strrev>("strrev(string $string): string").pure(),
    function<ord>("ord(string $character): int").pure(),
    function<chr>("chr(int $codepoint): string").pure(),
    function<str_increment>("str_increment(string $string): string").pure(),
    function<str_decrement>("str_decrement(string $string): string").pure(),
    function<addslashes>("addslashes(string $string): string").pure(),
    function<quotemeta>("quotemeta(string $string): string").pure(),
    function<addcslashes>("addcslashes(string $string, string $characters): string").pure(),
    function<stripslashes>("stripslashes(string $string): string").pure(),
    function<stripcslashes>("stripcslashes(string $string): string").pure(),
    function<nl2br>("nl2br(string $string, bool $use_xhtml = true): string").pure(),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
