<?php
// Code that is hot on ints meets floats, overflow, numeric strings and null.
function scale($a, $b) { return $a * $b + $a - $b; }
function below($a, $b) { return $a < $b ? 'below' : 'not below'; }

$sum = 0;
for ($i = 0; $i < 1000; $i++) $sum += scale($i, 3) + strlen(below($i, 500));
var_dump($sum);
foreach ([[1.5, 2], [PHP_INT_MAX, 2], ['4', '2.5'], [null, 3], [PHP_INT_MIN, 1], [NAN, 1]] as [$a, $b]) {
    for ($i = 0; $i < 300; $i++) $result = [scale($a, $b), below($a, $b)];
    echo var_export($result[0], true), ' ', $result[1], "\n";
}

function climb(int $from) {
    for ($i = 0; $i < 2000; $i++) $from++;
    return $from;
}
var_dump(climb(0), climb(PHP_INT_MAX - 1500));

$remainders = 0;
for ($i = -3000; $i < 3000; $i += 7) $remainders = $remainders * 3 % 1000003 + $i % 10 + intdiv($i, 8) + intdiv($i, 1000) + $i % 64;
var_dump($remainders);
