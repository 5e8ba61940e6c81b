<?php
// `global` in machine code, while the variable is unset, rebound, moved into an included scope, or held by a caller.
function bump($by) { global $count, $other; $count += $by; return $other; }
function drop() { unset($GLOBALS['count']); }
function rebind() { static $own = 1000; $GLOBALS['count'] = &$own; }
function twice() { global $count; global $count; foreach ([1, 2] as $_) { global $other; } return $count . $other; }

function main()
{
    for ($sum = $i = 0; $i < 3000; $i++) {
        bump(1);
        if ($i % 700 == 699) drop();
        if ($i == 2500) rebind();
        if ($i % 900 == 0) $GLOBALS['other'] = "x$i";
        $sum += crc32(twice());
    }
    return $sum;
}

echo main(), " $count $other\n";
for ($i = 0; $i < 3000; $i++) {
    unset($count);
    $count = $i;
    bump(2);
    $total = ($total ?? 0) + $count + eval('bump(1); return $count;');
}
echo "$total\n";
