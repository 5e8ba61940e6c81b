#include "bytecode/verifier.h"
#include "optimizer/operator_types.h"
#include "runtime/operators.h"
#include "vm/request.h"

#include <gtest/gtest.h>
#include <random>

namespace zou::optimizer {
namespace {

using enum Opcode;

int64_t awkward_int(std::mt19937_64& random) {
    constexpr int64_t anchors[] = {INT64_MIN, -(int64_t{1} << 32), -64, 0, 0, 62, int64_t{1} << 32, INT64_MAX - 4};
    return anchors[random() % std::size(anchors)] + static_cast<int64_t>(random() % 5);
}

TEST(Optimizer, RangesHoldWhatTheOperatorsGive) {
    run_request([] {
        std::mt19937_64 random(3);
        const auto around = [&](int64_t value) {
            const auto [min, max] =
                std::minmax({value, awkward_int(random), random() % 2 ? value : awkward_int(random)});
            return Inferred::between(min, max);
        };
        for (int round = 0; round < 20000; ++round)
            for (const Opcode opcode :
                 {ADD, SUB, MUL, DIV, MOD, SL, SR, BW_OR, BW_AND, BW_XOR, IS_EQUAL, IS_SMALLER, IS_SMALLER_OR_EQUAL}) {
                const int64_t a = awkward_int(random), b = awkward_int(random);
                const Inferred left = around(a), right = around(b);
                if (!is_silent_operation(opcode, a, b)) {
                    ASSERT_FALSE(is_silent(opcode, left, right));
                    continue;
                }
                const Inferred expected =
                    (opcode >= IS_EQUAL ? comparison_result : arithmetic_result)(opcode, left, right);
                ASSERT_EQ(expected | Inferred::of_value(binary_operation(opcode, a, b)), expected)
                    << a << describe(opcode).name << b;
            }
    });
}

TEST(Verifier, NamesTheBrokenInstruction) {
    run_request([] {
        Body body = Body::of(*compile_source("echo $a ? 1 : 2;", "test", SourceKind::Code).main);
        EXPECT_EQ(find_fault(body), std::nullopt);
        std::vector<Op> ops(body.ops.begin(), body.ops.end());
        body.ops = ops;
        ops[1] = {};
        EXPECT_EQ(find_fault(body), "0004 ECHO reads a temporary that may not be set");
        ops[2].op1 = 99;
        EXPECT_EQ(find_fault(body), "0002 JMP jumps to no instruction");
    });
}

} // namespace
} // namespace zou::optimizer
