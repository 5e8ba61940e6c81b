// Instructions as rows.
#pragma once

#include "inspect/document.h"
#include "inspect/op_text.h"

namespace zou::inspect {

/// With fields for its number, operands and jump targets.
Row op_row(const Body& body, uint32_t index, const OpStyle& style = {});

/// A comment for each `try`, saying where its parts are.
void add_try_rows(std::vector<Row>& rows, const Body& body);

} // namespace zou::inspect
