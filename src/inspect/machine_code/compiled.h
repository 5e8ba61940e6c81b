// What the JIT has made during a run, kept to be shown afterwards.
#pragma once

#include "inspect/document.h"
#include "inspect/places.h"
#include "jit/probes.h"

namespace zou::inspect {

struct Compiled {
    const jit::Compilation* compilation;
    jit::Graph graph;
    std::span<const std::byte> code;
    std::vector<jit::Mark> marks;
};

/// Names for the addresses that a piece of machine code mentions, and for its blocks.
class Names {
public:
    explicit Names(const Compiled& compiled);

    /// Empty if the number is no address that is known.
    std::string of_address(uint64_t address) const;
    /// They are numbered in the order of the code.
    std::string of_block(jit::BlockId id) const { return "b" + std::to_string(block_numbers_[id]); }

private:
    void add(const void* address, std::string name);
    void add_function(const Function* function);
    void add_class(const Class* klass);
    void add_literal(OperandKind kind, Operand operand, Role role);
    void add_instruction(const jit::Origin& origin);

    std::map<uint64_t, std::string> names_;
    std::vector<uint32_t> block_numbers_;
};

/// Adds rows to a section, and before each the PHP line and the instruction that it was made for, where they change.
class RowWriter {
public:
    RowWriter(const Compiled& compiled, SourceLines& sources, Section& section)
        : compiled_(compiled), sources_(sources), section_(section),
          origins_of_nodes_(compiled.graph.notes.origins_of_nodes(compiled.graph.nodes.size())) {}

    void add_heading(std::string text, std::string note = {});
    void add(jit::Ref node, std::string label, std::string text, std::string note = {});

private:
    void quote_origin(uint32_t number);

    const Compiled& compiled_;
    SourceLines& sources_;
    Section& section_;
    std::vector<uint32_t> origins_of_nodes_;
    Place place_;
    uint32_t line_ = 0; ///< In the file of the section; for inlined code of another file, that of the call.
};

/// What is worth saying of a block: that it is entered from outside, cold, or in a loop.
std::string block_note(const jit::Block& block);
/// Why a node with a snapshot would leave the machine code.
std::string exit_note(const jit::Graph& graph, jit::Ref node);

void write_ir(const Compiled& compiled, RowWriter& rows);
void write_assembly(const Compiled& compiled, RowWriter& rows);

} // namespace zou::inspect
