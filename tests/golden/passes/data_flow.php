<?php
function checked(?string $name): string {
    if ($name === null) $name = 'none';
    return $name;
}
function coerced(int $number): float {
    return $number;
}
function converted(int $number, array $list) {
    $half = (int) $number >> 1;
    return $list ?? $half;
}
function chosen(string $word) {
    switch ($word) {
        case 'a': return 1;
        case 'b': return 2;
    }
}
