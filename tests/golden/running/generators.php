<?php
function squares(int $n) {
    for ($i = 1; $i <= $n; $i++) {
        $reply = yield $i => $i * $i;
    }
    return yield from rest();
}
function rest() {
    try {
        yield 'last';
    } finally {
        echo "closed\n";
    }
}
$squares = squares(1);
$squares->send('hello');
unset($squares);
