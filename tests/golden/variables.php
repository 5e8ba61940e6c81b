<?php
function places($a, $o) {
    $a[f()][g()] = h();
    $a[f()] ??= $o?->b->c();
    [$x, [, &$y]] = $a;
    $o->list[] = $o::$count++;
    unset($a[1][2], $$x);
    static $once = new stdClass, $plain = [1, 2];
    return isset($o?->b, $_GET["q"]) ? "$x and {$a[0]}" : @$z;
}
