"""Seeded PHP programs whose arrays keep changing layout: lists that grow until they are packed, records that gain and
lose keys, and maps, all met by the same reads, writes, loops and built-ins."""

from programs import Generator

PRELUDE = r"""<?php
set_error_handler(function (int $level, string $message) { echo "[$message]"; });
class Loud { function __construct(public $n) {} function __destruct() { echo "~$this->n"; } function __toString() { return 'L'; } }
class Holder { public $list = []; public array $typed = []; }
function digest($value) { return is_array($value) ? count($value) . '#' . crc32(serialize($value)) : var_export($value, true); }
function grown($size, $value) { for ($list = []; count($list) < $size;) $list[] = $value; return $list; }
function show($value) { echo digest($value), ' '; }
function rest(...$values) { return count($values); }
"""

ARRAYS = ["range(0, 140)", "array_fill(0, 130, 1.5)", "array_fill(0, 128, true)", "grown(127, 3)", "grown(129, 0.5)",
          "grown(255, 7)", "[1, 2, 3]", "[]", "['x' => $n, 'y' => 'b']", "['y' => 1, 'x' => 2]", "['x' => [$n], 'y' => $n, 'z' => null]",
          "['x' => 1, 5 => 2]", "[1 => 'a', 2 => 'b', 3 => 'c']", "array_flip(['x', 'y', 'w'])"]
HUGE_ARRAYS = ["array_fill(0, 32768, \"s$n\")", "array_fill(0, 32768, [$n])", "array_fill(0, 32768, new Loud($n))"]
PLACES = ["$a", "$a", "$b", "$b", "$h->list", "$h->typed", "$nest[0]", "$nest['in']"]
KEYS = ["0", "1", "2", "$n", "$n * 9", "127", "129", "-1", "'x'", "'y'", "'z'", "'w'", "$name", "\"$n\"", "count($a)", "count($b) - 1"]
VALUES = ["$n", "$n", "$n + 0.5", "$n > 3", "null", "\"s$n\"", "[$n]", "$v", "new Loud($n)"]


class ArrayGenerator(Generator):
    def array(self) -> str:
        return self.pick(*(HUGE_ARRAYS if self.random.random() < 0.01 else ARRAYS))

    def step(self) -> str:
        place, other, key, value = self.pick(*PLACES), self.pick(*PLACES), self.pick(*KEYS), self.pick(*VALUES)
        return self.pick(
            f"{place} = {self.array()};", f"{place} = $n % 3 ? {self.array()} : {self.array()};", f"{place} = {other};",
            f"{place}[] = {value};", f"{place}[] = {value};", f"{place}[{key}] = {value};", f"{place}[{key}] = {value};",
            f"$v = {place}[{key}] = {value};", f"$v = {place}[{key}];", f"show({place}[{key}] ?? 'none');",
            f"show(isset({place}[{key}]));", f"show(empty({place}[{key}]));", f"show(array_key_exists({key}, {place}));",
            f"if (is_int({place}[{key}] ?? null)) {place}[{key}]{self.pick('++', ' += 2', ' .= 1')};",
            f"unset({place}[{key}]);", f"show(array_pop({place}));", f"show(array_shift({place}));",
            f"if ($n == 9) {{ $r = &{place}[{key}]; unset($r); }}",
            f"$sum = 0; foreach ({place} as $k => $e) $sum += strlen($k) + (is_scalar($e) ? (int) $e : 1); show($sum);",
            f"foreach ({place} as $e) {{ {other}[{key}] = $e; break; }}",
            f"foreach ({place} as &$e) if (is_int($e)) $e++; unset($e);",
            f"show({self.pick('array_values', 'array_keys', 'array_reverse', 'array_is_list', 'array_key_last', 'end')}({place}));",
            f"show({place} + {other});", f"show(array_merge({place}, {other}));", f"show({place} === {other});",
            f"show(in_array($n, {place}, true));", f"show(rest(...array_values({place})));",
            f"['x' => $v] = {place} + ['x' => 0];")

    def program(self) -> str:
        steps = "\n        ".join(f"try {{ {self.step()} }} catch (Error $error) {{ echo $error->getMessage(); }}"
                                  if self.random.random() < 0.1 else self.step() for _ in range(self.random.randint(4, 14)))
        return f"""{PRELUDE}
function run($a, $b, Holder $h, int $first) {{
    $nest = [$b, 'in' => $a];
    for ($n = $first, $v = 0; $n < $first + 4; $n++) {{
        $name = ['x', 'y', 'q'][$n % 3] . '';
        {steps}
    }}
    array_map('show', [$a, $b, $h->list, $h->typed, $nest]);
    return $a;
}}
for ($n = 0, $kept = [], $h = new Holder; $n < 12; $n++) {{
    $kept = run($n % 4 ? $kept : {self.array()}, $n < 6 ? {self.array()} : {self.array()}, $h, $n);
    echo "\\n";
}}
"""


def generate(seed: int) -> str:
    return ArrayGenerator(seed).program()
