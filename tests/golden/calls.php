<?php
function by_reference(&$target, ...$rest) {}

class Shape {
    const SIDES = 2 * 2;

    function __construct(private int $size = self::SIDES) {}

    private function area($scale): int {
        by_reference($this->size, scale: $scale);
        $grow = fn($x) => $x * $scale * self::SIDES;
        return sprintf("%d of %s", strlen($scale), $this->area(...)) |> trim(...) |> $grow;
    }
}
