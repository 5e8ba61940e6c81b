#include "inspect/profiler/recording.h"

#include "inspect/escaping.h"

#include <fmt/core.h>
#include <numeric>

namespace zou::inspect {

uint64_t Times::sum() const { return std::accumulate(by_activity.begin(), by_activity.end(), uint64_t{0}); }

std::string_view name_of(Activity activity) {
    constexpr std::string_view names[activity_count] = {"machine code", "routines that it calls", "interpreter",
                                                        "built-ins",    "JIT compiler",           "optimizer",
                                                        "PHP compiler", "cycle collector",        "other work"};
    return names[static_cast<size_t>(activity)];
}

uint32_t NamedTree::child_of(uint32_t parent, const std::string& name, const Function* function) {
    const auto [entry, is_new_name] = entry_numbers_.try_emplace(name, entries.size());
    if (is_new_name) entries.push_back({name, function});
    const auto [child, is_new] = nodes[parent].children.try_emplace(entry->first, nodes.size());
    const uint32_t number = child->second;
    if (is_new) nodes.push_back({entry->second, parent});
    return number;
}

NamedTree::NamedTree(const CallTree& tree) : entries{{"all"}}, nodes(1) {
    std::map<const Function*, std::string> names{{nullptr, "(outer calls)"}};
    std::vector<uint32_t> merged_into{0};
    for (const CallTree::Node& node : tree.nodes().subspan(1)) {
        uint32_t target = merged_into[node.parent];
        if (!node.is_leaf) {
            const auto [name, is_new] = names.try_emplace(node.place.function);
            if (is_new) name->second = printable(display_name(node.place.function));
            target = child_of(target, name->second, node.place.function);
        } else if (node.milliseconds) {
            if (is_overhead(node.activity))
                target = child_of(target, fmt::format("({})", name_of(node.activity)), nullptr);
            nodes[target].self += node.milliseconds;
            Entry& entry = entries[nodes[target].entry];
            entry.self[node.activity] += node.milliseconds;
            if (node.is_inlined && entry.function) entry.inlined += node.milliseconds;
        }
        merged_into.push_back(target);
    }
    for (size_t i = nodes.size(); i-- > 0;) {
        nodes[i].total += nodes[i].self;
        if (i) nodes[nodes[i].parent].total += nodes[i].total;
    }
}

} // namespace zou::inspect
