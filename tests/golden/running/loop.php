<?php
function twice($x) {
    return $x * 2;
}
function total(array $items, $limit) {
    $sum = 0;
    foreach ($items as $item) {
        if ($item < $limit) {
            $sum += twice($item);
        }
    }
    return $sum;
}
total([1, 2, 9], 5);
total([1, 2, 9], 5);
