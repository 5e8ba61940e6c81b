<?php
function unused(int $a, $b) {
    $product = $a * 2;
    $list = [$a, $product];
    $length = strlen(f()) + 1;
    $sum = $b + 1; // It may warn or throw.
    $a = 3;        // A backtrace would show it.
    return g();
}
function released($make) {
    $held = $make();
    $held = null;
    echo 'after the destructor';
}
