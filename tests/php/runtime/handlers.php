<?php
set_error_handler(function ($level, $message) { echo "$level: $message\n"; });
$list = [1];
$list[1.5] = $list['x'];
$text = 'abc';
$text[5] = 'yz';
var_dump($text);

// A handler may take the container away in the middle of an assignment.
set_error_handler(function () { $GLOBALS['list'] = 'gone'; });
$list['missing'] .= 'x';
restore_error_handler();
var_dump($list);

function fail($argument) { throw new LogicException('inner', 3); }
try {
    try { fail([1]); } finally { throw new RuntimeException('outer'); }
} catch (Exception $e) {
    $frame = $e->getPrevious()->getTrace()[0];
    echo $e->getMessage(), ' ', $e->getPrevious()->getCode(), ' ', $frame['function'], ' ', json_encode($frame['args']), "\n";
}

class Last { function __destruct() { echo "destructor\n"; } }
$last = new Last;
register_shutdown_function(fn($word) => print "$word\n", 'shutdown');
set_exception_handler(fn($e) => print 'handled ' . $e->getMessage() . "\n");
throw new Exception('at the end');
