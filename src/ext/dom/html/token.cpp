#include "ext/dom/html/token.h"

#include "base/ascii.h"

#include <unordered_map>

namespace zou::dom::html {

namespace {

#define SPELLED(...) #__VA_ARGS__
#define EXPANDED_AND_SPELLED(...) SPELLED(__VA_ARGS__)

struct KnownTags {
    std::vector<std::string> names{1};
    std::unordered_map<std::string_view, TagId> by_name;

    KnownTags() {
        for (const char c : std::string_view(EXPANDED_AND_SPELLED(ZOU_HTML_TAGS))) {
            if (c == ',') names.emplace_back();
            if (c != ',' && c != ' ') names.back() += c == '_' ? '-' : to_lower(c);
        }
        for (uint32_t tag = 0; tag < Other; ++tag) by_name[names[tag]] = TagId(tag);
    }
};

const KnownTags& known_tags() {
    [[clang::no_destroy]] static const KnownTags tags;
    return tags;
}

} // namespace

TagId known_tag(std::string_view name) {
    const auto found = known_tags().by_name.find(name);
    return found == known_tags().by_name.end() ? Other : found->second;
}

std::string_view name_of(TagId known) { return known_tags().names[known]; }

const std::string* Token::attribute(std::string_view name) const {
    for (const Attribute& attribute : attributes) {
        if (attribute.name == name) return &attribute.value;
    }
    return nullptr;
}

} // namespace zou::dom::html
