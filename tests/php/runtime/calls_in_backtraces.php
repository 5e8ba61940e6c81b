<?php
// Calls that the engine makes on a program's behalf, as backtraces show them.
function show(): void {
    foreach (debug_backtrace() as $frame) echo preg_replace('/:.*/', '', $frame['function']), '@', $frame['line'] ?? '-', ' ';
    echo "\n";
}

$closure = function (int &$count, ...$rest) { $count += count($rest); show(); };
$count = 0;
$closure->__invoke($count, 1, other: 2);
echo $count, "\n";

#[Attribute]
class Traced {
    public function __construct() { show(); }
}
#[Traced]
function marked() {}
(new ReflectionFunction('marked'))->getAttributes()[0]->newInstance();

set_error_handler(fn() => show());
include 'no such file';
