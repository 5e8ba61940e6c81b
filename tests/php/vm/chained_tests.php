<?php
// Chains of tests, which the interpreter takes in one step before a function is optimised.

const ONE = 1, NAME = 'name';

$atoms = ['$a', '!$b', '$c === ONE', '$a !== NAME', 'is_int($b) === true', 'isset($c) === false', '(bool) $a', '$b < 1', 'empty($c)'];
$values = [0, 1, null, 'name'];
$forms = ['if (%s) return "y"; return "n";', 'return (%s) ? "y" : "n";', 'return json_encode(%s)[0];',
    '$n = 0; while ((%s) && $n < 2) $n++; return $n;', '$n = 0; do $n++; while ($n < 2 && (%s)); return $n;'];

function chain(int $depth): string
{
    global $atoms;
    if ($depth === 0) return $atoms[mt_rand(0, count($atoms) - 1)];
    $form = ['(%s && %s)', '(%s || %s)', '!(%s && %s)', '((%s || %s) === false)', '(%s xor %s)'][mt_rand(0, 4)];
    return sprintf($form, chain(mt_rand(0, $depth - 1)), chain($depth - 1));
}

mt_srand(7);
foreach ($forms as $form) {
    $results = '';
    for ($round = 0; $round < 40; $round++) {
        $test = eval('return function ($a, $b, $c) { ' . sprintf($form, chain(3)) . ' };');
        for ($turn = 0; $turn < 16; $turn++) $results .= $test($values[$turn % 4], $values[$turn >> 2], $values[mt_rand(0, 3)]);
    }
    echo substr($results, 0, 48), ' ', md5($results), "\n";
}

class Loud
{
    public function __destruct() { throw new Exception('from the destructor'); }
}
function loud(): Loud { return new Loud(); }
try {
    if (loud() && print "not reached\n") echo "nor this\n";
} catch (Exception $e) {
    echo $e->getMessage(), "\n";
}
try {
    if ($values === MISSING && true) echo "not reached\n";
} catch (Error $e) {
    echo $e->getMessage(), "\n";
}
