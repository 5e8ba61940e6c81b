<?php
function countdown(int $from) {
    if ($from === 0) return 0;
    yield $from;
    return 1 + (yield from countdown($from - 1));
}
$deep = countdown(20000);
$sum = 0;
foreach ($deep as $value) $sum += $value;
var_dump($sum, $deep->getReturn());

function source() { yield 1; yield 2; yield 3; return 'done'; }
function relay($name, $source) { $result = yield from $source; yield "$name $result"; }
$shared = source();
[$left, $right] = [relay('left', $shared), relay('right', $shared)];
while ($left->valid() || $right->valid()) {
    echo json_encode([$left->current(), $right->current()]), "\n";
    $left->next();
    $right->next();
}

function guarded() {
    try {
        while (true) {
            try { echo 'got ', yield from [1], yield, "\n"; } catch (Exception $e) { echo 'caught ', $e->getMessage(), "\n"; }
        }
    } finally {
        echo "closed\n";
    }
}
$generator = guarded();
$generator->next();
$generator->send('a');
$generator->throw(new Exception('b'));
unset($generator);
echo "end\n";
