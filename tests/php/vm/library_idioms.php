<?php
// What libraries do all the time, often enough for machine code.
class Loud {
    function __construct(public $name) {}
    function __destruct() { echo "end of $this->name, seen by ", json_encode(debug_backtrace()[1]['args'] ?? null), "\n"; }
}
class Bag implements IteratorAggregate {
    function getIterator(): Generator { yield 'a' => 1; yield 'b' => 2; }
}

function one_more($value) { return func_num_args() . json_encode(func_get_args()) . json_encode(debug_backtrace()[0]['args']); }
function ignores_more($value) { $local = $value + 1; return $local; }
function frees_inside($value) { new Loud('inner'); }
function total($items) { $sum = 0; foreach ($items as $key => $item) $sum += $item; return "$key $sum"; }
function first($container) { return $container[0]; }
function spread($list) { return one_more(...$list); }
function add($a, $b) { return $a + $b; }
function without($array, $key) { $copy = $array; unset($copy[$key]); return count($array) . json_encode($copy); }

for ($turn = 0; $turn < 3; $turn++) {
    echo one_more($turn, [$turn]), ignores_more(1, new Loud('extra')), "\n";
    frees_inside(1, 'more');
    echo total([1, 2]), total(new Bag), first('xyz'), first([7]), "\n";
    echo spread([1]), spread([1, 2, 3]), spread(['value' => 4]), "\n";
    echo without([1, 2, 3], 1), without(['k' => 1], 'k'), without([1], 5), 'b' <=> "a$turn", "\n";
    foreach (['12', '1234567890123456', '9223372036854775807', '-9223372036854775808', '92233720368547758080000', '1.5', ' 7', 3] as $text)
        echo var_export(add($text, 1), true), ' ', var_export(@(int) $text, true), ', ';
    echo "\n";
}
