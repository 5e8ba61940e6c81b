<?php
function all_three($a, $b, $c) {
    if ($a && $b && $c) echo 'all';
}
function either($a, $b) {
    return $a ? 1 : $b;
}
function nested($a, $b) {
    if ($a) {
        if ($b) echo 1; else echo 2;
    } else {
        echo 3;
    }
    echo 4;
}
