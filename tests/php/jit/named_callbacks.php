<?php
// One site calls functions by name, closures and methods, and asks for constants that come to exist.
function twice($n) { return 2 * $n; }
class Maths { function half($n) { return $n / 2; } static function next($n) { return $n + 1; } }

function apply($callback, array $arguments, int $count) {
    return call_user_func_array($callback, array_slice($arguments, 0, $count)) . '/' . $callback($arguments[0]);
}
$callbacks = ['twice', '\TWICE', 'abs', fn($n) => -$n, [new Maths, 'half'], 'Maths::next', 'tw' . str_repeat('ice', 1), 'late'];
$seen = [];
for ($i = 0; $i < 400; $i++) {
    if ($i == 300) {
        function late($n) { return 'late'; }
        define('LATE', 1);
    }
    try {
        $result = apply($callbacks[$i % 8], [8, 9], $i % 8 == 0 ? 5 : 1);
    } catch (TypeError $error) {
        $result = $error->getMessage();
    }
    $key = $result . (defined('LATE') ? ' after' : ' before') . (int) defined('PHP_EOL');
    $seen[$key] = ($seen[$key] ?? 0) + 1;
}
print_r($seen);
