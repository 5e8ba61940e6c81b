// Machine code as text, with labels for the targets of jumps and names for the addresses that are known.
#include "inspect/machine_code/compiled.h"
#include "inspect/machine_code/disassembler.h"

#include <charconv>
#include <fmt/core.h>

namespace zou::inspect {

namespace {

using Part = jit::Mark::Part;

class AssemblyWriter {
public:
    AssemblyWriter(const Compiled& compiled, RowWriter& rows)
        : compiled_(compiled), graph_(compiled.graph), names_(compiled), rows_(rows),
          start_(reinterpret_cast<uintptr_t>(compiled.code.data())), instructions_(disassemble(compiled.code)) {}

    void write() {
        name_labels();
        auto mark = compiled_.marks.begin();
        bool follows_stub_call = false;
        for (const MachineInstruction& each : instructions_) {
            while (mark + 1 != compiled_.marks.end() && mark[1].offset <= each.offset) ++mark;
            if (const auto label = labels_.find(each.offset); label != labels_.end())
                rows_.add_heading(label->second.name + ":", label->second.note);
            const bool leaves = mark->part == Part::Node && each.target;
            rows_.add(mark->node, fmt::format("{:04x}", each.offset), with_names(each),
                      follows_stub_call ? "data for that routine"
                      : leaves          ? exit_note(graph_, mark->node)
                                        : "");
            follows_stub_call = each.target - shared_start_ < shared_.size();
        }
    }

private:
    struct Label {
        std::string name, note;
    };

    void name_labels() {
        std::map<jit::Ref, jit::BlockId> blocks;
        for (const jit::BlockId id : graph_.order) blocks[graph_.blocks[id].first] = id;
        uint32_t rare_paths = 0, exits = 0, others = 0;
        for (const jit::Mark& mark : compiled_.marks) {
            const auto block = blocks.find(mark.node);
            if (mark.part == Part::OutOfLine) {
                labels_[mark.offset] = {fmt::format("rare{}", rare_paths++)};
            } else if (mark.part == Part::Exit) {
                labels_[mark.offset] = {fmt::format("exit{}", exits++)};
            } else if (block != blocks.end()) {
                labels_[mark.offset] = {names_.of_block(block->second), block_note(graph_.blocks[block->second])};
                blocks.erase(block);
            }
        }
        std::map<uint32_t, Label> plain;
        for (const MachineInstruction& each : instructions_)
            if (const uint64_t offset = each.target - start_;
                offset < compiled_.code.size() && !labels_.contains(offset))
                plain[offset];
        for (auto& [offset, label] : plain) label.name = fmt::format("L{}", others++);
        labels_.merge(plain);
    }

    std::string with_names(const MachineInstruction& instruction) const {
        std::string text = instruction.text;
        for (size_t start = 0; (start = text.find("0x", start)) != text.npos;) {
            uint64_t number = 0;
            const char* digits = text.data() + start + 2;
            const auto length =
                static_cast<size_t>(std::from_chars(digits, text.data() + text.size(), number, 16).ptr - digits) + 2;
            const bool is_label = number == instruction.target && number - start_ < compiled_.code.size();
            std::string name = is_label ? labels_.at(number - start_).name : names_.of_address(number);
            if (name.empty()) name = number < UINT16_MAX ? std::to_string(number) : text.substr(start, length);
            text.replace(start, length, name);
            start += name.size();
        }
        return text;
    }

    const Compiled& compiled_;
    const jit::Graph& graph_;
    Names names_;
    RowWriter& rows_;
    uintptr_t start_;
    std::span<const std::byte> shared_ = jit::shared_code().code;
    uintptr_t shared_start_ = reinterpret_cast<uintptr_t>(shared_.data());
    std::vector<MachineInstruction> instructions_;
    std::map<uint32_t, Label> labels_; ///< By offset.
};

} // namespace

void write_assembly(const Compiled& compiled, RowWriter& rows) { AssemblyWriter(compiled, rows).write(); }

} // namespace zou::inspect
