// `sscanf` and `fscanf`.
#include "ext/standard/streams/stream.h"
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"
#include "value/numbers.h"

#include <vector>

namespace zou {

namespace {

/// A conversion; or with letter ' ' white space, and with '%' the byte `literal`.
struct Directive {
    char letter;
    char literal = 0;
    std::optional<size_t> target;
    size_t width = 0;
    ByteSet members;
};

/// `at` is after the opening bracket.
ByteSet read_set(const char*& at) {
    const bool is_negated = *at == '^';
    at += is_negated;
    const char* end = *at ? std::strchr(at + 1, ']') : nullptr;
    if (!end) throw_value_error("Unmatched [ in format string");
    ByteSet listed, others;
    for (; at != end; ++at) {
        const unsigned char first = *at;
        if (at[1] == '-' && at + 2 < end) at += 2;
        const unsigned char last = *at;
        for (int byte = std::min(first, last); byte <= std::max(first, last); ++byte) listed.add(byte);
    }
    ++at;
    for (int byte = 0; byte < 256; ++byte) {
        if (!listed.has(byte)) others.add(byte);
    }
    return is_negated ? others : listed;
}

class Format {
public:
    std::vector<Directive> directives;
    std::vector<int> uses; ///< How often each result is assigned.

    Format(const char* at, size_t variable_count) : uses(variable_count), variable_count_(variable_count) {
        while (const char c = *at++) {
            if (c == '%' && *at != '%') {
                directives.push_back(read_conversion(at));
            } else {
                at += c == '%';
                directives.push_back({is_space(c) ? ' ' : '%', c});
            }
        }
        for (const int count : uses) {
            if (count > 1) throw_value_error("Variable is assigned by multiple \"%n$\" conversion specifiers");
            if (count == 0 && variable_count)
                throw_value_error("Variable is not assigned by any conversion specifiers");
        }
    }

private:
    size_t read_target(const char*& at) {
        char* end = const_cast<char*>(at);
        const size_t number = is_digit(*at) ? std::strtoul(at, &end, 10) : 0;
        const bool is_numbered = end != at && *end == '$';
        if (std::exchange(is_numbered_, is_numbered) == !is_numbered) {
            throw_value_error("cannot mix \"%\" and \"%n$\" conversion specifiers");
        }
        if (is_numbered) at = end + 1;
        if (is_numbered && number - 1 >= (variable_count_ ? variable_count_ : 255))
            throw_value_error("\"%n$\" argument index out of range");
        const size_t target = is_numbered ? number - 1 : next_++;
        if (variable_count_ && target >= variable_count_)
            throw_value_error("Different numbers of variable names and field specifiers");
        uses.resize(std::max(uses.size(), target + 1));
        ++uses[target];
        return target;
    }

    Directive read_conversion(const char*& at) {
        Directive directive{};
        if (*at == '*') {
            ++at;
        } else {
            directive.target = read_target(at);
        }
        for (; is_digit(*at); ++at) directive.width = directive.width * 10 + *at - '0';
        at += *at == 'l' || *at == 'L' || *at == 'h';
        directive.letter = *at++;
        if (!directive.letter || !std::strchr("ndDioxXufeEgsc[", directive.letter)) {
            throw_value_error("Bad scan conversion character \"{}",
                              directive.letter ? std::string{directive.letter, '"'} : "");
        }
        if (directive.letter == '[') directive.members = read_set(at);
        return directive;
    }

    size_t variable_count_, next_ = 0;
    std::optional<bool> is_numbered_;
};

constexpr ByteSet white_space(" \t\n\r\v\f");

/// Converts the start of `field`, whose size goes to `used`. Undef if it does not match.
Owned convert(const Directive& directive, std::string_view field, size_t& used) {
    const char letter = directive.letter;
    if (letter == 's' || letter == 'c' || letter == '[') {
        if (letter == 'c' && !directive.width) field = field.substr(0, 1);
        used = letter == '[' ? directive.members.span(field) : white_space.span(field, false);
        return used || letter != '[' ? Owned(String::make(field.substr(0, used))) : Owned(Value::undef());
    }
    const std::string text(field.substr(0, 63));
    char* end;
    Owned number;
    if (std::strchr("feEg", letter)) {
        const std::string decimal = text.substr(0, ByteSet("0123456789+-.eE").span(text));
        number = std::strtod(decimal.c_str(), &end);
        used = end - decimal.c_str();
    } else {
        const int base = letter == 'i' ? 0 : letter == 'o' ? 8 : to_lower(letter) == 'x' ? 16 : 10;
        const int64_t integer =
            letter == 'u' ? std::strtoull(text.c_str(), &end, base) : std::strtoll(text.c_str(), &end, base);
        number = letter == 'u' && integer < 0 ? Owned(String::make(std::to_string(static_cast<uint64_t>(integer))))
                                              : integer;
        used = end - text.c_str();
    }
    return used ? number : Owned(Value::undef());
}

Owned sscanf(String* string, String* format_text, Arguments variables) {
    const Format format(format_text->data(), variables.size());
    ArrayRc results;
    for (size_t i = 0; i < format.uses.size(); ++i) results.append({});
    std::string_view rest = string->data();
    int64_t count = 0;
    for (const Directive& directive : format.directives) {
        if (!std::strchr("%nc[", directive.letter)) rest.remove_prefix(white_space.span(rest));
        if (directive.letter == ' ') continue;
        if (rest.empty() && directive.letter != 'n' && count == 0) return variables.empty() ? Owned() : -1;
        if (rest.empty() && directive.letter != 'n') break;
        if (directive.letter == '%') {
            if (rest[0] != directive.literal) break;
            rest.remove_prefix(1);
            continue;
        }
        size_t used = 0;
        Owned value = directive.letter == 'n'
                          ? Owned(rest.data() - string->data())
                          : convert(directive, rest.substr(0, directive.width ? directive.width : not_found), used);
        if (value.is_undef()) break;
        rest.remove_prefix(used);
        ++count;
        if (!directive.target) continue;
        if (variables.empty()) results.set(*directive.target, value);
        if (Value variable; !variables.empty()) assign(variable = variables[*directive.target], std::move(value));
    }
    return variables.empty() ? Owned(results) : count;
}

Owned fscanf(Resource* resource, String* format, Arguments variables) {
    if (!dynamic_cast<Stream*>(resource->data))
        throw_type_error("fscanf(): supplied resource is not a valid File-Handle resource");
    const Rc<String> line = stream_of(resource).read_line();
    return line ? sscanf(line, format, variables) : false;
}

constexpr BuiltinFunction functions[] = {
    function<sscanf>("sscanf(string $string, string $format, mixed &...$vars): array|int|null"),
    function<fscanf>("fscanf($stream, string $format, mixed &...$vars): array|int|false|null"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
