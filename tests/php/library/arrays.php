<?php
// Building, cutting, sorting and walking arrays; rounding and seeded random numbers.
require __DIR__ . '/check.inc';

check(<<<'CODE'
[range(5, 1, 2), range("a", "c"), range(0, 1, 0.5), range("1", "2"), array_fill(-2, 2, 0), array_pad($a, -4, 0)]
range(1, 2, 5)
[array_slice([5 => 1, "a" => 2, 3], 1), array_slice($a, 1, 1, true), array_chunk($a, 2, true), array_reverse(["a" => 1, 2, 3])]
$r = array_splice($a, 1, 1, [7, 8]); array_unshift($a, 0); return [$r, array_pop($a), array_shift($a), $a]
[array_merge([5 => 1], ["a" => 2]), array_merge_recursive(["a" => 1], ["a" => [2]]), array_replace_recursive([[1, 2]], [[1 => 3]])]
[array_column([["a" => 1, "b" => 2], (object) ["a" => 3]], "a", "b"), array_flip([1, "x", 1.5]), array_count_values([1, "1", "a"]), array_unique([1, "1", 2, 1.0])]
[array_diff([1, "2", 3], [2]), array_intersect_key($a, [1 => 0]), array_udiff(range(1, 40), range(2, 39), fn($x, $y) => $x <=> $y), array_diff_assoc($a, [3, 2])]
[array_map(null, $a, [1]), array_filter($a, fn($k) => $k, ARRAY_FILTER_USE_KEY), array_reduce($a, "max"), array_find_key($a, fn($v) => $v < 2)]
array_walk_recursive($a, function (&$v, $k, $x) { $v = "$k$v$x"; }, "!"); return $a
[in_array("1e1", ["10"]), in_array(0, ["a"]), array_search("1", $a), max(1, "2", 1.5), min($a), array_sum([1, 1.5, "2", []]), array_product([])]
[end($a), prev($a), key($a), next($a), next($a), key($a), reset($a), array_key_last($a)]
$s = ["b" => 1, "a" => 1, "c" => 0]; arsort($s); $t = ["10", 9, "1e1", 2.5]; sort($t); $n = ["a10", "A9"]; natcasesort($n); return [$s, $t, $n]
$b = ["x", "y", "z"]; array_multisort($a, SORT_DESC, $b); return [$a, $b]
mt_srand(1); foreach ([fn() => mt_rand(-99, 99), fn() => mt_rand(-99, 99) / 7.0, fn() => "prefix--" . mt_rand(0, 99)] as $draw) { $s = array_map($draw, range(1, 600)); asort($s); $r[] = md5(serialize($s)); arsort($s); $r[] = md5(serialize($s)); } return $r
mt_srand(7); shuffle($a); return [$a, mt_rand(), mt_rand(1, 6), mt_rand(0, PHP_INT_MAX), rand(1, 100), rand(), str_shuffle("abcdef"), array_rand(range(0, 9), 3), array_rand($a)]
$x = 1; extract(["x" => 2, "y" => 3], EXTR_PREFIX_SAME, "p"); return compact("x", ["p_x", "y"], "z")
[round(1.005, 2), round(-2.5), round(1955, -2), round(2.5, 0, PHP_ROUND_HALF_ODD), round(0.285, 2), floor(-1.5), intdiv(7, 2), base_convert("ff", 16, 36), hexdec("0xffffffffffffffff")]
CODE);
