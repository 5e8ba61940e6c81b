<?php
// Counting, coercing and naming the arguments of built-ins.
require __DIR__ . '/check.inc';

check(<<<'CODE'
str_repeat("a")
substr(1, 2, 3, 4)
pi(1)
str_repeat(12, "2")
str_repeat("a", 1.5)
str_repeat("a", "1x")
str_repeat("a", 1e30)
str_repeat(null, null)
str_replace(null, "", "a")
abs("1.5")
abs(null)
sqrt(4)
array_keys([], strict: true)
array_slice(array: $a, length: 1)
array_slice($a, 1, preserve_keys: true)
round(2.5, mode: RoundingMode::HalfEven)
array_merge(a: 1)
array_merge([], 1)
array_map(1, [])
array_map("nothing", 1)
usort($o, "strcmp")
fclose(1)
fopen("a\0", "r")
date_format($o, "Y")
sizeof(1)
$t = new class { public int $n = 0; }; preg_match("/a/", "a", $t->n); return $t->n
utf8_encode("a")
CODE);
