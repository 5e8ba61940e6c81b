// Removing HTML and PHP tags from text.
#include "ext/standard/text.h"
#include "runtime/builtin.h"
#include "runtime/conversions.h"

namespace zou {

namespace {

/// Each `skip` starts after the opening of its construct, and stops after its end or at the end of the text.
class TagScanner {
public:
    TagScanner(std::string_view text, size_t at) : text_(text), at_(at) {}

    size_t at() const { return at_; }

    /// True if it was an ordinary tag, and complete.
    bool skip_markup() {
        if (follows("!--")) return skip_comment(), false;
        if (follows("?") && !follows("?xml")) return skip_code(), false;
        const bool is_declaration = follows("!") && !follows("!doctype"), is_xml = follows("?xml");
        for (int depth = 0; at_ < text_.size();) {
            const char c = text_[at_++];
            if (is_quoted(c)) continue;
            if (c == '<' && !is_declaration && !is_space(text_.data()[at_])) {
                if (follows("?") && !follows("?xml")) {
                    skip_code();
                } else {
                    ++depth;
                }
            } else if (c == '>' && !(is_xml && text_[at_ - 2] == '-') && depth-- == 0) {
                return !is_declaration;
            }
        }
        return false;
    }

private:
    bool follows(std::string_view word) const { return equals_ignoring_case(text_.substr(at_, word.size()), word); }

    bool is_quoted(char c) {
        if ((c == '"' || c == '\'') && (!quote_ || quote_ == c)) quote_ = quote_ ? 0 : c;
        return quote_;
    }

    void skip_comment() { at_ = std::min(text_.find("-->", at_ + 1), text_.size() - 3) + 3; }

    void skip_code() {
        for (int parentheses = 0; at_ < text_.size();) {
            const char previous = text_[at_ - 1], c = text_[at_++];
            if (previous == '\\' ? quote_ : is_quoted(c)) continue;
            parentheses += (c == '(') - (c == ')');
            if (c == '>' && previous == '?' && parentheses == 0) return;
        }
    }

    std::string_view text_;
    size_t at_;
    char quote_ = 0;
};

/// "<a>" for "<A href=x>", "</a>" and "<a/>".
std::string bare_tag(std::string_view tag) {
    tag.remove_prefix(tag.starts_with("</") ? 2 : 1);
    tag = tag.substr(0, ByteSet(" \t\n\r\v\f>").span(tag, false));
    if (tag.ends_with('/')) tag.remove_suffix(1);
    return '<' + to_lower(tag) + '>';
}

std::string allowed_list(Value allowed) {
    if (!allowed.is_array()) return to_lower(to_string(allowed)->view());
    std::string list;
    for (const auto entry : *allowed.as_array()) list += '<' + to_lower(to_string(entry.value)->view()) + '>';
    return list;
}

Rc<String> strip_tags(std::string_view text, Value allowed_tags) {
    const std::string allowed = allowed_list(allowed_tags);
    StringBuilder out(text.size());
    const auto keep = [&](std::string_view part) {
        for (size_t nul; (nul = part.find('\0')) != not_found; part.remove_prefix(nul + 1)) out += part.substr(0, nul);
        out += part;
    };
    size_t done = 0;
    for (size_t open = 0; (open = text.find('<', open)) != not_found;) {
        if (is_space(text.data()[++open])) continue;
        keep(text.substr(done, open - 1 - done));
        TagScanner scanner(text, open);
        const bool is_tag = scanner.skip_markup();
        const std::string_view tag = text.substr(open - 1, scanner.at() - open + 1);
        if (is_tag && !allowed.empty()) {
            std::string inside(tag.substr(1, tag.size() - 2));
            std::erase_if(inside, [](char c) { return c == '<' || c == '>'; });
            const std::string plain = '<' + inside + '>';
            if (allowed.find(bare_tag(plain)) != not_found) keep(plain);
        }
        open = done = scanner.at();
    }
    keep(text.substr(done));
    return out.finish();
}

constexpr BuiltinFunction functions[] = {
    function<strip_tags>("strip_tags(string $string, array|string|null $allowed_tags = null): string").repeatable(),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
