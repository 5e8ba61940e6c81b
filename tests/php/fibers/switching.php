<?php
$fiber = new Fiber(function (int $start) {
    try {
        for ($total = $start; ; ) $total += array_map(fn($n) => Fiber::suspend($n), [$total])[0];
    } catch (Exception $e) {
        Fiber::suspend($e->getMessage());
    } finally {
        echo "unwound\n";
    }
});
$value = $fiber->start(1);
for ($i = 0; $i < 1000; $i++) $value = $fiber->resume($i);
var_dump($value, $fiber->throw(new Exception('stop')), $fiber->isSuspended());
unset($fiber);

try { Fiber::suspend(); } catch (FiberError $e) { echo $e->getMessage(), "\n"; }
