<?php
class Loud {
    public function __toString() { exit('The trace ran user code'); }
    public function __debugInfo() { exit('The trace ran user code'); }
    public static function keep(mixed $value, $default = 2.0) { return $default; }
}
$class = 'Loud';
$ring = [1];
$ring[] = &$ring;
$values = [new Loud, $ring, range(1, 6), "tab\t\xff" . str_repeat('long', 9), -0.0];
$class::keep($values[4]);
try {
    echo "a{$class}b" . intdiv(1, 0);
} catch (TypeError | DivisionByZeroError) {
    @$missing;
}
