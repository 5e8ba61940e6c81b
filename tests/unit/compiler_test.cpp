#include "compiler/compiler.h"
#include "syntax/lexer.h"
#include "syntax/parse.h"
#include "syntax/print.h"
#include "vm/request.h"

#include <gtest/gtest.h>
#include <random>

namespace zou {
namespace {

constexpr std::string_view sample = R"php(<?php
namespace App; use Lib\{A, function b};
#[Tag(1, x: [2])] final class C extends A { use T { a as protected b; } const int K = 1 << 2;
    public private(set) ?int $p = self::K { get => $this->p; set(?int $v) { $this->p = $v; } }
    function __construct(private A|B $q = new A, &...$r) { static $s = f(); parent::m(...$r, n: $s); } }
enum E: string { case A = 'a'; }
function &g($a) { foreach ($a as $k => [$x, &$y]) { try { yield $k => $x?->b[1] ?? "$y[0] {$x->c}s"; }
    catch (A|B) { continue; } finally { $a[f()] ??= fn() => $k |> strlen(...); } } goto z; z: }
switch ($v) { case 1: while (--$v) break 2; default: echo match ($v) { 1, 2 => <<<T
  a $v
  T, default => (int) @$$v }; } ?> <?= isset($a->b, A::$c) ? clone $a : throw $e;
)php";

/// The sample with a few of its tokens dropped, doubled, cut short or replaced by others.
std::string mutated(std::mt19937& random) {
    std::vector<std::string_view> pieces;
    syntax::Lexer lexer(sample, {});
    for (syntax::Token token = lexer.next(); token.kind != syntax::T_END; token = lexer.next())
        pieces.push_back(token.text());
    for (unsigned changes = 1 + random() % 3; changes > 0; --changes) {
        std::string_view& piece = pieces[random() % pieces.size()];
        const std::string_view other = pieces[random() % pieces.size()];
        piece = random() % 3 ? other : piece.substr(0, random() % (piece.size() + 1));
    }
    std::string source;
    for (const std::string_view piece : pieces) source += piece;
    return source;
}

void expect_operands_in_range(const FunctionDef& function) {
    const auto check = [&](OperandKind kind, uint32_t number, Role role) {
        const uint32_t limit = kind == OperandKind::Const    ? function.literals.size()
                               : kind == OperandKind::Cv     ? function.variables.size()
                               : kind != OperandKind::Unused ? function.temporaries.size()
                               : role == Role::Jump          ? function.ops.size()
                                                             : UINT32_MAX;
        EXPECT_TRUE(number < limit || limit == UINT32_MAX);
    };
    for (const Op& op : function.ops) {
        const OpcodeInfo& info = describe(op.opcode);
        check(op.op1_kind, op.op1, info.op1);
        check(op.op2_kind, op.op2, info.op2);
        check(op.result_kind, op.result, Role::None);
        check(OperandKind::Unused, op.extended, info.extended);
    }
    EXPECT_TRUE(describe(function.ops.span().back().opcode).has(effect::ends_block));
    for (const Relative<FunctionDef>& nested : function.nested_functions) expect_operands_in_range(*nested);
}

std::string random_expression(std::mt19937& random, int depth) {
    static constexpr const char* infixes[] = {" + ",  " - ",  " * ",  " ** ", " . ",  " << ", " & ",
                                              " && ", " || ", " ?? ", " < ",  " == ", " xor "};
    if (depth == 0) return random() % 2 ? "$a" : "1";
    const std::string left = random_expression(random, depth - 1);
    if (random() % 5 == 0) return std::string(1, "-!~@"[random() % 4]) + "(" + left + ")";
    const char* infix = infixes[random() % std::size(infixes)];
    return "(" + left + infix + random_expression(random, static_cast<int>(random() % static_cast<unsigned>(depth))) +
           ")";
}

bool have_same_shape(const syntax::Node& a, const syntax::Node& b) {
    return a.kind == b.kind && a.token == b.token &&
           std::equal(a.begin(), a.end(), b.begin(), b.end(), [](auto* x, auto* y) { return have_same_shape(*x, *y); });
}

std::string repeated(std::string_view text, int count) {
    std::string all;
    while (count-- > 0) all += text;
    return all;
}

TEST(Lexer, TokensSpellTheWholeSource) {
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        const std::string source = mutated(random);
        std::string spelled;
        syntax::Lexer lexer(source, {});
        for (syntax::Token token = lexer.next(); token.kind != syntax::T_END; token = lexer.next())
            spelled += token.text();
        ASSERT_EQ(spelled, source);
    }
}

TEST(Printer, KeepsTheGrouping) {
    run_request([] {
        std::mt19937 random(2);
        syntax::Tree tree;
        std::vector<syntax::Diagnostic> diagnostics;
        const auto parsed = [&](const std::string& text) {
            return syntax::parse(text + ";", {.starts_in_code = true}, tree, diagnostics).statements->part(0);
        };
        for (int round = 0; round < 500; ++round) {
            const std::string text = random_expression(random, 5);
            const syntax::Node* original = parsed(text);
            EXPECT_TRUE(have_same_shape(*original, *parsed(syntax::print(*original)))) << text;
        }
    });
}

TEST(Compiler, GivesAnErrorOrASoundUnit) {
    run_request([] {
        ASSERT_FALSE(compile(sample, "sample", {}).failure);
        std::mt19937 random(3);
        for (int round = 0; round < 5000; ++round) {
            const std::string source = mutated(random);
            SCOPED_TRACE(source);
            const CompileResult result = compile(source, "mutant", {});
            if (result.failure) {
                EXPECT_FALSE(result.failure->message.empty());
                continue;
            }
            expect_operands_in_range(*result.unit->main);
            for (const Relative<FunctionDef>& function : result.unit->functions) expect_operands_in_range(*function);
        }
    });
}

TEST(Compiler, RefusesEndlessNesting) {
    run_request([] {
        const std::array<std::string_view, 3> shapes[] = {{"(", "1", ")"},
                                                          {"[", "$a", "]"},
                                                          {"{", ";", "}"},
                                                          {"", "$a", ".$a"},
                                                          {"", "$a", "->b"},
                                                          {"$", "$a", ""},
                                                          {"-", "$a", ""},
                                                          {"fn()=>", "1", ""},
                                                          {"if(1)", ";", ""},
                                                          {"function(){", "", "};"},
                                                          {"new class{function f(){", "", "}};"}};
        for (const auto& [before, core, after] : shapes) {
            const auto compiled = [&](int depth) {
                const std::string spaced = before == "-" ? "- " : std::string(before);
                return compile(repeated(spaced, depth).append(core) + repeated(after, depth) + ";", "deep",
                               {.starts_in_code = true});
            };
            EXPECT_FALSE(compiled(1000).failure) << before << after;
            const std::optional<CompileFailure> failure = compiled(100'000).failure;
            EXPECT_TRUE(failure && failure->message.starts_with("Maximum nesting depth")) << before << after;
        }
    });
}

TEST(Compiler, SkipsOnlyAShebangThatStartsAFile) {
    run_request([] {
        const Unit* unit =
            compile("#!/usr/bin/env zou\r\n<?php declare(strict_types=1); echo 1;", "script", {.skips_shebang = true})
                .unit;
        EXPECT_EQ(unit->main->ops[0].line, 2u);
        EXPECT_TRUE(compile("\xEF\xBB\xBF<?php declare(strict_types=1);", "marked", {.skips_shebang = true}).failure);
    });
}

} // namespace
} // namespace zou
