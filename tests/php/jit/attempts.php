<?php
// A built-in that machine code calls without a frame must still warn, throw and call back once, from the right place.
set_error_handler(function (int $level, string $message, string $file, int $line) { echo "$message on line $line\n"; });
class Word { function __toString() { echo 'asked by ', debug_backtrace()[1]['function'], "\n"; return 'b'; } }
function work($times, $list, $needle) {
    $text = str_repeat('ab', $times);
    return $text . implode(',', $list) . (in_array($needle, $list) ? '+' : '-') . array_sum($list);
}

for ($i = 0; $i < 300; $i++) {
    try {
        $result = work($i == 200 ? -1 : 1, [1, $i == 220 ? [] : ($i == 240 ? new Word : 2)], $i == 240 ? 'b' : 2);
        if ($i % 20 == 0 && $i > 190) echo $result, "\n";
    } catch (ValueError $error) {
        echo $error->getMessage(), ' in ', implode(' in ', array_column($error->getTrace(), 'function')), "\n";
    }
}
