// The stack of open elements. It indexes itself, so that a question of scope takes the same time at any depth.
#pragma once

#include "ext/dom/html/token.h"
#include "ext/libxml/library.h"

#include <algorithm>
#include <array>

namespace zou::dom::html {

/// `Unknown` is any other namespace, or none, that the context of a fragment has.
enum class Space : uint8_t { Html, Svg, MathMl, Unknown };
constexpr bool is_xml(Space space) { return space == Space::Svg || space == Space::MathMl; }

struct OpenElement {
    xmlNode* node;
    TagId tag;
    Space space = Space::Html;
    bool takes_html = false; ///< It is an HTML integration point.

    bool is(auto... tags) const { return space == Space::Html && is_any(tag, tags...); }
    bool is_math_text() const { return space == Space::MathMl && is_any(tag, Mi, Mo, Mn, Ms, Mtext); }
    bool limits_scope() const;
    bool is_special() const;
};

/// A position counts from the `html` element, and is -1 for an element that is not there.
class OpenElements {
public:
    enum Group : uint8_t { ScopeLimits, Specials, ItemLimits, HtmlElements };

    int size() const { return static_cast<int>(elements_.size()); }
    const OpenElement& operator[](int position) const { return elements_[position]; }
    const OpenElement& current() const { return elements_.back(); }
    static bool contains(const xmlNode* node) { return node->extra != 0; }

    void push(const OpenElement& element);
    void pop();
    /// Pops that one and all that are inside it.
    void pop_from(int position);
    /// The same, and gives them, outermost first.
    std::vector<OpenElement> take_from(int position);

    /// The position of the innermost HTML element that has one of the names.
    int innermost(auto... tags) const { return std::max({last_named(2 * tags)...}); }
    int innermost_foreign(TagId tag) const { return last_named(2 * tag + 1); }
    int innermost_of(Group group) const { return groups_[group].empty() ? -1 : groups_[group].back(); }

    /// Whether there is an element at the position, and none of `limits` nor a usual limit is inside it.
    bool is_in_scope(int position, auto... limits) const {
        return position >= std::max({0, innermost_of(ScopeLimits), innermost(limits)...});
    }
    bool has_in_scope(TagId tag, auto... limits) const { return is_in_scope(innermost(tag), limits...); }
    bool has_in_table_scope(auto... tags) const { return innermost(tags...) >= innermost(Html, Table, Template); }

private:
    static size_t key_of(const OpenElement& element) { return 2 * element.tag + (element.space != Space::Html); }
    int last_named(size_t key) const { return key < last_named_.size() ? last_named_[key] : -1; }

    std::vector<OpenElement> elements_;
    std::vector<int> last_named_;
    std::vector<int> namesakes_; ///< For each element, the position of the next one outwards with its name.
    std::array<std::vector<int>, 4> groups_;
};

} // namespace zou::dom::html
