#include "jit/jit.h"
#include "vm/request.h"
#include "vm/tiering.h"

#include <gtest/gtest.h>
#include <string>

namespace zou {
namespace {

// Its unit is compiled once, so that every request shares its functions and their machine code.
constexpr std::string_view library = R"(
    function total() { for ($i = 0, $sum = 0; $i < 5000; $i++) $sum += step() * FACTOR; return $sum / 5000; }
    exit(total());
)";

int status_with(const std::string& definitions) {
    return run_request([&] {
        run_main_unit(compile_source(definitions, "definitions", SourceKind::Code));
        run_main_unit(compile_source(library, "library", SourceKind::Code));
    });
}

TEST(Request, MachineCodeSeesTheNamesOfEachRequest) {
    jit_hooks.outlives_request = true;
    jit::install();
    const std::string first = "const FACTOR = 2; function step() { return 3; }";
    EXPECT_EQ(status_with(first), 6);
    EXPECT_EQ(status_with(first), 6);
    EXPECT_EQ(status_with("const FACTOR = 5; function step() { return 3; }"), 15);
    EXPECT_EQ(status_with("const FACTOR = 2; function step() { return 7; }"), 14);
    EXPECT_EQ(status_with(first), 6);
}

} // namespace
} // namespace zou
