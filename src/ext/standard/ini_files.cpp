#include "ext/standard/ini_files.h"

#include "ext/standard/streams/wrapper.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "runtime/settings.h"
#include "value/numbers.h"

#include <algorithm>

namespace zou {

namespace {

struct SyntaxError {
    std::string unexpected;
};

constexpr ByteSet blanks(" \t");

std::string_view trimmed(std::string_view text) {
    text.remove_prefix(blanks.span(text));
    return text.substr(0, text.find_last_not_of(" \t") + 1);
}

/// True, false or null for the words that mean those, else undef.
Value keyword_value(std::string_view word) {
    const std::string lower = word.size() <= 5 ? to_lower(word) : "";
    if (lower == "true" || lower == "on" || lower == "yes") return true;
    if (lower == "false" || lower == "off" || lower == "no" || lower == "none") return false;
    return lower == "null" ? Value::null() : Value::undef();
}

const char* token_name(Value keyword) {
    return keyword.is_null() ? "NULL_NULL" : keyword.as_bool() ? "BOOL_TRUE" : "BOOL_FALSE";
}

class IniParser {
public:
    IniParser(std::string_view text, bool keeps_sections, IniMode mode)
        : rest_(text), keeps_sections_(keeps_sections), mode_(mode) {}

    ArrayRc parse() {
        if (rest_.starts_with("\xef\xbb\xbf")) rest_.remove_prefix(3);
        while (take_while(ByteSet(" \t\r\n")), !rest_.empty()) {
            if (take(';')) {
                take_until("\r\n");
            } else if (take('[')) {
                read_section();
            } else {
                read_entry();
            }
        }
        return std::move(entries_);
    }

    const char* position() const { return rest_.data(); }

private:
    char peek() const { return rest_.empty() ? '\0' : rest_[0]; }
    bool take(char c) { return peek() == c && (rest_.remove_prefix(1), true); }
    std::string_view take_size(size_t size) { return std::exchange(rest_, rest_.substr(size)).substr(0, size); }
    std::string_view take_while(const ByteSet& set) { return take_size(set.span(rest_)); }
    std::string_view take_until(std::string_view ends) { return take_size(ByteSet(ends).span(rest_, false)); }
    bool is_at_line_end() const { return rest_.empty() || peek() == '\n' || peek() == '\r' || peek() == ';'; }

    [[noreturn]] void refuse(const char* expectation = "") const {
        const std::string token = rest_.empty()      ? "end of file"
                                  : is_at_line_end() ? "END_OF_LINE"
                                                     : fmt::format("'{}'", peek());
        throw SyntaxError{token + expectation};
    }

    void read_section() {
        std::string name(mode_ == IniMode::Raw ? take_until("]\r\n") : read_text("]\r\n;", false));
        if (!take(']')) throw SyntaxError{"end of file, expecting ']'"};
        if (mode_ == IniMode::Raw && name.size() > 1 && name[0] == name.back() && std::strchr("\"'", name[0]))
            name = name.substr(1, name.size() - 2);
        if (keeps_sections_) entries_.set(section_ = String::make(name), ArrayRc());
    }

    void read_entry() {
        const std::string_view name = trimmed(take_until("=\n\r\t;&|^$~(){}!\"[]"));
        if (name.empty()) refuse();
        std::optional<std::string> offset;
        if (take('[')) {
            take_while(blanks);
            offset = read_text("]\r\n;", true);
            if (!take(']')) throw SyntaxError{"end of file, expecting ']'"};
        } else if (const Value keyword = keyword_value(name); !keyword.is_undef()) {
            throw SyntaxError{token_name(keyword)};
        }
        take_while(blanks);
        if (!take('=')) return offset ? refuse(", expecting '='") : void();
        take_while(blanks);
        Owned value = mode_ == IniMode::Raw ? read_raw_value() : read_value();

        Value& cell = (section_ ? ArrayRc::in(entries_.cell(section_)) : entries_).cell(String::make(name));
        if (!offset) return replace(cell, std::move(value));
        if (!cell.is_array()) replace(cell, ArrayRc());
        if (offset->empty()) ArrayRc::in(cell).append(value);
        if (!offset->empty()) ArrayRc::in(cell).set(String::make(*offset), value);
    }

    Owned read_raw_value() {
        std::string_view line = take_until("\r\n");
        line = trimmed(line.substr(0, line.find(';', line.starts_with('"') ? line.rfind('"') : 0)));
        return String::make(
            line.size() > 1 && line.starts_with('"') && line.ends_with('"') ? line.substr(1, line.size() - 2) : line);
    }

    Owned read_value() {
        const std::string_view alone = trimmed(rest_.substr(0, ByteSet("\r\n;").span(rest_, false)));
        Value simple = keyword_value(alone);
        if (mode_ == IniMode::Typed && !alone.empty() && ByteSet("0123456789.-").span(alone) == alone.size()) {
            const NumericPrefix prefix = parse_numeric_prefix(alone);
            const bool is_written_plainly = !(alone[0] == '-' && prefix.number.is_float());
            if (prefix.is_numeric() && !prefix.overflowed && is_written_plainly) simple = prefix.number;
        }
        if (!simple.is_undef() || alone.empty()) {
            take_size(alone.size());
            return mode_ == IniMode::Typed && !alone.empty() ? Owned(simple) : to_string(simple);
        }
        is_computed_ = false;
        const std::string text = read_expression();
        if (!is_at_line_end()) refuse();
        const std::optional<int64_t> number =
            mode_ == IniMode::Typed && is_computed_ ? parse_canonical_int(text) : std::nullopt;
        return number ? Owned(*number) : String::make(text);
    }

    static int32_t number_in(const std::string& text) {
        return static_cast<int32_t>(std::strtoll(text.c_str(), nullptr, 10));
    }

    /// All binary operators bind alike, from the left.
    std::string read_expression() {
        std::string left = read_operand();
        while (take_while(blanks), peek() == '|' || peek() == '&' || peek() == '^') {
            is_computed_ = true;
            const char symbol = take_size(1)[0];
            const int32_t a = number_in(left), b = number_in(read_operand());
            left = std::to_string(symbol == '|' ? a | b : symbol == '&' ? a & b : a ^ b);
        }
        return left;
    }

    std::string read_operand() {
        check_stack();
        take_while(blanks);
        is_computed_ |= ByteSet("~!(").has(peek());
        if (take('~')) return std::to_string(~number_in(read_operand()));
        if (take('!')) return number_in(read_operand()) ? "0" : "1";
        if (take('(')) {
            std::string inner = read_expression();
            if (!take(')')) refuse(", expecting '^' or '|' or '&' or ')'");
            return inner;
        }
        const size_t before = rest_.size();
        std::string text = read_text("=\r\n;&|^~()!", true);
        if (rest_.size() == before) refuse();
        return text;
    }

    /// Joins words, quoted strings and variables, up to one of `ends`.
    std::string read_text(std::string_view ends, bool has_constants) {
        const ByteSet end_set(ends), word_ends(std::string(ends) + " \t\"'$");
        std::string text;
        while (!rest_.empty() && !end_set.has(peek())) {
            if (take('"')) {
                read_quoted(text);
                take_while(blanks);
            } else if (take('\'')) {
                text += take_until("'");
                if (!take('\'')) refuse();
            } else if (rest_.starts_with("${")) {
                text += read_variable();
            } else if (const std::string_view gap = take_while(blanks); !gap.empty()) {
                if (peek() != '"' && (rest_.empty() || !is_at_line_end()) && !(has_constants && peek() == ']'))
                    text += gap;
            } else {
                size_t size = 0;
                while (size < rest_.size() &&
                       (!word_ends.has(rest_[size]) || (rest_[size] == '$' && !rest_.substr(size).starts_with("${"))))
                    ++size;
                text += meaning_of(take_size(size), has_constants, ends[0] == '=');
            }
        }
        return text;
    }

    static std::string meaning_of(std::string_view word, bool has_constants, bool is_in_value) {
        if (const Value keyword = keyword_value(word); is_in_value && !keyword.is_undef())
            throw SyntaxError{token_name(keyword)};
        const bool is_name = std::all_of(word.begin(), word.end(), [](char c) { return is_alnum(c) || c == '_'; });
        const Constant* constant = has_constants && is_name ? find_constant(word) : nullptr;
        return std::string(constant ? to_string(constant->value)->view() : word);
    }

    void read_quoted(std::string& text) {
        while (text += take_until("\"\\$"), !take('"')) {
            if (rest_.empty()) refuse(", expecting TC_DOLLAR_CURLY or TC_QUOTED_STRING or '\"'");
            if (rest_.starts_with("${")) {
                text += read_variable();
                continue;
            }
            // A backslash before a quote that ends the line is itself: "C:\path\".
            const bool ends_path =
                rest_.starts_with("\\\"") && (rest_.size() == 2 || rest_[2] == '\r' || rest_[2] == '\n');
            if (peek() == '\\' && !ends_path && rest_.size() > 1 && ByteSet("\\\"$").has(rest_[1])) take_size(1);
            text += take_size(1);
        }
    }

    /// "${name}" or "${name:-fallback}": a setting, or else a variable of the environment.
    std::string read_variable() {
        check_stack();
        take_size(2);
        const size_t size = ByteSet("=\n\r\t;&|^$~(){}!\"[").span(rest_, false);
        const std::string name(trimmed(take_size(std::min(size, rest_.substr(0, size).find(":-")))));
        if (name.empty()) refuse(", expecting TC_VARNAME");
        const bool has_fallback = rest_.starts_with(":-");
        if (has_fallback && name.size() == 1) throw SyntaxError{"TC_FALLBACK, expecting TC_VARNAME"}; // As in PHP.
        const std::string fallback = has_fallback ? (take_size(2), read_text("}\r\n;", true)) : "";
        if (!take('}')) refuse(has_fallback ? ", expecting '}'" : ", expecting TC_FALLBACK or '}'");
        const char* variable = std::getenv(name.c_str());
        return std::string(configured_value(name).value_or(variable ? variable : fallback.c_str()));
    }

    std::string_view rest_;
    bool keeps_sections_;
    IniMode mode_;
    bool is_computed_ = false; ///< The value being read has an operator.
    ArrayRc entries_;
    Rc<String> section_;
};

bool is_mode(int64_t mode) { return (mode >= 0 && mode <= 2) || (warning("Invalid scanner mode"), false); }

Owned parse_ini_string(String* text, bool keeps_sections, int64_t mode) {
    return is_mode(mode) ? parse_ini(text->data(), "Unknown", keeps_sections, static_cast<IniMode>(mode)) : false;
}

Owned parse_ini_file(Path filename, bool keeps_sections, int64_t mode) {
    if (filename.empty()) throw_argument_error(1, "must not be empty");
    const auto how = static_cast<IniMode>(mode);
    const Rc<Resource> file = open_stream({std::string(filename), "rb", nullptr, true});
    return file && is_mode(mode) ? parse_ini(stream_of(file).read_rest()->data(), filename, keeps_sections, how)
                                 : false;
}

constexpr BuiltinFunction functions[] = {
    function<parse_ini_string>("parse_ini_string(string $ini_string, bool $process_sections = false, int $scanner_mode "
                               "= INI_SCANNER_NORMAL): array|false"),
    function<parse_ini_file>("parse_ini_file(string $filename, bool $process_sections = false, int $scanner_mode = "
                             "INI_SCANNER_NORMAL): array|false"),
};
constexpr BuiltinConstant constants[] = {
    constant("INI_SCANNER_NORMAL", 0),
    constant("INI_SCANNER_RAW", 1),
    constant("INI_SCANNER_TYPED", 2),
};
ZOU_BUILTINS("standard", .functions = functions, .constants = constants);

} // namespace

Owned parse_ini(std::string_view text, std::string_view path, bool keeps_sections, IniMode mode) {
    IniParser parser(text, keeps_sections, mode);
    try {
        return parser.parse();
    } catch (const SyntaxError& error) {
        warning("syntax error, unexpected {} in {} on line {}\n", error.unexpected, path,
                std::count(text.data(), parser.position(), '\n') + 1);
        return false;
    }
}

} // namespace zou
