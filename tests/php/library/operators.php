<?php
// Casts and operators, with their diagnostics.
require __DIR__ . '/check.inc';

check(<<<'CODE'
$n = NAN; return [(int) $n, (bool) $n, (string) $n, $n % 2, $n == "NAN", $n <=> 1]
$n = 1e30; return [(int) $n, $n | 0, (int) "1e30", (int) "1e1000", "1e30" | 0]
["1.5x" * 2, " 1" + "1 ", "1e2" + 0, ".5" + 0, "-0" * 1, (float) "-0", "9223372036854775808" + 0, "-9223372036854775808" + 0]
"x" * 1
$a + 1
[PHP_INT_MAX + 1, PHP_INT_MIN - 1, PHP_INT_MAX * 2, 7 / 2, 6 / 2, PHP_INT_MIN / -1, PHP_INT_MIN % -1, 3 ** 40, 2 ** -1, 0 ** -1]
[1 << 64, -8 >> 70, "ab" ^ "  c", "a" | "  ", ~"a" === "\x9e"]
1 << -1
1 % 0
["1e3" == "1000", "abc" <=> "abd", "9223372036854775808" == "9223372036854775809", null == "", null <=> "a", 0 == "a", [1] <=> [2 => 1]]
[$o == 1, $o == "a", $o > $a, $o == new stdClass]
$r = []; foreach (["", "Az", "zz", "9z", "a-", "1e2", null, true] as $v) { $v++; $r[] = $v; } return $r
$r = []; foreach (["", "b", null, PHP_INT_MIN] as $v) { $v--; $r[] = $v; } return $r
$t = new class { public int $n = PHP_INT_MAX; }; return $t->n++
array_map("strval", [1e14, 99999999999999.0, 0.1 + 0.2, 1e-4, 1e-5, -0.0, 5e-324, 1.5e300])
[(array) (object) [1 => 2, "a" => 3], (object) 1]
CODE);
