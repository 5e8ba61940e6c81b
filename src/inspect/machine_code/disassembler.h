// x86-64 code as text, by Zydis, which is loaded on first use.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace zou::inspect {

struct MachineInstruction {
    uint32_t offset;
    std::string text;    ///< In Intel's syntax, with numbers as `0x1f`.
    uint64_t target = 0; ///< Of a jump, a call or an address that is relative to the instruction.
};

/// The code is taken to run where it lies. Throws `InspectionError` if Zydis is not installed.
std::vector<MachineInstruction> disassemble(std::span<const std::byte> code);

} // namespace zou::inspect
