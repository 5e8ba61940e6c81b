"""Seeded PHP programs that are rich in what breaks an optimizer: local variables whose values, types and ranges can be
inferred, near the edges of the ints, among dead code, short circuits, typed calls, warnings and destructors."""

from programs import LITERALS, OPERATORS, PRELUDE, Generator

DECLARATIONS = r"""
class Point { public $x = 1; public int $y = 0; public $z; const ONE = 1; }
final class Local {
    private ?int $maybe = null; public float $ratio = 1; public array $kept = []; const LIST = ['a', 'key', 7];
    private function twice(int $n) { return $n * 2; }
    public function keep($value, &$place = null) { $place = $value; return $value; }
    public function run($a, $n): string|int|float|null {
        $this->keep($a, $this->kept[0]);
        return in_array($a, self::LIST, true) ? $this->maybe : ($n > 2 ? $this->twice($n) : $this->keep($this->ratio));
    }
}
function down(int $n) { return $n <= 0 ? 0 : up($n - 1) + 1; }
function up(int $n) { return $n <= 0 ? 0.5 : down($n - 1); }
function seven() { return 7; }
function loud($value) { note($value); return $value; }
"""

VARIABLES = ["$a", "$b", "$c", "$d", "$e", "$n"]
NUMBERS = ["0", "1", "2", "3", "-1", "255", "62", "PHP_INT_MAX", "PHP_INT_MAX - 1", "PHP_INT_MIN", "PHP_INT_MIN + 2", "0.0",
           "-0.0", "1.5", "Point::ONE"]
RETURN_TYPES = ["", "", ": int", ": float", ": ?string", ": int|float", ": array", ": bool", ": mixed", ": Shape"]


class LocalGenerator(Generator):
    def variable(self) -> str:
        return self.pick(*VARIABLES)

    def key(self) -> str:
        return self.pick("0", "1", "'key'", "'1'", self.variable)

    def value(self, depth: int = 2) -> str:
        if depth == 0:
            return self.pick(self.variable, self.variable, self.variable, "$n", "$k", lambda: self.pick(*NUMBERS),
                             lambda: self.pick(*NUMBERS), lambda: self.pick(*LITERALS), lambda: f"$list[{self.key()}]",
                             lambda: self.pick("$p->x", "$p->y", "$p->z"))

        def inner() -> str:
            return self.value(self.random.randrange(depth))

        def leaf() -> str:
            return self.value(0)

        return self.pick(
            lambda: f"({inner()} {self.pick(*OPERATORS)} {inner()})",
            lambda: f"({inner()} {self.pick('+', '-', '*', '&', '%', '>>')} {inner()})",
            lambda: f"({self.test(depth - 1)} ? {inner()} : {inner()})",
            lambda: self.test(depth - 1),
            lambda: f"{self.pick('(int)', '(string)', '(float)', '(bool)', '(array)', '-', '~', '@')}({inner()})",
            lambda: f"{self.pick('strlen', 'count', 'abs', 'strtoupper', 'gettype', 'trim', 'chr', 'loud', 'typed')}({inner()})",
            lambda: f"{self.pick('max', 'intdiv', 'str_contains', 'array_key_exists', 'first')}({inner()}, {leaf()})",
            lambda: f"[{inner()}, {self.pick('', '3 => ', lambda: self.key() + ' => ')}{inner()}]",
            lambda: f"\"<{self.variable()}|{self.variable()}>\"",
            lambda: f"({self.variable()} {self.pick('=', '+=', '??=')} {inner()})",
            lambda: f"({self.variable()} .= {'$k' if self.loops else inner()})",  # In a loop, a string must not double.
            lambda: f"({self.variable()}{self.pick('++', '--')})",
            lambda: f"($list[{self.key()}] ?? {inner()})",
            lambda: f"({self.variable()} ?? throw new Exception('none'))",
            lambda: f"match ({inner()}) {{ 0, 'a' => {inner()}, 1, 2 => {leaf()}{self.pick('', ', default => 5')} }}",
            lambda: self.pick("seven()", "down(3)", "new Loud(1)", "new Box", "(new Local)->run($a, 3)", "$a?->item"))

    def test(self, depth: int) -> str:
        if depth > 0 and self.random.random() < 0.5:
            return f"{self.pick('', '!')}({self.test(depth - 1)} {self.pick('&&', '||')} {self.test(depth - 1)})"
        return self.pick(lambda: f"({self.variable()} {self.pick('<', '<=', '>', '>=', '===', '!==', '==')} {self.value(0)})",
                         lambda: f"{self.pick('is_int', 'is_float', 'is_string', 'is_null', 'isset', 'empty', '!')}({self.variable()})",
                         lambda: f"({self.variable()} instanceof Box)", lambda: self.value(depth))

    def loop(self, depth: int) -> str:
        self.loops += 1
        body = self.block(depth)
        self.loops -= 1
        start, counter = self.pick("0", "PHP_INT_MAX - 3", "-2"), f"$i{depth}"
        return self.pick(f"for ({counter} = {start}; {counter} < {start} + 3; {counter}++) {{ $k = {counter} + 1; {body} }}",
                         f"{counter} = 3; do {{ $k = {counter}; {body} }} while (--{counter} > 0);",
                         f"for ({counter} = 0; {counter} < $turns; {counter}++) {{ $k = {counter}; {body} }}",
                         lambda: f"foreach ([1, {self.value(0)}] as $k => {self.variable()}) {body}")

    def statement(self, depth: int) -> str:
        simple = [
            lambda: f"{self.variable()} = {self.value(0)};",
            lambda: f"{self.variable()} = {self.pick(*NUMBERS)};",
            lambda: f"{self.variable()} = {self.value(1)};" if not self.loops else f"{self.variable()} = small({self.value()});",
            lambda: f"$unused{self.random.randrange(3)} = {self.value()};",
            lambda: f"{self.variable()} {self.pick('+=', '-=', '*=', '&=', '%=')} {self.value(0)};",
            lambda: f"{self.pick('++', '--')}{self.variable()};",
            lambda: f"$list[{self.pick(self.key, self.key, '' if not self.loops else '0')}] = {self.pick(self.variable, *NUMBERS)};",
            lambda: f"$p->{self.pick('x', 'y', 'z')} = {self.pick(self.variable, *NUMBERS)};",
            lambda: f"note({self.value()});",
            lambda: f"note({self.variable()});",
            lambda: f"{self.value()};",
            lambda: self.pick(lambda: f"unset({self.variable()});", lambda: f"bump({self.variable()}, 2);", "$p = new Point;",
                              lambda: f"[{self.variable()}, {self.variable()}] = [{self.value(0)}, 1];"),
            lambda: f"if ({self.test(1)}) {self.pick('break', 'continue') if self.loops else 'return ' + self.value(1)};",
        ]
        if depth == 0 or self.random.random() < 0.65:
            return self.pick(*simple)
        return self.pick(lambda: f"if ({self.test(2)}) {self.block(depth)}",
                         lambda: f"if ({self.test(1)}) {self.block(depth)} else {self.block(depth)}",
                         lambda: self.loop(depth),
                         lambda: f"switch ({self.value(1)}) {{\ncase 0: {self.statement(0)}\ncase 1: case 2: case 3: case 7: "
                                 f"{self.statement(depth - 1)} break;\ndefault: {self.statement(0)}\n}}",
                         lambda: f"try {self.block(depth)} {self.pick('catch (Throwable)', 'finally')} {{ note({self.value(0)}); }}")

    def function(self, name: str) -> str:
        start = "".join(f"{variable} = {self.pick(*NUMBERS, *NUMBERS, *LITERALS)}; " for variable in ("$c", "$d", "$e"))
        statements = "\n".join(self.statement(2) for _ in range(self.random.randint(1, 7)))
        return (f"function {name}($a, {self.pick('', 'int ', 'float ', '?string ')}$b, int $n, int $turns){self.pick(*RETURN_TYPES)} {{\n"
                f"{start}$k = 0; $list = [1, 'key' => 2]; $p = new Point;\n{statements}\nreturn {self.value(1)};\n}}\n")

    def program(self) -> str:
        names = [f"f{number}" for number in range(25)]
        text = PRELUDE + DECLARATIONS + "".join(self.function(name) for name in names)
        return text + (f"foreach ({names} as $name) {{\n"
                       "foreach ([[1, 2, 3, 2], [null, 0, PHP_INT_MAX, 1], ['a', '5', -1, 0], [1.5, 1, 0, 20]] as $arguments) {\n"
                       "try { note($name(...$arguments)); } catch (Throwable $e) { note($e->getMessage() . $e->getLine()); }\n"
                       "$e = null; note(new stdClass);\n}\necho $name, ' ', note(0), \"\\n\";\n}\n")


def generate(seed: int) -> str:
    return LocalGenerator(seed).program()
