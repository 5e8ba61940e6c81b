<?php
// Functions are optimised while frames of theirs are running.
function loops(array $rows, $kind) {
    $unused = 'dead';
    $total = 0;
    switch ($kind . '') {
        case 'sum':
            foreach ($rows as $row)
                foreach (new ArrayIterator($row) as $key => $cell) $total += $key * $cell;
    }
    return $total;
}
echo loops(array_fill(0, 50, range(1, 50)), 'sum'), "\n";

function descend(int $depth) {
    static $calls = 0;
    $calls++;
    if (!$depth) throw new Exception('bottom');
    try {
        return [1, descend($depth - 1)];
    } catch (Exception $error) {
        if ($depth < 190) throw $error;
        return match ($depth) { 189, 191, 192, 193, 194 => 'early', 190 => "$calls calls, line " . $error->getTrace()[180]['line'] };
    }
}
echo json_encode(descend(192)), "\n";

function suspended($value) { return $value ? Fiber::suspend() . ' late' : 'soon'; }
$fiber = new Fiber(suspended(...));
$fiber->start(true);
for ($i = 0; $i < 500; $i++) suspended(false);
$fiber->resume('came');
echo $fiber->getReturn(), "\n";

function same() { return new ArrayObject; }
try {
    same()[new stdClass] ??= throw new Exception('in the middle');
} catch (Throwable $error) {
    echo get_class($error), "\n";
}
