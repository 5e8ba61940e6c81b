// What each pass of the optimizer changed. An instruction that has only moved, or whose target has, is unchanged.
#include "bytecode/flow_graph.h"
#include "inspect/alignment.h"
#include "inspect/optimizing.h"
#include "inspect/stage.h"
#include "inspect/stages/op_rows.h"

#include <algorithm>
#include <fmt/core.h>

namespace zou::inspect {

using namespace optimizer;

namespace {

constexpr size_t context_rows = 2;

struct TargetlessStyle : OpStyle {
    std::string target(uint32_t) const override { return ""; }
};

/// A function at one moment.
struct Version {
    explicit Version(const Body& body) : literal_count(body.literals.size()) {
        for (uint32_t index = 0; index < body.ops.size(); ++index) {
            rows.push_back(op_row(body, index));
            keys.push_back(fmt::format("{} {}", body.ops[index].line, op_text(body, index, TargetlessStyle())));
            targets.emplace_back();
            for_each_jump_target(body, body.ops[index], [&](uint32_t target) { targets.back().push_back(target); });
        }
    }

    size_t literal_count;
    std::vector<Row> rows;
    std::vector<std::string> keys;
    std::vector<std::vector<uint32_t>> targets;
};

/// The pairs of instructions that are the same. Two targets are, if the same pair is the first at or after both.
std::vector<Match> unchanged(const Version& before, const Version& after) {
    const std::vector<Match> matches = align(before.keys, after.keys);
    const auto first_from = [&](uint32_t Match::* side, uint32_t index) {
        return std::partition_point(matches.begin(), matches.end(), [&](Match match) { return match.*side < index; });
    };
    std::vector<Match> kept;
    for (const Match match : matches) {
        const std::vector<uint32_t>&old_targets = before.targets[match.before],
              &new_targets = after.targets[match.after];
        if (std::equal(
                old_targets.begin(), old_targets.end(), new_targets.begin(), new_targets.end(),
                [&](uint32_t a, uint32_t b) { return first_from(&Match::before, a) == first_from(&Match::after, b); }))
            kept.push_back(match);
    }
    return kept;
}

std::vector<Row> difference(const Version& before, const Version& after) {
    std::vector<Row> rows;
    Match next{0, 0};
    const auto add_changes = [&](size_t before_end, size_t after_end) {
        while (next.before < before_end) rows.emplace_back(before.rows[next.before++]).kind = Row::Kind::Removed;
        while (next.after < after_end) rows.emplace_back(after.rows[next.after++]).kind = Row::Kind::Added;
    };
    for (const Match match : unchanged(before, after)) {
        add_changes(match.before, match.after);
        rows.push_back(after.rows[match.after]);
        next = {match.before + 1, match.after + 1};
    }
    add_changes(before.rows.size(), after.rows.size());
    for (Row& row : rows) row.depth = 1;
    return rows;
}

bool is_change(const Row& row) { return row.kind != Row::Kind::Plain; }

/// Leaves out what is far from any change.
void add_excerpts(std::vector<Row>& out, const std::vector<Row>& rows) {
    for (size_t i = 0; i < rows.size(); ++i) {
        if (std::any_of(rows.data() + i - std::min(i, context_rows),
                        rows.data() + std::min(i + context_rows + 1, rows.size()), is_change))
            out.push_back(rows[i]);
        else if (out.back().kind != Row::Kind::Comment)
            out.push_back({.kind = Row::Kind::Comment, .depth = 1, .text = "..."});
    }
}

Row pass_heading(Pass pass, const Version& before, const Version& after) {
    const auto count = [](const Version& version) { return static_cast<int64_t>(version.rows.size()); };
    return {.kind = Row::Kind::Heading,
            .text = fmt::format("pass {}: {}", static_cast<int>(pass), name_of(pass)),
            .note = pass == Pass::CompactLiterals
                        ? fmt::format("{} -> {} literals", before.literal_count, after.literal_count)
                    : count(before) == count(after) ? ""
                                                    : fmt::format("{} -> {} instructions", count(before), count(after)),
            .fields = {{"pass", static_cast<int64_t>(pass)},
                       {"name", std::string(name_of(pass))},
                       {"size_before", count(before)},
                       {"size_after", count(after)}}};
}

} // namespace

Document pass_stage(const Subject& subject) {
    Document document;
    for (const NamedFunction& function : subject.functions) {
        Section& section = document.emplace_back(section_for(function));
        const Body compiled = Body::of(*function.def);
        Version before(compiled);
        const auto observe = [&](Pass pass, const Body& body, bool has_changed) {
            if (!has_changed) return;
            Version after(body);
            if (const std::vector<Row> rows = difference(before, after);
                std::any_of(rows.begin(), rows.end(), is_change)) {
                section.rows.push_back(pass_heading(pass, before, after));
                if (subject.wants_all_context)
                    section.rows.insert(section.rows.end(), rows.begin(), rows.end());
                else
                    add_excerpts(section.rows, rows);
            } else if (pass == Pass::CompactLiterals) {
                section.rows.push_back(pass_heading(pass, before, after));
            }
            before = std::move(after);
        };
        const Observer observer = observe;
        optimize(compiled, configured_level(), &observer);
        if (section.rows.empty()) section.note = "no pass changed it";
    }
    return document;
}

} // namespace zou::inspect
