#!/usr/bin/env python3
"""Source code that is very deep or very long."""

import subprocess
import unittest

from limits import FULL, OUT_OF_STACK, Limits

TOO_DEEP = "Maximum nesting depth of 10000 reached"

# The start, what opens a level, the middle, what closes a level, and the end.
NESTINGS = {
    "parentheses": ("$a = ", "(", "$x", ")", ";"),
    "arrays": ("$a = ", "[", "$x", "]", ";"),
    "constant arrays": ("const A = ", "[", "1", "]", "; $a = A;"),
    "deferred constants": ("const B = 1; class C { const A = ", "[B, ", "1", "]", "; } $a = C::A;"),
    "destructuring": ("", "[", "$a", "]", " = null;"),
    "blocks": ("", "{", "$x++;", "}", ""),
    "ifs": ("", "if ($x) ", "$x++;", "", ""),
    "else ifs": ("", "if (!$x) {} else ", "$x++;", "", ""),
    "ifs with colons": ("", "if ($x): ", "$x++;", "endif;", ""),
    "loops": ("", "do {", "$x++;", "} while (!$x);", ""),
    "foreach": ("", "foreach ([1] as $v) ", "$x++;", "", ""),
    "switches": ("", "switch ($x) { case 1: ", "$x++;", "}", ""),
    "try": ("", "try {", "$x++;", "} finally {}", ""),
    "declare": ("", "declare(ticks=1) {", "$x++;", "}", ""),
    "match": ("$a = ", "match ($x) { 1 => ", "2", "}", ";"),
    "closures": ("$a = ", "function () { return ", "1", "; }", ";"),
    "arrow functions": ("$a = ", "fn() => ", "$x", "", ";"),
    "functions": ("if (!$x) {", "function f() {", "", "}", "}"),
    "classes": ("$a = ", "new class { function f() { return ", "1", "; } }", ";"),
    "ternaries": ("$a = ", "$x ? ", "1", " : 2", ";"),
    "short ternaries": ("$a = ", "$x ?: ", "1", "", ";"),
    "sums": ("$a = ", "$x + ", "1", "", ";"),
    "concatenations": ("$a = ", "$x . ", "1", "", ";"),
    "powers": ("$a = ", "$x ** ", "1", "", ";"),
    "conjunctions": ("$a = ", "$x && ", "1", "", ";"),
    "coalescing": ("$a = ", "$y ?? ", "1", "", ";"),
    "pipes": ("$a = 1", "", "", " |> abs(...)", ";"),
    "assignments": ("", "$a = ", "1", "", ";"),
    "negations": ("$a = ", "!", "$x", "", ";"),
    "casts": ("$a = ", "(int)", "$x", "", ";"),
    "silence": ("$a = ", "@", "$x", "", ";"),
    "variable variables": ("$v = 'v'; $a = ", "$", "v", "", ";"),
    "calls": ("$a = ", "abs(", "$x", ")", ";"),
    "new": ("$a = ", "new ArrayObject([", "", "])", ";"),
    "yields": ("function g() { ", "yield ", "1", "", "; }"),
    "subscripts": ("$a", "", "", "[0]", " = 1;"),
    "inner subscripts": ("$b = [0]; $a = ", "$b[", "0", "]", ";"),
    "properties": ("$a = null", "", "", "?->p", ";"),
    "methods": ("if (!$x) $x", "", "", "->f()", ";"),
    "isset": ("$a = isset($y", "", "", "[0]", ");"),
    "attributes": ("$a = ", "#[A(", "static function () {}", ")] static function () {}", ";"),
    "interpolations": ("$b = [0]; $a = ", '"{$b[', "0", ']}"', ";"),
    "heredocs": ("$b = [0]; $a = ", "<<<A\n{$b[", "0", "]}\nA\n", ";"),
    "assertions": ("assert(", "[", "$x", "]", ");"),
}

# The start, a part that is repeated with its number for `%`, and the end.
REPETITIONS = {
    "statements": ("function f($x) {", "$x = $x + % & 255;\n", "return $x; } for ($i = 0; $i < 5; $i++) f($i);"),
    "variables": ("function f($x) {", "$v% = $x;\n", "} f(1); f(2);"),
    "branches": ("function f($x) {", "if ($x > %) $x--;\n", "} f(1); f(2);"),
    "loops": ("function f($x) {", "while ($x > %) $x--;\n", "} f(1); f(2);"),
    "elseifs": ("if (!$x) {}", " elseif ($x == -%) {}\n", ""),
    "cases": ("switch ($x) {", "case %: $a = %; break;\n", "}"),
    "labels": ("", "goto l%; l%:\n", ""),
    "try blocks": ("function f($x) {", "try { $x++; } finally { $x--; }\n", "} f(1);"),
    "yields": ("function g() {", "yield %;\n", "} foreach (g() as $v);"),
    "arguments": ("$a = max(", "$x + %,\n", "0);"),
    "parameters": ("function f(", "$p% = 0,\n", ") {} f();"),
    "elements": ("$a = [", "'k%' => $x,\n", "];"),
    "interpolations": ('$a = "', "$x %\n", '";'),
    "closures": ("", "$a = fn() => %;\n", ""),
    "functions": ("", "function f%() {}\n", ""),
    "methods": ("class A {", "function f%() {}\n", "} new A;"),
    "properties": ("class A {", "public $p% = 1;\n", "} new A;"),
    "attributes": ("", "#[A%]\n", "function f() {}"),
    "union types": ("function f(", "A%|", "int $x) {} f(1);"),
    "intersection types": ("function f(", "A%&", "B $x) {}"),
    "names": ("if (!$x) ", "\\a%", "();"),
}


def nested(name, depth):
    start, opening, middle, closing, end = NESTINGS[name]
    return f"$x = 1; {start}{opening * depth}{middle}{closing * depth}{end} echo 'done';"


class Depth(Limits):
    def test_past_the_limit(self):
        for name in NESTINGS:
            with self.subTest(name):
                self.assert_refused(self.run_code(nested(name, 100_000)), TOO_DEEP)

    def test_within_the_limit(self):
        for name in NESTINGS:
            with self.subTest(name):
                self.assert_prints(self.run_code(nested(name, 1_000)), "done")
                self.assert_prints(self.run_code(nested(name, 100), "-dzou.jit_threshold=1"), "done")

    def test_near_the_limit_on_a_small_stack(self):
        for name in NESTINGS:
            for depth in (2_400, 3_300, 4_900, 9_900) if FULL else (9_900,):
                with self.subTest(name, depth=depth):
                    (self.folder / "deep.php").write_text("<?php " + nested(name, depth))
                    ending = self.run_code("new Fiber(fn() => require 'deep.php')->start();")
                    self.assert_done_or_refused(ending, f"{TOO_DEEP}|{OUT_OF_STACK}|The compiled script exceeds")

    def test_tools_that_only_read(self):
        for name in ("parentheses", "interpolations", "heredocs"):
            for option in ("-w", "-s"):
                with self.subTest(name, option=option):
                    self.assertEqual(self.run_code(nested(name, 100_000), option, stdout=subprocess.DEVNULL)[0], 0)


class Length(Limits):
    def test_long_code(self):
        count = 100_000 if FULL else 20_000
        for name, (start, part, end) in REPETITIONS.items():
            parts = "".join(part.replace("%", str(number)) for number in range(count))
            for options in ((), ("-dzou.jit_threshold=1",)):
                with self.subTest(name, options=options):
                    self.assert_prints(self.run_code(f"$x = 1; {start}{parts}{end} echo 'done';", *options), "done")


if __name__ == "__main__":
    unittest.main()
