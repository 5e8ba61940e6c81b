<?php
// The message of a failed assertion shows how the expression was grouped.
$a = $b = $c = 1;
$sources = [
    '-$a ** $b + !$c instanceof stdClass', '$a . $b + $c << 1', '$a ?? $b ?: $c', '!$a = $b && $c or $a',
    '($a + $b) * -(int) $c', '$a + 1 |> strval(...) |> (fn($x) => $x . "!") == 2', 'clone (object) [1, "k" => &$a]',
    'match (true) { $a, $b => "x$c[0]y", default => null }', 'static function (int|null $x = 1) use (&$a): void { return; }',
];
foreach ($sources as $source) {
    try {
        eval("assert(false && ($source));");
    } catch (AssertionError $e) {
        echo $e->getMessage(), "\n";
    }
}
