#include "inspect/functions.h"

#include "base/ascii.h"
#include "bytecode/body.h"

#include <algorithm>

namespace zou::inspect {

namespace {

constexpr std::string_view main_name = "$_main";

bool is_short_for(std::string_view name, std::string_view wanted) {
    if (name == main_name) return wanted == "main" || wanted == "{main}";
    if (name.size() <= wanted.size()) return false;
    const size_t start = name.size() - wanted.size();
    return (name[start - 1] == '\\' || name[start - 1] == ':') && equals_ignoring_case(name.substr(start), wanted);
}

} // namespace

std::string function_name(const FunctionDef& function, std::string_view class_name) {
    if (function.name.empty()) return std::string(main_name);
    // An anonymous class is told from others by what follows a NUL.
    std::string name(class_name.substr(0, class_name.find('\0')));
    return name.append(name.empty() ? "" : "::").append(function.name.view());
}

std::vector<NamedFunction> functions_of(const Unit& unit) {
    std::vector<NamedFunction> list;
    for_each_function(unit, [&](const FunctionDef& function, const ClassDef* owner) {
        list.push_back({&function, owner, function_name(function, owner ? owner->name.view() : "")});
    });
    return list;
}

std::vector<bool> match_function_names(const std::vector<std::string_view>& names, std::string_view wanted) {
    if (wanted.starts_with('\\')) wanted.remove_prefix(1);
    const auto is_exact = [&](std::string_view name) { return equals_ignoring_case(name, wanted); };
    const bool has_exact = std::any_of(names.begin(), names.end(), is_exact);
    std::vector<bool> matches;
    for (const std::string_view name : names)
        matches.push_back(has_exact ? is_exact(name) : is_short_for(name, wanted));
    return matches;
}

} // namespace zou::inspect
