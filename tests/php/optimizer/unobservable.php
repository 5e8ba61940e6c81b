<?php
// What an optimizer is tempted to change, and must not.
set_error_handler(function ($level, $message, $file, $line) { echo "line $line: $message\n"; });

class Loud {
    function __construct(public $name) {}
    function __destruct() { echo "end of $this->name\n"; }
}
class Point { public $x = 1; }

function signed_zero(float $z) { $zero = 0.0; return $z + $zero; }
function zeros($first) { $zero = $first ? 0.0 : -0.0; return [$zero]; }
function precision() { $third = 1 / 3; return 'is ' . $third; }
function overflow() {
    for ($i = PHP_INT_MAX - 1, $turns = 0; $turns < 3; $turns++) $i++;
    return $i;
}
function unused_warning() { $unused = $missing + 1; $nan = NAN; $also = !$nan; }
function release_order() {
    $a = new Loud('a');
    $b = $a;
    $a = null;
    echo "still held\n";
    $b = 1;
    echo "released\n";
}
function changed_parameter($value) { $value = 2; return debug_backtrace()[0]['args']; }
function object_ids() { $point = new Point; $point->x = 2; return spl_object_id(new Point) + $point->x; }
function refused_call() { $text = 'ab'; $times = -1; return str_repeat($text, $times); }
function written_in_try($fail) {
    $state = 1;
    try {
        $state = 2;
        if ($fail) throw new Exception;
        $state = 3;
    } catch (Exception) {
    }
    return $state;
}
function by_name() { $a = 1; extract(['a' => 2]); return $a; }
function through_reference() { $a = 1; $set = function () use (&$a) { $a = 'text'; }; $set(); return is_int($a); }
function unmatched() { $subject = 5; return strlen(match ($subject) { 1 => 'one', 2 => 'two' }); }
function finally_after_throw() {
    try {
        throw new Exception('first');
    } finally {
        try { echo "inner\n"; } finally { echo "innermost\n"; }
    }
}
function into_catch() {
    goto inside;
    try { echo "never\n"; } catch (Exception) { inside: echo "caught\n"; } finally { echo "finally\n"; }
}
class Giver {
    public $list = [];
    function give(): array { return $this->list; }
    function fill() { $this->give()[0] ??= 'filled'; return $this->list; }
}
class Sharer extends Giver { function &give(): array { return $this->list; } }
function overridden_by_reference() { return (new Sharer)->fill(); }
class Magic {
    public int $number;
    function __construct() { unset($this->number); }
    function __get($name) { return '12'; }
    function read(): int { return $this->number; }
}
function typed_through_magic() { return (new Magic)->read(); }

ini_set('precision', '5');
$calls = ['signed_zero' => [-0.0], 'zeros' => [false], 'precision' => [], 'overflow' => [], 'unused_warning' => [],
    'release_order' => [], 'changed_parameter' => [1], 'object_ids' => [], 'refused_call' => [], 'written_in_try' => [true],
    'by_name' => [], 'through_reference' => [], 'unmatched' => [], 'finally_after_throw' => [], 'into_catch' => [],
    'overridden_by_reference' => [], 'typed_through_magic' => []];
foreach ($calls as $name => $arguments) {
    echo "$name\n";
    try {
        var_dump($name(...$arguments));
    } catch (Throwable $error) {
        echo $error->getMessage(), "\n";
    }
}
