<?php
// Private members stay with their class; public and protected ones are overridden.
class Base {
    private $secret = 'base';
    protected $shared = 'base';
    public static $count = 0;
    private function who() { return 'base'; }
    public function tell() { return $this->who() . ' ' . $this->secret . ' ' . $this->shared; }
    public static function make(): static { static::$count++; return new static; }
}
class Child extends Base {
    private $secret = 'child';
    public $shared = 'child';
    public function who() { return 'child'; }
}
$child = Child::make();
echo $child->tell(), ' / ', $child->who(), ' / ', Base::$count, "\n";
var_dump($child);
print_r(get_object_vars($child));
try { $child->secret; } catch (Error $e) { echo $e->getMessage(), "\n"; }

interface Shape { const SIDES = 0; }
interface Polygon extends Shape, Countable {}
abstract class Figure implements Polygon { function __toString() { return 'figure'; } }
class Square extends Figure { const SIDES = 4; function count(): int { return static::SIDES; } }
$names = class_implements(new Square);
sort($names);
echo implode(' ', $names), ' ', count(new Square), "\n";
try { new Figure; } catch (Error $e) { echo $e->getMessage(), "\n"; }
