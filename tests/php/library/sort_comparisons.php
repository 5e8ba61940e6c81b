<?php
// Which pairs a sort compares, and so what it gives under an order that is not consistent.

function traced(array $values, callable $order, string $sort = 'usort'): string
{
    $pairs = [];
    $sort($values, function ($a, $b) use (&$pairs, $order) {
        $pairs[] = "$a:$b";
        return $order($a, $b);
    });
    return implode(' ', $pairs) . ' => ' . implode(',', array_keys($values)) . ' ' . implode(',', $values);
}

function random_ints(int $count, int $most): array
{
    for ($values = []; count($values) < $count;) {
        $values[] = mt_rand(0, $most);
    }
    return $values;
}

$orders = [
    'consistent' => fn($a, $b) => $a <=> $b,
    'cyclic' => fn($a, $b) => ($a - $b + 3000) % 3 - 1,
    'random' => fn() => mt_rand(-1, 1),
    'always greater' => fn() => 1,
    'always less' => fn() => -1,
    'never equal' => fn($a, $b) => $a < $b ? -1 : 1,
    'bool' => fn($a, $b) => $a > $b,
    'fraction' => fn($a, $b) => ($a - $b) / 4,
];
error_reporting(E_ALL & ~E_DEPRECATED);
mt_srand(7);
foreach ([2, 3, 5, 8, 17] as $count) {
    echo traced(range($count, 1), $orders['consistent']), "\n";
}
foreach ($orders as $name => $order) {
    $all = '';
    foreach ([...range(0, 40), 100, 1023, 1024, 1027] as $count) {
        foreach (['usort', 'uasort', 'uksort'] as $sort) {
            $all .= traced(random_ints($count, $sort === 'usort' ? 1000 : 9), $order, $sort);
        }
    }
    echo "$name: ", md5($all), "\n";
}

$mixed = [0, 1, -1, 10, 9, 1.5, NAN, true, false, null, '', '10', '9', '9a', '1e1', 'a', 'B', ' 1', [], [1]];
foreach (['sort', 'rsort', 'asort', 'arsort', 'ksort', 'krsort', 'array_multisort', 'array_unique'] as $sort) {
    $all = '';
    foreach ([...range(2, 30), 200] as $count) {
        $values = array_map(fn($at) => $mixed[$at], random_ints($count, count($mixed) - 1));
        if ($sort[0] === 'k') {
            $values = array_flip(array_map(fn($number) => $number . ['', 'a', '.0'][$number % 3], random_ints($count, 300)));
        }
        $all .= serialize([@$sort($values, SORT_REGULAR), $values]);
    }
    echo "$sort: ", md5($all), "\n";
}
