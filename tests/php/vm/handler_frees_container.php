<?php
// An error handler frees the array or object that is in the middle of being written to.
set_error_handler(function () {
    $GLOBALS['holder'] = null;
    // Whatever was freed is used again at once.
    $GLOBALS['fresh'] = [[str_repeat('x', 2)], [str_repeat('y', 2)], new Holder];
});
class Holder { public $items = ['kept']; }

for ($i = 0; $i < 2; $i++) {
    $holder = [[$i]];
    $holder[0][$undefined] = 'lost';
    echo json_encode([$holder, $fresh]), "\n";
    $holder = new Holder;
    $holder->items[$undefined] = 'lost';
    echo json_encode([$holder, $fresh]), "\n";
}
