// The opcodes of each function.
#include "inspect/op_text.h"
#include "inspect/stage.h"

#include <fmt/core.h>

namespace zou::inspect {

Document opcode_stage(const Subject& subject) {
    Document document;
    for (const NamedFunction& function : subject.functions) {
        Section& section = document.emplace_back(section_for(function));
        const Body body = Body::of(*function.def);
        for (uint32_t i = 0; i < function.def->ops.size(); ++i) {
            const Op& op = function.def->ops[i];
            section.rows.push_back({.line = op.line,
                                    .label = fmt::format("{:04}", i),
                                    .text = op_text(body, i),
                                    .opcode = describe(op.opcode).name});
        }
    }
    return document;
}

} // namespace zou::inspect
