<?php
// Machine code drops checks and shortens divisions where it knows how many bits an int has. The functions made by
// `eval` have their masks and divisors as constants, and `plainly` has them as unknown arguments.
function plainly($x, $mask, $shift, $d)
{
    $n = ($x & $mask) >> $shift;
    return [$n % $d, intdiv($n, $d), $n * $d, $n + $mask, $n - $mask, $n * $n, ($n ^ $d) % 7, (($n | 1) + $n) % $d];
}

mt_srand(3);
$wrong = $checked = 0;
foreach ([0xff, 0x7fffffff, 0xffffffff, 0x1ffffffff, PHP_INT_MAX >> 1, PHP_INT_MAX, -1, -256] as $mask) {
    foreach ([3, 7, 16, 1000, 65537, 0x7fffffff, 0x80000001, 0x1fffffffd] as $d) {
        $shift = mt_rand(0, 1) * mt_rand(1, 33);
        $known = eval("return function (\$x) { \$n = (\$x & $mask) >> $shift; return [\$n % $d, intdiv(\$n, $d), \$n * $d,
            \$n + $mask, \$n - $mask, \$n * \$n, (\$n ^ $d) % 7, @(((\$n | 1) + \$n) % $d)]; };");
        for ($i = 0; $i < 200; $i++, $checked++) {
            $x = [mt_rand(), $d * mt_rand(1, 99) - $i % 2, -$i, mt_rand(PHP_INT_MIN, PHP_INT_MAX)][$i < 100 ? $i % 2 : $i % 4];
            $wrong += $known($x) !== @plainly($x, $mask, $shift, $d);
        }
    }
}
echo "$wrong of $checked wrong\n";
