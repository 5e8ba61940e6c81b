<?php
function depth(int $n): int { return $n === 0 ? 0 : depth($n - 1) + 1; }
var_dump(depth(500000));

$fiber = new Fiber(fn() => depth(500000));
$fiber->start();
var_dump($fiber->getReturn());
