// Hebrew text in ISO-8859-8, from logical order to visual order.
#include "ext/standard/text.h"
#include "runtime/builtin.h"

#include <algorithm>
#include <cctype>

namespace zou {

namespace {

bool is_hebrew(unsigned char byte) { return byte >= 224 && byte <= 250; }
bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }
bool is_line_end(char byte) { return byte == '\n' || byte == '\r'; }
bool is_neutral(unsigned char byte) { return is_blank(static_cast<char>(byte)) || std::ispunct(byte); }

char mirrored(char byte) {
    constexpr std::string_view pairs = "()[]<>{}\\/";
    const size_t at = pairs.find(byte);
    return at == not_found ? byte : pairs[at ^ 1];
}

/// The whole text as one line from right to left, in which runs of other scripts keep their direction.
std::string reorder(std::string_view text) {
    std::string reversed;
    bool in_hebrew = is_hebrew(text[0]);
    // Each run is looked for from the byte after `last`, which for the first run skips the first byte.
    for (size_t start = 0, last = 0; start < text.size(); start = last + 1, in_hebrew = !in_hebrew) {
        const auto continues = [&](char next) {
            return in_hebrew ? is_hebrew(next) || is_neutral(next) || next == '\n' : !is_hebrew(next) && next != '\n';
        };
        while (last + 1 < text.size() && continues(text[last + 1])) ++last;
        while (!in_hebrew && last > start && is_neutral(text[last]) && text[last] != '/' && text[last] != '-') --last;
        const std::string_view run = text.substr(start, last + 1 - start);
        if (in_hebrew) std::transform(run.begin(), run.end(), std::back_inserter(reversed), mirrored);
        if (!in_hebrew) reversed.append(run.rbegin(), run.rend());
    }
    return {reversed.rbegin(), reversed.rend()};
}

Rc<String> hebrev(std::string_view text, int64_t width) {
    if (text.empty()) return String::empty();
    std::string visual = reorder(text);
    StringBuilder out;
    // The lines are taken from the end, which is where the text starts.
    for (size_t end = visual.size(), start; end > 0; end = start) {
        int64_t count = 0;
        for (start = end - 1; start > 0 && (width <= 0 || count < width);) {
            ++count;
            if (!is_line_end(visual[--start])) continue;
            for (; start > 0 && is_line_end(visual[start - 1]); --start) ++count;
            break;
        }
        if (width > 0 && count >= width) {
            const size_t gap = visual.find_first_of(" \t\r\n", start);
            if (gap < start + count) start = gap;
        }
        if (is_blank(visual[start])) visual[start] = '\n';
        const std::string_view line = std::string_view(visual).substr(start, end - start);
        const size_t breaks = ByteSet("\r\n").span(line);
        (out += line.substr(breaks)) += line.substr(0, breaks);
    }
    return out.finish();
}

constexpr BuiltinFunction functions[] = {
    function<hebrev>("hebrev(string $string, int $max_chars_per_line = 0): string"),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
