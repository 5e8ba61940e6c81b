// Comparing version numbers.
#include "base/ascii.h"
#include "runtime/builtin.h"

#include <charconv>

namespace zou {

namespace {

/// Takes the next run of digits, or of letters.
std::string_view take_part(std::string_view& version) {
    size_t size = 1;
    while (size < version.size() && is_alnum(version[size]) && is_digit(version[size]) == is_digit(version[0])) ++size;
    const std::string_view part = version.substr(0, size);
    version.remove_prefix(size);
    while (!version.empty() && !is_alnum(version[0])) version.remove_prefix(1);
    return part;
}

constexpr int number_stage = 5;

std::pair<int, int64_t> rank_of(std::string_view part) {
    if (is_digit(part[0])) {
        int64_t number = INT64_MAX;
        std::from_chars(part.begin(), part.end(), number);
        return {number_stage, number};
    }
    constexpr std::pair<std::string_view, int> stages[] = {
        {"dev", 1}, {"a", 2}, {"b", 3}, {"RC", 4}, {"rc", 4}, {"#", number_stage}, {"p", 6}};
    for (const auto& [prefix, stage] : stages) {
        if (part.starts_with(prefix)) return {stage, 0};
    }
    return {0, 0};
}

int compare_versions(std::string_view a, std::string_view b) {
    if (a.empty() || b.empty()) return b.empty() - a.empty();
    while (!a.empty() && !b.empty()) {
        const auto x = rank_of(take_part(a)), y = rank_of(take_part(b));
        if (x != y) return x < y ? -1 : 1;
    }
    if (a.empty() && b.empty()) return 0;
    // "1.0rc" comes before "1.0", and "1.0.1" after it.
    const bool is_first_longer = b.empty(),
               is_longer_later = rank_of(take_part(is_first_longer ? a : b)).first >= number_stage;
    return is_first_longer == is_longer_later ? 1 : -1;
}

Value version_compare(String* first, String* second, String* relation) {
    const int order = compare_versions(first->data(), second->data());
    if (!relation) return order;
    const std::string_view name = relation->view();
    if (name == "<" || name == "lt") return order < 0;
    if (name == "<=" || name == "le") return order <= 0;
    if (name == ">" || name == "gt") return order > 0;
    if (name == ">=" || name == "ge") return order >= 0;
    if (name == "==" || name == "=" || name == "eq") return order == 0;
    if (name == "!=" || name == "<>" || name == "ne") return order != 0;
    throw_argument_error(3, "must be a valid comparison operator");
}

constexpr BuiltinFunction functions[] = {
    function<version_compare>("version_compare(string $version1, string $version2, ?string $operator = null): int|bool")
        .pure(),
};
ZOU_BUILTINS("standard", .functions = functions);

} // namespace

} // namespace zou
