<?php
function unreachable($a) {
    return $a;
    echo 'never';
}
function negated($a, $b) {
    if (!$a) echo !($a === $b);
}
function joined($a) {
    echo $a . 'b' . 'c';
}
function left_early($list) {
    foreach ($list as $item) {
        if ($item) continue;
        return $item;
    }
}
