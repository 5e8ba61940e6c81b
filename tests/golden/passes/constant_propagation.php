<?php
function through_loop($turns) {
    $mode = 1;
    while ($turns--) {
        if ($mode !== 1) $mode = 2;
    }
    return $mode;
}
function through_array($other) {
    $pair = ['known' => 2, 'other' => $other];
    return $pair['known'] + 1;
}
function through_built_in() {
    $word = 'zou';
    return strtoupper("<$word>");
}
class Point { public $x = 1; public int $y = 0; }
function through_object() {
    $point = new Point;
    $point->y = 5;
    return $point->x + $point->y;
}
function escaping() {
    $point = new Point;
    change($point);
    return $point->x;
}
function signed_zero(float $z) {
    $zero = 0.0;
    return $z + $zero;
}
