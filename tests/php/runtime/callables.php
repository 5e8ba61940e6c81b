<?php
class Tool {
    private function hidden() { return 'hidden'; }
    static function build() { return static::class; }
    function __call($name, $arguments) { return "call $name " . json_encode($arguments); }
    static function __callStatic($name, $arguments) { return "static $name"; }
    function expose() { return $this->hidden(...); }
}
class Saw extends Tool {}
$saw = new Saw;
foreach ([[$saw, 'hidden'], 'Saw::build', ['Saw', 'missing'], $saw->expose(), $saw->other(...)] as $callback) {
    is_callable($callback, false, $name);
    echo $name, ': ', $callback(), ', ', call_user_func($callback), "\n";
}
echo $saw->cut(1, depth: 2), "\n";
echo (fn() => $this->hidden())->bindTo($saw, Tool::class)(), "\n";
var_dump($saw->other(...) == $saw->other(...), $saw->other(...) == $saw->another(...));
foreach (['nothing', ['Nowhere', 'f'], [1, 2], [new stdClass, 'f'], 5] as $callback) {
    try { array_map($callback, [1]); } catch (TypeError $e) { echo $e->getMessage(), "\n"; }
}
