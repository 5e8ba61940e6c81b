<?php
trait Counts {
    const STEP = 2;
    public static int $total = 0;
    abstract function label(): string;
    function bump(): self { self::$total += self::STEP; return $this; }
    function hello() { static $calls = 0; return __TRAIT__ . ' ' . static::class . ' ' . ++$calls; }
}
trait Greets { function hello() { return 'greets ' . $this->label(); } }
class First {
    use Counts, Greets { Greets::hello insteadof Counts; Counts::hello as protected counted; }
    function label(): string { return $this->counted(); }
}
class Second { use Counts; function label(): string { return 'second'; } }
(new First)->bump()->bump();
(new Second)->bump();
echo First::$total, ' ', Second::$total, "\n";
echo (new First)->hello(), "\n", (new First)->hello(), "\n", (new Second)->hello(), "\n";
print_r(get_class_methods('First'));
