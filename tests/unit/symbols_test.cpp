#include "inspect/symbols.h"

#include "value/interrupt.h"

#include <gtest/gtest.h>

namespace zou::inspect {

TEST(Symbols, ShortNamesKeepTheTemplateArguments) {
    EXPECT_EQ(shorten_symbol("zou::handlers::run_in_full(zou::Frame*, zou::Instruction const*)"), "run_in_full");
    EXPECT_EQ(shorten_symbol(
                  "zou::Value zou::handlers::(anonymous namespace)::step<(zou::OperandKind)4, -1l, true>(zou::Frame*)"),
              "step<Cv, -1, true>");
    EXPECT_EQ(shorten_symbol(
                  "zou::Value zou::handlers::Read<(zou::handlers::Reading)2>::run<(zou::Opcode)0, 3u>(zou::Frame*)"),
              "Read<Reading#2><NOP, 3>");
    EXPECT_EQ(
        shorten_symbol(
            "zou::Value zou::test<&(std::optional<bool> zou::Truth<true>::run<(zou::OperandKind)2>(zou::Frame*)), "
            "zou::Store>(zou::Frame*)"),
        "test<Truth<true><Tmp>, Store>");
}

TEST(Symbols, AddressesAreFoundInTheExecutable) {
    EXPECT_EQ(symbol_name(reinterpret_cast<uintptr_t>(&interrupts.pending)), "interrupts+8");
    EXPECT_EQ(symbol_name(3), "");
}

} // namespace zou::inspect
