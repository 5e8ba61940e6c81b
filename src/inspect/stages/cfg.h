// A function's control-flow graph as rows and a graph.
#pragma once

#include "inspect/blocks.h"
#include "inspect/document.h"

namespace zou::inspect {

/// Adds a heading and a node for each block, under which `add_rows` adds the block's rows.
void add_blocks(Section& section, const Body& body, const FlowGraph& graph, FunctionRef<void(uint32_t block)> add_rows);
/// The same, with the instructions as rows.
void add_plain_blocks(Section& section, const Body& body);

} // namespace zou::inspect
