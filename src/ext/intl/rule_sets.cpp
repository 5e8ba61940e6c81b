#include "ext/intl/rule_sets.h"

#include <map>

namespace zou::intl {

namespace {

/// The set to which a rule of `own_set` hands the whole text and the same bound, or none.
std::string_view delegate_of(std::string_view rule, std::string_view own_set) {
    const size_t colon = rule.find(": ");
    const std::string_view body = rule.substr(colon == rule.npos ? 0 : colon + 2);
    const bool divides_by_one = colon == 1 && (body.starts_with('<') || body.starts_with('>'));
    if (!body.starts_with('=') && !divides_by_one) return {};
    const std::string_view target = body.substr(1, body.find(body[0], 1) - 1);
    return target.empty() ? own_set : target;
}

} // namespace

bool has_circular_rule_sets(std::string_view rules) {
    std::multimap<std::string_view, std::string_view> delegates;
    for (std::string_view set; !rules.empty();) {
        const std::string_view line = rules.substr(0, rules.find('\n'));
        rules.remove_prefix(std::min(line.size() + 1, rules.size()));
        if (line.starts_with('%')) {
            set = line.substr(0, line.find(':'));
        } else if (const std::string_view delegate = delegate_of(line, set); !delegate.empty()) {
            delegates.emplace(set, delegate);
        }
    }
    while (std::erase_if(delegates, [&](const auto& step) { return !delegates.contains(step.second); })) {
    }
    return !delegates.empty();
}

} // namespace zou::intl
