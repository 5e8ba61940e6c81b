#include "inspect/machine_code/disassembler.h"

#include "inspect/stage.h"

#include <Zydis/Zydis.h>
#include <dlfcn.h>
#include <fmt/core.h>

namespace zou::inspect {

namespace {

void* zydis_symbol(const char* name) {
    static void* const library =
        dlopen(fmt::format("libZydis.so.{}.{}", ZYDIS_VERSION_MAJOR(ZYDIS_VERSION), ZYDIS_VERSION_MINOR(ZYDIS_VERSION))
                   .c_str(),
               RTLD_LAZY);
    void* symbol = library ? dlsym(library, name) : nullptr;
    if (!symbol) throw InspectionError{fmt::format("Showing machine code needs the Zydis library: {}", dlerror())};
    return symbol;
}

#define ZOU_ZYDIS(name) reinterpret_cast<decltype(&(name))>(zydis_symbol(#name))

} // namespace

std::vector<MachineInstruction> disassemble(std::span<const std::byte> code) {
    ZydisDecoder decoder;
    ZOU_ZYDIS(ZydisDecoderInit)(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisFormatter formatter;
    ZOU_ZYDIS(ZydisFormatterInit)(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
    const auto set = ZOU_ZYDIS(ZydisFormatterSetProperty);
    set(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
    set(&formatter, ZYDIS_FORMATTER_PROP_FORCE_SIZE, ZYAN_TRUE);
    set(&formatter, ZYDIS_FORMATTER_PROP_IMM_SIGNEDNESS, ZYDIS_SIGNEDNESS_SIGNED);
    for (const auto padding : {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_FORMATTER_PROP_DISP_PADDING,
                               ZYDIS_FORMATTER_PROP_IMM_PADDING})
        set(&formatter, padding, ZYDIS_PADDING_DISABLED);
    const auto decode = ZOU_ZYDIS(ZydisDecoderDecodeFull);
    const auto format = ZOU_ZYDIS(ZydisFormatterFormatInstruction);
    const auto absolute_address = ZOU_ZYDIS(ZydisCalcAbsoluteAddress);

    std::vector<MachineInstruction> instructions;
    for (uint32_t offset = 0; offset < code.size();) {
        const auto address = reinterpret_cast<uintptr_t>(&code[offset]);
        ZydisDecodedInstruction decoded;
        ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
        char text[256];
        if (ZYAN_FAILED(decode(&decoder, &code[offset], code.size() - offset, &decoded, operands)) ||
            ZYAN_FAILED(format(&formatter, &decoded, operands, decoded.operand_count_visible, text, sizeof text,
                               address, nullptr)))
            throw InspectionError{fmt::format("The machine code at {:#x} cannot be decoded.", address)};
        MachineInstruction& instruction = instructions.emplace_back(MachineInstruction{offset, text});
        if (decoded.attributes & ZYDIS_ATTRIB_IS_RELATIVE)
            absolute_address(&decoded, &operands[decoded.operand_count_visible - 1], address, &instruction.target);
        offset += decoded.length;
    }
    return instructions;
}

} // namespace zou::inspect
