#include "ext/standard/form_data.h"

#include "ext/standard/encodings.h"
#include "ext/standard/text.h"
#include "runtime/errors.h"
#include "runtime/settings.h"

#include <algorithm>

namespace zou {

namespace {

/// Calls `visit(name, value)` until it returns false.
void for_each_pair(std::string_view text, std::string_view separator_bytes, auto visit) {
    const ByteSet separators(separator_bytes);
    while (text.remove_prefix(separators.span(text)), !text.empty()) {
        const std::string_view pair = text.substr(0, separators.span(text, false)),
                               name = pair.substr(0, pair.find('='));
        text.remove_prefix(pair.size());
        if (!visit(name, pair.substr(std::min(name.size() + 1, pair.size())))) return;
    }
}

/// Browsers protect cookies with these prefixes, so no other name may turn into one.
bool forges_prefix(std::string_view written, std::string_view changed) {
    return std::ranges::any_of(std::array{"__Host-", "__Secure-"}, [&](std::string_view prefix) {
        return changed.starts_with(prefix) && !written.starts_with(prefix);
    });
}

} // namespace

bool FormData::has_room() {
    if (count_++ == most_variables_)
        warning("{}Input variables exceeded {}. To increase the limit change max_input_vars in php.ini.", origin_,
                most_variables_);
    return count_ <= most_variables_;
}

void FormData::read_query(std::string_view text, std::string_view separators) {
    for_each_pair(text, separators, [this](std::string_view name, std::string_view value) {
        return has_room() && (set(decode_url(name)->data(), decode_url(value)), true);
    });
}

void FormData::read_cookies(std::string_view text) {
    for_each_pair(text, ";", [this](std::string_view name, std::string_view value) {
        while (!name.empty() && is_space(name.front())) name.remove_prefix(1);
        // The most specific cookie of a name comes first.
        return name.empty() || (has_room() && (set(std::string(name), decode_raw_url(value), false), true));
    });
}

void FormData::set(std::string name, Owned value, bool replaces) {
    name.erase(0, name.find_first_not_of(' '));
    size_t open = name.find('[');
    if (name.empty() || open == 0) return;
    if (name.find(']', open) == not_found) open = not_found;
    std::string first = name.substr(0, open);
    std::replace_if(first.begin(), first.end(), [](char c) { return c == ' ' || c == '.' || c == '['; }, '_');
    const Rc<String> root = String::make(first);
    if (forges_prefix(name, first) || (!replaces && open == not_found && variables->contains(root))) return;

    Value* cell = &variables.cell(root);
    const int64_t most_levels = open == not_found ? 0 : setting_number("max_input_nesting_level");
    int64_t levels = 0;
    for (size_t close; cell && open < name.size() && name[open] == '[' && (close = name.find(']', open)) != not_found;
         open = close + 1) {
        if (++levels > most_levels) {
            variables.remove(root);
            if (setting_flag("display_errors")) return;
            return warning("{}Input variable nesting level exceeded {}. To increase the limit change "
                           "max_input_nesting_level in php.ini.",
                           origin_, most_levels);
        }
        if (!cell->is_array()) replace(*cell, ArrayRc());
        const std::string_view key = std::string_view(name).substr(open + 1, close - open - 1);
        const bool appends = key.empty() || (key.size() == 1 && is_space(key[0]));
        cell = appends ? ArrayRc::in(*cell).append_cell() : &ArrayRc::in(*cell).cell(String::make(key));
    }
    if (cell) replace(*cell, std::move(value));
}

} // namespace zou
