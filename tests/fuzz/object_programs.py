"""The programs of `programs`, with more that runs code unasked: magic methods, overloaded elements, iterators,
destructors and error handlers that change what is being used, variables by name, and built-ins with callbacks."""

import programs

PRELUDE = programs.PRELUDE + r"""
const LIMIT = 5, TABLE = ['key' => [1, 2], 1 => 'one'];
enum Suit: int { case Red = 0; case Black = 1; const FIRST = self::Red; function other() { return self::from(1 - $this->value); } }
trait Counts { public static $calls = 0; static function called() { static $own = 0; return ++$own + ++static::$calls; } }
class Magic extends Box implements ArrayAccess, Countable {
    use Counts;
    private $hidden = [];
    public function __construct($item = null) { unset($this->item); $this->hidden['item'] = $item; }
    public function &__get($name) { note("get $name"); $this->hidden[$name] ??= 0; return $this->hidden[$name]; }
    public function __set($name, $value) { $this->hidden[$name] = $value; }
    public function __isset($name) { return isset($this->hidden[$name]); }
    public function __unset($name) { unset($this->hidden[$name]); }
    public function __call($name, $arguments) { return $arguments[0] ?? $name; }
    public static function __callStatic($name, $arguments) { return count($arguments); }
    public function __invoke($value) { return $this->count++; }
    public function __toString(): string { note(count(debug_backtrace())); return '4'; }
    public function __clone() { $this->count += 2; }
    public function offsetExists($key): bool { return $key !== 0; }
    public function offsetGet($key): mixed { return $this->hidden['offset'] ?? $key; }
    public function offsetSet($key, $value): void { $this->hidden['offset'] = $value; }
    public function offsetUnset($key): void { fail_on($key === 1); }
    public function count(): int { return count($this->hidden); }
}
class Wizard extends Magic { const KIND = 'wizard'; public static $shared = 'own'; }
class Meddler extends Box {
    public $target;
    public function __destruct() { $this->target = 'meddled'; Box::$shared = $this->count; }
}
class Bomb extends Box { public function __destruct() { if ($GLOBALS['is_armed'] && $this->item) throw new LogicException('bomb'); } }
class Shy extends Box { protected function __destruct() { note('shy'); } static function spend($v) { $shy = new Shy($v); return 1; } }
final readonly class Point {
    public function __construct(public int|float $x, public mixed $y = Suit::FIRST) {}
    public function moved($by) { return new Point(y: $this->y, x: $this->x + $by); }
}
class Steps implements Iterator {
    private $at = 0;
    public function __construct(private $item) {}
    public function current(): mixed { return $this->at ? $this->item : fail_on($this->item === 7); }
    public function key(): mixed { return $this->at * 1.5; }
    public function next(): void { $this->at++; }
    public function rewind(): void { $this->at = 0; }
    public function valid(): bool { return $this->at < 2; }
}
function &kept($value) { static $kept = [0]; $kept[1] = small($value); return $kept; }
function &refs(&$array) { foreach ($array as &$element) yield $element; }
function coerced(?int $a, string|float $b = LIMIT, bool ...$more): string { return $a . $b; }
function by_name($a, $b) { extract(['b' => $a]); $name = 'b'; return [$$name, compact('a')]; }
function unarmed(Closure $work) { $GLOBALS['is_armed'] = true; try { return $work(); } finally { $GLOBALS['is_armed'] = false; } }
$is_armed = false;
$world = 1;
set_error_handler(function ($level, $message, $file, $line) { $GLOBALS['world'] = $line & 1 ? $line : [$line]; note("$line $message"); });
"""

PURE = ["strlen", "count", "abs", "strtolower", "trim", "intval", "floor", "is_numeric", "array_keys", "array_sum", "ord",
        "gettype", "array_reverse", "is_callable", "strval", "is_iterable", "sqrt", "array_key_last", "ctype_digit"]
PURE_OF_TWO = ["max", "min", "strpos", "substr", "array_merge", "in_array", "array_key_exists", "implode", "intdiv", "strcmp",
               "str_starts_with", "array_slice", "fmod", "explode", "array_search", "method_exists"]


class Generator(programs.Generator):
    prelude = PRELUDE

    def place(self) -> str:
        if self.random.random() < 0.75:
            return super().place()
        return self.pick("$GLOBALS['world']", "Wizard::$shared", "$o::$shared", "$o->item->item", lambda: f"$m[{self.key()}]",
                         "$m->extra", "$m->extra['key']", "$kept")

    def value(self, depth: int = 2) -> str:
        if depth == 0 or self.random.random() < 0.55:
            return super().value(depth)

        def inner() -> str:
            return self.value(self.random.randrange(depth))

        return self.pick(
            lambda: f"{self.pick(*PURE)}({inner()})",
            lambda: f"{self.pick(*PURE_OF_TWO)}({inner()}, {inner()})",
            lambda: f"{self.pick('new Magic', 'Wizard::make', 'new Point', 'new Steps', 'Shy::spend', 'kept')}({inner()})",
            lambda: f"{self.pick('$m', '$m->missing', 'Wizard::missing', '$o?->put', '[$o, $method]')}({inner()})",
            lambda: f"{self.pick('coerced', 'by_name', 'call_user_func')}({inner()}, {inner()})",
            lambda: f"first(b: {inner()}, a: {inner()})",
            lambda: f"{self.pick('array_map($f, ', 'call_user_func_array($f, ', 'array_filter(')}{self.pick('$list', '$map', '[$a]')})",
            lambda: f"{self.pick('(string)', '(float)', '(array)', '(bool)', '(object)', '-', '~', '@', 'clone')} ({inner()})",
            lambda: f"(new Point({self.number(1)}))->moved({inner()})->x",
            lambda: f"unarmed(fn() => same(new Bomb({self.value(0)})) {self.pick('&&', '===', '?:')} {self.value(0)})",
            lambda: f"({inner()} |> $f)",
            lambda: f"[...{self.pick('$list', '$map', 'each_of($a, $b)')}, {inner()}]",
            lambda: f"sprintf('%s %d', {inner()}, {inner()})",
            lambda: f"(TABLE[{self.key()}] ?? LIMIT)",
            lambda: f"{self.pick('array_pop', 'array_shift', 'next', 'end')}({self.pick('$list', '$map', '$o->items')})",
            "Suit::tryFrom($i % 3)?->other()", "Wizard::called()", "$m::called()", "$m", "\"$m $a\"", "$o::class")

    def statement(self, depth: int) -> str:
        if self.random.random() < 0.75:
            return super().statement(depth)
        return self.pick(
            lambda: f"$o = new {self.pick('Magic', 'Wizard')}({self.value(0)});",
            lambda: f"$meddler = new Meddler(); $meddler->target = &{self.variable()};",
            lambda: f"$meddler = {self.value(0)};",
            lambda: f"{self.variable()} = &kept({self.value(0)});",
            lambda: f"[{self.variable()}, [, &{self.variable()}]] = $grid;",
            lambda: f"['key' => {self.place()}] = {self.pick('$map', '$m', 'TABLE')};",
            lambda: f"foreach ({self.pick('new Steps($a)', 'new Point($n)', 'new Crate($b)')} as $key => $value) note([$key, $value]);",
            lambda: f"foreach (refs($list) as &$value) $value = {self.number(1)}; unset($value);",
            lambda: f"$s[{self.pick('0', '$i % 5', '-1')}] = {self.value(0)};",
            lambda: f"unset({self.pick('$m[$i & 1]', '$m->extra', '$grid[0][$i % 3]')});",
            lambda: f"$f = {self.pick('$m', '$o->put(...)', 'Wizard::missing(...)', repr('same'), '$o->wrapper()', '[$m, $name]')};",
            lambda: f"if (count($list) < 20) usort($list, fn($p, $q) => {self.pick('$n <=> 2', 'is_int($p) <=> is_int($q)', '$m->count++ & 1')});",
            lambda: f"note({self.pick('get_defined_vars()', 'compact(array(chr(97)))')}['a'] ?? 0);")

    def body(self) -> str:
        return "static $kept = 1; $m = new Magic(2);\n" + super().body()


def generate(seed: int) -> str:
    return Generator(seed).program()
