// A selector is parsed into a tree of closures, each of which tests an element.
#include "ext/dom/modern/selectors.h"

#include "ext/dom/lists.h"
#include "ext/dom/modern/model.h"
#include "ext/dom/navigation.h"
#include "ext/standard/utf8.h"

#include <algorithm>
#include <charconv>
#include <functional>

namespace zou::dom::modern {

namespace {

/// The anchor is the element that the innermost `:has` asks about.
using Test = std::function<bool(xmlNode* element, xmlNode* anchor)>;

bool has(const xmlNode* element, const char* attribute) { return find_attribute(element, bytes(attribute)) != nullptr; }
bool is_field(const xmlNode* element) {
    return is_html(element, "input") || is_html(element, "select") || is_html(element, "textarea");
}
bool is_link(xmlNode* element) { return (is_html(element, "a") || is_html(element, "area")) && has(element, "href"); }

bool is_disabled(xmlNode* element) {
    return has(element, "disabled") && (is_field(element) || is_html(element, "button") ||
                                        is_html(element, "optgroup") || is_html(element, "fieldset"));
}

bool is_checked(xmlNode* element) {
    const std::string type = to_lower(attribute_value(element, "type")->view());
    if (is_html(element, "input")) return (type == "checkbox" || type == "radio") && has(element, "checked");
    return is_html(element, "option") && has(element, "selected");
}

bool is_empty(xmlNode* element) {
    for (const xmlNode* child : children_of(element)) {
        if (is_element(child) || (is_text(child) && !view(child->content).empty())) return false;
    }
    return true;
}

bool is_writable(xmlNode* element) {
    if (is_html(element, "input") || is_html(element, "textarea"))
        return !has(element, "readonly") && !is_disabled(element);
    return has(element, "contenteditable") && to_lower(attribute_value(element, "contenteditable")->view()) != "false";
}

/// HTML compares the values of these attributes without regard to case.
bool has_caseless_value(std::string_view attribute) {
    constexpr std::string_view names =
        " accept accept-charset align alink axis bgcolor charset checked clear codetype color compact declare defer "
        "dir "
        "direction disabled enctype face frame hreflang http-equiv lang language link media method multiple nohref "
        "noresize noshade nowrap readonly rel rev rules scope scrolling selected shape target text type valign "
        "valuetype vlink ";
    return names.find(fmt::format(" {} ", attribute)) != names.npos;
}

bool never(xmlNode*) { return false; }

constexpr std::pair<std::string_view, bool (*)(xmlNode*)> states[] = {
    {"root", [](xmlNode* element) { return element->parent && !is_element(element->parent); }},
    {"empty", is_empty},
    {"link", is_link},
    {"any-link", is_link},
    {"checked", is_checked},
    {"disabled", is_disabled},
    {"enabled", [](xmlNode* element) { return !is_disabled(element); }},
    {"required", [](xmlNode* element) { return is_field(element) && has(element, "required"); }},
    {"optional", [](xmlNode* element) { return is_field(element) && !has(element, "required"); }},
    {"placeholder-shown", [](xmlNode* element) { return is_field(element) && has(element, "placeholder"); }},
    {"read-write", is_writable},
    {"read-only", [](xmlNode* element) { return !is_writable(element); }},
    {"active", never},
    {"focus", never},
    {"hover", never},
};

/// `:nth-child(an+b)` and its kin.
struct Rank {
    int64_t step = 0, offset = 1;
    bool is_from_end = false, is_of_type = false;
    Test filter;

    bool operator()(xmlNode* element, xmlNode* anchor) const {
        const auto counts = [&](xmlNode* other) {
            if (is_of_type)
                return xmlStrEqual(other->name, element->name) && xmlStrEqual(uri_of(other), uri_of(element));
            return !filter || filter(other, anchor);
        };
        if (!counts(element)) return false;
        int64_t rank = 1;
        for (xmlNode* other = element;
             (step > 0 || rank <= offset) &&
             (other = is_from_end ? next_element_sibling(other) : previous_element_sibling(other));)
            rank += counts(other);
        return step == 0 ? rank == offset : (rank - offset) % step == 0 && (rank - offset) / step >= 0;
    }
};

/// `operation` is the character before `=`, or `=` itself.
bool value_matches(std::string_view value, char operation, std::string_view wanted) {
    switch (operation) {
    case '=': return value == wanted;
    case '|': return value.starts_with(wanted) && (value.size() == wanted.size() || value[wanted.size()] == '-');
    case '~': return std::ranges::count(tokens_of(value), wanted) != 0;
    case '^': return !wanted.empty() && value.starts_with(wanted);
    case '$': return !wanted.empty() && value.ends_with(wanted);
    default: return !wanted.empty() && value.find(wanted) != value.npos;
    }
}

/// For an id or a class, whose case does not matter in quirks mode.
Test identifier(const char* attribute, char operation, const std::string& wanted) {
    return [=, lower = to_lower(wanted)](xmlNode* element, xmlNode*) {
        const Rc<String> value = attribute_value(element, attribute);
        return settings_of(element).has_quirks ? value_matches(to_lower(value->view()), operation, lower)
                                               : value_matches(value->view(), operation, wanted);
    };
}

Test both(Test left, Test right) {
    return [left = std::move(left), right = std::move(right)](xmlNode* element, xmlNode* anchor) {
        return left(element, anchor) && right(element, anchor);
    };
}

/// Whether `left` holds for an element that stands in that relation.
Test related(char combinator, Test left) {
    const auto step = combinator == '>' || combinator == ' ' ? parent_element : previous_element_sibling;
    const bool repeats = combinator == ' ' || combinator == '~';
    return [step, repeats, left = std::move(left)](xmlNode* element, xmlNode* anchor) {
        for (xmlNode* other = step(element); other; other = repeats ? step(other) : nullptr) {
            if (left(other, anchor)) return true;
        }
        return false;
    };
}

class Parser {
public:
    explicit Parser(std::string_view text) : rest_(text) {}

    Test whole() {
        Test test = list(false);
        if (!rest_.empty()) refuse();
        return test;
    }

private:
    static constexpr uint32_t most_parts = 10'000; ///< Matching recurses once for each.

    [[noreturn]] void refuse() const {
        throw_fault(Fault::Syntax, fmt::format("Invalid selector (Selectors. Unexpected token: {})",
                                               rest_.empty() ? "END-OF-FILE" : rest_.substr(0, 1)));
    }
    [[noreturn]] static void refuse_name(std::string_view name) {
        throw_fault(Fault::Syntax, fmt::format("Invalid selector (Selectors. Not supported: {})", name));
    }

    char peek(size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
    bool take(std::string_view text) { return rest_.starts_with(text) && (rest_.remove_prefix(text.size()), true); }
    char take() { return rest_.empty() ? (refuse(), '\0') : std::exchange(rest_, rest_.substr(1))[0]; }
    void expect(std::string_view text) {
        skip_space();
        if (!take(text)) refuse();
    }
    bool skip_space() {
        const size_t count = std::min(rest_.find_first_not_of(white_space), rest_.size());
        rest_.remove_prefix(count);
        return count != 0;
    }

    static bool starts_name(char c) { return is_alpha(c) || c == '_' || c == '\\' || (c & 0x80); }
    bool is_at_name() const { return starts_name(peek(peek() == '-')) || rest_.starts_with("--"); }

    void take_character(StringBuilder& text) {
        if (!take("\\") || digit_value(peek()) >= 16) return void(text += take());
        char32_t code = 0;
        for (int digits = 0; digits < 6 && digit_value(peek()) < 16; ++digits) code = code * 16 + digit_value(take());
        if (is_space(peek())) take();
        append_utf8(text, code == 0 || code > 0x10ffff || is_surrogate(code) ? 0xfffd : code);
    }

    std::string name() {
        if (!is_at_name()) refuse();
        StringBuilder text;
        while (starts_name(peek()) || is_digit(peek()) || peek() == '-') take_character(text);
        return std::string(text.view());
    }

    std::string name_or_string() {
        if (peek() != '"' && peek() != '\'') return name();
        StringBuilder text;
        for (const char quote = take(); !take({&quote, 1});) take_character(text);
        return std::string(text.view());
    }

    Test list(bool is_relative) {
        std::vector<Test> choices;
        do choices.push_back(complex(is_relative));
        while (take(","));
        return [choices = std::move(choices)](xmlNode* element, xmlNode* anchor) {
            return std::ranges::any_of(choices, [&](const Test& test) { return test(element, anchor); });
        };
    }

    Test complex(bool is_relative) {
        skip_space();
        Test test = is_relative ? Test(std::equal_to<xmlNode*>()) : compound();
        for (bool has_space = skip_space() || is_relative; peek() && peek() != ',' && peek() != ')';
             has_space = skip_space()) {
            const char combinator = peek() == '>' || peek() == '+' || peek() == '~' ? take() : ' ';
            if (combinator == ' ' && !has_space) refuse();
            skip_space();
            test = both(compound(), related(combinator, std::move(test)));
        }
        return test;
    }

    Test compound() {
        Test test = peek() == '*' || peek() == '|' || is_at_name() ? type() : simple();
        while (peek() == '#' || peek() == '.' || peek() == '[' || peek() == ':') test = both(std::move(test), simple());
        return test;
    }

    /// Nothing declares a selector's prefixes, so each stands for any namespace.
    Test type() {
        count_part();
        const auto name_or_any = [this] { return take("*") ? "*" : name(); };
        std::string prefix = "*", local = peek() == '|' ? "" : name_or_any();
        if (take("|")) prefix = std::exchange(local, name_or_any());
        return [prefix, local, lower = to_lower(local)](xmlNode* element, xmlNode*) {
            const std::string& name = local != lower && ignores_case(element) ? lower : local;
            return (!prefix.empty() || !element->ns) && (name == "*" || name == chars(element->name));
        };
    }

    void count_part() {
        check_stack();
        if (++parts_ > most_parts) throw_fault(Fault::Syntax, "Invalid selector (Selectors. Too many parts)");
    }

    Test simple() {
        count_part();
        if (take("#")) return identifier("id", '=', name());
        if (take(".")) return identifier("class", '~', name());
        if (take("[")) return attribute();
        if (!take(":")) refuse();
        if (take(":")) refuse_name(name());
        const std::string pseudo = to_lower(name());
        if (!take("(")) return state(pseudo);
        Test test = function(pseudo);
        expect(")");
        return test;
    }

    Test attribute() {
        skip_space();
        const bool has_any_namespace = take("*|");
        const std::string local = name();
        skip_space();
        char operation = 0;
        std::string wanted;
        bool folds = false;
        if (peek() != ']') {
            if (std::string_view("=~|^$*").find(peek()) == std::string_view::npos) refuse();
            if ((operation = take()) != '=') expect("=");
            skip_space();
            wanted = name_or_string();
            skip_space();
            if (to_lower(peek()) == 'i' || to_lower(peek()) == 's') folds = to_lower(take()) == 'i';
        }
        expect("]");
        const std::string lower_name = to_lower(local), lower_wanted = to_lower(wanted);
        const bool folds_in_html = has_caseless_value(lower_name);
        return [=](xmlNode* element, xmlNode*) {
            const bool is_caseless = ignores_case(element);
            for (const xmlNode* attribute : attributes_of(element)) {
                if ((is_caseless ? lower_name : local) != chars(attribute->name) ||
                    (attribute->ns && !has_any_namespace))
                    continue;
                const Rc<String> value = text_content(attribute);
                if (!operation || (folds || (is_caseless && folds_in_html)
                                       ? value_matches(to_lower(value->view()), operation, lower_wanted)
                                       : value_matches(value->view(), operation, wanted)))
                    return true;
            }
            return false;
        };
    }

    static Test state(std::string_view pseudo) {
        for (const auto& [known, test] : states) {
            if (pseudo == known) return [test](xmlNode* element, xmlNode*) { return test(element); };
        }
        const bool is_of_type = pseudo.ends_with("-of-type");
        const std::string_view place = pseudo.substr(0, pseudo.rfind(is_of_type ? "-of-type" : "-child"));
        const Rank first{.is_of_type = is_of_type}, last{.is_from_end = true, .is_of_type = is_of_type};
        if (place == pseudo || (place != "first" && place != "last" && place != "only")) refuse_name(pseudo);
        return place == "only" ? both(first, last) : Test(place == "first" ? first : last);
    }

    Test function(std::string_view pseudo) {
        if (pseudo == "is" || pseudo == "where") return list(false);
        if (pseudo == "not") return std::not_fn(list(false));
        if (pseudo == "has") {
            return [test = list(true)](xmlNode* element, xmlNode*) {
                const xmlNode* root = element->parent ? element->parent : element;
                xmlNode* other = next_within(root, element);
                while (other && !(is_element(other) && test(other, element))) other = next_within(root, other);
                return other != nullptr;
            };
        }
        if (pseudo != "nth-child" && pseudo != "nth-last-child" && pseudo != "nth-of-type" &&
            pseudo != "nth-last-of-type")
            refuse_name(pseudo);
        Rank rank = formula();
        rank.is_from_end = pseudo.starts_with("nth-last");
        rank.is_of_type = pseudo.ends_with("type");
        if (!rank.is_of_type && take("of")) rank.filter = list(false);
        return rank;
    }

    /// With an optional sign. Where there are no digits, `absent` stands for them if it is not 0.
    int64_t number(int64_t absent) {
        const int64_t sign = take("-") ? -1 : (take("+"), 1);
        skip_space();
        int32_t value = 0;
        const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
        if (error != std::errc() && (!absent || to_lower(peek()) != 'n')) refuse();
        rest_.remove_prefix(end - rest_.begin());
        return sign * (error == std::errc() ? value : absent);
    }

    Rank formula() {
        skip_space();
        Rank rank = take("odd") ? Rank{2, 1} : take("even") ? Rank{2, 0} : Rank{0, number(1)};
        if (rank.step == 0 && (take("n") || take("N"))) {
            skip_space();
            rank = {rank.offset, peek() == '+' || peek() == '-' ? number(0) : 0};
        }
        skip_space();
        return rank;
    }

    std::string_view rest_;
    uint32_t parts_ = 0;
};

xmlNode* next_match(xmlNode* root, xmlNode* node, const Test& test) {
    do node = next_within(root, node);
    while (node && !(is_element(node) && test(node, nullptr)));
    return node;
}

} // namespace

Rc<Object> query_selector(Node& self, std::string_view selectors) {
    return object_of(next_match(self, self, Parser(selectors).whole()));
}

Rc<Object> query_selector_all(Node& self, std::string_view selectors) {
    const Test test = Parser(selectors).whole();
    ArrayRc found;
    for (xmlNode* node = self; (node = next_match(self, node, test));) found.append(object_of(node));
    return make_fixed_list(std::move(found), true);
}

Rc<Object> closest(Node& self, std::string_view selectors) {
    const Test test = Parser(selectors).whole();
    xmlNode* element = self;
    while (element && !test(element, nullptr)) element = parent_element(element);
    return object_of(element);
}

bool matches(Node& self, std::string_view selectors) { return Parser(selectors).whole()(self, nullptr); }

} // namespace zou::dom::modern
