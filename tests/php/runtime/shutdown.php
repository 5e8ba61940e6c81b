<?php
// Errors about static members, and the order of a shutdown in which destructors make more objects.
class Step {
    static array $later = [];
    function __construct(private int $number) {}
    function __destruct() {
        echo "step $this->number\n";
        if ($this->number < 3) self::$later[] = new Step($this->number + 1);
    }
}
enum Suit: string { case Hearts = 'H'; }
class Limits { public private(set) static int $most = 1; }
class Broken { const WRONG = self::MISSING; }
$attempts = [fn() => Limits::$most = 2, fn() => Limits::$most++, fn() => Broken::WRONG, fn() => match (Suit::Hearts) { 1 => 1 }];
foreach ($attempts as $attempt) {
    try { $attempt(); } catch (Error $e) { echo $e->getMessage(), "\n"; }
}
$step = new Step(1);
$same = $step;
register_shutdown_function(function () { echo "first\n"; exit; });
register_shutdown_function(function () { echo "never\n"; });
