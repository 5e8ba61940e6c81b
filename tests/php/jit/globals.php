<?php
// Top-level variables can be changed by name while machine code has them in registers.
class Meddler { function __destruct() { $GLOBALS['total'] += 1000; } }
function halve() { global $total; $total = intdiv($total, 2); }

$total = 0;
for ($i = 0; $i < 4000; $i++) {
    $total += $i;
    if ($i % 1000 === 500) halve();
    $meddler = $i % 700 === 0 ? new Meddler : null;
}
var_dump($total);
