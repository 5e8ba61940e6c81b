<?php
// The values of one key go in the order in which the key entered its maps.
class Noisy {
    function __construct(private string $name) {}
    function __destruct() { echo $this->name, "\n"; }
}

$key = new stdClass;
$maps = [new WeakMap, new WeakMap, new WeakMap, new WeakMap];
foreach ([2, 0, 3, 1] as $index) $maps[$index][$key] = new Noisy("in map $index");
unset($maps[0][$key]);
$maps[0][$key] = new Noisy('in map 0 again');
unset($maps[3]);
echo "dropping the key\n";
$key = null;
echo implode(' ', array_map(count(...), $maps)), "\n";
