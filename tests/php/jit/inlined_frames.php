<?php
// Backtraces, destructors and exceptions see inlined calls, with their current arguments.
class Witness {
    function __construct(public int $turn) {}
    function __destruct() {
        if ($this->turn % 1500 === 1499) report();
        if ($this->turn === 3500) throw new LogicException('from a destructor');
    }
}
function report() {
    foreach (debug_backtrace() as $call) echo $call['function'], json_encode($call['args']), '@', $call['line'], ' ';
    echo "\n";
}
function inner($turn) { $turn *= 2; $witness = new Witness($turn / 2); $witness = null; return $turn; }
function outer($turn) { return inner($turn) + ($turn === 4000 ? intdiv(1, 0) : 1); }

function run() {
    $sum = 0;
    for ($turn = 0; $turn < 5000; $turn++) {
        try {
            $sum += outer($turn);
        } catch (Throwable $e) {
            echo $e->getMessage(), ' in ', implode(' < ', array_column($e->getTrace(), 'function')), "\n";
        } finally {
            $sum++;
        }
    }
    return $sum;
}
var_dump(run());
