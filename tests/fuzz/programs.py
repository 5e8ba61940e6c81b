"""Seeded PHP programs that are rich in what breaks a JIT: types that change once code is hot, overflow, references,
copy on write, destructors, exceptions and generators. Every program ends, and prints what it has computed."""

from collections.abc import Callable
from random import Random

PRELUDE = r"""<?php
function note($value) { static $hash = 0; return $hash = crc32($hash . (is_string($value) ? $value : show($value))); }
function show($value, $depth = 0) {
    if (is_object($value)) return get_class($value) . spl_object_id($value);
    if (!is_array($value)) return is_string($value) ? substr($value, 0, 40) : var_export($value, true);
    $text = '[';
    foreach ($value as $key => $element) {
        if ($depth > 2 || strlen($text) > 200) break;
        $text .= "$key=" . show($element, $depth + 1) . ',';
    }
    return $text;
}
function small($value) {
    if (is_string($value)) return strlen($value) > 60 ? 'cut' : $value;
    return is_array($value) && count($value) > 12 ? [count($value)] : $value;
}
set_error_handler(function ($level, $message, $file, $line) { note("$line $message"); });
interface Shape {}
class Box implements Shape {
    public $item = 1;
    public $items = [];
    public int $count = 0;
    public float $ratio = 0.5;
    public static $shared = 3, $pokes = 0;
    public function __construct($item = null) { $this->item = $item; }
    public function get() { return $this->item; }
    public function put($item) { $this->item = $item; return $this; }
    public function push($item) { if (count($this->items) < 9) $this->items[] = $item; return ++$this->count; }
    public static function make($item) { return new static($item); }
    public static function tally($by = 1) { return static::$shared = small(self::$shared . $by); }
    public function wrapper() { return function ($item) { $this->items['key'] = $item; return $this->get(); }; }
    public function fluent(?Shape $other = null): static { $this->item = $other?->get(); return $this; }
}
class Crate extends Box { public $label = 'c'; public function get() { return $this->label; } }
class Loud extends Box {
    public function __destruct() { note('gone ' . show($this->item) . count(debug_backtrace())); }
}
final class Jar extends Box { public function get() { return [$this->item]; } }
class Tin extends Crate { public function put($item) { $this->label = $item; return $this; } }
class Hooked extends Box { public $item { get => $this->item ?? 'none'; set => is_int($value) ? $value + 1 : $value; } }
function rest($first, ...$others) { return $others ?: func_get_args(); }
function settle($value) { try { if ($value) return [$value]; } finally { note($value); } return 0; }
function pause($value) { return Fiber::getCurrent() ? Fiber::suspend($value) : $value; }
function poke($box, ...$unused) { return ++$box->count + ++Box::$pokes & 3; }
function same($value) { return $value; }
function first($a, $b = 7) { return $a ?: $b; }
function typed(int $number): int { return $number % 1000; }
function bump(&$target, $value) { $old = $target; $target = $value; return $old; }
function fail_on($value) { if ($value) throw new RuntimeException('line ' . count(debug_backtrace())); return $value; }
function each_of($a, $b) { try { $sent = yield $a; yield 'k' => $b; yield from [$sent, 5]; } finally { note('closed'); } return $b; }
function told($value) { return count(debug_backtrace()[0]['args']) . show(func_get_args()); }
class Bag implements IteratorAggregate {
    public function __construct(private $item) {}
    public function getIterator(): Generator { yield $this->item; yield 'k' => 2; }
}
function nested($a, $b) { return yield from each_of($b, $a); }
"""

VARIABLES = ["$a", "$b", "$c", "$d"]
LITERALS = ["0", "1", "2", "-1", "7", "63", "PHP_INT_MAX", "PHP_INT_MIN", "0.5", "-0.0", "1e300", "NAN", "null", "true",
            "false", "''", "'a'", "'0'", "'12'", "'key'", "'a longer string'", "[]", "[1, 2, 3]", "['key' => 1, 5 => 'x']"]
OPERATORS = ["+", "-", "*", "%", "/", "&", "|", "^", "<<", ">>", ".", "<", "<=", "==", "!=", "===", "!==", "<=>", "&&", "||",
             "??", "?:"]


class Generator:
    prelude = PRELUDE

    def __init__(self, seed: int) -> None:
        self.random = Random(seed)
        self.functions = 0
        self.loops = 0
        self.may_yield = False

    def pick(self, *choices: str | Callable[[], str]) -> str:
        choice = self.random.choice(choices)
        return choice if isinstance(choice, str) else choice()

    def variable(self) -> str:
        return self.pick(*VARIABLES)

    def key(self) -> str:
        return self.pick("0", "1", "$i % 3", "$i & 7", "'key'", "'1'", "$s", "$n % 4")

    def number(self, depth: int) -> str:
        if depth == 0:
            return self.pick("$i", "$n", "$n", "$x", "3", "$o->count", "$o->ratio", "count($list)", "strlen($s)")
        return self.pick(lambda: f"({self.number(depth - 1)} {self.pick('+', '-', '*')} {self.number(depth - 1)})",
                         lambda: f"((int) {self.number(depth - 1)} {self.pick('% 7', '% 8', '& 255', '>> 2', '/ 4')})",
                         lambda: f"{self.pick('abs', 'same')}({self.number(depth - 1)})",
                         lambda: f"{self.pick('min', 'max')}({self.number(depth - 1)}, {self.number(0)})")

    def place(self) -> str:
        return self.pick(self.variable, self.variable, lambda: f"$list[{self.key()}]", lambda: f"$map[{self.key()}]",
                         lambda: f"$grid[$i & 1][{self.key()}]", "$o->item", lambda: f"$o->items[{self.key()}]", "Box::$shared",
                         "$o->$name")

    def value(self, depth: int = 2) -> str:
        if depth == 0:
            return self.pick(self.place, self.variable, lambda: self.pick(*LITERALS), lambda: self.number(1), "$s", "$list", "$o")

        def inner() -> str:
            return self.value(self.random.randrange(depth))

        choices = [
            lambda: f"({inner()} {self.pick(*OPERATORS)} {inner()})",
            lambda: f"({self.number(1)} {self.pick(*OPERATORS)} {self.number(1)})",
            lambda: f"({inner()} ? {inner()} : {inner()})",
            lambda: f"($i {self.pick('> 30', '% 9', '< 3', '== 41')} ? {inner()} : {inner()})",
            lambda: f"{self.pick('isset', 'empty')}({self.place()})",
            lambda: f"{self.pick('is_int', 'is_string', 'is_array', 'same', 'typed', 'first', '!', '(int)', '$f')}({inner()})",
            lambda: f"[{inner()}, {self.pick('', '3 => ', '$s => ')}{inner()}]",
            lambda: f"{self.pick('new Box', 'new Loud', 'Crate::make', 'new Jar', 'Tin::make')}({inner()})",
            lambda: f"$o->{self.pick('push', 'put')}({inner()})",
            lambda: f"({inner()} instanceof {self.pick('Shape', 'Crate', 'Jar')})",
            lambda: f"bump({self.place()}, {inner()})",
            lambda: f"({self.place()} = {inner()})",
            lambda: f"first({inner()}, {inner()})",
            lambda: f"match ({self.pick('$i % 6', '$s', inner)}) {{ 0, 'a' => {inner()}, 1, 2, 4 => 9, default => {inner()} }}",
            lambda: f"{self.pick('rest', 'settle', 'pause', 'Tin::tally', '$o->wrapper()', '$o->$method')}({inner()})",
            lambda: f"{self.pick('rest', 'first', 'same')}({inner()}, ...{self.pick('$list', '[$n]')})",
            lambda: f"($s[$i % 2] {self.pick('===', '==', '<', '>=')} {self.pick(self.variable, '$s', '$s[0]', repr('b'))})",
            lambda: f"{self.pick('same', 'told', '$f', 'fail_on', '$o->put')}({inner()}, {inner()})",
            lambda: f"{self.pick('rest', 'told', 'max', '$f', 'bump')}(...{self.pick('$list', '$map', '[$a, $n]')})",
            lambda: f"{self.pick('$list', '$s', self.variable)}[0]",
            lambda: f"call_user_func({self.pick('$f', '$callbacks[$i % 5]', '$callbacks[$i >> 4]')}, {inner()})",
            lambda: f"call_user_func_array($callbacks[$i & 1], array_slice($list, 0, {self.pick('1', '$i % 3', '-1')}))",
            lambda: f"in_array({inner()}, ['a', 'key'], true)",
            "$o->fluent($i & 1 ? $o : null)", "$o->get()", "$s[$i % 3]", '"<$s{$i}>"', "fail_on($i % 17 == 16)",
        ]
        if self.functions:
            choices.append(lambda: f"($i % 8 ? 0 : f{self.random.randrange(self.functions)}({inner()}, {inner()}, 3))")
        if self.may_yield:
            choices.append(lambda: f"(yield {inner()})")
        return self.pick(*choices)

    def block(self, depth: int) -> str:
        return "{\n" + "".join(self.statement(depth - 1) + "\n" for _ in range(self.random.randint(1, 3))) + "}"

    def loop(self, depth: int) -> str:
        self.loops += 1
        counter = f"$k{depth}"
        head = self.pick(f"for ({counter} = 0; {counter} < 3; {counter}++)",
                         lambda: f"foreach ({self.pick('$list', '$map', '$o->items')} as {counter} => {self.variable()})",
                         lambda: f"foreach ($i & 1 ? $list : new Bag({self.value(0)}) as {counter} => {self.variable()})",
                         lambda: f"foreach ($grid[1] as &{self.variable()})",
                         lambda: f"foreach ({self.pick('each_of', 'nested')}({self.value(0)}, 2) as {self.variable()})")
        text = f"{head} {self.block(depth)}"
        self.loops -= 1
        return text

    def statement(self, depth: int) -> str:
        simple = [
            lambda: f"{self.place()} = small({self.value()});",
            lambda: f"{self.variable()} = {self.value(1)};",
            lambda: f"{self.place()} {self.pick('+=', '-=', '*=', '|=', '??=', '.=')} {self.pick('1', '$i', '$x', '$n')};",
            lambda: f"{self.place()}{self.pick('++', '--')};",
            lambda: f"$n = (int) {self.number(2)};",
            lambda: f"$x = {self.number(2)} * 0.25;",
            lambda: f"$o->{self.pick('count', 'ratio')} {self.pick('=', '+=')} {self.number(1)};",
            lambda: f"$s = small($s . {self.pick('$i', '$s', '1')});",
            lambda: f"if (count($list) < 12) $list[] = {self.value(1)};",
            lambda: f"note({self.value()});",
            "note($o->count . poke($o) . $o->count);", "$n = Box::$pokes * 2 + poke($o) - Box::$pokes;",
            lambda: f"if (isset($map[$s])) $map[$s]++; else $map[$s] = {self.value(0)};",
            lambda: f"$map[$s] = small($map[$s] ?? {self.value(1)});",
            lambda: f"{self.value()};",
            lambda: f"unset({self.pick(self.variable, '$list[1]', '$map[$i % 3]', '$map[$s]', '$o->items[0]', '$o->item')});",
            lambda: f"if ($i == {self.random.randrange(60)}) {self.variable()} = &{self.place()};",
            lambda: f"$o = new {self.pick('Box', 'Crate', 'Loud', 'Tin', 'Jar', 'Hooked')}({self.value(0)});",
            lambda: f"$f = {self.pick('fn($v) => [$v, $a]', 'function ($v) use (&$b) { return $b = $v; }', 'same(...)')};",
            lambda: f"[{self.variable()}, {self.variable()}] = [{self.value(0)}, {self.value(0)}];",
            lambda: f"$g = nested({self.value(0)}, $i); note($g->current()); note($g->send($n)); $g->next(); note($g->key());",
            lambda: f"if ($i % 5 == 4) {self.pick('continue', 'break') if self.loops else 'continue'};",
        ]
        if depth == 0 or self.random.random() < 0.6:
            return self.pick(*simple)
        return self.pick(lambda: f"if ({self.value(1)}) {self.block(depth)} else {self.block(depth)}",
                         lambda: self.loop(depth),
                         lambda: f"switch ({self.pick('$i % 7', '$s', '$a')}) {{\ncase 0: {self.statement(0)}\ncase 1: case 2: "
                                 f"note(1); break;\ncase 3: case 5: $n++;\ndefault: {self.variable()} = {self.value(1)};\n}}",
                         lambda: f"try {self.block(depth)} catch (Throwable $e) {{ note($e->getMessage() . $e->getLine()); }}",
                         lambda: f"try {self.block(depth)} finally {{ note({self.value(0)}); }}")

    def body(self) -> str:
        statements = "".join(f"try {{ {self.statement(2)} }} catch (Throwable $e) {{ note($e->getMessage()); }}\n"
                             if self.random.random() < 0.7 else self.statement(2) + "\n"
                             for _ in range(self.random.randint(2, 7)))
        return ("$c = 2; $d = 'd'; $n = 1; $x = 1.5; $s = 'abc'; $list = [1, 2, 3]; $map = ['key' => 0]; $grid = [[0], [1]];\n"
                "$o = new Box(4); $f = fn($v) => $v; $name = 'item'; $method = 'put';\n"
                "$callbacks = ['same', 'rest', [$o, 'put'], 'Tin::tally', $f];\n"
                f"for ($i = 0; $i < $turns; $i++) {{\n{statements}}}\n"
                "note([$a ?? 0, $b ?? 0, $c ?? 0, $d ?? 0]); note([$n, $x, $s]); note($list); note($map); note($grid);\n")

    def program(self) -> str:
        text = self.prelude
        for number in range(3):
            self.may_yield = self.random.random() < 0.25
            body = self.body() + f"return {self.value(0)};"
            if self.may_yield:
                text += f"function g{number}($a, $b, $turns) {{\nyield 0;\n{body}\n}}\n"
                body = f"foreach (g{number}($a, $b, $turns) as $value) note($value);"
            text += f"function f{number}($a, $b, $turns) {{\n{body}\n}}\n"
            self.functions += 1
        self.may_yield = False
        for round_number in range(12):
            arguments = "1, 2" if round_number < 6 else f"{self.pick(*LITERALS)}, {self.pick(*LITERALS)}"
            text += (f"try {{ note(f{round_number % 3}({arguments}, 60)); }} catch (Throwable $e) {{ note($e->getMessage()); }}\n"
                     "$e = null; echo note(0), \"\\n\";\n")
        text += ("$fiber = new Fiber(f2(...));\n"
                 "try { for ($v = $fiber->start(1, 2, 60); $fiber->isSuspended();) $v = $fiber->resume($v); } catch (Throwable) {}\n")
        return text + "$a = 1; $b = 2; $turns = 60;\ntry {\n" + self.body() + "} catch (Throwable $e) {}\necho note(0), \"\\n\";\n"


def generate(seed: int) -> str:
    return Generator(seed).program()
