// The profile as text: where the time went, the hottest functions and lines, and the guards that failed.
#include "inspect/escaping.h"
#include "inspect/profiler/profiler.h"
#include "inspect/profiler/recording.h"

#include <fmt/core.h>

namespace zou::inspect {

namespace {

constexpr size_t most_rows = 20, longest_quote = 60;

std::string share(uint64_t part, uint64_t whole, int decimals = 1) {
    return fmt::format("{:.{}f}%", 100.0 * static_cast<double>(part) / static_cast<double>(whole), decimals);
}

/// Of the time spent in PHP code.
std::string compiled_share(const Times& times) {
    const uint64_t in_php = times.compiled() + times[Activity::Interpreter];
    return in_php ? share(times.compiled(), in_php, 0) : "-";
}

std::string counted(uint64_t count, std::string_view noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// The heaviest of `rows`, in order.
template <class T, class Weigh> std::vector<const T*> heaviest(const auto& rows, Weigh weigh) {
    std::multimap<uint64_t, const T*, std::greater<>> by_weight;
    for (const T& row : rows) by_weight.emplace(weigh(row), &row);
    std::vector<const T*> chosen;
    for (const auto& [weight, row] : by_weight)
        if (weight && chosen.size() < most_rows) chosen.push_back(row);
    return chosen;
}

class Report {
public:
    explicit Report(const Recording& recording)
        : recording_(recording), tree_(recording.tree), total_(tree_.nodes[0].total) {}

    std::string write() {
        text_ = fmt::format("\nProfile: {} ms of CPU time in {}\n", total_,
                            counted(recording_.tree.sample_count(), "sample"));
        if (total_) {
            activities();
            functions();
            lines();
        }
        guards();
        return std::move(text_);
    }

private:
    void activities() {
        for (size_t i = 0; i < activity_count; ++i) {
            uint64_t time = 0;
            for (const NamedTree::Entry& entry : tree_.entries) time += entry.self.by_activity[i];
            const auto activity = static_cast<Activity>(i);
            if (time || activity == Activity::MachineCode)
                text_ += fmt::format("{:>8}  {}\n", share(time, total_), name_of(activity));
        }
    }

    /// With what they call. A recursive function counts once for each sample.
    std::vector<uint64_t> total_times() const {
        std::vector<uint64_t> totals(tree_.entries.size());
        for (const NamedTree::Node& node : tree_.nodes) {
            uint32_t outer = node.parent;
            while (outer && tree_.nodes[outer].entry != node.entry) outer = tree_.nodes[outer].parent;
            if (!outer) totals[node.entry] += node.total;
        }
        return totals;
    }

    void functions() {
        using Entry = NamedTree::Entry;
        const std::vector<uint64_t> totals = total_times();
        text_ += "\nHottest functions\n    self   total  compiled  function\n";
        for (const Entry* entry : heaviest<Entry>(tree_.entries, [](const Entry& each) { return each.self.sum(); })) {
            const uint64_t self = entry->self.sum();
            const std::string remark = entry->function && entry->function->builtin ? "  (built-in)"
                                       : entry->inlined == self                    ? "  (inlined)"
                                       : entry->inlined ? fmt::format("  ({} inlined)", share(entry->inlined, self, 0))
                                                        : "";
            text_ += fmt::format("{:>8}{:>8}{:>10}  {}{}\n", share(self, total_),
                                 share(totals[static_cast<size_t>(entry - tree_.entries.data())], total_),
                                 compiled_share(entry->self), entry->name, remark);
        }
    }

    std::string line_text(const Function* function, uint32_t line) {
        const std::string_view source = sources_.text(function, line);
        const std::string quote = source.empty() ? "in " + display_name(function)
                                                 : std::string(source.substr(0, longest_quote)) +
                                                       (source.size() > longest_quote ? "..." : "");
        return printable(fmt::format("{}:{}  {}", display_path(function), line, quote));
    }

    void lines() {
        struct Line {
            const Function* function;
            Times times;
        };
        using Row = std::pair<const std::pair<const Unit*, uint32_t>, Line>;
        std::map<std::pair<const Unit*, uint32_t>, Line> lines;
        const std::span<const CallTree::Node> nodes = recording_.tree.nodes();
        for (const CallTree::Node& leaf : nodes) {
            if (!leaf.is_leaf || is_overhead(leaf.activity)) continue;
            const CallTree::Node* call = &nodes[leaf.parent];
            while (call->place.function && !call->place.function->def) call = &nodes[call->parent];
            if (!call->place.function) continue;
            Line& line = lines[{&*call->place.function->def->unit, line_of(call->place)}];
            line.function = call->place.function;
            line.times[leaf.activity] += leaf.milliseconds;
        }
        text_ += "\nHottest lines, with the built-ins that they call\n    time  compiled  line\n";
        for (const Row* row : heaviest<Row>(lines, [](const Row& each) { return each.second.times.sum(); }))
            text_ += fmt::format("{:>8}{:>10}  {}\n", share(row->second.times.sum(), total_),
                                 compiled_share(row->second.times), line_text(row->second.function, row->first.second));
    }

    void guards() {
        using Row = std::pair<const Recording::Guard, uint64_t>;
        uint64_t failures = 0;
        for (const Row& row : recording_.failures) failures += row.second;
        text_ += fmt::format("\nJIT: {}, {} discarded, {}\n", counted(recording_.compilations, "compilation"),
                             recording_.discards, counted(failures, "failed guard"));
        if (failures) text_ += "   times  guard\n";
        for (const Row* row : heaviest<Row>(recording_.failures, [](const Row& each) { return each.second; })) {
            const Recording::Guard& guard = row->first;
            text_ += fmt::format("{:>8}  {}\n{:10}{}: {}\n", row->second, line_text(guard.function, guard.line), "",
                                 printable(display_name(guard.function)), printable(guard.reason));
        }
        if (recording_.failures.size() > most_rows)
            text_ += fmt::format("{:10}and {} more, which -d zou.jit_log=1 lists\n", "",
                                 recording_.failures.size() - most_rows);
    }

    const Recording& recording_;
    NamedTree tree_;
    uint64_t total_;
    SourceLines sources_;
    std::string text_;
};

} // namespace

std::string profile_report() { return Report(recording()).write(); }

} // namespace zou::inspect
